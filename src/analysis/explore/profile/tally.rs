//! How often each value occurs: exactly while the values fit in memory, and by estimate after that.

use std::hash::BuildHasher;
use std::ops::{Range, RangeInclusive};

use foldhash::quality::FixedState;
use hashbrown::HashTable;

use crate::limits;

/// How many values a tally follows once it has had to forget some, as memory allows.
const FOLLOWED: RangeInclusive<usize> = 25..=2_000;
/// After that, a value that it does not know is taken up about once in so many occurrences.
const SAMPLING: u64 = 32;
/// The sketch has 2^13 registers, which gives a standard error of 1.15%.
const REGISTER_BITS: u32 = 13;

/// A value, and how often it occurs.
#[derive(Clone, Debug, PartialEq)]
pub struct Frequent {
    pub text: String,
    /// `text` is only its start.
    pub is_cut: bool,
    pub count: u64,
}

/// Values are told apart by this alone: among a million, two collide once in 30 million files.
#[inline]
pub fn hash(text: &[u8]) -> u64 {
    FixedState::default().hash_one(text)
}

#[derive(Clone)]
struct Entry {
    hash: u64,
    count: u64,
    /// The most occurrences that it can have had before it was taken up.
    missed: u64,
    text: Range<u32>,
}

/// Values with their counts, in which one may appear more than once.
#[derive(Default)]
pub struct Counts {
    entries: Vec<Entry>,
    texts: Vec<u8>,
}

impl Counts {
    pub fn reserve(&mut self, values: usize) {
        self.entries.reserve(values);
    }

    #[inline]
    pub fn push(&mut self, hash: u64, text: &[u8], count: u64) {
        self.push_entry(Entry { hash, count, missed: 0, text: 0..0 }, text);
    }

    /// One byte more than is shown tells that a text was cut.
    #[inline]
    fn push_entry(&mut self, entry: Entry, text: &[u8]) {
        let start = self.texts.len() as u32;
        self.texts.extend_from_slice(&text[..text.len().min(limits::PROFILED_BYTES + 1)]);
        self.entries.push(Entry { text: start..self.texts.len() as u32, ..entry });
    }

    #[inline]
    fn text(&self, entry: &Entry) -> &[u8] {
        &self.texts[entry.text.start as usize..entry.text.end as usize]
    }
}

#[derive(Default)]
pub struct Tally {
    pub counts: Counts,
    places: HashTable<u32>,
    sketch: Option<Sketch>,
}

/// What stands in for the values that were forgotten: a HyperLogLog.
struct Sketch {
    registers: Vec<u8>,
    /// The highest count that was forgotten.
    floor: u64,
    /// Occurrences of unknown values so far.
    passed: u64,
    followed: usize,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, hash: u64, text: &[u8], count: u64) {
        let entries = &mut self.counts.entries;
        if let Some(place) = self.places.find(hash, |place| entries[*place as usize].hash == hash) {
            entries[*place as usize].count += count;
            return;
        }
        let mut missed = 0;
        if let Some(sketch) = &mut self.sketch {
            sketch.add(hash);
            sketch.passed += count;
            // Values that come in a cycle must not always fall between two samples.
            if (hash ^ sketch.passed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) % SAMPLING >= count {
                return;
            }
            missed = sketch.floor;
        }
        self.insert(Entry { hash, count, missed, text: 0..0 }, text);
        if let Some(sketch) = self.sketch.as_ref().filter(|sketch| self.counts.entries.len() > 2 * sketch.followed) {
            self.forget(sketch.followed);
        }
    }

    fn insert(&mut self, entry: Entry, text: &[u8]) {
        let (hash, place) = (entry.hash, self.counts.entries.len() as u32);
        self.counts.push_entry(entry, text);
        self.places.insert_unique(hash, place, |place| self.counts.entries[*place as usize].hash);
    }

    pub fn merge(&mut self, counts: &Counts) {
        counts.entries.iter().for_each(|entry| self.add(entry.hash, counts.text(entry), entry.count));
    }

    pub fn bytes(&self) -> usize {
        let Counts { entries, texts } = &self.counts;
        let sketch = self.sketch.as_ref().map_or(0, |sketch| sketch.registers.len());
        sketch + entries.capacity() * size_of::<Entry>() + texts.capacity() + 5 * self.places.capacity()
    }

    /// Turns to estimates, or to fewer values, unless it has few already.
    pub fn shrink_towards(&mut self, bytes: usize) {
        let held = self.counts.entries.len();
        let followed = (held * bytes / (4 * self.bytes()).max(1)).clamp(*FOLLOWED.start(), *FOLLOWED.end());
        if held > 2 * followed {
            self.forget(followed);
        }
    }

    /// Keeps only so many values: those that may be the commonest.
    fn forget(&mut self, followed: usize) {
        let Tally { mut counts, sketch, .. } = std::mem::take(self);
        let mut sketch = sketch.unwrap_or_else(|| {
            let mut sketch = Sketch { registers: vec![0; 1 << REGISTER_BITS], floor: 0, passed: 0, followed };
            counts.entries.iter().for_each(|entry| sketch.add(entry.hash));
            sketch
        });
        let most = |entry: &Entry| entry.count + entry.missed;
        let first_lost = counts.entries.select_nth_unstable_by_key(followed, |entry| std::cmp::Reverse(most(entry))).1;
        (sketch.floor, sketch.followed) = (most(first_lost), followed);
        counts.entries[..followed].iter().for_each(|entry| self.insert(entry.clone(), counts.text(entry)));
        self.sketch = Some(sketch);
    }

    /// If not, the number of distinct values is an estimate, and each count is a lower bound.
    pub fn is_exact(&self) -> bool {
        self.sketch.is_none()
    }

    pub fn distinct(&self) -> u64 {
        self.sketch.as_ref().map_or(self.counts.entries.len() as u64, Sketch::estimate)
    }

    pub fn commonest(&self, most: usize) -> Vec<Frequent> {
        let mut entries = Vec::from_iter(&self.counts.entries);
        let order = |entry: &&Entry| (std::cmp::Reverse(entry.count), self.counts.text(entry));
        if entries.len() > most {
            entries.select_nth_unstable_by_key(most, order);
            entries.truncate(most);
        }
        entries.sort_unstable_by_key(order);
        let frequent = |entry: &Entry| {
            let text = self.counts.text(entry);
            let whole_characters = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            Frequent { text: whole_characters.into(), is_cut: text.len() > limits::PROFILED_BYTES, count: entry.count }
        };
        entries.into_iter().map(frequent).collect()
    }
}

impl Sketch {
    #[inline]
    fn add(&mut self, hash: u64) {
        // The tables use both ends of a hash, and similar texts leave traces in it.
        let hash = (hash ^ hash >> 31).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        let register = &mut self.registers[(hash >> (64 - REGISTER_BITS)) as usize];
        *register = (*register).max((hash << REGISTER_BITS).leading_zeros() as u8 + 1);
    }

    /// Empty registers are weighted as Ertl's estimator does, which needs no correction at small counts.
    fn estimate(&self) -> u64 {
        let size = self.registers.len() as f64;
        let empty = self.registers.iter().filter(|rank| **rank == 0).count() as f64 / size;
        let for_empty = empty + (1..30).map(|step| empty.powi(1 << step) * 2f64.powi(step - 1)).sum::<f64>();
        let filled = self.registers.iter().filter(|rank| **rank > 0).map(|rank| 0.5f64.powi((*rank).into()));
        (size * size / (2.0 * std::f64::consts::LN_2 * (size * for_empty + filled.sum::<f64>()))) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_forgetting_it_still_finds_a_late_favourite_and_estimates_the_rest() {
        let mut tally = Tally::default();
        for number in 0..200_000u64 {
            let text = if number > 150_000 && number % 50 == 0 { "late".into() } else { number.to_string() };
            tally.add(hash(text.as_bytes()), text.as_bytes(), 1);
            if number == 5_000 {
                assert_eq!((tally.is_exact(), tally.distinct()), (true, 5_001));
                tally.forget(2_000);
                assert!(tally.distinct().abs_diff(5_001) < 150, "{}", tally.distinct());
            }
        }
        let favourite = &tally.commonest(1)[0];
        assert!(favourite.text == "late" && (800..1000).contains(&favourite.count), "{favourite:?}");
        assert!(!tally.is_exact() && tally.distinct().abs_diff(199_002) < 6_000, "{}", tally.distinct());
    }
}
