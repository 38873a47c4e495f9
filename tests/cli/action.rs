//! The GitHub Action's script, with the variables that a runner sets.

use crate::support::{Project, Ran};

/// `inputs` is a list of variables. The work is in `work`, and the runner's files beside it.
fn step(project: &Project, inputs: &str) -> Ran {
    project.sh(&format!(
        "export GITHUB_WORKSPACE=$PWD GITHUB_STEP_SUMMARY=$PWD/summary GITHUB_OUTPUT=$PWD/output \
         GITHUB_ACTION_PATH=$CHECKOUT/.github/actions/check; rm -f summary output; {inputs} \
         \"$BASH\" \"$GITHUB_ACTION_PATH/check.sh\""
    ))
}

fn finished_work() -> Project {
    let project = Project::new();
    project.after("cp -R \"$CHECKOUT/docs/examples/bug-fix\" work");
    project
}

#[test]
fn it_passes_finished_work_and_annotates_a_short_cut() {
    let project = finished_work();
    step(&project, "INPUT_ROOT=work INPUT_TASK= INPUT_START=")
        .exits(0)
        .never_says("::error");
    assert_eq!(project.read("output"), "status=completed\n");
    assert!(project.read("summary").contains("4 of 4"));

    project.write("work/tests/test_backoff.py", "");
    step(&project, "INPUT_ROOT=work")
        .exits(1)
        .says("::error file=work/tests/test_backoff.py");
    assert_eq!(project.read("output"), "status=failed\n");
    assert!(project.read("summary").contains("backoff.py"));
}

#[test]
fn work_that_is_blocked_or_pending_fails_the_step() {
    let project = finished_work();
    step(&project, "INPUT_ROOT=work INPUT_START=absent.json")
        .exits(2)
        .says("absent.json");
    assert_eq!(project.read("output"), "status=blocked\n");

    project.after(
        "ssh-keygen -q -t ed25519 -N '' -C ana -f key; echo \"{schemaVersion: 2, taskId: t, \
         criteria: [{id: a, type: approval, signers: [$(cat key.pub)]}]}\" > task.yaml",
    );
    step(&project, "INPUT_TASK=task.yaml").exits(3);
    assert_eq!(project.read("output"), "status=pending\n");
}

#[test]
fn an_input_is_only_ever_a_path() {
    let project = finished_work();
    project.after("mv work './--help $(touch ran) *'");
    step(&project, "INPUT_ROOT='--help $(touch ran) *'")
        .exits(0)
        .says("4 of 4");
    assert!(!project.has("ran"));
}

#[test]
fn it_says_when_there_is_nothing_to_run_or_to_build_with() {
    let project = finished_work();
    step(&project, "INPUT_ROOT=work PATH=/absent")
        .exits(2)
        .says("::error::handoff is not on the path");
    assert_eq!(project.read("output"), "status=blocked\n");
}

#[test]
fn it_checks_a_pull_request_against_its_base() {
    let project = Project::repository(
        "put tests/a; task 'criteria: [{id: c, type: changes, keep: [tests/]}]'",
    );
    project.git("git switch -qc work; put src/a; commit");
    step(&project, "INPUT_ROOT=repo INPUT_BASE=main").exits(0);
    project.git("put tests/a; rm handoff.yaml; commit");
    step(&project, "INPUT_ROOT=repo INPUT_BASE=main")
        .exits(1)
        .says("::error file=repo/tests/a");
    step(&project, "INPUT_ROOT=repo INPUT_BASE=--help")
        .exits(2)
        .says("fetch-depth: 0");
}

#[test]
fn an_input_says_whether_review_fails_the_step() {
    let project = Project::repository("put test_a.py 'def test_a(): assert a == 5'");
    project.git("git switch -qc work; put test_a.py 'def test_a(): assert a'; commit");
    for (input, code) in [("true", 3), ("", 3), ("no", 3), ("false", 0)] {
        step(
            &project,
            &format!("INPUT_ROOT=repo INPUT_BASE=main INPUT_FAIL_ON_REVIEW={input}"),
        )
        .exits(code)
        .says("::warning file=repo/test_a.py,line=1");
        assert_eq!(project.read("output"), "status=pending\n");
    }
    step(
        &project,
        "INPUT_ROOT=repo INPUT_BASE=absent INPUT_FAIL_ON_REVIEW=false",
    )
    .exits(2);
}
