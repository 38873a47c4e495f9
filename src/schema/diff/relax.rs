//! Lifts the one rule that refused a witness, and as little else as it can.

use serde_json::{Value, json};

use crate::json::{Fault, Rule, pointer};
use crate::lint::keywords::{self, items};

/// Widens `schema` to take what `refusal` is about. A name or value that `other` does not spell out
/// stands for endless others, so then the whole keyword goes.
pub fn lift(schema: &mut Value, other: &Value, refusal: &Fault, document: &Value) {
    let Some(Rule { holder, keyword, .. }) = &refusal.rule else { return };
    let Some(holder) = schema.pointer_mut(holder) else { return };
    let Value::Object(node) = holder else {
        *holder = true.into();
        return;
    };
    let field = pointer::steps(&refusal.full_pointer()).last().unwrap_or_default();
    let somewhere =
        |has: &dyn Fn(&Value) -> bool| keywords::walk(other, "").into_iter().any(|(_, node)| has(node));
    let value = document.pointer(&refusal.pointer);
    let listed = value.filter(|value| {
        somewhere(&|own| own.get("const") == Some(value) || items(&own["enum"]).contains(value))
    });
    match (keyword.as_str(), node.get_mut(keyword), listed) {
        ("required", Some(Value::Array(names)), _) => names.retain(|name| *name != field),
        ("dependentRequired", Some(Value::Object(lists)), _) => {
            lists
                .values_mut()
                .filter_map(Value::as_array_mut)
                .for_each(|names| names.retain(|name| *name != field));
        }
        ("type", Some(types), _) => {
            let added = value.map(|value| jsonschema::JsonType::from(value).as_str());
            *types = keywords::strings(types).chain(added).collect();
        }
        ("enum", Some(Value::Array(values)), Some(value)) => values.push(value.clone()),
        ("oneOf" | "anyOf", Some(Value::Array(branches)), Some(value)) if refusal.is_tag => {
            branches.push(json!({ "required": [field], "properties": { &field: { "const": value } } }));
        }
        ("oneOf" | "anyOf", Some(Value::Array(branches)), Some(value))
            if !branches.contains(&json!({ "const": value })) =>
        {
            branches.push(json!({ "const": value }));
        }
        ("additionalProperties" | "unevaluatedProperties", ..)
            if somewhere(&|own| own["properties"].get(&field).is_some()) =>
        {
            node.entry("properties").or_insert(json!({}))[&field] = true.into();
        }
        // Only the members that are not declared went unchecked, and so they still may.
        ("additionalProperties" | "items", Some(rule), _) => *rule = true.into(),
        ("properties" | "patternProperties" | "prefixItems" | "allOf" | "dependentSchemas", ..) => {}
        _ => _ = node.shift_remove(keyword),
    }
}
