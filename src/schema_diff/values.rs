//! Helpers for the values that a schema lists in `enum` or `const`.

use std::collections::HashSet;

use serde_json::Value;

use crate::document::items;

/// If an `enum` gains or loses more values than this, they make one finding.
pub const MAX_SINGLE_VALUES: usize = 3;

/// The values of the first of these subschemas that has an `enum` or a `const`.
pub fn listed<'a>(nodes: impl IntoIterator<Item = &'a Value>) -> &'a [Value] {
    for node in nodes {
        match (node.get("const"), items(&node["enum"])) {
            (Some(only), _) => return std::slice::from_ref(only),
            (None, []) => {}
            (None, values) => return values,
        }
    }
    &[]
}

/// Returns the `listed` values that are not in `others`.
pub fn missing_from(listed: &[Value], others: &[Value]) -> Vec<Value> {
    let others = HashSet::<&Value>::from_iter(others);
    listed
        .iter()
        .filter(|value| !others.contains(value))
        .cloned()
        .collect()
}
