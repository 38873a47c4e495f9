//! Finds the subschemas that a schema applies to one part of a document that it accepts.

use std::collections::{HashSet, VecDeque};

use serde_json::Value;

use super::limits::MAX_SUBSCHEMAS;
use super::logic::{Compiled, Solver};
use crate::diagnostic::pointer;
use crate::document::{items, members};
use crate::json_schema::keywords;

/// Returns `starts` and all the subschemas that those apply to the same value, the outermost first.
pub fn applying(
    solver: &mut Solver,
    schema: &Compiled,
    starts: Vec<String>,
    value: &Value,
) -> Vec<String> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = VecDeque::from(starts);
    while found.len() < MAX_SUBSCHEMAS
        && let Some(at) = pending.pop_front()
    {
        let node = schema.node(&at);
        if node.is_null() || !seen.insert(at.clone()) {
            continue;
        }
        pending.extend(keywords::referent(node));
        pending.extend(branches(schema, &at, "allOf"));
        for keyword in ["anyOf", "oneOf"] {
            pending.extend(accepting_branches(solver, schema, &at, keyword, value));
        }
        match schema.accepts(solver, &format!("{at}/if"), value) {
            Some(true) => pending.extend([format!("{at}/then"), format!("{at}/if")]),
            Some(false) => pending.push_back(format!("{at}/else")),
            None => {}
        }
        for (name, _) in
            members(&node["dependentSchemas"]).filter(|(name, _)| value.get(name).is_some())
        {
            pending.push_back(pointer::child(&format!("{at}/dependentSchemas"), name));
        }
        found.push(at);
    }
    found
}

/// The pointers of the subschemas that a keyword lists.
pub fn branches(schema: &Compiled, at: &str, keyword: &str) -> Vec<String> {
    (0..items(&schema.node(at)[keyword]).len())
        .map(|index| format!("{at}/{keyword}/{index}"))
        .collect()
}

pub fn accepting_branches(
    solver: &mut Solver,
    schema: &Compiled,
    at: &str,
    keyword: &str,
    value: &Value,
) -> Vec<String> {
    let mut branches = branches(schema, at, keyword);
    branches.retain(|branch| schema.accepts(solver, branch, value) == Some(true));
    branches
}

/// Returns the subschemas that the one at `at` applies to a member, not counting
/// `unevaluatedProperties`.
pub fn for_member(solver: &mut Solver, schema: &Compiled, at: &str, name: &str) -> Vec<String> {
    let node = schema.node(at);
    let mut found = Vec::new();
    if node["properties"].get(name).is_some() {
        found.push(pointer::child(&format!("{at}/properties"), name));
    }
    for (pattern, _) in members(&node["patternProperties"]) {
        if solver.is_match(pattern, name) {
            found.push(pointer::child(&format!("{at}/patternProperties"), pattern));
        }
    }
    if found.is_empty() && node.get("additionalProperties").is_some() {
        found.push(format!("{at}/additionalProperties"));
    }
    found
}

/// Returns the subschema that the one at `at` applies to an item, not counting `unevaluatedItems`.
pub fn for_item(schema: &Compiled, at: &str, index: usize) -> Option<String> {
    let node = schema.node(at);
    if index < items(&node["prefixItems"]).len() {
        return Some(format!("{at}/prefixItems/{index}"));
    }
    node.get("items").map(|_| format!("{at}/items"))
}

/// Returns the subschema that each of `holders` has under a keyword.
pub fn under(schema: &Compiled, holders: &[String], keyword: &str) -> Vec<String> {
    let holders = holders
        .iter()
        .filter(|at| schema.node(at).get(keyword).is_some());
    holders.map(|at| pointer::child(at, keyword)).collect()
}
