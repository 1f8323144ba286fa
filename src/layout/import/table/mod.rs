//! A specification's table, as it is copied from a PDF or a spreadsheet or saved as CSV.

mod cells;
mod row;

use super::{Options, problem_at, snake_case};
use crate::expr::suggest;
use crate::layout::draft::Draft;
use crate::layout::spec::{FieldSpec, Mark, OneOrMany, RecordSpec, Storage, Unit};
use crate::layout::{Place, Problem};
use crate::value::text::distinct_name;
use cells::{Columns, Line, Role};
use row::Row;

/// The rows of one record, under the line that may name it.
struct Section {
    title: Option<String>,
    rows: Vec<Row>,
}

impl Section {
    /// Whether a row only adds up the lengths above it.
    fn is_summed_by(&self, row: &Row) -> bool {
        let sum = || self.rows.iter().filter_map(|row| row.length.or(row.field.length)).map(u64::from).sum::<u64>();
        let name = row.field.name.as_deref().unwrap_or_default();
        let is_named_so = name == "total" || name.ends_with("length") && row.start.is_none();
        is_named_so && self.rows.len() > 2 && row.length.map(u64::from) == Some(sum())
    }
}

pub fn read(text: &str, options: &Options, problems: &mut Vec<Problem>) -> Result<Draft, Problem> {
    let lines = cells::cut(text);
    let attempt = |columns: Option<Columns>| {
        let mut problems = Vec::new();
        (draft(sections(&lines, columns, &mut problems), options, &mut problems), problems)
    };
    let (draft, found) = if lines.iter().any(|line| line.headings().is_some()) {
        attempt(None)
    } else {
        // With no headings, the order of columns that contradicts itself least is the one meant.
        let numbered = cells::USUAL_ORDERS.map(|order| [&[Role::Number], order].concat());
        let orders = cells::USUAL_ORDERS.map(<[Role]>::to_vec).into_iter().chain(numbered);
        let attempts = orders.map(|order| attempt(Some(Columns::new(order))));
        attempts.min_by_key(|(draft, problems)| (draft.is_err(), problems.len())).expect("there are usual orders")
    };
    if draft.is_ok() {
        problems.extend(found);
    }
    draft
}

fn sections(lines: &[Line], mut columns: Option<Columns>, problems: &mut Vec<Problem>) -> Vec<Section> {
    let (mut sections, mut loose) = (Vec::<Section>::new(), Vec::<&Line>::new());
    let mut after_headings = false;
    let passed_over = |line: &Line| problem_at(&line.span, "this line is not a field, so it was passed over").warning();
    for line in lines {
        if let Some(roles) = line.headings() {
            (columns, after_headings) = (Some(Columns::new(roles)), true);
            continue;
        }
        let row = columns.as_ref().and_then(|columns| {
            let has_positions = columns.roles.iter().any(|role| matches!(role, Role::Start | Role::End | Role::Length));
            Row::read(&columns.read(line), &line.span, has_positions)
        });
        let Some(row) = row.filter(|row| sections.last().is_none_or(|section| !section.is_summed_by(row))) else {
            loose.push(line);
            continue;
        };
        // Headings alone start no record, as each page repeats them.
        let is_titled = std::mem::take(&mut after_headings) && !loose.is_empty();
        let starts_anew = |first: &Row| match (first.start, row.start) {
            _ if row.record.is_some() && row.record != first.record => true,
            (Some(first), Some(start)) => start <= first && (start <= 1 || is_titled) && row.record.is_none(),
            _ => is_titled && !loose.iter().any(|line| line.text().to_lowercase().contains("page")),
        };
        if sections.last().is_none_or(|section| starts_anew(&section.rows[0])) {
            let names_record =
                |line: &&Line| line.text().starts_with("##") || line.text().to_lowercase().contains("record");
            let title = loose.iter().position(names_record).or(loose.len().checked_sub(1));
            let title = row.record.clone().or(title.map(|index| loose.remove(index).text()));
            if sections.is_empty() {
                loose.clear();
            }
            sections.push(Section { title, rows: Vec::new() });
        }
        problems.extend(loose.drain(..).map(passed_over));
        if let Some(section) = sections.last_mut() {
            section.rows.push(row);
        }
    }
    problems.extend(loose.into_iter().map(passed_over));
    sections
}

fn draft(mut sections: Vec<Section>, options: &Options, problems: &mut Vec<Problem>) -> Result<Draft, Problem> {
    if sections.is_empty() {
        let remedy = "a table needs a column of names, and columns such as Start, End, Length or Picture";
        return Err(Problem::new(Place::default(), "this is neither a copybook nor a table of fields")
            .remedy(remedy.to_string()));
    }
    let mut draft = Draft::default();
    draft.comment(Place::default(), "Made from a specification's table.");
    let rows = || sections.iter().flat_map(|section| &section.rows);
    let counting = Counting::of(&sections);
    let is_column = |(row, number): (&Row, u32)| {
        row.length.or(row.end).is_none() && row.start.map_or(row.field.length.is_none(), |start| start == number)
    };
    let is_delimited = sections.iter().all(|section| section.rows.iter().zip(counting.first..).all(is_column));
    if is_delimited {
        draft.spec.file.delimiter = Some(Mark::Text(",".into()));
        draft.comment(
            Place::top("file").key("delimiter"),
            "The table gives columns and no widths. The comma is a guess.",
        );
    } else if counting.first == 0 {
        draft.comment(Place::default(), "The table counts from 0; positions here count from 1.");
    }
    if rows().any(|row| row.field.storage != Storage::Display) {
        draft.spec.file.unit = Unit::Bytes;
    }
    let mut names = Vec::<String>::new();
    for section in &sections {
        let title = snake_case(section.title.as_deref().unwrap_or_default());
        let words =
            Vec::from_iter(title.split('_').filter(|word| !["", "record", "layout", "format"].contains(word)).take(5));
        let name = if words.is_empty() { "row".into() } else { words.join("_") };
        names.push(distinct_name(&name, |name| names.iter().any(|other| other == name)));
    }
    let wanted = options.types.iter().map(|(_, name)| name).chain(&options.only);
    if let Some(unknown) = wanted.into_iter().find(|name| !names.contains(&snake_case(name))) {
        let problem = Problem::new(Place::default(), format!("the table has no record named `{unknown}`"));
        return Err(problem.remedy(suggest(unknown, names.iter().map(String::as_str))));
    }
    let needs_codes = sections.len() > 1 && options.only.is_none();
    for (section, name) in sections.iter_mut().zip(&names) {
        if options.only.as_ref().is_some_and(|only| snake_case(only) != *name) {
            continue;
        }
        section.rows.iter_mut().for_each(|row| problems.append(&mut row.problems));
        let mut fields = if is_delimited {
            section.rows.iter().map(|row| FieldSpec { length: None, ..row.field.clone() }).collect()
        } else {
            counting.place(&mut section.rows, problems)
        };
        name_apart(&mut fields);
        let given = options.types.iter().filter(|(_, record)| snake_case(record) == *name);
        let mut codes = Vec::from_iter(given.map(|(code, _)| code.clone()));
        if codes.is_empty() && needs_codes {
            codes.extend(section.rows[0].constant.clone());
            if codes.is_empty() {
                let problem = problem_at(
                    &section.rows[0].span,
                    format!("the record `{name}` starts here, but its code is not given"),
                );
                problems.push(problem.remedy(format!("add --type CODE={name}, or take it alone with --record {name}")));
            }
        }
        draft.spec.record.push(RecordSpec {
            name: name.clone(),
            code: OneOrMany::from(codes),
            fields,
            ..RecordSpec::default()
        });
    }
    Ok(draft)
}

fn name_apart(fields: &mut [FieldSpec]) {
    let mut taken = std::collections::HashSet::new();
    for field in fields {
        let name = field.name.take().unwrap_or_default();
        if name == "filler" {
            *field = FieldSpec { start: field.start, length: field.length, rest: field.rest, ..FieldSpec::default() };
        }
        let name = distinct_name(&name, |name| name != "filler" && taken.contains(name));
        taken.insert(name.clone());
        field.name = Some(name);
    }
}

/// How a table counts positions.
struct Counting {
    /// 0 or 1.
    first: u32,
    /// An end is the position after the field.
    ends_after: bool,
}

impl Counting {
    fn of(sections: &[Section]) -> Counting {
        let (mut after, mut inclusive) = (0, 0);
        for rows in sections.iter().map(|section| &section.rows) {
            for (index, row) in rows.iter().enumerate() {
                let by_length = row.start.zip(row.length).map(|(start, length)| start.saturating_add(length));
                let next = by_length.or(rows.get(index + 1).and_then(|next| next.start));
                if let Some((end, next)) = row.end.zip(next) {
                    after += u32::from(end == next);
                    inclusive += u32::from(end.saturating_add(1) == next);
                }
            }
        }
        let from_zero = sections.iter().flat_map(|section| &section.rows).any(|row| row.start == Some(0));
        Counting { first: u32::from(!from_zero), ends_after: after > inclusive && (after > 1 || from_zero) }
    }

    /// Gives each row its start and length, and says where the table contradicts itself.
    fn place(&self, rows: &mut [Row], problems: &mut Vec<Problem>) -> Vec<FieldSpec> {
        if rows.iter().all(|row| row.start.is_some()) {
            rows.sort_by_key(|row| row.start);
        }
        // Among ranges, a lone position is a field of one.
        let has_ranges = rows.iter().any(|row| row.end.is_some());
        // `next` is the first free position, as the table counts; it is unknown after a row that is in doubt.
        let (mut fields, mut next, mut is_sure) = (Vec::new(), self.first, false);
        for (index, row) in rows.iter().enumerate() {
            let after = row.end.map(|end| end.saturating_add(u32::from(!self.ends_after)));
            let stated = row.length.or(row.field.length);
            let start =
                row.start.or(after.zip(stated).map(|(after, length)| after.saturating_sub(length))).unwrap_or(next);
            let by_end = after.map(|after| after.saturating_sub(start));
            let by_next = rows.get(index + 1).and_then(|next| next.start).map(|next| next.saturating_sub(start));
            let length = row.length.or(by_end).or(row.field.length).or(if has_ranges { Some(1) } else { by_next });
            let rest = length.is_none() && row.start.is_some() && index + 1 == rows.len();
            let previous = index.checked_sub(1).and_then(|index| rows[index].field.name.as_deref()).unwrap_or_default();
            let mistake = match (length, by_end, row.field.length) {
                (_, Some(0), _) => Some("this field ends before it starts".into()),
                (None | Some(0), ..) if !rest => Some("this field has no length".into()),
                (Some(length), Some(by_end), _) if length != by_end => Some(format!(
                    "{start} to {} is {by_end} long, but the length is given as {length}",
                    row.end.unwrap_or(0)
                )),
                (Some(length), _, Some(taken)) if length != taken => {
                    Some(format!("the picture takes {taken}, but the field is {length} long"))
                }
                _ if start < next && is_sure => {
                    Some(format!("this field starts at {start}, inside `{previous}`, which runs to {}", next - 1))
                }
                _ => None,
            };
            if start > next && is_sure {
                problems.push(
                    problem_at(&row.span, format!("no field covers {next} to {}, before this one", start - 1))
                        .warning(),
                );
            }
            is_sure = mistake.is_none() && row.is_legible;
            problems.extend(mistake.map(|message| problem_at(&row.span, message)));
            next = start.saturating_add(length.unwrap_or(0));
            let start = Some(start.saturating_add(1 - self.first)).filter(|_| row.start.or(row.end).is_some());
            fields.push(FieldSpec { start, length, rest, ..row.field.clone() });
        }
        fields
    }
}
