//! What the inspector is looking at, with no terminal in it.

mod arriving;
mod bench;
mod disk;
mod document;
mod drafting;
mod edits;
mod filters;
mod folds;
mod index;
mod job;
mod layout_file;
mod motion;
mod pace;
mod place;
mod selection;
mod session;

pub use arriving::Arrival;
pub use bench::Bench;
pub use disk::Disk;
pub use document::Document;
pub use edits::{Edits, Step};
pub use filters::Search;
use folds::Folds;
use job::Feed;
pub use job::{Job, Progress, Work};
pub use layout_file::{LayoutFile, in_short};
pub use pace::{Edition, Pace};
pub use place::{At, Pending, Reach, Spot, Way};
pub use selection::Selection;
pub use session::{CLIPBOARD_BYTES, Notice, Reveal, Session, Viewport};
