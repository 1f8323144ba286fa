//! Reads flat files in which record types are mixed, rows belong together by their order, and trailers
//! claim counts and totals. Each module uses only those listed before it:
//!
//! | module | its job |
//! |---|---|
//! | [`value`] | exact numbers, dates and text |
//! | `platform` | all that differs between Unix and Windows |
//! | [`source`] | the input's bytes and their encodings |
//! | [`expr`] | the expression language |
//! | [`layout`] | from TOML to a checked, compiled layout |
//! | [`record`] | one row: its framing, type, fields and values |
//! | [`scan`] | the whole file in parallel: groups, totals and findings |
//! | [`analysis`] | questions over a scan |
//! | [`export`] | rows written out again |
//! | [`tui`] | the inspector |
//! | [`cli`] | arguments, printing and exit status |

pub mod analysis;
pub mod cli;
pub mod export;
pub mod expr;
pub mod layout;
pub mod limits;
mod platform;
pub mod record;
pub mod scan;
pub mod source;
pub mod tui;
pub mod value;
