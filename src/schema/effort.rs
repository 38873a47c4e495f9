//! Keeps the validator from a schema whose references multiply its work.

use std::collections::HashMap;
use std::ptr;

use serde_json::Value;

use crate::json::Fault;
use crate::lint::Checker;
use crate::lint::keywords::{self, items, members};

/// Subschemas applied to values. The validator may keep an error for each.
const BUDGET: u64 = 400_000;

/// The document's faults, or None if the validator could take too long to find them.
pub fn faults_within_budget(checker: &Checker, document: &Value) -> Option<Vec<Fault>> {
    let root = checker.schema();
    let effort = Effort { root, known: HashMap::new() }.of(root, document);
    (effort <= BUDGET).then(|| checker.faults(document))
}

struct Effort<'a> {
    root: &'a Value,
    known: HashMap<(*const Value, *const Value), u64>,
}

impl Effort<'_> {
    /// At most how often a subschema is applied, if every branch is taken.
    fn of(&mut self, schema: &Value, value: &Value) -> u64 {
        let key = (ptr::from_ref(schema), ptr::from_ref(value));
        if !schema.is_object() {
            return 0;
        } else if let Some(known) = self.known.get(&key) {
            return *known;
        }
        // To know what is unevaluated, the validator goes through the rest again.
        let rounds =
            1 + u64::from(schema.get("unevaluatedProperties").or(schema.get("unevaluatedItems")).is_some());
        let mut total = own_steps(schema);
        for Application { schema: inner, value, .. } in applications(self.root, schema, value) {
            total += rounds * self.of(inner, value);
            if total > BUDGET {
                return BUDGET + 1;
            }
        }
        self.known.insert(key, total);
        total
    }
}

/// An error holds a copy of its `enum`, and there is one for each required name.
pub(super) fn own_steps(schema: &Value) -> u64 {
    1 + (items(&schema["enum"]).len() / 4 + items(&schema["required"]).len() / 2) as u64
}

/// A subschema, which is null if there is none, and a value that it may be applied to.
pub(super) struct Application<'a> {
    pub schema: &'a Value,
    pub value: &'a Value,
    /// What reaching the value adds to its pointer.
    pub step_bytes: usize,
}

/// What applying `schema` to `value` leads to, if every branch is taken.
pub(super) fn applications<'a>(
    root: &'a Value,
    schema: &'a Value,
    value: &'a Value,
) -> impl Iterator<Item = Application<'a>> {
    let referent = keywords::referent(schema).and_then(|at| root.pointer(&at));
    let same = (["not", "if", "then", "else"].map(|keyword| &schema[keyword]).into_iter())
        .chain(["allOf", "anyOf", "oneOf"].into_iter().flat_map(|keyword| items(&schema[keyword])))
        .chain(members(&schema["dependentSchemas"]).map(|(_, inner)| inner))
        .chain(referent);
    let in_members = members(value).flat_map(move |(name, value)| {
        let any = ["additionalProperties", "unevaluatedProperties", "propertyNames"]
            .map(|keyword| &schema[keyword]);
        let patterned = members(&schema["patternProperties"]).map(|(_, inner)| inner);
        let all = patterned.chain(any).chain([&schema["properties"][name]]);
        all.map(move |schema| Application { schema, value, step_bytes: name.len() + 1 })
    });
    let in_items = items(value).iter().enumerate().flat_map(move |(index, value)| {
        let any = ["items", "contains", "unevaluatedItems"].map(|keyword| &schema[keyword]);
        let all = any.into_iter().chain([&schema["prefixItems"][index]]);
        all.map(move |schema| Application { schema, value, step_bytes: 8 })
    });
    same.map(move |schema| Application { schema, value, step_bytes: 0 }).chain(in_members).chain(in_items)
}
