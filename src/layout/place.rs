//! Names a part of a layout's TOML, for a mistake, a comment or an edit to point at.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(String),
    Item(usize),
}

/// A path into the TOML, such as `record[2].fields[0].start`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place(pub Vec<Step>);

impl Place {
    pub fn top(key: &str) -> Place {
        Place::default().key(key)
    }

    pub fn record(index: usize) -> Place {
        Place::top("record").item(index)
    }

    pub fn key(&self, key: &str) -> Place {
        Place([&self.0[..], &[Step::Key(key.into())]].concat())
    }

    pub fn item(&self, index: usize) -> Place {
        Place([&self.0[..], &[Step::Item(index)]].concat())
    }

    /// The bytes of the TOML that hold it, or its nearest parent that is written.
    pub fn span(&self, document: &toml_edit::Item) -> Option<Range<usize>> {
        let items = self.0.iter().scan(document, |item, step| {
            *item = match step {
                Step::Key(key) => item.get(key)?,
                Step::Item(index) => item.get(index)?,
            };
            Some(item.span())
        });
        items.flatten().last()
    }
}
