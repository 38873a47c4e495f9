//! No value or name becomes a command for GitHub's runner, which obeys `##[` anywhere and `::`
//! after spaces.

use serde_json::{Value, json};

use crate::support::{ENVELOPE, Project, Ran, SEAL};

const HOSTILE: [&str; 4] = [
    "##[error]forged",
    "::error::forged",
    "  ::error::forged",
    "a\n::error::forged",
];

#[track_caller]
fn assert_no_command(ran: &Ran) {
    let all = format!("{}{}", ran.out, ran.err);
    assert!(
        all.contains("forged"),
        "{}\nshould quote the text\n{all}",
        ran.script
    );
    for line in all.split(['\n', '\r']) {
        let is_ours = ran.script.contains("github") && line.starts_with("::error file=");
        let is_command = line.contains("##[") || line.trim_start().starts_with("::") && !is_ours;
        assert!(!is_command, "{}\n{line}", ran.script);
    }
}

/// The text is in `$T`.
fn run(project: &Project, text: &str, script: &str) -> Ran {
    Ran::of(script, project.command(script).env("T", text))
}

#[test]
fn no_name_or_argument_is_obeyed() {
    for text in HOSTILE {
        let project =
            Project::with_criteria(json!([{ "id": "c", "type": "changes", "allow": ["src/"] }]));
        project
            .after("handoff start; echo {} > s.json")
            .write(&format!("{text}.md"), "sealed");
        let mut scripts = vec![
            format!("{SEAL} \"$T.md\""),
            "echo >> \"$T.md\"; handoff incoming --require-envelope --format json \"$T.md\"".into(),
            "handoff seal --refresh \"$T\"".into(),
            "handoff task --artifact-root . --task-id t".into(),
            "handoff verify --artifact-root \"$PWD\" --input-json \"$T.md\" --explain".into(),
            "handoff run -- \"$T\"; handoff \"$T\"".into(),
            "handoff audit --ignore \"$T\" .".into(),
            "handoff schema show \"$T\"".into(),
            "handoff check --format markdown".into(),
        ];
        for format in ["human", "json", "github"] {
            for command in [
                "check",
                "validate \"$T.md\"",
                "schema diff s.json \"$T.md\"",
            ] {
                scripts.push(format!("handoff {command} --format {format}"));
            }
        }
        for script in scripts {
            assert_no_command(&run(&project, text, &script));
        }
    }
}

#[test]
fn no_value_is_obeyed() {
    for text in HOSTILE {
        let project = Project::hand_off();
        project.edit(
            ENVELOPE,
            &json!({ "/performative": text, format!("/{text}"): 1 }),
        );
        project
            .put("old.json", &json!({ "enum": [1, text] }))
            .put("new.json", &json!({ "const": 1 }));
        assert_no_command(&project.sh("handoff incoming --format json scout-report.md"));
        for format in ["human", "json", "github"] {
            for command in [
                "audit .",
                "validate scout-report.envelope.json",
                "schema diff old.json new.json",
            ] {
                assert_no_command(&project.sh(&format!("handoff {command} --format {format}")));
            }
        }
    }
}

#[test]
fn a_printed_path_still_leads_to_its_file_and_printed_json_stays_equal() {
    let project = Project::delivery();
    let sealed = project
        .write(" ::a.md", "")
        .sh(&format!("{SEAL} ' ::a.md'"))
        .exits(0);
    assert_eq!(sealed.out, "./ ::a.envelope.json\n");

    project.edit(
        "task.json",
        &json!({ "/criteria/0/description": HOSTILE[0] }),
    );
    let refreshed = project
        .sh("handoff task --artifact-root . --refresh task.json")
        .exits(0);
    assert_no_command(&refreshed);
    assert_eq!(
        refreshed.out.parse::<Value>().unwrap(),
        project.json("task.json")
    );
    assert!(project.read("task.json").contains(HOSTILE[0]));
}
