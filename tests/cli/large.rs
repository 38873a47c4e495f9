//! Large documents and schemas get their verdict and their faults, within 512 MiB.

use serde_json::{Value, json};

use crate::limits::capped;
use crate::support::{Project, Ran, column};

fn validate(schema: &Value, document: &Value, flags: &str) -> Ran {
    let project = Project::new();
    project
        .write("s.json", schema.to_string())
        .write("d.json", document.to_string());
    capped(
        &project,
        &format!("handoff validate --schema s.json d.json {flags}"),
    )
}

fn rows() -> Value {
    json!({ "type": "array", "items": { "required": ["id", "name"], "properties": { "name": { "type": "string" } } } })
}

#[test]
fn a_hundred_thousand_rows_are_validated_and_each_bad_one_is_placed() {
    let mut document = Value::from_iter((0..100_000).map(|id| json!({ "id": id, "name": "x" })));
    validate(&rows(), &document, "").exits(0);
    (document[7]["name"], document[99_999]) = (1.into(), json!({ "name": "x" }));
    let result = validate(&rows(), &document, "--format json")
        .exits(1)
        .json();
    assert_eq!(
        column(&result["diagnostics"], "pointer"),
        ["/7/name", "/99999/id"]
    );
    assert_eq!(result["diagnostics"][0]["column"], 157);
}

/// A long key makes the worst case too heavy to ask the validator for all errors at once.
#[test]
fn a_heavy_document_has_the_faults_of_a_light_one() {
    let list =
        json!({ "additionalProperties": { "items": { "type": "string", "x-code": "wrong" } } });
    let tagged =
        |tag: &str| json!({ "properties": { "tag": { "const": tag } }, "$ref": "#/$defs/list" });
    for mut schema in [
        list.clone(),
        json!({ "$ref": "#/$defs/list", "required": ["absent"], "maxProperties": 1 }),
        json!({ "allOf": [true, list], "not": { "required": ["tag"] } }),
        json!({ "if": { "required": ["tag"] }, "then": list, "else": false }),
        json!({ "if": false, "then": false, "else": list }),
        json!({ "dependentSchemas": { "tag": list, "absent": false } }),
        json!({ "anyOf": [{ "type": "null" }, list] }),
        json!({ "oneOf": [tagged("a"), tagged("b")] }),
        json!({ "patternProperties": { "^k": { "prefixItems": [false], "items": { "type": "string" } } }, "additionalProperties": false }),
        json!({ "additionalProperties": { "items": { "minLength": 1 }, "contains": { "type": "null" }, "uniqueItems": true } }),
        json!({ "patternProperties": { "^k": { "items": { "minLength": 1 } } }, "unevaluatedProperties": false }),
    ] {
        schema["$defs"] = json!({ "list": list });
        let faults = |key: String| {
            let mut items = vec![json!("text"); 1000];
            items[500] = 1.into();
            let result = validate(&schema, &json!({ "tag": "b", key: items }), "--format json")
                .exits(1)
                .json();
            let describe = |fault: &Value| {
                let place = fault["pointer"].as_str().unwrap().replace(['k', '…'], "");
                format!("{place} {} {}", fault["rule"], fault["code"])
            };
            Vec::from_iter(
                result["diagnostics"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(describe),
            )
        };
        assert_eq!(faults("k".repeat(100_000)), faults("k".into()), "{schema}");
    }
}

#[test]
fn faults_are_few_and_short_however_many_there_are() {
    let strings = json!({ "additionalProperties": { "items": { "type": "string" } } });
    let document = json!({ "k".repeat(100_000): vec![1; 20_000] });
    let ran = validate(&strings, &document, "--format json").exits(1);
    let diagnostics = &ran.json()["diagnostics"];
    assert_eq!(diagnostics[0]["column"], 100_006);
    assert_eq!(
        diagnostics[1000]["message"],
        "has 19000 more faults, not listed here"
    );
    assert!(ran.out.len() < 2 << 20);

    let data = json!({ "id": "d", "type": "data", "path": "d.json", "assertions": [{ "schema": strings }] });
    let project = Project::with_criteria(json!([data]));
    project.write("d.json", document.to_string());
    assert_eq!(
        capped(&project, "handoff check --format json")
            .exits(1)
            .json()["criteria"][0]["omitted"],
        19_950
    );

    let project = Project::hand_off();
    project.write(
        "b.json",
        json!({ "baseline_version": 1, "findings": vec![json!({}); 999_990] }).to_string(),
    );
    capped(&project, "handoff audit --baseline b.json .")
        .exits(1)
        .says("/findings/0/path: is missing")
        .says("has at least");
}

#[test]
fn many_files_share_one_bound() {
    let project = Project::new();
    project
        .put("s.json", &json!({ "items": { "type": "string" } }))
        .put("d.json", &json!(vec![1; 1000]));
    let ran = project
        .sh(&format!(
            "handoff validate --schema s.json {}",
            "d.json ".repeat(25)
        ))
        .exits(1);
    assert_eq!(ran.out.matches("must be of type string").count(), 20_005);
    assert_eq!(ran.out.matches("has at least 999 more faults").count(), 5);
    assert_eq!(ran.out.matches("d.json (1000 faults)").count(), 25);

    let project = Project::hand_off();
    let artifacts = format!(
        "- &a {{kind: k, schema_ref: {}}}\n{}",
        "x".repeat(4000),
        "- *a\n".repeat(1000)
    );
    for sender in 0..200 {
        let edge =
            format!("from: a{sender}\nto: b\nedge_origin: roster\nperformatives_allowed: [INFORM]");
        project.write(
            &format!("c/{sender}.yaml"),
            format!("contract_version: '1.0'\n{edge}\nartifacts:\n{artifacts}"),
        );
    }
    capped(&project, "handoff incoming --contracts c scout-report.md")
        .refuses("takes the contracts past the limit");
}

#[test]
fn only_an_enum_that_is_searched_item_by_item_counts_as_long() {
    let many = |item: fn(usize) -> Value| json!({ "items": { "enum": Value::from_iter((0..20_000).map(item)) } });
    validate(
        &many(|n| json!(n.to_string())),
        &json!(vec!["19999"; 50_000]),
        "",
    )
    .exits(0);
    validate(
        &many(|n| json!({ "a": n })),
        &json!(vec![json!({ "a": 19_999 }); 50_000]),
        "",
    )
    .exits(2)
    .says("too long");
}

#[test]
fn errors_that_would_copy_much_are_not_collected() {
    let wide = json!({ "anyOf": Value::from_iter((0..200).map(|n| json!({ "required": [format!("k{n}")] }))) });
    validate(&wide, &json!({ "data": vec![1; 100_000] }), "")
        .exits(1)
        .says("matches none of the allowed forms");
    let long = json!({ "items": { "const": "c".repeat(1 << 20), "x-hint": "h".repeat(1 << 20) } });
    validate(&long, &json!(vec![1; 1000]), "")
        .exits(1)
        .says("/999: must be");
}

#[test]
fn references_that_double_at_each_level_cost_no_more_than_their_number() {
    let mut schema = json!({ "$ref": "#/$defs/0", "$defs": { "60": { "type": "object" } } });
    for level in 0..60 {
        let next = json!({ "$ref": format!("#/$defs/{}", level + 1) });
        schema["$defs"][level.to_string()] = json!({ "allOf": [next, next] });
    }
    validate(&schema, &json!({}), "").exits(0);
    validate(&schema, &json!(1), "")
        .exits(1)
        .says("must be of type object");
    // The validator would remember a verdict for each row at each level.
    schema["items"] = json!({ "$ref": "#/$defs/0" });
    validate(&schema, &json!(vec![json!({}); 100_000]), "")
        .exits(2)
        .says("too long");
}

#[test]
fn a_schema_that_would_fill_the_memory_is_refused_by_its_limit() {
    let many = |count| {
        Value::from_iter((0..count).map(|n| (format!("p{n}"), json!({ "type": "string" }))))
    };
    let under_key = |length, count| json!({ "properties": { "k".repeat(length): { "properties": many(count) } } });
    let long_pattern = |n| json!({ "pattern": format!("^[^x]{{1,3000}}{n}$") });
    for (schema, limit) in [
        (under_key(500_000, 5000), "a pointer longer than the limit"),
        (under_key(16_000, 5000), "pointers of more than the limit"),
        (
            json!({ "allOf": Value::from_iter((0..200).map(long_pattern)) }),
            "compiled patterns past the limit",
        ),
    ] {
        validate(&schema, &json!(1), "").refuses(limit);
    }
    let project = Project::new();
    for number in 0..5 {
        project.write(
            &format!("{number}.json"),
            json!({ "$ref": format!("{}.json", number + 1), "examples": vec![0; 99_000] })
                .to_string(),
        );
    }
    capped(&project, "handoff schema diff 0.json 0.json")
        .refuses("with all that it refers to past the limit");
}

#[test]
fn a_diff_keeps_few_copies_of_a_long_witness_or_a_long_path() {
    let project = Project::new();
    let long = json!({ "type": "string", "minLength": 1_900_000 });
    project.put(
        "old.json",
        &json!({ "type": "object", "required": ["a"], "properties": { "a": long } }),
    );
    project.put(
        "new.json",
        &json!({ "required": Value::from_iter((0..300).map(|n| format!("r{n}"))) }),
    );
    capped(&project, "handoff schema diff old.json new.json")
        .exits(1)
        .says("`r299` became required");

    let wide = Value::from_iter((0..3000).map(|n| (format!("p{n}"), json!({ "type": "string" }))));
    let mut schema =
        json!({ "x-code": "c", "$ref": "#/$defs/0", "$defs": { "20": { "properties": wide } } });
    for level in 0..20 {
        let next = json!({ "$ref": format!("#/$defs/{}", level + 1) });
        schema["$defs"][level.to_string()] = json!({ "properties": { "k".repeat(15_000): next } });
    }
    project.put("old/s.json", &schema);
    schema["title"] = "changed".into();
    project.put("new/s.json", &schema);
    capped(&project, "handoff schema diff old new")
        .exits(3)
        .says("too many paths");
}

#[test]
fn a_document_past_a_limit_of_ours_is_unchecked_and_not_invalid() {
    let project = Project::new();
    project.write("s.json", "{}");
    let long_alias = format!("- &a {}\n{}", "x".repeat(100_000), "- *a\n".repeat(1000));
    for (name, text) in [
        ("d.json", " ".repeat(64 << 20) + "1"),
        ("d.json", "[".repeat(300) + &"]".repeat(300)),
        ("d.json", json!(vec![0; 2_000_000]).to_string()),
        ("d.yaml", "[".repeat(300) + &"]".repeat(300)),
        ("d.yaml", long_alias),
    ] {
        let ran = project
            .write(name, text)
            .sh(&format!("handoff validate --schema s.json {name}"));
        ran.exits(2)
            .says("the limit of")
            .says("not checked")
            .never_says("invalid");
    }
}

#[test]
fn yaml_may_have_thousands_of_aliases() {
    let jobs = String::from_iter(
        (0..12_000).map(|n| format!("a{n}: *base\nb{n}: {{<<: *base, name: b}}\n")),
    );
    let project = Project::new();
    project.write(
        "d.yaml",
        format!("base: &base {{retries: 1}}\n{jobs}last: {{}}\n"),
    );
    project.put(
        "s.json",
        &json!({ "additionalProperties": { "required": ["retries"] } }),
    );
    let ran = project
        .sh("handoff validate --schema s.json d.yaml")
        .exits(1);
    ran.says("d.yaml:24002:7: /last/retries: is missing")
        .says("(1 fault)");
}
