//! The rows that a filter or a search picks out, found in the background.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Document, Job, Pending, Reach, Spot, Way};
use crate::scan::{Chunk, Filter, Scanner};

/// A chunk with at most this many rows picked lists them, so that stepping through need not read it.
const LISTED: usize = 32;
const CACHED_CHUNKS: usize = 8;

enum Picked {
    Few(Box<[usize]>),
    Many(usize),
}

pub struct Selection {
    pub filter: Filter,
    /// How many rows are picked so far.
    pub count: u64,
    pub failure: Option<String>,
    /// `None` until it can start.
    sweep: Option<Job<()>>,
    feed: Arc<Mutex<Vec<Picked>>>,
    /// By chunk.
    picked: Vec<Picked>,
    /// The offsets in chunks that have many, or that the sweep has not reached.
    cache: RefCell<VecDeque<(usize, Rc<[usize]>)>>,
}

fn offsets(filter: &Filter, chunk: &Chunk, rows: &mut Vec<u32>) -> impl ExactSizeIterator<Item = usize> {
    rows.clear();
    filter.select(chunk, rows);
    rows.iter().map(|row| chunk.rows().offset(*row as usize))
}

impl Selection {
    pub fn new(filter: Filter, document: &Document) -> Selection {
        let mut selection = Selection {
            filter,
            count: 0,
            failure: None,
            sweep: None,
            feed: Arc::default(),
            picked: Vec::new(),
            cache: RefCell::default(),
        };
        selection.refresh(document);
        selection
    }

    pub fn is_busy(&self) -> bool {
        self.sweep.as_ref().is_none_or(Job::is_running)
    }

    /// Takes in what the sweep has done. Tells whether it was busy.
    pub fn refresh(&mut self, document: &Document) -> bool {
        let was_busy = self.is_busy();
        match &mut self.sweep {
            // A row's status is final only when the scan has ended.
            None if self.filter.query.reads_status() && document.is_scanning() => {}
            None => self.start(document),
            Some(sweep) => {
                self.failure =
                    sweep.poll().and_then(Result::err).map(|error| format!("{error:#}")).or(self.failure.take())
            }
        }
        for picked in self.feed.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
            self.count += match &picked {
                Picked::Few(offsets) => offsets.len(),
                Picked::Many(count) => *count,
            } as u64;
            self.picked.push(picked);
        }
        if document.is_scanning() || was_busy {
            self.cache.get_mut().clear();
        }
        was_busy
    }

    fn start(&mut self, document: &Document) {
        let (filter, feed) = (self.filter.clone(), self.feed.clone());
        let scanner = Scanner {
            depth: filter.query.depth(),
            late: filter.query.reads_status().then(|| document.late().clone()),
            ..document.scanner.clone()
        }
        .for_text_of(&filter);
        self.sweep = Some(Job::spawn(move |work| {
            let pick = |chunk: &Chunk, (rows, picked): &mut (Vec<u32>, Option<Picked>)| {
                let offsets = offsets(&filter, chunk, rows);
                *picked = Some(if offsets.len() <= LISTED {
                    Picked::Few(offsets.collect())
                } else {
                    Picked::Many(offsets.len())
                });
                Ok(())
            };
            let summary = work.scanner(&scanner).run(pick, |_, (_, picked), _| {
                feed.lock().unwrap_or_else(PoisonError::into_inner).extend(picked.take());
                Ok(())
            });
            summary.map(drop)
        }));
    }

    fn offsets_in(&self, index: usize, document: &Document) -> Result<Rc<[usize]>, Pending> {
        if let Some(Picked::Few(offsets)) = self.picked.get(index) {
            return Ok(offsets[..].into());
        }
        let mut cache = self.cache.borrow_mut();
        if let Some((_, offsets)) = cache.iter().find(|(known, _)| *known == index) {
            return Ok(offsets.clone());
        }
        let found: Rc<[usize]> = offsets(&self.filter, &*document.chunk(index)?, &mut Vec::new()).collect();
        cache.truncate(CACHED_CHUNKS);
        cache.push_front((index, found.clone()));
        Ok(found)
    }

    /// The nearest picked row that way from a spot, or with `None` from the file's edge.
    pub fn next(&self, from: Option<Spot>, way: Way, document: &Document) -> Reach<Spot> {
        let count = if self.is_busy() { document.chunk_count() } else { self.picked.len() };
        let chunks =
            from.map_or(
                0..count,
                |from| if way == Way::Forward { from.chunk..count } else { 0..count.min(from.chunk + 1) },
            );
        for (tried, chunk) in way
            .along(chunks)
            .enumerate()
            .filter(|(_, chunk)| !matches!(self.picked.get(*chunk), Some(Picked::Few(offsets)) if offsets.is_empty()))
        {
            // Ahead of the sweep, only the chunks at hand are looked through.
            if chunk >= self.picked.len() && tried > 1 {
                return Err(Pending);
            }
            let offsets = self.offsets_in(chunk, document)?;
            let place = match way {
                Way::Forward => Some(from.map_or(0, |from| offsets.partition_point(|offset| *offset <= from.offset))),
                Way::Back => from
                    .map_or(offsets.len(), |from| offsets.partition_point(|offset| *offset < from.offset))
                    .checked_sub(1),
            };
            if let Some(offset) = place.and_then(|place| offsets.get(place)) {
                return Ok(Some(Spot { chunk, offset: *offset }));
            }
        }
        Ok(None)
    }

    pub fn holds(&self, spot: Spot, document: &Document) -> bool {
        self.offsets_in(spot.chunk, document).is_ok_and(|offsets| offsets.binary_search(&spot.offset).is_ok())
    }
}
