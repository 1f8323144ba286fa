//! The inspector.
//!
//! - [`state`] holds what is being looked at, with no terminal in it: the [`Session`], and in that the
//!   [`Document`](state::Document) with its background scan, the cursor, the filters and the marks.
//! - [`commands`] is the one table of what keys do. An entry gives a key, a line of help, an item in the
//!   palette and a row in the manual.
//! - [`view`] draws the main screen, and changes nothing.
//! - [`screens`] are laid over it, on a stack. To add one, implement [`Screen`] and open it from a command.
//!   [`Prompt`](screens::Prompt) and [`Menu`](screens::Menu) serve most needs.
//! - Work that may take longer than a frame is a [`Job`](state::Job), polled in [`Screen::tick`].
//! - [`App`] ties these together and takes events; [`terminal`] feeds it from a real one.

mod app;
pub mod commands;
mod keys;
pub mod screens;
mod settings;
pub mod state;
mod terminal;
pub mod theme;
pub mod view;

pub use app::{App, Reaction, Screen};
pub use keys::Key;
pub use settings::{Keymap, Settings};
pub use state::Session;
pub use terminal::{pick, run};
