//! `like`: a field that takes its reading and its checks from one in an earlier record.

use super::problem::{Place, Problem};
use super::spec::{FieldSpec, RecordSpec};
use crate::expr::suggest;

/// Fills in the keys that each field with `like` leaves out.
pub(super) fn resolve(records: &mut [RecordSpec]) -> Vec<Problem> {
    let mut problems = Vec::new();
    for index in 0..records.len() {
        let (earlier, rest) = records.split_at_mut(index);
        resolve_in(&mut rest[0].fields, earlier, &Place::top("record").item(index), &mut problems);
    }
    problems
}

fn resolve_in(fields: &mut [FieldSpec], earlier: &[RecordSpec], parent: &Place, problems: &mut Vec<Problem>) {
    for (index, field) in fields.iter_mut().enumerate() {
        let place = || parent.key("fields").item(index);
        if !field.fields.is_empty() {
            resolve_in(&mut field.fields, earlier, &place(), problems);
        }
        let Some(wanted) = &field.like else { continue };
        let model = earlier.iter().find_map(|record| {
            let name = wanted.strip_prefix(&record.name)?.strip_prefix('.')?;
            named(&record.fields).into_iter().find(|(known, _)| *known == name)
        });
        match model {
            Some((_, model)) => inherit(field, model),
            None => {
                let in_full = |record: &RecordSpec| -> Vec<String> {
                    named(&record.fields).iter().map(|(name, _)| format!("{}.{name}", record.name)).collect()
                };
                let known: Vec<String> = earlier.iter().flat_map(in_full).collect();
                problems.push(
                    Problem::new(
                        place().key("like"),
                        format!("`{wanted}` is not a `record.field` of an earlier record"),
                    )
                    .remedy(suggest(wanted, known.iter().map(String::as_str))),
                );
            }
        }
    }
}

/// The fields that hold a value, at any depth, with their names.
fn named(fields: &[FieldSpec]) -> Vec<(&str, &FieldSpec)> {
    let mut found = Vec::new();
    for field in fields {
        match &field.name {
            Some(name) if field.fields.is_empty() => found.push((name.as_str(), field)),
            _ => found.extend(named(&field.fields)),
        }
    }
    found
}

/// Where a field stands, and whether it is there at all, stay its own.
fn inherit(field: &mut FieldSpec, model: &FieldSpec) {
    let unset = FieldSpec::default();
    macro_rules! take {
        ($($key:ident),*) => {$(
            if field.$key == unset.$key {
                field.$key.clone_from(&model.$key);
            }
        )*};
    }
    if field.end.is_none() && !field.rest {
        take!(length);
    }
    take!(description, kind, scale, point, thousands, sign, storage, format, null);
    take!(required, values, meanings, pattern, min, max, unique, equals, message, severity);
}
