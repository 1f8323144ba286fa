//! The menus that the main screen opens: help, the palette and record types.

use ratatui::text::{Line, Span};

use super::{Item, Menu};
use crate::tui::commands::{self, Command};
use crate::tui::theme::Theme;
use crate::tui::view::parts::{legend, pad};
use crate::tui::{Keymap, Reaction, Session};
use crate::value::text::grouped;

fn command_item(command: &'static Command, keys: &Keymap, theme: Theme, name: Option<&str>) -> Item {
    let keys = Span::styled(pad(&keys.of(command).join(" "), 22), theme.accent());
    let name = name.map(|name| Span::styled(format!("  {name}"), theme.faint()));
    Item::new(Line::from_iter([keys, command.about.into()].into_iter().chain(name)), command.run)
}

pub fn help(session: &mut Session) -> Reaction {
    Reaction::open(Menu::new("Keys", key_items(commands::SECTIONS, &session.keys, session.theme)))
}

/// A table of commands as a menu's items.
pub fn key_items(sections: &[(&'static str, &'static [Command])], keys: &Keymap, theme: Theme) -> Vec<Item> {
    let section = |(heading, commands): &(&'static str, &'static [Command])| {
        let commands = commands.iter().map(move |command| command_item(command, keys, theme, None));
        [Item::heading(Line::styled(*heading, theme.faint().underlined()))].into_iter().chain(commands)
    };
    sections.iter().flat_map(section).collect()
}

pub fn palette(session: &mut Session) -> Reaction {
    let keys = session.keys.clone();
    Reaction::open(Menu::typed("Commands", session.theme, move |typed, theme| {
        let typed = typed.trim().to_lowercase();
        if let Ok(line) = typed.replace(',', "").parse::<u64>() {
            let go = move |session: &mut Session| {
                session.go_to_line(line);
                Reaction::Stay
            };
            return vec![Item::new(format!("go to line {}", grouped(line)), go)];
        }
        let mut found: Vec<_> = commands::all()
            .filter(|command| typed.split(' ').all(|word| command.name.contains(word) || command.about.contains(word)))
            .collect();
        found.sort_by_key(|command| (command.name != typed, !command.name.starts_with(&typed)));
        found.into_iter().map(|command| command_item(command, &keys, theme, Some(command.name))).collect()
    }))
}

pub fn types(session: &mut Session) -> Reaction {
    let items = legend(&session.document).into_iter().map(|entry| {
        let line = Line::from_iter([
            Span::styled("■ ", session.theme.hue(entry.hue, false)),
            pad(&entry.name, 26).into(),
            format!("{:>13}", grouped(entry.count)).into(),
        ]);
        Item::new(line, move |session| {
            // Choosing another type takes the place of the last choice.
            if let Some(earlier) =
                legend(&session.document).into_iter().find(|other| session.filters().contains(&other.filter))
            {
                session.drop_filter(Some(&earlier.filter));
            }
            if let Err(mistake) = session.push_filter(&entry.filter) {
                session.warn(mistake.message);
            }
            Reaction::Stay
        })
    });
    Reaction::open(Menu::new("Show one type", items.collect()))
}
