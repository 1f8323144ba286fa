//! `reclens layout import` and `reclens layout lint`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::{Exit, print};
use crate::analysis;
use crate::layout::import::{self, Options};
use crate::layout::spec::Severity;
use crate::layout::{LayoutText, library, lint};
use crate::source::Source;
use crate::value::text::{counted, visible};

#[derive(Args)]
pub struct Import {
    /// A COBOL copybook or a specification's table; - for standard input
    spec: PathBuf,
    /// The copybook's field that holds the type code
    #[arg(long, value_name = "NAME", requires = "types")]
    type_field: Option<String>,
    /// A code, and the copybook's group or the table's record that it selects; may be repeated
    #[arg(long = "type", value_name = "CODE=GROUP", value_parser = code_and_group)]
    types: Vec<(String, String)>,
    /// Take only this record of several
    #[arg(long, value_name = "NAME", conflicts_with = "types")]
    record: Option<String>,
    /// A data file to take the encoding and framing from
    #[arg(long = "for", value_name = "FILE")]
    data: Option<PathBuf>,
}

fn code_and_group(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.rsplit_once('=').filter(|(code, group)| !code.is_empty() && !group.is_empty());
    parts.map(|(code, group)| (code.into(), group.into())).ok_or("expected CODE=GROUP")
}

/// The layout's TOML. Warnings go to standard error.
pub fn import(arguments: &Import) -> Result<String> {
    let source = if arguments.spec == Path::new("-") {
        LayoutText::new("standard input", library::text_of(std::io::stdin())?)
    } else {
        library::read_as_written(&arguments.spec)?
    };
    let options = Options {
        type_field: arguments.type_field.clone(),
        types: arguments.types.clone(),
        only: arguments.record.clone(),
    };
    let imported = import::import(&source, &options)?;
    source.error(imported.warnings).to_string().lines().for_each(|line| print::note(&visible(line)));
    let text = LayoutText::new(source.stem, imported.draft.to_string());
    Ok(match &arguments.data {
        Some(data) => analysis::fit(&Source::open(data)?, text)?.0.toml,
        None => text.toml,
    })
}

/// The report. Any error in it fails `exit`.
pub fn lint(layout: &Path, exit: &mut Exit) -> Result<String> {
    let mut text = library::find(layout)?;
    // The lines shown are those of the TOML, which a copybook does not hold.
    text.path.take_if(|_| text.is_imported);
    let problems = lint::lint(&text);
    let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count() as u64;
    let counts = format!("{}, {}", counted(errors, "error"), counted(problems.len() as u64 - errors, "warning"));
    let report = format!("{}\n\n{}: {counts}", text.error(problems), text.label());
    let lines = report.trim_start().lines().map(|line| visible(line).into_owned() + "\n");
    if errors > 0 {
        *exit = Exit::Failed;
    }
    Ok(lines.collect())
}
