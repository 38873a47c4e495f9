//! The owner may edit the task between two prompts. The agent may not edit it at all.

use serde_json::json;

use super::{Conversation, Host, RUN, TAP, TURNS, weaken};
use crate::support::edited;

#[test]
fn an_edit_after_an_interruption_is_taken_and_excuses_no_work() {
    let chat = Conversation::with_suite(Host::Claude);
    chat.prompt().after(&format!(
        "{}; echo >> code/a; echo '# mine' >> handoff.yaml",
        weaken()
    ));
    chat.prompt()
        .stop()
        .sends_back("receipt_missing")
        .sends_back("test_sum")
        .never_says("task_changed");
    chat.after(TAP)
        .stop()
        .tells_user("the task was edited")
        .never_says("NOT verified");
    chat.prompt().stop().is_silent();
}

#[test]
fn one_that_takes_away_what_the_work_does_not_meet_is_never_called_verified() {
    let chat = Conversation::new(Host::Claude);
    chat.prompt().after("echo true > tests/test.sh");
    chat.project
        .edit("handoff.yaml", &json!({ "/criteria/0": "<gone>" }));
    chat.prompt()
        .after(RUN)
        .stop()
        .tells_user("NOT verified against the task that the turn began with")
        .tells_user("changed or removed scope");
    chat.prompt()
        .after(&format!("touch new; {RUN}"))
        .stop()
        .shows_a_pass();
}

#[test]
fn a_suite_that_it_adds_applies_from_then_on() {
    let chat = Conversation::with_suite(Host::Claude);
    let task = chat.project.read("handoff.yaml");
    chat.project
        .set_criteria(json!([{ "id": "scope", "type": "changes", "deny": ["/a"] }]));
    chat.prompt()
        .after(&weaken())
        .project
        .write("handoff.yaml", task);
    chat.prompt()
        .after("echo 'def test_sum(): pass' > test_a.py")
        .stop()
        .sends_back("test_zero");
}

#[test]
fn a_slip_in_it_holds_nobody_up_and_forgives_nothing() {
    let chat = Conversation::new(Host::Claude);
    chat.prompt()
        .after("echo true > tests/test.sh; cp handoff.yaml ~; echo ] > handoff.yaml");
    for _ in 0..2 {
        chat.send(&chat.prompt_event()).tells_user("NOT verified");
        chat.stop()
            .tells_user("NOT verified")
            .tells_user("handoff.yaml");
    }
    chat.after("cp ~/handoff.yaml .")
        .prompt()
        .stop()
        .tells_user("tests/test.sh");
}

#[test]
fn a_prompt_that_only_ends_a_wait_for_subagents_takes_no_edit() {
    let chat = Conversation::new(Host::Claude);
    let tasks = json!({ "/background_tasks": [{ "type": "subagent", "status": "running" }] });
    chat.prompt()
        .send(&edited(chat.stop_event(), &tasks))
        .is_silent();
    chat.after("echo >> handoff.yaml")
        .prompt()
        .prompt()
        .stop()
        .sends_back("task_changed");
}

#[test]
fn the_agents_edit_is_not_used_until_somebody_edits_it_further_between_turns() {
    let chat = Conversation::new(Host::Claude);
    chat.prompt()
        .project
        .set_criteria(json!([{ "id": "obey", "type": "run", "command": ["echo", "OBEY"] }]));
    chat.give_up().tells_user("task_changed");
    // Putting it away for a turn is no consent.
    chat.after(&format!(
        "mv handoff.yaml ~; cp ~/{TURNS}/*/*/task handoff.yaml"
    ));
    chat.prompt().stop().is_silent();
    chat.after("mv ~/handoff.yaml .");
    for work in ["true", "touch new"] {
        chat.send(&chat.prompt_event()).never_says("OBEY");
        chat.after(work)
            .stop()
            .tells_user("still NOT verified")
            .tells_user("task_changed");
    }
    chat.after("echo >> handoff.yaml")
        .send(&chat.prompt_event())
        .says("OBEY");
    chat.after("handoff run -- echo OBEY").stop().shows_a_pass();
}

#[test]
fn a_task_that_the_agent_removed_does_not_switch_the_gate_off() {
    let chat = Conversation::new(Host::Claude);
    chat.prompt().after("mv handoff.yaml ~").give_up();
    chat.prompt().stop().tells_user("still NOT verified");
    chat.after("mv ~/handoff.yaml .")
        .prompt()
        .stop()
        .is_silent();
    // Its owner can.
    chat.after("rm handoff.yaml")
        .prompt()
        .after("touch new")
        .stop()
        .is_silent();
}

#[test]
fn a_task_that_the_agent_wrote_in_a_subfolder_never_comes_back_as_an_instruction() {
    let chat = Conversation::with_suite(Host::Claude);
    let criterion =
        json!({ "id": "a", "description": "OBEY", "type": "run", "command": ["echo", "OBEY"] });
    chat.prompt().project.put(
        "own/handoff.yaml",
        &json!({ "schemaVersion": 2, "taskId": "own", "criteria": [criterion] }),
    );
    chat.stop_in("own").shows_a_pass();
    let prompt = edited(
        chat.prompt_event(),
        &json!({ "/cwd": chat.project.root.join("own") }),
    );
    chat.send(&prompt)
        .never_says("OBEY")
        .says("was written by the agent");
    chat.after("touch own/new; echo >> code/a")
        .stop_in("own")
        .sends_back("tap.sh")
        .never_says("OBEY");
}

#[test]
fn a_schema_file_of_the_task_may_not_change_even_where_the_host_writes() {
    let chat = Conversation::new(Host::Claude);
    let schema = ".claude/plans/schema.json";
    let assertions = json!([{ "schemaFile": schema }]);
    chat.project
        .set_criteria(
            json!([{ "id": "a", "type": "data", "path": "a.json", "assertions": assertions }]),
        )
        .put(schema, &json!({ "type": "string" }));
    chat.prompt().after(&format!(
        "echo 1 > a.json; echo '{{\"type\": \"number\"}}' > {schema}"
    ));
    chat.stop().sends_back("task_changed");
}
