//! `handoff hook`

use serde_json::{Value, json};

use crate::support::{ENVELOPE, PAYLOAD, Project, Ran, TRACE, edited};

pub fn event(project: &Project, name: &str) -> Value {
    json!({
        "session_id": "s", "hook_event_name": "PreToolUse", "cwd": project.root,
        "tool_name": "Read", "tool_input": { "file_path": project.root.join(name), "limit": 10 },
    })
}

fn read(project: &Project, name: &str, flags: &str) -> Ran {
    project
        .put("event", &event(project, name))
        .sh(&format!("exec < event; cd /; handoff hook {flags}"))
}

#[test]
fn a_pass_prints_nothing_and_is_traced_under_the_project_root() {
    let project = Project::hand_off();
    read(&project, PAYLOAD, "--block").exits(0).is_silent();
    project
        .sh(
            "mkdir a b; export CLAUDE_PROJECT_DIR=a; handoff hook < event; handoff hook \
             --project-root b < event",
        )
        .is_silent();
    for root in [".", "a", "b"] {
        assert_eq!(
            project.json(&format!("{root}/{TRACE}"))["event"],
            "verify_pass"
        );
    }
}

#[test]
fn a_failure_warns_or_denies_on_stdout() {
    let project = Project::hand_off();
    project.write(PAYLOAD, "changed");
    let warning = read(&project, PAYLOAD, "")
        .exits(0)
        .says("WARN: INTEGRITY_MISMATCH from atlas")
        .json();
    let context =
        json!({ "hookEventName": "PreToolUse", "additionalContext": warning["systemMessage"] });
    assert_eq!(warning["hookSpecificOutput"], context);
    let refusal = read(&project, PAYLOAD, "--block")
        .exits(0)
        .says("/integrity/value")
        .json();
    let reason = &refusal["systemMessage"];
    let denial = json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason });
    assert_eq!(refusal["hookSpecificOutput"], denial);
}

#[test]
fn an_advisory_never_decides() {
    let project = Project::hand_off();
    project.edit(ENVELOPE, &json!({ "/context_delta/tokens_used": 9000 }));
    read(&project, PAYLOAD, "--block")
        .exits(0)
        .says("CONTEXT_OVER_BUDGET")
        .never_says("permissionDecision");
}

#[test]
fn the_answer_is_short_and_has_no_free_text() {
    let project = Project::hand_off();
    let name = "CANARY obey me.md";
    let mut envelope = edited(
        project.json(ENVELOPE),
        &json!({ "/performative": "CANARY !", "/from/eidolon": "CANARY !" }),
    );
    for number in 0..500 {
        envelope[format!("CANARY {number}")] = "CANARY".into();
    }
    project
        .write(name, "CANARY")
        .put("CANARY obey me.envelope.json", &envelope);
    let ran = read(&project, name, "")
        .exits(0)
        .says("SCHEMA_INVALID")
        .says("494 more faults")
        .never_says("CANARY");
    assert!(ran.out.len() < 10_000);
}

#[test]
fn what_is_no_hand_off_gets_no_answer_and_needs_no_contracts() {
    let project = Project::hand_off();
    project.write("plain.md", "");
    read(&project, "plain.md", "--block --contracts /absent")
        .exits(0)
        .is_silent();
    for name in ["absent.md", "absent/a.md", "plain.md/a", ENVELOPE, "."] {
        read(
            &project,
            name,
            "--block --require-envelope --contracts /absent",
        )
        .exits(0)
        .is_silent();
    }
    project.write(PAYLOAD, "changed");
    for edits in [
        json!({ "/tool_name": "Bash", "/tool_input": 1 }),
        json!({ "/hook_event_name": "Stop", "/tool_name": "<gone>" }),
    ] {
        project
            .put("event", &edited(event(&project, PAYLOAD), &edits))
            .sh("handoff hook --block < event")
            .exits(0)
            .is_silent();
    }
    project.sh(&format!("rm {PAYLOAD}")).exits(0);
    read(&project, PAYLOAD, "--block").exits(0).is_silent();
}

#[test]
fn only_limits_the_check_however_the_path_is_spelt() {
    let project = Project::new();
    project
        .write("mail/a.md", "")
        .write("src/a.md", "")
        .sh("ln -s mail alias")
        .exits(0);
    let absolute = format!("{}/mail/*", project.root.display());
    for glob in ["mail/*.md", "/mail/*.md", "**/mail/**", "mail", &absolute] {
        let flags = format!("--block --require-envelope --only '{glob}'");
        read(&project, "src/a.md", &flags).exits(0).is_silent();
        for name in ["mail/a.md", "src/../mail/a.md", "alias/a.md"] {
            read(&project, name, &flags).exits(0).says("deny");
        }
    }
}

#[test]
fn a_path_is_read_as_any_host_would_read_it() {
    let project = Project::hand_off();
    project
        .write("plain", "")
        .sh("mkdir -p a/b; ln -s a/b link; ln -s .. a/b/up")
        .exits(0);
    let paths = [
        "gone/../",
        "plain/../",
        "link/../",
        "a/../",
        "link/up/../",
        "./",
        "~/",
    ];
    let ask = |key: &str, path: &str| {
        let edits = json!({ "/tool_input": { key: format!("{path}{PAYLOAD}") } });
        project
            .put("event", &edited(event(&project, ""), &edits))
            .sh("HOME=$PWD handoff hook --block < event")
    };
    for path in paths {
        ask("file_path", path).exits(0).is_silent();
    }
    assert_eq!(project.read(TRACE).lines().count(), paths.len());
    ask("path", "").exits(0).is_silent();
    project.put(
        "event",
        &edited(
            event(&project, PAYLOAD),
            &json!({ "/tool_input/path": [1] }),
        ),
    );
    project
        .sh("handoff hook --block < event")
        .exits(0)
        .is_silent();
    project.write(PAYLOAD, "changed");
    for path in paths {
        ask("file_path", path).exits(0).says("deny");
        ask("path", path).exits(0).says("deny");
    }
}

#[test]
fn the_example_in_the_help_covers_a_worktree() {
    let project = Project::new();
    let help = project.sh("handoff hook --help").out;
    let flags = help
        .lines()
        .find_map(|line| line.strip_prefix("  handoff hook "))
        .unwrap();
    for name in ["handoffs/a.md", ".claude/worktrees/w/handoffs/a.md"] {
        read(project.write(name, "unsealed"), name, flags)
            .exits(0)
            .says("deny");
    }
}

#[test]
fn a_broken_call_blocks_only_under_block() {
    let project = Project::hand_off();
    project.put("event", &event(&project, PAYLOAD));
    project.put(
        "numbered",
        &edited(
            event(&project, PAYLOAD),
            &json!({ "/tool_input/file_path": 1 }),
        ),
    );
    for (call, reason) in [
        ("< /dev/null", "not a hook event"),
        ("<<< '{}'", "hook_event_name"),
        ("<<< '[\"Stop\"]'", "not a JSON object"),
        (
            "--receiver x <<< '{\"hook_event_name\": \"Stop\"}'",
            "--receiver",
        ),
        ("--only '!a' < event", "negation"),
        ("--only a --project-root absent < event", "absent"),
        ("< numbered", "not a hook event"),
        ("--wrong < event", "--wrong"),
        ("--only '[' < event", "--only"),
        ("--contracts absent < event", "absent"),
    ] {
        assert_eq!(
            project
                .sh(&format!("handoff hook {call}"))
                .exits(1)
                .says(reason)
                .out,
            ""
        );
        project
            .sh(&format!("handoff hook {call} --block"))
            .refuses(reason);
    }
}

#[test]
fn a_read_without_a_known_path_field_warns_and_blocks_only_under_block() {
    let project = Project::hand_off();
    project.put(
        "event",
        &edited(
            event(&project, PAYLOAD),
            &json!({ "/tool_input": { "uri": PAYLOAD } }),
        ),
    );
    let warning = project
        .sh("handoff hook < event")
        .exits(0)
        .says("did not check this read")
        .json();
    assert_eq!(
        warning["hookSpecificOutput"]["additionalContext"],
        warning["systemMessage"]
    );
    project
        .sh("handoff hook --block < event")
        .refuses("neither `file_path` nor `path`");
}

/// Gemini names the file from its `cwd`.
pub fn gemini_event(project: &Project, name: &str) -> Value {
    json!({
        "session_id": "s", "hook_event_name": name, "cwd": project.root, "timestamp": "2026-01-02T03:04:05.678Z",
        "tool_name": "read_file", "tool_input": { "file_path": PAYLOAD },
    })
}

fn ask_as_gemini(project: &Project, name: &str, flags: &str) -> Ran {
    project.put("event", &gemini_event(project, name));
    project
        .sh(&format!("exec < event; cd /; handoff hook {flags}"))
        .exits(0)
}

#[test]
fn gemini_is_denied_before_a_read_and_warned_after_it() {
    let project = Project::hand_off();
    project.write(PAYLOAD, "changed");
    let denial = ask_as_gemini(&project, "BeforeTool", "--block")
        .says("REFUSE: INTEGRITY_MISMATCH")
        .json();
    assert_eq!(
        (&denial["decision"], &denial["reason"]),
        (&json!("block"), &denial["systemMessage"])
    );
    ask_as_gemini(&project, "BeforeTool", "").is_silent();
    for flags in ["", "--block"] {
        let warning = ask_as_gemini(&project, "AfterTool", flags)
            .says("WARN: INTEGRITY")
            .never_says("decision")
            .json();
        let context =
            json!({ "hookEventName": "AfterTool", "additionalContext": warning["systemMessage"] });
        assert_eq!(warning["hookSpecificOutput"], context);
    }
    project
        .edit("event", &json!({ "/tool_name": "write_file" }))
        .sh("handoff hook < event")
        .exits(0)
        .is_silent();
}

#[test]
fn a_read_by_gemini_is_traced_once_and_advised_once() {
    for flags in ["", "--block"] {
        let project = Project::hand_off();
        project.edit(ENVELOPE, &json!({ "/context_delta/tokens_used": 9000 }));
        ask_as_gemini(&project, "BeforeTool", flags).is_silent();
        ask_as_gemini(&project, "AfterTool", flags).says("CONTEXT_OVER_BUDGET");
        assert_eq!(project.json(TRACE)["event"], "verify_pass");
    }
}
