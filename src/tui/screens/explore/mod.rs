//! The screens that explore a file's values: the table, the profile, totals and the diff.
//!
//! Each fills the terminal and works in the background on the rows that the session's filters leave. When
//! those filters change, it starts again. Leaving it cancels the work.

pub mod diff;
mod frame;
pub mod profile;
pub(super) mod scroll;
pub mod table;
pub mod totals;

use anyhow::Result;
use ratatui::text::{Line, Span};

use super::{Item, Menu};
use crate::analysis::explore::{Column, RowType, Selection, Watch};
use crate::record::Kind;
use crate::tui::state::Job;
use crate::tui::view::parts::{LegendEntry, legend, pad};
use crate::tui::{Key, Reaction, Session, commands};
use crate::value::text::grouped;

/// What an answer was worked out from.
#[derive(PartialEq)]
struct Basis {
    document: u64,
    filters: Vec<String>,
}

impl Basis {
    fn of(session: &Session) -> Basis {
        Basis { document: session.document.id, filters: session.filters().to_vec() }
    }
}

fn selection(session: &Session) -> Selection {
    let document = &session.document;
    let scanner = if document.summary.is_complete { document.informed_scanner() } else { document.scanner.clone() };
    Selection::new(&scanner, session.filtered().map(|filtered| filtered.filter.clone()).into_iter().collect())
}

/// An answer that is being worked out, or has been, or could not be.
enum Task<T> {
    Running(Job<T>),
    Done(T),
    Failed(String),
}

impl<T: Send + 'static> Task<T> {
    fn spawn(task: impl FnOnce(&Watch) -> Result<T> + Send + 'static) -> Task<T> {
        Task::Running(spawn(task))
    }

    /// Tells whether it has just ended.
    fn poll(&mut self) -> bool {
        let Task::Running(job) = self else { return false };
        let Some(result) = job.poll() else { return false };
        *self = result.map_or_else(|error| Task::Failed(format!("{error:#}")), Task::Done);
        true
    }

    fn is_running(&self) -> bool {
        matches!(self, Task::Running(_))
    }

    fn done(&self) -> Option<&T> {
        if let Task::Done(answer) = self { Some(answer) } else { None }
    }

    fn state(&self) -> frame::State<'_> {
        match self {
            Task::Running(job) => frame::State::Running(job.progress()),
            Task::Done(_) => frame::State::Done,
            Task::Failed(reason) => frame::State::Failed(reason),
        }
    }
}

fn spawn<T: Send + 'static>(task: impl FnOnce(&Watch) -> Result<T> + Send + 'static) -> Job<T> {
    Job::spawn(|work| task(&Watch { cancel: work.cancel.clone(), show: &|purpose, share| work.report(purpose, share) }))
}

/// A record type and perhaps one of its columns: what the user is looking at.
#[derive(Clone, Default)]
struct Focus {
    row_type: Option<RowType>,
    column: Option<Column>,
}

impl Focus {
    fn at_cursor(session: &Session) -> Focus {
        let Some(at) = session.at().filter(|at| at.head().kind().is_data()) else {
            return Focus { row_type: types(session).into_iter().next().map(|(row_type, _)| row_type), column: None };
        };
        let (row, cell) = (at.head(), session.cell(&at));
        let row_type = RowType::of(&row);
        let column = cell.and_then(|cell| Column::of_cell(&row, &cell));
        Focus { row_type: Some(row_type), column }
    }
}

/// The types that the scan has met, each with a line for a menu.
fn types(session: &Session) -> Vec<(RowType, Line<'static>)> {
    let mut entries = legend(&session.document);
    entries.sort_by_key(|entry| entry.row_type.kind == Kind::UNKNOWN);
    let line = |entry: &LegendEntry| {
        let mark = Span::styled("■ ", session.theme.hue(entry.hue, false));
        [mark, pad(&entry.name, 26).into(), format!("{:>13}", grouped(entry.count)).into()].into_iter().collect()
    };
    entries.iter().map(|entry| (entry.row_type.clone(), line(entry))).collect()
}

/// Asks for a type, and puts the screen that `open` gives in the place of the one that asked.
fn ask_type(session: &Session, open: impl Fn(RowType, &mut Session) -> Reaction + Clone + 'static) -> Reaction {
    let items = types(session).into_iter().map(|(row_type, line)| {
        let open = open.clone();
        Item::new(line, move |session| Reaction::CloseAnd(Box::new(open(row_type.clone(), session))))
    });
    Reaction::open(Menu::new("Record type", items.collect()))
}

/// Adds a filter for some rows of a type. Tells whether it could.
fn narrow(session: &mut Session, of: Option<&RowType>, test: Option<&str>) -> bool {
    let layout = session.document.layout().clone();
    let Some(test) = test else {
        session.warn("no filter can name that value");
        return false;
    };
    let filter =
        of.filter(|of| !of.is_everything(&layout)).map_or(test.into(), |of| format!("{} and {test}", of.test(&layout)));
    session.push_filter(&filter).map_err(|mistake| session.warn(mistake.message)).is_ok()
}

/// The keys that mean the same on all these screens.
/// `own` are the screen's other keys, for the help.
fn common_key(key: &Key, session: &mut Session, own: &[(&str, &str)]) -> Reaction {
    match key.name.as_str() {
        "?" | "f1" => {
            let common = [("&", "add a filter"), ("Backspace", "drop the last filter"), ("Esc", "cancel, or go back")];
            let line = |(key, word): &(&str, &str)| {
                Line::from_iter([Span::styled(pad(key, 12), session.theme.accent()), word.to_string().into()])
            };
            let items = own.iter().chain(&common).map(|key| Item::new(line(key), |_| Reaction::Stay));
            Reaction::open(Menu::new("Keys", items.collect()))
        }
        "esc" | "q" => Reaction::Close,
        "&" => commands::named("filter").map_or(Reaction::Stay, |command| (command.run)(session)),
        "backspace" => {
            session.drop_filter(None);
            Reaction::Stay
        }
        _ => Reaction::Stay,
    }
}
