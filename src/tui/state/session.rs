//! The cursor and what shapes the list of rows: filters, folds, the search and marks.

use std::collections::BTreeMap;

use regex::Regex;

use super::{At, Bench, Disk, Document, Edits, Folds, Job, LayoutFile, Reach, Selection, Spot, Way};
use crate::analysis::Choice;
use crate::expr::Mistake;
use crate::layout::Cell;
use crate::scan::Filter;
use crate::tui::Keymap;
use crate::tui::theme::Theme;

/// The rows kept in sight beyond the cursor.
const MARGIN: usize = 2;

/// A line for the user, shown until the next key.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_warning: bool,
}

pub struct Search {
    /// As it was typed.
    pub text: String,
    pub regex: Regex,
    pub rows: Selection,
}

/// A jump that waits for background work, and what to say if it finds nothing.
type Goal = (Box<dyn Fn(&Session) -> Reach<Spot>>, String);

pub struct Session {
    pub document: Document,
    pub layout_file: LayoutFile,
    pub bench: Bench,
    pub edits: Edits,
    pub disk: Disk,
    pub theme: Theme,
    pub keys: Keymap,
    pub cursor: Spot,
    /// Which of the row's cells is selected.
    pub field: usize,
    /// The first character shown of each row.
    pub left: usize,
    /// How many rows are above the cursor on the screen.
    pub above: usize,
    /// The rows and the characters of a row that the screen showed last.
    pub page: (usize, usize),
    /// The selected field or the match should be scrolled into sight.
    pub wants_field_shown: bool,
    pub shows_hex: bool,
    pub shows_panes: bool,
    pub folds: Folds,
    /// Expressions that must all hold.
    filters: Vec<String>,
    filtered: Option<Selection>,
    pub search: Option<Search>,
    /// The marked rows' lines, by their offsets.
    pub marks: BTreeMap<usize, u64>,
    /// Digits typed before a command.
    pub count: Option<u64>,
    pub notice: Option<Notice>,
    /// Text that waits to go to the terminal's clipboard.
    pub clipboard: Option<String>,
    /// Chooses or infers the layout, while the document shows bare rows.
    pub drafting: Option<Job<Choice>>,
    goal: Option<Goal>,
}

impl Session {
    pub fn new(choice: Choice, theme: Theme) -> Session {
        Session::with_document(Document::open(choice), theme)
    }

    pub fn with_document(document: Document, theme: Theme) -> Session {
        Session {
            cursor: document.first(Way::Forward).ok().flatten().unwrap_or_default(),
            layout_file: LayoutFile::new(document.choice.clone()),
            bench: Bench::default(),
            edits: Edits::default(),
            document,
            disk: Disk::default(),
            theme,
            keys: Keymap::default(),
            field: 0,
            left: 0,
            above: 0,
            page: (20, 80),
            wants_field_shown: false,
            shows_hex: false,
            shows_panes: true,
            folds: Folds::default(),
            filters: Vec::new(),
            filtered: None,
            search: None,
            marks: BTreeMap::new(),
            count: None,
            notice: None,
            clipboard: None,
            drafting: None,
            goal: None,
        }
    }

    /// Shows another layout, or other bytes, with the cursor at the same offset. The old scan stops. Filters
    /// that no longer make sense are dropped.
    pub fn reopen(&mut self, choice: Choice) {
        self.drafting = None;
        let (offset, above, filters) = (self.cursor.offset, self.above, std::mem::take(&mut self.filters));
        (self.document, self.folds, self.filtered, self.cursor) =
            (Document::open(choice), Folds::default(), None, Spot::default());
        filters.iter().for_each(|filter| _ = self.push_filter(filter));
        if let Some(Search { text, regex, .. }) = self.search.take() {
            _ = self.set_search(text, regex);
        }
        self.go(move |session| session.document.spot_at(offset), "");
        self.above = above;
    }

    /// As [`Self::reopen`], but a jump that is waiting still happens.
    pub(super) fn reopen_keeping_goal(&mut self, choice: Choice) {
        let goal = self.goal.take();
        self.reopen(choice);
        self.goal = goal.or(self.goal.take());
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_warning: false });
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_warning: true });
    }

    pub fn is_busy(&self) -> bool {
        self.drafting.is_some()
            || self.document.is_scanning()
            || self.disk.is_busy()
            || self.bench.is_busy()
            || self.edits.is_busy()
            || self.filtered.iter().chain(self.search.iter().map(|search| &search.rows)).any(Selection::is_busy)
    }

    /// Whether a jump waits for background work.
    pub fn is_waiting(&self) -> bool {
        self.goal.is_some()
    }

    /// Takes in what background work has done. Tells whether there was any.
    pub fn tick(&mut self) -> bool {
        let mut changed = self.take_draft()
            | self.finish_reload()
            | self.finish_edit()
            | self.watch_layout()
            | self.document.refresh();
        for selection in self.filtered.iter_mut().chain(self.search.iter_mut().map(|search| &mut search.rows)) {
            changed |= selection.refresh(&self.document);
        }
        if changed {
            // A guess at where the cursor's row starts may have been put right.
            self.cursor = self.document.spot_at(self.cursor.offset).ok().flatten().unwrap_or(self.cursor);
            self.pursue();
        }
        changed
    }

    /// The row at the cursor; `None` in an empty file.
    pub fn at(&self) -> Option<At> {
        self.document.at(self.cursor)
    }

    /// The selected field's place in the record at the cursor.
    pub fn cell(&self, at: &At) -> Option<Cell> {
        at.head().cells().take(self.field + 1).last().copied()
    }

    /// The row shown next to one.
    pub fn step(&self, from: Spot, way: Way) -> Reach<Spot> {
        if let Some(filtered) = &self.filtered {
            return filtered.next(Some(from), way, &self.document);
        }
        let from = match self.fold_around(from).filter(|_| way == Way::Forward) {
            Some(fold) => self.document.end_of(fold)?.unwrap_or(from),
            None => from,
        };
        self.shown(self.document.step(from, way)?)
    }

    /// The first row shown if going forward, else the last.
    pub fn first(&self, way: Way) -> Reach<Spot> {
        match &self.filtered {
            Some(filtered) => filtered.next(None, way, &self.document),
            None => self.shown(self.document.first(way)?),
        }
    }

    /// The folded group that a row stands for or is hidden in. A filter sets folds aside.
    pub fn fold_around(&self, spot: Spot) -> Option<crate::scan::GroupId> {
        (!self.folds.is_empty() && self.filtered.is_none()).then(|| self.folds.around(&self.document.at(spot)?))?
    }

    /// The row itself, or the one that stands for its fold.
    fn shown(&self, spot: Option<Spot>) -> Reach<Spot> {
        spot.and_then(|spot| self.fold_around(spot)).map_or(Ok(spot), |fold| self.document.start_of(fold))
    }

    /// Moves the cursor by rows. With `scrolls` the rows move under it; otherwise it moves over them.
    pub fn move_by(&mut self, rows: usize, way: Way, scrolls: bool) {
        self.goal = None;
        for _ in 0..rows {
            let Ok(Some(next)) = self.step(self.cursor, way) else { break };
            self.cursor = next;
            let (height, margin) = (self.page.0, MARGIN.min(self.page.0 / 4));
            match way {
                _ if scrolls => {}
                Way::Forward if self.above + margin + 1 < height => self.above += 1,
                Way::Back if self.above > margin => self.above -= 1,
                _ => {}
            }
        }
    }

    /// Jumps to what `find` gives, as soon as it can tell.
    pub fn go(&mut self, find: impl Fn(&Session) -> Reach<Spot> + 'static, if_none: impl Into<String>) {
        self.goal = Some((Box::new(find), if_none.into()));
        self.pursue();
    }

    pub fn go_to_line(&mut self, line: u64) {
        self.go(move |session| session.document.spot_of_line(line), "");
    }

    /// Gives up a jump that is waiting. Tells whether there was one.
    pub fn stop_waiting(&mut self) -> bool {
        self.goal.take().is_some()
    }

    fn pursue(&mut self) {
        let Some((find, if_none)) = self.goal.take() else { return };
        match find(self) {
            Ok(Some(spot)) => self.land(spot),
            Ok(None) if if_none.is_empty() => {}
            Ok(None) => self.say(if_none),
            Err(_) => self.goal = self.is_busy().then_some((find, if_none)),
        }
    }

    /// Puts the cursor on a row, unfolding what hides it. If the row is in sight, the screen stays still.
    pub fn land(&mut self, spot: Spot) {
        while let Some(fold) = self.fold_around(spot).filter(|fold| self.document.start_of(*fold) != Ok(Some(spot))) {
            self.folds.toggle(fold);
        }
        let (way, room) = if spot < self.cursor {
            (Way::Back, self.above)
        } else {
            (Way::Forward, self.page.0.saturating_sub(self.above + 1))
        };
        let near = std::iter::successors(Some(self.cursor), |from| self.step(*from, way).ok().flatten());
        self.above = match near.take(room + 1).position(|other| other == spot) {
            Some(rows) if way == Way::Back => self.above - rows,
            Some(rows) => self.above + rows,
            None => self.page.0 / 3,
        };
        self.cursor = spot;
        // The field that is at fault is the one to look at.
        let faulty = |at: At| {
            let cell = at.chunk.findings_on(at.index).iter().find_map(|finding| finding.fault.cell())?;
            at.head().cells().position(|other| other == cell)
        };
        let field = self.at().and_then(faulty);
        self.wants_field_shown = field.is_some() || self.search.is_some();
        self.field = field.unwrap_or(self.field);
    }

    pub fn filters(&self) -> &[String] {
        &self.filters
    }

    /// The rows that pass all the filters, if there are any filters.
    pub fn filtered(&self) -> Option<&Selection> {
        self.filtered.as_ref()
    }

    /// All the filters as one expression.
    pub fn filter_text(&self) -> Option<String> {
        match &self.filters[..] {
            [] => None,
            [only] => Some(only.clone()),
            several => Some(Vec::from_iter(several.iter().map(|filter| format!("({filter})"))).join(" and ")),
        }
    }

    pub fn push_filter(&mut self, text: &str) -> Result<(), Mistake> {
        Filter::new(self.document.layout(), text)?;
        self.filters.push(text.into());
        self.refilter().inspect_err(|_| _ = self.filters.pop())
    }

    /// Removes this filter, or with `None` the last. Tells whether it was there.
    pub fn drop_filter(&mut self, text: Option<&str>) -> bool {
        let place = self.filters.iter().rposition(|filter| text.is_none_or(|text| text == filter));
        place.map(|place| self.filters.remove(place)).is_some() && self.refilter().is_ok()
    }

    fn refilter(&mut self) -> Result<(), Mistake> {
        let filter = self.filter_text().map(|text| Filter::new(self.document.layout(), &text)).transpose()?;
        self.filtered = filter.map(|filter| Selection::new(filter, &self.document));
        let from = self.cursor;
        let nearest = move |session: &Session| match &session.filtered {
            Some(filtered) if !filtered.holds(from, &session.document) => {
                session.step(from, Way::Forward)?.map_or_else(|| session.step(from, Way::Back), |spot| Ok(Some(spot)))
            }
            _ => Ok(Some(from)),
        };
        self.go(nearest, "no row passes the filter; Esc takes it off");
        Ok(())
    }

    pub fn set_search(&mut self, text: String, regex: Regex) -> Result<(), Mistake> {
        let filter = Filter::new(self.document.layout(), &format!("@text ~ {}", crate::expr::quoted(regex.as_str())))?;
        self.search = Some(Search { text, regex, rows: Selection::new(filter, &self.document) });
        Ok(())
    }
}
