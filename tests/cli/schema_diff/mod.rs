//! `handoff schema diff`

mod base;
mod baseline;
mod collections;
mod contracts;
mod definitions;
mod directories;
mod drafts;
mod new_properties;
mod references;
mod unjudged;
mod wording;

use serde_json::{Value, json};

use crate::support::{Project, Ran, column, edited};

fn diff(old: &Value, new: &Value, flags: &str) -> Ran {
    let cap = if cfg!(target_os = "linux") {
        "ulimit -v 524288;"
    } else {
        ""
    };
    Project::new()
        .put("old.json", old)
        .put("new.json", new)
        .sh(&format!(
            "{cap} handoff schema diff old.json new.json {flags}"
        ))
}

/// The schema with the `$schema` of a draft such as `7` or `2019-09`, as its last key.
pub fn of_draft(draft: &str, schema: &Value) -> Value {
    let uri = match draft.len() {
        1 => format!("http://json-schema.org/draft-0{draft}/schema#"),
        _ => format!("https://json-schema.org/draft/{draft}/schema"),
    };
    edited(schema.clone(), &json!({ "/$schema": uri }))
}

/// Both verdicts. Each witness is checked with the validator of the schema's own draft.
fn verdicts(old: &Value, new: &Value) -> String {
    let answer = diff(old, new, "--format json").json();
    for (direction, takes, refuses) in [("backward", old, new), ("forward", new, old)] {
        if answer[direction]["verdict"] == "breaking" {
            let valid = |schema: &Value| {
                // Behind a reference, a schema's annotations are not checked.
                let draft = jsonschema::Draft::default().detect(schema);
                let registry = jsonschema::Registry::new()
                    .add("https://test/s", draft.create_resource(schema.clone()));
                let registry = registry.unwrap().prepare().unwrap();
                let options = jsonschema::options()
                    .should_validate_formats(true)
                    .with_registry(&registry);
                options
                    .build(&json!({ "$ref": "https://test/s" }))
                    .unwrap()
                    .is_valid(&answer[direction]["witness"])
            };
            assert!(valid(takes) && !valid(refuses), "{answer}");
        }
    }
    ["backward", "forward"]
        .map(|direction| answer[direction]["verdict"].as_str().unwrap())
        .join(" ")
}

#[test]
fn equivalent_schemas_are_proved_so() {
    let tree = |name: Value| json!({ "properties": { "name": name, "children": { "items": { "$ref": "#" } } } });
    for (old, new) in [
        (
            json!({ "pattern": "^[a-z]{1,8}$" }),
            json!({ "pattern": "^[a-z]+$", "maxLength": 8 }),
        ),
        (
            json!({ "pattern": "^(?!.*\\.\\.)[a.]+$" }),
            json!({ "pattern": "^(\\.|\\.?a+(\\.a+)*\\.?)$" }),
        ),
        (
            json!({ "type": "integer", "exclusiveMinimum": 0.5 }),
            json!({ "type": "integer", "minimum": 1 }),
        ),
        (
            json!({ "allOf": [{ "multipleOf": 4 }, { "multipleOf": 6 }] }),
            json!({ "multipleOf": 12 }),
        ),
        (
            json!({ "format": "uuid" }),
            json!({ "format": "uuid", "maxLength": 36 }),
        ),
        (
            json!({ "pattern": "^(?!-)[a-]+(?<!-)$" }),
            json!({ "pattern": "^a([a-]*a)?$" }),
        ),
        (
            json!({ "pattern": "^((?!ab).)*$" }),
            json!({ "pattern": "^(?!.*ab).*$" }),
        ),
        (
            json!({ "format": "ipv6" }),
            json!({ "format": "ipv6", "maxLength": 45 }),
        ),
        (
            json!({ "pattern": "^(?!b)(?<word>[ab])$" }),
            json!({ "pattern": "^a$" }),
        ),
        (
            json!({ "enum": [1, null] }),
            json!({ "oneOf": [{ "const": 1.0 }, { "type": "null" }] }),
        ),
        (
            json!({ "items": { "type": "boolean" }, "uniqueItems": true }),
            json!({ "items": { "type": "boolean" }, "uniqueItems": true, "maxItems": 2 }),
        ),
        (
            json!({ "allOf": [{ "properties": { "a": true } }], "unevaluatedProperties": false }),
            json!({ "propertyNames": { "const": "a" } }),
        ),
        (
            tree(json!({ "minLength": 1 })),
            tree(json!({ "not": { "const": "" } })),
        ),
    ] {
        assert_eq!(verdicts(&old, &new), "compatible compatible", "{old} {new}");
    }
}

#[test]
fn a_tightening_breaks_backward_only() {
    let variants = |longest: u8| {
        let case = |tag: u8| json!({ "if": { "properties": { "tag": { "const": tag } } }, "then": { "properties": { tag.to_string(): { "maxLength": longest } } } });
        json!({ "properties": { "tag": true }, "allOf": Vec::from_iter((0..12).map(case)), "unevaluatedProperties": false })
    };
    for (old, new) in [
        (json!(true), json!({ "not": { "type": "null" } })),
        (
            json!({ "pattern": "^[a-z-]+$" }),
            json!({ "pattern": "^[a-z]+(-[a-z]+)*$" }),
        ),
        (
            json!({ "type": "string" }),
            json!({ "type": "string", "format": "date-time" }),
        ),
        (json!({ "multipleOf": 0.25 }), json!({ "multipleOf": 0.5 })),
        (
            json!({ "format": "email" }),
            json!({ "format": "email", "maxLength": 254 }),
        ),
        (
            json!({ "items": { "type": "string" }, "uniqueItems": true }),
            json!({ "items": { "type": "string" }, "uniqueItems": true, "maxItems": 1000 }),
        ),
        (variants(9), variants(5)),
        (
            json!({ "contains": { "const": 1 } }),
            json!({ "contains": { "const": 1 }, "maxContains": 2 }),
        ),
        (json!({}), json!({ "dependentRequired": { "a": ["b"] } })),
    ] {
        assert_eq!(verdicts(&old, &new), "breaking compatible", "{old} {new}");
        assert_eq!(verdicts(&new, &old), "compatible breaking", "{old} {new}");
    }
}

#[test]
fn require_sets_the_exit_code() {
    let narrow = json!({ "maximum": 1 });
    let wide = json!({ "maximum": 2 });
    for (flags, widened, narrowed) in [
        ("", 0, 1),
        ("--require forward", 1, 0),
        ("--require both", 1, 1),
    ] {
        diff(&narrow, &wide, flags).exits(widened);
        diff(&wide, &narrow, flags).exits(narrowed);
    }
    diff(
        &json!({ "pattern": "^(a+)\\1$" }),
        &json!({ "pattern": "^(aa)+$" }),
        "",
    )
    .exits(3)
    .says("/pattern: could not be decided");
}

#[test]
fn independent_breaks_are_each_listed_with_a_witness() {
    let old = json!({ "additionalProperties": false, "properties": { "a": { "enum": ["x", "y", "z"] }, "b": { "maxLength": 9 }, "c": {} } });
    let new = json!({ "additionalProperties": false, "properties": { "a": { "enum": ["x"] }, "b": { "maxLength": 5 }, "d": {} } });
    let answer = diff(&old, &new, "--format json").exits(1).json();
    let mut messages = column(&answer["backward"]["findings"], "message");
    messages.sort_unstable();
    let expected = [
        "`maxLength` changed from 9 to 5",
        "property `c` was removed from a closed object",
        "the value \"y\" was removed",
        "the value \"z\" was removed",
    ];
    assert_eq!(messages, expected);
    diff(&old, &new, "")
        .says("new.json:10:20: /properties/b/maxLength")
        .says("witness: {\"b\":\"aaaaaa\"}")
        .says("breaks: whoever");
    let annotations = diff(&old, &new, "--format github").out;
    let levels: Vec<_> = annotations
        .lines()
        .filter_map(|line| line.strip_prefix("::")?.split(' ').next())
        .collect();
    assert_eq!(levels, ["error"; 4]);
}

#[test]
fn pipes_are_read_and_bad_schemas_are_placed() {
    let project = Project::new();
    project.write("a.json", "{\"minimum\": 1}");
    project
        .sh("handoff schema diff <(sleep 0.1; cat a.json) - < a.json")
        .exits(0);
    for (text, reason) in [
        ("{\"minimum\" 1}", "b.json:1:12"),
        ("[]", "b.json:1:1"),
        ("{\"minimum\": \"1\"}", "b.json:1:13: /minimum"),
        ("{\"$ref\": \"http://example.com/s\"}", "remote"),
    ] {
        project
            .write("b.json", text)
            .sh("handoff schema diff a.json b.json")
            .refuses(reason);
    }
    project
        .sh("handoff schema diff . a.json")
        .refuses("two files or two directories");
}

#[test]
fn cycles_and_explosions_end() {
    let chain = |length: usize, link: &dyn Fn(Value) -> Value, last: Value| {
        let mut schema = json!({ "$ref": "#/$defs/0", "$defs": { length.to_string(): last } });
        for index in 0..length {
            schema["$defs"][index.to_string()] =
                link(json!({ "$ref": format!("#/$defs/{}", index + 1) }));
        }
        schema
    };
    let inside = |next: Value| json!({ "type": "array", "minItems": 1, "items": next });
    let links: [(usize, &dyn Fn(Value) -> Value); 4] = [
        (2000, &inside),
        (60, &|next| json!({ "allOf": [next, next] })),
        (
            40,
            &|next| json!({ "allOf": [next, next], "unevaluatedProperties": false }),
        ),
        (
            40,
            &|next| json!({ "allOf": [inside(next.clone()), inside(next)] }),
        ),
    ];
    let chains = links.map(|(length, link)| {
        (
            chain(length, link, json!({ "maximum": 2 })),
            chain(length, link, json!({ "maximum": 1 })),
        )
    });
    let others = [
        (
            json!({ "anyOf": [{ "$ref": "#" }] }),
            json!({ "maximum": 1 }),
        ),
        (
            json!({ "pattern": "^((a{100}){100}){100}$" }),
            json!({ "maximum": 1 }),
        ),
        (
            json!({ "pattern": "^(a|aa)+\\1(?<=b0)$", "minLength": 60 }),
            json!({ "maxLength": 1 }),
        ),
        (
            json!({ "pattern": "^[ab]*a[ab]{40}$" }),
            json!({ "pattern": "^[ab]*a[ab]{40}a$" }),
        ),
        (
            json!({ "type": "array", "minItems": 1_000_000_000 }),
            json!({ "type": "string" }),
        ),
    ];
    for (old, new) in chains.into_iter().chain(others) {
        let ran = diff(&old, &new, "");
        assert!(matches!(ran.code, Some(1 | 3)), "{ran:?}");
    }
}

#[test]
fn what_was_not_read_exactly_is_not_called_compatible() {
    let project = Project::new();
    project
        .write("a", "{\"maximum\": 18446744073709551617}")
        .write("b", "{\"maximum\": 18446744073709551616}");
    project
        .sh("handoff schema diff a b")
        .exits(3)
        .says("rounded");
    project
        .write("a", "{\"$dynamicRef\": \"other.json\"}")
        .sh("handoff schema diff a a")
        .refuses("other.json");
}

#[test]
fn a_file_that_is_no_schema_is_refused_wherever_a_schema_is_taken() {
    let data = json!({ "id": "d", "type": "data", "path": "d.json", "assertions": [{ "schemaFile": "new/a.json" }] });
    let project = Project::with_criteria(json!([data]));
    project.write("d.json", "1").write("old/a.json", "{}");
    for (content, reason) in [
        (json!({ "name": "x" }), "no schema keyword"),
        (json!({ "format": "csv", "rows": [1] }), "no schema keyword"),
        (
            json!({ "title": "Orders", "description": "d", "rows": [] }),
            "no schema keyword",
        ),
        (
            json!({ "swagger": "2.0", "definitions": {} }),
            "is an API description",
        ),
    ] {
        project.put("new/a.json", &content);
        for script in [
            "schema diff old/a.json new/a.json",
            "schema diff new/a.json new/a.json",
            "validate --schema new/a.json d.json",
        ] {
            project
                .sh(&format!("handoff {script}"))
                .refuses(reason)
                .says("new/a.json");
        }
        project
            .sh("handoff schema diff new old")
            .exits(3)
            .says(reason)
            .says("new/a.json");
        project.sh("handoff check").exits(1).says(reason);
        project
            .sh("handoff schema diff new new")
            .refuses("contains no schema");
        project
            .put("r.json", &json!({ "$ref": "new/a.json" }))
            .sh("handoff validate --schema r.json d.json")
            .refuses(reason);
    }
    for schema in [
        json!({}),
        json!(true),
        json!({ "title": "Any", "format": "ours", "x-owner": "us" }),
        json!({ "minLength": 0, "name": "x" }),
    ] {
        project
            .put("new/a.json", &schema)
            .sh("handoff schema diff old new && handoff check")
            .exits(0);
    }
}
