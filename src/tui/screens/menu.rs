//! A list to choose from, in a box.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Text};
use ratatui::widgets::{List, ListState};

use super::{TextField, popup};
use crate::tui::theme::Theme;
use crate::tui::{Key, Reaction, Screen, Session};

type Action = Box<dyn Fn(&mut Session) -> Reaction>;

pub struct Item {
    text: Text<'static>,
    /// `None` for a heading.
    action: Option<Action>,
}

impl Item {
    pub fn new(text: impl Into<Text<'static>>, action: impl Fn(&mut Session) -> Reaction + 'static) -> Item {
        Item { text: text.into(), action: Some(Box::new(action)) }
    }

    pub fn heading(text: impl Into<Text<'static>>) -> Item {
        Item { text: text.into(), action: None }
    }
}

/// Gives the items for what has been typed.
type Source = Box<dyn Fn(&str, Theme) -> Vec<Item>>;

pub struct Menu {
    title: String,
    items: Vec<Item>,
    /// For a menu that is narrowed by typing.
    typed: Option<(TextField, Source)>,
    state: ListState,
    /// It does not shrink as the items do.
    size: (usize, usize),
    area: Rect,
}

impl Menu {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Menu {
        let mut menu = Menu {
            title: title.into(),
            items: Vec::new(),
            typed: None,
            state: ListState::default(),
            size: (36, 1),
            area: Rect::ZERO,
        };
        menu.fill(items);
        menu
    }

    pub fn typed(title: impl Into<String>, theme: Theme, source: impl Fn(&str, Theme) -> Vec<Item> + 'static) -> Menu {
        let menu = Menu::new(title, source("", theme));
        Menu { typed: Some((TextField::default(), Box::new(source))), ..menu }
    }

    fn fill(&mut self, items: Vec<Item>) {
        let (width, height) = (
            items.iter().map(|item| item.text.width()).max().unwrap_or(0),
            items.iter().map(|item| item.text.height()).sum(),
        );
        self.size = (self.size.0.max(width + 2), self.size.1.max(height));
        self.state = ListState::default().with_selected(items.iter().position(|item| item.action.is_some()));
        self.items = items;
    }

    fn step(&mut self, by: isize) {
        let choices: Vec<usize> = (0..self.items.len()).filter(|item| self.items[*item].action.is_some()).collect();
        let place =
            choices.iter().position(|item| Some(*item) == self.state.selected()).unwrap_or(0).saturating_add_signed(by);
        self.state.select(choices.get(place).or(choices.last()).copied());
        if place == 0 {
            *self.state.offset_mut() = 0;
        }
    }

    fn choose(&self, item: Option<usize>, session: &mut Session) -> Reaction {
        let action = item.and_then(|item| self.items.get(item)?.action.as_ref());
        action.map_or(Reaction::Stay, |action| Reaction::CloseAnd(Box::new(action(session))))
    }
}

impl Screen for Menu {
    fn draw(&mut self, frame: &mut Frame, session: &Session) {
        let keys = [("↑↓", "move"), ("Enter", "choose"), ("Esc", "close")];
        self.area = popup(
            frame,
            session.theme,
            &self.title,
            &keys,
            (self.size.0, self.size.1 + usize::from(self.typed.is_some())),
        );
        if let (Some((field, _)), Some(line)) = (&self.typed, self.area.rows().next().filter(|line| line.width > 2)) {
            frame.render_widget(Line::styled(">", session.theme.accent()), line);
            field.draw(frame, Rect { x: line.x + 2, width: line.width - 2, ..line });
            self.area = Rect { y: self.area.y + 1, height: self.area.height - 1, ..self.area };
        }
        let list = List::new(self.items.iter().map(|item| item.text.clone()))
            .highlight_symbol(Line::styled("▶ ", session.theme.accent()));
        frame.render_stateful_widget(
            list.highlight_style(ratatui::style::Style::new().bold()).scroll_padding(1),
            self.area,
            &mut self.state,
        );
    }

    fn key(&mut self, key: &Key, session: &mut Session) -> Reaction {
        let page = self.area.height.max(1) as isize;
        match (key.name.as_str(), &mut self.typed) {
            ("esc", _) | ("q", None) => return Reaction::Close,
            ("enter", _) => return self.choose(self.state.selected(), session),
            ("down" | "tab" | "ctrl-n", _) | ("j", None) => self.step(1),
            ("up" | "shift-tab" | "ctrl-p", _) | ("k", None) => self.step(-1),
            ("pagedown", _) | ("space", None) => self.step(page),
            ("pageup", _) => self.step(-page),
            ("home" | "g", None) => self.step(isize::MIN),
            ("end" | "G", None) => self.step(isize::MAX),
            (_, Some((field, source))) => {
                if let Some(items) = field.key(key).then(|| source(field.text(), session.theme)) {
                    self.fill(items);
                }
            }
            (_, None) => {}
        }
        Reaction::Stay
    }

    fn mouse(&mut self, mouse: MouseEvent, session: &mut Session) -> Reaction {
        match mouse.kind {
            MouseEventKind::ScrollDown => self.step(1),
            MouseEventKind::ScrollUp => self.step(-1),
            MouseEventKind::Down(MouseButton::Left) if !self.area.contains((mouse.column, mouse.row).into()) => {
                return Reaction::Close;
            }
            MouseEventKind::Down(MouseButton::Left) => {
                let mut by_line = (self.state.offset()..self.items.len())
                    .flat_map(|item| std::iter::repeat_n(item, self.items[item].text.height()));
                return self.choose(by_line.nth((mouse.row - self.area.y).into()), session);
            }
            _ => {}
        }
        Reaction::Stay
    }
}
