//! `reclens layout`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Subcommand;

use super::{Exit, authoring};
use crate::layout::spec::LayoutSpec;
use crate::layout::{Layout, library, markdown};
use crate::value::text::visible;

#[derive(Subcommand)]
pub enum Command {
    /// List the layouts that -l knows by name
    List,
    /// Print a layout
    Show {
        /// A layout's name or path
        name: PathBuf,
        /// The layout as it is written, or as a specification to send to a partner
        #[arg(long, value_enum, default_value = "toml")]
        format: Format,
    },
    /// Report every mistake in a layout, and warn of gaps, codes that never match and unused records
    Lint {
        /// A layout's path or name
        path: PathBuf,
    },
    /// Print a layout made from a COBOL copybook or a specification's table
    Import(authoring::Import),
    /// Print the JSON Schema of a layout, for completion in editors
    Schema,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Toml,
    Markdown,
}

pub fn run(command: &Command) -> Result<Exit> {
    let mut exit = Exit::Clean;
    let text = match command {
        Command::List => list(),
        Command::Show { name, format: Format::Toml } => show(name)?,
        Command::Show { name, format: Format::Markdown } => markdown(&Layout::compile(library::find(name)?)?),
        Command::Lint { path } => authoring::lint(path, &mut exit)?,
        Command::Import(arguments) => authoring::import(arguments)?,
        Command::Schema => format!("{}\n", serde_json::to_string_pretty(&schemars::schema_for!(LayoutSpec))?),
    };
    std::io::stdout().write_all(text.as_bytes())?;
    Ok(exit)
}

/// A line for each layout: its name, where it is kept, and what it reads or what is wrong with it.
fn list() -> String {
    let mut rows = Vec::new();
    for entry in library::entries() {
        let place = entry.path.as_ref().map_or("built in".into(), |path| path.display().to_string());
        let about = match entry.text.and_then(|text| Ok(Layout::compile(text)?)) {
            Ok(layout) => layout.spec.description.unwrap_or_default(),
            Err(error) => format!("broken: {}", library::first_problem(&error)),
        };
        rows.push([entry.name, place, about].map(|text| visible(&text).into_owned()));
    }
    rows.sort();
    let [names, places] = [0, 1].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |[name, place, about]: &[String; 3]| format!("{name:names$}  {place:places$}  {about}");
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}

/// The TOML as it is written. Tabs and line ends are the only control characters that TOML allows.
fn show(name: &Path) -> Result<String> {
    let shown = |line: &str| line.split('\t').map(visible).collect::<Vec<_>>().join("\t") + "\n";
    Ok(library::find(name)?.toml.lines().map(shown).collect())
}
