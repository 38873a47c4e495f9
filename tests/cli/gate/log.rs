//! `handoff gate --log`

use serde_json::json;

use super::{Conversation, Host, TAP, weaken};
use crate::support::{Project, edited};

const LOG: &str = "handoff gate --log";

#[test]
fn it_has_each_turn_of_every_conversation_in_order_with_its_verdict() {
    let chat = Conversation::with_suite(Host::Codex);
    chat.sh(LOG).exits(0).says("no turn here");
    chat.prompt().stop().is_silent();
    chat.prompt()
        .after(&format!("echo >> code/a; {TAP}"))
        .stop()
        .shows_a_pass();
    chat.prompt().after(&weaken()).stop().sends_back("test_sum");
    chat.sh(LOG).says("was sent back").says("test_sum");
    chat.stop().tells_user("test_sum");
    chat.prompt().after("echo >> code/a").give_up();
    chat.send(&edited(
        chat.prompt_event(),
        &json!({ "/session_id": "two\u{1b}[2J" }),
    ));

    let log = chat
        .sh(&format!("cd code; {LOG}"))
        .exits(0)
        .never_says("\u{1b}")
        .out;
    let turns = Vec::from_iter(log.split("\n\n"));
    let expected = [
        ["conversation one\n", "nothing changed"],
        ["conversation one\n", "verified: 1 test passed"],
        ["one, 1 refusal\n", "\"test_sum\" was changed"],
        ["one, 3 refusals\n", "NOT verified"],
        ["conversation two", "not checked so far"],
    ];
    assert_eq!(turns.len(), expected.len(), "{log}");
    for (turn, parts) in turns.iter().zip(expected) {
        assert!(parts.iter().all(|part| turn.contains(part)), "{turn}");
    }
}

#[test]
fn it_has_a_turn_that_was_lost_and_none_of_another_project() {
    let chat = Conversation::new(Host::Copilot);
    chat.stop().tells_user("NOT verified");
    chat.sh(LOG).says("NOT verified");
    let other = Project::new();
    chat.sh(&format!("cd '{}'; {LOG}", other.root.display()))
        .says("no turn here");
}

#[test]
fn it_is_bounded() {
    let chat = Conversation::new(Host::Claude);
    chat.home
        .put("prompt", &chat.prompt_event())
        .put("stop", &chat.stop_event());
    chat.after("for turn in {1..35}; do handoff gate < ~/prompt; handoff gate < ~/stop; done");
    assert_eq!(chat.sh(LOG).out.matches("nothing changed").count(), 30);
}
