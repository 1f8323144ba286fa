//! `reclens report`: the outcome of a check as one page, for the file's sender.

use std::fmt::Write;

use clap::ValueEnum;

use crate::analysis::{Cause, Disclosure, LayoutSource, Report, Verdict, families};
use crate::layout::spec::Severity;
use crate::scan::Outcome;
use crate::value::text::{counted, grouped, visible};

/// The width of a row laid under a good one.
const COMPARED: usize = 100;

const STYLE: &str = include_str!("page.css");

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// One page that needs no other file
    Html,
    /// For a ticket or a message
    Markdown,
}

impl Markup {
    /// What a file's name calls for.
    pub fn for_name(path: &std::path::Path) -> Markup {
        let is_text =
            |own: &std::ffi::OsStr| ["md", "markdown", "txt"].iter().any(|text| own.eq_ignore_ascii_case(text));
        if path.extension().is_some_and(is_text) { Markup::Markdown } else { Markup::Html }
    }
}

/// A part of a page. In its text, a name stands between backticks.
enum Block {
    /// Its level, and the class that colours it.
    Heading(usize, &'static str, String),
    Paragraph(&'static str, String),
    /// The first row names the columns.
    Table(Vec<Vec<String>>),
    Verbatim(Vec<String>),
    List(Vec<String>),
}

pub fn page(report: &Report, disclosure: Disclosure, markup: Markup) -> String {
    // The folders of whoever ran the check are none of the sender's business.
    let name = std::path::Path::new(&report.file)
        .file_name()
        .map_or(report.file.as_str().into(), |name| name.to_string_lossy());
    let blocks = blocks(&name, report, disclosure);
    match markup {
        Markup::Markdown => Vec::from_iter(blocks.iter().map(markdown)).join("\n"),
        Markup::Html => format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{}</title>\n<style>\n{STYLE}</style>\n<main>\n{}</main>\n</html>\n",
            escaped(&name),
            String::from_iter(blocks.iter().map(html))
        ),
    }
}

fn table<const N: usize>(names: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Block {
    Block::Table([names.map(String::from)].into_iter().chain(rows).map(Vec::from).collect())
}

fn blocks(name: &str, report: &Report, disclosure: Disclosure) -> Vec<Block> {
    let roots = Vec::from_iter(families(&report.causes));
    let warnings =
        if report.warnings > 0 { format!(" and {}", counted(report.warnings, "warning")) } else { String::new() };
    let (class, verdict) = match report.verdict {
        Verdict::Faulty => (
            "bad",
            format!(
                "✗ Faulty: {}{warnings}, from {}",
                counted(report.errors, "error"),
                counted(roots.len() as u64, "cause")
            ),
        ),
        Verdict::Clean => ("good", format!("✓ Clean: no errors{warnings}")),
        Verdict::Unproven if report.layout_source == LayoutSource::Inferred => {
            ("doubtful", format!("? Unproven: no errors{warnings}, but the layout was inferred from the file itself"))
        }
        Verdict::Unproven => (
            "doubtful",
            format!(
                "? Unproven: no errors{warnings}, but {} could not be checked",
                counted(report.control_counts.not_checked, "control")
            ),
        ),
    };
    let groups = report
        .groups
        .iter()
        .filter(|group| group.count > 0)
        .map(|group| format!(" · {}", counted(group.count, &group.name)));
    let facts = format!(
        "Layout `{}` · {} · {}{}",
        report.layout,
        report.encoding,
        counted(report.records, "record"),
        String::from_iter(groups)
    );
    let mut blocks =
        vec![Block::Heading(1, "", name.into()), Block::Paragraph(class, verdict), Block::Paragraph("", facts)];
    blocks.extend((!roots.is_empty()).then(|| Block::Heading(2, "", "Causes".into())));
    for (number, (cause, followers)) in roots.iter().enumerate() {
        blocks.extend(cause_blocks(number + 1, cause, followers));
    }

    let counts = &report.control_counts;
    if counts.passed + counts.failed + counts.not_checked > 0 {
        let [passed, failed, unchecked] = [counts.passed, counts.failed, counts.not_checked].map(grouped);
        blocks.push(Block::Heading(2, "", "Controls".into()));
        blocks.push(Block::Paragraph(
            "",
            format!("{failed} failed, {unchecked} could not be checked and {passed} passed."),
        ));
        // A total that passed tells the sender nothing, so it need not leave the building.
        let mut open = report.controls.iter().filter(|control| control.status != Outcome::Passed).peekable();
        let has_open = open.peek().is_some();
        let rows = open.map(|control| {
            let [declared, observed] =
                [&control.declared, &control.observed].map(|side| side.clone().unwrap_or("unknown".into()));
            let outcome = if control.status == Outcome::Failed { "✗ failed" } else { "? not checked" };
            [
                control.line.to_string(),
                format!("`{}.{}`", control.record, control.field),
                declared,
                observed,
                outcome.into(),
            ]
        });
        blocks.extend(has_open.then(|| table(["Line", "Field", "Declared", "Observed", "Outcome"], rows)));
    }
    let types = report.types.iter().filter(|kind| kind.count > 0);
    blocks.push(Block::Heading(2, "", "Records".into()));
    blocks.push(table(
        ["Type", "Code", "Rows"],
        types.map(|kind| [kind.name.clone(), kind.code.clone().unwrap_or_default(), grouped(kind.count)]),
    ));
    let values = match disclosure {
        Disclosure::Shapes => {
            "Values from the rows are masked: `9` stands for any digit and `A` for any letter. Only totals are shown as they are."
        }
        Disclosure::Values => "This page shows values from the rows.",
    };
    blocks.push(Block::Paragraph(
        "note",
        format!("{values} Lines and columns count from 1. Made by reclens {}.", env!("CARGO_PKG_VERSION")),
    ));
    blocks
}

fn cause_blocks(number: usize, cause: &Cause, followers: &[&Cause]) -> Vec<Block> {
    let (class, noun) = if cause.severity == Severity::Error { ("bad", "error") } else { ("doubtful", "warning") };
    let mut blocks = vec![Block::Heading(3, class, format!("{number}. {}", sentence(&cause.message)))];
    blocks.extend(cause.hint.iter().map(|hint| Block::Paragraph("", sentence(hint) + ".")));
    let rows = cause.examples.iter().map(|example| {
        let [expected, found] = [&example.expected, &example.found].map(|side| side.clone().unwrap_or_default());
        [example.line.to_string(), example.column.map_or(String::new(), |column| column.to_string()), expected, found]
    });
    let has_details = cause.examples.iter().any(|example| example.column.is_some() || example.found.is_some());
    blocks.extend(has_details.then(|| table(["Line", "Column", "Expected", "Found"], rows)));
    blocks.extend(cause.comparison.iter().map(|comparison| Block::Verbatim(comparison.lines(COMPARED).into())));
    if cause.count > cause.examples.len() as u64 || !has_details {
        let lines = Vec::from_iter(cause.lines.iter().map(u64::to_string)).join(", ");
        let more = if cause.count > cause.lines.len() as u64 { " and more" } else { "" };
        blocks.push(Block::Paragraph(
            "note",
            format!(
                "{}, on line{} {lines}{more}.",
                counted(cause.count, noun),
                if cause.lines.len() > 1 { "s" } else { "" }
            ),
        ));
    }
    if !followers.is_empty() {
        blocks.push(Block::Paragraph("", "That also explains:".into()));
        blocks.push(Block::List(
            followers.iter().map(|cause| format!("{} ({})", cause.message, cause.whereabouts())).collect(),
        ));
    }
    blocks
}

/// With a capital, unless it starts with a name.
fn sentence(text: &str) -> String {
    let is_name = text.split(' ').next().is_some_and(|word| word.contains('_'));
    let mut letters = text.chars();
    letters.next().filter(|_| !is_name).map_or(text.into(), |first| first.to_uppercase().chain(letters).collect())
}

/// Text with each name marked up by `name`, and all else by `plain`. An odd backtick marks nothing.
fn inline(text: &str, plain: fn(&str) -> String, name: fn(&str) -> String) -> String {
    if text.matches('`').count() % 2 == 1 {
        return plain(text);
    }
    text.split('`')
        .enumerate()
        .map(|(place, part)| if place % 2 == 1 && !part.is_empty() { name(part) } else { plain(part) })
        .collect()
}

fn escaped(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn html(block: &Block) -> String {
    let text = |text: &str| inline(text, escaped, |name| format!("<code>{}</code>", escaped(name)));
    let class = |class: &str| if class.is_empty() { String::new() } else { format!(" class=\"{class}\"") };
    match block {
        Block::Heading(level, kind, words) => format!("<h{level}{}>{}</h{level}>\n", class(kind), text(words)),
        Block::Paragraph(kind, words) => format!("<p{}>{}</p>\n", class(kind), text(words)),
        Block::Verbatim(lines) => {
            format!("<pre>{}</pre>\n", Vec::from_iter(lines.iter().map(|line| escaped(line))).join("\n"))
        }
        Block::List(items) => {
            format!("<ul>\n{}</ul>\n", String::from_iter(items.iter().map(|item| format!("<li>{}</li>\n", text(item)))))
        }
        Block::Table(rows) => {
            let mut out = String::from("<table>\n");
            for (row, tag) in rows.iter().zip(["th"].into_iter().chain(std::iter::repeat("td"))) {
                _ = writeln!(
                    out,
                    "<tr>{}</tr>",
                    String::from_iter(row.iter().map(|cell| format!("<{tag}>{}</{tag}>", text(cell))))
                );
            }
            out + "</table>\n"
        }
    }
}

fn markdown(block: &Block) -> String {
    let plain = |text: &str| {
        let escape = |mark: char| "\\`*_[]<>|&~$@".contains(mark).then_some('\\').into_iter().chain([mark]);
        visible(text).chars().flat_map(escape).collect()
    };
    let text = |text: &str| inline(text, plain, |name| format!("`{}`", visible(name).replace('|', "¦")));
    match block {
        Block::Heading(level, _, words) => format!("{} {}\n", "#".repeat(*level), text(words)),
        Block::Paragraph("bad" | "good" | "doubtful", words) => format!("**{}**\n", text(words)),
        Block::Paragraph(_, words) => format!("{}\n", text(words)),
        Block::Verbatim(lines) => lines.iter().map(|line| format!("    {}\n", visible(line).trim_end())).collect(),
        Block::List(items) => items.iter().map(|item| format!("- {}\n", text(item))).collect(),
        Block::Table(rows) => {
            let mut lines = Vec::from_iter(
                rows.iter()
                    .map(|row| format!("| {} |\n", Vec::from_iter(row.iter().map(|cell| text(cell))).join(" | "))),
            );
            lines.insert(1, format!("|{}\n", "---|".repeat(rows[0].len())));
            lines.concat()
        }
    }
}
