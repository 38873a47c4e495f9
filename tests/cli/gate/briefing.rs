//! What the agent is told at a prompt.

use serde_json::json;

use super::{Conversation, HOSTS, Host, TAP, line_under};
use crate::support::{Project, edited};

impl Conversation {
    #[track_caller]
    fn briefed(&self) -> String {
        let briefing = self.send(&self.prompt_event()).briefing();
        self.stop().is_silent();
        briefing
    }
}

#[test]
fn an_agent_that_does_as_it_is_told_is_never_sent_back() {
    for chat in HOSTS.map(Conversation::with_suite) {
        let briefing = chat.send(&chat.prompt_event()).briefing();
        let run = line_under(&briefing, "handoff checks");
        assert_eq!(run.trim(), TAP);
        chat.after(&format!(
            "{run}; echo more good >> app.txt; echo 'def test_more(): assert 1' >> test_a.py; {run}"
        ));
        chat.stop().shows_a_pass().says("2 tests passed");
    }
}

#[test]
fn each_host_gets_it_where_it_looks_and_codex_gets_no_key_that_voids_it() {
    for chat in HOSTS.map(Conversation::with_suite) {
        let event = chat.prompt_event();
        let ran = chat.send(&event);
        let text = ran.briefing();
        let mut expected = json!({ "hookSpecificOutput": { "hookEventName": event["hook_event_name"], "additionalContext": text } });
        if matches!(chat.host, Host::Copilot) {
            expected["additionalContext"] = text.into();
        }
        assert_eq!(ran.json(), expected);
    }
}

#[test]
fn it_is_told_once_and_again_when_it_has_forgotten_or_the_command_is_another() {
    let chat = Conversation::with_suite(Host::Claude);
    let send = |fields| chat.send(&edited(chat.prompt_event(), &fields));
    assert!(chat.briefed().contains(TAP));
    send(json!({ "/hook_event_name": "SessionStart", "/source": "resume" })).is_silent();
    assert_eq!(chat.briefed(), "");
    for name in ["PreCompact", "PreCompress"] {
        send(json!({ "/hook_event_name": name })).is_silent();
        assert!(chat.briefed().contains(TAP));
    }
    chat.project
        .edit("handoff.yaml", &json!({ "/criteria/1/command/0": "bash" }));
    assert!(chat.briefed().contains("handoff run -- bash tap.sh"));

    chat.prompt().after("echo >> app.txt");
    let during_the_turn =
        send(json!({ "/hook_event_name": "SessionStart", "/source": "compact" })).briefing();
    assert!(during_the_turn.contains("bash tap.sh") && !during_the_turn.contains("first edit"));
    chat.stop().sends_back("receipt_missing");
}

#[test]
fn it_is_asked_for_a_run_before_its_edits_only_without_a_baseline() {
    for has_baseline in [false, true] {
        let chat = Conversation::with_suite(Host::Codex);
        if has_baseline {
            chat.after(TAP);
        }
        assert_eq!(
            chat.briefed().contains("before your first edit"),
            !has_baseline
        );
    }
}

#[test]
fn a_task_without_a_run_has_nothing_to_tell() {
    let project = Project::with_criteria(json!([{ "id": "suite", "type": "suite" }]));
    assert_eq!(Conversation::within(project, Host::Claude).briefed(), "");
}
