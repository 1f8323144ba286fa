//! What stands above the rows of a plain table: title lines, comments, and a row of column names.

use std::ops::Range;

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

#[derive(Default)]
pub struct Heading {
    /// How many of the first rows are titles.
    pub titles: usize,
    /// The evidence that the row after them names the columns.
    pub names: Option<String>,
}

pub fn guess(lines: &[Line]) -> Heading {
    let Some((size, _)) = commonest(lines.iter().map(Line::size).filter(|size| *size > 1)) else {
        return Heading::default();
    };
    if lines[0].is_delimited() { above_columns(lines, size) } else { above_positions(lines) }
}

fn filled(line: &Line) -> usize {
    line.classes.iter().filter(|class| **class != Class::Blank).count()
}

fn above_columns(lines: &[Line], size: usize) -> Heading {
    let usual = commonest(spread(lines, 500).map(filled).filter(|filled| *filled > 1)).map_or(1, |(filled, _)| filled);
    let is_title = |line: &&Line| {
        let is_sparse = 2 * filled(line) <= usual || line.size() < size && filled(line) <= 2 && usual > 2;
        is_sparse && usual > 1 || line.text.starts_with('#') && line.size() != size
    };
    let most = lines.iter().take(MOST_TITLES.min(lines.len() - 1)).take_while(is_title).count();
    // Names may leave columns unnamed, and so look like a title themselves.
    let named = (0..=most).rev().find_map(|titles| {
        let is_full = titles == most || lines[titles].size() == size && filled(&lines[titles]) + 1 >= size;
        Some(Heading { titles, names: Some(column_names(&lines[titles], &lines[titles + 1..]).filter(|_| is_full)?) })
    });
    // With no names below it, a sparse row is data unless it is a sentence with no columns.
    let is_sentence = |line: &&Line| line.size() == 1 && line.text.contains([' ', '#']);
    named.unwrap_or_else(|| Heading { titles: lines[..most].iter().take_while(is_sentence).count(), names: None })
}

/// The evidence that a row names the columns of those below it.
fn column_names(head: &Line, body: &[Line]) -> Option<String> {
    let body: Vec<&Line> = spread(body, 500).collect();
    let (mut unlike, mut like, mut recurs, mut apart) = (0, 0, 0, 0);
    for (column, name) in head.columns().enumerate().filter(|(_, name)| !name.is_empty()) {
        let values = tally(body.iter().map(|line| line.raw(&(column..column + 1))).filter(|value| !value.is_empty()));
        let classes = body.iter().map(|line| line.class(column)).filter(|class| *class != Class::Blank);
        let has_digits = |text: &str| text.contains(|found: char| found.is_ascii_digit() || found == '@');
        let is_year = name.len() == 4 && (name.starts_with("19") || name.starts_with("20"));
        match head.class(column) {
            Class::Letter if share(classes, |class| class != Class::Letter) >= 0.5 => unlike += 1,
            Class::Letter if values.contains_key(name) => recurs += 1,
            Class::Letter if !has_digits(name) && share(values.keys(), |value| has_digits(value)) > 0.9 => unlike += 1,
            Class::Letter => {
                let lengths = tally(values.keys().map(|value| value.len()));
                let is_other_length = lengths.len() == 1 && values.len() > 2 && !lengths.contains_key(&name.len());
                apart += usize::from(is_other_length || body.len() >= 8 && 3 * values.len() <= body.len());
            }
            _ if is_year && share(values.keys(), |value| value.len() == 4 && !value.contains('.')) < 0.5 => {}
            _ => like += 1,
        }
    }
    let is_naming = |name: &str| {
        name.contains('_') && !name.contains(['@', '/', '.'])
            || name
                .split(|found: char| !found.is_alphabetic())
                .any(|word| NAMING_WORDS.contains(&&*word.to_lowercase()))
    };
    let naming = head.columns().filter(|name| is_naming(name) && name.len() < 30).count();
    match () {
        // One row's `NA` over a column of numbers is no name, when its other values are like those below.
        _ if unlike > like + recurs => {
            Some(format!("the first row has words above {unlike} of the columns of numbers, dates or codes"))
        }
        _ if like > 0 => None,
        _ if 3 * naming >= head.size() && recurs <= naming / 2 => {
            Some("the first row's words are usual names of columns".into())
        }
        _ if recurs == 0 && apart > 0 => Some("the first row's values never come again, though those below do".into()),
        _ => None,
    }
}

/// Titles are the first rows that have no digit where the rest have, and whose place no record's code takes.
fn above_positions(lines: &[Line]) -> Heading {
    let body: Vec<&Line> = spread(&lines[lines.len().min(MOST_TITLES) / 4..], 300).collect();
    let size = commonest(body.iter().map(|line| line.size())).map_or(0, |(size, _)| size);
    let digits: Vec<usize> =
        (0..size.min(400)).filter(|at| share(&body, |line| line.class(*at) == Class::Digit) > 0.8).collect();
    let is_title = |line: &&Line| {
        share(&digits, |at| line.class(*at) == Class::Digit) < 0.25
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
            Heading { titles: above - 1, names: Some("the first row has words above the digits".into()) }
        }
        Some(_) => Heading { titles: above, names: None },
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
