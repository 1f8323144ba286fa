//! `reclens export`.

use std::io;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;

use super::progress::Bar;
use super::{Exit, Privacy, Reading, print};
use crate::analysis::causes;
use crate::export::{Export, Request};
use crate::scan::Scanner;

#[derive(Args)]
pub struct Arguments {
    /// The file to read
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    request: Request,
    #[command(flatten)]
    privacy: Privacy,
}

pub fn run(Arguments { file, reading, request, privacy }: &Arguments) -> Result<Exit> {
    let choice = reading.open(file)?;
    if choice.reason.is_some() {
        print::note(&print::layout_words(&choice.reader.layout().name, choice.source, choice.reason.as_deref()));
    }
    let (scanner, bar) = (Scanner::for_command(choice.reader.clone()), Bar::new());
    if request.output.is_some() {
        // Stopping the scan, not the process, lets it remove its unfinished files.
        scanner.cancel.on_interrupt()?;
    }
    let (account, summary) = match Export::new(&scanner, request)?.write(&|purpose, share| bar.show(purpose, share)) {
        Err(_) if scanner.cancel.is_cancelled() => bail!("interrupted; no file was written"),
        result => result?,
    };
    drop(bar);
    if !request.no_check {
        print::causes(&causes(&choice.reader, &summary, privacy.for_stream(&io::stderr())))
            .lines()
            .for_each(print::note);
    }
    print::account(&account).lines().for_each(print::note);
    Ok(Exit::for_errors(if request.no_check { account.rejected } else { summary.errors }))
}
