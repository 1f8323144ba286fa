//! A bar on standard error for work that takes a while.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);
const STEPS: u64 = 1000;

pub struct Bar {
    since: Instant,
    bar: OnceLock<ProgressBar>,
}

impl Bar {
    pub fn new() -> Bar {
        Bar { since: Instant::now(), bar: OnceLock::new() }
    }

    /// `share` is from 0 to 1. Nothing is drawn unless standard error is a terminal.
    pub fn show(&self, purpose: &'static str, share: f64) {
        if self.since.elapsed() < PATIENCE {
            return;
        }
        let style = || {
            ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}%")
                .unwrap_or_else(|_| ProgressStyle::default_bar())
        };
        let bar =
            self.bar.get_or_init(|| ProgressBar::new(STEPS).with_style(style()).with_finish(ProgressFinish::AndClear));
        let position = (share * STEPS as f64) as u64;
        if position != bar.position() {
            bar.set_prefix(purpose);
            bar.set_position(position);
        }
    }
}
