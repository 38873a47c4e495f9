//! What the findings say, where they point, and how they are printed.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use super::diff;
use crate::support::{column, edited};

/// Each finding as `pointer: message`.
fn findings(old: &Value, new: &Value, direction: &str) -> Vec<String> {
    let answer = diff(old, new, "--format json").json();
    let [pointers, messages] =
        ["pointer", "message"].map(|field| column(&answer[direction]["findings"], field));
    pointers
        .iter()
        .zip(messages)
        .map(|(pointer, message)| format!("{pointer}: {message}"))
        .collect()
}

#[test]
fn a_change_is_named_as_its_author_made_it() {
    let old = json!({ "type": "object", "required": ["a"], "properties": { "a": { "type": "string" }, "e": { "enum": [1, 2, 3, 4, 5] } } });
    for (edits, direction, expected) in [
        (
            json!({ "/properties/b": { "type": "null" } }),
            "backward",
            "/properties/b: property `b` was added",
        ),
        (
            json!({ "/properties/e": "<gone>" }),
            "forward",
            "/properties: property `e` was removed",
        ),
        (
            json!({ "/required": ["a", "e"] }),
            "backward",
            "/required: property `e` became required",
        ),
        (
            json!({ "/dependentRequired": { "b": ["e"] } }),
            "backward",
            "/dependentRequired/b: property `e` became required with `b`",
        ),
        (
            json!({ "/required": [] }),
            "forward",
            "/required: property `a` is no longer required",
        ),
        (
            json!({ "/properties/a": false, "/required": [] }),
            "backward",
            "/properties/a: property `a` is no longer allowed",
        ),
        (
            json!({ "/properties/a/maxLength": 1 }),
            "backward",
            "/properties/a/maxLength: `maxLength: 1` was added",
        ),
        (
            json!({ "/properties/e/enum": [1, 2, 3, 4] }),
            "backward",
            "/properties/e/enum: the value 5 was removed",
        ),
        (
            json!({ "/properties/e/enum": [1] }),
            "backward",
            "/properties/e/enum: 4 values were removed: 2, 3, 4, 5",
        ),
        (
            json!({ "/additionalProperties": false }),
            "backward",
            "/additionalProperties: `additionalProperties: false` was added",
        ),
        (
            json!({ "/patternProperties": { "^x": false } }),
            "backward",
            "/patternProperties/^x: a rule for the properties that match `^x` was added",
        ),
        (
            json!({ "/properties/a": { "anyOf": [{ "type": "string" }, { "type": "null" }] } }),
            "forward",
            "/properties/a/anyOf/1/type: the type null is now allowed",
        ),
    ] {
        assert_eq!(
            findings(&old, &edited(old.clone(), &edits), direction),
            [expected]
        );
    }
}

#[test]
fn the_rule_that_changed_is_blamed_and_not_the_keyword_above_it() {
    let object = |name: &str| json!({ "type": "object", "required": [name], "properties": { name: { "type": "string", "maxLength": 9 } } });
    let [a, b] = ["A", "B"].map(|name| json!({ "$ref": format!("#/$defs/{name}") }));
    let changed = "/$defs/B/properties/b/maxLength: `maxLength` changed from 9 to";
    for (root, longest, expected) in [
        (json!({ "anyOf": [a, b] }), 5, format!("{changed} 5")),
        (
            json!({ "items": { "anyOf": [{ "anyOf": [b, a] }, { "type": "null" }] } }),
            5,
            format!("{changed} 5"),
        ),
        (json!({ "contains": b }), 5, format!("{changed} 5")),
        (
            json!({ "not": b }),
            12,
            format!("{changed} 12, under `not`"),
        ),
        (
            json!({ "if": b, "then": a }),
            12,
            format!("{changed} 12, under `if`"),
        ),
    ] {
        let old = edited(
            root,
            &json!({ "/$defs": { "A": object("a"), "B": object("b") } }),
        );
        let new = edited(
            old.clone(),
            &json!({ "/$defs/B/properties/b/maxLength": longest }),
        );
        assert_eq!(findings(&old, &new, "backward"), [expected]);
    }
}

#[test]
fn the_branches_of_a_union_are_paired_wherever_they_stand() {
    let branch = |name: &str, longest: u8| json!({ "title": name, "type": "object", "required": [name], "properties": { name: { "maxLength": longest } } });
    let old = json!({ "anyOf": [branch("a", 9), branch("b", 9), branch("c", 9)] });
    let new = json!({ "anyOf": [branch("c", 5), branch("a", 7)] });
    let expected = [
        "/anyOf: the branch `b` was removed",
        "/anyOf/0/properties/c/maxLength: `maxLength` changed from 9 to 5",
        "/anyOf/1/properties/a/maxLength: `maxLength` changed from 9 to 7",
    ];
    assert_eq!(findings(&old, &new, "backward"), expected);
    let either = |name: &str| json!({ "anyOf": [{ "required": ["a"] }, { "required": [name] }] });
    assert_eq!(
        findings(&either("b"), &either("c"), "backward"),
        [r#"/anyOf: the branch {"required":["b"]} was removed"#]
    );
    let one = json!({ "oneOf": [branch("a", 9)] });
    let two = json!({ "oneOf": [branch("a", 9), branch("b", 9)] });
    assert_eq!(
        findings(&one, &two, "backward"),
        ["/oneOf/1: the branch `b` was added, and overlaps with another"]
    );
}

#[test]
fn a_count_leads_and_only_the_required_direction_is_listed() {
    let old = json!({ "minimum": 1, "maximum": 5 });
    let new = json!({ "minimum": 2, "maximum": 6 });
    for format in ["human", "github", "markdown"] {
        for (required, count, listed) in [
            ("backward", "1 breaking change\n", [true, false]),
            ("forward", "1 breaking change\n", [false, true]),
            (
                "both",
                "2 breaking changes (1 backward, 1 forward)\n",
                [true, true],
            ),
        ] {
            let out = diff(
                &old,
                &new,
                &format!("--format {format} --require {required}"),
            )
            .exits(1)
            .out;
            assert!(out.trim_start_matches("## ").starts_with(count), "{out}");
            assert_eq!(
                ["`minimum`", "`maximum`"].map(|keyword| out.contains(keyword)),
                listed,
                "{out}"
            );
            assert!(
                out.contains("backward: breaking") && out.contains("forward: breaking"),
                "{out}"
            );
        }
    }
    assert_eq!(
        diff(&old, &old, "").out,
        "0 breaking changes\nbackward: compatible\nforward: compatible (not required)\n"
    );
}

#[test]
fn a_name_stays_text_in_markdown() {
    let name = "</pre>\n\n<img src=x> [a](b) *c* `d` @e \u{1b}[2J\n::error::x";
    let ran = diff(
        &json!({}),
        &json!({ "required": [name] }),
        "--format markdown",
    )
    .exits(1)
    .never_says("\u{1b}");
    assert_eq!(
        ran.out.matches('<').count(),
        2,
        "only one <pre> block: {}",
        ran.out
    );
    let is_markup = |event| {
        matches!(
            event,
            Event::Code(_) | Event::Start(Tag::Link { .. } | Tag::Emphasis)
        )
    };
    assert!(!Parser::new_ext(&ran.out, Options::all()).any(is_markup));
}

#[test]
fn a_change_is_worded_by_the_rule_that_it_replaces_wherever_that_stood() {
    let variant = |tag: &str, longest: u8| json!({ "required": ["t"], "properties": { "t": { "const": tag }, "v": { "maxLength": longest } } });
    let union = |branches: [Value; 2]| json!({ "type": "object", "oneOf": branches });
    for (old, new) in [
        (
            union([variant("a", 99), variant("b", 9)]),
            union([variant("b", 5), variant("a", 99)]),
        ),
        (
            json!({ "items": { "maxLength": 9 } }),
            json!({ "items": { "$ref": "#/$defs/a" }, "$defs": { "a": { "maxLength": 5 } } }),
        ),
    ] {
        let answer = diff(&old, &new, "--format json").json();
        assert_eq!(
            column(&answer["backward"]["findings"], "message"),
            ["`maxLength` changed from 9 to 5"]
        );
    }
}
