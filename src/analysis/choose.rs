//! Settles which layout a file is read with, and says why.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::layout::{Layout, LayoutText, library};
use crate::record::Reader;
use crate::scan::Scanner;
use crate::source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LayoutSource {
    Given,
    Matched,
    Inferred,
}

/// A file, fitted with a layout.
#[derive(Clone)]
pub struct Choice {
    pub reader: Arc<Reader>,
    pub source: LayoutSource,
    /// Why this layout, if the user did not name it.
    pub reason: Option<String>,
}

impl Choice {
    pub fn new(source: &Source, text: LayoutText, origin: LayoutSource, reason: Option<String>) -> Result<Choice> {
        Ok(Choice { reader: Reader::open(source.clone(), Layout::compile(text)?)?, source: origin, reason })
    }
}

/// `wanted` is what `-l` named, and `overrides` are the `--set` values.
pub fn choose(source: &Source, wanted: Option<&Path>, overrides: &[String]) -> Result<Choice> {
    let with = |text: LayoutText| LayoutText { overrides: overrides.to_vec(), ..text };
    match wanted {
        Some(wanted) => Choice::given(source, with(library::find(wanted)?)),
        None => plain(source, with),
    }
}

/// Plain rows, which should all be as long as most of the first ones are.
fn plain(source: &Source, with: impl Fn(LayoutText) -> LayoutText) -> Result<Choice> {
    let text = |file: String| with(LayoutText::new("plain", format!("{file}[[record]]\nname = \"row\"\n")));
    let any = Choice::new(
        source,
        text(String::new()),
        LayoutSource::Inferred,
        Some("no layout was given, so the rows are plain text".into()),
    )?;
    let scanner = Scanner::new(any.reader.clone());
    let first = scanner.derive(&scanner.start())?;
    let mut counts = BTreeMap::new();
    first.rows().sizes().iter().filter(|size| **size > 0).for_each(|size| *counts.entry(*size).or_insert(0) += 1);
    match counts
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .filter(|_| !any.reader.dialect().is_delimited() && !first.rows().is_overlong())
    {
        Some((length, _)) => Choice::new(
            source,
            text(format!("[file]\nlength = {length}\n\n")),
            LayoutSource::Inferred,
            Some(format!("no layout was given, and the commonest length is {length}")),
        ),
        None => Ok(any),
    }
}
