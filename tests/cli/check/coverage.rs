//! Files that nothing covers, that keep changing, or that a sandbox masks.

use serde_json::json;

use super::CHECK;
use crate::support::Project;

/// Appends to `dev.log` until the script ends. The file is too large to be read between two writes.
const WRITING: &str = "dd of=dev.log bs=1 count=0 seek=50000000 2> /dev/null
    (while :; do echo >> dev.log; done) > /dev/null 2>&1 & trap 'kill $!' EXIT";

#[test]
fn a_file_that_no_criterion_covers_is_not_read() {
    let project = Project::with_criteria(json!([
        { "id": "c", "type": "changes", "deny": ["/a"] },
        { "id": "r", "type": "run", "command": ["true"], "except": ["*.log"] },
    ]));
    // Reading this terabyte would take far more than the limit.
    project.after("handoff start; dd of=huge.log bs=1 count=0 seek=1000000000000");
    project
        .sh("ulimit -t 20; handoff run -- true && handoff check")
        .exits(0)
        .says("0 watched files changed");
}

#[test]
fn a_file_that_keeps_changing_counts_as_changed_and_blocks_nothing() {
    let project = Project::with_criteria(json!([{ "id": "c", "type": "changes", "allow": [] }]));
    let ran = project.sh(&format!("{WRITING}; handoff start && {CHECK}"));
    ran.exits(1)
        .says("dev.log: warning: kept changing")
        .says(r#""path":"dev.log","message":"kept changing"#);
    project
        .sh("handoff check")
        .exits(1)
        .says("dev.log: went on changing");
}

#[test]
fn a_run_does_not_depend_on_what_was_masked() {
    let project =
        Project::with_criteria(json!([{ "id": "r", "type": "run", "command": ["true"] }]));
    project.after("mkfifo .env .vscode a; handoff run -- true; rm .env .vscode a");
    let masked = json!({ "/entries/0/type": "masked", "/entries/1/type": "masked" });
    project
        .edit(".handoff/receipts/r.json", &masked)
        .write(".env", "1");
    assert_eq!(project.findings(), ["receipt_stale a"]);
    project
        .after("mkfifo a")
        .sh("handoff check")
        .exits(0)
        .says("2 inputs, without 1 that a sandbox masked");
}

/// It needs a mount namespace, which a container may refuse.
#[test]
#[ignore = "`.ci/run` runs it where the system allows"]
fn a_mask_is_no_entry_and_hides_no_change() {
    let project = Project::with_criteria(json!([
        { "id": "c", "type": "changes", "allow": [] },
        { "id": "r", "type": "run", "command": ["true"] },
    ]));
    let masking = |path: &str, command: &str| {
        project.sh(&format!(
            "unshare -Urm sh -c 'mount --bind /dev/null {path} && {command}'"
        ))
    };
    project.after("echo 1 > a; handoff start; touch .bashrc");
    masking(".bashrc", "handoff run -- true && handoff check").exits(0);
    assert_eq!(project.after("rm .bashrc").findings(), [""; 0]);
    masking("a", "handoff check")
        .exits(1)
        .says("a: was masked with the null device");
}
