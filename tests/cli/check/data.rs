//! The `data` criterion.

use serde_json::json;

use crate::schema_diff::of_draft;
use crate::support::Project;

/// The assertion is YAML, so that its numbers reach the task as they are typed.
fn asserting(path: &str, assertion: &str) -> Project {
    let project = Project::new();
    let task = format!(
        "schemaVersion: 2\ntaskId: t\ncriteria:\n- {{id: d, type: data, path: {path}, assertions: \
         [{assertion}]}}\n"
    );
    project.write("handoff.yaml", task);
    project
}

#[test]
fn values_are_compared_exactly() {
    let document = r#"{"cover": 80.0, "text": "95", "none": null, "ns": 1798267740066123457, "top": 18446744073709551615,
                       "low": -9223372036854775807, "e": 1e18, "mole": 6.02e23, "a/b": [{"x": 1, "y": [2.0]}]}"#;
    for (assertion, holds) in [
        (
            "{pointer: /cover, atLeast: 80, atMost: 80, equals: 80}",
            true,
        ),
        ("{pointer: /cover, atLeast: 80.01}", false),
        ("{pointer: /cover, atLeast: 0, atMost: 79.99}", false),
        ("{pointer: /text, atLeast: 80}", false),
        ("{pointer: /text, equals: 95}", false),
        ("{pointer: /none, equals: null}", true),
        ("{pointer: /cover, equals: null, atLeast: 1}", false),
        ("{pointer: /gone, equals: null}", false),
        ("{pointer: /gone, schema: true}", false),
        ("{pointer: /none, schema: false}", false),
        (
            "{pointer: /ns, equals: 1798267740066123457, atLeast: 1798267740066123457}",
            true,
        ),
        ("{pointer: /ns, equals: 1798267740066123456}", false),
        ("{pointer: /ns, atLeast: 1798267740066123458}", false),
        ("{pointer: /ns, atMost: 1798267740066123456}", false),
        ("{pointer: /top, atMost: 18446744073709551614}", false),
        ("{pointer: /top, atLeast: 18446744073709551616}", false),
        ("{pointer: /low, atLeast: -9223372036854775806}", false),
        ("{pointer: /e, equals: 1000000000000000000}", true),
        ("{pointer: /mole, atLeast: 1e23, equals: 6.02e23}", true),
        ("{pointer: /a~1b, equals: [{y: [2], x: 1}]}", true),
        ("{pointer: /a~1b/0/y/0, equals: 2}", true),
        ("{pointer: /a~1b/00/x, equals: 1}", false),
        (
            "{pointer: /a~1b/0/x, equals: 1}, {pointer: /a~1b, schema: {type: array, items: \
             {required: [y]}}}",
            true,
        ),
        ("{schema: {properties: {text: {format: date}}}}", false),
    ] {
        let expected = if holds {
            vec![]
        } else {
            vec!["assertion_failed m.json"]
        };
        assert_eq!(
            asserting("m.json", assertion)
                .write("m.json", document)
                .findings(),
            expected,
            "{assertion}"
        );
    }
}

#[test]
fn a_finding_has_its_line_and_both_values_in_each_format() {
    for (name, more_fields, content, line) in [
        (
            "m.json",
            "",
            "\u{feff}[\r\n{\"n\": 1},\r\n{\"n\": 71.5}]",
            3,
        ),
        ("m.jsonl", "", "{\"n\": 1}\r\n\r\n \n{\"n\": 71.5}", 4),
        ("m.ndjson", "", "1\n{\"n\": 71.5}\n", 2),
        ("m.YML", "", "# by hand\n- no\n- n: 71.5\n", 3),
        ("m.txt", ", format: yaml", "- 1\n- {n: 71.5}", 2),
    ] {
        let project = asserting(
            &format!("{name}{more_fields}"),
            "{pointer: /1/n, atLeast: 83}",
        );
        project
            .write(name, content)
            .sh("handoff check")
            .exits(1)
            .says(&format!(
                "{name}:{line}: /1/n: must be at least 83 (found 71.5)"
            ));
    }
}

#[test]
fn a_file_that_does_not_parse_is_named_with_its_cause() {
    for (path, content, cause) in [
        (
            "m.json",
            "{\"n\": 1,\n \"loss\": NaN}",
            "m.json:2:10: contains NaN",
        ),
        (
            "m.json",
            "{\"n\": 1, \"loss\": -Infinity}",
            "contains NaN or an infinity",
        ),
        (
            "m.json",
            "{\"n\": 1, \"x\": 1e999}",
            "too large for a double",
        ),
        (
            "m.json",
            "{\"n\": 1, \"x\": {\"a\": 1, \"\\u0061\": 2}}",
            "repeats a key",
        ),
        ("m.json", "", "is empty"),
        ("m.yaml", "---\n# nothing yet\n", "is empty"),
        ("m.jsonl", "{}\n\n{} {}", "m.jsonl:3:4: is not JSON"),
        ("m.yaml", "n: 1\nloss: .nan", "contains NaN"),
        ("m.yaml", "n: 1\nn: 1", "m.yaml:2:1"),
        ("m.yaml", "n: 1\n---\nn: 2", "is not valid YAML"),
    ] {
        let project = asserting(path, "{pointer: /n, equals: 1}");
        project
            .write(path, content)
            .sh("handoff check")
            .exits(1)
            .says("evidence_invalid")
            .says(cause);
    }
}

#[test]
fn evidence_is_a_regular_file_reached_without_a_symlink() {
    for (script, expected) in [
        ("true", "evidence_missing"),
        ("touch out", "evidence_missing"),
        ("mkdir out; ln -s ../real/m.json out", "evidence_invalid"),
        ("ln -s real out", "evidence_invalid"),
        ("ln -s out out", "evidence_invalid"),
        ("mkdir out; mkfifo out/m.json", "evidence_invalid"),
        ("mkdir -p out/m.json", "evidence_invalid"),
    ] {
        let project = asserting("out/m.json", "{equals: 1}");
        assert_eq!(
            project.write("real/m.json", "1").after(script).findings(),
            [format!("{expected} out/m.json")],
            "{script}"
        );
    }
    let project = asserting("out/m.json", "{equals: 1}");
    assert_eq!(
        project
            .write("m.json", "1")
            .after("mkdir out; ln m.json out")
            .findings(),
        [""; 0]
    );
}

#[test]
fn a_schema_file_must_be_usable_by_itself() {
    for (schema, expected) in [
        (
            json!({ "$ref": "#/$defs/n", "$defs": { "n": { "minimum": 1 } }, "markdownDescription": "n", "id": "n" }),
            &[][..],
        ),
        (json!({ "minimum": 2 }), &["assertion_failed m.json"]),
        (json!({ "minimun": 2 }), &["evidence_invalid s.json"]),
        (
            json!({ "$ref": "other.json" }),
            &["evidence_invalid s.json"],
        ),
        (json!({ "$ref": "#" }), &["evidence_invalid s.json"]),
        (json!({ "type": "text" }), &["evidence_invalid s.json"]),
    ] {
        let project = asserting("m.json", "{schemaFile: s.json}");
        assert_eq!(
            project.write("m.json", "1").findings(),
            ["evidence_missing s.json"]
        );
        assert_eq!(
            project
                .write("other.json", "{}")
                .put("s.json", &schema)
                .findings(),
            expected,
            "{schema}"
        );
    }
}

#[test]
fn a_schema_is_read_by_its_own_draft() {
    let pair = of_draft(
        "4",
        &json!({ "items": [{ "minimum": 1, "exclusiveMinimum": true }], "additionalItems": false }),
    );
    for assertion in [
        "{schemaFile: s.json}".into(),
        json!({ "schema": pair }).to_string(),
    ] {
        let project = asserting("m.json", &assertion);
        assert_eq!(
            project
                .put("s.json", &pair)
                .write("m.json", "[2]")
                .findings(),
            [""; 0]
        );
        for content in ["[1]", "[2, 2]"] {
            assert_eq!(
                project.write("m.json", content).findings(),
                ["assertion_failed m.json"],
                "{content}"
            );
        }
    }
}

#[test]
fn what_a_schema_leaves_unchecked_is_refused_inline_and_a_format_in_a_file_is_named() {
    for (schema, reason) in [
        (
            of_draft("4", &json!({ "const": 1 })),
            "/const: is not a keyword of draft 4",
        ),
        (
            json!({ "$schema": "http://json-schema.org/draft-07/schema#", "definitions": { "a": {} }, "$ref": "#/definitions/a", "maximum": 1 }),
            "/maximum: is ignored beside `$ref` in draft 7",
        ),
        (
            json!({ "description": { "type": "string" } }),
            "/description: is an annotation of the wrong type",
        ),
        (
            json!({ "format": "idn-hostname" }),
            "/format: is not a format that is asserted",
        ),
    ] {
        let inline = asserting("m.json", &json!({ "schema": schema }).to_string());
        inline
            .write("m.json", "2")
            .sh("handoff check")
            .exits(2)
            .says(reason);
        let in_file = asserting("m.json", "{schemaFile: s.json}");
        let ran = in_file
            .write("m.json", "2")
            .put("s.json", &schema)
            .sh("handoff check");
        // Elsewhere, only what looks like a rule is refused.
        let ran = if reason.contains("draft") {
            ran.exits(1).says(reason)
        } else {
            ran.exits(0)
        };
        assert_eq!(
            ran.out.contains("the format `idn-hostname` is not checked"),
            schema["format"].is_string()
        );
    }
}

#[test]
fn a_schema_that_uses_none_of_its_definitions_is_refused() {
    let defined = "$defs: {report: {type: object}}";
    asserting("d.json", &format!("{{schema: {{{defined}}}}}"))
        .sh("handoff check")
        .exits(2)
        .says("has definitions and uses none");
    let used = format!("{{schema: {{{defined}, $ref: '#/$defs/report'}}}}");
    let project = asserting("d.json", &used);
    assert!(project.write("d.json", "{}").findings().is_empty());
}
