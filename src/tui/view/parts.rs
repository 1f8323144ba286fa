//! Small pieces that many screens draw.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::analysis::explore::RowType;
use crate::expr::quoted;
use crate::record::Kind;
use crate::tui::state::Document;
use crate::tui::theme::{Hue, Theme};
use crate::value::text::stand_in;

/// Text made visible, and cut with `…` if it is wider than this.
pub fn clip(text: &str, width: usize) -> String {
    let (mut clipped, mut used) = (String::new(), 0);
    for character in text.chars().map(|character| stand_in(character).unwrap_or(character)).take(4 * width + 4) {
        used += character.width().unwrap_or(0);
        if used > width {
            while !clipped.is_empty() && clipped.width() >= width {
                clipped.pop();
            }
            return if width == 0 { clipped } else { clipped + "…" };
        }
        clipped.push(character);
    }
    clipped
}

/// Text made visible, and exactly this wide.
pub fn pad(text: &str, width: usize) -> String {
    let clipped = clip(text, width);
    format!("{clipped}{}", " ".repeat(width.saturating_sub(clipped.width())))
}

/// As many of these keys, each with a word, as fit.
pub fn hints<'a>(theme: Theme, keys: impl Iterator<Item = (&'a str, &'a str)>, width: usize) -> Line<'static> {
    let mut line = Line::default();
    for (key, word) in keys {
        if line.width() + key.width() + word.width() + 3 <= width {
            line.extend([
                Span::styled(format!(" {key}"), theme.accent()),
                Span::styled(format!(" {word} "), theme.faint()),
            ]);
        }
    }
    line
}

/// A row of choices with one picked out, scrolled so that it is in sight.
pub fn choices<'a>(
    theme: Theme,
    names: impl Iterator<Item = &'a str>,
    chosen: Option<usize>,
    width: usize,
) -> Line<'static> {
    let span = |(index, name)| match clip(name, 30) {
        name if Some(index) == chosen => Span::styled(format!("[{name}]"), Style::new().bold()),
        name => Span::styled(format!(" {name} "), theme.faint()),
    };
    let spans: Vec<Span> = names.enumerate().map(span).collect();
    let last = chosen.unwrap_or(0);
    let first = (0..last)
        .find(|first| spans[*first..=last].iter().map(Span::width).sum::<usize>() + 6 <= width)
        .unwrap_or(last);
    Line::from_iter(
        (first > 0).then(|| Span::styled("…", theme.faint())).into_iter().chain(spans.into_iter().skip(first)),
    )
}

/// `share` is from 0 to 1.
pub fn progress(theme: Theme, purpose: &str, share: f64, width: usize) -> Line<'static> {
    let done = (share.clamp(0.0, 1.0) * width as f64) as usize;
    Line::from_iter([
        format!("{purpose} ").into(),
        Span::styled("━".repeat(done), theme.accent()),
        Span::styled("─".repeat(width - done), theme.faint()),
        format!(" {:.0}%", (100.0 * share).floor()).into(),
    ])
}

/// A pane's title, with a rule after it.
pub fn heading(theme: Theme, title: Vec<Span<'static>>, width: usize) -> Line<'static> {
    let mut line = Line::from(title);
    line.push_span(Span::styled(format!(" {}", "─".repeat(width.saturating_sub(line.width() + 1))), theme.faint()));
    line
}

/// Breaks text into lines of this width, with `mark` before the first.
pub fn wrapped(mark: &str, text: &str, style: Style, width: usize) -> Vec<Line<'static>> {
    let mut lines = vec![mark.to_string()];
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + word.width() <= width || line == mark => *line = format!("{line} {word}"),
            _ => lines.push(format!("{} {word}", " ".repeat(mark.width()))),
        }
    }
    lines.into_iter().map(|line| Line::styled(clip(&line, width), style)).collect()
}

pub struct LegendEntry {
    pub name: String,
    pub hue: Hue,
    pub count: u64,
    pub row_type: RowType,
    /// `false` for the rows of unknown type.
    pub is_type: bool,
    /// The filter that shows just these rows.
    pub filter: String,
}

/// The types that the scan has met, with a catch-all's codes each by itself.
pub fn legend(document: &Document) -> Vec<LegendEntry> {
    let (layout, summary, mut entries) = (document.layout(), &document.summary, Vec::new());
    let of_type = |name: &str, hue, count, kind: Kind| LegendEntry {
        name: name.into(),
        hue,
        count,
        row_type: RowType::whole(kind),
        is_type: kind != Kind::UNKNOWN,
        filter: format!("@type = {}", quoted(name)),
    };
    entries.push(of_type("unknown", Hue::None, summary.count(Kind::UNKNOWN), Kind::UNKNOWN));
    for (number, record) in layout.records.iter().enumerate() {
        if record.has_own_codes {
            entries.extend(summary.own_codes.iter().map(|(code, count)| LegendEntry {
                filter: format!("@code = {}", quoted(code)),
                row_type: RowType { kind: Kind::of(number), code: Some(code.clone()) },
                ..of_type(code, Hue::of_code(code), *count, Kind::of(number))
            }));
        } else {
            entries.push(of_type(
                &record.name,
                Hue::of_type(layout, number),
                summary.count(Kind::of(number)),
                Kind::of(number),
            ));
        }
    }
    entries.retain(|entry| entry.count > 0);
    entries
}
