//! Writes the outcome of the check as a page for the file's sender, with the rows' values masked.

use std::io::Write;

use crate::analysis::{Disclosure, Report};
use crate::export::{self, Markup};
use crate::tui::widgets::ask_new_file;
use crate::tui::{Reaction, Session};
use crate::value::text::counted;

pub fn ask(session: &mut Session) -> Reaction {
    if !session.edits.steps().is_empty() {
        session.warn("a report is of the file as it came; undo the edits with u first");
        return Reaction::Stay;
    }
    let (choice, scanner) = (session.document.choice.clone(), session.document.scanner.clone());
    let usual = format!("{}-report.html", session.document.name_parts().0);
    ask_new_file("write a report, as .html or .md: ", usual, move |path, mut file, work| {
        let summary = work.scanner(&scanner).follow(|_, summary| work.report("checking", scanner.share(summary)))?;
        let report = Report::new(&choice, &summary, scanner.limit, Disclosure::Shapes);
        file.write_all(export::page(&report, Disclosure::Shapes, Markup::for_name(path)).as_bytes())?;
        Ok(format!("{}, with values masked", counted(report.errors, "error")))
    })
}
