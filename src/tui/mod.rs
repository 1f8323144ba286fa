//! The inspector. Each part uses only those before it.
//!
//! 1. [`theme`] and [`Key`] name colours and keys.
//! 2. [`state`] holds what is being looked at, with no terminal in it: the [`Session`], and in that the
//!    [`Document`](state::Document) with its background scan, the cursor, the filters and the marks. Work that
//!    may take longer than a frame is a [`Job`](state::Job), and the [`Pace`](state::Pace) keeps frames on time.
//! 3. A [`Screen`] is laid over the main one, on a stack, and answers a key with a [`Reaction`].
//! 4. `widgets` are what many screens draw or open: text, boxes, prompts and menus.
//! 5. [`screens`] are the dialogs and the full screens. To add one, implement [`Screen`].
//! 6. [`commands`] is the one table of what keys do. An entry gives a key, a line of help, an item in the
//!    palette and a row in the manual. [`Settings`] may bind other keys.
//! 7. `view` draws the main screen.
//! 8. [`App`] ties these together and takes events, and [`show`] feeds it from a real terminal.

mod app;
pub mod commands;
mod keys;
mod screen;
pub mod screens;
mod settings;
pub mod state;
mod terminal;
pub mod theme;
mod view;
mod widgets;

pub use app::App;
pub use keys::{Key, Keymap};
pub use screen::{Command, Reaction, Screen};
pub use settings::Settings;
pub use state::Session;
pub use terminal::{pick, run, show};
