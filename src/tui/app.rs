//! The session and the screens over it. It takes events and draws frames, and knows no terminal.

use crossterm::event::{Event, KeyEventKind, MouseEvent};
use ratatui::Frame;

use super::screens::changed::Changed;
use super::{Key, Session, commands, view};

/// What a command or a screen asks for next.
#[derive(Default)]
pub enum Reaction {
    #[default]
    Stay,
    Close,
    Open(Box<dyn Screen>),
    /// Closes this screen, and then does the other thing.
    CloseAnd(Box<Reaction>),
    /// Back to the main screen.
    CloseAll,
    /// Gives the terminal to the shell until it is resumed.
    Suspend,
    /// Gives the terminal to another program until it ends.
    Run(std::process::Command),
    Quit,
}

impl Reaction {
    pub fn open(screen: impl Screen + 'static) -> Reaction {
        Reaction::Open(Box::new(screen))
    }
}

/// Something laid over the main screen. The top one gets the keys; every one is ticked and drawn.
pub trait Screen {
    fn draw(&mut self, frame: &mut Frame, session: &Session);

    fn key(&mut self, key: &Key, session: &mut Session) -> Reaction;

    fn mouse(&mut self, _: MouseEvent, _: &mut Session) -> Reaction {
        Reaction::Stay
    }

    fn paste(&mut self, _: &str, _: &mut Session) {}

    /// Called after each event, often while anything is busy, and a few times a second otherwise. Tells
    /// whether there is anything new to draw.
    fn tick(&mut self, _: &mut Session) -> bool {
        false
    }

    /// Whether it waits for a job.
    fn is_busy(&self) -> bool {
        false
    }

    /// Whether it hides all that is under it, which then need not be drawn.
    fn is_opaque(&self) -> bool {
        false
    }
}

pub struct App {
    pub session: Session,
    screens: Vec<Box<dyn Screen>>,
    view: view::View,
    /// What only the terminal can do: [`Reaction::Suspend`], [`Reaction::Run`] or [`Reaction::Quit`].
    pub request: Option<Reaction>,
}

impl App {
    pub fn new(session: Session) -> App {
        App { session, screens: Vec::new(), view: view::View::default(), request: None }
    }

    pub fn event(&mut self, event: Event) {
        let session = &mut self.session;
        let reaction = match (event, self.screens.last_mut()) {
            (Event::Key(key), screen) if key.kind != KeyEventKind::Release => {
                session.notice = None;
                match (Key::from(key), screen) {
                    (key, _) if key.name == Key::SUSPEND => Reaction::Suspend,
                    (key, Some(screen)) if key.name == "ctrl-c" => {
                        screen.key(&crossterm::event::KeyEvent::from(crossterm::event::KeyCode::Esc).into(), session)
                    }
                    (key, Some(screen)) => screen.key(&key, session),
                    (key, None) => commands::press(&key, session),
                }
            }
            (Event::Mouse(mouse), Some(screen)) => screen.mouse(mouse, session),
            (Event::Mouse(mouse), None) => self.view.mouse(mouse, session),
            (Event::Paste(text), Some(screen)) => return screen.paste(&text, session),
            _ => Reaction::Stay,
        };
        self.react(reaction);
    }

    pub fn react(&mut self, reaction: Reaction) {
        match reaction {
            Reaction::Stay => {}
            Reaction::Close => _ = self.screens.pop(),
            Reaction::Open(screen) => self.screens.push(screen),
            Reaction::CloseAnd(next) => {
                self.screens.pop();
                self.react(*next);
            }
            Reaction::CloseAll => self.screens.clear(),
            Reaction::Suspend | Reaction::Run(_) | Reaction::Quit => self.request = Some(reaction),
        }
    }

    /// Takes in what background work has done. Tells whether there is anything new to draw.
    pub fn tick(&mut self) -> bool {
        let change = self.session.notice_change();
        change.into_iter().for_each(|change| self.react(Reaction::open(Changed(change))));
        let changed = self.session.tick() || self.view.is_unfinished() || change.is_some();
        self.screens
            .iter_mut()
            .fold(changed, |changed, screen| screen.is_busy() | screen.tick(&mut self.session) | changed)
    }

    pub fn is_busy(&self) -> bool {
        self.session.is_busy() || self.view.is_unfinished() || self.screens.iter().any(|screen| screen.is_busy())
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let lowest = self.screens.iter().rposition(|screen| screen.is_opaque());
        match lowest {
            None => self.view.draw(frame, &mut self.session),
            Some(_) => self.view = view::View::default(),
        }
        self.screens[lowest.unwrap_or(0)..].iter_mut().for_each(|screen| screen.draw(frame, &self.session));
    }
}
