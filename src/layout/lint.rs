//! Every mistake in a layout at once, and warnings of what is allowed but seldom meant.

use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::spec::{FieldSpec, FileSpec, LayoutSpec, Mark, RecordSpec, RuleSpec, Storage};
use super::{Cell, FieldKind, Layout, LayoutText, Place, Problem, RecordType};

/// Errors first, then warnings.
pub fn lint(text: &LayoutText) -> Vec<Problem> {
    let Ok(mut table) = text.toml.parse::<Table>() else {
        let mut errors = toml::de::DeTable::parse_recoverable(&text.toml).1;
        errors.sort_by_key(|error| error.span().map(|span| span.start));
        errors.dedup_by_key(|error| error.span().map(|span| text.toml[..span.start].matches('\n').count()));
        return errors.iter().map(Problem::from_toml).collect();
    };
    let mut sifter = Sifter::default();
    sifter.layout(&mut table);
    let Sifter { mut problems, damaged } = sifter;
    let sifted = LayoutText { toml: table.to_string(), ..text.clone() };
    let errors = Layout::compile(sifted.clone()).err().into_iter().flat_map(|error| error.problems);
    // What a key that had to be left out brings about is no mistake of its own.
    problems.extend(errors.filter(|problem| !damaged.iter().any(|place| problem.place.0.starts_with(&place.0))));
    if let (Ok(layout), true) = (Layout::compile(LayoutText { allows_overlaps: true, ..sifted }), damaged.is_empty()) {
        problems.extend((0..layout.records.len()).flat_map(|record| warnings(&layout, record)).map(Problem::warning));
    }
    problems
}

/// Tries each key by itself, since serde stops at the first that is wrong.
#[derive(Default)]
struct Sifter {
    problems: Vec<Problem>,
    /// The tables that have lost a key.
    damaged: Vec<Place>,
}

fn tables<'a>(table: &'a mut Table, key: &'a str, place: &'a Place) -> impl Iterator<Item = (Place, &'a mut Table)> {
    let items = table.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().enumerate();
    items.filter_map(move |(index, item)| Some((place.key(key).item(index), item.as_table_mut()?)))
}

impl Sifter {
    fn layout(&mut self, table: &mut Table) {
        let top = Place::default();
        if let Some(Value::Table(file)) = table.get_mut("file") {
            self.keys::<FileSpec>(file, &top.key("file"), &[]);
        }
        for (place, record) in tables(table, "record", &top) {
            self.fields(record, &place);
            self.keys::<RecordSpec>(record, &place, &["name"]);
        }
        tables(table, "rule", &top).for_each(|(place, rule)| self.keys::<RuleSpec>(rule, &place, &["on", "assert"]));
        self.keys::<LayoutSpec>(table, &top, &[]);
    }

    fn fields(&mut self, holder: &mut Table, place: &Place) {
        for (place, field) in tables(holder, "fields", place) {
            self.fields(field, &place);
            self.keys::<FieldSpec>(field, &place, &[]);
        }
    }

    /// Leaves only keys that read. A misspelt key is read as the one that was meant.
    fn keys<T: DeserializeOwned>(&mut self, table: &mut Table, place: &Place, required: &[&str]) {
        let mistake = |key: &str, value: &Value| {
            let mut alone = Table::from_iter(required.iter().map(|key| (key.to_string(), Value::from(""))));
            alone.insert(key.into(), value.clone());
            alone.try_into::<T>().err().map(|error| Problem::from_toml(&error))
        };
        for (key, value) in table.clone() {
            let Some(problem) = mistake(&key, &value) else { continue };
            table.remove(&key);
            let meant =
                problem.remedy.as_ref().and_then(|remedy| remedy.strip_prefix("did you mean `")?.strip_suffix("`?"));
            match meant.filter(|meant| !table.contains_key(*meant) && mistake(meant, &value).is_none()) {
                Some(meant) => _ = table.insert(meant.into(), value),
                None => self.damaged.push(if place.0.is_empty() { place.key(&key) } else { place.clone() }),
            }
            self.problems.push(Problem { place: place.key(&key), within: None, ..problem });
        }
        for key in required {
            if !table.contains_key(*key) {
                table.insert(key.to_string(), "".into());
                if !self.damaged.contains(place) {
                    let problem = Problem::new(place.clone(), format!("missing key `{key}`"));
                    self.problems.push(problem.remedy(format!("add {key} = \"...\"")));
                    self.damaged.push(place.clone());
                }
            }
        }
    }
}

impl Layout {
    /// The positions or the column that a record's longest code takes.
    fn code_range(&self, record: &RecordType) -> Range<u32> {
        let start = self.file().code_at.map_or(0, |at| at - 1);
        let width = |code: &String| if self.is_delimited() { 1 } else { code.chars().count() as u32 };
        start..start.saturating_add(record.codes.iter().map(width).max().unwrap_or(0))
    }

    /// What neither a cell nor the type code covers of the first `size` positions or columns.
    pub fn gaps<'c>(&self, record: usize, cells: impl Iterator<Item = &'c Cell>, size: u32) -> Vec<Range<u32>> {
        let code = self.code_range(&self.records[record]);
        let mut taken = Vec::from_iter(cells.map(|cell| cell.start..cell.end()).chain([code, size..u32::MAX]));
        taken.retain(|range| !range.is_empty());
        taken.sort_by_key(|range| range.start);
        let gaps = taken
            .iter()
            .scan(0, |reached, range| Some(std::mem::replace(reached, range.end.max(*reached))..range.start));
        gaps.filter(|gap| !gap.is_empty()).collect()
    }
}

/// Positions as a specification prints them: `7` or `7-12`.
pub fn spell_range(range: &Range<u32>) -> String {
    if range.len() > 1 { format!("{}-{}", range.start + 1, range.end) } else { (range.start + 1).to_string() }
}

fn warnings(layout: &Layout, index: usize) -> Vec<Problem> {
    let (record, place) = (&layout.records[index], Place::top("record").item(index));
    let (fixed, mut found) = (&record.shape.fixed, Vec::new());
    let length = record.lengths.iter().max().copied();
    let size = length.filter(|_| !record.shape.varies()).unwrap_or(fixed.extent.end);
    for gap in layout.gaps(index, fixed.cells.iter(), size).iter().filter(|_| !record.filler) {
        let after = fixed.cells.iter().find(|cell| cell.start == gap.end).or(fixed.cells.last());
        let at = after.map_or(&place, |cell| &record.fields[cell.field].place);
        let problem = Problem::new(at.clone(), format!("no field of `{}` covers {}", record.name, spell_range(gap)));
        found.push(problem.remedy("check the starts and lengths here, or add a field named `filler`".to_string()));
    }
    for code in &record.codes {
        let reason = hindrance(layout, index, code);
        found.extend(reason.map(|reason| {
            Problem::new(place.key("code"), format!("the code `{code}` can never match: {reason}"))
                .remedy("correct the code, or `code_at` in [file]".to_string())
        }));
    }
    for field in record.fields.iter().filter(|field| matches!(field.kind, FieldKind::Text)) {
        let Some(spec) = layout.field_spec(&field.place).filter(|spec| spec.storage == Storage::Display) else {
            continue;
        };
        let width = spec.length.or(spec.start.zip(spec.end).map(|(start, end)| end + 1 - start));
        let codes = field.allowed.iter().flatten().map(ToString::to_string).chain(spec.meanings.keys().cloned());
        for code in codes.filter(|code| width.is_some_and(|width| code.trim().chars().count() > width as usize)) {
            let problem = Problem::new(
                field.place.clone(),
                format!("the value `{code}` can never match: it is longer than `{}`", field.name),
            );
            found.push(problem.remedy("correct the value, or the field's length".to_string()));
        }
    }
    if !layout.groups.is_empty() && !record.is_grouped && !record.filler && !record.is_catch_all() {
        let problem =
            Problem::new(place.key("name"), format!("no group uses `{}`, so it may stand anywhere", record.name));
        found.push(problem.remedy("name it in a pattern under [groups]".to_string()));
    }
    found
}

/// Why no sound row can have this code and this type.
fn hindrance(layout: &Layout, index: usize, code: &str) -> Option<String> {
    let (record, file, specs) = (&layout.records[index], layout.file(), &layout.spec.record);
    let start = layout.code_range(record).start;
    let end = start.saturating_add(if layout.is_delimited() { 1 } else { code.chars().count() as u32 });
    let holds = |mark: &Option<Mark>| matches!(mark, Some(Mark::Text(text)) if code.contains(text));
    let rival = specs[..index]
        .iter()
        .find(|other| other.when == specs[index].when && other.code.as_slice().iter().any(|own| own == code));
    let cell = record.shape.fixed.cells.iter().find(|cell| (cell.start, cell.end()) == (start, end));
    let field = cell.map(|cell| &record.fields[cell.field]).filter(|field| matches!(field.kind, FieldKind::Text));
    let forbids = field.filter(|field| {
        field.allowed.as_ref().is_some_and(|values| values.iter().all(|value| value.to_string() != code.trim()))
    });
    if record.lengths.iter().max().is_some_and(|length| end > *length) {
        Some(format!("it would end at {end}, past the record's length"))
    } else if holds(&file.delimiter) || holds(&file.terminator) {
        Some("it holds the delimiter or the terminator".into())
    } else if file.comment.as_ref().is_some_and(|prefix| start == 0 && code.starts_with(prefix)) {
        Some("a line that starts so is a comment".into())
    } else if layout.charset.as_ref().is_some_and(|charset| charset.encode(code).is_none()) {
        Some("the file's encoding cannot spell it".into())
    } else if let Some(rival) = rival {
        Some(format!("`{}` takes the same rows first", rival.name))
    } else {
        forbids.map(|field| format!("the `values` of `{}` do not allow it", field.name))
    }
}
