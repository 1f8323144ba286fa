//! Asks for a name, and writes a new file under it in the background, whole or not at all.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::{Prompt, after_job};
use crate::export::Staged;
use crate::tui::Reaction;
use crate::tui::state::{Job, Work};

/// `write` gives a few words on what it wrote.
pub fn ask_new_file(
    label: &str,
    usual: String,
    write: impl Fn(&Path, File, &Work) -> Result<String> + Send + Sync + 'static,
) -> Reaction {
    let write = Arc::new(write);
    let prompt = Prompt::new(label, move |text, session| {
        let (path, write) = (PathBuf::from(text.trim()), write.clone());
        if path.is_file() {
            return Err(format!("{} exists; choose another name", path.display()));
        }
        let (staged, file) =
            Staged::create(&path, session.document.source().path(), false).map_err(|error| format!("{error:#}"))?;
        let job = Job::spawn(move |work| {
            let account = write(&path, file, work)?;
            staged.commit().map(|()| format!("wrote {}: {account}", path.display()))
        });
        Ok(after_job("writing", job.cleaning_up(), |news, session| {
            session.say(news);
            Ok(Reaction::Stay)
        }))
    });
    Reaction::open(prompt.holding(usual))
}
