//! Lets the members of a collection be compared one at a time, however densely they refer to each
//! other.
//!
//! Each member is compared with its namesake, so a reference that both versions have in one place
//! need not be looked through: a document that is lost there has a smaller part that the target
//! loses. Such a reference is *opaque*, and means in both versions what it does in the accepting
//! one. This holds only where accepting more of a part cannot make the whole refuse more.

use std::collections::HashSet;

use serde_json::Value;

use super::Versions;
use super::known_names::is_about_parts;
use super::subjects::Subject;
use super::usage::Usage;
use crate::document::{items, members};
use crate::json_schema::keywords;
use crate::json_schema::load::Bundle;

/// Under these, a part that accepts more can make the whole accept less.
const REVERSING: [&str; 4] = ["not", "if", "oneOf", "contains"];

/// Returns the pointers of the opaque references.
pub fn opaque_references(
    bundles: Versions<&Bundle>,
    usages: Versions<&Usage>,
    subjects: &[Subject],
    allows_new_properties: bool,
) -> HashSet<String> {
    let exact = bundles.zip(usages).map(|(bundle, usage)| {
        let starts = bundle
            .nodes()
            .flat_map(|(at, node)| needing_exactness(at, node, allows_new_properties));
        usage.reached_from_any(starts.collect())
    });
    let in_place = subjects
        .iter()
        .filter(|subject| subject.at.old == subject.at.new);
    let targets = HashSet::<&str>::from_iter(in_place.map(|subject| subject.at.new.as_str()));
    let is_opaque = |(at, node): &(&str, &Value)| {
        let target = only_referent(node);
        target
            .as_ref()
            .is_some_and(|target| targets.contains(target.as_str()))
            && target == only_referent(bundles.old.node(at))
            && !exact.old.contains(*at)
            && !exact.new.contains(*at)
    };
    bundles
        .new
        .nodes()
        .filter(is_opaque)
        .map(|(at, _)| at.to_owned())
        .collect()
}

fn only_referent(node: &Value) -> Option<String> {
    let mut rules = members(node).filter(|(keyword, _)| keywords::constrains(keyword));
    keywords::referent(node).filter(|_| rules.all(|(keyword, _)| keyword == "$ref"))
}

/// Lists the subschemas from which on every reference must be looked through.
fn needing_exactness(at: &str, node: &Value, allows_new_properties: bool) -> Vec<String> {
    let has = |keyword: &str| node.get(keyword).is_some();
    if has("unevaluatedProperties")
        || has("unevaluatedItems")
        || allows_new_properties && describes_a_part_twice(node)
    {
        return vec![at.into()];
    }
    if !REVERSING.into_iter().any(has) {
        return Vec::new();
    }
    keywords::subschemas(node, at)
        .into_iter()
        .filter(|inner| REVERSING.contains(&inner.keyword))
        .map(|inner| inner.at)
        .collect()
}

/// Whether several subschemas may describe one object together, here or in a part of the value.
/// Which of its properties are new then depends on all of them.
fn describes_a_part_twice(node: &Value) -> bool {
    // A document needs only one branch of an `anyOf`.
    let in_place =
        keywords::applied_in_place(node, "").len() - items(&node["anyOf"]).len().saturating_sub(1);
    let own = usize::from(members(node).any(|(keyword, _)| is_about_parts(keyword)));
    let overlapping = ["patternProperties", "contains"]
        .iter()
        .filter(|keyword| node.get(keyword).is_some());
    in_place + own + overlapping.count() > 1
}
