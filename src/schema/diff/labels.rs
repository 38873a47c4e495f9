//! What a schema promises beyond which documents pass: its failure codes, gates and limits.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::{Comparison, DiffFinding, Versions};
use crate::json::{Fault, members, pointer, strings, text};
use crate::keywords;
use crate::keywords::{AppliesTo, Subschema};
use crate::lint::Bundle;

/// Subschemas visited, each once for every way to it. One with long pointers counts as several.
const BUDGET: usize = 20_000;

/// For each place in a document and keyword, the labels that its faults get, with where each is written.
type Labels<'a> = BTreeMap<(String, &'a str), Vec<(&'a str, String)>>;

pub fn compare(bundles: Versions<&Bundle>, comparison: &mut Comparison) {
    let Versions { old, new } = bundles;
    for (annotation, noun) in [("x-code", "failure code"), ("x-gate", "gate")] {
        for fault in delisted(bundles, annotation, noun) {
            comparison.both_ways(DiffFinding::breaking(new.problem(fault)));
        }
        if old.nodes().all(|(_, node)| node.get(annotation).is_none()) {
            continue;
        }
        match labels(old, annotation).zip(labels(new, annotation)) {
            Some((before, after)) => {
                for fault in relabelled(before, &after, noun) {
                    comparison.both_ways(DiffFinding::breaking(new.problem(fault)));
                }
            }
            None => {
                let fault = Fault::new("", format!("has too many paths to compare the {noun} of each"));
                comparison.both_ways(DiffFinding::unknown(new.problem(fault)));
            }
        }
    }
    let before: BTreeMap<_, _> = limits(old).map(|(name, limit, _)| (name, limit)).collect();
    for (name, limit, at) in limits(new) {
        if let Some(&earlier) = before.get(name).filter(|earlier| **earlier != limit) {
            let fault = Fault::new(at, format!("the limit changed from {earlier} to {limit}"));
            let findings = if limit < earlier { &mut comparison.backward } else { &mut comparison.forward };
            findings.push(DiffFinding::breaking(new.problem(fault)));
        }
    }
}

/// The limits that are numbers. One that names a keyword is compared with that keyword.
fn limits(bundle: &Bundle) -> impl Iterator<Item = (&str, u64, String)> {
    bundle.nodes().flat_map(|(at, node)| {
        let place = move |name| pointer::child(&format!("{at}/x-limits"), name);
        members(&node["x-limits"])
            .filter_map(move |(name, limit)| Some((&**name, limit.as_u64()?, place(name))))
    })
}

fn delisted(Versions { old, new }: Versions<&Bundle>, annotation: &str, noun: &str) -> Vec<Fault> {
    let is_list = |(_, node): &(&str, &Value)| node["x-lists"] == annotation;
    let kept: HashSet<_> = new.nodes().filter(is_list).flat_map(|(_, node)| strings(&node["enum"])).collect();
    // A list that another file lends is compared there.
    let own = old.nodes().filter(is_list).filter(|(at, _)| old.origin(at).0.name == old.file());
    let faults = own.flat_map(|(at, node)| {
        let lost = strings(&node["enum"]).filter(|label| !kept.contains(label));
        lost.map(move |label| {
            Fault::new(format!("{at}/enum"), format!("the {noun} `{}` was removed", text::brief(label)))
        })
    });
    faults.collect()
}

/// Rules that are in both versions under different labels. One changed label is told once.
fn relabelled(before: Labels<'_>, after: &Labels<'_>, noun: &str) -> Vec<Fault> {
    let mut faults = BTreeMap::new();
    for (rule, mut lost) in before.clone() {
        let at_place = || after.range((rule.0.clone(), "")..).take_while(|((place, _), _)| *place == rule.0);
        let mut gained = after.get(&rule).cloned().unwrap_or_else(|| {
            // A keyword that is gone may have been respelt as one that is new, like `const` as `enum`.
            lost.retain(|(label, _)| at_place().flat_map(|(_, labels)| labels).all(|(own, _)| own != label));
            at_place()
                .filter(|(other, _)| !before.contains_key(*other))
                .flat_map(|(_, labels)| labels.clone())
                .collect()
        });
        gained.retain(|(label, _)| {
            lost.iter().position(|(own, _)| own == label).map(|same| lost.remove(same)).is_none()
        });
        for ((old, _), (new, at)) in lost.into_iter().zip(gained).filter(|((old, _), _)| !old.is_empty()) {
            let new = if new.is_empty() { "none".into() } else { format!("`{}`", text::brief(new)) };
            let message = format!("the {noun} changed from `{}` to {new}", text::brief(old));
            let example = format!("as for `{}` at {}", rule.1, text::brief(&format!("#{}", rule.0)));
            faults
                .entry((at.clone(), message.clone()))
                .or_insert_with(|| Fault::new(at, format!("{message}, {example}")));
        }
    }
    faults.into_values().collect()
}

/// Keyed by the place in the document, so that moving a subschema changes nothing. No label is "".
fn labels<'a>(bundle: &'a Bundle, annotation: &str) -> Option<Labels<'a>> {
    let mut labels = Labels::new();
    // A subschema, its place in the document, the label from above, and the references taken.
    let mut pending = vec![(String::new(), String::new(), ("", String::new()), Vec::new())];
    let mut spent = 0;
    while let Some((at, place, inherited, taken)) = pending.pop() {
        let node = bundle.schema.pointer(&at)?;
        let subschemas = keywords::subschemas(node, &at);
        let copied_bytes = place.len() + taken.iter().map(String::len).sum::<usize>();
        spent += 1 + taken.len() / 8 + (1 + subschemas.len()) * copied_bytes / 4096;
        if spent > BUDGET {
            return None;
        }
        let written = pointer::child(&at, annotation);
        let general = node[annotation].as_str().map_or(inherited, |label| (label, written.clone()));
        for (keyword, _) in members(node) {
            if keywords::describe(keyword).is_some_and(|(_, scope)| scope != AppliesTo::Nothing) {
                let own = node[annotation][keyword].as_str().map(|label| (label, written.clone()));
                labels
                    .entry((place.clone(), keyword))
                    .or_default()
                    .push(own.unwrap_or_else(|| general.clone()));
            }
        }
        for Subschema { at: inner, applies_to, .. } in subschemas {
            let place = match applies_to {
                AppliesTo::Nothing => continue,
                AppliesTo::Any => place.clone(),
                AppliesTo::Only(_) => format!("{place}{}", inner.get(at.len()..).unwrap_or_default()),
            };
            pending.push((inner, place, general.clone(), taken.clone()));
        }
        if let Some(target) = keywords::referent(node).filter(|target| !taken.contains(target)) {
            pending.push((target.clone(), place, general, [taken, vec![target]].concat()));
        }
    }
    Some(labels)
}
