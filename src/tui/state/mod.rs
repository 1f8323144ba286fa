//! What the inspector is looking at, with no terminal in it.

mod document;
mod folds;
mod job;
mod selection;
mod session;

pub use document::{At, Document, Pending, Reach, Spot, Way};
pub use folds::Folds;
pub use job::{Job, Work};
pub use selection::Selection;
pub use session::{Notice, Search, Session};
