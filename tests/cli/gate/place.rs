//! Which task and root a turn is about, and where its state is.

use serde_json::json;

use super::{Conversation, Host, RUN, TURNS, line_under};
use crate::support::{Project, Ran, edited};

impl Conversation {
    fn prompt_in(&self, folder: &str) -> &Self {
        self.send(&edited(
            self.prompt_event(),
            &json!({ "/cwd": self.project.root.join(folder) }),
        ))
        .is_silent();
        self
    }

    fn stop_in(&self, folder: &str) -> Ran {
        self.send(&edited(
            self.stop_event(),
            &json!({ "/cwd": self.project.root.join(folder) }),
        ))
    }
}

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
    .is_silent();
}

#[test]
fn a_worktree_is_checked_as_itself_and_the_hosts_project_comes_last() {
    let mut chat = Conversation::new(Host::Claude);
    chat.command = "CLAUDE_PROJECT_DIR=$PWD handoff gate".into();
    chat.after(
        "mkdir -p cache/tree; cp -R handoff.yaml app.txt tests cache/tree; echo gitdir: x > \
         cache/tree/.git",
    );
    chat.prompt_in("cache/tree")
        .after("echo more >> app.txt")
        .stop_in("cache/tree")
        .is_silent();
    chat.prompt_in("cache/tree")
        .after(&format!("echo more >> cache/tree/app.txt; {RUN}"));
    chat.stop()
        .sends_back("cache/tree\", 1 of the task's 2 criteria is not met");
    chat.after(&format!("cd cache/tree; {RUN}"))
        .stop()
        .is_silent();
    chat.prompt_in("/")
        .after("echo again >> app.txt")
        .stop_in("/")
        .sends_back("receipt_stale");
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
    chat.stop().is_silent();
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
        chat.stop().is_silent();
    }
    assert!(!chat.project.has("state"));
    chat.command = "XDG_STATE_HOME=~/state handoff gate".into();
    assert!(chat.prompt().home.has("state/handoff/turns") && !chat.home.has(".local"));
}

#[test]
fn a_turn_that_never_ended_is_removed_after_a_week() {
    let chat = Conversation::new(Host::Claude);
    for (days, left) in [(6, 1), (8, 0)] {
        let folder = chat
            .prompt()
            .home
            .root
            .join(TURNS)
            .read_dir()
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        let then =
            std::time::SystemTime::now() - std::time::Duration::from_secs(days * 24 * 60 * 60);
        std::fs::File::open(folder)
            .unwrap()
            .set_modified(then)
            .unwrap();
        chat.send(&edited(chat.stop_event(), &json!({ "/session_id": "two" })))
            .is_silent();
        assert_eq!(chat.open_turns(), left);
    }
}

#[test]
fn an_ignored_worktree_without_the_task_is_reported_and_a_submodule_is_not() {
    let chat = Conversation::new(Host::Claude);
    chat.after("mkdir -p cache/tree/src module; touch cache/tree/.git module/.git module/a");
    chat.prompt_in("module").stop().is_silent();
    let cwd = chat.project.root.join("cache/tree/src");
    chat.send(&edited(chat.prompt_event(), &json!({ "/cwd": cwd })))
        .tells_user("cache/tree: has no task");
}
