//! `handoff validate`, and the renderer that it shares.

use serde_json::json;

use crate::schema_diff::of_draft;
use crate::support::{ENVELOPE, Project, column, sha256};

#[test]
fn each_kind_is_recognised_from_a_file_or_a_pipe() {
    let project = Project::copy_of("schemas/examples");
    for kind in [
        "task", "task-2", "record", "receipt", "envelope", "contract", "baseline",
    ] {
        let script =
            format!("set -- {kind}/valid/*; handoff validate --format json \"$@\" - < \"$1\"");
        let result = project.sh(&script).exits(0).json();
        assert!(
            column(&result["files"], "kind")
                .iter()
                .all(|found| *found == kind),
            "{result}"
        );
    }
}

#[test]
fn structural_and_semantic_faults_come_together_with_hints() {
    let project = Project::delivery();
    project.edit(
        "task.json",
        &json!({ "/taskID": "t", "/taskId": "<gone>", "/criteria/0/artifactId": "repor" }),
    );
    let ran = project
        .sh("handoff validate task.json")
        .exits(1)
        .says("did you mean `taskId`");
    ran.says("task.json:34:21: /criteria/0/artifactId")
        .says("invalid task: task.json (3 faults)");
    let result = project
        .sh("handoff validate task.json --format json")
        .exits(1)
        .json();
    assert_eq!(
        column(&result["diagnostics"], "pointer"),
        ["/taskId", "/criteria/0/artifactId", "/taskID"]
    );
    assert_eq!(
        column(&result["diagnostics"], "rule"),
        ["required", "null", "additionalProperties"]
    );
}

#[test]
fn could_not_check_is_not_the_same_as_invalid() {
    let project = Project::delivery();
    project
        .write("broken.json", "{\n  \"a\": }")
        .write("other.json", "{\"a\": 1}");
    project
        .sh("handoff validate broken.json")
        .exits(1)
        .says("broken.json:2:8");
    project
        .sh("handoff validate other.json")
        .exits(2)
        .says("--kind");
    project
        .sh("handoff validate other.json --kind task")
        .exits(1)
        .says("/taskId: is missing");
    project
        .sh("handoff validate absent.json task.json")
        .exits(2)
        .says("absent.json: cannot be read")
        .says("valid task");
}

#[test]
fn an_envelope_that_no_payload_can_match_gets_a_warning() {
    let project = Project::hand_off();
    project.edit(ENVELOPE, &json!({ "/integrity/value": sha256("") }));
    project
        .sh(&format!("handoff validate {ENVELOPE}"))
        .exits(0)
        .says("warning: /integrity/value: differs");
}

#[test]
fn an_edited_schema_is_tried_without_a_rebuild() {
    let project = Project::delivery();
    project
        .sh("cp -R \"$CHECKOUT/schemas\" s; handoff validate --schema s/task.schema.json task.json")
        .exits(0);
    project.edit(
        "s/task.schema.json",
        &json!({ "/properties/artifacts/maxItems": 2 }),
    );
    project
        .sh("handoff validate --schema s/task.schema.json task.json")
        .exits(1)
        .says("at most 2 items");
    project.edit("task.json", &json!({ "/criteria/0/artifactId": "absent" }));
    project
        .sh("handoff validate --schema s/task.schema.json task.json")
        .says("names no artifact");
    project
        .sh("handoff validate --schema <(echo true) task.json")
        .exits(0);
    project
        .sh("handoff validate --schema <(echo '{\"$ref\": \"#\"}') task.json")
        .refuses("refers back to itself");
}

#[test]
fn annotations_are_escaped_and_relative() {
    let project = Project::delivery();
    let mut task = project.json("task.json");
    task["100%\n::error::\u{1b}"] = 1.into();
    project.put("sub/a,b:c%\n.json", &task);
    let ran = project.sh(
        "GITHUB_WORKSPACE=$PWD; export GITHUB_WORKSPACE; cd sub; handoff validate --format github \
         \"$PWD\"/a*",
    );
    let commands: Vec<_> = ran
        .out
        .lines()
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert_eq!(commands.len(), 1, "{}", ran.out);
    assert!(
        commands[0].starts_with("::error file=sub/a%2Cb%3Ac%25%0A.json,line="),
        "{}",
        ran.out
    );
    ran.exits(1)
        .says("/100%25\\n::error::\\u001b")
        .says("%0A  help:")
        .never_says("\u{1b}");
}

#[test]
fn what_is_no_number_is_named_however_it_is_spelt() {
    for word in ["NaN", "nan", "-nan", "Infinity", "-Infinity", "+Inf", "inf"] {
        let project = Project::new();
        project
            .write("s.json", "{}")
            .write("d.json", format!("{{\"loss\": {word}}}"));
        project
            .sh("handoff validate --schema s.json d.json")
            .exits(1)
            .says("contains NaN or an infinity");
    }
}

#[test]
fn a_schema_of_any_draft_is_read_by_its_own_rules() {
    let schema = json!({ "type": "array", "items": [{ "const": 1 }, { "$ref": "#/definitions/a", "maximum": 1 }], "definitions": { "a": {} } });
    let project = Project::new();
    project.write("d.json", "[2, 2]");
    // What a draft ignores is a warning about the schema, and comes first.
    for (draft, faults) in [
        ("4", ["/items/0/const", "/items/1/maximum"]),
        ("7", ["/items/1/maximum", "/0"]),
        ("2019-09", ["/0", "/1"]),
    ] {
        project
            .put("named.json", &of_draft(draft, &schema))
            .put("plain.json", &schema);
        for flags in ["named.json".into(), format!("plain.json --draft {draft}")] {
            let result = project
                .sh(&format!(
                    "handoff validate d.json --format json --schema {flags}"
                ))
                .json();
            assert_eq!(column(&result["diagnostics"], "pointer"), faults, "{flags}");
        }
    }
    project
        .sh("handoff validate d.json --draft 7")
        .exits(2)
        .says("--schema");
}

#[test]
fn what_a_pass_does_not_show_is_said() {
    let project = Project::new();
    let formats = json!({ "prefixItems": [{ "format": "idn-hostname" }, { "format": "date" }] });
    project
        .put("s.json", &json!({ "$defs": { "A": formats } }))
        .write("d.json", r#"["-", "-"]"#);
    let validate = |flags: &str| project.sh(&format!("handoff validate d.json --schema {flags}"));
    validate("s.json")
        .exits(0)
        .says("contains only definitions")
        .says("as in s.json#/$defs/A");
    validate("'s.json#/$defs/A'")
        .exits(1)
        .says(
            "s.json:6:21: warning: /$defs/A/prefixItems/0/format: the format `idn-hostname` is \
             not checked",
        )
        .says("/1: must have the format date");
    validate("'s.json#/$defs/A' --no-formats")
        .exits(0)
        .never_says("warning");
}

#[test]
fn each_document_of_a_yaml_file_is_checked() {
    let project = Project::new();
    project.put(
        "s.json",
        &json!({ "type": "object", "properties": { "n": { "maximum": 1 } } }),
    );
    for (text, lines) in [
        ("n: 1\n---\nn: 1\n", &[][..]),
        ("---\n# only a comment\n---\nn: 1\n---\n", &[]),
        ("n: 2\n---\nn: 1\n--- # é\nn: 3\n", &["1", "5"]),
        ("\u{feff}n: 1\r\n---\r\nn: 2\r\n", &["3"]),
        ("n: 1\r---\rn: 2\r", &["3"]),
        (
            "n: 1\n... # end\n%YAML 1.2\n--- {n: 2}\n...\nn: 2\n",
            &["4", "6"],
        ),
        (
            "t: |\n  ---\n  n: 2\n---\n~\n--- null\n--- ''\n",
            &["5", "6", "7"],
        ),
        ("n: 1\n---\nn: [\n", &["3"]),
        ("n: 1\n---\nn: 1\nn: 1\n", &["4"]),
        ("n: &a 1\n---\nn: *a\n", &["3"]),
        ("  n: 1\nm: 1\n", &["2"]),
        ("{n: 1}\n{n: 1}\n", &["2"]),
        ("  n: 1\n---m: 1\n", &["2"]),
        ("n: 1\n--- |\n---\nn: 1\n", &["2"]),
        ("n: 1\r...\rn: 2\r", &["3"]),
        ("n: 1\r\n...\r\nn: 2\r\n", &["3"]),
        ("n: 1\n...\n# the end", &[]),
        ("---\n---\n", &["1"]),
        ("{n: 1}\n\n# next\n---\n{n: 2}\n---\n{n: 1}", &["5"]),
        ("n: 1\n... n: 2\n", &["2"]),
    ] {
        let ran = project
            .write("d.yaml", text)
            .sh("handoff validate --schema s.json d.yaml --format json");
        let result = ran.exits(i32::from(!lines.is_empty())).json();
        let found = Vec::from_iter(
            result["diagnostics"]
                .as_array()
                .unwrap()
                .iter()
                .map(|diagnostic| diagnostic["line"].to_string()),
        );
        assert_eq!(found, lines, "{text:?}: {result}");
    }
    project
        .write("D.YML", "n: 1\n---\nn: 0")
        .sh("handoff validate --schema s.json D.YML")
        .exits(0)
        .says("all 2");
    project.write("d.yaml", "n: 2\n---\n".repeat(3000));
    project
        .sh("handoff validate --schema s.json d.yaml")
        .exits(1)
        .says("at least 1000 faults in 3000 documents");
}
