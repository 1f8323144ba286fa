//! What a row's type and shape take from other rows, kept so that it can be read again away from them.

use super::{Context, Kind, Row};
use crate::expr::{Expr, FieldRef};
use crate::layout::Layout;
use crate::value::Value;

impl Layout {
    /// What decides some row's type, its shape or a scale.
    fn reading_expressions(&self) -> impl Iterator<Item = &Expr> {
        self.records.iter().flat_map(|record| {
            let scales = record.fields.iter().flat_map(|field| &field.scale);
            record.shape.expressions().into_iter().chain(&record.when).chain(scales)
        })
    }

    /// Whether some row cannot be read without the rows before it.
    pub fn needs_context(&self) -> bool {
        self.reading_expressions().any(Expr::reads_context)
    }

    /// The `record.field`s that some row cannot be read without.
    pub fn parent_fields(&self) -> Vec<&Expr> {
        let mut found = Vec::new();
        for expr in self.reading_expressions() {
            expr.walk(&mut |part| {
                if matches!(part, Expr::Field(FieldRef::Latest { .. })) && !found.contains(&part) {
                    found.push(part);
                }
            });
        }
        found
    }
}

#[derive(Clone, Default)]
pub struct Parents(Vec<(FieldRef, Value<'static>)>);

impl Parents {
    /// `fields` are the layout's [parent fields](Layout::parent_fields).
    pub fn of<'a>(row: &Row<'a>, fields: &[&'a Expr]) -> Parents {
        let read = |expr: &&'a Expr| match expr {
            Expr::Field(field) => Some((*field, row.eval(expr).into_owned())),
            _ => None,
        };
        Parents(fields.iter().filter_map(read).collect())
    }

    pub fn are_known(&self) -> bool {
        self.0.iter().all(|(_, value)| value.is_known())
    }
}

impl Context for Parents {
    fn related(&self, _: usize, _: Kind, field: FieldRef) -> Value<'_> {
        self.0.iter().find(|(known, _)| *known == field).map_or(Value::Null, |(_, value)| value.borrowed())
    }
}
