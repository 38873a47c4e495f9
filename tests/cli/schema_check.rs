//! `handoff schema check`

use serde_json::json;

use crate::support::Project;

const CHECK: &str = "handoff schema check .";

#[test]
fn our_schemas_examples_and_contracts_hold() {
    let checked = Project::new()
        .sh("cd \"$CHECKOUT\"; handoff schema check --format json")
        .exits(0)
        .json();
    assert!(
        checked["examples"].as_u64() > Some(10) && checked["contracts"] == 4,
        "{checked}"
    );
}

#[test]
fn what_would_go_wrong_in_a_schema_is_named_with_its_place() {
    for (schema, place, reason) in [
        (json!({ "type": "text" }), "2:11: /type", "must be"),
        (
            json!({ "maxitems": 3 }),
            "2:15: /maxitems",
            "did you mean `maxItems`",
        ),
        (
            json!({ "format": "uuid4" }),
            "/format",
            "did you mean `uuid`",
        ),
        (
            json!({ "type": "string", "maxItems": 3 }),
            "/maxItems",
            "unenforced",
        ),
        (
            json!({ "x-lists": "x-code", "enum": ["a"], "x-effects": { "warns": ["b"] } }),
            "/x-effects/warns/0",
            "is not in the `enum`",
        ),
        (
            json!({ "x-lists": "x-code", "enum": ["a"], "x-effects": { "warns": [] } }),
            "/x-effects/warns",
            "not empty",
        ),
        (json!({ "then": {} }), "/then", "no `if`"),
        (
            json!({ "type": "string", "allOf": [{ "maxItems": 3 }] }),
            "/allOf/0/maxItems",
            "unenforced",
        ),
        (
            json!({ "const": 1, "maxLength": 3 }),
            "/maxLength",
            "unenforced",
        ),
        (
            json!({ "exclusiveMinimum": 3, "maximum": 3 }),
            "/maximum",
            "nothing can pass",
        ),
        (
            json!({ "additionalProperties": false, "if": {}, "then": { "required": ["a"] } }),
            "/then/required/0",
            "forbids",
        ),
        (json!({ "pattern": "(" }), "/pattern", "regular expression"),
        (
            json!({ "minimum": 2, "maximum": 1 }),
            "/maximum",
            "nothing can pass",
        ),
        (
            json!({ "$ref": "#/$defs/idd", "$defs": { "id": {} } }),
            "/$ref",
            "did you mean `id`",
        ),
        (
            json!({ "$ref": "https://example.com/a.json" }),
            "/$ref",
            "nothing is fetched",
        ),
        (json!({ "$ref": "absent.json" }), "/$ref", "absent.json"),
        (
            json!({ "allOf": [{ "$ref": "#" }] }),
            "a.schema.json:",
            "refers back to itself",
        ),
        (
            json!({ "$schema": "http://json-schema.org/draft-07/schema#" }),
            "/$schema",
            "2020-12",
        ),
        (
            json!({ "x-code": "to_big", "$defs": { "c": { "x-lists": "x-code", "enum": ["too_big"] } } }),
            "/x-code",
            "`too_big`",
        ),
        (
            json!({ "additionalProperties": false, "required": ["nme"], "properties": { "name": {} } }),
            "/required/0",
            "`name`",
        ),
    ] {
        Project::new()
            .put("a.schema.json", &schema)
            .sh(CHECK)
            .exits(1)
            .says(place)
            .says(reason);
    }
    Project::new().sh(CHECK).refuses("contains no schema");
    Project::new()
        .write("2fa.json", "{}")
        .sh(CHECK)
        .exits(1)
        .says("2fa.json: has a name");
    Project::new()
        .write("a.json", "{}")
        .write("contracts/a.yaml", "[")
        .sh(CHECK)
        .exits(1)
        .says("a.yaml");
}

#[test]
fn an_example_must_do_what_it_says() {
    let schema = json!({ "properties": { "n": { "maximum": 3 } } });
    for (name, example, exit, reason) in [
        ("a/valid/x.json", json!({ "n": 3 }), 0, "1 example"),
        (
            "a/valid/x.json",
            json!({ "n": 4 }),
            1,
            "x.json:2:8: /n: must be at most 3",
        ),
        (
            "a/invalid/x.json",
            json!({ "fails_at": "/n", "document": { "n": 4 } }),
            0,
            "1 example",
        ),
        (
            "a/invalid/x.json",
            json!({ "fails_at": "/n", "document": { "n": 3 } }),
            1,
            "must fail",
        ),
        (
            "a/invalid/x.json",
            json!({ "fails_at": "/m", "document": { "n": 4 } }),
            1,
            "which is /n",
        ),
        (
            "a/invalid/x.json",
            json!({ "fails_at": "/n", "code": "c", "document": { "n": 4 } }),
            1,
            "/code",
        ),
        ("a/invalid/x.json", json!({ "n": 4 }), 1, "fails_at"),
        ("a/x.json", json!({}), 1, "would never run"),
        ("b/valid/x.json", json!({}), 1, "named after no schema"),
    ] {
        let project = Project::new();
        project
            .put("a.schema.json", &schema)
            .put(&format!("examples/{name}"), &example)
            .sh(CHECK)
            .exits(exit)
            .says(reason);
    }
}

#[test]
fn contracts_are_held_to_the_schema_beside_them() {
    let project = Project::copy_of("schemas");
    project.edit(
        "contract.schema.json",
        &json!({ "/properties/performatives_allowed/maxItems": 2 }),
    );
    project.sh(CHECK).exits(1).says("atlas-to-apivr.yaml:6:");
}

#[test]
fn a_code_must_come_from_its_schemas_own_list() {
    for (file, at, foreign) in [
        (
            "task.schema.json",
            "/$defs/portablePath/x-code",
            "SCHEMA_INVALID",
        ),
        ("envelope.schema.json", "/x-code", "invalid_input"),
    ] {
        let project = Project::copy_of("schemas");
        project.edit(file, &json!({ at: foreign }));
        project
            .sh(CHECK)
            .exits(1)
            .says(&format!("{at}: `{foreign}` is not a known code"));
    }
    // A schema that refers to no list may take any one of the directory's, but not two.
    let project = Project::new();
    let list = |codes| json!({ "x-lists": "x-code", "enum": codes });
    project.put(
        "lists.json",
        &json!({ "$defs": { "a": list(["other", "a2"]), "b": list(["b1", "b2"]) } }),
    );
    project
        .put(
            "s.json",
            &json!({ "x-code": "b1", "items": { "x-code": "b2" } }),
        )
        .sh(CHECK)
        .exits(0);
    project.edit("s.json", &json!({ "/contains": { "x-code": "other" } }));
    project
        .sh(CHECK)
        .exits(1)
        .says("/contains/x-code: `other` is not a known code")
        .says("lists.json#/$defs/b");
}
