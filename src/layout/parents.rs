//! Which records a record can take its parents' fields from.

use indexmap::IndexSet;

use super::Layout;
use super::pattern::Pattern;

impl Layout {
    /// The record types that come before this one in the patterns of its groups, innermost group first.
    pub fn parents_of(&self, record: usize) -> IndexSet<usize> {
        let own = &self.records[record];
        let leads_to_it =
            |name: &str| name == own.name || self.group_named(name).is_some_and(|group| own.groups.contains(&group));
        let mut parents = IndexSet::new();
        for group in own.groups.iter().rev() {
            let Some(Ok(pattern)) = self.spec.groups.get(&self.groups[*group].name).map(|text| Pattern::parse(text))
            else {
                continue;
            };
            let names = pattern.names();
            let place = names.iter().position(|(name, _)| leads_to_it(name));
            // A record that no pattern names may stand anywhere after the first.
            parents.extend(names.iter().take(place.unwrap_or(1)).filter_map(|(name, _)| self.record_named(name)));
        }
        parents
    }
}
