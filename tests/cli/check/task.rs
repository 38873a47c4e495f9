//! Finding the task, its rules, and tasks of version 1.

use serde_json::json;

use super::{CHECK, findings};
use crate::support::{Project, VERIFY, column};

#[test]
fn each_rule_is_named_with_its_place() {
    let deny = |pattern: &str| json!([{ "id": "c", "type": "changes", "deny": [pattern] }]);
    let path = |path: &str| json!([{ "id": "c", "type": "file", "path": path }]);
    let schema = |schema| json!([{ "id": "c", "type": "data", "path": "a", "assertions": [{ "schema": schema }] }]);
    let run = |id, word, output| json!({ "id": id, "type": "run", "command": [word], "outputs": [output] });
    let mut cases = vec![
        (json!([]), "/criteria: must have at least 1 item"),
        (
            json!([{ "id": "c", "type": "changes" }]),
            "/criteria/0: checks nothing",
        ),
        (
            json!([{ "id": "c", "type": "changes", "keep": [] }]),
            "/criteria/0/keep: must have at least 1 item",
        ),
        (
            json!([{ "id": "c", "type": "data", "path": "a", "assertions": [{ "pointer": "/a" }] }]),
            "/assertions/0: checks nothing",
        ),
        (
            json!([{ "id": "c", "type": "test", "path": "a" }]),
            "did you mean `tests`",
        ),
        (
            json!([{ "id": "c", "type": "tests", "path": "a", "minPassed": 0 }]),
            "/minPassed: must be at least 1",
        ),
        (
            json!([{ "id": "c", "type": "tests", "path": "a", "minPassed": 1, "minPased": 9 }]),
            "`minPassed` is there already",
        ),
        (
            json!([{ "id": "c", "type": "run", "command": "make test" }]),
            "write a list of words",
        ),
        (
            json!([{ "id": "c", "type": "file", "path": "a", "forbid": ["(a"] }]),
            "/forbid/0: is not a regular expression: unclosed group",
        ),
        (
            json!([{ "id": "c", "type": "file", "path": "a", "match": ["\u{8}TODO"] }]),
            "single quotes",
        ),
        (
            json!([{ "id": "c", "type": "file", "path": "a", "sections": ["--"] }]),
            "must contain a letter or digit",
        ),
        (
            json!([run("a", "x", "a"), run("A", "y", "b")]),
            "/criteria/1/id: repeats the id of /criteria/0",
        ),
        (
            json!([run("a", "x", "a"), run("b", "x", "b")]),
            "/criteria/1/command: repeats",
        ),
        (
            json!([
                run("a", "x", "o/a"),
                run("b", "y", "o-b"),
                run("c", "z", "./o/")
            ]),
            "/criteria/0/outputs/0: overlaps `o`",
        ),
        (
            json!([run("a", "x", "o/a.xml"), { "id": "t", "type": "tests", "path": "o" }]),
            "/criteria/1/path: is not within",
        ),
        (
            schema(json!({ "items": { "minimun": 1 } })),
            "/schema/items/minimun: is not a keyword",
        ),
        (
            schema(json!({ "format": "datetime" })),
            "did you mean `date-time`",
        ),
        (schema(json!({ "format": "semver" })), "would go unchecked"),
        (
            schema(json!({ "minimum": "1" })),
            "/schema/minimum: must be of type number",
        ),
        (
            schema(json!({ "$ref": "handoff.yaml" })),
            "refers to another file",
        ),
    ];
    for pattern in [
        "",
        " ",
        "/",
        "#a",
        "./a",
        "!a",
        "a/../b",
        "a//b",
        "a\nb",
        "[a",
        "{a",
        "a\\",
        "{}",
        "{a,../b}",
        "/{a/,b}/",
        &"{a,b}".repeat(9),
    ] {
        cases.push((deny(pattern), "/criteria/0/deny/0: "));
    }
    for refused in [
        "",
        ".",
        "./",
        "/a",
        "..",
        "a/../b",
        "a//b",
        ".git",
        "a/.git/b",
        "./.handoff/a",
    ] {
        cases.push((path(refused), "/criteria/0/path: "));
    }
    for (criteria, reason) in cases {
        let project = Project::with_criteria(criteria.clone());
        assert_eq!(
            project.findings(),
            ["invalid_task handoff.yaml"],
            "{criteria}"
        );
        project.sh("handoff check").exits(2).says(reason);
        project
            .sh("handoff validate handoff.yaml")
            .exits(1)
            .says(reason)
            .says("[invalid_task]");
    }
    for criteria in [
        deny("\\#a"),
        deny("\\!a"),
        deny("{a/,b/}*.py"),
        deny("..a"),
        path("./a/.handoff/"),
        path(".github/..a"),
    ] {
        Project::with_criteria(criteria)
            .sh("handoff validate handoff.yaml")
            .exits(0)
            .says("valid task-2");
    }
}

#[test]
fn all_faults_come_at_once_with_their_positions_before_any_file_is_read() {
    let project = Project::new();
    project.write(
        "handoff.yaml",
        "schemaVersion: 2\ntaskId: t\ncriteria:\n  - id: a\n    type: file\n    path: ../x\n    \
         minBytes: many\n    forbid: ['(']\n  - {id: A, type: changes, alow: [x], deny: \
         [y]}\nignore: ['[']\n",
    );
    let report = project
        .sh(&format!("{CHECK} --task handoff.yaml --root absent"))
        .exits(2)
        .json();
    let place = |error: &serde_json::Value| format!("{}:{}", error["line"], error["column"]);
    let places = Vec::from_iter(report["errors"].as_array().unwrap().iter().map(place));
    assert_eq!(
        places,
        ["6:11", "7:15", "8:14", "9:10", "9:28", "10:10"],
        "{report}"
    );
    assert!(report["taskId"].is_null() && report["criteria"] == json!([]));
    project
        .sh("handoff start")
        .refuses("handoff.yaml:9:28: /criteria/1/alow");
    project
        .sh("handoff run -- true")
        .exits(125)
        .says("handoff.yaml:6:11");
}

#[test]
fn the_task_and_the_root_are_found_as_the_flags_say() {
    let project = Project::new();
    let task =
        "\u{feff}schemaVersion: 2\r\ntaskId: t\r\ncriteria:\r\n- {id: f, type: file, path: 😀}\r\n";
    project
        .write("work/handoff.yaml", task)
        .write("work/😀", "1")
        .write("work/sub/deep/x", "")
        .write("t.yaml", task);
    project.write(
        "tabs",
        "{\n\t\"schemaVersion\": 2, \"taskId\": \"t\",\n\t\"criteria\": [{\"id\": \"f\", \
         \"type\": \"file\", \"path\": \"\\ud83d\\ude00\"}]}",
    );
    for (script, expected) in [
        ("cd work/sub/deep; $c", &[][..]),
        ("$c --root work", &[]),
        ("$c --task work/handoff.yaml", &[]),
        ("$c --task tabs --root work/sub/..", &[]),
        ("cd work; $c --task - < ../t.yaml", &[]),
        ("cd work; $c --task <(cat ../t.yaml)", &[]),
        ("$c --task t.yaml", &["evidence_missing 😀"]),
        (
            "$c --root work/sub",
            &["invalid_task work/sub/handoff.yaml"],
        ),
        ("$c --task t.yaml --root absent", &["tree_unreadable"]),
        ("$c --task t.yaml --root tabs", &["tree_unreadable"]),
        ("$c --task /dev/zero", &["invalid_task /dev/zero"]),
        ("mkfifo handoff.yaml; $c", &["invalid_task handoff.yaml"]),
        ("$c --rot work", &["invalid_arguments"]),
    ] {
        assert_eq!(
            findings(&project.sh(&format!("c='{CHECK}'; {script}")).json()),
            expected,
            "{script}"
        );
    }
}

#[test]
fn a_version_1_task_gets_the_checks_of_verify_in_this_form() {
    let project = Project::delivery();
    let check = format!("{CHECK} --task task.json");
    assert_eq!(
        column(&project.sh(&check).exits(0).json()["criteria"], "type"),
        ["artifact_integrity", "json_equals", "tool_receipt"]
    );
    let review = json!({ "id": "look", "description": "d", "type": "external_review", "capability": "human" });
    project.edit("task.json", &json!({ "/criteria/-": review }));
    assert_eq!(
        project.sh(&check).exits(3).json()["criteria"][3]["status"],
        "pending"
    );

    let report = project
        .after("rm orders.csv receipt.json out/*")
        .sh(&check)
        .exits(1)
        .json();
    assert_eq!(
        column(&report["criteria"], "type")[..5],
        [
            "artifact",
            "artifact",
            "artifact",
            "artifact",
            "artifact_integrity"
        ]
    );
    assert!(
        findings(&report).contains(&"artifact_missing orders.csv".into()),
        "{report}"
    );
    assert_eq!(
        findings(
            &project
                .after("mkfifo orders.csv")
                .sh(&check)
                .exits(2)
                .json()
        ),
        ["unsafe_file orders.csv"]
    );
    project.edit("task.json", &json!({ "/artifacts/0/path": "../a" }));
    assert_eq!(
        findings(&project.sh(&check).exits(2).json()),
        ["unsafe_path task.json"]
    );
}

#[test]
fn verify_refuses_version_2_and_points_to_check() {
    let project = Project::with_criteria(json!([{ "id": "f", "type": "file", "path": "a" }]));
    project
        .after("cp handoff.yaml task.json")
        .sh(VERIFY)
        .exits(2)
        .says("`handoff check`")
        .says("\"stopReason\":\"invalid_input\"");
    project
        .write("task.json", "schemaVersion: 2\n")
        .sh(VERIFY)
        .exits(2)
        .says("`handoff check`")
        .says("invalid_json");
    project
        .write("task.json", "schemaVersion: 21\n")
        .sh(VERIFY)
        .exits(2)
        .never_says("`handoff check`");
}

#[test]
fn a_version_1_task_with_the_wrong_number_is_not_taken_for_version_2() {
    let project = Project::delivery();
    project
        .edit("task.json", &json!({ "/schemaVersion": 2 }))
        .sh(VERIFY)
        .exits(2)
        .never_says("`handoff check`");
    project
        .sh("handoff validate task.json")
        .exits(1)
        .says("invalid task: task.json (1 fault)");
}

#[test]
fn a_pattern_that_yaml_takes_for_something_else_is_told_to_use_quotes() {
    for list in ["[*.py]", "[*]", "\n- !keep.log", "[{a,b}]"] {
        let task = format!(
            "schemaVersion: 2\ntaskId: t\ncriteria: [{{id: f, type: file, path: a}}]\nignore: \
             {list}\n"
        );
        Project::new()
            .write("handoff.yaml", task)
            .sh("handoff check")
            .exits(2)
            .says("put it in quotes");
    }
}
