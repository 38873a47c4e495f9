//! Which task and root a turn is about, and where its state is.

use serde_json::json;

use super::{Conversation, Host, RUN, TURNS, line_under};
use crate::support::{Project, edited};

#[test]
fn a_project_without_a_task_is_left_in_peace() {
    let chat = Conversation::within(Project::new(), Host::Claude);
    chat.prompt().after("touch new").stop().is_silent();
    assert!(!chat.home.has(".local"));
}

#[test]
fn the_nearest_task_is_found_and_a_later_cd_changes_nothing() {
    let chat = Conversation::new(Host::Codex);
    chat.prompt_in("tests").after("echo more >> app.txt");
    assert_eq!(
        line_under(&chat.stop_in("tests").reason(), "After your last edit").trim(),
        RUN
    );
    let reason = chat.stop_in("/").reason();
    chat.after(&format!(
        "cd /; {}",
        line_under(&reason, "After your last edit")
    ))
    .stop_in("/")
    .shows_a_pass();
}

#[test]
fn a_task_may_be_kept_outside_its_root() {
    let chat = Conversation::new(Host::Gemini).with_flags("--task ~/\"it's a task.yaml\" --root .");
    chat.after("mv handoff.yaml ~/\"it's a task.yaml\"")
        .prompt()
        .after("echo more >> app.txt");
    let reason = chat.stop().reason();
    chat.after(line_under(&reason, "After your last edit"))
        .after(line_under(&reason, "To repeat this check"));
    chat.stop().shows_a_pass();
}

#[test]
fn nothing_is_written_in_the_project_and_the_state_is_private() {
    let chat = Conversation::new(Host::Claude).with_flags("--always");
    let listing = || chat.sh("find . -exec ls -ld {} + | sort").out;
    let before = listing();
    chat.prompt().stop().sends_back("receipt_missing");
    assert_eq!(listing(), before);
    chat.sh(&format!("ls -ld ~/{TURNS}/*")).says("drwx------");
}

#[test]
fn the_state_follows_xdg_state_home_and_needs_a_place_outside_the_project() {
    let mut chat = Conversation::new(Host::Claude);
    chat.after("ln -s \"$PWD\" ~/link; touch ~/file");
    for (variables, cause) in [
        ("XDG_STATE_HOME=$PWD/state", "is inside the project"),
        ("XDG_STATE_HOME=~/link/state", "is inside the project"),
        ("XDG_STATE_HOME=~/file", "cannot be written"),
        (
            "XDG_STATE_HOME=state HOME=",
            "no place for the gate's state",
        ),
    ] {
        chat.command = format!("{variables} handoff gate");
        chat.send(&chat.prompt_event()).tells_user(cause);
        chat.stop().tells_user("NOT verified");
    }
    assert!(!chat.project.has("state"));
    chat.command = "XDG_STATE_HOME=~/state handoff gate".into();
    assert!(chat.prompt().home.has("state/handoff/turns") && !chat.home.has(".local"));
}

#[test]
fn the_hosts_project_is_checked_from_anywhere() {
    let mut chat = Conversation::new(Host::Claude);
    chat.command = "CLAUDE_PROJECT_DIR=$PWD handoff gate".into();
    chat.prompt_in("/")
        .after("echo more >> app.txt")
        .stop_in("/")
        .sends_back("receipt_missing");
}

#[test]
fn a_subfolders_own_task_is_checked_beside_the_projects() {
    let own = json!({ "schemaVersion": 2, "taskId": "own", "criteria": [{ "id": "own", "type": "changes", "deny": ["/b"] }] });
    // Codex does not name its project, so the repository stands for it.
    let mut without_git = Conversation::new(Host::Claude);
    without_git.command = "CLAUDE_PROJECT_DIR=$PWD handoff gate".into();
    for chat in [Conversation::with_suite(Host::Codex), without_git] {
        chat.project.put("example/handoff.yaml", &own);
        chat.prompt_in("example")
            .after("touch example/b; echo more good >> app.txt");
        let reason = chat
            .stop_in("example")
            .sends_back("change_not_allowed")
            .sends_back("receipt_missing")
            .reason();
        chat.after(&format!(
            "cd example; rm b; {}",
            line_under(&reason, "After your last edit")
        ));
        chat.stop_in("example")
            .never_says("NOT")
            .tells_user("verified");
    }
}

#[test]
fn an_ignored_repository_without_a_task_is_reported_and_one_in_the_tree_is_not() {
    let chat = Conversation::new(Host::Claude);
    chat.after("git init -q cache/other; git init -q module; touch module/a");
    chat.prompt_in("module").stop().is_silent();
    let cwd = chat.project.root.join("cache/other");
    chat.send(&edited(chat.prompt_event(), &json!({ "/cwd": cwd })))
        .says("cache/other: has no task");
}
