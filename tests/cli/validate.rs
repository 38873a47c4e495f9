//! `handoff validate`, and the renderer that it shares.

use serde_json::json;

use crate::support::{ENVELOPE, Project, column, sha256};

#[test]
fn each_kind_is_recognised_from_a_file_or_a_pipe() {
    let project = Project::copy_of("schemas/examples");
    for kind in ["task", "task-2", "record", "receipt", "envelope", "contract", "baseline"] {
        let script = format!("set -- {kind}/valid/*; handoff validate --format json \"$@\" - < \"$1\"");
        let result = project.sh(&script).exits(0).json();
        assert!(column(&result["files"], "kind").iter().all(|own| *own == kind), "{result}");
    }
}

#[test]
fn structural_and_semantic_faults_come_together_with_hints() {
    let project = Project::delivery();
    project.edit(
        "task.json",
        &json!({ "/taskID": "t", "/taskId": "<gone>", "/criteria/0/artifactId": "repor" }),
    );
    let ran = project.sh("handoff validate task.json").exits(1).says("did you mean `taskId`");
    ran.says("task.json:34:21: /criteria/0/artifactId").says("invalid task: task.json (3 faults)");
    let result = project.sh("handoff validate task.json --format json").exits(1).json();
    assert_eq!(column(&result["diagnostics"], "pointer"), ["/taskId", "/criteria/0/artifactId", "/taskID"]);
    assert_eq!(column(&result["diagnostics"], "rule"), ["required", "null", "additionalProperties"]);
}

#[test]
fn could_not_check_is_not_the_same_as_invalid() {
    let project = Project::delivery();
    project.write("broken.json", "{\n  \"a\": }").write("other.json", "{\"a\": 1}");
    project.sh("handoff validate broken.json").exits(1).says("broken.json:2:8");
    project.sh("handoff validate other.json").exits(2).says("--kind");
    project.sh("handoff validate other.json --kind task").exits(1).says("/taskId: is missing");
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
    project.sh(&format!("handoff validate {ENVELOPE}")).exits(0).says("warning: /integrity/value: differs");
}

#[test]
fn an_edited_schema_is_tried_without_a_rebuild() {
    let project = Project::delivery();
    project
        .sh("cp -R \"$CHECKOUT/schemas\" s; handoff validate --schema s/task.schema.json task.json")
        .exits(0);
    project.edit("s/task.schema.json", &json!({ "/properties/artifacts/maxItems": 2 }));
    project.sh("handoff validate --schema s/task.schema.json task.json").exits(1).says("at most 2 items");
    project.edit("task.json", &json!({ "/criteria/0/artifactId": "absent" }));
    project.sh("handoff validate --schema s/task.schema.json task.json").says("names no artifact");
    project.sh("handoff validate --schema <(echo true) task.json").exits(0);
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
    let ran = project.sh("GITHUB_WORKSPACE=$PWD; export GITHUB_WORKSPACE; cd sub; handoff validate --format github \"$PWD\"/a*");
    let commands: Vec<_> = ran.out.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    assert_eq!(commands.len(), 1, "{}", ran.out);
    assert!(commands[0].starts_with("::error file=sub/a%2Cb%3Ac%25%0A.json,line="), "{}", ran.out);
    ran.exits(1).says("/100%25\\n::error::\\u001b").says("%0A  help:").never_says("\u{1b}");
}

#[test]
fn what_is_no_number_is_named_however_it_is_spelt() {
    for word in ["NaN", "nan", "-nan", "Infinity", "-Infinity", "+Inf", "inf"] {
        let project = Project::new();
        project.write("s.json", "{}").write("d.json", format!("{{\"loss\": {word}}}"));
        project.sh("handoff validate --schema s.json d.json").exits(1).says("holds NaN or an infinity");
    }
}
