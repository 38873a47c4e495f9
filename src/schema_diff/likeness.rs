//! Measures how alike two subschemas look, to guess which one was edited into which.

use std::collections::{HashSet, VecDeque};
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use serde_json::Value;

use crate::diagnostic::pointer;
use crate::document::{items, members, strings};
use crate::json_schema::keywords;

/// The outermost traits are enough to tell two subschemas apart.
const MAX_TRAITS: usize = 200;

/// A hash for each path of keys in a subschema, and for each such path with the scalar at its end.
pub struct Traits(HashSet<u64>);

impl Traits {
    /// Collects the traits of the subschema at a pointer, and of those that its `$ref` leads to.
    pub fn of(root: &Value, at: &str) -> Self {
        let hasher = FixedState::default();
        let nodes = keywords::with_referents(root, pointer::get(root, at).unwrap_or(&Value::Null));
        let mut traits = HashSet::new();
        let mut pending = VecDeque::from_iter(nodes.map(|node| (0, node)));
        for _ in 0..MAX_TRAITS {
            let Some((path, value)) = pending.pop_front() else {
                break;
            };
            traits.insert(path);
            if !value.is_object() && !value.is_array() {
                traits.insert(hasher.hash_one((path, value)));
            }
            pending.extend(
                members(value)
                    .take(MAX_TRAITS)
                    .map(|(key, member)| (hasher.hash_one((path, key)), member)),
            );
            pending.extend(
                items(value)
                    .iter()
                    .take(MAX_TRAITS)
                    .map(|item| (path, item)),
            );
        }
        Self(traits)
    }

    /// The share of all their traits that both have, in thousandths.
    pub fn likeness(&self, other: &Self) -> u32 {
        let shared = self.0.intersection(&other.0).count();
        (1000 * shared / (self.0.len() + other.0.len() - shared).max(1)) as u32
    }
}

/// Whether each of two subschemas requires some name, and they have no name in common.
pub fn require_unrelated_names(one: &Value, other: &Value) -> bool {
    fn names(node: &Value) -> HashSet<&str> {
        strings(&node["required"])
            .chain(members(&node["properties"]).map(|(name, _)| name.as_str()))
            .collect()
    }
    [one, other]
        .iter()
        .all(|node| !items(&node["required"]).is_empty())
        && names(one).is_disjoint(&names(other))
}
