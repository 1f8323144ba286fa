//! The rows, with their gutter, ruler and scrollbar.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use unicode_width::UnicodeWidthChar;

use super::entry::{Bracket, Entry};
use super::glyphs::{Glyph, Part, column_of};
use super::parts::clip;
use crate::record::Context;
use crate::scan::GroupId;
use crate::tui::Session;
use crate::tui::state::{At, Spot, Way};
use crate::value::text::counted;

/// Rows that lie far apart each cost a chunk; those not read by now are left for the next frame.
const FRAME_BUDGET: Duration = Duration::from_millis(8);
/// The most levels of groups that the gutter draws.
const BRACKETS: usize = 6;

#[derive(Default)]
pub struct List {
    /// The rows drawn last, and what they depended on.
    entries: HashMap<Spot, Rc<Entry>>,
    basis: (u64, usize, usize, usize),
    /// For the mouse: the row on each line of the screen, and where the text and the scrollbar are.
    pub lines: Vec<(u16, Rc<Entry>)>,
    pub text: Rect,
    pub scrollbar: Rect,
    pub is_unfinished: bool,
}

/// What every row's drawing needs to know of the cursor.
struct Focus {
    group: Option<GroupId>,
    field: Option<usize>,
    digits: usize,
    depth: usize,
}

impl List {
    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, session: &mut Session) {
        let (document, at) = (&session.document, session.at());
        let digits =
            document.summary.lines.max(at.as_ref().and_then(|at| at.row().line()).unwrap_or(0) + 99).max(1).ilog10()
                as usize
                + 1;
        let depth = document.layout().depth().min(BRACKETS);
        let field = at.as_ref().and_then(|at| at.head().cells().take(session.field + 1).count().checked_sub(1));
        let focus =
            Focus { group: at.as_ref().and_then(|at| at.chunk.groups_of(at.index).next()), field, digits, depth };
        let (gutter, top) = ((3 + digits + depth + usize::from(depth > 0)) as u16, (area.height / 4).min(2));
        self.text = Rect {
            x: area.x + gutter,
            y: area.y + top,
            width: area.width.saturating_sub(gutter + 1),
            height: area.height - top,
        }
        .intersection(area);
        self.scrollbar =
            Rect { x: area.right().saturating_sub(1), y: area.y + top, width: 1, height: area.height - top }
                .intersection(area);
        self.lines.clear();
        self.is_unfinished = false;
        let Some(at) = at.filter(|_| !self.text.is_empty()) else { return };
        let width = usize::from(self.text.width);
        if std::mem::take(&mut session.wants_field_shown) {
            reveal(session, &at, width);
        }

        let own = Rc::new(Entry::new(&at, &session.document, session.left..session.left + width, session.shows_hex));
        let hex_lines = if session.shows_hex {
            2 * own.glyphs.iter().map(|glyph| glyph.bytes.len()).max().unwrap_or(1).max(1)
        } else {
            0
        };
        let spots = window(session, usize::from(self.text.height).saturating_sub(hex_lines).max(1), width);
        let entries = self.entries(&spots, session, width);
        let mut lines = self.text.rows();
        for (spot, entry) in spots.iter().zip(entries) {
            let Some(line) = lines.next() else { break };
            let Some(entry) = (if *spot == session.cursor { Some(own.clone()) } else { entry }) else { continue };
            gutter_of(&entry, session, &focus)
                .render(Rect { x: area.x, width: gutter, ..line }.intersection(area), buffer);
            text_of(&entry, session, &focus, width).render(line, buffer);
            if *spot == session.cursor {
                (0..hex_lines)
                    .zip(&mut lines)
                    .for_each(|(nibble, line)| hex_of(&entry, nibble, session, &focus).render(line, buffer));
            }
            self.lines.push((line.y, entry));
        }
        let mut above = Rect { y: area.y, height: top, ..self.text }.rows().rev();
        let is_delimited = session.document.layout().is_delimited();
        let head = at.head();
        let cells: Vec<_> = head.cells().collect();
        let names =
            labels(&own, session, &focus, |place| format!("{}{}", head.field(cells[place]).name, cells[place].index));
        let ruler = if is_delimited {
            labels(&own, session, &focus, |place| (cells[place].start + 1).to_string())
        } else {
            ruler(session, width)
        };
        [ruler, names].into_iter().zip(&mut above).for_each(|(line, area)| line.render(area, buffer));
        self.draw_scrollbar(buffer, session, &spots);
    }

    fn entries(&mut self, spots: &VecDeque<Spot>, session: &Session, width: usize) -> Vec<Option<Rc<Entry>>> {
        let (document, started) = (&session.document, Instant::now());
        let basis = (document.id, document.late().finding_count(), session.left, width);
        let mut known = std::mem::take(&mut self.entries);
        // While the scan runs, a row near its front may gain a line number, a group or the end of one.
        let is_settled = |spot: &Spot, entry: &Entry| {
            entry.line.is_some()
                && (!document.is_scanning() || spot.offset + 2 * document.scanner.chunk_bytes < document.summary.bytes)
        };
        let is_same = std::mem::replace(&mut self.basis, basis) == basis;
        let mut entry = |spot: &Spot| {
            let entry = match known.remove(spot).filter(|_| is_same) {
                Some(entry) => entry,
                None if started.elapsed() > FRAME_BUDGET && !self.entries.is_empty() => {
                    self.is_unfinished = true;
                    return None;
                }
                None => Rc::new(Entry::new(&document.at(*spot)?, document, session.left..session.left + width, false)),
            };
            self.entries.extend(is_settled(spot, &entry).then(|| (*spot, entry.clone())));
            Some(entry)
        };
        spots.iter().map(&mut entry).collect()
    }

    fn draw_scrollbar(&self, buffer: &mut Buffer, session: &Session, spots: &VecDeque<Spot>) {
        let (height, size) = (usize::from(self.scrollbar.height), session.document.scanner.size().max(1));
        let is_end = |spot: Option<&Spot>, way| spot.is_some_and(|spot| session.step(*spot, way) == Ok(None));
        if is_end(spots.front(), Way::Back) && is_end(spots.back(), Way::Forward) {
            return;
        }
        let part = |spot: Option<&Spot>| spot.map_or(0, |spot| spot.offset * height / size);
        let thumb = part(spots.front())..=if is_end(spots.back(), Way::Forward) { height } else { part(spots.back()) };
        for ((index, worst), cell) in
            session.document.findings_by_part(height).into_iter().enumerate().zip(self.scrollbar.rows())
        {
            let (symbol, style) = match (worst, thumb.contains(&index)) {
                (Some(severity), is_thumb) => (if is_thumb { "█" } else { "▪" }, session.theme.severity(severity).1),
                (None, true) => ("┃", Style::new()),
                (None, false) => ("│", session.theme.faint()),
            };
            Span::styled(symbol, style).render(cell, buffer);
        }
    }
}

/// The rows around the cursor that fill the screen.
fn window(session: &mut Session, height: usize, width: usize) -> VecDeque<Spot> {
    let seen = &*session;
    let from = |spot: Spot, way: Way| {
        std::iter::successors(Some(spot), move |spot| seen.step(*spot, way).ok().flatten()).skip(1)
    };
    let mut earlier = from(session.cursor, Way::Back);
    let mut spots = VecDeque::from([session.cursor]);
    earlier.by_ref().take(session.above.min(height - 1)).for_each(|spot| spots.push_front(spot));
    spots.extend(from(session.cursor, Way::Forward).take(height - spots.len()));
    earlier.take(height - spots.len()).for_each(|spot| spots.push_front(spot));
    (session.above, session.page) =
        (spots.iter().position(|spot| *spot == session.cursor).unwrap_or(0), (height, width));
    spots
}

/// Scrolls sideways so that the match, or else the selected field, is in sight.
fn reveal(session: &mut Session, at: &At, width: usize) {
    let (row, text) = (at.row(), at.row().text());
    let found = session
        .search
        .as_ref()
        .and_then(|search| search.regex.find(&text))
        .map(|found| [found.start(), found.end()].map(|end| text[..end].chars().count()));
    let field = || {
        at.head()
            .ranges(&session.cell(at)?)
            .find(|bytes| bytes.start >= row.offset())
            .map(|bytes| [bytes.start, bytes.end].map(|offset| column_of(&row, offset)))
    };
    if let Some([start, end]) =
        found.or_else(field).filter(|[start, end]| *start < session.left || *end > session.left + width)
    {
        session.left = if end <= width { 0 } else { start.min((end + 4).saturating_sub(width)) };
    }
}

fn gutter_of(entry: &Entry, session: &Session, focus: &Focus) -> Line<'static> {
    let (theme, is_cursor) = (session.theme, entry.spot == session.cursor);
    let pointer = Span::styled(
        if is_cursor {
            "▶"
        } else if session.marks.contains_key(&entry.spot.offset) {
            "●"
        } else {
            " "
        },
        theme.accent(),
    );
    let (mark, style) = entry.severity.map_or((" ", Style::new()), |severity| theme.severity(severity));
    let number = format!("{:>1$}", entry.line.map_or("…".into(), |line| line.to_string()), focus.digits);
    let number_style = if is_cursor {
        theme.selected()
    } else if session.marks.contains_key(&entry.spot.offset) {
        theme.accent()
    } else {
        theme.faint()
    };
    let fold = session.fold_around(entry.spot);
    let unfolded =
        entry.brackets.iter().position(|bracket| Some(bracket.id) == fold).map_or(usize::MAX, |depth| depth + 1);
    let bracket = |Bracket { id, starts, ends }: &Bracket| {
        let shapes = if Some(*id) == focus.group { ["┃", "┏", "┗", "━"] } else { ["│", "┌", "└", "─"] };
        let shape = if Some(*id) == fold { "+" } else { shapes[usize::from(*starts) + 2 * usize::from(*ends)] };
        Span::styled(shape, if Some(*id) == focus.group || Some(*id) == fold { theme.accent() } else { theme.faint() })
    };
    let brackets = entry.brackets.iter().take(focus.depth.min(unfolded)).map(bracket);
    Line::from_iter(
        [pointer, Span::styled(mark, style), Span::styled(number, number_style), " ".into()]
            .into_iter()
            .chain(brackets),
    )
}

fn style_of(glyph: &Glyph, entry: &Entry, session: &Session, focus: &Focus) -> Style {
    let (theme, is_cursor) = (session.theme, entry.spot == session.cursor);
    let style = match glyph.part {
        Part::Field(place) if entry.faulty.contains(&place) => {
            theme.severity(entry.severity.unwrap_or_default()).1.underlined()
        }
        Part::Field(place) => theme.hue(entry.hue, place % 2 == 1),
        Part::Other => theme.hue(entry.hue, false).bold(),
        Part::Mark => theme.faint(),
        Part::Surplus => theme.bad().reversed(),
        Part::Missing => theme.bad(),
    };
    match is_cursor {
        true if focus.field.map(Part::Field) == Some(glyph.part) => style.patch(theme.selected()),
        true => style.bold(),
        false => style,
    }
}

fn text_of(entry: &Entry, session: &Session, focus: &Focus, width: usize) -> Line<'static> {
    let (theme, is_cursor) = (session.theme, entry.spot == session.cursor);
    let text: String = entry.glyphs.iter().map(|glyph| glyph.symbol).collect();
    let matches: Vec<_> =
        session.search.iter().flat_map(|search| search.regex.find_iter(&text)).map(|found| found.range()).collect();
    let spans = entry.glyphs.iter().zip(text.char_indices()).map(|(glyph, (index, symbol))| {
        let is_match = matches.iter().any(|found| found.contains(&index));
        let style =
            if is_match { theme.doubtful().reversed().underlined() } else { style_of(glyph, entry, session, focus) };
        // The cursor's row shows its blanks, so that they can be counted.
        if symbol == ' ' && is_cursor {
            Span::styled("·", style.not_bold())
        } else {
            Span::styled(symbol.to_string(), style)
        }
    });
    let mut line = Line::from_iter(spans);
    if let Some(last) = line.spans.last_mut().filter(|_| entry.goes_on) {
        *last = Span::styled("›", theme.accent());
    }
    let folded = session.fold_around(entry.spot).map(|id| {
        let end = session.document.end_of(id).ok().flatten().and_then(|end| session.document.at(end));
        let lines = end.and_then(|end| Some(end.chunk.line(end.index)? - entry.line?));
        (format!("⋯ {}", lines.map_or("more lines".into(), |lines| counted(lines, "more line"))), theme.accent())
    });
    let remark = entry
        .remark
        .as_ref()
        .zip(entry.severity)
        .map(|(remark, severity)| (format!("← {remark}"), theme.severity(severity).1.not_bold()));
    // A remark may take the place of blanks at the end, but not of text.
    let is_spare = |glyph: &&Glyph| glyph.symbol == ' ' && glyph.part != Part::Surplus && !is_cursor && !entry.goes_on;
    for (text, style) in folded.into_iter().chain(remark) {
        let lacking = (line.width() + 2 + text.chars().count()).saturating_sub(width);
        line.spans.truncate(
            line.spans.len()
                - if line.spans.len() == entry.glyphs.len() {
                    entry.glyphs.iter().rev().take_while(is_spare).count().min(lacking)
                } else {
                    0
                },
        );
        let room = width.saturating_sub(line.width() + 2);
        line.extend((room >= 12).then(|| Span::styled(format!("  {}", clip(&text, room)), style)));
    }
    line
}

/// One hex digit of each character's bytes, read downwards as on a mainframe.
fn hex_of(entry: &Entry, nibble: usize, session: &Session, focus: &Focus) -> Line<'static> {
    let bytes = session.document.scanner.reader().source().bytes();
    Line::from_iter(entry.glyphs.iter().map(|glyph| {
        let digit = bytes[glyph.bytes.clone()]
            .get(nibble / 2)
            .map_or(" ".into(), |byte| format!("{:X}", if nibble.is_multiple_of(2) { byte >> 4 } else { byte & 15 }));
        Span::styled(
            format!("{digit:0$}", glyph.symbol.width().unwrap_or(1)),
            style_of(glyph, entry, session, focus).not_bold(),
        )
    }))
}

/// A label over each field of the cursor's row.
fn labels(entry: &Entry, session: &Session, focus: &Focus, label: impl Fn(usize) -> String) -> Line<'static> {
    let is_one_label = |a: &Glyph, b: &Glyph| a.part == b.part || b.part == Part::Mark;
    let mut runs: Vec<(Part, usize)> = Vec::new();
    for run in entry.glyphs.chunk_by(|a, b| is_one_label(a, b) && (a.part != Part::Mark || b.part == Part::Mark)) {
        runs.push((run[0].part, run.iter().map(|glyph| glyph.symbol.width().unwrap_or(1)).sum()));
    }
    let last = runs.len().saturating_sub(1);
    Line::from_iter(runs.into_iter().enumerate().map(|(index, (part, width))| match part {
        Part::Field(place) => {
            let room = if index == last { usize::MAX } else { width.saturating_sub(1).max(1) };
            let text: String = clip(&label(place), 200).chars().take(room).collect();
            Span::styled(
                format!("{text:width$}"),
                if focus.field == Some(place) {
                    session.theme.accent()
                } else {
                    session.theme.hue(entry.hue, place % 2 == 1).not_underlined()
                },
            )
        }
        _ => " ".repeat(width).into(),
    }))
}

/// Each tenth position is under the last digit of its number.
fn ruler(session: &Session, width: usize) -> Line<'static> {
    let mark = |position: usize| {
        let (ten, number) = (position.next_multiple_of(10), position.next_multiple_of(10).to_string());
        number.chars().rev().nth(ten - position).unwrap_or(if position.is_multiple_of(5) { '+' } else { '·' })
    };
    Line::styled((session.left + 1..=session.left + width).map(mark).collect::<String>(), session.theme.faint())
}
