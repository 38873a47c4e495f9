//! Reduces a schema to the shape that a Rust type can express.
//! typify panics on some rules and silently drops others, so it is given none. The validator
//! enforces them, and `Valid<T>` is the proof. A shape accepts everything that its schema does.

use serde_json::{Map, Value, json};

use crate::document::{items, members, strings};
use crate::json_schema::keywords;

/// Whether the schema describes a kind of value, and is not only a set of rules.
pub fn has_shape(schema: &Value) -> bool {
    ["type", "enum", "const", "oneOf", "$ref"]
        .iter()
        .any(|keyword| schema.get(keyword).is_some())
}

pub fn of(root: &Value, schema: &Value) -> Value {
    let values = schema
        .get("const")
        .map_or(items(&schema["enum"]), std::slice::from_ref);
    let mut shape = if let Some(name) = definition(root, schema) {
        json!({ "$ref": format!("#/definitions/{name}") })
    } else if !values.is_empty() && values.iter().all(Value::is_string) {
        json!({ "type": "string", "enum": values })
    } else if !values.is_empty() && values.iter().all(Value::is_u64) {
        json!({ "type": "integer", "format": "uint64" })
    } else if schema.get("oneOf").is_some() && schema.get("properties").is_none() {
        json!({ "oneOf": items(&schema["oneOf"]).iter().map(|branch| of(root, branch)).collect::<Vec<_>>() })
    } else {
        typed(root, schema)
    };
    for keyword in ["description", "default"] {
        if let Some(value) = schema.get(keyword) {
            shape[keyword] = value.clone();
        }
    }
    shape
}

/// Returns the name of the definition that the schema refers to, if that definition has its own
/// type.
fn definition(root: &Value, schema: &Value) -> Option<String> {
    let name = keywords::referent(schema)?
        .strip_prefix("/$defs/")?
        .to_owned();
    has_shape(&root["$defs"][&name]).then_some(name)
}

fn typed(root: &Value, schema: &Value) -> Value {
    let kinds: Vec<_> = strings(&schema["type"])
        .filter(|kind| *kind != "null")
        .collect();
    let mut shape = match kinds[..] {
        ["object"] => object(root, schema),
        ["array"] if schema.get("prefixItems").is_none() => {
            json!({ "items": of(root, &schema["items"]) })
        }
        ["integer"] if schema["minimum"].is_u64() => json!({ "format": "uint64" }),
        [_] => json!({}),
        _ => return json!({}),
    };
    shape["type"] = schema["type"].clone();
    shape
}

fn object(root: &Value, schema: &Value) -> Value {
    let required: Vec<_> = strings(&schema["required"])
        .filter(|name| schema["properties"].get(name).is_some())
        .collect();
    let mut fields = Map::new();
    for (name, field) in members(&schema["properties"]) {
        let mut shape = of(root, field);
        // Otherwise an empty list would be read, and written, as an absent one.
        if shape["type"] == "array" && !required.contains(&name.as_str()) {
            shape["type"] = json!(["array", "null"]);
        }
        fields.insert(name.clone(), shape);
    }
    let mut shape = json!({ "properties": fields, "required": required });
    if schema["additionalProperties"] == false && schema.get("patternProperties").is_none() {
        shape["additionalProperties"] = false.into();
    }
    shape
}
