//! `--allow-new-properties`

use serde_json::{Value, json};

use super::diff;
use crate::support::edited;

fn open() -> Value {
    json!({ "type": "object", "properties": { "a": { "type": "string" } } })
}

fn variants() -> Value {
    let variant = |tag: &str, name: &str| json!({ "required": ["t"], "properties": { "t": { "const": tag }, name: {} } });
    json!({ "type": "object", "oneOf": [variant("x", "a"), variant("y", "b")] })
}

#[test]
fn a_new_optional_property_is_compatible_only_with_the_flag() {
    let integer = json!({ "type": "integer" });
    for (old, at) in [
        (open(), "/properties/b"),
        (
            json!({ "items": { "anyOf": [open(), { "type": "null" }] } }),
            "/items/anyOf/0/properties/b",
        ),
        (
            json!({ "additionalProperties": open() }),
            "/additionalProperties/properties/b",
        ),
        (
            json!({ "properties": { "next": { "$ref": "#" } } }),
            "/properties/b",
        ),
        (
            json!({ "properties": {}, "additionalProperties": true, "patternProperties": { "^x-": {} } }),
            "/properties/b",
        ),
        (json!({ "$defs": { "A": open() } }), "/$defs/A/properties/b"),
        (variants(), "/oneOf/0/properties/b"),
    ] {
        let new = edited(old.clone(), &json!({ at: integer }));
        diff(&old, &new, "")
            .exits(1)
            .says("property `b` was added [backward]")
            .says("allow new properties (--allow-new-properties)");
        diff(&old, &new, "--allow-new-properties --require both").exits(0);
    }
}

#[test]
fn a_name_that_old_declares_or_constrains_is_not_new() {
    let object = |inner: Value| json!({ "properties": { "o": inner } });
    let typed = json!({ "type": "string" });
    for (old, at) in [
        (
            json!({ "properties": {}, "additionalProperties": typed }),
            "/properties/b",
        ),
        (
            json!({ "properties": {}, "unevaluatedProperties": typed }),
            "/properties/b",
        ),
        (
            json!({ "properties": {}, "patternProperties": { "^b": {} } }),
            "/properties/b",
        ),
        (
            json!({ "properties": {}, "propertyNames": { "maxLength": 1 } }),
            "/properties/b",
        ),
        (
            json!({ "properties": {}, "required": ["b"] }),
            "/properties/b",
        ),
        (
            json!({ "properties": {}, "dependentRequired": { "a": ["b"] } }),
            "/properties/b",
        ),
        (
            json!({ "properties": {}, "minProperties": 1 }),
            "/properties/b",
        ),
        (
            json!({ "properties": {}, "patternProperties": { "^x$": {} }, "minProperties": 2 }),
            "/properties/b",
        ),
        (
            json!({ "properties": {}, "enum": [{ "b": "" }] }),
            "/properties/b",
        ),
        (
            json!({ "properties": {}, "anyOf": [open(), { "properties": { "b": typed } }] }),
            "/properties/b",
        ),
        (
            json!({ "allOf": [object(open()), object(json!({ "properties": { "b": typed } }))] }),
            "/allOf/0/properties/o/properties/b",
        ),
        // One definition serves a place where the name is new, and another where it is not.
        (
            json!({ "prefixItems": [{ "$ref": "#/$defs/A" }, { "$ref": "#/$defs/A", "required": ["b"] }], "$defs": { "A": open() } }),
            "/$defs/A/properties/b",
        ),
    ] {
        let new = edited(old.clone(), &json!({ at: { "type": "integer" } }));
        diff(&old, &new, "--allow-new-properties")
            .exits(1)
            .never_says("allow new properties (--allow-new-properties)");
    }
}

#[test]
fn a_new_required_property_still_breaks_and_hides_nothing_forward() {
    let new = edited(
        open(),
        &json!({ "/properties/b": { "type": "null" }, "/required": ["b"], "/properties/a": {} }),
    );
    let ran = diff(&open(), &new, "--allow-new-properties --require both").exits(1);
    ran.says("property `b` was added, and is required [backward]")
        .says("`type: \"string\"` was removed [forward]");
}

#[test]
fn too_many_variants_give_unknown() {
    let union = |tag: &str| json!({ "anyOf": Vec::from_iter((0..9).map(|value| json!({ "properties": { tag: { "const": value } } }))) });
    let old =
        json!({ "properties": {}, "allOf": [union("s"), union("t"), union("u"), union("v")] });
    let new = edited(old.clone(), &json!({ "/properties/b": { "type": "null" } }));
    diff(&old, &new, "--allow-new-properties").exits(3);
}

#[test]
fn a_rule_for_the_names_that_new_does_not_declare_still_breaks() {
    let with_b = edited(open(), &json!({ "/properties/b": { "type": "null" } }));
    for (keyword, rule) in [
        ("additionalProperties", json!(false)),
        ("additionalProperties", json!({ "type": "string" })),
        ("unevaluatedProperties", json!(false)),
        ("propertyNames", json!({ "enum": ["a", "b"] })),
        ("patternProperties", json!({ "^x-": { "type": "string" } })),
        ("maxProperties", json!(2)),
    ] {
        let new = edited(with_b.clone(), &json!({ format!("/{keyword}"): rule }));
        diff(&open(), &new, "--allow-new-properties")
            .exits(1)
            .says("1 breaking change")
            .says(&format!("/{keyword}"));
    }
    let nested = json!({ "properties": { "one": open(), "other": { "type": "object" } } });
    let without_a = edited(
        nested.clone(),
        &json!({ "/properties/other/not": { "required": ["a"] } }),
    );
    diff(&nested, &without_a, "--allow-new-properties").exits(1);
    let forbidden = edited(open(), &json!({ "/properties/b": false }));
    diff(&open(), &forbidden, "--allow-new-properties").exits(1);
}
