//! A layout's text, and the reading of it into a [`LayoutSpec`].

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::de::{DeTable, Deserializer};

use super::spec::{FileSpec, LayoutSpec};
use super::{LayoutError, Place, Problem, like};

/// A layout's TOML and where it came from.
#[derive(Clone, Debug, Default)]
pub struct LayoutText {
    /// The name to use if the TOML gives none.
    pub stem: String,
    /// `None` for a layout that is built in or was made in memory.
    pub path: Option<PathBuf>,
    pub toml: String,
    /// `KEY=VALUE` settings that replace those in `[file]`.
    pub overrides: Vec<String>,
    /// The file at `path` is a copybook, from which the TOML was made.
    pub is_imported: bool,
    /// Fields may overlap, as they do on the way to a layout that is right.
    pub allows_overlaps: bool,
    /// It was drafted from a sample, and the rest of the file may show some column of numbers to be codes.
    pub is_provisional: bool,
}

impl LayoutText {
    pub fn new(stem: impl Into<String>, toml: impl Into<String>) -> LayoutText {
        LayoutText { stem: stem.into(), toml: toml.into(), ..LayoutText::default() }
    }

    pub fn at(path: &Path, toml: String) -> LayoutText {
        LayoutText {
            path: Some(path.into()),
            ..LayoutText::new(path.file_stem().unwrap_or_default().to_string_lossy(), toml)
        }
    }

    /// What `-l` takes to find this layout again.
    pub fn label(&self) -> String {
        self.path.as_ref().map_or_else(|| self.stem.clone(), |path| path.display().to_string())
    }

    /// Reads the TOML and applies the overrides and each `like`, with no further checks.
    pub fn parse(&self) -> Result<LayoutSpec, LayoutError> {
        let refused = |error| self.error(vec![Problem::from_toml(&error)]);
        let document = DeTable::parse(&self.toml).map_err(refused)?;
        let written = like::written_keys(document.get_ref());
        let mut spec = LayoutSpec::deserialize(Deserializer::from(document)).map_err(refused)?;
        for setting in &self.overrides {
            spec.file = overridden(&spec.file, setting).map_err(|problem| {
                let message = format!("--set {setting}: {}", problem.message);
                self.error(vec![Problem { within: None, message, ..problem }])
            })?;
        }
        let problems = like::resolve(&mut spec.record, written);
        if problems.is_empty() { Ok(spec) } else { Err(self.error(problems)) }
    }
}

/// The value is read as TOML, or else as plain text.
fn overridden(file: &FileSpec, setting: &str) -> Result<FileSpec, Problem> {
    let Some((key, value)) = setting.split_once('=') else {
        return Err(Problem::new(Place::default(), "expected KEY=VALUE").remedy("write it as in --set skip=2"));
    };
    let with = |value: toml::Value| {
        let mut table = toml::Table::try_from(file).unwrap_or_default();
        table.insert(key.trim().into(), value);
        table.try_into::<FileSpec>().map_err(|error| Problem::from_toml(&error))
    };
    let as_text = with(value.replace("\\t", "\t").into());
    match value.parse() {
        Ok(value) => with(value).or_else(|problem| as_text.or(Err(problem))),
        Err(_) => as_text,
    }
}
