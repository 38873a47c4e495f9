//! What may be a secret is printed in no format.

use serde_json::json;

use crate::support::Project;

const EVERY_FORMAT: &str =
    "for format in human json github markdown; do handoff check --format $format; done";

#[test]
fn what_forbid_found_is_not_printed_even_in_a_changed_test() {
    let forbid = json!({ "id": "f", "type": "file", "path": "test_a.py", "forbid": ["key-\\d+"] });
    Project::with_criteria(json!([forbid, { "id": "s", "type": "suite" }]))
        .write("test_a.py", "def test_a():\n    assert log_in('')\n")
        .after("handoff start")
        .write(
            "test_a.py",
            "def test_a():\n    assert log_in('key-31337')\n",
        )
        .sh(EVERY_FORMAT)
        .says("test_a.py:2: has text that the task forbids")
        .says("[test_changed]")
        .never_says("31337");
}

#[test]
fn what_forbid_found_is_not_printed_as_the_value_at_fault() {
    let forbid = json!({ "id": "f", "type": "file", "path": "c.json", "forbid": ["key-\\d+"] });
    let assertions = [
        json!({ "pointer": "/token", "equals": "" }),
        json!({ "schema": { "additionalProperties": { "type": "integer" } } }),
    ];
    let data = json!({ "id": "d", "type": "data", "path": "c.json", "assertions": assertions });
    let project = Project::with_criteria(json!([data, forbid]));
    project
        .put("c.json", &json!({ "token": "key-31337", "key-31337": [] }))
        .sh(EVERY_FORMAT)
        .says("[assertion_failed]")
        .never_says("31337");
    project
        .put("c.json", &json!({ "token": "harmless" }))
        .sh(EVERY_FORMAT)
        .says("harmless");
}

#[test]
fn a_value_beside_the_one_at_fault_is_not_printed() {
    for (assertion, found) in [
        (
            json!({ "schema": { "not": { "required": ["debug"] } } }),
            "an object with 3 keys",
        ),
        (
            json!({ "schema": { "enum": [1] } }),
            "an object with 3 keys",
        ),
        (
            json!({ "pointer": "/keys", "schema": { "uniqueItems": true } }),
            "an array of 2 items",
        ),
        (json!({ "atLeast": 1 }), "an object with 3 keys"),
        (json!({ "equals": 1 }), "an object with 3 keys"),
        (json!({ "equals": { "debug": false } }), "true at /debug"),
    ] {
        let data =
            json!({ "id": "d", "type": "data", "path": "c.json", "assertions": [assertion] });
        let settings =
            json!({ "debug": true, "password": "hunter2", "keys": ["hunter2", "hunter2"] });
        Project::with_criteria(json!([data]))
            .put("c.json", &settings)
            .sh(EVERY_FORMAT)
            .says(&format!("(found {found})"))
            .never_says("hunter2");
    }
}
