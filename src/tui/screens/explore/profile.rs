//! The profile: types and their fields on the left, and what the chosen one holds on the right.

use std::sync::mpsc::{Receiver, channel};

use crossterm::event::MouseEvent;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Borders};
use unicode_width::UnicodeWidthStr;

use super::frame::{self, pointer};
use super::scroll::Scroll;
use super::{Basis, Focus, Task, common_key, narrow, selection, totals};
use crate::analysis::Disclosure;
use crate::analysis::explore::{Bar, Chart, FieldProfile, Profile, TypeProfile, bar, percent};
use crate::limits;
use crate::tui::commands::copy;
use crate::tui::view::parts::{clip, heading, pad, wrapped};
use crate::tui::{Key, Reaction, Screen, Session};
use crate::value::text::{counted, grouped};

/// How many bars a ranked chart shows until it is opened.
const FIRST_BARS: usize = 6;

struct Profiler {
    basis: Basis,
    task: Task<()>,
    /// Profiles of more and more of the file, and then of all of it.
    news: Receiver<Profile>,
    profile: Option<Profile>,
    /// What the cursor is on.
    focus: Focus,
    /// What to put it on once the profile has that, unless the user has moved first.
    wanted: Option<Focus>,
    /// Each type, and then each of its fields.
    subjects: Vec<(usize, Option<usize>)>,
    list: Scroll,
    detail: Detail,
    /// Keys go to the detail.
    is_inside: bool,
}

#[derive(Default)]
struct Detail {
    facts: Vec<(&'static str, String)>,
    charts: Vec<Chart>,
    lines: Vec<DetailLine>,
    /// The charts that show all their bars.
    opened: Vec<usize>,
    scroll: Scroll,
}

#[derive(Clone, Copy, PartialEq)]
enum DetailLine {
    Title(usize),
    Bar(usize, usize),
    /// Stands for a chart's bars after the first few.
    More(usize),
}

pub fn open(session: &mut Session) -> Reaction {
    open_at(Focus::at_cursor(session), session)
}

pub(super) fn open_at(focus: Focus, session: &Session) -> Reaction {
    Reaction::open(Profiler::new(focus, session))
}

impl Detail {
    fn new(facts: Vec<(&'static str, String)>, charts: Vec<Chart>) -> Detail {
        let mut lines = Vec::new();
        for (index, chart) in charts.iter().enumerate() {
            let is_folded = chart.is_ranked && chart.bars.len() > FIRST_BARS + 1;
            lines.push(DetailLine::Title(index));
            lines.extend(
                (0..if is_folded { FIRST_BARS } else { chart.bars.len() }).map(|bar| DetailLine::Bar(index, bar)),
            );
            lines.extend(is_folded.then_some(DetailLine::More(index)));
        }
        let mut detail = Detail { facts, charts, lines, ..Detail::default() };
        detail.leave_title(0);
        detail
    }

    fn open(&mut self, chart: usize) {
        if let Some(place) = self.lines.iter().position(|line| *line == DetailLine::More(chart)) {
            let rest = (FIRST_BARS..self.charts[chart].bars.len()).map(|bar| DetailLine::Bar(chart, bar));
            self.lines.splice(place..=place, rest);
            self.opened.push(chart);
        }
    }

    fn bar(&self, line: DetailLine) -> Option<&Bar> {
        if let DetailLine::Bar(chart, bar) = line { Some(&self.charts[chart].bars[bar]) } else { None }
    }

    fn chosen(&self) -> Option<&Bar> {
        self.bar(*self.lines.get(self.scroll.at as usize)?)
    }

    /// Moves the cursor on past a title, the way that it was going.
    fn leave_title(&mut self, from: u64) {
        let at = self.scroll.at;
        if let Some(DetailLine::Title(_)) = self.lines.get(at as usize) {
            self.scroll.at = if at < from && at > 0 { at - 1 } else { at + 1 };
        }
    }

    fn line(&self, place: u64, session: &Session, rows: u64, is_inside: bool, width: usize) -> Line<'static> {
        let (theme, is_here) = (session.theme, is_inside && place == self.scroll.at);
        match self.lines[place as usize] {
            DetailLine::Title(chart) => {
                heading(theme, vec![Span::styled(format!(" {}", self.charts[chart].title), theme.accent())], width)
            }
            DetailLine::More(chart) => {
                let more = format!(" and {} more", self.charts[chart].bars.len() - FIRST_BARS);
                Line::from_iter([pointer(session, is_here), Span::styled(more, theme.faint())])
            }
            DetailLine::Bar(chart, index) => {
                let (chart, figures) = (&self.charts[chart], grouped(rows).len() + 2);
                let (item, room) = (&chart.bars[index], width.saturating_sub(figures + 11));
                let widest = chart.bars.iter().take(100).map(|item| item.label.width()).max().unwrap_or(0);
                let labels = widest.max(12).min(room * 3 / 4);
                Line::from_iter([
                    pointer(session, is_here),
                    " ".into(),
                    Span::styled(pad(&item.label, labels), if is_here { theme.selected() } else { Style::new() }),
                    format!(" {:>figures$}", item.figure()).into(),
                    Span::styled(format!(" {:>6} ", percent(item.count, rows)), theme.faint()),
                    Span::styled(bar(item.count as f64 / chart.longest() as f64, room - labels), theme.accent()),
                ])
            }
        }
    }
}

impl Profiler {
    fn new(focus: Focus, session: &Session) -> Profiler {
        let (selection, (sender, news)) = (selection(session), channel());
        let send = move |profile| _ = sender.send(profile);
        Profiler {
            basis: Basis::of(session),
            task: Task::spawn(move |watch| {
                Profile::follow(&selection, limits::PROFILE_BYTES, watch, Some(&send)).map(&send)
            }),
            news,
            profile: None,
            wanted: Some(focus.clone()),
            focus,
            subjects: Vec::new(),
            list: Scroll::default(),
            detail: Detail::default(),
            is_inside: false,
        }
    }

    fn keys(&self) -> &'static [(&'static str, &'static str)] {
        match self.is_inside {
            true => &[("Enter", "filter to this"), ("←", "fields"), ("y", "copy"), ("T", "totals")],
            false => &[("↑↓", "field"), ("→", "values"), ("T", "totals by this")],
        }
    }

    fn subject_at(&self, place: u64) -> Option<(&TypeProfile, Option<&FieldProfile>)> {
        let (of, field) = self.subjects.get(place as usize)?;
        let of = &self.profile.as_ref()?.types[*of];
        Some((of, field.map(|field| &of.fields[field])))
    }

    fn subject(&self) -> Option<(&TypeProfile, Option<&FieldProfile>)> {
        self.subject_at(self.list.at)
    }

    /// Keeps the cursor on the same field, and on the same value if that is still listed.
    fn arrive(&mut self, profile: Profile) {
        let (chosen, was_opened) = (self.detail.chosen().map(|bar| bar.label.clone()), self.detail.opened.clone());
        self.profile = Some(profile);
        let types = self.profile.iter().flat_map(|profile| profile.types.iter().enumerate());
        let subjects = types.map(|(of, profile)| (of, [None].into_iter().chain((0..profile.fields.len()).map(Some))));
        self.subjects = subjects.flat_map(|(of, fields)| fields.map(move |field| (of, field))).collect();
        let focus = self.wanted.as_ref().unwrap_or(&self.focus);
        let find = |name: Option<&String>| {
            (0..self.subjects.len() as u64).find(|place| {
                self.subject_at(*place).is_some_and(|(of, field)| {
                    Some(&of.row_type) == focus.row_type.as_ref() && field.map(|field| &field.column.name) == name
                })
            })
        };
        self.list.at = find(focus.column.as_ref().map(|column| &column.name)).or_else(|| find(None)).unwrap_or(0);
        self.show_subject();
        let detail = &mut self.detail;
        was_opened.into_iter().for_each(|chart| detail.open(chart));
        let same = |line: &DetailLine| detail.bar(*line).is_some_and(|bar| Some(&bar.label) == chosen.as_ref());
        detail.scroll.at = detail.lines.iter().position(same).map_or(detail.scroll.at, |place| place as u64);
    }

    fn show_subject(&mut self) {
        let (Some(profile), Some((of, field))) = (self.profile.as_ref(), self.subject()) else { return };
        let detail = match field {
            Some(field) => Detail::new(field.facts(Disclosure::Values), profile.charts(of, field, Disclosure::Values)),
            None => Detail::new(vec![("rows", grouped(of.rows))], vec![profile.sizes(of)]),
        };
        let focus = Focus { row_type: Some(of.row_type.clone()), column: field.map(|field| field.column.clone()) };
        (self.detail, self.focus) = (detail, focus);
    }

    fn choose(&mut self, session: &mut Session) -> Reaction {
        if let Some(DetailLine::More(chart)) = self.detail.lines.get(self.detail.scroll.at as usize) {
            self.detail.open(*chart);
        } else if self
            .detail
            .chosen()
            .is_some_and(|bar| narrow(session, self.focus.row_type.as_ref(), bar.test.as_deref()))
        {
            return Reaction::Close;
        }
        Reaction::Stay
    }

    fn draw_list(&mut self, frame: &mut Frame, session: &Session, area: Rect) {
        let most = self.profile.iter().flat_map(|profile| &profile.types).map(|of| of.rows).max().unwrap_or(0);
        let (theme, distinct) = (session.theme, (grouped(most).len() + 3).max(9));
        let (names, both) = (usize::from(area.width).saturating_sub(distinct + 8), distinct + 7);
        let heading = format!("{}  blank{:>distinct$}", pad("", names + 1), "distinct");
        let mut lines = vec![Line::styled(heading, theme.faint())];
        let below = Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area };
        for place in self.list.fit(below, self.subjects.len() as u64) {
            let Some((of, field)) = self.subject_at(place) else { continue };
            let (name, style, figures) = match field {
                None => (of.name.clone(), Style::new().bold(), format!("{:>both$}", counted(of.rows, "row"))),
                Some(field) => (
                    format!("{}{}", if field.unreadable > 0 { "✗" } else { " " }, field.column.name),
                    if field.unreadable > 0 { theme.bad() } else { Style::new() },
                    format!("{:>7}{:>distinct$}", percent(field.blank, of.rows), field.distinct_figure()),
                ),
            };
            let is_here = place == self.list.at;
            let style = if is_here && !self.is_inside { style.patch(theme.selected()) } else { style };
            lines.push(Line::from_iter([
                pointer(session, is_here),
                Span::styled(pad(&name, names), style),
                figures.into(),
            ]));
        }
        frame.render_widget(Text::from(lines), area);
    }

    fn draw_detail(&mut self, frame: &mut Frame, session: &Session, area: Rect) {
        let Some((of, field)) = self.subject() else { return };
        let (theme, width, rows) = (session.theme, usize::from(area.width), of.rows);
        let name = field.map_or(of.name.clone(), |field| format!("{}.{}", of.name, field.column.name));
        let mut lines = vec![Line::from_iter([
            Span::styled(clip(&format!(" {name} "), width), Style::new().bold()),
            Span::styled(field.map_or("", FieldProfile::type_name), theme.faint()),
        ])];
        for (name, figure) in &self.detail.facts {
            lines.extend(wrapped(&format!(" {name:<10}"), figure, Style::new(), width));
        }
        let used = area.height.min(lines.len() as u16);
        let charts = Rect { y: area.y + used, height: area.height - used, ..area };
        let mut shown = self.detail.scroll.fit(charts, self.detail.lines.len() as u64);
        // The first title cannot take the cursor, so it comes into sight with the line under it.
        if self.detail.scroll.at == 1 && shown.start == 1 && shown.end > 2 {
            shown = 0..shown.end - 1;
        }
        lines.extend(shown.map(|place| self.detail.line(place, session, rows, self.is_inside, width)));
        frame.render_widget(Text::from(lines), area);
    }
}

impl Screen for Profiler {
    fn draw(&mut self, frame: &mut Frame, session: &Session) {
        let facts = self.profile.as_ref().map_or(String::new(), Profile::summary);
        let body = frame::draw(frame, session, "Profile", &facts, self.task.state(), self.keys());
        if !self.subjects.is_empty() {
            let list = (body.width * 2 / 5).clamp(35, 48).min(body.width / 2);
            let [list, detail] =
                body.layout(&Layout::horizontal([Constraint::Length(list), Constraint::Fill(1)]).spacing(1));
            let rule = Block::new().borders(Borders::LEFT).border_style(session.theme.faint());
            self.draw_list(frame, session, list);
            self.draw_detail(frame, session, rule.inner(detail));
            frame.render_widget(rule, detail);
        }
    }

    fn key(&mut self, key: &Key, session: &mut Session) -> Reaction {
        let from = self.detail.scroll.at;
        self.wanted.take_if(|_| self.profile.is_some());
        match (key.name.as_str(), self.is_inside) {
            (_, true) if self.detail.scroll.key(key, self.detail.lines.len() as u64) => self.detail.leave_title(from),
            (_, false) if self.list.key(key, self.subjects.len() as u64) => self.show_subject(),
            ("enter", true) => return self.choose(session),
            ("y", true) => return copy(session, self.detail.chosen().map(|bar| bar.text.clone())),
            ("h" | "left" | "tab" | "shift-tab", true) => self.is_inside = false,
            ("l" | "right" | "tab" | "enter", false) => self.is_inside = !self.detail.lines.is_empty(),
            ("T", _) => return totals::ask_at(self.focus.clone(), session),
            ("p", _) => return Reaction::Close,
            _ => return common_key(key, session, self.keys()),
        }
        Reaction::Stay
    }

    fn mouse(&mut self, mouse: MouseEvent, _: &mut Session) -> Reaction {
        let from = self.detail.scroll.at;
        self.wanted.take_if(|_| self.profile.is_some());
        if self.list.mouse(mouse, self.subjects.len() as u64) {
            self.is_inside = false;
            self.show_subject();
        } else if self.detail.scroll.mouse(mouse, self.detail.lines.len() as u64) {
            self.is_inside = true;
            self.detail.leave_title(from);
        }
        Reaction::Stay
    }

    fn tick(&mut self, session: &mut Session) -> bool {
        if self.basis != Basis::of(session) {
            *self = Profiler::new(self.focus.clone(), session);
        }
        self.task.poll();
        if let Some(profile) = self.news.try_iter().last() {
            self.arrive(profile);
        }
        false
    }

    fn is_busy(&self) -> bool {
        self.task.is_running()
    }

    fn is_opaque(&self) -> bool {
        true
    }
}
