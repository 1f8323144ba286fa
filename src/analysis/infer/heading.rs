//! What stands above the rows of a plain table: title lines, comments, and a row of column names.

use std::ops::Range;

use super::fields::NULLS;
use super::printed;
use super::sample::{Class, Line, spread};
use super::tally::{commonest, share, tally};

const MOST_TITLES: usize = 50;
/// Words that name a column far more often than they fill one.
const NAMING_WORDS: [&str; 24] = [
    "id",
    "name",
    "first",
    "last",
    "firstname",
    "lastname",
    "surname",
    "code",
    "type",
    "key",
    "value",
    "date",
    "city",
    "country",
    "state",
    "address",
    "email",
    "phone",
    "title",
    "description",
    "status",
    "category",
    "comment",
    "note",
];

/// Last words of a name that say that its digits are no quantity and no date.
const ID_WORDS: [&str; 8] = ["id", "no", "nr", "num", "number", "code", "ref", "account"];

#[derive(Default)]
pub struct Heading {
    /// How many of the first rows are titles.
    pub titles: usize,
    /// The evidence that the row after them names the columns.
    pub names: Option<String>,
    /// In fixed width, the fields that those names stand over.
    pub columns: Option<super::Spans>,
}

pub fn guess(lines: &[Line]) -> Heading {
    match commonest(lines.iter().map(Line::size).filter(|size| *size > 1)) {
        Some((size, _)) if lines[0].is_delimited() => above_columns(lines, size),
        Some(_) => printed::heading(lines).unwrap_or_else(|| above_positions(lines)),
        None => Heading {
            titles: 0,
            columns: None,
            names: lines
                .split_first()
                .filter(|(head, _)| head.is_delimited())
                .and_then(|(head, body)| column_names(head, body)),
        },
    }
}

pub fn words(name: &str) -> impl DoubleEndedIterator<Item = String> {
    name.split(|found: char| !found.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

pub fn names_an_id(name: &str) -> bool {
    name.ends_with("Id")
        || name.ends_with("ID")
        || words(name).next_back().is_some_and(|word| ID_WORDS.contains(&&*word))
}

fn filled(line: &Line) -> usize {
    line.classes.iter().filter(|class| **class != Class::Blank).count()
}

fn above_columns(lines: &[Line], size: usize) -> Heading {
    let usual = commonest(spread(lines, 500).map(filled).filter(|filled| *filled > 1)).map_or(1, |(filled, _)| filled);
    let is_title = |line: &&Line| {
        let is_sparse = 2 * filled(line) <= usual || line.size() < size && filled(line) <= 2 && usual > 2;
        let recurs = || spread(lines, 500).filter(|other| other.raw(&(0..1)) == line.raw(&(0..1))).nth(2).is_some();
        is_sparse
            && usual > 1
            && (filled(line) == 0 || line.size() != size || line.raw(&(0..1)).is_empty() || !recurs())
            || line.text.starts_with('#') && line.size() != size
    };
    let most = lines.iter().take(MOST_TITLES.min(lines.len() - 1)).take_while(is_title).count();
    // Names may leave columns unnamed, and so look like a title themselves.
    let named = (0..=most).rev().find_map(|titles| {
        let is_full = titles == most || lines[titles].size() == size && filled(&lines[titles]) + 1 >= size;
        Some(Heading {
            columns: None,
            titles,
            names: Some(column_names(&lines[titles], &lines[titles + 1..]).filter(|_| is_full)?),
        })
    });
    // With no names below it, a sparse row is data unless it is a sentence with no columns.
    let is_sentence = |line: &&Line| line.size() == 1 && line.text.contains([' ', '#']);
    named.unwrap_or_else(|| Heading {
        columns: None,
        titles: lines[..most].iter().take_while(is_sentence).count(),
        names: None,
    })
}

fn is_naming(name: &str) -> bool {
    words(name).any(|word| NAMING_WORDS.contains(&&*word))
}

/// As a person's is written.
fn is_full_name(text: &str) -> bool {
    let is_capitalised = |word: &str| word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
    text.contains(' ') && text.split(' ').all(is_capitalised)
}

/// The evidence that a row names the columns of those below it.
pub fn column_names(head: &Line, body: &[Line]) -> Option<String> {
    // Where files are stacked, the names come again.
    let body: Vec<&Line> = spread(body, 500).filter(|line| !line.is_like(head)).collect();
    let year = |line: &Line, column: usize| {
        line.raw(&(column..column + 1)).parse::<i32>().ok().filter(|year| (1900..2100).contains(year))
    };
    let (mut unlike, mut like, mut recurs, mut apart, mut naming, mut people) = (0, 0, 0, 0, 0, 0);
    for (column, name) in head.columns().enumerate().filter(|(_, name)| !name.is_empty()) {
        let values = tally(body.iter().map(|line| line.raw(&(column..column + 1))).filter(|value| !value.is_empty()));
        let classes = || body.iter().map(|line| line.class(column)).filter(|class| *class != Class::Blank);
        let below = |test: &dyn Fn(&str) -> bool| share(values.keys(), |value| test(value));
        let has_digits = |text: &str| text.contains(|found: char| found.is_ascii_digit() || found == '@');
        let is_year = year(head, column).is_some();
        let is_in_run = || {
            let others = [column.saturating_sub(1), column + 1].map(|other| year(head, other));
            let step = if (0..head.size()).filter_map(|column| year(head, column)).nth(2).is_some() { 10 } else { 1 };
            year(head, column)
                .is_some_and(|own| others.iter().flatten().any(|other| (1..=step).contains(&other.abs_diff(own))))
        };
        match head.class(column) {
            _ if NULLS.contains(&name) => continue,
            Class::Letter if share(classes(), |class| class != Class::Letter) >= 0.5 => unlike += 1,
            Class::Letter if values.contains_key(name) => recurs += 1,
            Class::Letter if !has_digits(name) && below(&has_digits) > 0.9 => unlike += 1,
            Class::Letter => {
                let lengths = tally(values.keys().map(|value| value.len()));
                let is_other_length = lengths.len() == 1 && values.len() > 2 && !lengths.contains_key(&name.len());
                // A row of data has a new value about as often as values come only once.
                let is_closed =
                    body.len() >= 8 && values.values().filter(|count| **count == 1).count() <= body.len() / 50;
                apart += usize::from(is_other_length || is_closed && 3 * values.len() <= body.len());
                people += usize::from(is_full_name(name) && below(&is_full_name) > 0.8 && !is_naming(name));
            }
            Class::Mark if name.len() >= 6 && share(classes(), |class| class == Class::Digit) > 0.9 => unlike += 1,
            _ if is_in_run() && share(&body, |line| year(line, column).is_some()) < 0.5 => unlike += 1,
            _ if is_year && below(&|value| value.len() == 4 && !value.contains('.')) < 0.5 => {}
            _ => like += 1,
        }
        let is_joined = |text: &str| text.contains('_') && !text.contains(['@', '/', '.']);
        naming += usize::from(name.len() < 30 && (is_naming(name) || is_joined(name) && below(&is_joined) < 0.3));
    }
    let is_in_own_case = |case: fn(&str) -> String| {
        let is_in_case = |line: &Line| line.text == case(&line.text);
        head.size() > 1
            && filled(head) == head.size()
            && is_in_case(head)
            && !body.is_empty()
            && !body.iter().any(|line| is_in_case(line))
    };
    match () {
        // One row's `NA` over a column of numbers is no name, when its other values are like those below.
        _ if unlike > like + recurs => {
            Some(format!("the first row has words above {unlike} of the columns of numbers, dates or codes"))
        }
        _ if like > 0 => None,
        _ if 3 * naming >= head.size() && recurs <= naming / 2 => {
            Some("the first row's words are usual names of columns".into())
        }
        _ if [str::to_uppercase, str::to_lowercase].into_iter().any(is_in_own_case) => {
            Some("the first row is all in one letter case, and those below are not".into())
        }
        _ if recurs == 0 && apart > people => {
            Some("the first row's values never come again, though those below do".into())
        }
        _ => None,
    }
}

/// Titles are the first rows that have no digit where the rest have, and whose place no record's code takes.
fn above_positions(lines: &[Line]) -> Heading {
    let body: Vec<&Line> = spread(&lines[lines.len().min(MOST_TITLES) / 4..], 300).collect();
    let size = commonest(body.iter().map(|line| line.size())).map_or(0, |(size, _)| size);
    let digits: Vec<usize> =
        (0..size.min(400)).filter(|at| share(&body, |line| line.class(*at) == Class::Digit) > 0.8).collect();
    let starts_word =
        |line: &Line, at: usize| line.class(at) == Class::Letter && (at == 0 || line.class(at - 1) == Class::Blank);
    let starts = Vec::from_iter((0..size.min(400)).filter(|at| share(&body, |line| starts_word(line, *at)) > 0.8));
    // A row whose numbers are blank still has its words where the others have theirs, and nowhere else.
    let is_row = |line: &Line| {
        let is_usual =
            |at: usize| line.class(at) == Class::Blank || body.iter().any(|other| other.class(at) == line.class(at));
        let is_laid_out = starts.len() > 1 || line.size() == size && !starts.is_empty();
        is_laid_out && starts.iter().all(|at| starts_word(line, *at)) && (0..line.size().min(400)).all(is_usual)
    };
    let is_title = |line: &&Line| {
        !is_row(line)
            && share(&digits, |at| line.class(*at) == Class::Digit) < 0.25
            && share(&line.classes, |class| *class == Class::Digit) < 0.4
    };
    let above = lines.iter().take(MOST_TITLES.min(lines.len() / 3)).take_while(is_title).count();
    let last = above.checked_sub(1).map(|last| &lines[last]).filter(|_| digits.len() >= 2);
    match last {
        Some(last)
            if !last.classes.contains(&Class::Digit)
                && last.classes.contains(&Class::Letter)
                && 2 * last.size() > size =>
        {
            Heading { columns: None, titles: above - 1, names: Some("the first row has words above the digits".into()) }
        }
        Some(_) => Heading { columns: None, titles: above, names: None },
        None => Heading::default(),
    }
}

/// The words of a fixed-width row of names that stand over a field.
pub fn name_over(names: &Line, span: &Range<usize>) -> Option<String> {
    let is_edge = |at: usize| at == 0 || names.class(at - 1) == Class::Blank || names.class(at) == Class::Blank;
    let name = names.value(span);
    (is_edge(span.start) && is_edge(span.end) && !name.is_empty() && !name.contains(char::is_control))
        .then(|| name.into())
}
