//! Finds constructs in a valid schema on whose meaning validators disagree.

use std::collections::{HashMap, HashSet};

use super::Bundle;
use super::draft::Draft;
use crate::diagnostic::{Fault, Problem};
use crate::json_schema::keywords;

const DEPENDS_ON_PATH: &str = "depends on the path by which it is reached";

fn applied_by<'a>(edges: &'a Edges<'_>, at: &str) -> impl Iterator<Item = &'a str> {
    edges.get(at).into_iter().flatten().map(String::as_str)
}

impl Bundle {
    /// Returns a fault for the first place where the schema has no single meaning.
    pub fn undefined(&self) -> Option<Fault> {
        if let Some(fault) = ambiguity(&self.ambiguous) {
            return Some(fault);
        }
        // Only a built-in schema can still have this keyword. In a user's schema, the bundler has
        // resolved it.
        if let Some((at, _)) = self
            .nodes()
            .find(|(_, node)| node.get("$dynamicRef").is_some())
        {
            return Some(
                Fault::new(format!("{at}/$dynamicRef"), DEPENDS_ON_PATH).hint("use `$ref`"),
            );
        }
        let edges: Edges<'_> = self
            .nodes()
            .map(|(at, node)| (at, keywords::applied_in_place(node, at)))
            .collect();
        if let Some(at) = self.cycle(&edges) {
            let message = "refers back to itself without stepping into a field or an item";
            return Some(Fault::new(at, message).hint("break the cycle of references"));
        }
        let at = format!("{}/contains", self.contains_under_unevaluated(&edges)?);
        let message =
            "counts for `unevaluatedItems` in some validators of draft 2019-09, and not in others";
        Some(Fault::new(at, message).hint("move to draft 2020-12, in which it counts"))
    }

    /// Like [`Self::undefined`], for the case that validation may also start at a definition.
    pub fn undefined_for_definitions(&self) -> Option<Problem> {
        Some(self.problem(ambiguity(&self.ambiguous_in_definitions)?))
    }

    /// Finds a subschema that applies itself to the same value again.
    fn cycle<'a>(&'a self, edges: &'a Edges<'_>) -> Option<&'a str> {
        let mut entered = HashSet::new();
        let mut left = HashSet::new();
        let mut stack: Vec<_> = self.nodes.iter().map(|at| (at.as_str(), false)).collect();
        while let Some((at, leaving)) = stack.pop() {
            if leaving {
                left.insert(at);
            } else if entered.insert(at) {
                stack.push((at, true));
                stack.extend(applied_by(edges, at).map(|next| (next, false)));
            } else if !left.contains(at) {
                return Some(at);
            }
        }
        None
    }

    /// Finds a subschema with `contains` that an `unevaluatedItems` depends on, if either is older
    /// than draft 2020-12.
    fn contains_under_unevaluated<'a>(&'a self, edges: &'a Edges<'_>) -> Option<&'a str> {
        let is_older = |at| self.draft_at(at) < Draft::V2020;
        let starts = self
            .nodes()
            .filter(|(_, node)| node.get("unevaluatedItems").is_some());
        let mut pending = Vec::from_iter(starts.map(|(at, _)| (at, is_older(at))));
        let mut seen = HashSet::new();
        while let Some((at, is_under_older)) = pending.pop() {
            if !seen.insert((at, is_under_older)) {
                continue;
            }
            if self.schema.pointer(at)?.get("contains").is_some()
                && (is_under_older || is_older(at))
            {
                return Some(at);
            }
            pending.extend(applied_by(edges, at).map(|next| (next, is_under_older)));
        }
        None
    }
}

/// For each subschema, those that it applies to the same value.
type Edges<'a> = HashMap<&'a str, Vec<String>>;

fn ambiguity(references: &[String]) -> Option<Fault> {
    let hint =
        "use `$ref`, or start from a schema in which this reference has only one possible target";
    Some(Fault::new(references.first()?, DEPENDS_ON_PATH).hint(hint))
}
