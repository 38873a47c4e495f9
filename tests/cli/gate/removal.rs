//! `handoff init --host HOST --remove`

use serde_json::json;

use crate::support::Project;

const CLAUDE: &str = ".claude/settings.json";
const REMOVE: &str = "handoff init --host claude --remove";

#[test]
fn it_leaves_the_settings_as_they_were_before_init_and_keeps_the_task() {
    let with_hooks = "{\n  \"hooks\": {\n    \"Stop\": [\n      { \"hooks\": [{ \"command\": \"lint\" }] }\n    ]\n  }\n}\n";
    let with_comments = "{\r\n\t// Mine\r\n\t\"a\": 1.50\r\n}\r\n";
    for (host, file, text) in [
        ("claude", CLAUDE, "{\n    \"a\": [1]\n}\n"),
        ("copilot", CLAUDE, with_hooks),
        ("codex", ".codex/hooks.json", with_hooks),
        ("gemini", ".gemini/settings.json", with_comments),
    ] {
        let project = Project::new();
        project
            .write(file, text)
            .after(&format!("handoff init --host {host}"));
        let task = project.read("handoff.yaml");
        let remove = format!("handoff init --host {host} --remove");
        project
            .sh(&remove)
            .exits(0)
            .says(&format!("removed the gate from {file}"));
        project.sh(&remove).exits(0).says("the gate is not in");
        assert_eq!(
            [project.read(file), project.read("handoff.yaml")],
            [text.into(), task]
        );
    }
}

#[test]
fn it_writes_nothing_where_there_is_no_gate() {
    let project = Project::new();
    assert_eq!(project.after(REMOVE).sh("ls -A").out, "");
    project.sh("handoff init --remove").refuses("--host");
}

#[test]
fn it_takes_only_the_gate_from_a_group_or_a_command_in_local_settings_too() {
    let project = Project::new();
    let stop = |hooks| json!({ "hooks": { "Stop": [{ "hooks": hooks }], "PreToolUse": [] } });
    let read_hook = json!({ "command": "handoff hook" });
    let local = ".claude/settings.local.json";
    project
        .put(
            CLAUDE,
            &stop(json!([{ "command": "handoff", "args": ["gate"] }, read_hook])),
        )
        .put(
            local,
            &stop(json!([{ "command": "make format && handoff gate", "timeout": 5 }])),
        )
        .after(REMOVE);
    assert_eq!(project.json(CLAUDE), stop(json!([read_hook])));
    assert_eq!(
        project.json(local),
        stop(json!([{ "command": "make format", "timeout": 5 }]))
    );
}

#[test]
fn what_cannot_be_changed_safely_is_left_alone_and_named() {
    let entangled =
        json!({ "hooks": { "Stop": [{ "hooks": [{ "command": "lint || handoff gate" }] }] } });
    let toml = "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'handoff gate'";
    for (host, file, text, cause) in [
        (
            "claude",
            CLAUDE,
            &*entangled.to_string(),
            "/hooks/Stop/0/hooks/0: runs the gate as part",
        ),
        ("claude", CLAUDE, "{\"hooks\": ", "is not JSON"),
        ("codex", ".codex/config.toml", toml, "take it out by hand"),
    ] {
        let project = Project::new();
        project
            .write(file, text)
            .sh(&format!("handoff init --host {host} --remove"))
            .refuses(cause);
        assert_eq!(project.read(file), text);
    }
}
