//! Finds the counts and sums that a number equals, and makes a control of the one chosen.

use anyhow::{Result, ensure};
use crossterm::event::MouseEvent;
use ratatui::Frame;
use ratatui::text::{Line, Span};

use super::settings::{self, Table};
use super::{fields, tell};
use crate::analysis::offer::{self, Total};
use crate::layout::edit::Change;
use crate::layout::{FieldKind, Place};
use crate::tui::screens::{Item, Menu};
use crate::tui::state::{Job, in_short};
use crate::tui::view::parts::{clip, pad};
use crate::tui::{Key, Reaction, Screen, Session};
use crate::value::text::{counted, grouped};

/// A menu that is filled when the search ends. Closing it cancels the search.
struct Search {
    menu: Menu,
    job: Job<Vec<Total>>,
    name: String,
    place: Place,
}

pub fn open(session: &mut Session) -> Reaction {
    start(session).map_or_else(|error| tell(session, Err(error)), Reaction::open)
}

fn start(session: &mut Session) -> Result<Search> {
    let span = fields::selected(session)?;
    let (strip, record, reader) = (session.strip(), session.bench.record, session.layout_file.choice.reader.clone());
    let (own, name) = (strip.spans[span], strip.name(span).to_string());
    let field = &strip.record().fields[own.field];
    ensure!(matches!(field.kind, FieldKind::Number(_)), "`{name}` is not a number; t sets its type");
    let digits = (!reader.layout().is_delimited() && field.stored().is_none()).then(|| own.width());
    let job = Job::spawn(move |work| offer::totals(&reader, record, own.field, digits, &work.cancel));
    Ok(Search {
        menu: menu(&name, vec![Item::heading("trying counts and sums…")]),
        job,
        name,
        place: field.place.clone(),
    })
}

fn menu(name: &str, mut items: Vec<Item>) -> Menu {
    items.push(Item::new("type an expression", |session| settings::edit(session, Table::Field, "equals")));
    Menu::new(format!("{name} equals"), items)
}

impl Screen for Search {
    fn draw(&mut self, frame: &mut Frame, session: &Session) {
        self.menu.draw(frame, session);
    }

    fn key(&mut self, key: &Key, session: &mut Session) -> Reaction {
        self.menu.key(key, session)
    }

    fn mouse(&mut self, mouse: MouseEvent, session: &mut Session) -> Reaction {
        self.menu.mouse(mouse, session)
    }

    fn tick(&mut self, session: &mut Session) -> bool {
        let item = |Total { expression, holds: (holds, rows) }: Total| {
            let account =
                Span::styled(format!(" in {} of {}", grouped(holds), counted(rows, "row")), session.theme.faint());
            let (line, change) = (
                Line::from_iter([pad(&expression, 48).into(), account]),
                [Change::set(&self.place, "equals", expression)],
            );
            Item::new(line, move |session| {
                let result = session.edit_layout(&change);
                tell(session, result)
            })
        };
        let items = match self.job.poll() {
            None => return false,
            Some(Ok(totals)) if totals.is_empty() => {
                vec![Item::heading("no count or sum equals it; are the groups and scales set?")]
            }
            Some(Ok(totals)) => totals.into_iter().map(item).collect(),
            Some(Err(error)) => vec![Item::heading(clip(&in_short(&error, false), 200))],
        };
        self.menu = menu(&self.name, items);
        true
    }

    fn is_busy(&self) -> bool {
        self.job.is_running()
    }
}
