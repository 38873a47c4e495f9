//! A finding or a warning says the right thing, and only when it is true.

use serde_json::{Value, json};

use super::CHECK;
use crate::support::{Project, edited};

fn run(more: Value) -> Value {
    let run = json!({ "id": "r", "type": "run", "command": ["sh", "t.sh"] });
    edited(run, &more)
}

const RUN: &str = "handoff run -- sh t.sh";

#[test]
fn an_exit_message_says_what_the_status_usually_means() {
    let project = Project::with_criteria(json!([run(json!({}))]));
    for (status, meaning) in [
        (126, "could not be executed"),
        (127, "was not found"),
        (137, "signal 9 killed it"),
    ] {
        project
            .write("t.sh", format!("exit {status}"))
            .sh(&format!("{RUN}; handoff check"))
            .exits(1)
            .says(meaning);
    }
}

#[test]
fn a_receipt_of_a_run_must_have_both_its_id_and_its_command() {
    let project = Project::with_criteria(json!([run(json!({}))]));
    for change in [
        json!({ "/run/criterion": "other" }),
        json!({ "/run/command": ["true"] }),
    ] {
        project.write("t.sh", "").after(RUN);
        project.edit(".handoff/receipts/r.json", &change);
        assert!(project.findings()[0].starts_with("receipt_mismatch"));
    }
}

#[test]
fn the_recorder_names_ten_changed_inputs_and_counts_the_rest() {
    let project = Project::with_criteria(json!([run(json!({}))]));
    project
        .write("t.sh", "touch a b c d e f g h i j k l")
        .sh(RUN)
        .says("j: warning: is an input")
        .never_says("k: warning")
        .says("\nwarning: the same is true of 2 more inputs");
}

#[test]
fn input_patterns_match_nothing_that_is_ignored() {
    Project::with_criteria(json!([run(json!({ "/inputs": ["*.py"] }))]))
        .write("cache/a.py", "")
        .sh(RUN)
        .exits(125)
        .says("matches nothing");
}

#[test]
fn evidence_that_is_missing_gets_the_line_of_its_run_and_no_word_of_accents() {
    Project::with_criteria(json!([
        { "id": "f", "type": "file", "path": "out/é" },
        run(json!({ "/outputs": ["out"] })),
    ]))
    .write("out/other", "")
    .sh("handoff check | head -n 3")
    .says("no evidence")
    .says(RUN)
    .never_says("accents");
}

#[test]
fn data_counts_the_assertions_that_are_met_and_takes_a_yaml_null() {
    let project = Project::with_criteria(json!([
        { "id": "d", "type": "data", "path": "a.yaml", "assertions": [{ "equals": null }, { "schema": true }, { "equals": 1 }] },
    ]));
    project
        .write("a.yaml", "# Nothing\nnull\n")
        .sh("handoff check")
        .says("2 of 3 assertions met");
    project
        .write("a.yaml", "# Nothing\n---\n")
        .sh("handoff check")
        .says("is empty");
    project
        .write("a.yaml", "---\n# A list\n[]")
        .sh("handoff check")
        .says("1 of 3 assertions met");
}

#[test]
fn the_line_of_a_value_is_given_in_data_of_up_to_one_mib() {
    let project = Project::with_criteria(
        json!([{ "id": "d", "type": "data", "path": "a.json", "assertions": [{ "equals": 1 }] }]),
    );
    for (size, line) in [(1 << 20, json!(1)), ((1 << 20) + 1, Value::Null)] {
        project.write("a.json", format!("0{}", " ".repeat(size - 1)));
        let report = project.sh(CHECK).json();
        assert_eq!(report["criteria"][0]["findings"][0]["line"], line);
    }
}

#[test]
fn a_file_may_forbid_an_expression_that_only_its_own_form_matches() {
    Project::with_criteria(
        json!([{ "id": "f", "type": "file", "path": "a.md", "forbid": ["é|cafe"] }]),
    )
    .write("a.md", "cafe\u{300}")
    .sh("handoff check")
    .exits(1);
}

#[test]
fn a_schema_file_may_have_unknown_keywords_unless_one_is_a_typo() {
    let project = Project::with_criteria(json!([
        { "id": "d", "type": "data", "path": "a.json", "assertions": [{ "schemaFile": "s.json" }] },
    ]));
    project.write("a.json", "1");
    for (schema, exit) in [
        (json!({ "type": "integer", "markdownDescription": "" }), 0),
        (json!({ "type": "integer", "descriptin": "" }), 0),
        (json!({ "type": "integer", "minimun": 2 }), 1),
        (json!({ "type": "integer", "format": "dat-time" }), 1),
    ] {
        project
            .put("s.json", &schema)
            .sh("handoff check")
            .exits(exit);
    }
}

#[test]
fn an_inline_schema_may_have_notes_and_its_faults_are_placed_in_the_task() {
    let with = |schema| {
        let project = Project::with_criteria(json!([
            { "id": "d", "type": "data", "path": "a.json", "assertions": [{ "schema": schema }] },
        ]));
        project.write("a.json", "1");
        project
    };
    with(json!({ "type": "integer", "x-note": 1, "contentMediaType": "text/plain" }))
        .after("handoff check");
    let project = with(json!({ "type": "integer", "minimun": 2 }));
    let task = project.read("handoff.yaml");
    let line = task.lines().position(|line| line.contains("minimun"));
    let report = project.sh(CHECK).exits(2).json();
    assert_eq!(report["errors"][0]["line"], line.unwrap() + 1);
}

#[test]
fn the_task_is_json_if_its_name_says_so_or_only_json_could_be_meant() {
    let project = Project::new();
    project
        .write("task.json", "schemaVersion: 2")
        .sh("handoff check --task task.json")
        .says("is not JSON");
    project
        .write("task.json", "{\n\t\"taskId\": \"\\ud83d\\ude00\"}")
        .sh("mv task.json handoff.yaml; handoff check")
        .says("handoff.yaml:2:");
}

#[test]
fn a_finding_about_the_task_is_annotated_where_the_task_is() {
    Project::new()
        .write("work/a", "")
        .write("task.yaml", "schemaVersion: 2")
        .sh("GITHUB_WORKSPACE=$PWD handoff check --task task.yaml --root work --format github")
        .says("file=task.yaml,");
}

#[test]
fn a_start_record_elsewhere_may_be_as_large_as_the_limit() {
    let project = Project::with_criteria(json!([{ "id": "f", "type": "file", "path": "a" }]));
    let file = std::fs::File::create(project.root.join("big")).unwrap();
    for (excess, cause) in [(0, "is damaged"), (1, "larger than"), (2, "larger than")] {
        file.set_len((512 << 20) + excess).unwrap();
        project.sh("handoff check --start big").exits(2).says(cause);
    }
}

#[test]
fn a_check_without_changes_reads_only_what_it_names_even_with_a_start() {
    let project = Project::with_criteria(json!([{ "id": "f", "type": "file", "path": "a" }]));
    project.write("a", "1").after("handoff start");
    project
        .write(&format!("{}a", "d/".repeat(258)), "")
        .after("handoff check");
}

#[test]
fn version_1_findings_have_both_values_and_only_a_place_that_is_known() {
    let project = Project::delivery();
    let check = "handoff check --task task.json";
    project.after("handoff start --task task.json");
    assert!(project.read(".handoff/start.json").contains("orders.csv"));

    project.after("rm -r .handoff").put(
        "task.json",
        &crate::support::task(
            vec![crate::support::artifact("a", "a.json", "[1]")],
            vec![crate::support::equals("c", "a", "/0", json!(2))],
        ),
    );
    let ran = project.write("a.json", "[1]").sh(check).exits(1);
    assert_eq!(ran.out.matches("found").count(), 1, "{}", ran.out);
    ran.says("(expected 2, found 1)");

    project.edit(
        "task.json",
        &json!({ "/criteria": [{ "id": "c", "description": "d", "type": "external_review", "capability": "browser" }] }),
    );
    let report = project
        .sh(&format!("{check} --format json"))
        .exits(3)
        .json();
    assert_eq!(report["criteria"][0]["findings"][0]["path"], Value::Null);
}

#[test]
fn the_rules_blame_no_report_on_the_runs_while_one_of_them_is_malformed() {
    let tests = json!({ "id": "t", "type": "tests", "path": "junit.xml" });
    let malformed = run(json!({ "/id": "m", "/command": ["make"], "/outputs": "junit.xml" }));
    Project::with_criteria(json!([run(json!({})), malformed, tests]))
        .sh("handoff check")
        .says("/criteria/1/outputs")
        .never_says("/criteria/2");
}

#[test]
fn a_task_may_have_more_values_than_a_schema() {
    let with_values = |count: usize| {
        let assertion = json!({ "equals": vec![0; count] });
        let criterion =
            json!({ "id": "d", "type": "data", "path": "a", "assertions": [assertion] });
        let task = json!({ "schemaVersion": 2, "taskId": "t", "criteria": [criterion] });
        let project = Project::new();
        project.write("task.json", task.to_string());
        project.sh("handoff check --task task.json")
    };
    with_values(100_001).exits(1).says("is missing");
    with_values(200_000).exits(2).says("200000");
}

#[test]
fn a_record_holds_a_command_of_as_many_words_as_a_task_can() {
    let project = Project::with_criteria(json!([run(json!({}))]));
    project.write("t.sh", "").after(RUN).edit(
        ".handoff/receipts/r.json",
        &json!({ "/run/command": vec!["a"; 200_000] }),
    );
    project
        .sh(CHECK)
        .exits(1)
        .says("for another criterion or command");
}
