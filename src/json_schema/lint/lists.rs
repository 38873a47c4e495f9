//! Finds the lists of failure codes and audit gates, and decides which list a schema uses.

use std::path::PathBuf;

use serde_json::Value;

use crate::diagnostic::pointer;
use crate::document::{members, strings};
use crate::json_schema::load::Bundle;

/// An `enum` marked with `x-lists`.
#[derive(Clone)]
pub struct LabelList {
    /// `x-code` or `x-gate`.
    pub annotation: String,
    pub values: Vec<String>,
    /// The file in which it is written, and its place there.
    pub file: PathBuf,
    pub pointer: String,
}

/// One use of a code or a gate.
pub struct LabelUse<'a> {
    #[allow(dead_code, reason = "the build reads it")]
    pub pointer: String,
    pub value: &'a str,
}

/// The lists that a schema holds or refers to.
pub fn lists_in(bundle: &Bundle) -> Vec<LabelList> {
    let mut lists = Vec::new();
    for (at, node) in bundle.nodes() {
        if let Some(annotation) = node["x-lists"].as_str() {
            let (source, pointer) = bundle.origin(at);
            let values = strings(&node["enum"]).map(str::to_owned).collect();
            lists.push(LabelList {
                annotation: annotation.into(),
                values,
                file: source.name.clone(),
                pointer,
            });
        }
    }
    lists
}

pub fn uses<'a>(bundle: &'a Bundle, annotation: &str) -> Vec<LabelUse<'a>> {
    let mut uses = Vec::new();
    for (at, node) in bundle.nodes() {
        let at = pointer::child(at, annotation);
        for (keyword, value) in members(&node[annotation]) {
            if let Value::String(value) = value {
                uses.push(LabelUse {
                    pointer: pointer::child(&at, keyword),
                    value,
                });
            }
        }
        if let Value::String(value) = &node[annotation] {
            uses.push(LabelUse { pointer: at, value });
        }
    }
    uses
}

/// Returns the list that all of a schema's codes or gates must come from. It is one that the schema
/// contains or refers to, or else one of `others`. If there are several, it is the one that has
/// most of the schema's values.
pub fn list_for(bundle: &Bundle, annotation: &str, others: &[LabelList]) -> Option<LabelList> {
    let mut candidates = lists_in(bundle);
    if !candidates.iter().any(|list| list.annotation == annotation) {
        candidates = others.to_vec();
    }
    candidates.retain(|list| list.annotation == annotation);
    let uses = uses(bundle, annotation);
    let unlisted = |list: &LabelList| {
        uses.iter()
            .filter(|used| list.values.iter().all(|value| value != used.value))
            .count()
    };
    candidates.into_iter().min_by_key(unlisted)
}
