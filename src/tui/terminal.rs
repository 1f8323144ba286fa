//! The real terminal: taking it, giving it back, and the loop that feeds the [`App`].

use std::io::{self, stdout};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event, MouseEventKind,
};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::theme::Theme;
use super::{App, Reaction, Session};
use crate::analysis::Choice;

/// How often the screen catches up with background work, and how often an idle one looks up.
const BUSY_TICK: Duration = Duration::from_millis(30);
const IDLE_TICK: Duration = Duration::from_secs(1);
/// How long events that are already waiting are taken in before the next frame.
const BURST: Duration = Duration::from_millis(8);
/// A small file is scanned sooner than this, and then its first frame is already its last.
const FIRST_FRAME_WAIT: Duration = Duration::from_millis(5);

/// The terminal is ours while this lives.
struct Taken;

impl Taken {
    fn new() -> io::Result<Taken> {
        enable_raw_mode()?;
        let taken = Taken;
        execute!(stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)?;
        Ok(taken)
    }
}

impl Drop for Taken {
    fn drop(&mut self) {
        give_back();
    }
}

fn give_back() {
    _ = execute!(stdout(), DisableBracketedPaste, DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    _ = disable_raw_mode();
}

/// Runs the inspector until the user quits.
pub fn run(choice: Choice, line: Option<u64>) -> Result<()> {
    let mut app = App::new(Session::new(choice, Theme::from_environment()));
    if let Some(line) = line {
        app.session.go_to_line(line);
    }
    // A panic's message would be lost on the alternate screen. A job's panic is shown as its error instead.
    let (report, main) = (std::panic::take_hook(), std::thread::current().id());
    std::panic::set_hook(Box::new(move |panic| {
        if std::thread::current().id() == main {
            give_back();
            report(panic);
        }
    }));
    loop {
        let taken = Taken::new().context("cannot use the terminal")?;
        let request = interact(&mut app)?;
        drop(taken);
        let Reaction::Run(mut program) = request else { return Ok(()) };
        if let Err(error) = program.status() {
            app.session.warn(format!("cannot run {}: {error}", program.get_program().display()));
        }
    }
}

/// Draws and takes events until the app asks to quit or to run another program.
fn interact(app: &mut App) -> Result<Reaction> {
    let mut terminal = Terminal::new(CrosstermBackend::new(io::BufWriter::with_capacity(64 << 10, stdout())))?;
    let started = Instant::now();
    while app.tick() | app.is_busy() && started.elapsed() < FIRST_FRAME_WAIT {
        std::thread::sleep(FIRST_FRAME_WAIT / 10);
    }
    let mut is_stale = true;
    loop {
        if app.tick() || is_stale {
            terminal.draw(|frame| app.draw(frame))?;
        }
        if let Some(text) = app.session.clipboard.take() {
            execute!(stdout(), CopyToClipboard::to_clipboard_from(text))?;
        }
        is_stale = false;
        let mut has_event = event::poll(if app.is_busy() { BUSY_TICK } else { IDLE_TICK })?;
        let since = Instant::now();
        while has_event {
            let event = event::read()?;
            is_stale |= !matches!(event, Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved);
            app.event(event);
            if let Some(request) = app.request.take() {
                return Ok(request);
            }
            // With no wait at all, crossterm would not look at what it has already read.
            has_event = since.elapsed() < BURST && event::poll(Duration::from_micros(50))?;
        }
    }
}
