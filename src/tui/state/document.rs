//! An open file: its background scan, the sparse index that the scan leaves, and the chunks on screen.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::Job;
use crate::analysis::Choice;
use crate::layout::Layout;
use crate::layout::spec::Severity;
use crate::record::{Context, Row};
use crate::scan::{Checkpoint, Chunk, Control, Finding, GroupId, Late, Scanner, Summary};

/// The most rows that cached chunks may hold, with a finding or four delimiters weighing as more rows.
const CACHED_ROWS: usize = 400_000;

/// Where a row is: its chunk, and the offset at which it starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    pub chunk: usize,
    pub offset: usize,
}

/// A row, with the chunk that knows all about it.
#[derive(Clone)]
pub struct At {
    pub chunk: Rc<Chunk>,
    pub index: usize,
}

impl At {
    pub fn row(&self) -> Row<'_> {
        self.chunk.row(self.index)
    }

    /// The record that it is part of: itself, unless it is a continuation.
    pub fn head(&self) -> Row<'_> {
        self.chunk.row(self.chunk.head_of(self.index))
    }

    pub fn spot(&self) -> Spot {
        Spot { chunk: self.chunk.entry().index, offset: self.chunk.rows().offset(self.index) }
    }
}

/// The answer lies where background work has not yet been.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pending;

/// Something found, or known not to be there, or not known yet.
pub type Reach<T> = Result<Option<T>, Pending>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Back,
    Forward,
}

impl Way {
    /// The numbers in a range, in this direction.
    pub fn along(self, range: Range<usize>) -> impl Iterator<Item = usize> {
        range
            .clone()
            .map(move |number| if self == Way::Forward { number } else { range.start + range.end - 1 - number })
    }

    /// The offsets that lie this way from one.
    pub fn beyond(self, offset: usize) -> Range<usize> {
        if self == Way::Forward { offset + 1..usize::MAX } else { 0..offset }
    }

    /// The first of these offsets, which are in order, that lies this way from `offset`.
    pub fn nearest(self, mut offsets: impl DoubleEndedIterator<Item = usize>, offset: usize) -> Option<usize> {
        if self == Way::Forward {
            offsets.find(|other| *other > offset)
        } else {
            offsets.rfind(|other| *other < offset)
        }
    }
}

/// What the scan leaves of one chunk.
struct Page {
    entry: Checkpoint,
    end: usize,
    /// By severity: a bit for each 64th of the chunk that has a finding.
    findings: [u64; 2],
}

/// What the scan has done that the screen has not yet taken.
#[derive(Default)]
struct Feed {
    pages: Vec<Page>,
    findings: Vec<Finding>,
    controls: Vec<Control>,
    /// Filled again whenever it has been taken.
    summary: Option<Summary>,
}

pub struct Document {
    /// It differs for each document opened, so that what was worked out for one is not shown for another.
    pub id: u64,
    pub choice: Choice,
    pub scanner: Scanner,
    /// Partial until `is_complete`.
    pub summary: Summary,
    /// Why the scan stopped short, if it did.
    pub failure: Option<String>,
    scan: Job<Summary>,
    feed: Arc<Mutex<Feed>>,
    pages: Vec<Page>,
    late: Arc<Late>,
    /// Most recently used last.
    cache: RefCell<VecDeque<Rc<Chunk>>>,
}

impl Document {
    /// Starts the scan, and returns at once.
    pub fn open(choice: Choice) -> Document {
        let scanner = Scanner::new(choice.reader.clone());
        Document::with_scanner(choice, scanner)
    }

    pub fn with_scanner(choice: Choice, scanner: Scanner) -> Document {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let feed = Arc::new(Mutex::new(Feed::default()));
        let (own_scanner, own_feed) = (scanner.clone(), feed.clone());
        let scan = Job::spawn(move |work| {
            let mut fed = (0, 0);
            work.scanner(&own_scanner.brief()).follow(|chunk, summary| {
                let (start, end, mut findings) = (chunk.rows().start(), chunk.rows().end(), [0; 2]);
                chunk.findings().iter().for_each(|finding| {
                    findings[finding.severity as usize] |=
                        1 << ((finding.offset - start) * 64 / (end - start).max(1)).min(63)
                });
                let mut feed = own_feed.lock().unwrap_or_else(PoisonError::into_inner);
                feed.pages.push(Page { entry: chunk.entry().clone(), end, findings });
                let (findings, controls) = summary.late.since(&mut fed);
                feed.findings.extend_from_slice(findings);
                feed.controls.extend_from_slice(controls);
                if feed.summary.is_none() || summary.is_complete {
                    feed.summary = Some(summary.snapshot());
                }
            })
        });
        let summary = Summary::new(scanner.layout(), 0);
        Document {
            id: OPENED.fetch_add(1, Ordering::Relaxed),
            choice,
            scanner,
            summary,
            failure: None,
            scan,
            feed,
            pages: Vec::new(),
            late: Arc::default(),
            cache: RefCell::default(),
        }
    }

    pub fn layout(&self) -> &Arc<Layout> {
        self.scanner.layout()
    }

    pub fn is_scanning(&self) -> bool {
        self.scan.is_running()
    }

    /// Ends the scan early, for a document that is about to be replaced.
    pub fn stop(&self) {
        self.scan.cancel().cancel();
    }

    /// Verdicts on groups that span chunks, as far as the scan has come.
    pub fn late(&self) -> &Arc<Late> {
        &self.late
    }

    /// A scanner for further passes over the file, whose chunks know their late verdicts. Those are all
    /// there only once the scan has ended.
    pub fn informed_scanner(&self) -> Scanner {
        Scanner { late: Some(self.late.clone()), ..self.scanner.clone() }
    }

    /// Takes in what the scan has done. Tells whether it was running.
    pub fn refresh(&mut self) -> bool {
        let was_scanning = self.is_scanning();
        if let Some(Err(error)) = self.scan.poll() {
            self.failure = Some(format!("{error:#}"));
        }
        let (mut feed, known) = (self.feed.lock().unwrap_or_else(PoisonError::into_inner), self.late.finding_count());
        self.pages.append(&mut feed.pages);
        if let Some(summary) = feed.summary.take() {
            self.summary = summary;
        }
        let Feed { findings, controls, .. } = &mut *feed;
        if !findings.is_empty() || !controls.is_empty() {
            Arc::make_mut(&mut self.late).extend(findings.drain(..), controls.drain(..));
        }
        let is_current = |chunk: &Chunk| {
            let has_news = || {
                self.late
                    .findings_in(chunk.rows().start()..chunk.rows().end())
                    .any(|finding| !chunk.findings().contains(finding))
            };
            if chunk.is_placed() {
                known == self.late.finding_count() || !has_news()
            } else {
                chunk.entry().index >= self.pages.len()
            }
        };
        self.cache.get_mut().retain(|chunk| is_current(chunk));
        was_scanning
    }

    /// How many chunks hold rows that can be shown.
    pub fn chunk_count(&self) -> usize {
        if self.is_scanning() { self.scanner.chunk_count() } else { self.pages.len().max(1) }
    }

    /// `Ok(None)` once the scan has ended; before then, anything not yet found may still come.
    pub fn nothing<T>(&self) -> Reach<T> {
        if self.is_scanning() { Err(Pending) } else { Ok(None) }
    }

    /// A chunk as the scan saw it or, before the scan gets there, as far as it can be guessed.
    pub fn chunk(&self, index: usize) -> Result<Rc<Chunk>, Pending> {
        let mut cache = self.cache.borrow_mut();
        let cached = cache.iter().position(|chunk| chunk.entry().index == index).and_then(|place| cache.remove(place));
        let chunk = match cached {
            Some(chunk) => chunk,
            None => {
                let scanner = self.informed_scanner();
                let entry = self
                    .pages
                    .get(index)
                    .map(|page| page.entry.clone())
                    .or_else(|| (index == 0).then(|| scanner.start()));
                Rc::new(entry.map_or_else(|| scanner.guess(index), |entry| scanner.derive(&entry).ok()).ok_or(Pending)?)
            }
        };
        cache.push_back(chunk.clone());
        let weight = |chunk: &Rc<Chunk>| {
            2_000
                + chunk.rows().len()
                + 3 * chunk.findings().len()
                + 6 * chunk.controls().len()
                + chunk.rows().delimiter_count() / 4
        };
        while cache.len() > 2 && cache.iter().map(weight).sum::<usize>() > CACHED_ROWS {
            cache.pop_front();
        }
        Ok(chunk)
    }

    /// The row at a spot; `None` in an empty file.
    pub fn at(&self, spot: Spot) -> Option<At> {
        let chunk = self.chunk(spot.chunk).ok().filter(|chunk| !chunk.rows().is_empty())?;
        Some(At { index: chunk.rows().row_at(spot.offset), chunk })
    }

    /// The first row, going one way, of these chunks.
    fn edge(&self, chunks: Range<usize>, way: Way) -> Reach<Spot> {
        let may_have_rows =
            |index: &usize| self.pages.get(*index).is_none_or(|page| page.entry.offset < page.end || *index == 0);
        for (tried, index) in way.along(chunks).filter(may_have_rows).enumerate() {
            let chunk = self.chunk(index)?;
            if let Some(index) = way.along(0..chunk.rows().len()).next() {
                return Ok(Some(At { chunk, index }.spot()));
            }
            // Guessing through the middle of a huge record would hold up the screen.
            if tried > 8 && self.is_scanning() {
                return Err(Pending);
            }
        }
        Ok(None)
    }

    /// The first row if going forward, else the last.
    pub fn first(&self, way: Way) -> Reach<Spot> {
        self.edge(0..self.chunk_count(), way)
    }

    /// The row next to one.
    pub fn step(&self, from: Spot, way: Way) -> Reach<Spot> {
        let chunk = self.chunk(from.chunk)?;
        let row = chunk.rows().row_at(from.offset);
        match way {
            Way::Forward if row + 1 < chunk.rows().len() => Ok(Some(At { chunk, index: row + 1 }.spot())),
            Way::Back if row > 0 => Ok(Some(At { chunk, index: row - 1 }.spot())),
            Way::Forward => self.edge(from.chunk + 1..self.chunk_count(), way),
            Way::Back => self.edge(0..from.chunk, way),
        }
    }

    /// The row that holds an offset, or the nearest.
    pub fn spot_at(&self, offset: usize) -> Reach<Spot> {
        let known = self.pages.partition_point(|page| page.end <= offset);
        let index = if known < self.pages.len() {
            known
        } else {
            (offset / self.scanner.chunk_bytes).min(self.chunk_count() - 1)
        };
        let chunk = self.chunk(index)?;
        match chunk.rows().is_empty() || index > 0 && offset < chunk.rows().start() {
            true => self.edge(0..index, Way::Back),
            false => Ok(Some(At { index: chunk.rows().row_at(offset), chunk }.spot())),
        }
    }

    /// The row that holds a line, or the last.
    pub fn spot_of_line(&self, line: u64) -> Reach<Spot> {
        if line > self.summary.lines && self.is_scanning() {
            return Err(Pending);
        }
        let chunk = self.chunk(self.pages.partition_point(|page| page.entry.line <= line).saturating_sub(1))?;
        match (0..chunk.rows().len()).rfind(|row| chunk.line(*row) <= Some(line.max(1))) {
            Some(index) => Ok(Some(At { chunk, index }.spot())),
            None => self.first(Way::Back),
        }
    }

    /// The nearest row that way with a finding of this severity.
    pub fn next_finding(&self, from: Spot, way: Way, severity: Severity) -> Reach<Spot> {
        let chunks = if way == Way::Forward { from.chunk..self.pages.len() } else { 0..from.chunk + 1 };
        let late = self.late.findings_in(way.beyond(from.offset)).filter(|finding| finding.severity == severity);
        let late = way.nearest(late.map(|finding| finding.offset), from.offset);
        let mut own = None;
        for index in way.along(chunks) {
            if index == from.chunk || self.pages.get(index).ok_or(Pending)?.findings[severity as usize] != 0 {
                let chunk = self.chunk(index)?;
                own = way.nearest(
                    chunk
                        .findings()
                        .iter()
                        .filter(|finding| finding.severity == severity)
                        .map(|finding| finding.offset),
                    from.offset,
                );
                if own.is_some() {
                    break;
                }
            }
        }
        match own.into_iter().chain(late).min_by_key(|offset| offset.abs_diff(from.offset)) {
            Some(offset) => self.spot_at(offset),
            None => self.nothing(),
        }
    }

    /// The worst finding in each of so many equal parts of the file.
    pub fn findings_by_part(&self, parts: usize) -> Vec<Option<Severity>> {
        let mut worst = vec![None; parts];
        let part = |offset: usize| (offset * parts / self.scanner.size().max(1)).min(parts.saturating_sub(1));
        let mut mark = |offset: usize, severity: Severity| {
            if let Some(worst) = worst.get_mut(part(offset)) {
                *worst = Some(severity.min(worst.unwrap_or(severity)));
            }
        };
        for (page, severity) in self.pages.iter().flat_map(|page| [(page, Severity::Error), (page, Severity::Warning)])
        {
            let (start, bits) = (page.entry.offset, page.findings[severity as usize]);
            let sixty_fourths = if part(start) == part(page.end) { 0..usize::from(bits != 0) } else { 0..64 };
            let is_marked = |bit: &usize| sixty_fourths.len() == 1 || bits >> bit & 1 == 1;
            sixty_fourths
                .clone()
                .filter(is_marked)
                .for_each(|bit| mark(start + (page.end - start) * (2 * bit + 1) / 128, severity));
        }
        self.late.findings_in(0..usize::MAX).for_each(|finding| mark(finding.offset, finding.severity));
        worst
    }

    /// The chunk in which a group starts (`Way::Back`) or ends, and its place among that chunk's instances.
    fn instance(&self, id: GroupId, way: Way) -> Reach<(Rc<Chunk>, usize)> {
        let is_after = |page: &Page| {
            if way == Way::Back { page.entry.started(id.group) >= id.number } else { page.entry.is_past(id) }
        };
        let chunk = self.chunk(self.pages.partition_point(|page| !is_after(page)).saturating_sub(1))?;
        match chunk
            .instances()
            .iter()
            .position(|instance| instance.id() == Some(id) && (way == Way::Back || instance.is_closed()))
        {
            Some(instance) => Ok(Some((chunk, instance))),
            None => self.nothing(),
        }
    }

    /// A group's first row.
    pub fn start_of(&self, id: GroupId) -> Reach<Spot> {
        let Some((chunk, instance)) = self.instance(id, Way::Back)? else { return Ok(None) };
        self.spot_at(chunk.start_of(instance))
    }

    /// A group's last row.
    pub fn end_of(&self, id: GroupId) -> Reach<Spot> {
        let Some((chunk, instance)) = self.instance(id, Way::Forward)? else { return Ok(None) };
        self.spot_at(chunk.rows().offset(chunk.rows_in(instance).end).saturating_sub(1))
    }

    /// How many instances of a group start at or before a row.
    pub fn started_by(&self, at: &At, group: usize) -> u64 {
        let started = at
            .chunk
            .instances()
            .iter()
            .enumerate()
            .take_while(|(instance, _)| at.chunk.rows_in(*instance).start <= at.index);
        started
            .filter_map(|(_, instance)| instance.id())
            .filter(|id| id.group == group)
            .last()
            .map_or(at.chunk.entry().started(group), |id| id.number)
    }

    /// The settled controls of one group that holds a row, or with `None` of the whole file.
    pub fn controls_of(&self, at: &At, scope: Option<GroupId>) -> Vec<Control> {
        at.chunk
            .controls()
            .iter()
            .chain(self.late.controls())
            .filter(|control| control.scope == scope)
            .take(self.scanner.limit)
            .cloned()
            .collect()
    }

    /// What the last trailer declares, read from the end of the file without waiting for the scan.
    pub fn last_trailer(&self) -> Vec<Control> {
        let chunks = (0..self.chunk_count()).rev().take(2).filter_map(|index| self.chunk(index).ok());
        let declared = |chunk: Rc<Chunk>| {
            let last = chunk.waiting().map(|control| control.offset).max()?;
            Some(chunk.waiting().filter(|control| control.offset == last).collect())
        };
        if self.layout().checks.iter().any(|check| check.waits) {
            chunks.into_iter().find_map(declared).unwrap_or_default()
        } else {
            Vec::new()
        }
    }
}
