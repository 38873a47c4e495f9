//! Finds what a schema says about one part of a document, wherever it says it.

use serde_json::Value;

use crate::json::pointer;
use crate::lint::keywords::{self, items};
use crate::lint::tag_of;

/// Enough for any schema that people read.
const MOST: usize = 256;

/// The subschemas that may apply to the value at `at`, the outermost first. It serves only to word a change.
pub fn applying<'a>(root: &'a Value, document: &Value, at: &str) -> Vec<(String, &'a Value)> {
    let (mut value, mut nodes) = (document, in_place(root, vec![String::new()], document));
    for step in pointer::steps(at) {
        let (listed, rest, inner) = match step.parse::<usize>().ok().filter(|_| value.is_array()) {
            Some(index) => ("prefixItems", "items", &value[index]),
            None => ("properties", "additionalProperties", &value[&step]),
        };
        let ways = |(at, _): &(String, &Value)| {
            [pointer::child(&format!("{at}/{listed}"), &step), format!("{at}/{rest}")]
        };
        let below =
            nodes.iter().filter_map(|node| ways(node).into_iter().find(|at| root.pointer(at).is_some()));
        (value, nodes) = (inner, in_place(root, below.collect(), inner));
    }
    nodes
}

fn in_place<'a>(root: &'a Value, starts: Vec<String>, value: &Value) -> Vec<(String, &'a Value)> {
    let (mut found, mut pending) = (Vec::new(), std::collections::VecDeque::from(starts));
    while let Some(at) = pending.pop_front().filter(|_| found.len() < MOST) {
        let Some(node) = root.pointer(&at) else { continue };
        pending.extend(
            keywords::referent(node).into_iter().chain(["then", "else"].map(|own| format!("{at}/{own}"))),
        );
        for keyword in ["allOf", "anyOf", "oneOf"] {
            let branches = items(&node[keyword]);
            let tags = tag_of(root, branches).filter(|_| keyword != "allOf");
            let fits = |index: &usize| match &tags {
                Some((name, tags)) => value.get(name) == Some(tags[*index]),
                None => keywords::takes_type(root, &branches[*index], value),
            };
            pending.extend((0..branches.len()).filter(fits).map(|index| format!("{at}/{keyword}/{index}")));
        }
        found.push((at, node));
    }
    found
}
