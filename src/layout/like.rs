//! `like`: a field that takes its reading and its checks from an earlier one.

use indexmap::IndexMap;

use super::problem::{Place, Problem};
use super::spec::{FieldSpec, RecordSpec};
use crate::expr::suggest;

/// Fills in the keys that each field with `like` leaves out.
pub(super) fn resolve(records: &mut [RecordSpec]) -> Vec<Problem> {
    let mut resolver = Resolver::default();
    for (index, record) in records.iter_mut().enumerate() {
        resolver.resolve(&record.name, &mut record.fields, &Place::top("record").item(index));
    }
    resolver.problems
}

#[derive(Default)]
struct Resolver<'a> {
    /// The fields met so far, by their record's name and their own.
    earlier: IndexMap<(&'a str, &'a str), &'a FieldSpec, foldhash::fast::RandomState>,
    problems: Vec<Problem>,
}

impl<'a> Resolver<'a> {
    fn resolve(&mut self, record: &'a str, fields: &'a mut [FieldSpec], parent: &Place) {
        for (index, field) in fields.iter_mut().enumerate() {
            let place = || parent.key("fields").item(index);
            if let Some(wanted) = &field.like {
                match wanted.split_once('.').and_then(|name| self.earlier.get(&name).copied().cloned()) {
                    Some(model) => inherit(field, model),
                    None => self.problems.push(self.unknown(wanted, place().key("like"))),
                }
            }
            if !field.fields.is_empty() {
                self.resolve(record, &mut field.fields, &place());
            } else if let Some(name) = &field.name {
                self.earlier.entry((record, name)).or_insert(field);
            }
        }
    }

    fn unknown(&self, wanted: &str, place: Place) -> Problem {
        let known = Vec::from_iter(self.earlier.keys().map(|(record, field)| format!("{record}.{field}")));
        Problem::new(place, format!("no earlier field is named `{wanted}`"))
            .remedy(suggest(wanted, known.iter().map(String::as_str)))
    }
}

/// Where a field stands, and whether it is there at all, stay its own.
fn inherit(field: &mut FieldSpec, model: FieldSpec) {
    let unset = FieldSpec::default();
    macro_rules! take {
        ($($key:ident),*) => {$(
            if field.$key == unset.$key {
                field.$key = model.$key;
            }
        )*};
    }
    if field.end.is_none() && !field.rest {
        take!(length);
    }
    take!(description, kind, scale, point, thousands, sign, storage, format, null);
    take!(required, values, meanings, pattern, min, max, unique, equals, message, severity);
}
