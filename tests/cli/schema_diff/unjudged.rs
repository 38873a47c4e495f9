//! What no verdict covers is named.

use serde_json::{Value, json};

use super::diff;
use crate::support::{Project, column, edited};

fn notes(old: &Value, new: &Value) -> Vec<String> {
    let report = diff(old, new, "--format json").exits(0).json();
    let notes = report.get("notes").cloned().unwrap_or(json!([]));
    column(&notes, "message")
        .into_iter()
        .map(str::to_owned)
        .collect()
}

fn order() -> Value {
    json!({ "type": "object", "properties": {
        "count": { "type": "integer", "default": 1, "description": "How many" },
        "label": { "type": "string", "nullable": true, "title": "Label" },
    } })
}

#[test]
fn each_kind_of_difference_has_its_note() {
    for (edits, note) in [
        (
            json!({ "/properties/count/default": 5 }),
            "not judged: `default` changed from 1 to 5",
        ),
        (
            json!({ "/properties/label/nullable": "<gone>" }),
            "not judged: `nullable: true` was removed",
        ),
        (
            json!({ "/properties/label/x-pii": true }),
            "not judged: `x-pii: true` was added",
        ),
        (
            json!({ "/$id": "urn:order" }),
            "not judged: `$id: \"urn:order\"` was added",
        ),
        (
            json!({ "/properties/label/maxlength": 3 }),
            "is not a keyword of JSON Schema, so it would go unchecked",
        ),
        (
            json!({ "/properties/label": "<gone>" }),
            "property `label` was removed",
        ),
        (
            json!({ "/properties/extra": {} }),
            "property `extra` was added",
        ),
        (
            json!({ "/$defs": { "Line": { "type": "object" } } }),
            "1 definition added: `Line`",
        ),
        (
            json!({ "/properties/count/description": "Pieces", "/properties/label/title": "<gone>" }),
            "descriptions or examples changed in 2 places",
        ),
    ] {
        assert_eq!(notes(&order(), &edited(order(), &edits)), [note]);
    }
    assert_eq!(notes(&order(), &order()), [""; 0]);
}

#[test]
fn moving_a_subschema_changes_none_of_its_annotations() {
    let moved = json!({ "allOf": [{ "$ref": "#/$defs/Order" }], "$defs": { "Order": order() } });
    assert_eq!(notes(&order(), &moved), [""; 0]);
    let optional = json!({ "anyOf": [{ "type": "null" }, order()] });
    assert_eq!(notes(&order(), &optional), [""; 0]);

    let reordered = json!({ "anyOf": [edited(order(), &json!({ "/properties/count/default": 2 })), { "type": "null" }] });
    assert_eq!(
        notes(&optional, &reordered),
        ["not judged: `default` changed from 1 to 2"]
    );
}

#[test]
fn a_reference_that_leads_elsewhere_brings_other_annotations() {
    let to = |name: &str| json!({ "$ref": format!("#/$defs/{name}"), "$defs": { "A": { "type": "null", "default": 1 }, "B": { "type": "null", "default": 2 } } });
    assert_eq!(
        notes(&to("A"), &to("B")),
        ["not judged: `default` changed from 1 to 2"]
    );
}

#[test]
fn what_a_removed_subschema_had_is_named() {
    let named = notes(&json!({ "items": order() }), &json!({}));
    assert_eq!(
        named,
        [
            "property `count` was removed",
            "property `label` was removed"
        ]
    );
}

#[test]
fn a_misspelt_keyword_in_a_new_property_is_named() {
    let new = edited(
        order(),
        &json!({ "/properties/note": { "type": "string", "maxLenght": 3 } }),
    );
    diff(&order(), &new, "--allow-new-properties")
        .exits(0)
        .says("did you mean `maxLength`?");
}

#[test]
fn a_label_that_changes_its_effect_breaks() {
    let gates = |all: Value, warning: Value| json!({ "x-lists": "x-gate", "enum": all, "x-effects": { "only_warns": warning } });
    let old = gates(json!(["G-1", "G-2"]), json!(["G-1", "G-2"]));
    let new = gates(json!(["G-1", "G-2"]), json!(["G-1"]));
    diff(&old, &new, "")
        .exits(1)
        .says("the gate `G-2` left the group `only_warns`")
        .never_says("note");
    diff(&new, &old, "").exits(1).says("the gate `G-2` joined");
    let grown = gates(json!(["G-1", "G-2", "G-3"]), json!(["G-1", "G-3"]));
    diff(&new, &grown, "").exits(0).says("`x-effects` changed");
}

#[test]
fn every_file_of_a_directory_is_compared_or_named() {
    let project = Project::new();
    for (side, kind) in [("old", "string"), ("new", "integer")] {
        let schema = json!({ "type": kind });
        for name in [
            "click/jsonschema/1-0-0",
            "order.schema",
            ".hidden.json",
            "examples/a.json",
        ] {
            project.put(&format!("{side}/{name}"), &schema);
        }
        project
            .write(&format!("{side}/plain"), format!("type: {kind}\n"))
            .write(&format!("{side}/README.md"), kind)
            .write(&format!("{side}/LICENSE"), "The same")
            .write(&format!("{side}/user.avsc"), "{\"type\": \"record\"}");
    }
    project.write("new/added.json", "{}");
    project
        .sh("handoff schema diff old new")
        .exits(1)
        .says("3 breaking changes\n")
        .says("new/click/jsonschema/1-0-0:")
        .says("1 schema added: added.json\n")
        .says("neither schemas nor contracts: README.md (changed)\n")
        .says("under `examples`: .hidden.json (changed), examples/a.json (changed)\n");
    project
        .sh("handoff schema diff old new --exclude click --exclude '*.schema' --exclude new/plain")
        .exits(0);
    project
        .sh("handoff schema diff old new --exclude '*'")
        .refuses("contains no schema");
}
