//! The `[file]` table: settings that are wrong alone, or together.

use super::{Compiler, record_place};
use crate::expr::{Expr, Type, suggest};
use crate::layout::problem::{Place, Problem};
use crate::layout::spec::{Amount, Framing, Mark, Rdw};
use crate::limits;
use crate::source::Charset;

impl Compiler<'_> {
    /// The stated encoding, and the expression that reads a record's own length.
    pub(super) fn file(&mut self) -> (Option<Charset>, Option<Expr>) {
        let (file, place, delimited) = (&self.spec.file, Place::top("file"), self.is_delimited());
        let is_empty = |mark: &Option<Mark>| {
            matches!(mark, Some(Mark::At { at: 0, .. })) || *mark == Some(Mark::Text(String::new()))
        };
        let is_line_end = |mark: &Option<Mark>| matches!(mark, Some(Mark::Text(text)) if text.contains(['\r', '\n']));
        let counts_delimiters = |mark: &Option<Mark>| matches!(mark, Some(Mark::At { after_delimiter: 1.., .. }));
        let has_stored = self.records.iter().flat_map(|record| &record.fields).any(|field| field.stored().is_some());
        let mistakes = [
            (
                "delimiter",
                is_empty(&file.delimiter),
                "a delimiter cannot be empty, and positions start at 1",
                "leave it out for a fixed-width file",
            ),
            (
                "delimiter",
                is_line_end(&file.delimiter) || delimited && file.delimiter == file.terminator,
                "the delimiter cannot be what ends a record",
                "",
            ),
            (
                "delimiter",
                delimited && file.framing != Framing::Lines,
                "a delimited file needs framing = \"lines\"",
                "",
            ),
            ("delimiter", delimited && has_stored, "packed, binary and float fields need a fixed-width file", ""),
            (
                "terminator",
                is_empty(&file.terminator),
                "a terminator cannot be empty, and positions start at 1",
                "for records with nothing between them, use framing = \"fixed\"",
            ),
            (
                "terminator",
                file.terminator.is_some() && file.framing != Framing::Lines,
                "a terminator needs framing = \"lines\"",
                "",
            ),
            (
                "length",
                delimited && file.length.is_some(),
                "a delimited record has columns, not a length",
                "leave out `length` or `delimiter`",
            ),
            (
                "length",
                matches!(file.length, Some(Amount::Number(length)) if !(1..=limits::RECORD_BYTES as i64).contains(&length)),
                "a length is from 1 to 16,777,216",
                "",
            ),
            (
                if delimited { "delimiter" } else { "terminator" },
                counts_delimiters(if delimited { &file.delimiter } else { &file.terminator }),
                "`after_delimiter` is for the terminator of a delimited file",
                "",
            ),
            ("strict_choice", file.strict_choice && file.filename.is_none(), "`strict_choice` needs a `filename`", ""),
            ("suffix", !delimited && file.suffix.is_some(), "`suffix` needs a `delimiter`", ""),
            ("suffix", file.suffix.as_deref() == Some(""), "a suffix cannot be empty", ""),
            (
                "quote",
                file.quote.as_ref().is_some_and(|quote| quote.chars().count() > 1),
                "a quote is one character, or \"\" for none",
                "",
            ),
            (
                "quote",
                matches!(&file.delimiter, Some(Mark::Text(text)) if text == file.quote.as_deref().unwrap_or("\"")),
                "the quote and the delimiter are the same",
                "set quote = \"\"",
            ),
            ("comment", file.comment.as_deref() == Some(""), "a comment prefix cannot be empty", ""),
            ("code_at", file.code_at == Some(0), "positions and columns start at 1", ""),
            ("rdw", file.rdw != Rdw::default() && file.framing != Framing::Rdw, "`rdw` needs framing = \"rdw\"", ""),
            (
                "filename",
                file.filename.as_ref().is_some_and(|glob| globset::Glob::new(glob).is_err()),
                "not a glob",
                "write one such as \"*.ach\"",
            ),
        ];
        for (key, _, message, remedy) in mistakes.into_iter().filter(|(_, is_wrong, ..)| *is_wrong) {
            self.problem(place.key(key), message, remedy);
        }
        let own_length = match &file.length {
            Some(Amount::Expression(text)) => self.expression(text, Type::Number, None, place.key("length")),
            _ => None,
        };
        if own_length.as_ref().is_some_and(Expr::reads_context) {
            self.problem(
                place.key("length"),
                "a record's length can depend only on its own text",
                "read it with `at`, as in \"number(at(1, 4))\"",
            );
        }
        for record in (0..self.records.len()).filter(|_| file.framing == Framing::Fixed && file.length.is_none()) {
            if self.records[record].lengths.is_empty() && self.spec.record[record].fields.is_empty() {
                self.problem(
                    record_place(record),
                    "with framing = \"fixed\", a record needs a `length` or `fields`",
                    "",
                );
            }
        }
        (file.encoding.as_ref().and_then(|label| self.charset(label, place.key("encoding"))), own_length)
    }

    fn charset(&mut self, label: &str, place: Place) -> Option<Charset> {
        let charset = Charset::for_label(label);
        if charset.is_none() {
            self.problems.push(
                Problem::new(place, format!("unknown encoding `{label}`")).remedy(suggest(label, Charset::labels())),
            );
        }
        charset
    }
}
