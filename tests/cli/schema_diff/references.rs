//! References by `$id`, and those that depend on the path to them.

use serde_json::{Value, json};

use super::{diff, of_draft, verdicts};
use crate::support::Project;

#[test]
fn a_local_file_is_found_by_its_id() {
    for (id, holder, file) in [
        ("urn:example:name", "api.json", "types/name.yaml"),
        (
            "https://example.com/schemas/name",
            "api.json",
            "name.schema.json",
        ),
        (
            "https://example.com/common/name.json",
            "schemas/api.json",
            "common/name.json",
        ),
    ] {
        let project = Project::new();
        for (side, longest) in [("old", 9), ("new", 5)] {
            project.put(
                &format!("{side}/{holder}"),
                &json!({ "$id": "https://example.com/schemas/api", "items": { "$ref": id } }),
            );
            project.put(&format!("{side}/name"), &json!({ "$id": "urn:another" }));
            project.put(
                &format!("{side}/{file}"),
                &json!({ "$id": id, "maxLength": longest }),
            );
        }
        for arguments in [format!("old/{holder} new/{holder}"), "old new".into()] {
            let ran = project
                .sh(&format!("handoff schema diff {arguments}"))
                .exits(1);
            ran.says("1 breaking change\n")
                .says(&format!("{file}:3:16: /maxLength"));
        }
    }
}

#[test]
fn an_id_that_two_files_have_or_none_is_refused() {
    let project = Project::new();
    project.put(
        "api.json",
        &of_draft("4", &json!({ "items": { "$ref": "urn:name#" } })),
    );
    let diff = "handoff schema diff api.json api.json";
    project
        .sh(diff)
        .refuses("api.json:3:13: /items/$ref: is a remote reference");
    project.put(
        "far/name.json",
        &json!({ "id": "urn:name#", "type": "nothing" }),
    );
    project
        .put("very/far/name.json", &json!({ "id": "urn:name#" }))
        .sh(diff)
        .refuses("of both far/name.json and");
    project
        .put("a.json", &json!({ "id": "urn:name#", "type": "string" }))
        .sh(diff)
        .exits(0);
    project
        .put("b.json", &json!({ "id": "urn:name", "type": "null" }))
        .sh(diff)
        .refuses("of both a.json and b.json");
}

#[test]
fn ids_and_pointers_are_read_as_their_draft_has_them() {
    let narrow = json!({ "items": { "maximum": 1 } });
    for (draft, schema) in [
        (
            "4",
            json!({ "items": { "$ref": "#one" }, "definitions": { "a": { "id": "#one", "maximum": 1 } } }),
        ),
        (
            "7",
            json!({ "items": { "$ref": "b" }, "definitions": { "a": { "$id": "b", "maximum": 1 } } }),
        ),
        (
            "7",
            json!({ "items": { "$id": "ignored", "$ref": "#/$defs/a" }, "$defs": { "a": { "maximum": 1 } } }),
        ),
        (
            "7",
            json!({ "items": { "$ref": "#/definitions/a/items/0" }, "definitions": { "a": { "items": [{ "maximum": 1 }] } } }),
        ),
        (
            "7",
            json!({ "items": { "$ref": "#/items/not", "not": { "maximum": 1 } } }),
        ),
        (
            "4",
            json!({ "items": { "$ref": "#/ours/a" }, "ours": { "a": { "maximum": 1, "const": 0 } } }),
        ),
    ] {
        diff(&narrow, &of_draft(draft, &schema), "--require both").exits(0);
    }
}

#[test]
fn a_meta_schema_needs_no_fetching() {
    for draft in ["4", "7", "2019-09", "2020-12"] {
        let meta = json!({ "$ref": of_draft(draft, &json!({}))["$schema"] });
        diff(&json!({ "const": { "minimum": 1 } }), &meta, "").exits(0);
        diff(
            &json!({ "const": { "not": { "minimum": "1" } } }),
            &meta,
            "",
        )
        .exits(1);
    }
}

/// A list whose items are whatever the outermost resource with the anchor says.
fn list() -> Value {
    json!({ "$id": "urn:list", "minItems": 1, "items": { "$dynamicRef": "#item" }, "$defs": { "any": { "$dynamicAnchor": "item" } } })
}

fn list_of(id: &str, kind: &str) -> Value {
    json!({ "$id": id, "$ref": "urn:list", "$defs": { "item": { "$dynamicAnchor": "item", "type": kind } } })
}

#[test]
fn a_dynamic_reference_with_one_possible_target_leads_to_it() {
    let mut strings = list_of("urn:strings", "string");
    strings["$defs"]["list"] = list();
    assert_eq!(
        verdicts(
            &strings,
            &json!({ "minItems": 1, "items": { "type": "string" } })
        ),
        "compatible compatible"
    );
    assert_eq!(verdicts(&list(), &strings), "breaking compatible");

    let tree =
        json!({ "$id": "urn:tree", "$recursiveAnchor": true, "items": { "$recursiveRef": "#" } });
    let short = json!({ "$recursiveAnchor": true, "$ref": "urn:tree", "maxItems": 1, "$defs": { "tree": tree } });
    let plain = json!({ "maxItems": 1, "items": { "$ref": "#" } });
    assert_eq!(
        verdicts(&of_draft("2019-09", &short), &plain),
        "compatible compatible"
    );
}

#[test]
fn one_with_two_is_unknown_unless_nothing_changed() {
    let both = |kind: &str| {
        let lists = [
            list_of("urn:strings", "string"),
            list_of("urn:others", kind),
        ];
        json!({ "anyOf": lists, "$defs": { "list": list() } })
    };
    diff(&both("null"), &both("null"), "").exits(0);
    diff(&both("number"), &both("integer"), "")
        .exits(3)
        .says("/$dynamicRef: depends on the path");
}

#[test]
fn a_definition_is_no_path_to_a_dynamic_reference_unless_it_is_compared() {
    let bundled = |kind: &str| json!({ "$ref": "urn:own", "$defs": { "own": list_of("urn:own", kind), "list": list() } });
    assert_eq!(
        verdicts(&bundled("number"), &bundled("integer")),
        "breaking compatible"
    );
    diff(&bundled("integer"), &bundled("number"), "--definitions")
        .exits(3)
        .says("depends on the path");
}
