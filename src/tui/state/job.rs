//! Work in the background. Dropping a job cancels it, so replacing one discards stale work.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};

use crate::scan::{Cancel, Scanner};

pub struct Job<T> {
    thread: Option<JoinHandle<Result<T>>>,
    work: Work,
    /// Dropping it waits for the work to stop.
    must_clean_up: bool,
}

/// A job as its own thread sees it.
#[derive(Clone, Default)]
pub struct Work {
    pub cancel: Cancel,
    progress: Arc<Mutex<(&'static str, f64)>>,
}

impl Work {
    /// A scanner that stops when the job is cancelled.
    pub fn scanner(&self, scanner: &Scanner) -> Scanner {
        Scanner { cancel: self.cancel.clone(), ..scanner.clone() }
    }

    /// `share` is from 0 to 1.
    pub fn report(&self, purpose: &'static str, share: f64) {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) = (purpose, share);
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(task: impl FnOnce(&Work) -> Result<T> + Send + 'static) -> Job<T> {
        let work = Work::default();
        let own = work.clone();
        Job { thread: Some(std::thread::spawn(move || task(&own))), work, must_clean_up: false }
    }

    /// For work that writes files: if the user quits, it gets to remove the unfinished ones.
    pub fn cleaning_up(mut self) -> Job<T> {
        self.must_clean_up = true;
        self
    }

    /// The result, once, when the work has ended.
    pub fn poll(&mut self) -> Option<Result<T>> {
        let ended = self.thread.take_if(|thread| thread.is_finished())?.join();
        Some(ended.unwrap_or_else(|panic| {
            let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(anyhow!("a fault in reclens stopped the work: {}", reason.unwrap_or("no reason given")))
        }))
    }

    /// The flag that stops it.
    pub fn cancel(&self) -> &Cancel {
        &self.work.cancel
    }

    /// Whether [`Self::poll`] has yet to give the result.
    pub fn is_running(&self) -> bool {
        self.thread.is_some()
    }

    /// What the work last reported.
    pub fn progress(&self) -> (&'static str, f64) {
        *self.work.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.work.cancel.cancel();
        if let Some(thread) = self.thread.take().filter(|_| self.must_clean_up) {
            _ = thread.join();
        }
    }
}
