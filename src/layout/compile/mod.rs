//! Checks a [`LayoutSpec`] and builds the [`Layout`], going on past a mistake to find the rest.

mod fields;
mod file;
mod groups;

use super::names::{Resolver, Totals};
use super::problem::{LayoutError, Place, Problem};
use super::spec::{Amount, LayoutSpec, RecordSpec, Severity};
use super::{Check, Group, Layout, LayoutText, RecordType, Symbol};
use crate::expr::{self, Expr, Mistake, Names, Syntax, Type, suggest};
use crate::limits;

struct Compiler<'a> {
    spec: &'a LayoutSpec,
    /// The names in the file's header row, once a file is open.
    columns: Option<&'a [String]>,
    allows_overlaps: bool,
    records: Vec<RecordType>,
    groups: Vec<Group>,
    checks: Vec<Check>,
    totals: Totals,
    problems: Vec<Problem>,
}

pub fn compile(text: LayoutText, spec: LayoutSpec, columns: Option<&[String]>) -> Result<Layout, LayoutError> {
    if !(1..=limits::RECORD_TYPES).contains(&spec.record.len()) {
        let problem =
            Problem::new(Place::top("record"), format!("a layout needs from 1 to {} records", limits::RECORD_TYPES));
        return Err(text.error(vec![problem.remedy("start each with [[record]] and a name".to_string())]));
    }
    let mut compiler = Compiler {
        spec: &spec,
        columns,
        allows_overlaps: text.allows_overlaps,
        records: Vec::new(),
        groups: Vec::new(),
        checks: Vec::new(),
        totals: Totals::default(),
        problems: Vec::new(),
    };
    // Every name is declared before any expression is read, so that one may refer to a later record.
    let fields: Vec<_> = spec.record.iter().map(|record| compiler.field_specs(record)).collect();
    for (record, fields) in spec.record.iter().zip(&fields) {
        compiler.declare_record(record, fields);
    }
    let automaton = compiler.groups();
    for (record, fields) in fields.iter().enumerate() {
        compiler.records[record].when = spec.record[record]
            .when
            .as_ref()
            .and_then(|when| compiler.expression(when, Type::Bool, Some(record), record_place(record).key("when")));
        compiler.place_fields(record, fields);
    }
    compiler.rules();
    let (charset, own_length) = compiler.file();
    let Compiler { records, groups, checks, totals: Totals { totals, measures }, problems, .. } = compiler;
    if !problems.is_empty() {
        return Err(text.error(problems));
    }
    let name = spec.name.clone().unwrap_or_else(|| text.stem.clone());
    Ok(Layout {
        name,
        text,
        spec,
        charset,
        own_length,
        records,
        groups,
        automaton: automaton.unwrap_or_default(),
        checks,
        totals,
        measures,
    })
}

fn record_place(record: usize) -> Place {
    Place::top("record").item(record)
}

impl Compiler<'_> {
    fn problem(&mut self, place: Place, message: impl Into<String>, remedy: &str) {
        self.problems.push(Problem::new(place, message).remedy((!remedy.is_empty()).then(|| remedy.into())));
    }

    fn is_delimited(&self) -> bool {
        self.spec.file.delimiter.is_some()
    }

    fn declare_record(&mut self, spec: &RecordSpec, fields: &[super::spec::FieldSpec]) {
        let place = record_place(self.records.len());
        let file_length = match self.spec.file.length {
            Some(Amount::Number(length)) => u32::try_from(length).ok(),
            _ => None,
        };
        let mut record = RecordType {
            name: spec.name.clone(),
            description: spec.description.clone(),
            color: spec.color.as_ref().and_then(|color| color.parse().ok()),
            codes: spec.code.as_slice().to_vec(),
            lengths: if spec.length.as_slice().is_empty() {
                Vec::from_iter(file_length)
            } else {
                spec.length.as_slice().to_vec()
            },
            continued_by: spec.continued_by.clone(),
            filler: spec.filler,
            ..RecordType::default()
        };
        let takes_all = |other: &RecordSpec| other.code.as_slice().is_empty() && other.when.is_none();
        record.has_own_codes =
            takes_all(spec) && self.spec.record.iter().any(|other| !other.code.as_slice().is_empty());
        let earlier = &self.spec.record[..self.records.len()];
        let shared_code = |other: &RecordSpec| {
            spec.when.is_none()
                && other.when.is_none()
                && other.code.as_slice().iter().any(|code| record.codes.contains(code))
        };
        let mistakes = [
            ("name", spec.name.is_empty(), "a record needs a name", ""),
            (
                "name",
                earlier.iter().any(|other| other.name == spec.name),
                "another record has this name",
                "give each record its own name",
            ),
            (
                "name",
                takes_all(spec) && earlier.iter().any(takes_all),
                "two records have neither `code` nor `when`, so they cannot be told apart",
                "give this one a `code`",
            ),
            (
                "code",
                record.codes.iter().any(String::is_empty),
                "a code cannot be empty",
                "leave `code` out for a record that takes any row",
            ),
            ("code", earlier.iter().any(shared_code), "another record has this code", "tell them apart with `when`"),
            (
                "color",
                spec.color.is_some() && record.color.is_none(),
                "unknown colour",
                "use red, green, yellow, blue, magenta, cyan or #rrggbb",
            ),
            (
                "length",
                spec.length.as_slice().iter().any(|length| !(1..=limits::RECORD_BYTES).contains(&(*length as usize))),
                "a length is from 1 to 16,777,216",
                "",
            ),
            (
                "length",
                self.is_delimited() && !spec.length.as_slice().is_empty(),
                "a delimited record has columns, not a length",
                "list its `fields`, and mark the last ones `optional`",
            ),
            (
                "continued_by",
                !self.is_delimited() && spec.continued_by.is_some(),
                "`continued_by` appends columns, so it needs a delimited file",
                "make the continuation a record of its own, in a group",
            ),
        ];
        for (key, _, message, remedy) in mistakes.into_iter().filter(|(_, is_wrong, ..)| *is_wrong) {
            self.problem(place.key(key), message, remedy);
        }
        record.slots = self.declare_slots(fields, &place);
        self.records.push(record);
    }

    /// Parses `text` and hands it to `bind`, with the names as they are seen from a row of `record`.
    fn bind(
        &mut self,
        text: &str,
        record: Option<usize>,
        with_totals: bool,
        place: Place,
        bind: impl FnOnce(&Syntax, &mut dyn Names) -> Result<Expr, Mistake>,
    ) -> Option<Expr> {
        let awaits_columns = self.spec.file.header
            && self.columns.is_none()
            && self.spec.record.iter().any(|record| record.fields.is_empty());
        let mut names = Resolver {
            records: &self.records,
            groups: &self.groups,
            record,
            totals: with_totals.then_some(&mut self.totals),
            is_filter: false,
            awaits_columns,
        };
        let bound = expr::parse(text).and_then(|syntax| bind(&syntax, &mut names));
        bound.map_err(|mistake| self.problems.push(Problem::inside(place, mistake))).ok()
    }

    /// An expression with no totals in it.
    fn expression(&mut self, text: &str, kind: Type, record: Option<usize>, place: Place) -> Option<Expr> {
        self.bind(text, record, false, place, |syntax, names| kind.bind(syntax, names))
    }

    fn add_check(
        &mut self,
        on: Symbol,
        field: Option<usize>,
        text: &str,
        expr: Expr,
        message: Option<String>,
        severity: Severity,
    ) {
        let waits = expr.has_total() || matches!(on, Symbol::Group(_));
        let mut captures = Vec::new();
        let expr = if waits { expr.capture(&mut captures) } else { expr };
        match on {
            Symbol::Record(record) => self.records[record].checks.push(self.checks.len()),
            Symbol::Group(group) => self.groups[group].checks.push(self.checks.len()),
        }
        self.checks.push(Check { on, field, text: text.into(), expr, waits, captures, message, severity });
    }

    fn symbol(&self, name: &str) -> Option<Symbol> {
        let record = self.records.iter().position(|record| record.name == name).map(Symbol::Record);
        record.or_else(|| self.groups.iter().position(|group| group.name == name).map(Symbol::Group))
    }

    fn symbol_names(&self) -> impl Iterator<Item = &str> {
        self.spec.record.iter().map(|record| &record.name).chain(self.spec.groups.keys()).map(String::as_str)
    }

    fn rules(&mut self) {
        for (index, rule) in self.spec.rule.iter().enumerate() {
            let place = Place::top("rule").item(index);
            let Some(on) = self.symbol(&rule.on) else {
                self.problems.push(
                    Problem::new(place.key("on"), format!("unknown record or group `{}`", rule.on))
                        .remedy(suggest(&rule.on, self.symbol_names())),
                );
                continue;
            };
            let record = if let Symbol::Record(record) = on { Some(record) } else { None };
            if let Some(expr) = self.bind(&rule.assert, record, true, place.key("assert"), expr::bind_test) {
                self.add_check(on, None, &rule.assert, expr, rule.message.clone(), rule.severity);
            }
        }
    }
}
