//! Two directories of schemas and contracts.

use serde_json::{Value, json};

use crate::support::{Project, column};

const CONTRACT: &str = include_str!("../../../schemas/contracts/atlas-to-apivr.yaml");

#[test]
fn directories_also_promise_schemas_codes_limits_and_contracts() {
    let edit = |file: &'static str, edits: Value| {
        move |project: &Project| {
            project.edit(file, &edits);
        }
    };
    let replace = |old: &'static str, new: &'static str| {
        move |project: &Project| {
            project.write(
                "contracts/atlas-to-apivr.yaml",
                project
                    .read("contracts/atlas-to-apivr.yaml")
                    .replace(old, new),
            );
        }
    };
    let run = |script: &'static str| {
        move |project: &Project| {
            project.sh(script).exits(0);
        }
    };
    type Change<'a> = &'a dyn Fn(&Project);
    let changes: [(Change<'_>, i32, &str); 13] = [
        (
            &run("cp task.schema.json task-3.schema.json"),
            0,
            "backward: compatible",
        ),
        (
            &replace("REFUSE]", "REFUSE, DECIDE]"),
            0,
            "forward: breaking (not required)",
        ),
        (
            &run("rm baseline.schema.json"),
            1,
            "this schema was removed",
        ),
        (
            &edit(
                "receipt.schema.json",
                json!({ "/properties/exitCode": { "enum": [0] } }),
            ),
            1,
            "from `receipt_not_successful`",
        ),
        (
            &run("rm contracts/forge*"),
            1,
            "the edge from forge to apivr was removed",
        ),
        (
            &replace(", REFUSE", ""),
            1,
            "the performative REFUSE was removed",
        ),
        (
            &replace("kind: scout-report", "kind: other"),
            1,
            "the kind `scout-report` was removed",
        ),
        (
            &replace("origin: roster", "origin: composition"),
            1,
            "origin changed from roster to composition [backward]",
        ),
        (&replace("4000", "3999"), 1, "lowered from 4000 to 3999"),
        (
            &edit(
                "task.schema.json",
                json!({ "/$defs/portablePath/x-code": "unsafe_file" }),
            ),
            1,
            "from `unsafe_path` to `unsafe_file`",
        ),
        (
            &edit(
                "task.schema.json",
                json!({ "/$defs/portablePath/x-code": "<gone>" }),
            ),
            1,
            "from `unsafe_path` to `invalid_input`",
        ),
        (
            &edit("task.schema.json", json!({ "/x-limits/TASK_BYTES": 9 })),
            1,
            "from 262144 to 9",
        ),
        (
            &edit("common.schema.json", json!({ "/$defs/id/maxLength": 79 })),
            1,
            "common.schema.json:",
        ),
    ];
    for (change, exit, reason) in changes {
        let project = Project::copy_of("schemas");
        change(&project);
        let ran = project
            .sh("handoff schema diff \"$CHECKOUT/schemas\" .")
            .exits(exit)
            .says(reason);
        assert!(
            exit == 0 || ran.out.matches("[backward]").count() == 1,
            "{}",
            ran.out
        );
    }
}

#[test]
fn directories_are_compared_to_any_depth_and_in_either_syntax() {
    for (name, old, new) in [
        ("v1/a.json", "{}", "false"),
        ("a.yaml", "type: string", "type: integer"),
        ("edge.yaml", CONTRACT, &CONTRACT.replace("4000", "1")),
    ] {
        let project = Project::new();
        project
            .write("old/same.json", "{}")
            .write("new/same.json", "{}")
            .write(&format!("old/{name}"), old)
            .write(&format!("new/{name}"), new);
        project
            .sh("handoff schema diff old new")
            .exits(1)
            .says(&format!("new/{name}:"));
        project
            .sh("ln -s ../old new/link; handoff schema diff old new")
            .refuses("new/link: is a symlink");
    }
}

#[test]
fn a_file_that_is_no_schema_may_change_only_where_a_schema_refers_to_it() {
    let api = |kind: &str| json!({ "asyncapi": "3.0.0", "components": { "schemas": { "A": { "type": kind } } } });
    let project = Project::new();
    let diff = "handoff schema diff old new";
    project
        .write("old/any.json", "{}")
        .write("new/any.json", "{}")
        .put("old/api.json", &api("string"));
    project.sh(diff).exits(0);
    project
        .put("new/api.json", &api("string"))
        .sh(diff)
        .exits(0);
    project
        .put("new/api.json", &api("number"))
        .sh(diff)
        .exits(3)
        .says("new/api.json: warning: not compared: is an API description");
    let component = json!({ "$ref": "api.json#/components/schemas/A" });
    project
        .put("old/a.json", &component)
        .put("new/a.json", &component);
    project
        .sh(diff)
        .exits(1)
        .says("`type` changed from \"string\" to \"number\"")
        .says("only the parts that a schema refers to");
}

#[test]
fn an_unusable_file_is_a_finding_and_the_rest_are_compared() {
    for (name, good, bad, reason) in [
        ("b.json", "{}", "{", "is not JSON"),
        (
            "b.json",
            "{}",
            r#"{"$schema": "urn:ours"}"#,
            "names no known draft",
        ),
        (
            "b.json",
            "{}",
            r#"{"$ref": "https://example.com/b"}"#,
            "is a remote reference",
        ),
        ("b.json", "{}", r#"{"type": 1, "minimum": ""}"#, "/type"),
        ("contracts/b.yaml", CONTRACT, "from: [", "is not valid YAML"),
    ] {
        for (old, new) in [(good, bad), (bad, good), (bad, bad)] {
            let project = Project::new();
            project
                .write(&format!("old/{name}"), old)
                .write(&format!("new/{name}"), new);
            project
                .write("old/c.json", r#"{"maximum": 2}"#)
                .write("new/c.json", r#"{"maximum": 3}"#);
            project
                .sh("handoff schema diff old new")
                .exits(3)
                .says("not compared")
                .says(reason);
            let answer = project
                .sh("handoff schema diff new old --format json")
                .exits(1)
                .json();
            let breaks = column(&answer["backward"]["findings"], "verdict");
            assert_eq!(
                breaks
                    .iter()
                    .filter(|verdict| **verdict == "breaking")
                    .count(),
                1,
                "{answer}"
            );
        }
    }
}

#[test]
fn a_break_in_a_file_that_did_not_change_names_the_schema_that_did() {
    let short = json!({ "maxLength": 3 });
    Project::new()
        .put("old/short.json", &short)
        .put("new/short.json", &short)
        .put("old/a.json", &json!({ "type": "string" }))
        .put("new/a.json", &json!({ "$ref": "short.json" }))
        .sh("handoff schema diff old new")
        .exits(1)
        .says("`maxLength: 3` was added, since new/a.json now uses this file");
}

#[test]
fn the_repair_of_an_unusable_schema_is_told_how_to_pass() {
    let project = Project::new();
    project
        .put("old/a.json", &json!({ "type": "strng" }))
        .put("new/a.json", &json!({ "type": "string" }))
        .after("echo '{}' | tee old/b.json > new/b.json")
        .sh("handoff schema diff old new")
        .exits(3)
        .says("if NEW repairs it")
        .says("--exclude");
    project.after("handoff schema diff old new --exclude a.json");
}
