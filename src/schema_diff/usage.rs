//! Records which subschemas use which, to tell what a change to one of them affects.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::diagnostic::pointer;
use crate::document::{items, members};
use crate::json_schema::keywords::{self, AppliesTo, Holds};

pub struct Usage {
    /// For each subschema, those that it applies to the value or to its parts. A definition needs
    /// a `$ref`.
    applied: HashMap<String, Vec<String>>,
    /// The reverse.
    users: HashMap<String, Vec<String>>,
}

impl Usage {
    pub fn new(schema: &Value) -> Self {
        let mut usage = Self {
            applied: HashMap::new(),
            users: HashMap::new(),
        };
        for (at, node) in keywords::walk(schema, "") {
            let mut inner = keywords::subschemas(node, &at);
            inner.retain(|inner| inner.applies_to != AppliesTo::Nothing);
            let mut applied = Vec::from_iter(inner.into_iter().map(|inner| inner.at));
            applied.extend(keywords::referent(node));
            for inner in &applied {
                usage
                    .users
                    .entry(inner.clone())
                    .or_default()
                    .push(at.clone());
            }
            usage.applied.insert(at, applied);
        }
        usage
    }

    /// These subschemas, and each that applies one of them, however indirectly. No change gets into
    /// or past the `opaque` ones.
    pub fn affected_by(&self, changed: Vec<String>, opaque: &HashSet<String>) -> HashSet<String> {
        closure(&self.users, changed, opaque)
    }

    /// This subschema, and each that it applies, however indirectly.
    pub fn reached_from(&self, start: &str) -> HashSet<String> {
        self.reached_from_any(vec![start.into()])
    }

    pub fn reached_from_any(&self, starts: Vec<String>) -> HashSet<String> {
        closure(&self.applied, starts, &HashSet::new())
    }

    /// Numbers subschemas so that each comes after all those that it applies, except in a cycle.
    pub fn ranks<'a>(&'a self, starts: &[&'a str]) -> HashMap<&'a str, usize> {
        let mut ranks = HashMap::new();
        let mut entered = HashSet::new();
        let mut stack = Vec::from_iter(starts.iter().rev().map(|at| (*at, false)));
        while let Some((at, is_leaving)) = stack.pop() {
            if is_leaving {
                ranks.insert(at, ranks.len());
            } else if entered.insert(at) {
                stack.push((at, true));
                let applied = self.applied.get(at).into_iter().flatten();
                stack.extend(applied.map(|inner| (inner.as_str(), false)));
            }
        }
        ranks
    }

    /// The subschemas of `schema`, whose usage this is, that certainly mean what they do in
    /// `other`: they have the same pointer and the same rules there, and so have all that they
    /// apply.
    pub fn unchanged(&self, schema: &Value, other: &Value) -> HashSet<String> {
        self.unchanged_short_of(schema, other, &HashSet::new())
    }

    /// Like [`Self::unchanged`], but what the `opaque` subschemas refer to does not count.
    pub fn unchanged_short_of(
        &self,
        schema: &Value,
        other: &Value,
        opaque: &HashSet<String>,
    ) -> HashSet<String> {
        let mut edited = Vec::new();
        for at in self.applied.keys() {
            match (pointer::get(schema, at), pointer::get(other, at)) {
                (Some(node), Some(twin)) if has_same_rules(node, twin) => {}
                _ => edited.push(at.clone()),
            }
        }
        let changed = self.affected_by(edited, opaque);
        self.applied
            .keys()
            .filter(|at| !changed.contains(*at))
            .cloned()
            .collect()
    }
}

fn closure(
    edges: &HashMap<String, Vec<String>>,
    mut pending: Vec<String>,
    barriers: &HashSet<String>,
) -> HashSet<String> {
    let mut reached = HashSet::new();
    while let Some(at) = pending.pop() {
        if !reached.contains(&at) {
            let next = edges.get(&at).into_iter().flatten();
            pending.extend(next.filter(|next| !barriers.contains(*next)).cloned());
            reached.insert(at);
        }
    }
    reached
}

/// Compares two subschemas, apart from their annotations and from what the subschemas in them say.
fn has_same_rules(node: &Value, twin: &Value) -> bool {
    if !node.is_object() || !twin.is_object() {
        return node == twin;
    }
    for (keyword, _) in members(node).chain(members(twin)) {
        let holds = match keywords::describe(keyword) {
            Some((holds, AppliesTo::Any | AppliesTo::Only(_))) => holds,
            // Draft 2020-12 lacks it, but some validators obey it.
            None if keyword == "$recursiveRef" => Holds::Nothing,
            _ => continue,
        };
        let (Some(value), Some(other)) = (node.get(keyword), twin.get(keyword)) else {
            return false;
        };
        let is_same = match holds {
            Holds::Nothing => value == other,
            Holds::One => true,
            Holds::Many => {
                items(value).len() == items(other).len()
                    && members(value).count() == members(other).count()
                    && members(value).all(|(name, _)| other.get(name).is_some())
            }
        };
        if !is_same {
            return false;
        }
    }
    true
}
