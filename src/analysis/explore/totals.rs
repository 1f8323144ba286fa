//! The count of rows, and the sum of a number, for each value of a key. Always exact.

use std::hash::BuildHasher;
use std::ops::Range;

use anyhow::{Result, bail};
use foldhash::quality::FixedState;
use hashbrown::HashTable;

use super::sort::{Sorted, Sorter, write_key};
use super::spool::{Spool, number};
use super::{Direction, RowType, Selection, Sum, Watch, equality};
use crate::expr::{Expr, FieldRef};
use crate::layout::{Field, Index, Layout, Query};
use crate::limits;
use crate::record::{Kind, Row};
use crate::scan::Chunk;
use crate::value::text::{counted, grouped};
use crate::value::{Decimal, Value};

/// What to total by, and what to add up.
#[derive(Clone, Debug)]
pub struct Grouping {
    pub by: Query,
    pub sum: Option<Query>,
}

/// The rows that have one key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Total {
    /// A date is its ISO text here.
    pub key: Value<'static>,
    pub count: u64,
    pub sum: Sum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    Key,
    Count,
    Sum,
}

/// The totals in some order.
pub struct Ranking {
    sorted: Sorted,
    /// Bars show sums if that is the order, and counts otherwise.
    by_sum: bool,
    longest: f64,
}

impl Ranking {
    fn size(by_sum: bool, total: &Total) -> f64 {
        if by_sum { total.sum.total.map_or(0.0, |sum| sum.to_f64().abs()) } else { total.count as f64 }
    }

    /// The length of a total's bar, from 0 to 1.
    pub fn share(&self, total: &Total) -> f64 {
        Ranking::size(self.by_sum, total) / self.longest
    }
}

pub struct Totals {
    pub grouping: Grouping,
    /// How many keys there are.
    pub keys: u64,
    /// Over every key.
    pub all: Total,
    /// The types whose rows it covers, or none for all, each with its name and a filter for it.
    scope: Vec<(String, String)>,
    /// For each key, in the order first met: its count, its sum, and the key as [`write_tagged`] gives it.
    records: Spool,
}

const FIGURES: usize = 8 + Sum::BYTES;

/// A chunk's own totals.
#[derive(Default)]
struct Part {
    keys: Vec<u8>,
    shares: Vec<Share>,
}

struct Share {
    hash: u64,
    key: Range<usize>,
    count: u64,
    sum: Sum,
}

impl Totals {
    /// Unless the selection is of one type, it takes the types that have the fields named.
    pub fn new(selection: &Selection, grouping: Grouping, watch: &Watch) -> Result<Totals> {
        let layout = selection.layout();
        let types = match selection.only() {
            Some(only) => vec![only.clone()],
            None => grouping.subjects(layout).map(|record| RowType::whole(Kind::of(record))).collect(),
        };
        let scope = types.iter().filter(|of| !of.is_everything(layout)).map(|of| (of.name(layout), of.test(layout)));
        let mut totals = Totals {
            grouping: grouping.clone(),
            keys: 0,
            all: Total::default(),
            scope: scope.collect(),
            records: Spool::default(),
        };
        let mut slots = Slots::new(1 << 10)?;
        selection.reading([&grouping.by].into_iter().chain(&grouping.sum)).scan(
            "adding up",
            watch,
            |chunk, mut rows| {
                let kinds = chunk.rows().kinds();
                rows.retain(|row| types.is_empty() || types.iter().any(|of| of.kind == kinds[*row as usize]));
                Ok(grouping.add_up(chunk, &rows))
            },
            |_, part| {
                part.shares.iter().try_for_each(|share| totals.add(&mut slots, &part.keys[share.key.clone()], share))
            },
        )?;
        Ok(totals)
    }

    fn add(&mut self, slots: &mut Slots, key: &[u8], share: &Share) -> Result<()> {
        self.all.count += share.count;
        self.all.sum.merge(share.sum);
        let (slot, found) = slots.find(share.hash, |record| self.records.text_at(record + FIGURES).0 == key);
        let (record, mut sum) = match found {
            Some(record) => (record, Sum::load(&self.records[record + 8..])),
            None => (self.start(slots, slot, key, share.hash)?, Sum::default()),
        };
        let figures = &mut self.records[record..record + FIGURES];
        let count = number(&figures[..8]) + share.count;
        figures[..8].copy_from_slice(&count.to_be_bytes());
        sum.merge(share.sum);
        sum.store(&mut figures[8..]);
        Ok(())
    }

    fn start(&mut self, slots: &mut Slots, slot: usize, key: &[u8], hash: u64) -> Result<usize> {
        if self.keys >= limits::TOTALLED_KEYS {
            bail!(
                "`{}` has more than {} values, the most that can be totalled; filter the rows, or total by a part of it with substr",
                self.grouping.by.text,
                grouped(limits::TOTALLED_KEYS)
            );
        }
        let record = self.records.push(&[0; FIGURES])?;
        self.records.push_text(key)?;
        self.keys += 1;
        slots.fill(slot, hash, record);
        if 3 * self.keys as usize > 2 * slots.len() {
            *slots = slots.doubled()?;
        }
        Ok(record)
    }

    /// The total at an offset, and the offset of the next.
    fn at(&self, record: usize) -> (Total, usize) {
        let (key, next) = self.records.text_at(record + FIGURES);
        let figures = &self.records[record..];
        (Total { key: read_tagged(key), count: number(&figures[..8]), sum: Sum::load(&figures[8..]) }, next)
    }

    /// Ties stay in the order in which their keys first appear.
    pub fn rank(&self, rank: Rank, direction: Direction, watch: &Watch) -> Result<Ranking> {
        let (mut sorter, mut record, mut key) = (Sorter::default(), 0, Vec::new());
        let (by_sum, mut longest) = (rank == Rank::Sum, f64::MIN_POSITIVE);
        (watch.show)("sorting", 0.0);
        for _ in 0..self.keys {
            watch.check()?;
            let (total, next) = self.at(record);
            longest = longest.max(Ranking::size(by_sum, &total));
            let value = match rank {
                Rank::Key => total.key,
                Rank::Count => (total.count as i64).into(),
                Rank::Sum if total.sum.numbers == 0 => Value::Null,
                Rank::Sum => total.sum.total.into(),
            };
            key.clear();
            write_key(&value, direction, &mut key);
            sorter.push(&key, record as u64)?;
            record = next;
        }
        Ok(Ranking { sorted: sorter.finish(watch)?, by_sum, longest })
    }

    /// `12 values in 3,000 rows of sale`.
    pub fn summary(&self) -> String {
        let names = Vec::from_iter(self.scope.iter().map(|(name, _)| name.as_str())).join(", ");
        let of = if names.is_empty() { "" } else { " of " };
        format!("{} in {}{of}{names}", counted(self.keys, "value"), counted(self.all.count, "row"))
    }

    /// A filter that takes the rows of one total.
    pub fn test(&self, total: &Total) -> Option<String> {
        let key = (total.key != Value::Unreadable).then(|| equality(&self.grouping.by.text, &total.key))?;
        Some(match &Vec::from_iter(self.scope.iter().map(|(_, test)| test.as_str()))[..] {
            [] => key,
            [only] => format!("{only} and {key}"),
            several => format!("({}) and {key}", several.join(" or ")),
        })
    }

    /// The totals from a place in a ranking on.
    pub fn from(&self, ranking: &Ranking, place: u64) -> impl Iterator<Item = Total> {
        (place as usize..).map_while(|place| ranking.sorted.get(place)).map(|record| self.at(record as usize).0)
    }
}

impl Total {
    /// Its key for people.
    pub fn label(&self) -> String {
        match &self.key {
            Value::Null => "(blank)".into(),
            Value::Unreadable => "(unreadable)".into(),
            key => key.to_string(),
        }
    }
}

impl Grouping {
    /// The largest first: by sum if there is one.
    pub fn usual_rank(&self) -> Rank {
        if self.sum.is_some() { Rank::Sum } else { Rank::Count }
    }

    /// The types that have the fields which it adds up, or else those of its key. Rows of other types would
    /// add nothing, or add a parent's number again.
    fn subjects<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = usize> {
        let is_own = |part: &Expr| matches!(part, Expr::Field(FieldRef::Own(_)));
        let lead = self.sum.as_ref().filter(|sum| sum.any(is_own)).unwrap_or(&self.by);
        let owns = move |record: usize| lead.on(Some(record)).any(is_own);
        // In `sale.quantity * customer.discount`, the customer is only a parent.
        let is_parent = move |record: usize| {
            (0..layout.records.len()).any(|child| owns(child) && layout.parents_of(child).contains(&record))
                && lead
                    .any(|part| matches!(part, Expr::Field(FieldRef::Latest { record: named, .. }) if *named == record))
        };
        (0..layout.records.len()).filter(move |record| owns(*record) && !is_parent(*record))
    }

    /// Whether the rows of this type alone are worth totalling so: it has the fields, or counts by a parent's.
    pub fn suits(&self, layout: &Layout, of: &RowType) -> bool {
        let Some(own) = of.kind.record() else { return false };
        self.subjects(layout)
            .any(|record| record == own || self.sum.is_none() && layout.parents_of(own).contains(&record))
    }

    /// A repeated key counts once for each repetition. Otherwise a row counts once, with all that it holds to add.
    fn add_up(&self, chunk: &Chunk, rows: &[u32]) -> Part {
        let (mut part, mut known) = (Part::default(), HashTable::<usize>::new());
        let repeats = |query: &Query| {
            let records = chunk.layout().records.iter().enumerate();
            Vec::from_iter(records.map(|(number, record)| repeated_slot(query.on(Some(number)), &record.fields)))
        };
        let (by_repeats, sum_repeats) = (repeats(&self.by), self.sum.as_ref().map(repeats).unwrap_or_default());
        for row in rows.iter().map(|row| chunk.row(*row as usize)) {
            let record = row.kind().record();
            let [by_slot, sum_slot] = [&by_repeats, &sum_repeats].map(|slots| *slots.get(record?)?);
            each_repetition(&row, by_slot, Index::default(), |index| {
                let share = part.share_of(&row.eval_in(self.by.on(record), index), &mut known);
                share.count += 1;
                if let Some(sum) = &self.sum {
                    let add = |index| share.sum.add(&row.eval_in(sum.on(record), index), 1);
                    each_repetition(&row, sum_slot.filter(|_| by_slot.is_none()), index, add);
                }
            });
        }
        part
    }
}

/// The first repeated field that an expression reads.
fn repeated_slot(expr: &Expr, fields: &[Field]) -> Option<usize> {
    let mut repeated = fields.iter().filter(|field| !field.repeats.is_empty()).map(|field| field.slot);
    repeated.find(|slot| expr.any(|part| *part == Expr::Field(FieldRef::Own(*slot))))
}

#[inline]
fn each_repetition(row: &Row, slot: Option<usize>, otherwise: Index, mut visit: impl FnMut(Index)) {
    match slot {
        Some(slot) => row.cells().filter(|cell| row.field(cell).slot == slot).for_each(|cell| visit(cell.index)),
        None => visit(otherwise),
    }
}

impl Part {
    #[inline]
    fn share_of(&mut self, key: &Value, known: &mut HashTable<usize>) -> &mut Share {
        let Part { keys, shares } = self;
        let start = keys.len();
        write_tagged(key, keys);
        let hash = FixedState::default().hash_one(&keys[start..]);
        let found = known.find(hash, |share| keys[shares[*share].key.clone()] == keys[start..]).copied();
        if let Some(share) = found {
            keys.truncate(start);
            return &mut shares[share];
        }
        let share = shares.len();
        shares.push(Share { hash, key: start..keys.len(), count: 0, sum: Sum::default() });
        known.insert_unique(hash, share, |share| shares[*share].hash);
        &mut shares[share]
    }
}

/// Appends a value's sort and its text. Equal values give equal bytes.
#[inline]
pub(super) fn write_tagged(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => {}
        Value::Text(text) if text.trim().is_empty() => {}
        Value::Unreadable => out.push(b'?'),
        Value::Bool(truth) => out.push(u8::from(*truth)),
        Value::Number(number) => {
            out.push(b'#');
            number.trimmed_to(0).write(out);
        }
        Value::Text(_) | Value::Moment(_) => {
            out.push(b'"');
            value.write(out);
        }
    }
}

fn read_tagged(bytes: &[u8]) -> Value<'static> {
    match bytes {
        [] => Value::Null,
        [b'#', digits @ ..] => Decimal::parse(&String::from_utf8_lossy(digits)).into(),
        [b'"', text @ ..] => Value::Text(String::from_utf8_lossy(text).into_owned().into()),
        [truth @ (0 | 1)] => Value::Bool(*truth == 1),
        _ => Value::Unreadable,
    }
}

/// A hash table of records. A slot holds the top of a hash, and 1 more than a record's offset.
struct Slots(Spool);

impl Slots {
    const OFFSET_BITS: u32 = 37;

    fn new(count: usize) -> Result<Slots> {
        Spool::zeroed(8 * count).map(Slots)
    }

    fn len(&self) -> usize {
        self.0.len() / 8
    }

    /// The slot that has the record, or the empty one where it belongs.
    #[inline]
    fn find(&self, hash: u64, is_wanted: impl Fn(usize) -> bool) -> (usize, Option<usize>) {
        let slots = self.0.as_chunks().0;
        let mut slot = (hash >> (64 - slots.len().ilog2())) as usize;
        loop {
            let held = u64::from_le_bytes(slots[slot]);
            match Slots::record(held) {
                Some(record) if (held ^ hash) >> Slots::OFFSET_BITS != 0 || !is_wanted(record) => {}
                found => return (slot, found),
            }
            slot = (slot + 1) & (slots.len() - 1);
        }
    }

    fn record(held: u64) -> Option<usize> {
        ((held & ((1 << Slots::OFFSET_BITS) - 1)) as usize).checked_sub(1)
    }

    fn fill(&mut self, slot: usize, hash: u64, record: usize) {
        let held = hash >> Slots::OFFSET_BITS << Slots::OFFSET_BITS | (record as u64 + 1);
        self.0.as_chunks_mut().0[slot] = held.to_le_bytes();
    }

    fn doubled(&self) -> Result<Slots> {
        let mut larger = Slots::new(2 * self.len())?;
        for held in self.0.as_chunks().0.iter().map(|held| u64::from_le_bytes(*held)) {
            if let Some(record) = Slots::record(held) {
                larger.fill(larger.find(held, |_| false).0, held, record);
            }
        }
        Ok(larger)
    }
}

// The top of a hash must be enough to find its slot in the largest table.
const _: () = assert!(limits::TOTALLED_KEYS * 3 / 2 < 1 << (64 - Slots::OFFSET_BITS));
