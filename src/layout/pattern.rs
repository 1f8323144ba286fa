//! A group's pattern, from its text to a state machine over records and groups.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use winnow::ascii::{dec_uint, multispace0};
use winnow::combinator::{alt, cut_err, delimited, opt, preceded, repeat, separated, terminated};
use winnow::token::{take_till, take_while};
use winnow::{LocatingSlice, ModalResult, Parser};

use crate::expr::Mistake;
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    Record(usize),
    Group(usize),
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Name(String, Range<usize>),
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
    /// At least so many, and at most so many if there is a most.
    Repeat(Box<Pattern>, usize, Option<usize>),
}

type Input<'a> = LocatingSlice<&'a str>;

fn choice(input: &mut Input) -> ModalResult<Pattern> {
    let sequence = terminated(repeat(1.., preceded(multispace0, item)), multispace0).map(Pattern::Sequence);
    separated(1.., cut_err(sequence), '|').map(Pattern::Choice).parse_next(input)
}

fn item(input: &mut Input) -> ModalResult<Pattern> {
    let name = alt((
        take_while(1.., |c: char| c.is_alphanumeric() || c == '_' || c == '-'),
        delimited('`', take_till(1.., '`'), '`'),
    ));
    let name = name.with_span().map(|(name, span): (&str, _)| Pattern::Name(name.into(), span));
    let item = alt((name, delimited('(', choice, cut_err(')')))).parse_next(input)?;
    let bounds = (dec_uint, opt(preceded((',', multispace0), opt(dec_uint))))
        .map(|(least, most)| (least, most.unwrap_or(Some(least))));
    let bounds =
        bounds.verify(|(least, most): &(usize, Option<usize>)| most.is_none_or(|most| most >= (*least).max(1)));
    let times = opt(alt((
        '?'.value((0, Some(1))),
        '*'.value((0, None)),
        '+'.value((1, None)),
        preceded('{', cut_err(terminated(bounds, '}'))),
    )))
    .parse_next(input)?;
    Ok(match times {
        Some((least, most)) => Pattern::Repeat(Box::new(item), least, most),
        None => item,
    })
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Pattern, Mistake> {
        let whole = 0..text.len();
        let mut depths = text.bytes().scan(0usize, |depth, byte| {
            *depth = (*depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
            Some(*depth)
        });
        if depths.any(|depth| depth > limits::EXPRESSION_DEPTH) {
            return Err(Mistake::new(&whole, format!("a pattern may nest {} deep at most", limits::EXPRESSION_DEPTH)));
        }
        let pattern = choice.parse(LocatingSlice::new(text)).map_err(|error| {
            Mistake::new(&error.char_span(), "cannot read the pattern here").remedy(
                "write names in order, with (a | b), ?, *, + or {m,n}, as in \"header (debit | credit)+ trailer\"",
            )
        })?;
        if pattern.size() > limits::PATTERN_ITEMS {
            return Err(Mistake::new(
                &whole,
                format!("a pattern may hold {} items at most, with {{m,n}} written out", limits::PATTERN_ITEMS),
            )
            .remedy("use + or *, and a rule on count()"));
        }
        Ok(pattern)
    }

    fn size(&self) -> usize {
        match self {
            Pattern::Name(..) => 1,
            Pattern::Sequence(parts) | Pattern::Choice(parts) => {
                parts.iter().fold(0, |sum, part| part.size().saturating_add(sum))
            }
            Pattern::Repeat(part, least, most) => part.size().saturating_mul(most.unwrap_or(*least).max(1)),
        }
    }

    /// Each name in it, with its place in the text.
    pub fn names(&self) -> Vec<(&str, &Range<usize>)> {
        match self {
            Pattern::Name(name, span) => vec![(name, span)],
            Pattern::Sequence(parts) | Pattern::Choice(parts) => parts.iter().flat_map(Pattern::names).collect(),
            Pattern::Repeat(part, ..) => part.names(),
        }
    }

    /// How many of something it can hold, up to 2, given how many each name holds.
    pub fn most(&self, in_name: &impl Fn(&str) -> usize) -> usize {
        match self {
            Pattern::Name(name, _) => in_name(name),
            Pattern::Sequence(parts) => parts.iter().map(|part| part.most(in_name)).sum(),
            Pattern::Choice(parts) => parts.iter().map(|part| part.most(in_name)).max().unwrap_or(0),
            Pattern::Repeat(part, _, most) => part.most(in_name) * most.unwrap_or(2).min(2),
        }
        .min(2)
    }

    /// Whether it must end with a name that `closes`, which is told if that name may repeat.
    pub fn ends_with(
        &self,
        repeats: bool,
        passed_over: &impl Fn(&str) -> bool,
        closes: &impl Fn(&str, bool) -> bool,
    ) -> bool {
        match self {
            Pattern::Name(name, _) => closes(name, repeats),
            Pattern::Sequence(parts) => parts
                .iter()
                .rfind(|part| !part.names().iter().all(|(name, _)| passed_over(name)))
                .is_some_and(|last| last.ends_with(repeats, passed_over, closes)),
            Pattern::Choice(parts) => parts.iter().all(|part| part.ends_with(repeats, passed_over, closes)),
            Pattern::Repeat(part, least, most) => {
                *least > 0 && part.ends_with(repeats || *most != Some(1), passed_over, closes)
            }
        }
    }
}

/// A deterministic machine for one pattern. It starts in state 0.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// For each state, the symbols that it takes and the states that they lead to.
    pub edges: Vec<Vec<(Symbol, usize)>>,
    pub complete: Vec<bool>,
}

/// Glushkov's construction: a position for each name, and the positions that can follow it.
struct Positions<'a> {
    /// Gives a name's symbol, and whether that can be empty.
    resolve: &'a dyn Fn(&str) -> (Symbol, bool),
    symbols: Vec<Symbol>,
    follow: Vec<BTreeSet<usize>>,
    links: usize,
}

#[derive(Default)]
struct Fragment {
    first: Vec<usize>,
    last: Vec<usize>,
    can_be_empty: bool,
}

impl Positions<'_> {
    fn link(&mut self, from: &[usize], to: &[usize]) -> Option<()> {
        self.links += from.len() * to.len();
        (self.links <= limits::TRANSITIONS).then(|| from.iter().for_each(|position| self.follow[*position].extend(to)))
    }

    fn add(&mut self, pattern: &Pattern) -> Option<Fragment> {
        let mut whole = Fragment::default();
        match pattern {
            Pattern::Name(name, _) => {
                let (symbol, can_be_empty) = (self.resolve)(name);
                whole = Fragment { first: vec![self.symbols.len()], last: vec![self.symbols.len()], can_be_empty };
                self.symbols.push(symbol);
                self.follow.push(BTreeSet::new());
            }
            Pattern::Choice(parts) => {
                for part in parts {
                    let part = self.add(part)?;
                    whole.first.extend(part.first);
                    whole.last.extend(part.last);
                    whole.can_be_empty |= part.can_be_empty;
                }
            }
            Pattern::Sequence(parts) => {
                whole.can_be_empty = true;
                for part in parts {
                    let part = self.add(part)?;
                    self.link(&whole.last, &part.first)?;
                    if whole.can_be_empty {
                        whole.first.extend(part.first);
                    }
                    if !part.can_be_empty {
                        (whole.last, whole.can_be_empty) = (Vec::new(), false);
                    }
                    whole.last.extend(part.last);
                }
            }
            Pattern::Repeat(part, least, most) => {
                let mut copy = self.add(part)?;
                let least = if copy.can_be_empty { 0 } else { *least };
                (whole.first, whole.can_be_empty) = (copy.first.clone(), least == 0);
                for count in 1..most.unwrap_or(least) {
                    let next = self.add(part)?;
                    self.link(&copy.last, &next.first)?;
                    if count >= least {
                        whole.last.extend(copy.last);
                    }
                    copy = next;
                }
                if most.is_none() {
                    self.link(&copy.last, &copy.first)?;
                }
                whole.last.extend(copy.last);
            }
        }
        Some(whole)
    }
}

/// From each state of a machine, the shortest way to a goal: the next symbol to leave out, and where that leads.
pub struct Route(Vec<Option<Option<(Symbol, usize)>>>);

impl Route {
    /// The symbols left out on the way from `state`, and the state reached.
    pub fn from(&self, mut state: usize) -> Option<(Vec<Symbol>, usize)> {
        let mut left_out = Vec::new();
        while let Some((symbol, next)) = self.0[state]? {
            // Several of one item left out are one fault.
            if left_out.last() != Some(&symbol) {
                left_out.push(symbol);
            }
            state = next;
        }
        Some((left_out, state))
    }
}

impl Machine {
    /// `None` if it would be too large.
    pub fn new(pattern: &Pattern, resolve: &dyn Fn(&str) -> (Symbol, bool)) -> Option<Machine> {
        let mut positions = Positions { resolve, symbols: Vec::new(), follow: Vec::new(), links: 0 };
        let whole = positions.add(pattern)?;
        let last = BTreeSet::from_iter(whole.last);
        // A state is what may come next and whether the pattern may end, so `(a | b | c)*` is one state.
        let mut states = IndexSet::from([(BTreeSet::from_iter(whole.first), whole.can_be_empty)]);
        let (mut machine, mut work) = (Machine::default(), 0);
        while let Some((next, complete)) = states.get_index(machine.edges.len()).cloned() {
            let mut targets: IndexMap<Symbol, (BTreeSet<usize>, bool)> = IndexMap::new();
            for position in next {
                let target = targets.entry(positions.symbols[position]).or_default();
                target.0.extend(&positions.follow[position]);
                target.1 |= last.contains(&position);
                work += 1 + positions.follow[position].len();
            }
            if work > 4 * limits::TRANSITIONS {
                return None;
            }
            machine
                .edges
                .push(targets.into_iter().map(|(symbol, target)| (symbol, states.insert_full(target).0)).collect());
            machine.complete.push(complete);
        }
        Some(machine)
    }

    pub fn route(&self, is_goal: impl Fn(usize) -> bool) -> Route {
        let states = 0..self.edges.len();
        let mut route: Vec<_> = states.clone().map(|state| is_goal(state).then_some(None)).collect();
        let mut queue: VecDeque<usize> = states.clone().filter(|state| route[*state].is_some()).collect();
        let mut arrivals = vec![Vec::new(); route.len()];
        for state in states.filter(|state| route[*state].is_none()) {
            self.edges[state].iter().for_each(|(symbol, next)| arrivals[*next].push((state, *symbol)));
        }
        while let Some(next) = queue.pop_front() {
            for (state, symbol) in &arrivals[next] {
                if route[*state].is_none() {
                    route[*state] = Some(Some((*symbol, next)));
                    queue.push_back(*state);
                }
            }
        }
        Route(route)
    }
}
