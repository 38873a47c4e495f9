//! Nothing hangs a host, loops for ever, or closes a changed turn silently.

use serde_json::json;

use super::{Conversation, Host, RUN, line_under};
use crate::support::edited;

#[test]
fn a_broken_event_is_named_on_both_streams_and_leaves_the_turn_open() {
    let chat = Conversation::new(Host::Claude);
    chat.prompt().after("echo more >> app.txt");
    let stop = |edits| edited(chat.stop_event(), &edits).to_string();
    for (event, cause) in [
        (String::new(), "it is not a JSON object"),
        ("[\"Stop\"]".into(), "it is not a JSON object"),
        ("{\"hook_event_name\": \"Stop\", ".into(), "EOF"),
        (
            stop(json!({ "/hook_event_name": "<gone>" })),
            "hook_event_name",
        ),
        (stop(json!({ "/session_id": "<gone>" })), "session_id"),
        (stop(json!({ "/session_id": "" })), "session_id"),
        (stop(json!({ "/cwd": 1 })), "invalid type"),
    ] {
        assert!(
            chat.send_bytes(event)
                .tells_user(cause)
                .tells_user("NOT verified")
                .err
                .contains(cause)
        );
    }
    chat.sh("yes | handoff gate")
        .exits(0)
        .tells_user("larger than the limit");
    chat.stop().sends_back("refusal 1 of 3");
}

#[test]
fn what_the_gate_does_not_read_of_an_event_may_be_anything() {
    let chat = Conversation::new(Host::Gemini);
    let stop = chat
        .prompt()
        .after("echo more >> app.txt")
        .stop_event()
        .to_string();
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for value in [
        r#""half an emoji: \ud83d""#,
        &deep,
        &format!("\"{}\"", "long ".repeat(1 << 20)),
    ] {
        chat.send_bytes(format!("\u{feff}{{\"more\": {value}, {}\r\n", &stop[1..]))
            .sends_back("receipt_missing");
    }
}

#[test]
fn wrong_flags_hold_nobody_up() {
    for (flags, cause) in [
        ("--max-refusals many", "invalid value 'many'"),
        ("--allways", "unexpected argument '--allways'"),
        ("--task -", "cannot be stdin"),
        ("--task absent.yaml", "absent.yaml: cannot be read"),
        ("--root absent", "absent: cannot be read"),
    ] {
        let chat = Conversation::new(Host::Gemini).with_flags(flags);
        assert!(
            chat.send(&chat.prompt_event())
                .tells_user(cause)
                .err
                .contains(cause)
        );
    }
}

#[test]
fn a_session_id_never_steers_a_path() {
    let chat = Conversation::new(Host::Claude);
    let inside = chat.project.root.join("new").display().to_string();
    let ids = [
        "..",
        "../../../../new",
        &inside,
        "a\0b",
        "a\nb",
        "A",
        "a",
        &"x".repeat(100_000),
    ];
    let send = |event, id| chat.send(&edited(event, &json!({ "/session_id": id })));
    for id in ids {
        send(chat.prompt_event(), id).briefing();
    }
    assert_eq!(chat.conversations(), ids.len());
    assert!(!chat.project.has("new") && !chat.home.has("new"));
    for id in ids {
        send(chat.stop_event(), id).is_silent();
    }
}

#[test]
fn a_task_that_is_invalid_at_the_prompt_is_reported_and_holds_nobody_up() {
    let chat = Conversation::new(Host::Claude);
    chat.project
        .edit("handoff.yaml", &json!({ "/criteria/0/keeep": ["a"] }));
    chat.send(&chat.prompt_event())
        .tells_user("NOT verified")
        .tells_user("/criteria/0/keeep: is not a known field");
    chat.stop().tells_user("keeep");
    chat.after("rm handoff.yaml; mkfifo handoff.yaml")
        .send(&chat.prompt_event())
        .tells_user("not a regular file");
    chat.stop()
        .tells_user("NOT verified")
        .tells_user("not a regular file");
}

#[test]
fn a_keep_that_matches_nothing_is_a_warning_and_the_turn_is_still_checked() {
    let chat = Conversation::new(Host::Claude);
    chat.after("rm -r tests")
        .send(&chat.prompt_event())
        .says("has a warning")
        .says("/tests/");
    chat.after("echo more >> app.txt")
        .stop()
        .sends_back("receipt_missing");
}

#[test]
fn a_task_that_was_changed_or_removed_is_refused_and_can_be_put_back() {
    let lenient =
        r#"{"schemaVersion": 2, "taskId": "t", "criteria": [{"id": "c", "type": "changes"}]}"#;
    for change in [
        "rm handoff.yaml",
        "echo ] > handoff.yaml",
        &format!("echo '{lenient}' > handoff.yaml"),
    ] {
        let chat = Conversation::new(Host::Claude);
        let reason = chat
            .prompt()
            .after(change)
            .stop()
            .sends_back("task_changed")
            .reason();
        // Gemini and Copilot send this prompt.
        chat.prompt().stop().sends_back("task_changed");
        chat.after(line_under(&reason, "If you changed the task"))
            .after(RUN)
            .stop()
            .shows_a_pass();
    }
}

#[test]
fn a_removed_project_is_refused_and_then_reported() {
    let chat = Conversation::new(Host::Codex)
        .with_flags("--max-refusals 1 --task ~/handoff.yaml --root work");
    chat.after("mv handoff.yaml ~; mkdir work; mv tests work")
        .prompt()
        .after("rm -r work");
    chat.stop().sends_back("could not be checked");
    chat.stop().tells_user("NOT verified");
}
