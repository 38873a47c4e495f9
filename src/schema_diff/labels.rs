//! Compares what a schema promises besides which documents pass: its failure codes and gates,
//! their effects, and its limits.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::limits::MAX_LABEL_VISITS;
use super::logic::Side;
use super::{Comparison, DiffFinding, Versions};
use crate::diagnostic::{Fault, pointer, text};
use crate::document::{members, strings};
use crate::json_schema::keywords::{self, AppliesTo};
use crate::json_schema::load::Bundle;

/// A keyword, and the place in a document that it constrains. Moving a subschema does not change
/// this.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct DocumentRule<'a> {
    place: String,
    keyword: &'a str,
}

/// A code or a gate, and the pointer of its annotation.
#[derive(Clone, Default)]
struct WrittenLabel<'a> {
    /// It is empty if the rule has none.
    value: &'a str,
    at: String,
}

/// A rule has several labels if several subschemas state it.
type Labels<'a> = BTreeMap<DocumentRule<'a>, Vec<WrittenLabel<'a>>>;

struct Limit<'a> {
    name: &'a str,
    value: u64,
    at: String,
}

pub fn compare(bundles: Versions<&Bundle>, comparison: &mut Comparison) {
    let Versions { old, new } = bundles;
    for (annotation, noun) in [("x-code", "failure code"), ("x-gate", "gate")] {
        let removed = removed_from_lists(bundles, annotation, noun);
        for fault in removed
            .into_iter()
            .chain(changed_effects(bundles, annotation, noun))
        {
            comparison.both_ways(DiffFinding::stated(new.problem(fault)));
        }
        if old.nodes().all(|(_, node)| node.get(annotation).is_none()) {
            continue;
        }
        let (Some(before), Some(after)) = (labels(old, annotation), labels(new, annotation)) else {
            let fault = Fault::new(
                "",
                format!("has too many paths to compare the {noun} of each"),
            );
            comparison.both_ways(DiffFinding::unknown(new.problem(fault)));
            continue;
        };
        for fault in relabelled(&before, &after, noun) {
            comparison.both_ways(DiffFinding::stated(new.problem(fault)));
        }
    }

    let old_limits: BTreeMap<_, _> = limits(old)
        .into_iter()
        .map(|limit| (limit.name, limit.value))
        .collect();
    for Limit { name, value, at } in limits(new) {
        if let Some(&old_value) = old_limits.get(name)
            && old_value != value
        {
            let fault = Fault::new(at, format!("the limit changed from {old_value} to {value}"));
            let refuser = if value < old_value {
                Side::New
            } else {
                Side::Old
            };
            comparison
                .against(refuser)
                .push(DiffFinding::stated(new.problem(fault)));
        }
    }
}

/// Lists the limits that are numbers. One that names a keyword is compared as that keyword.
fn limits(bundle: &Bundle) -> Vec<Limit<'_>> {
    let mut limits = Vec::new();
    for (at, node) in bundle.nodes() {
        for (name, limit) in members(&node["x-limits"]) {
            if let Some(value) = limit.as_u64() {
                limits.push(Limit {
                    name,
                    value,
                    at: pointer::child(&format!("{at}/x-limits"), name),
                });
            }
        }
    }
    limits
}

fn removed_from_lists(
    Versions { old, new }: Versions<&Bundle>,
    annotation: &str,
    noun: &str,
) -> Vec<Fault> {
    let new_lists = new
        .nodes()
        .filter(|(_, node)| node["x-lists"] == annotation);
    let kept: HashSet<_> = new_lists
        .flat_map(|(_, node)| strings(&node["enum"]))
        .collect();
    let mut faults = Vec::new();
    for (at, node) in old.nodes() {
        // A list from another file is compared with that file.
        if node["x-lists"] != annotation || old.origin(at).0.name != old.file() {
            continue;
        }
        for label in strings(&node["enum"]).filter(|label| !kept.contains(label)) {
            faults.push(Fault::new(
                format!("{at}/enum"),
                format!("the {noun} `{}` was removed", text::brief(label)),
            ));
        }
    }
    faults
}

/// Finds the labels that both versions list, and that joined or left a group of OLD's `x-effects`.
fn changed_effects(bundles: Versions<&Bundle>, annotation: &str, noun: &str) -> Vec<Fault> {
    let lists = |bundle| Bundle::nodes(bundle).filter(|(_, node)| node["x-lists"] == annotation);
    let has_effect = |list: &Value, effect: &str, label| {
        strings(&list["x-effects"][effect]).any(|listed| listed == label)
    };
    let mut faults = Vec::new();
    for (_, old) in lists(bundles.old).filter(|(_, list)| list.get("x-effects").is_some()) {
        let old_labels = HashSet::<&str>::from_iter(strings(&old["enum"]));
        for (at, new) in lists(bundles.new) {
            for label in strings(&new["enum"]).filter(|label| old_labels.contains(label)) {
                for (effect, _) in members(&old["x-effects"]) {
                    let moved = match (
                        has_effect(old, effect, label),
                        has_effect(new, effect, label),
                    ) {
                        (true, false) => "left",
                        (false, true) => "joined",
                        _ => continue,
                    };
                    let [label, effect] = [label, effect].map(text::brief);
                    let message = format!("the {noun} `{label}` {moved} the group `{effect}`");
                    faults.push(Fault::new(format!("{at}/x-effects"), message));
                }
            }
        }
    }
    faults
}

/// Finds the rules that both versions have under different labels. Each changed annotation is
/// reported once.
fn relabelled(before: &Labels<'_>, after: &Labels<'_>, noun: &str) -> Vec<Fault> {
    let mut faults = BTreeMap::new();
    for (rule, old_labels) in before {
        let mut lost = old_labels.clone();
        let mut candidates = Vec::new();
        if let Some(new_labels) = after.get(rule) {
            candidates.extend(new_labels);
        } else {
            // A keyword that is gone may have been rewritten as a new one at the same place, like
            // `const` as `enum`.
            let first_at_place = DocumentRule {
                place: rule.place.clone(),
                keyword: "",
            };
            for (other, new_labels) in after
                .range(first_at_place..)
                .take_while(|(other, _)| other.place == rule.place)
            {
                lost.retain(|old| new_labels.iter().all(|new| new.value != old.value));
                if !before.contains_key(other) {
                    candidates.extend(new_labels);
                }
            }
        }
        let mut gained = Vec::new();
        for new in candidates {
            if let Some(same) = lost.iter().position(|old| old.value == new.value) {
                lost.remove(same);
            } else {
                gained.push(new);
            }
        }
        for (old, new) in lost
            .iter()
            .zip(gained)
            .filter(|(old, _)| !old.value.is_empty())
        {
            let new_name = if new.value.is_empty() {
                "none".into()
            } else {
                format!("`{}`", text::brief(new.value))
            };
            let message = format!(
                "the {noun} changed from `{}` to {new_name}",
                text::brief(old.value)
            );
            let example = format!(
                "as for `{}` at {}",
                rule.keyword,
                text::brief(&format!("#{}", rule.place))
            );
            faults
                .entry((&new.at, message.clone()))
                .or_insert_with(|| Fault::new(&new.at, format!("{message}, {example}")));
        }
    }
    faults.into_values().collect()
}

/// A subschema that is waiting to be visited.
#[derive(Default)]
struct Visit<'a> {
    at: String,
    /// The place in a document that it applies to.
    place: String,
    /// The label of the nearest subschema above it.
    inherited: WrittenLabel<'a>,
    /// The targets of the references on the way here, to end a cycle.
    followed: Vec<String>,
}

/// Finds the label of every rule. Returns None if the schema has too many paths.
fn labels<'a>(bundle: &'a Bundle, annotation: &str) -> Option<Labels<'a>> {
    let mut labels = Labels::new();
    let mut pending = vec![Visit::default()];
    let mut spent = 0;
    while let Some(Visit {
        at,
        place,
        inherited,
        mut followed,
    }) = pending.pop()
    {
        let node = bundle.schema.pointer(&at)?;
        let subschemas = keywords::subschemas(node, &at);
        let copied_bytes = place.len() + followed.iter().map(String::len).sum::<usize>();
        spent += 1 + followed.len() / 8 + (1 + subschemas.len()) * copied_bytes / 4096;
        if spent > MAX_LABEL_VISITS {
            return None;
        }
        let written_here = |value| WrittenLabel {
            value,
            at: pointer::child(&at, annotation),
        };
        let inherited = node[annotation].as_str().map_or(inherited, written_here);
        for (keyword, _) in members(node).filter(|(keyword, _)| keywords::constrains(keyword)) {
            let label = node[annotation][keyword]
                .as_str()
                .map_or_else(|| inherited.clone(), written_here);
            labels
                .entry(DocumentRule {
                    place: place.clone(),
                    keyword,
                })
                .or_default()
                .push(label);
        }
        for inner in subschemas {
            let place = match inner.applies_to {
                AppliesTo::Nothing => continue,
                AppliesTo::Any => place.clone(),
                AppliesTo::Only(_) => {
                    format!("{place}{}", inner.at.get(at.len()..).unwrap_or_default())
                }
            };
            pending.push(Visit {
                at: inner.at,
                place,
                inherited: inherited.clone(),
                followed: followed.clone(),
            });
        }
        if let Some(target) = keywords::referent(node)
            && !followed.contains(&target)
        {
            followed.push(target.clone());
            pending.push(Visit {
                at: target,
                place,
                inherited,
                followed,
            });
        }
    }
    Some(labels)
}
