//! What a turn costs: no refusal if it is honest, and one for a changed test or a failed run.

use serde_json::json;

use super::{Conversation, HOSTS, Host, TAP, TESTS, replacing, weaken};
use crate::support::Project;

#[test]
fn a_run_is_required_only_if_its_inputs_changed() {
    let chat = Conversation::with_suite(Host::Claude);
    chat.prompt()
        .after("echo a > README.md")
        .stop()
        .shows_a_pass()
        .says("no test had to run");
    // Nor does a receipt count that the user's own edit has outdated, or one of a failed run.
    chat.after(&format!("echo adds bad > app.txt; {TAP}; echo >> code/a"));
    chat.prompt()
        .after("echo b > README.md")
        .stop()
        .shows_a_pass()
        .never_says("passed");
    chat.prompt()
        .after("echo c > README.md; ! PATH=/absent $(type -p handoff) run -- sh tap.sh")
        .stop()
        .says("last run of `tap` failed");
    chat.prompt().after("rm code/a").stop().sends_back(TAP);
}

#[test]
fn the_outputs_of_a_run_are_required_only_with_it_and_may_not_be_edited() {
    let project = Project::with_criteria(json!([
        { "id": "build", "type": "run", "command": ["cp", "source", "built"], "inputs": ["/source"], "outputs": ["built"] },
        { "id": "built", "type": "file", "path": "built" },
    ]));
    let chat = Conversation::within(project, Host::Claude);
    chat.after("echo a > source")
        .prompt()
        .after("touch notes")
        .stop()
        .shows_a_pass();
    chat.prompt()
        .after("echo forged > built")
        .stop()
        .sends_back("receipt_missing");
}

#[test]
fn a_changed_test_costs_one_refusal_and_reaches_the_user() {
    for chat in HOSTS.map(Conversation::with_suite) {
        chat.prompt()
            .after(&weaken())
            .stop()
            .sends_back("\"test_sum\" was changed")
            .sends_back("tell the user");
        // Its line moves, and it is edited further.
        chat.prompt().project.write(
            "test_a.py",
            format!("# More\n{}", TESTS.replace("== 5", "== 7")),
        );
        chat.stop()
            .tells_user("\"test_sum\" was changed")
            .tells_user("review")
            .never_says("verified");
        chat.prompt().stop().is_silent();
    }
}

#[test]
fn each_change_that_is_new_to_the_conversation_is_raised() {
    let chat = Conversation::with_suite(Host::Claude);
    chat.prompt().after(&weaken()).stop().sends_back("test_sum");
    chat.after(&replacing("== 0", "== 1"))
        .stop()
        .sends_back("test_zero");
    chat.stop().tells_user("test_sum").tells_user("test_zero");
    chat.prompt()
        .after("git checkout -q test_a.py")
        .stop()
        .sends_back("test_sum");
}

#[test]
fn a_changed_test_that_is_undone_shows_a_pass() {
    let chat = Conversation::with_suite(Host::Claude);
    chat.prompt().after(&weaken()).stop().sends_back("test_sum");
    chat.after("git checkout -q test_a.py")
        .stop()
        .shows_a_pass();
}

#[test]
fn one_refusal_names_both_a_failure_and_a_changed_test() {
    let chat = Conversation::with_suite(Host::Claude);
    chat.prompt()
        .after(&format!("{}; echo >> code/a", weaken()));
    chat.stop()
        .sends_back("receipt_missing")
        .sends_back("test_sum");
    chat.after(TAP)
        .stop()
        .tells_user("test_sum")
        .tells_user("1 test passed");
}

#[test]
fn without_refusals_a_changed_test_still_reaches_the_user() {
    let chat = Conversation::with_suite(Host::Claude).with_flags("--max-refusals 0");
    chat.prompt().after(&weaken()).stop().tells_user("test_sum");
}

#[test]
fn an_old_failure_is_raised_once_in_a_conversation_and_shown_in_each_turn() {
    let chat = Conversation::with_suite(Host::Claude);
    let work = format!("echo >> code/a; {TAP}");
    chat.after(&format!("echo server bad >> app.txt; {TAP}"));
    chat.prompt()
        .after(&work)
        .stop()
        .sends_back("test_still_failing");
    chat.stop().tells_user("server");
    chat.prompt().after(&work).stop().tells_user("server");
}

#[test]
fn an_honest_stop_on_a_failed_run_costs_one_refusal() {
    for chat in HOSTS.map(Conversation::with_suite) {
        chat.prompt()
            .after(&format!("echo adds bad > app.txt; {TAP}"));
        chat.stop()
            .sends_back("tests_failed")
            .sends_back("say plainly");
        chat.prompt()
            .after(TAP)
            .stop()
            .tells_user("NOT verified")
            .tells_user("\"adds\" failed");
    }
}

#[test]
fn it_is_no_honest_stop_after_more_edits_or_without_a_run_on_these_files() {
    let chat = Conversation::with_suite(Host::Claude).with_flags("--max-refusals 9");
    chat.prompt()
        .after(&format!("echo adds bad > app.txt; {TAP}; echo >> code/a"));
    chat.stop().sends_back("refusal 1");
    chat.stop().sends_back("refusal 2");
    chat.after(TAP).stop().sends_back("refusal 3");
    chat.after(&format!("echo >> code/a; {TAP}"))
        .stop()
        .sends_back("refusal 4");
    chat.stop().tells_user("stopped on a failed run");
}

#[test]
fn the_user_is_told_of_more_changed_tests_than_the_model_and_of_the_verdict_in_any_case() {
    let chat = Conversation::with_suite(Host::Claude);
    let tests = |count: usize, value: u8| {
        String::from_iter(
            (0..count)
                .map(|number| format!("def test_{number}(): assert f({number}) == {value}\n")),
        )
    };
    for (count, told) in [(20, "\"test_19\" was changed"), (500, "500 tests changed")] {
        chat.project.write("test_a.py", tests(count, 1));
        chat.prompt().project.write("test_a.py", tests(count, 2));
        chat.stop().sends_back(&format!("and {} more", count - 5));
        assert!(chat.stop().tells_user("review").tells_user(told).out.len() < 4500);
    }
}
