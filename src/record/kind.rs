//! What a row is.

use crate::layout::Automaton;

/// A row's record type, or what it is instead. It is also the automaton's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kind(u16);

impl Kind {
    /// A record that no type matches.
    pub const UNKNOWN: Kind = Kind(Automaton::UNKNOWN as u16);
    /// More columns for the record above.
    pub const CONTINUATION: Kind = Kind(1);
    /// The row of column names.
    pub const HEADER: Kind = Kind(2);
    /// An empty line, or padding after the last record.
    pub const BLANK: Kind = Kind(3);
    /// A skipped line or a comment.
    pub const NOTE: Kind = Kind(4);
    /// Its type depends on the rows before it, and the scan has not settled it yet.
    pub const UNDECIDED: Kind = Kind(5);

    #[inline]
    pub fn of(record: usize) -> Kind {
        Kind((Automaton::FIRST_RECORD + record) as u16)
    }

    #[inline]
    pub fn record(self) -> Option<usize> {
        self.index().checked_sub(Automaton::FIRST_RECORD)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Whether it is passed over as if it were not there.
    #[inline]
    pub fn is_gap(self) -> bool {
        matches!(self, Kind::BLANK | Kind::NOTE)
    }

    /// Whether it is data: a record of any type or none, apart from the row of column names.
    #[inline]
    pub fn is_data(self) -> bool {
        !matches!(self, Kind::HEADER | Kind::BLANK | Kind::NOTE)
    }
}
