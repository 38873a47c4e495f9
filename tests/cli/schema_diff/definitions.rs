//! Definitions, compared with their namesakes, and `FILE#/pointer`.

use serde_json::{Value, json};

use super::{diff, of_draft};
use crate::support::{Project, column};

fn library(longest: u8) -> Value {
    json!({ "$defs": {
        "Message": { "anyOf": [{ "$ref": "#/$defs/Request" }, { "type": "null" }] },
        "Request": { "type": "object", "properties": { "id": { "$ref": "#/$defs/a~1Id" } } },
        "a/Id": { "type": "string", "maxLength": longest },
    } })
}

#[test]
fn a_break_is_reported_once_in_the_definition_that_has_it() {
    let answer = diff(&library(9), &library(5), "--format json")
        .exits(1)
        .json();
    assert_eq!(answer["backward"]["witness"], "aaaaaa");
    assert_eq!(answer["backward"]["definition"], "/$defs/a~1Id");
    assert_eq!(
        column(&answer["backward"]["findings"], "definition"),
        ["/$defs/a~1Id"]
    );
    assert_eq!(
        answer["forward"],
        json!({ "verdict": "compatible", "witness": null, "findings": [] })
    );
}

#[test]
fn a_definition_can_break_through_another_that_only_widened() {
    let one_of = |most: u8| {
        json!({ "$defs": {
            "Size": { "type": "integer", "oneOf": [{ "$ref": "#/$defs/Small" }, { "minimum": 5 }] },
            "Small": { "maximum": most },
        } })
    };
    let answer = diff(&one_of(4), &one_of(5), "--format json")
        .exits(1)
        .json();
    assert_eq!(
        (
            &answer["backward"]["definition"],
            &answer["backward"]["witness"]
        ),
        (&json!("/$defs/Size"), &json!(5))
    );
    assert_eq!(
        column(&answer["backward"]["findings"], "pointer"),
        ["/$defs/Small/maximum"]
    );
}

#[test]
fn a_removed_definition_breaks_both_ways_and_an_added_one_neither() {
    let one = json!({ "$defs": { "A": {} } });
    let two = json!({ "$defs": { "A": {}, "B": {} } });
    diff(&one, &two, "--require both").exits(0);
    diff(&two, &one, "")
        .exits(1)
        .says("old.json:4:10: /$defs/B: definition `B` was removed");
    let answer = diff(&two, &json!({}), "--format json").json();
    for direction in ["backward", "forward"] {
        assert_eq!(
            column(&answer[direction]["findings"], "definition"),
            ["/$defs/A", "/$defs/B"]
        );
        assert_eq!(answer[direction].get("witness"), None);
    }
}

#[test]
fn definitions_are_paired_by_name_under_either_keyword_and_in_groups() {
    let old = of_draft(
        "7",
        &json!({ "additionalProperties": true, "definitions": { "A": { "maximum": 2 } } }),
    );
    diff(
        &old,
        &json!({ "$defs": { "A": { "maximum": 2 } } }),
        "--require both",
    )
    .exits(0);
    diff(&old, &json!({ "$defs": { "A": { "maximum": 1 } } }), "")
        .exits(1)
        .says("definition: /$defs/A");
    let nested = |most: u8| json!({ "$defs": { "v1": { "$defs": { "A": { "maximum": most } } } } });
    diff(&nested(2), &nested(1), "")
        .exits(1)
        .says("definition: /$defs/v1/$defs/A");
    let grouped = |most: u8| json!({ "$defs": { "v1": { "A": { "maximum": most } } } });
    diff(&grouped(2), &grouped(1), "")
        .exits(3)
        .says("/$defs/v1/A: could not be decided");
}

#[test]
fn under_a_root_that_constrains_they_are_compared_on_request() {
    let schema =
        |most: u8, least: u8| json!({ "minimum": least, "$defs": { "A": { "maximum": most } } });
    diff(&schema(2, 0), &schema(1, 0), "")
        .exits(0)
        .says("definition `A` is not compared")
        .says("compare each definition too (--definitions)");
    let answer = diff(&schema(2, 0), &schema(1, 1), "--definitions --format json")
        .exits(1)
        .json();
    assert_eq!(
        column(&answer["backward"]["findings"], "pointer"),
        ["/minimum", "/$defs/A/maximum"]
    );
    assert_eq!(
        column(&answer["backward"]["findings"], "definition"),
        ["null", "/$defs/A"]
    );
    assert_eq!(answer["backward"].get("definition"), None);
}

#[test]
fn a_pointer_selects_one_subschema_or_component() {
    let api = |version: &str, longest: u8| {
        let order = json!({ "properties": { "id": { "$ref": "#/components/schemas/Id" } } });
        let broken = json!({ "$ref": "https://example.com/elsewhere" });
        json!({ "openapi": version, "components": { "schemas": { "Order": order, "Id": { "maxLength": longest }, "Other": broken } } })
    };
    let project = Project::new();
    project
        .put("old.json", &api("3.1.0", 9))
        .put("new#2.yaml", &api("3.1.0", 5));
    let diff = |name: &str| {
        project.sh(&format!(
            "handoff schema diff old.json#/components/{name} 'new#2.yaml#/components/{name}'"
        ))
    };
    diff("schemas/Order")
        .exits(1)
        .says("new#2.yaml:13:22: /components/schemas/Id/maxLength")
        .says("witness: {\"id\":");
    diff("schemas/Ordr")
        .refuses("/components/schemas/Ordr: is not a schema in this file")
        .says("did you mean `Order`");
    diff("schemas").refuses("no schema keyword");
    project
        .sh("handoff validate --schema old.json old.json")
        .refuses("FILE#/components/schemas/NAME");
    project
        .sh("handoff schema diff old.json#Order old.json")
        .refuses("has no `/` after its `#`");
    project
        .sh("handoff schema diff absent.json#/a old.json")
        .refuses("absent.json: cannot be read");
}

#[test]
fn openapi_3_0_has_nullable_by_every_route() {
    let project = Project::new();
    for (side, nullable) in [("old", true), ("new", false)] {
        let schemas = json!({ "A": { "type": "string", "nullable": nullable } });
        project.put(
            &format!("{side}/api.json"),
            &json!({ "openapi": "3.0.3", "components": { "schemas": schemas } }),
        );
        project.put(
            &format!("{side}/a.json"),
            &json!({ "$ref": "api.json#/components/schemas/A" }),
        );
    }
    for name in ["a.json", "api.json#/components/schemas/A"] {
        project
            .sh(&format!("handoff schema diff old/{name} new/{name}"))
            .exits(1)
            .says("witness: null");
    }
}

#[test]
fn no_definition_passes_in_silence_wherever_it_stands() {
    let [old, new] = [2, 1].map(|most| json!({ "A": { "maximum": most } }));
    type Layout = fn(&Value) -> Value;
    let layouts: [(Layout, i32, &str); 5] = [
        (
            |all| json!({ "$defs": { "G": { "type": "object", "$defs": all } } }),
            1,
            "definition: /$defs/G/$defs/A",
        ),
        (
            |all| json!({ "allOf": [{ "$defs": all }] }),
            1,
            "definition: /allOf/0/$defs/A",
        ),
        (
            |all| of_draft("7", &json!({ "components": { "schemas": all } })),
            3,
            "`components` changed",
        ),
        (
            |all| json!({ "$defs": { "B": {} }, "models": all }),
            3,
            "`models` changed",
        ),
        (
            |all| json!({ "items": { "type": "null", "$defs": all } }),
            0,
            "definition `A` is not compared",
        ),
    ];
    for (layout, exit, reason) in layouts {
        diff(&layout(&old), &layout(&new), "")
            .exits(exit)
            .says(reason);
    }
    let project = Project::new();
    for (side, all) in [("old", old), ("new", new)] {
        project.put(&format!("{side}/a.json"), &json!({ "$ref": "all.json" }));
        project.put(&format!("{side}/all.json"), &json!({ "$defs": all }));
    }
    project
        .sh("handoff schema diff old/a.json new/a.json")
        .exits(1)
        .says("new/all.json:4:18: /$defs/A/maximum");
}

#[test]
fn definitions_of_one_name_are_not_taken_for_each_other() {
    let holding = |most: u8| json!({ "$defs": { "A": { "maximum": most } } });
    let both = json!({ "$defs": { "A": { "maximum": 1 } }, "items": holding(2) });
    diff(&both, &holding(1), "")
        .exits(1)
        .says("/items/$defs/A: definition `A` was removed");
    let under = |name: &str, most: u8| json!({ "properties": { name: holding(most) } });
    diff(&under("x", 2), &under("y", 1), "")
        .exits(1)
        .says("definition: /properties/y/$defs/A");
    for [y, z] in [[1, 2], [2, 1]] {
        let new = json!({ "properties": { "y": holding(y), "z": holding(z) } });
        diff(&under("x", 2), &new, "")
            .exits(3)
            .says("NEW has 2 of that name");
    }
    let moved = |name: &str, most: u8| {
        let group =
            json!({ "$defs": { "G": { "properties": { "y": holding(most), "z": holding(2) } } } });
        json!({ "properties": { name: group } })
    };
    diff(&moved("p", 2), &moved("q", 2), "").exits(0);
    diff(&moved("p", 2), &moved("q", 1), "")
        .exits(1)
        .says("/properties/y/$defs/A/maximum");
}
