//! Drafts a layout for a file that has none. Each file here makes one kind of guess.

mod encoding;
mod framing;
mod period;
mod tally;

pub use framing::guess_framing;
