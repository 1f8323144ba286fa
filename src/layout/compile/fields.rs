//! A record's `fields`: their names, their places, and overlaps between them.

use std::borrow::Cow;
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};

use super::{Compiler, record_place};
use crate::expr::{self, Type, suggest};
use crate::layout::problem::{Place, Problem};
use crate::layout::shape::{Body, Node, Repeat, Start};
use crate::layout::spec::{Amount, FieldSpec, FieldType, RecordSpec};
use crate::layout::{Cell, Field, Shape, Slot, Symbol};
use crate::limits;
use crate::value::Storage;
use crate::value::text::distinct_name;

/// What surrounds the fields being placed.
#[derive(Clone, Copy)]
struct Setting {
    record: usize,
    conditional: bool,
    shared: bool,
    repeats: usize,
    /// How many times each field here occurs, by the fixed repeats around it.
    times: usize,
}

/// What is known of places before any row is seen.
#[derive(Default)]
struct Survey {
    /// `None` once it depends on the row.
    cursor: Option<u32>,
    /// The room that each unconditional field takes.
    taken: Vec<(Range<u32>, usize)>,
    cells: usize,
}

impl Compiler<'_> {
    /// The record's fields, or those that stand in when it lists none.
    pub(super) fn field_specs<'r>(&self, record: &'r RecordSpec) -> Cow<'r, [FieldSpec]> {
        let named = |name: &str| FieldSpec { name: Some(name.into()), ..FieldSpec::default() };
        match self.columns {
            _ if !record.fields.is_empty() => record.fields.as_slice().into(),
            _ if !self.is_delimited() => vec![FieldSpec { rest: true, ..named("text") }].into(),
            None => vec![named("column")].into(),
            Some(columns) => {
                let (mut names, mut uses) = (IndexSet::new(), IndexMap::new());
                for (index, name) in columns.iter().map(|name| name.trim()).enumerate() {
                    // Counting a name's uses spares a search through all its earlier suffixes.
                    let name = match *uses.entry(name).and_modify(|count| *count += 1).or_insert(1) {
                        _ if name.is_empty() => format!("column_{}", index + 1),
                        1 => name.into(),
                        count => format!("{name}_{count}"),
                    };
                    names.insert(distinct_name(&name, |name| {
                        names.contains(name) || name.eq_ignore_ascii_case("filler")
                    }));
                }
                names.iter().map(|name| named(name)).collect()
            }
        }
    }

    pub(super) fn declare_slots(&mut self, fields: &[FieldSpec], record: &Place) -> Vec<Slot> {
        let mut slots = IndexMap::new();
        self.declare(fields, record, false, &mut slots);
        if slots.len() > limits::FIELDS {
            self.problem(record.key("fields"), format!("a record may have {} fields at most", limits::FIELDS), "");
        }
        slots.into_iter().map(|(name, (kind, _))| Slot { name, kind, cell: None, varies: true }).collect()
    }

    /// Each name has its type, and whether it is only there on a condition.
    fn declare(
        &mut self,
        fields: &[FieldSpec],
        parent: &Place,
        conditional: bool,
        slots: &mut IndexMap<String, (Type, bool)>,
    ) {
        for (index, spec) in fields.iter().enumerate() {
            let (place, conditional) = (parent.key("fields").item(index), conditional || spec.when.is_some());
            let name = spec.name.as_deref().unwrap_or_default();
            let declared = (spec.kind.value_type(), conditional);
            match slots.get(name) {
                _ if !spec.fields.is_empty() => self.declare(&spec.fields, &place, conditional, slots),
                None if name.is_empty() => {
                    self.problem(place, "a field needs a name", "name it `filler` if it holds nothing");
                    slots.insert(String::new(), declared);
                }
                None => _ = slots.insert(name.into(), declared),
                Some(_) if name.is_empty() || name.eq_ignore_ascii_case("filler") => {}
                Some((_, other_conditional)) if !(conditional && *other_conditional) => self.problem(
                    place.key("name"),
                    format!("another field is named `{name}`"),
                    "only fields under `when` may share a name",
                ),
                Some((kind, _)) if *kind != declared.0 => self.problem(
                    place.key("type"),
                    format!("another field named `{name}` has another type"),
                    "fields that share a name share a type",
                ),
                Some(_) => {}
            }
        }
    }

    pub(super) fn place_fields(&mut self, record: usize, fields: &[FieldSpec]) {
        let mut survey = Survey { cursor: Some(0), ..Survey::default() };
        let setting = Setting { record, conditional: false, shared: false, repeats: 0, times: 1 };
        let mut nodes = self.nodes(fields, &record_place(record), setting, &mut survey);
        if self.is_delimited() && self.spec.record[record].fields.is_empty() && self.columns.is_none() {
            (nodes[0].repeat, self.records[record].fields[0].repeats) = (Some(Repeat::All), vec![0]);
        }
        if survey.cells > limits::CELLS {
            return self.problem(
                record_place(record).key("fields"),
                format!("a record may hold {} values at most, with its repeats", limits::CELLS),
                "",
            );
        }
        if !self.allows_overlaps {
            self.find_overlaps(record, survey.taken);
        }
        let record = &mut self.records[record];
        record.shape = Shape::new(nodes);
        for cell in record.shape.fixed.cells.iter() {
            let slot = &mut record.slots[record.fields[cell.field].slot];
            slot.varies = false;
            slot.cell = slot.cell.or(cell.index.levels().next().is_none().then_some(*cell));
        }
    }

    fn nodes(&mut self, fields: &[FieldSpec], parent: &Place, setting: Setting, survey: &mut Survey) -> Vec<Node> {
        let (mut nodes, mut starts) = (Vec::<Node>::new(), Vec::new());
        let redefined: Vec<_> = fields.iter().filter_map(|spec| spec.redefines.as_ref()).collect();
        for (index, spec) in fields.iter().enumerate() {
            let place = parent.key("fields").item(index);
            let before = survey.cursor;
            let start = self.start(spec, &fields[..index], &place);
            survey.cursor = match start {
                Start::Next => before,
                Start::At(start) => Some(start),
                Start::With(back) => starts[index - back],
            };
            starts.push(survey.cursor);
            let shared = setting.shared
                || spec.redefines.is_some()
                || spec.name.as_ref().is_some_and(|name| redefined.contains(&name));
            let node = self.node(spec, &place, start, Setting { shared, ..setting }, survey);
            if let Start::With(_) = start {
                survey.cursor = survey.cursor.zip(before).map(|(own, other)| own.max(other));
            }
            nodes.push(node);
        }
        let mut later = 0;
        for node in nodes.iter_mut().rev() {
            node.later = later;
            later = later.saturating_add(least_room(node));
        }
        nodes
    }

    fn start(&mut self, spec: &FieldSpec, earlier: &[FieldSpec], place: &Place) -> Start {
        if let Some(other) = &spec.redefines {
            let back = earlier.iter().rev().position(|field| field.name.as_ref() == Some(other));
            if back.is_none() {
                let known = earlier.iter().filter_map(|field| field.name.as_deref());
                self.problems.push(
                    Problem::new(
                        place.key("redefines"),
                        format!("no earlier field beside this one is named `{other}`"),
                    )
                    .remedy(suggest(other, known)),
                );
            }
            if let (Some(back), None) = (back, spec.start) {
                return Start::With(back + 1);
            }
        }
        match (spec.start, spec.length, spec.end) {
            (Some(0), ..) => {
                self.problem(
                    place.key("start"),
                    "positions start at 1",
                    "add 1 to each start of a specification that counts from 0",
                );
                Start::At(0)
            }
            (Some(start), ..) => Start::At(start - 1),
            (None, Some(length), Some(end)) if end >= length => Start::At(end - length),
            _ => Start::Next,
        }
    }

    fn node(
        &mut self,
        spec: &FieldSpec,
        place: &Place,
        start: Start,
        mut setting: Setting,
        survey: &mut Survey,
    ) -> Node {
        let record = Some(setting.record);
        let when = spec.when.as_ref().and_then(|when| self.expression(when, Type::Bool, record, place.key("when")));
        let mut repeat = match &spec.repeat {
            None => None,
            Some(Amount::Expression(text)) if text.trim() == "*" => Some(Repeat::UntilBlank),
            Some(Amount::Expression(text)) => {
                self.expression(text, Type::Number, record, place.key("repeat")).map(Repeat::Counted)
            }
            Some(Amount::Number(times)) => Some(Repeat::Times(usize::try_from(*times).unwrap_or(usize::MAX))),
        };
        setting.conditional |= spec.when.is_some();
        setting.repeats += usize::from(repeat.is_some());
        if setting.repeats > limits::REPEAT_DEPTH
            || matches!(repeat, Some(Repeat::Times(times)) if times > limits::REPEATS)
        {
            self.problem(
                place.key("repeat"),
                format!(
                    "a repeat is from 0 to {} times, and nests {} deep at most",
                    limits::REPEATS,
                    limits::REPEAT_DEPTH
                ),
                "",
            );
            repeat = None;
        }
        if let Some(Repeat::Times(times)) = repeat {
            setting.times = setting.times.saturating_mul(times);
        }
        let (first, first_taken) = (survey.cursor, survey.taken.len());
        let first_field = self.records[setting.record].fields.len();
        let body = if spec.fields.is_empty() {
            self.field(spec, place, setting, survey)
        } else {
            self.run(spec, place, setting, survey)
        };
        if repeat.is_some() {
            self.records[setting.record].fields[first_field..]
                .iter_mut()
                .for_each(|field| field.repeats.insert(0, first_field));
        }
        survey.cursor = match (&repeat, first.zip(survey.cursor)) {
            _ if when.is_some() => None,
            (None, _) => survey.cursor,
            (Some(Repeat::Times(times)), Some((first, end))) => {
                let all = first.saturating_add(end.saturating_sub(first).saturating_mul(*times as u32));
                if let Some((_, field)) = survey.taken.get(first_taken).filter(|_| all > end) {
                    survey.taken.push((end..all, *field));
                }
                Some(all)
            }
            _ => None,
        };
        Node { start, when, repeat, optional: spec.optional, later: 0, body }
    }

    fn run(&mut self, spec: &FieldSpec, place: &Place, setting: Setting, survey: &mut Survey) -> Body {
        let FieldSpec { name, description, start, optional, fields, repeat, when, redefines, .. } = spec.clone();
        if *spec
            != (FieldSpec {
                name,
                description,
                start,
                optional,
                fields,
                repeat,
                when,
                redefines,
                ..FieldSpec::default()
            })
        {
            self.problem(
                place.clone(),
                "a run of fields has no type, length or checks of its own",
                "move those keys to the fields inside it",
            );
        }
        Body::Run(self.nodes(&spec.fields, place, setting, survey))
    }

    fn field(&mut self, spec: &FieldSpec, place: &Place, setting: Setting, survey: &mut Survey) -> Body {
        let (record, index) = (setting.record, self.records[setting.record].fields.len());
        let mut field = Field { shared: setting.shared, ..Field::new(spec, place, &mut self.problems) };
        // Fields are mostly declared in order, one name each, so the search starts where this one would be.
        let slots = &self.records[record].slots;
        field.slot = if slots.get(index).is_some_and(|slot| slot.name == field.name) {
            index
        } else {
            self.records[record].slot_named(&field.name).unwrap_or(0)
        };
        if let Some(Amount::Expression(scale)) = &spec.scale {
            field.scale = self.expression(scale, Type::Number, Some(record), place.key("scale"));
        }
        if let Some(equals) = &spec.equals {
            let bind = |syntax: &expr::Syntax, names: &mut dyn expr::Names| {
                spec.kind.value_type().comparable(expr::bind(syntax, names)?, &syntax.span)
            };
            if let Some(expr) = self.bind(equals, Some(record), true, place.key("equals"), bind) {
                self.add_check(Symbol::Record(record), Some(index), equals, expr, spec.message.clone(), spec.severity);
            }
        } else if spec.message.is_some() {
            self.problem(place.key("message"), "`message` needs an `equals`", "for a note, use `description`");
        }
        let width = self.width(spec, place, survey.cursor);
        if let Some(start) = survey.cursor {
            let end = start.saturating_add(if width == Cell::REST { 1 } else { width });
            match self.records[record].lengths.iter().max().copied() {
                Some(length) if end > length => self.problem(
                    place.clone(),
                    format!("`{}` ends at {end}, past the record's length of {length}", field.name),
                    "shorten or move the field, or raise the length",
                ),
                _ if setting.conditional || setting.shared => {}
                _ => survey.taken.push((start..end, index)),
            }
            survey.cursor = Some(start.saturating_add(width));
        }
        survey.cells = survey.cells.saturating_add(setting.times);
        self.records[record].fields.push(field);
        Body::Field { field: index, width }
    }

    fn width(&mut self, spec: &FieldSpec, place: &Place, start: Option<u32>) -> u32 {
        let by_end = spec.end.zip(start).map(|(end, start)| end.saturating_sub(start));
        let width = spec.length.or(by_end).unwrap_or(1);
        let delimited = self.is_delimited();
        let is_float = matches!(spec.storage, Storage::Float | Storage::IbmFloat);
        let mistakes = [
            (
                "length",
                delimited && (spec.length.is_some() || spec.end.is_some()),
                "a column has no `length` or `end`",
                "limit its length with a `pattern` such as \".{1,10}\"",
            ),
            (
                "length",
                !delimited && !spec.rest && spec.length.or(by_end).is_none(),
                "a fixed-width field needs a `length`, or a `start` and an `end`",
                "for a delimited file, set `delimiter` in [file]",
            ),
            (
                "length",
                !(1..=limits::RECORD_BYTES).contains(&(width as usize)),
                "a field's length is from 1 to 16,777,216",
                "`end` is the last position, so it cannot come before `start`",
            ),
            (
                "end",
                by_end.is_some_and(|by_end| by_end != width),
                "`start`, `length` and `end` disagree",
                "`end` is inclusive: start + length - 1",
            ),
            (
                "optional",
                !delimited && spec.optional,
                "`optional` is for delimited files",
                "list the record's allowed lengths, or set ragged = true",
            ),
            ("rest", spec.rest && spec.kind != FieldType::Text, "only text can take the rest of the row", ""),
            ("length", is_float && width != 4 && width != 8, "a float takes 4 or 8 bytes", ""),
        ];
        for (key, _, message, remedy) in mistakes.into_iter().filter(|(_, is_wrong, ..)| *is_wrong) {
            self.problem(place.key(key), message, remedy);
        }
        if spec.rest { Cell::REST } else { width.max(1) }
    }

    fn find_overlaps(&mut self, record: usize, mut taken: Vec<(Range<u32>, usize)>) {
        taken.sort_by_key(|(range, _)| range.start);
        let fields = &self.records[record].fields;
        for pair in taken.windows(2).filter(|pair| pair[1].0.start < pair[0].0.end) {
            let describe = |(range, field): &(Range<u32>, usize)| {
                format!("`{}` ({}-{})", fields[*field].name, range.start + 1, range.end)
            };
            let problem = Problem::new(
                fields[pair[1].1].place.clone(),
                format!("{} overlaps {}", describe(&pair[1]), describe(&pair[0])),
            );
            self.problems.push(problem.remedy(format!(
                "start it at {}, or share the bytes with `redefines` or `when`",
                pair[0].0.end.saturating_add(1)
            )));
        }
    }
}

/// The room that a node takes in every row.
fn least_room(node: &Node) -> u32 {
    let once = match &node.body {
        _ if node.when.is_some() || node.optional || matches!(node.start, Start::With(_)) => 0,
        Body::Field { width: Cell::REST, .. } => 0,
        Body::Field { width, .. } => *width,
        Body::Run(nodes) => nodes.iter().map(least_room).fold(0, u32::saturating_add),
    };
    match node.repeat {
        None => once,
        Some(Repeat::Times(times)) => once.saturating_mul(times as u32),
        Some(_) => 0,
    }
}
