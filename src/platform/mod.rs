//! All that differs between Unix and Windows. Both sides offer the same names.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::*;

/// What a signal asks for.
#[derive(Clone, Copy)]
#[cfg_attr(windows, allow(dead_code))]
pub enum Signal {
    Stop,
    End(std::ffi::c_int),
}
