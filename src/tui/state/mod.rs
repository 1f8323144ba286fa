//! What the inspector is looking at, with no terminal in it.

mod bench;
mod disk;
mod document;
mod drafting;
mod edits;
mod folds;
mod job;
mod layout_file;
mod selection;
mod session;

pub use bench::Bench;
pub use disk::Disk;
pub use document::{At, Document, Pending, Reach, Spot, Way};
pub use edits::{Edits, Step};
pub use folds::Folds;
pub use job::{Job, Work};
pub use layout_file::{LayoutFile, in_short};
pub use selection::Selection;
pub use session::{Notice, Search, Session};
