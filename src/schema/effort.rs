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
        let referent = keywords::referent(schema).and_then(|at| self.root.pointer(&at));
        let same = (["not", "if", "then", "else"].map(|keyword| &schema[keyword]).into_iter())
            .chain(["allOf", "anyOf", "oneOf"].into_iter().flat_map(|keyword| items(&schema[keyword])))
            .chain(members(&schema["dependentSchemas"]).map(|(_, inner)| inner))
            .chain(referent);
        let in_members = members(value).flat_map(|(name, member)| {
            let any =
                ["additionalProperties", "unevaluatedProperties", "propertyNames"].map(|own| &schema[own]);
            let patterned = members(&schema["patternProperties"]).map(|(_, inner)| inner);
            patterned.chain(any).chain([&schema["properties"][name]]).map(move |inner| (inner, member))
        });
        let in_items = items(value).iter().enumerate().flat_map(|(index, item)| {
            let any = ["items", "contains", "unevaluatedItems"].map(|keyword| &schema[keyword]);
            any.into_iter().chain([&schema["prefixItems"][index]]).map(move |inner| (inner, item))
        });
        // To know what is unevaluated, the validator goes through the rest again.
        let rounds =
            1 + u64::from(schema.get("unevaluatedProperties").or(schema.get("unevaluatedItems")).is_some());
        // An error holds a copy of its `enum`, and there is one for each required name.
        let mut total = 1 + (items(&schema["enum"]).len() / 4 + items(&schema["required"]).len() / 2) as u64;
        for (inner, value) in same.map(|inner| (inner, value)).chain(in_members).chain(in_items) {
            total += rounds * self.of(inner, value);
            if total > BUDGET {
                return BUDGET + 1;
            }
        }
        self.known.insert(key, total);
        total
    }
}
