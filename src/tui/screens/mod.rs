//! What can be laid over the main screen.

pub mod changed;
pub mod explore;
pub mod export;
pub mod files;
pub mod filter;
pub mod layouts;
pub mod triage;
pub mod workbench;
