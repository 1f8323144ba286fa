//! The export dialog: choose, see each output's row count, and write.

mod form;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

use super::{TextField, popup};
use crate::analysis::LayoutSource;
use crate::export::{Account, Export, Request, Split};
use crate::tui::state::Job;
use crate::tui::view::parts::{choices, pad, progress};
use crate::tui::{Key, Reaction, Screen, Session};
use crate::value::text::{counted, visible};
use form::{SETTINGS, Setting, SettingKind};

const LABEL_WIDTH: usize = 17;
const WIDTH: usize = 76;
/// The most outputs that are listed.
const LISTED: usize = 8;

enum Stage {
    Counting(Job<Account>),
    Counted(Account),
    Writing(Job<Account>),
    Written(Account),
    Refused(String),
}

struct Dialog {
    request: Request,
    /// Among the settings that apply.
    selected: usize,
    /// The selected setting's text, if it is typed.
    field: TextField,
    stage: Stage,
}

pub fn open(session: &mut Session) -> Reaction {
    let filter = form::subsets(session).next().map(|(_, filter)| filter);
    let split = (session.document.layout().records.len() > 1 && filter.is_none()).then_some(Split::Type);
    open_with(Request { split, filter, ..Request::default() }, session)
}

/// Opens the dialog with some choices already made.
pub fn open_with(mut request: Request, session: &Session) -> Reaction {
    request.output = Some(form::usual_output(&request, session));
    let stage = Stage::Counting(count(&request, session));
    Reaction::open(Dialog { request, selected: 0, field: TextField::default(), stage })
}

fn count(request: &Request, session: &Session) -> Job<Account> {
    let (scanner, request) = (session.document.scanner.clone(), request.clone());
    Job::spawn(move |work| {
        Export::new(&work.scanner(&scanner), &request)?.preview(&|purpose, share| work.report(purpose, share))
    })
}

impl Dialog {
    fn settings(&self, session: &Session) -> Vec<&'static Setting> {
        SETTINGS.iter().filter(|setting| (setting.applies)(&self.request, session)).collect()
    }

    fn setting(&self, session: &Session) -> &'static Setting {
        self.settings(session)[self.selected]
    }

    fn select(&mut self, by: isize, session: &Session) {
        self.selected = (self.selected as isize + by).rem_euclid(self.settings(session).len() as isize) as usize;
        if let SettingKind::Text(text, _) = self.setting(session).kind {
            self.field = TextField::new(text(&self.request));
        }
    }

    fn change(&mut self, mut request: Request, session: &Session) {
        let label = self.setting(session).label;
        if request.output == self.request.output
            && self.request.output == Some(form::usual_output(&self.request, session))
        {
            request.output = Some(form::usual_output(&request, session));
        }
        // A setting that no longer applies goes back to its first choice.
        for setting in SETTINGS {
            match &setting.kind {
                _ if (setting.applies)(&request, session) => {}
                SettingKind::Choice(choices) => request = choices(&request, session).swap_remove(0).1,
                SettingKind::Text(_, set) => set(&mut request, ""),
            }
        }
        (self.stage, self.request) = (Stage::Counting(count(&request, session)), request);
        self.selected = self.settings(session).iter().position(|setting| setting.label == label).unwrap_or(0);
    }

    fn edit(&mut self, session: &Session, edit: impl FnOnce(&mut TextField) -> bool) {
        if let (SettingKind::Text(_, set), mut request) = (&self.setting(session).kind, self.request.clone())
            && edit(&mut self.field)
        {
            set(&mut request, self.field.text());
            self.change(request, session);
        }
    }

    fn write(&mut self, session: &Session) {
        if self.request.output.as_ref().is_none_or(|path| path.as_os_str().is_empty() || path.as_os_str() == "-") {
            self.stage = Stage::Refused("name a file or folder to write to".into());
            return;
        }
        let (scanner, request) = (session.document.scanner.clone(), self.request.clone());
        let job = Job::spawn(move |work| {
            Ok(Export::new(&work.scanner(&scanner), &request)?.write(&|purpose, share| work.report(purpose, share))?.0)
        });
        self.stage = Stage::Writing(job.cleaning_up());
    }

    /// The command that would do the same.
    fn command(&self, session: &Session) -> String {
        let (choice, text) = (&session.document.choice, &session.document.layout().text);
        let mut words = vec!["reclens".into(), "export".into(), choice.reader.source().path().display().to_string()];
        words.extend(
            (choice.source != LayoutSource::Inferred).then(|| ["-l".into(), text.label()]).into_iter().flatten(),
        );
        words.extend(
            text.overrides.iter().flat_map(|setting| ["--set".into(), setting.clone()]).chain(self.request.arguments()),
        );
        shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default()
            + if session.edits.steps().is_empty() { "" } else { " # but on the edited rows" }
    }

    fn outcome(&self, session: &Session) -> Vec<Line<'static>> {
        let theme = session.theme;
        let (account, mark) = match &self.stage {
            Stage::Counting(job) => return vec![progress(theme, "counting", job.progress().1, 30)],
            Stage::Writing(job) => return vec![progress(theme, job.progress().0, job.progress().1, 30)],
            Stage::Refused(reason) => {
                return vec![Line::styled(
                    format!("✗ {}", visible(&reason.replace("use --force", "set Replace files"))),
                    theme.bad(),
                )];
            }
            Stage::Counted(account) => (account, Span::styled("→ ", theme.faint())),
            Stage::Written(account) => (account, Span::styled("✓ wrote ", theme.good())),
        };
        let outputs = account
            .outputs
            .iter()
            .map(|output| (output.path.clone().unwrap_or_default().display().to_string(), counted(output.rows, "row")));
        let width = outputs.clone().map(|(path, _)| path.chars().count()).max().unwrap_or(0).min(48);
        let mut lines: Vec<Line> = outputs
            .take(LISTED)
            .map(|(path, rows)| Line::from_iter([mark.clone(), pad(&path, width).into(), format!("  {rows}").into()]))
            .collect();
        lines.extend(
            account
                .outputs
                .get(LISTED..)
                .filter(|more| !more.is_empty())
                .map(|more| Line::from(format!("  and {}", counted(more.len() as u64, "more file")))),
        );
        lines.extend(
            account.changes.last_chunk::<2>().map_or(&account.changes[..], |last| last).iter().cloned().map(Line::from),
        );
        lines.push(Line::styled(account.to_string().split(';').next().unwrap_or_default().to_string(), theme.faint()));
        lines
    }
}

impl Screen for Dialog {
    fn draw(&mut self, frame: &mut Frame, session: &Session) {
        let (theme, settings, outcome) = (session.theme, self.settings(session), self.outcome(session));
        let command =
            Line::from_iter([Span::styled("$ ", theme.faint()), visible(&self.command(session)).into_owned().into()]);
        let keys: &[_] = match self.stage {
            Stage::Writing(_) => &[("Esc", "cancel")],
            Stage::Written(_) => &[("Enter", "close")],
            _ => &[("↑↓", "setting"), ("←→", "change"), ("Enter", "write"), ("Esc", "close")],
        };
        let area = popup(frame, theme, "Export", keys, (WIDTH, SETTINGS.len().min(settings.len() + 2) + LISTED + 3));
        let command_lines = (command.width() + 12).div_ceil(area.width.max(1).into()).min(3) as u16;
        let shown = settings.len().min(usize::from(area.height).saturating_sub(7).max(1));
        let [form, _, results, foot] = Layout::vertical([
            Constraint::Length(shown as u16),
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(command_lines),
        ])
        .areas(area);
        for ((index, setting), line) in
            settings.iter().enumerate().skip((self.selected + 1).saturating_sub(shown)).zip(form.rows())
        {
            let is_selected = index == self.selected;
            let label = pad(&format!("{} {}", if is_selected { "▶" } else { " " }, setting.label), LABEL_WIDTH);
            frame.render_widget(if is_selected { Span::styled(label, theme.accent()) } else { label.into() }, line);
            let value = Rect { x: line.x + LABEL_WIDTH as u16, ..line }.intersection(line);
            match &setting.kind {
                SettingKind::Text(text, _) => {
                    let (text, value) = (text(&self.request), value.inner(Margin::new(1, 0)));
                    if text.is_empty() && (!is_selected || self.field.text().is_empty()) {
                        frame.render_widget(Line::styled(setting.hint, theme.faint()), value);
                    }
                    if is_selected {
                        self.field.draw(frame, value);
                    } else {
                        frame.render_widget(Line::from(visible(&text).into_owned()), value);
                    }
                }
                SettingKind::Choice(all) => {
                    let all = all(&self.request, session);
                    let chosen = all.iter().position(|(_, request)| *request == self.request);
                    frame.render_widget(
                        choices(theme, all.iter().map(|(name, _)| name.as_str()), chosen, value.width.into()),
                        value,
                    );
                }
            }
        }
        // The account comes last, and is what must not be cut off.
        let hidden = outcome.len().saturating_sub(results.height.into());
        let kept = outcome.len() - 1 - hidden.min(outcome.len() - 1);
        let outcome: Vec<Line> = outcome[..kept].iter().chain(outcome.last()).cloned().collect();
        frame.render_widget(Paragraph::new(outcome).wrap(Wrap { trim: false }), results);
        frame.render_widget(Paragraph::new(command).wrap(Wrap { trim: true }), foot);
    }

    fn key(&mut self, key: &Key, session: &mut Session) -> Reaction {
        match (key.name.as_str(), &self.stage, &self.setting(session).kind) {
            ("esc", Stage::Writing(_), _) => self.stage = Stage::Refused("cancelled; nothing was written".into()),
            (_, Stage::Writing(_), _) => {}
            ("enter" | "esc", Stage::Written(account), _) => {
                let place = self.request.output.clone().unwrap_or_default();
                session.say(format!("wrote {} to {}", counted(account.written, "row"), place.display()));
                return Reaction::Close;
            }
            ("esc", ..) | ("q", _, SettingKind::Choice(_)) => return Reaction::Close,
            ("enter", ..) => self.write(session),
            ("down" | "tab", ..) | ("j", _, SettingKind::Choice(_)) => self.select(1, session),
            ("up" | "shift-tab", ..) | ("k", _, SettingKind::Choice(_)) => self.select(-1, session),
            (name @ ("right" | "l" | "space" | "left" | "h"), _, SettingKind::Choice(all)) => {
                let mut all = all(&self.request, session);
                let chosen = all.iter().position(|(_, request)| *request == self.request).unwrap_or(0);
                let next = (chosen + if matches!(name, "left" | "h") { all.len() - 1 } else { 1 }) % all.len();
                self.change(all.swap_remove(next).1, session);
            }
            _ => self.edit(session, |field| field.key(key)),
        }
        Reaction::Stay
    }

    fn paste(&mut self, text: &str, session: &mut Session) {
        self.edit(session, |field| {
            field.paste(text);
            true
        });
    }

    fn tick(&mut self, _: &mut Session) -> bool {
        let ended = match &mut self.stage {
            Stage::Counting(job) => job.poll().map(|result| result.map(Stage::Counted)),
            Stage::Writing(job) => job.poll().map(|result| result.map(Stage::Written)),
            _ => None,
        };
        ended.map(|result| self.stage = result.unwrap_or_else(|error| Stage::Refused(format!("{error:#}")))).is_some()
    }

    fn is_busy(&self) -> bool {
        matches!(self.stage, Stage::Counting(_) | Stage::Writing(_))
    }
}
