//! The row at the cursor, laid under a good row of its type.

use ratatui::Frame;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use crate::analysis::{self, Comparison, Disclosure};
use crate::tui::screens::popup;
use crate::tui::theme::Theme;
use crate::tui::view::parts::wrapped;
use crate::tui::{Key, Reaction, Screen, Session};

struct Explanation {
    comparison: Comparison,
    /// The row's findings, in words.
    findings: Vec<String>,
}

pub fn open(session: &mut Session) -> Reaction {
    let explained = session.at().ok_or("there is no row here").and_then(|at| {
        let row = at.head();
        let line = row.line().ok_or("a row can be explained once the scan has numbered it")?;
        let comparison =
            analysis::explain(session.document.scanner.reader(), row.offset(), line, row.kind(), Disclosure::Values);
        let words = |finding: &crate::scan::Finding| {
            analysis::describe(&finding.fault, Some(&row), Disclosure::Values).sentence()
        };
        Ok(Explanation {
            comparison: comparison.ok_or("there is no good row of this type nearby to compare it with")?,
            findings: at.chunk.findings_on(row.index()).iter().map(words).collect(),
        })
    });
    explained.map(Reaction::open).unwrap_or_else(|reason| {
        session.say(reason);
        Reaction::Stay
    })
}

pub fn compared(comparison: &Comparison, theme: Theme, width: usize) -> impl Iterator<Item = Line<'static>> {
    comparison
        .lines(width)
        .into_iter()
        .zip([theme.faint(), Style::new(), theme.bad()])
        .map(|(text, style)| Line::styled(text, style))
}

impl Screen for Explanation {
    fn draw(&mut self, frame: &mut Frame, session: &Session) {
        let width = usize::from(frame.area().width).saturating_sub(4);
        let mut lines = Vec::from_iter(compared(&self.comparison, session.theme, width));
        lines.extend((!self.findings.is_empty()).then(Line::default));
        lines.extend(self.findings.iter().flat_map(|finding| wrapped("✗", finding, Style::new(), width)));
        let size = (lines.iter().map(Line::width).max().unwrap_or(0).max(30), lines.len());
        let area = popup(frame, session.theme, "Beside a good row", &[("Esc", "close")], size);
        frame.render_widget(Paragraph::new(lines), area);
    }

    fn key(&mut self, key: &Key, _: &mut Session) -> Reaction {
        if matches!(key.name.as_str(), "esc" | "q" | "enter" | "X") { Reaction::Close } else { Reaction::Stay }
    }
}
