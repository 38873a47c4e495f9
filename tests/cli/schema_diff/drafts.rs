//! Schemas of earlier drafts, each read by its own rules.

use serde_json::{Value, json};

use super::{diff, of_draft, verdicts};
use crate::support::Project;

#[test]
fn each_draft_is_read_by_its_own_rules() {
    let beside = json!({ "items": { "$ref": "#/definitions/a", "maximum": 1 }, "definitions": { "a": { "minimum": 0 } } });
    let same = "compatible compatible";
    for (old_draft, old, new_draft, new, expected) in [
        (
            "7",
            beside.clone(),
            "2020-12",
            json!({ "items": { "minimum": 0 } }),
            same,
        ),
        (
            "7",
            beside.clone(),
            "2019-09",
            beside,
            "breaking compatible",
        ),
        (
            "4",
            json!({ "const": 1, "contains": { "not": {} }, "propertyNames": { "not": {} } }),
            "7",
            json!({}),
            same,
        ),
        (
            "6",
            json!({ "if": true, "then": false }),
            "7",
            json!({ "if": true, "then": false }),
            "breaking compatible",
        ),
        (
            "7",
            json!({ "unevaluatedProperties": false, "dependentRequired": { "a": ["b"] } }),
            "4",
            json!({}),
            same,
        ),
        (
            "7",
            json!({ "contains": true, "minContains": 2 }),
            "7",
            json!({ "minItems": 1 }),
            same,
        ),
        (
            "2019-09",
            json!({ "prefixItems": [false], "items": { "type": "null" } }),
            "4",
            json!({ "items": { "type": "null" } }),
            same,
        ),
        (
            "4",
            json!({ "minimum": 1, "exclusiveMinimum": true }),
            "6",
            json!({ "exclusiveMinimum": 1 }),
            same,
        ),
        (
            "4",
            json!({ "maximum": 1, "exclusiveMaximum": false }),
            "4",
            json!({ "maximum": 1, "exclusiveMaximum": true }),
            "breaking compatible",
        ),
        (
            "4",
            json!({ "items": [{}], "additionalItems": false }),
            "2020-12",
            json!({ "maxItems": 1 }),
            same,
        ),
        (
            "7",
            json!({ "items": {}, "additionalItems": false }),
            "7",
            json!({}),
            same,
        ),
        (
            "7",
            json!({ "dependencies": { "a": ["b"], "c": false } }),
            "2020-12",
            json!({ "dependentRequired": { "a": ["b"] }, "properties": { "c": false } }),
            same,
        ),
        (
            "4",
            json!({ "format": "uuid" }),
            "2020-12",
            json!({ "format": "uuid" }),
            same,
        ),
    ] {
        assert_eq!(
            verdicts(&of_draft(old_draft, &old), &of_draft(new_draft, &new)),
            expected,
            "{old} {new}"
        );
    }
    let content = of_draft(
        "7",
        &json!({ "contentEncoding": "base64", "contentMediaType": "application/json" }),
    );
    diff(&content, &json!({ "maxLength": 0 }), "")
        .exits(1)
        .says("witness: \"a\"");
}

#[test]
fn a_draft_is_known_by_each_of_its_spellings_or_by_the_flag() {
    let ignoring_const = |uri: &str| json!({ "$schema": uri, "const": 1 });
    for (uri, exit) in [
        ("http://json-schema.org/draft-04/schema#", 0),
        ("https://json-schema.org/draft-04/schema", 0),
        ("http://json-schema.org/draft-04/hyper-schema#", 0),
        (
            "http://iglucentral.com/schemas/com.snowplowanalytics.self-desc/schema/jsonschema/1-0-0#",
            0,
        ),
        ("https://json-schema.org/draft-07/schema#", 1),
        ("http://json-schema.org/draft/2019-09/schema#", 1),
        ("http://json-schema.org/draft/2020-12/schema", 1),
    ] {
        diff(&json!({}), &ignoring_const(uri), "--draft 6").exits(exit);
    }
    for unnamed in [
        json!({ "const": 1 }),
        ignoring_const("http://json-schema.org/schema#"),
    ] {
        diff(&json!({}), &unnamed, "").exits(1);
        diff(&json!({}), &unnamed, "--draft 4").exits(0);
    }
}

#[test]
fn a_finding_has_the_place_and_the_keyword_that_the_author_wrote() {
    let tuple = |longest: u8, rest: bool| {
        let schema = json!({ "items": [{ "maxLength": longest }], "additionalItems": rest });
        of_draft(
            "7",
            &json!({ "$ref": "#/definitions/pair", "definitions": { "pair": schema } }),
        )
    };
    diff(&tuple(9, true), &tuple(5, false), "")
        .says("new.json:7:24: /definitions/pair/items/0/maxLength: `maxLength` changed from 9 to 5")
        .says("new.json:10:26: /definitions/pair/additionalItems: ");
    let beside =
        json!({ "items": { "$ref": "#/definitions/a", "maximum": 1 }, "definitions": { "a": {} } });
    diff(&of_draft("7", &beside), &of_draft("2019-09", &beside), "")
        .says("/items/maximum: `maximum` now applies, since draft 7 ignores it beside `$ref`");
}

#[test]
fn an_edit_that_the_draft_ignores_gets_a_note() {
    let [old, new] = [1, 2].map(|only| of_draft("4", &json!({ "const": only, "if": {} })));
    diff(&old, &new, "")
        .exits(0)
        .says("note: /const: is not a keyword of draft 4, so it would go unchecked");
    diff(&old, &old, "").never_says("note");
}

#[test]
fn what_is_no_valid_schema_is_refused_at_its_place() {
    for (schema, reason) in [
        (
            json!({ "$schema": "http://json-schema.org/draft-03/schema#" }),
            "new.json:2:14: /$schema: names no known draft",
        ),
        (
            json!({ "items": { "$schema": "urn:ours" } }),
            "new.json:3:16: /items/$schema: names no known draft",
        ),
        (
            of_draft("4", &json!({ "exclusiveMinimum": 1 })),
            "2:23: /exclusiveMinimum: must be true or false in draft 4",
        ),
        (
            of_draft("7", &json!({ "items": [{ "type": "text" }] })),
            "4:15: /items/0/type",
        ),
        (
            of_draft("7", &json!({ "dependencies": { "a": 1 } })),
            "3:10: /dependencies/a",
        ),
        (
            json!({ "items": [{}] }),
            "the file is read as draft 2020-12",
        ),
    ] {
        diff(&json!({}), &schema, "").refuses(reason);
    }
}

#[test]
fn a_malformed_annotation_is_no_reason_to_refuse() {
    let odd = json!({
        "title": 1, "description": ["a"], "examples": {}, "deprecated": "soon", "$comment": null, "definitions": [],
        "properties": { "a": { "$id": "#/properties/a", "id": 1, "$anchor": "no name", "maximum": 1 }, "b": { "$id": "#/properties/a" } },
    });
    for draft in ["4", "6", "7", "2019-09", "2020-12"] {
        let plain = json!({ "properties": { "a": { "maximum": 2 } } });
        diff(&plain, &of_draft(draft, &odd), "")
            .exits(1)
            .says("forward: compatible");
    }
}

#[test]
fn what_validators_disagree_on_is_unknown_only_where_the_verdict_rests_on_it() {
    let with = |draft: &str, needed: &str, most: u8| {
        of_draft(
            draft,
            &json!({ "dependencies": { "a": [needed] }, "maximum": most }),
        )
    };
    assert_eq!(
        verdicts(&with("2020-12", "b", 2), &with("2020-12", "b", 1)),
        "breaking compatible"
    );
    assert_eq!(
        verdicts(&with("2019-09", "b", 1), &with("2019-09", "c", 1)),
        "unknown unknown"
    );
    assert_eq!(
        verdicts(&with("7", "b", 1), &with("2019-09", "b", 1)),
        "compatible unknown"
    );
    let contains = json!({ "contains": { "const": 1 }, "unevaluatedItems": false });
    diff(&of_draft("2019-09", &contains), &contains, "")
        .exits(3)
        .says("/contains: counts for `unevaluatedItems`");
}

#[test]
fn a_format_that_is_not_checked_is_said_to_be() {
    let format = |name: &str, longest: u8| json!({ "properties": { "a": { "format": name }, "b": { "maxLength": longest } } });
    diff(&format("idn-hostname", 1), &format("idn-hostname", 2), "")
        .exits(0)
        .says("the format `idn-hostname` is not checked");
    diff(&json!({}), &json!({ "format": "idn-hostname" }), "")
        .exits(3)
        .says("could not be decided: this format is not checked");
    let notes = diff(&format("ours", 1), &format("ours", 2), "--format json")
        .exits(0)
        .json()["notes"]
        .clone();
    assert_eq!(notes[0]["pointer"], Value::from("/properties/a/format"));
    diff(&format("date", 1), &format("uuid", 1), "").exits(1);
    diff(
        &format("date", 1),
        &format("idn-hostname", 1),
        "--no-formats --require both",
    )
    .exits(0)
    .never_says("not checked");
}

#[test]
fn a_file_without_a_draft_has_that_of_the_file_that_refers_to_it() {
    let project = Project::new();
    project
        .put("any.json", &json!({}))
        .put("one.json", &json!({ "const": 1 }));
    project.put("a.json", &of_draft("4", &json!({ "$ref": "one.json" })));
    project.sh("handoff schema diff any.json a.json").exits(0);
    project.put("one.json", &of_draft("7", &json!({ "const": 1 })));
    project
        .sh("handoff schema diff any.json a.json")
        .exits(1)
        .says("one.json:2:12: /const");
}
