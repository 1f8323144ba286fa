//! What one row of a table says of its field.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::super::picture::{Picture, Usage, number};
use super::super::{problem_at, snake_case};
use super::cells::Role;
use crate::layout::Problem;
use crate::layout::spec::{FieldSpec, FieldType, OneOrMany};

pub struct Row {
    pub span: Range<usize>,
    pub record: Option<String>,
    /// The numbers as they are printed.
    pub start: Option<u32>,
    pub end: Option<u32>,
    pub length: Option<u32>,
    /// Its `length` is what the type or picture takes, if that says.
    pub field: FieldSpec,
    /// The one value that the table gives it.
    pub constant: Option<String>,
    /// Each of its positions and lengths is a number.
    pub is_legible: bool,
    pub problems: Vec<Problem>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static RANGE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(\d+)(?:\.0)?(?:\s*(?:[-–—‐‑−:/]|to|thru|through|\.\.)\s*(\d+))?$"));
static SIZE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\d+)(?:\s*[.,]\s*(\d+))?(?:\s*\pL+)?$"));
static SIZED_TYPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.*?)\s*\(\s*(\d+)\s*(?:[.,]\s*(\d+)\s*)?\)$"));
pub static MOMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:CC|YY|MM|DD|HH)(?:[-/.: T]?(?:YY|MM|MI|DD|HH|SS))+\b"));
static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^['"‘“]([^'"’”]+)['"’”]$|\b(?i:always|constant|must be|value|literal)(?: is| of)?:? (?:['"‘“]([^'"’”]+)['"’”]|([A-Z0-9]+)\b)"#,
    )
});

impl Row {
    /// `None` if the cells are no field's: a title, a page number or the rest of a wrapped line.
    pub fn read(cells: &[(Role, String)], span: &Range<usize>, has_positions: bool) -> Option<Row> {
        let all = |wanted: Role| cells.iter().filter(move |(role, _)| *role == wanted).map(|(_, cell)| cell.as_str());
        let has_figure = [Role::Start, Role::End, Role::Length]
            .into_iter()
            .flat_map(all)
            .any(|cell| cell.contains(char::is_numeric));
        let name = all(Role::Name).next().map(snake_case).filter(|name| !name.is_empty());
        if if has_positions { !has_figure || cells.len() < 2 } else { name.is_none() || cells.len() < 2 } {
            return None;
        }
        let record = all(Role::Record).next().map(String::from);
        let (field, problems) = (FieldSpec::default(), Vec::new());
        let mut row = Row {
            span: span.clone(),
            record,
            start: None,
            end: None,
            length: None,
            field,
            constant: None,
            is_legible: true,
            problems,
        };
        let mut scale = None;
        for (role, cell) in cells {
            let figures = |pattern: &Regex| {
                let found = pattern.captures(cell)?;
                Some((
                    found[1].parse::<u32>().ok()?,
                    found.get(2).and_then(|second| second.as_str().parse::<u32>().ok()),
                ))
            };
            match (role, figures(&RANGE), figures(&SIZE)) {
                (Role::Start, Some((start, end)), _) => (row.start, row.end) = (Some(start), end.or(row.end)),
                (Role::End, Some((end, None)), _) => row.end = Some(end),
                (Role::Length, _, Some((length, decimals))) => (row.length, scale) = (Some(length), decimals.or(scale)),
                (Role::Scale, _, Some((decimals, _))) => scale = Some(decimals),
                (Role::Type | Role::Length, ..) if row.take_type(cell) => {}
                (Role::Type, ..) if MOMENT.is_match(&cell.to_uppercase()) => {}
                (Role::Type, ..) => row.warn(format!("the type `{cell}` is not known, so it was passed over")),
                (Role::Start | Role::End | Role::Length, ..) => {
                    let problem = problem_at(span, format!("`{cell}` is not a position or a length"));
                    row.is_legible = false;
                    let is_date =
                        cell.contains(char::is_alphabetic) && cell.contains(char::is_numeric) && cell.contains('-');
                    row.problems
                        .push(problem.remedy(is_date.then(|| "a spreadsheet may have made a date of a range".into())));
                }
                _ => {}
            }
        }
        if let Some(scale) = scale.filter(|scale| *scale > 0) {
            let FieldSpec { kind, scale, .. } = number(scale.into());
            (row.field.kind, row.field.scale) = (kind, scale);
        }
        if name.is_none() {
            row.warn("this row has no name, so it is a filler".into());
        }
        let unused =
            ["filler", "reserved", "blank", "blanks", "unused", "spaces", "not_used", "reserved_for_future_use"];
        row.field.name = Some(name.filter(|name| !unused.contains(&name.as_str())).unwrap_or("filler".into()));
        let is_yes =
            |cell: &str| ["m", "r", "y", "yes", "true", "required", "mandatory"].contains(&snake_case(cell).as_str());
        row.field.required = all(Role::Required).any(is_yes);
        let prose = Vec::from_iter(all(Role::Description).chain(all(Role::Value)).flat_map(str::split_whitespace));
        row.field.description = (!prose.is_empty()).then(|| prose.join(" "));
        let stated = all(Role::Value)
            .chain(all(Role::Description))
            .find_map(|cell| CONSTANT.captures(cell)?.iter().flatten().last());
        let bare = all(Role::Value)
            .find(|cell| cell.chars().all(|letter| letter.is_ascii_uppercase() || letter.is_ascii_digit()));
        row.constant = stated.map(|found| found.as_str()).or(bare).map(String::from);
        let format = cells.iter().find_map(|(role, cell)| {
            let cell = if *role == Role::Type { cell.to_uppercase() } else { cell.clone() };
            Some((MOMENT.find(&cell)?.as_str().to_string(), *role))
        });
        row.take_format(format);
        Some(row)
    }

    fn warn(&mut self, message: String) {
        self.problems.push(problem_at(&self.span, message).warning());
    }

    /// Takes a picture or a type's name, and says whether the cell is one.
    fn take_type(&mut self, cell: &str) -> bool {
        let upper = cell.to_uppercase();
        let words =
            Vec::from_iter(upper.trim_end_matches('.').split_whitespace().filter(|word| !word.starts_with("PIC")));
        let usage = words.last().and_then(|word| Usage::for_word(word));
        let picture = words[..words.len() - usize::from(usage.is_some())].concat();
        let sized = SIZED_TYPE.captures(&upper);
        let figure = |index: usize| sized.as_ref()?.get(index)?.as_str().parse::<u32>().ok();
        let of_kind = |kind| FieldSpec { kind, ..FieldSpec::default() };
        let by_name = match snake_case(sized.as_ref().map_or(&upper, |found| &found[1])).replace('_', "").as_str() {
            "a" | "an" | "x" | "c" | "ch" | "alpha" | "alphabetic" | "alphanumeric" | "alphameric" | "alphanum"
            | "char" | "character" | "varchar" | "varchar2" | "text" | "string" | "blank" | "blanks" => {
                Some(of_kind(FieldType::Text))
            }
            "n" | "9" | "n0" | "num" | "numeric" | "number" | "int" | "integer" | "digits" => {
                Some(number(figure(3).unwrap_or(0).into()))
            }
            "n2" => Some(number(2)),
            "dec" | "decimal" | "amount" | "money" | "currency" => {
                Some(FieldSpec { kind: FieldType::Decimal, ..number(figure(3).unwrap_or(0).into()) })
            }
            "d" | "dt" | "date" => Some(of_kind(FieldType::Date)),
            "tm" | "time" => Some(of_kind(FieldType::Time)),
            "datetime" | "timestamp" => Some(of_kind(FieldType::Datetime)),
            _ if upper.starts_with('$') && upper.ends_with(['¢', 'C']) => {
                Some(number(upper.matches(['¢', 'C']).count() as i64))
            }
            _ => None,
        };
        let by_picture = || Picture::parse(&picture).ok()?.field(usage.unwrap_or_default(), None).ok();
        let named = by_name.map(|field| FieldSpec { length: figure(2), ..field });
        let Some(field) = named.or_else(by_picture) else { return false };
        // Of a type and a picture, the picture says more.
        if field.length.is_some() || self.field.length.is_none() {
            self.field = field;
        }
        true
    }

    /// A pattern such as `YYYYMMDD` makes a date of a field that is as wide as it.
    fn take_format(&mut self, format: Option<(String, Role)>) {
        let is_moment = matches!(self.field.kind, FieldType::Date | FieldType::Time | FieldType::Datetime);
        let span = self.start.zip(self.end).map(|(start, end)| end.saturating_sub(start).saturating_add(1));
        let width = self.length.or(self.field.length).or(span).map(|width| width as usize);
        let fitting = format.filter(|(format, role)| is_moment || *role == Role::Type || width == Some(format.len()));
        let moment = fitting.and_then(|(format, _)| strftime(&format));
        match moment.filter(|_| self.field.storage == Default::default()) {
            Some((kind, format)) => {
                self.field = FieldSpec {
                    kind,
                    format: OneOrMany::One(format),
                    scale: None,
                    sign: Default::default(),
                    ..self.field.clone()
                };
            }
            None if is_moment && width.is_some() => {
                self.field.kind = FieldType::Text;
                self.warn("this row gives no whole pattern such as YYYYMMDD, so the field is text".into());
            }
            None => {}
        }
    }
}

/// The type and format for a pattern such as `DD/MM/YYYY`, if that names a whole date or time.
fn strftime(pattern: &str) -> Option<(FieldType, String)> {
    let (date, time) = pattern.split_at(pattern.find("HH").unwrap_or(pattern.len()));
    let spell = |text: &str, parts: &[(&str, &str)]| {
        parts.iter().fold(text.to_string(), |text, (from, to)| text.replace(from, to))
    };
    let format = spell(date, &[("CCYY", "%Y"), ("YYYY", "%Y"), ("YY", "%y"), ("MM", "%m"), ("DD", "%d")])
        + &spell(time, &[("HH", "%H"), ("MI", "MM"), ("MM", "%M"), ("SS", "%S")]);
    let kind = match (date.is_empty(), time.is_empty()) {
        (true, _) => FieldType::Time,
        (false, true) => FieldType::Date,
        (false, false) => FieldType::Datetime,
    };
    (date.is_empty() || ["YY", "MM", "DD"].iter().all(|part| date.contains(part))).then_some((kind, format))
}
