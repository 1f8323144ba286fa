//! What many screens draw or open.

pub mod glyphs;
mod legend;
mod menu;
mod parts;
mod paths;
mod prompt;
mod scroll;
mod stand_in;
mod text;

pub use legend::{legend, type_line};
pub use menu::{Item, Menu, key_items};
pub use parts::*;
pub use paths::{ask_file, ask_new_file, ask_output};
pub use prompt::{Prompt, TextField};
pub use scroll::Scroll;
pub use stand_in::after_job;
pub use text::{clip, clip_line, pad, wrapped};
