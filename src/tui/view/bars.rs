//! The top and bottom lines, and the legend.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::parts::{clip, hints, legend, progress};
use crate::analysis::{LayoutSource, Verdict};
use crate::layout::spec::Severity;
use crate::record::Cut;
use crate::scan::Outcome;
use crate::tui::state::Selection;
use crate::tui::{Session, commands};
use crate::value::text::{counted, grouped};

/// What the file is, and whether it is whole. Where room is short, the least telling facts go first.
pub fn title(area: Rect, buffer: &mut Buffer, session: &Session) {
    let (document, theme) = (&session.document, session.theme);
    let (reader, summary) = (document.scanner.reader(), &document.summary);
    let verdict = verdict(session);
    let layout = match document.choice.source {
        LayoutSource::Given => document.layout().name.clone(),
        LayoutSource::Matched => format!("{} (matched)", document.layout().name),
        LayoutSource::Inferred if session.drafting.is_some() => "finding a layout…".into(),
        LayoutSource::Inferred => "inferred layout".into(),
    };
    let framing = match &reader.dialect().cut {
        Cut::Lines => reader.dialect().ending.map_or("one line".into(), |ending| ending.to_string()),
        Cut::Terminator(_) => format!("ended by {}", reader.terminator().unwrap_or_default()),
        Cut::Length(_) => "no line ends".into(),
        Cut::Descriptor(_) => "RDW".into(),
    };
    let encoding = format!("{}{}", reader.encoding_name(), if reader.dialect().start > 0 { " with BOM" } else { "" });
    let so_far = if summary.is_complete { "" } else { " so far" };
    let mut facts = vec![layout, counted(summary.records(), "record") + so_far, encoding, framing];
    facts.extend(
        document
            .layout()
            .groups
            .iter()
            .zip(&summary.groups)
            .filter(|(_, count)| **count > 1)
            .map(|(group, count)| counted(*count, &group.name)),
    );

    let room = usize::from(area.width).saturating_sub(verdict.width() + 1);
    let name = reader.source().name().file_name().unwrap_or_default().to_string_lossy();
    let mut line = Line::from(Span::styled(clip(&format!(" {name}"), room * 2 / 3), Style::new().bold()));
    if !session.edits.steps().is_empty() {
        let edits = counted(session.edits.steps().len() as u64, "edit");
        line.push_span(Span::styled(
            format!(" +{edits}"),
            if session.edits.is_unsaved() { theme.doubtful() } else { theme.faint() },
        ));
    }
    for fact in facts.iter().map(|fact| clip(fact, 40)) {
        if line.width() + 3 + fact.chars().count() <= room {
            line.extend([Span::styled(" · ", theme.faint()), fact.into()]);
        }
    }
    line.render(area, buffer);
    verdict.right_aligned().render(area, buffer);
}

pub fn verdict(session: &Session) -> Line<'static> {
    let (document, theme) = (&session.document, session.theme);
    if let Some(change) = session.disk.change {
        let key = commands::named("reload").and_then(|reload| session.keys.of(reload).first().copied());
        return Line::styled(format!(" ! the file {change}; {} reloads ", key.unwrap_or(":reload")), theme.doubtful());
    }
    let (summary, mut line) = (&document.summary, Line::default());
    for (count, noun, severity) in
        [(summary.errors, "error", Severity::Error), (summary.warnings, "warning", Severity::Warning)]
    {
        let (mark, style) = theme.severity(severity);
        line.extend((count > 0).then(|| Span::styled(format!(" {mark} {} ", counted(count, noun)), style)));
    }
    let unchecked = summary.control_count(Outcome::NotChecked);
    match Verdict::of(summary, document.choice.source) {
        _ if document.is_scanning() => line.extend(
            progress(theme, " scanning", document.scanner.share(summary), 8).spans.into_iter().chain([" ".into()]),
        ),
        _ if document.failure.is_some() => line.push_span(Span::styled(" ✗ not all checked ", theme.bad())),
        Verdict::Faulty => {}
        Verdict::Clean => line.push_span(Span::styled(" ✓ clean ", theme.good())),
        Verdict::Unproven if unchecked > 0 => {
            line.push_span(Span::styled(format!(" ? {} not checked ", counted(unchecked, "control")), theme.doubtful()))
        }
        Verdict::Unproven => line.push_span(Span::styled(" ? unproven ", theme.doubtful())),
    }
    line
}

/// The types and their counts, on at most so many lines.
pub fn legend_lines(session: &Session, width: usize, height: usize) -> Vec<Line<'static>> {
    let (entries, theme) = (legend(&session.document), session.theme);
    let mut lines = vec![Line::default()];
    for (index, entry) in entries.iter().enumerate() {
        let text = format!("{} {}  ", clip(&entry.name, 24), grouped(entry.count));
        let is_last_line = lines.len() >= height;
        let kept = if is_last_line && index + 1 < entries.len() { 9 } else { 0 };
        let overflows = lines.last().is_some_and(|line| line.width() + text.chars().count() + kept > width);
        lines.extend((overflows && !is_last_line).then(Line::default));
        let Some(line) = lines.last_mut() else { break };
        if overflows && is_last_line {
            line.push_span(Span::styled(format!("+{} more", entries.len() - index), theme.faint()));
            break;
        }
        line.extend([
            if entry.is_type {
                Span::styled("■ ", theme.hue(entry.hue, false))
            } else {
                Span::styled("? ", theme.bad())
            },
            text.into(),
        ]);
    }
    lines.truncate(height);
    lines
}

/// A notice or the hints, and after them the filters and the search.
pub fn status(area: Rect, buffer: &mut Buffer, session: &Session) {
    let (theme, width) = (session.theme, usize::from(area.width));
    let counted = |selection: &Selection, noun| {
        format!("{}{}", counted(selection.count, noun), if selection.is_busy() { " so far" } else { "" })
    };
    let mut state = Line::default();
    let mut show = |key: &'static str, text: &str, count: String| {
        state.extend([
            Span::styled(key, theme.accent()),
            clip(text, width / 3).into(),
            Span::styled(format!(" {count} "), theme.faint()),
        ])
    };
    if let Some(filtered) = session.filtered() {
        show(" & ", &session.filters().join(" & "), counted(filtered, "row"));
    }
    if let Some(search) = &session.search {
        show(" /", &search.text, counted(&search.rows, "row"));
    }
    if !session.marks.is_empty() {
        show(" ●", "", format!("{} marked", grouped(session.marks.len() as u64)));
    }
    if let Some(count) = session.count {
        show(" ", &count.to_string(), String::new());
    }
    let failure =
        session.document.failure.as_ref().or(session.filtered().and_then(|filtered| filtered.failure.as_ref()));
    let (text, style) = match (&session.notice, failure) {
        (Some(notice), _) => (notice.text.as_str(), if notice.is_warning { theme.bad() } else { Style::new() }),
        (None, Some(failure)) => (failure.as_str(), theme.bad()),
        (None, None) if session.is_waiting() => {
            ("waiting for the scan to get there; Esc stops waiting", theme.doubtful())
        }
        (None, None) => {
            let keys = commands::HINTS
                .iter()
                .filter_map(|(name, word)| Some((*session.keys.of(commands::named(name)?).first()?, *word)));
            hints(theme, keys, width.saturating_sub(state.width())).render(area, buffer);
            return state.right_aligned().render(area, buffer);
        }
    };
    let line = Line::styled(clip(&format!(" {text}"), width), style);
    if line.width() + state.width() <= width {
        state.right_aligned().render(area, buffer);
    }
    buffer.set_line(area.x, area.y, &line, area.width);
}
