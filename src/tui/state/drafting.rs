//! Opening a file whose layout has to be chosen or inferred: its bare rows are shown until that is done.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Job, Session};
use crate::analysis::infer::bare_rows;
use crate::analysis::{Choice, LayoutSource, choose};
use crate::source::Source;
use crate::tui::theme::Theme;

/// A small file has its layout sooner than this, and then its first screen is already its last.
const WAIT: Duration = Duration::from_millis(20);

impl Session {
    /// `wanted` is what `-l` named, and `overrides` are the `--set` values.
    pub fn open(source: &Source, wanted: Option<&Path>, overrides: &[String], theme: Theme) -> Result<Session> {
        if wanted.is_some() {
            return Ok(Session::new(choose(source, wanted, overrides)?, theme));
        }
        let (started, own) = (Instant::now(), (source.clone(), overrides.to_vec()));
        let mut job = Job::urgent(move |_| choose(&own.0, None, &own.1));
        let reason = Some("a layout is still being chosen or inferred".into());
        let bare =
            bare_rows(source, overrides).and_then(|text| Choice::new(source, text, LayoutSource::Inferred, reason));
        // Some `--set` values suit only the layout that is to come.
        if let Some(choice) = job.wait(bare.is_ok().then_some(started + WAIT)) {
            return Ok(Session::new(choice?, theme));
        }
        let mut session = Session::new(bare?, theme);
        session.drafting = Some(job);
        Ok(session)
    }

    /// Switches to the layout once it is ready. Tells whether it did.
    pub(super) fn take_draft(&mut self) -> bool {
        let Some(result) = self.drafting.as_mut().and_then(Job::poll) else { return false };
        self.drafting = None;
        match result {
            Ok(choice) => {
                // A jump to a line, or to the end, means the same under any layout.
                let goal = self.goal.take();
                self.reopen(choice);
                self.goal = goal.or(self.goal.take());
            }
            Err(error) => self.warn(format!("no layout could be inferred: {error:#}")),
        }
        true
    }
}
