//! Commands that fold, mark and copy rows.

use super::motion::group_at;
use crate::tui::state::Way;
use crate::tui::{Reaction, Session};
use crate::value::text::counted;

/// Terminals drop larger clipboard requests without a word.
const CLIPBOARD_BYTES: usize = 64 << 10;

pub fn fold(session: &mut Session, every: bool) -> Reaction {
    match session.at().and_then(|at| group_at(session, &at, 0)) {
        _ if session.filtered().is_some() => session.say("groups cannot be folded under a filter; Esc takes it off"),
        None => session.say("this row is in no group"),
        Some(id) => {
            if every {
                session.folds.toggle_all(id.group)
            } else {
                session.folds.toggle(id)
            }
            if let Some(Ok(Some(start))) =
                session.fold_around(session.cursor).map(|fold| session.document.start_of(fold))
            {
                session.cursor = start;
            }
        }
    }
    Reaction::Stay
}

pub fn mark(session: &mut Session) -> Reaction {
    match session.at().and_then(|at| Some((at.head().offset(), at.head().line()?))) {
        Some((offset, line)) => {
            if session.marks.remove(&offset).is_none() {
                session.marks.insert(offset, line);
            }
            session.move_by(1, Way::Forward, false);
        }
        None => session.say("a row can be marked once the scan has numbered it"),
    }
    Reaction::Stay
}

pub fn next_mark(session: &mut Session) -> Reaction {
    let next = session.marks.range(session.cursor.offset + 1..).chain(&session.marks).next().map(|(offset, _)| *offset);
    session.go(
        move |session| next.map_or(Ok(None), |offset| session.document.spot_at(offset)),
        "no row is marked; press m",
    );
    Reaction::Stay
}

pub fn copy(session: &mut Session, text: Option<String>) -> Reaction {
    match text {
        None => session.say("there is nothing here to copy"),
        Some(text) if text.len() > CLIPBOARD_BYTES => {
            session.warn("that is too much for the clipboard; export it with x")
        }
        Some(text) => {
            session.say(format!("copied {}", counted(text.chars().count() as u64, "character")));
            session.clipboard = Some(text);
        }
    }
    Reaction::Stay
}

pub fn copy_value(session: &mut Session) -> Reaction {
    let text = session.at().and_then(|at| {
        let (row, cell) = (at.head(), session.cell(&at)?);
        Some(if row.value(&cell).is_known() { row.value(&cell).to_string() } else { row.written(&cell).into_owned() })
    });
    copy(session, text)
}

pub fn copy_row(session: &mut Session) -> Reaction {
    copy(session, session.at().map(|at| at.row().text().into_owned()))
}

pub fn copy_group(session: &mut Session) -> Reaction {
    let document = &session.document;
    let text = session.at().and_then(|at| {
        let id = group_at(session, &at, 0)?;
        let (start, last) = (document.start_of(id).ok()??, document.at(document.end_of(id).ok()??)?);
        let (reader, end) = (document.scanner.reader(), last.chunk.rows().offset(last.index + 1));
        Some(
            reader
                .decode_lossy(&reader.source().bytes()[start.offset..end.min(start.offset + 4 * CLIPBOARD_BYTES)])
                .into_owned(),
        )
    });
    copy(session, text)
}
