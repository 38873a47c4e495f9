//! What `run` does to the dates of its inputs, and to the old receipt.

use serde_json::json;

use crate::support::Project;

const RUN: &str = "handoff run -- true";

/// Its files are from 2001, and those in `cache` are ignored.
fn old_project() -> Project {
    let project =
        Project::with_criteria(json!([{ "id": "r", "type": "run", "command": ["true"] }]));
    project.after(
        "mkdir -p src cache/src; echo 1 | tee src/a src/b cache/src/b; echo 2 | tee cache/a cache/src/a
         ln -s src/a link; touch -t 200101010000 src/* cache/a cache/src/*
         touch -t 200201010000 cache/2002; sleep 0.05",
    );
    project
}

#[test]
fn an_input_that_comes_back_with_an_old_date_gets_a_new_one_and_no_other_does() {
    for (first, work, redated) in [
        (RUN, "true", ""),
        (RUN, "mv cache/a src/a", "src/a\n"),
        (RUN, "mv cache/a src/new", "src/new\n"),
        (
            RUN,
            "rm -r src; sleep 0.15; mv cache/src src",
            "src/a\nsrc/b\n",
        ),
        (
            RUN,
            "mv src/a cache/a; echo 3 > src/a; mv cache/a src/a",
            "src/a\n",
        ),
        (RUN, "ln -sf src/b link", "src/b\n"),
        ("handoff start", "mv cache/a src/a", "src/a\n"),
        (
            "handoff start",
            "mv src cache/old; sleep 0.15; mv cache/old src",
            "src/a\nsrc/b\n",
        ),
    ] {
        let project = old_project();
        let ran = project
            .after(&format!("{first}; sleep 0.05; {work}"))
            .sh(RUN)
            .exits(0);
        assert_eq!(
            ran.err.contains("gave a new date to src/"),
            !redated.is_empty(),
            "{work}"
        );
        assert_eq!(
            project.sh("find src -type f -newer cache/2002 | sort").out,
            redated,
            "{work}"
        );
        project.sh(RUN).exits(0).is_silent();
    }
}

#[test]
fn an_ordinary_edit_keeps_its_date() {
    old_project()
        .after(RUN)
        .after("echo 3 > src/a; echo 4 > new; mv new src/b")
        .sh(RUN)
        .exits(0)
        .is_silent();
}

#[test]
fn a_run_that_fails_before_its_command_keeps_the_old_receipt() {
    let project = old_project();
    project
        .after(RUN)
        .after("mkdir -p $(printf 'd/%.0s' $(seq 300))")
        .sh(RUN)
        .exits(125);
    assert_eq!(project.after("rm -r d").findings(), [""; 0]);
}
