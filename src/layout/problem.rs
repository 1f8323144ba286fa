//! Mistakes in a layout, and where in its TOML they are.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::LayoutText;
use super::spec::{FileSpec, LayoutSpec, Severity};
use crate::expr::{Mistake, suggest};
use crate::value::text::visible;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(String),
    Item(usize),
}

/// A path into the TOML, such as `record[2].fields[0].start`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place(pub Vec<Step>);

impl Place {
    pub fn top(key: &str) -> Place {
        Place::default().key(key)
    }

    pub fn key(&self, key: &str) -> Place {
        Place([&self.0[..], &[Step::Key(key.into())]].concat())
    }

    pub fn item(&self, index: usize) -> Place {
        Place([&self.0[..], &[Step::Item(index)]].concat())
    }

    /// The bytes of the TOML that hold it, or its nearest parent that is written.
    pub fn span(&self, document: &toml_edit::Item) -> Option<Range<usize>> {
        let items = self.0.iter().scan(document, |item, step| {
            *item = match step {
                Step::Key(key) => item.get(key)?,
                Step::Item(index) => item.get(index)?,
            };
            Some(item.span())
        });
        items.flatten().last()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub place: Place,
    /// The bytes at fault inside the string at `place`, or inside the whole TOML if `place` is empty.
    pub within: Option<Range<usize>>,
    pub message: String,
    pub remedy: Option<String>,
    pub severity: Severity,
}

impl Problem {
    pub fn new(place: Place, message: impl Into<String>) -> Problem {
        Problem { place, within: None, message: message.into(), remedy: None, severity: Severity::Error }
    }

    pub fn remedy(self, remedy: impl Into<Option<String>>) -> Problem {
        Problem { remedy: remedy.into(), ..self }
    }

    pub fn warning(self) -> Problem {
        Problem { severity: Severity::Warning, ..self }
    }

    pub fn inside(place: Place, mistake: Mistake) -> Problem {
        Problem { within: Some(mistake.span), ..Problem::new(place, mistake.message).remedy(mistake.remedy) }
    }

    /// serde lists the valid words in backticks after the wrong one; this turns the list into a suggestion.
    pub(super) fn from_toml(error: &toml::de::Error) -> Problem {
        let words: Vec<&str> = error.message().split('`').skip(1).step_by(2).collect();
        let noun = [("unknown field", "key"), ("unknown variant", "value")]
            .into_iter()
            .find(|(start, _)| error.message().starts_with(start));
        let problem = match (noun, &words[..]) {
            (Some((_, noun)), [word, known @ ..]) => Problem::new(Place::default(), format!("unknown {noun} `{word}`"))
                .remedy(suggest(word, known.iter().copied())),
            _ => Problem::new(Place::default(), error.message().replace("missing field", "missing key")),
        };
        Problem { within: error.span(), ..problem }
    }

    fn span(&self, toml: &str, document: Option<&toml_edit::Item>) -> Option<Range<usize>> {
        if self.place.0.is_empty() {
            return self.within.clone();
        }
        let span = self.place.span(document?)?;
        // Escapes shift the text inside a string, so with one the whole string is marked.
        let (Some(within), false) = (&self.within, toml[span.clone()].contains('\\')) else { return Some(span) };
        let opening = ["\"\"\"\n", "'''\n", "\"\"\"", "'''"]
            .iter()
            .find(|quotes| toml[span.clone()].starts_with(*quotes))
            .map_or(1, |quotes| quotes.len());
        let inner = span.start + opening + within.start..span.start + opening + within.end;
        Some(if inner.end <= span.end && toml.get(inner.clone()).is_some() { inner } else { span })
    }
}

/// A layout's problems. It prints as the lines of TOML at fault, with the places marked.
#[derive(Clone, Debug, thiserror::Error)]
pub struct LayoutError {
    pub text: Box<LayoutText>,
    pub problems: Vec<Problem>,
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (toml, label) = (&self.text.toml, self.text.label());
        let document = toml_edit::Document::parse(toml.as_str()).ok();
        let reports: Vec<_> = self
            .problems
            .iter()
            .map(|problem| {
                let level = if problem.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
                let span = problem.span(toml, document.as_ref().map(|document| document.as_item()));
                let snippet =
                    span.map(|span| Snippet::source(toml).path(&label).annotation(AnnotationKind::Primary.span(span)));
                let group = level
                    .primary_title(&problem.message)
                    .elements(snippet)
                    .elements(problem.remedy.iter().map(|remedy| Level::HELP.message(visible(remedy))));
                Renderer::plain().render(&[group])
            })
            .collect();
        f.write_str(&reports.join("\n\n"))
    }
}

impl LayoutText {
    pub fn error(&self, problems: Vec<Problem>) -> LayoutError {
        LayoutError { text: Box::new(self.clone()), problems }
    }

    /// The line that a problem is on, counted from 1.
    pub fn line_of(&self, problem: &Problem) -> Option<usize> {
        let document = toml_edit::Document::parse(self.toml.as_str()).ok();
        let span = problem.span(&self.toml, document.as_ref().map(|document| document.as_item()))?;
        Some(self.toml.get(..span.start)?.matches('\n').count() + 1)
    }

    /// Reads the TOML and applies the overrides and each `like`, with no further checks.
    pub fn parse(&self) -> Result<LayoutSpec, LayoutError> {
        let mut spec: LayoutSpec =
            toml::from_str(&self.toml).map_err(|error| self.error(vec![Problem::from_toml(&error)]))?;
        for setting in &self.overrides {
            spec.file = overridden(&spec.file, setting).map_err(|problem| {
                self.error(vec![Problem {
                    within: None,
                    message: format!("--set {setting}: {}", problem.message),
                    ..problem
                }])
            })?;
        }
        let problems = super::like::resolve(&mut spec.record);
        if problems.is_empty() { Ok(spec) } else { Err(self.error(problems)) }
    }
}

/// The value is read as TOML, or else as plain text.
fn overridden(file: &FileSpec, setting: &str) -> Result<FileSpec, Problem> {
    let (key, value) = setting.split_once('=').ok_or_else(|| Problem::new(Place::default(), "expected KEY=VALUE"))?;
    let with = |value: toml::Value| {
        let mut table = toml::Table::try_from(file).unwrap_or_default();
        table.insert(key.trim().into(), value);
        table.try_into::<FileSpec>().map_err(|error| Problem::from_toml(&error))
    };
    let as_text = || with(value.replace("\\t", "\t").into());
    value.parse().map_or_else(|_| as_text(), |value| with(value).or_else(|problem| as_text().map_err(|_| problem)))
}
