//! Why the file has its layout, and the others that it could have.

use std::path::Path;

use anyhow::Result;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{Item, Menu, Prompt};
use crate::analysis::{self, Candidate, Choice, LayoutSource};
use crate::layout::library;
use crate::source::Source;
use crate::tui::theme::Theme;
use crate::tui::view::parts::{clip, wrapped};
use crate::tui::{Reaction, Session};

/// With the menu's border and pointer, it fills a screen of 80 columns.
const WIDTH: usize = 74;

pub fn open(session: &mut Session) -> Reaction {
    let (choice, theme) = (&session.document.choice, session.theme);
    let layout = choice.reader.layout();
    let how = match choice.source {
        LayoutSource::Given => format!("This file is read with {}, as you asked.", layout.text.label()),
        LayoutSource::Matched => format!("This file is read with {}:", layout.text.label()),
        LayoutSource::Inferred => "This file is read with an inferred layout:".into(),
    };
    let why = choice.reason.as_ref().map_or(String::new(), |reason| format!(" {reason}."));
    let mut heading = wrapped("", &(how + &why), Style::new(), WIDTH);
    heading.push(Line::default());

    let ranked = analysis::rank(choice.reader.source(), &layout.text.overrides);
    let (fitting, others): (Vec<_>, Vec<_>) = ranked.into_iter().partition(Candidate::fits);
    let mut items = vec![Item::heading(heading)];
    items.extend(fitting.iter().map(|candidate| item(candidate, theme)));
    items.push(Item::new("  a layout or copybook, by its path…", |_| ask_path()));
    items.push(Item::new("  a layout inferred from the rows", |session| switch_or_warn(session, analysis::inferred)));
    items.extend(others.iter().map(|candidate| item(candidate, theme)));
    Reaction::open(Menu::new("Layouts", items))
}

fn item(candidate: &Candidate, theme: Theme) -> Item {
    let (mark, style) = match candidate.fit {
        Err(_) => ("✗ ", theme.bad()),
        Ok(_) if candidate.fits() => ("✓ ", theme.good()),
        Ok(_) => ("  ", Style::new()),
    };
    let label = candidate.label();
    let name = Span::styled(clip(&format!("{mark}{label}  "), WIDTH), style);
    let about = clip(candidate.description.as_deref().unwrap_or_default(), WIDTH.saturating_sub(name.width()));
    let mut lines = vec![Line::from_iter([name, about.into()])];
    lines.extend(wrapped("   ", &candidate.reason(), theme.faint(), WIDTH));
    Item::new(lines, move |session| switch_or_warn(session, named(&label)))
}

fn switch_or_warn(session: &mut Session, choose: impl Fn(&Source, &[String]) -> Result<Choice>) -> Reaction {
    switch(session, choose).unwrap_or_else(|complaint| {
        session.warn(complaint);
        Reaction::Stay
    })
}

fn ask_path() -> Reaction {
    Reaction::open(Prompt::new("layout: ", |path, session| switch(session, named(path.trim()))))
}

fn named(layout: &str) -> impl Fn(&Source, &[String]) -> Result<Choice> {
    move |source, overrides| analysis::choose(source, Some(Path::new(layout)), overrides)
}

/// The `--set` values carry over. If the new layout cannot be used, the old one stays.
fn switch(session: &mut Session, choose: impl Fn(&Source, &[String]) -> Result<Choice>) -> Result<Reaction, String> {
    let reader = &session.document.choice.reader;
    let choice = choose(reader.source(), &reader.layout().text.overrides)
        .map_err(|error| format!("cannot use that layout: {}", library::first_problem(&error)))?;
    session.reopen(choice);
    Ok(Reaction::Stay)
}
