//! For a file that was rejected: its causes, a row beside a good one, and edits to a copy.

pub mod causes;
pub mod edit;
pub mod explain;
