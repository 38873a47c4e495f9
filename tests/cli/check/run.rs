//! `handoff run`, and the `run` criterion.

use serde_json::{Value, json};

use super::CHECK;
use crate::support::{Project, column, edited};

const RUN: &str = "handoff run -- sh cache/job.sh";
const RECEIPT: &str = ".handoff/receipts/r.json";

/// The script is ignored, so that a test can change what the command does.
fn running(script: &str, fields: &Value) -> Project {
    let criterion = edited(
        json!({ "id": "r", "type": "run", "command": ["sh", "cache/job.sh"] }),
        fields,
    );
    let project = Project::with_criteria(json!([criterion]));
    project
        .write("cache/job.sh", script)
        .write("src/a", "1")
        .write("docs/a.md", "1");
    project
}

#[test]
fn the_command_gets_the_root_our_streams_and_our_environment() {
    let project = running(
        "cat src/a -; echo \"$V\"; echo err >&2; yes | head -n 1",
        &json!({}),
    );
    let ran = project
        .sh(&format!("cd docs; echo in | V=v {RUN}"))
        .exits(0);
    assert_eq!(
        (ran.out.as_str(), ran.err.as_str()),
        ("1in\nv\ny\n", "err\n")
    );
    assert_eq!(project.findings(), [""; 0]);
}

#[test]
fn run_exits_as_the_command_did_and_the_last_run_counts() {
    // Whoever started the tests may ignore SIGXFSZ, so the shell says what the last status should
    // be.
    let too_large = "ulimit -c 0; ulimit -f 0; exec echo x > big";
    let without_us = Project::new()
        .sh(&format!("sh -c '{too_large}'; exit $?"))
        .code
        .unwrap();
    for (script, exit) in [("exit 7", 7), ("kill -9 $$", 137), (too_large, without_us)] {
        let project = running("", &json!({}));
        project
            .after(RUN)
            .write("cache/job.sh", script)
            .sh(RUN)
            .exits(exit);
        project
            .sh("handoff check")
            .exits(1)
            .says(&format!("exited with status {exit}"))
            .says("run_failed");
    }
    for (program, exit) in [("no-such-program", 127), ("./src/a", 126), ("./src", 126)] {
        let project = running("", &json!({ "/command": [program] }));
        project
            .sh(&format!("handoff run -- {program}"))
            .exits(exit)
            .says("cannot be started");
        assert_eq!(project.findings(), ["run_failed"]);
    }
}

#[test]
fn its_own_failures_exit_125_and_change_nothing() {
    let project = running(
        "touch ran",
        &json!({ "/inputs": ["/src/", "*.md"], "/except": ["/docs/"] }),
    );
    let receipt = project.after(RUN).after("rm ran").read(RECEIPT);
    for (script, reason) in [
        (
            "handoff run -- touch ran",
            "the task expects: handoff run -- sh cache/job.sh",
        ),
        (
            "handoff run -- sh cache/job.sh more",
            "no `run` criterion with exactly this command",
        ),
        ("handoff run", "the task expects"),
        ("handoff run sh cache/job.sh", "the command goes after `--`"),
        (
            "handoff run --start s -- sh cache/job.sh",
            "unexpected argument",
        ),
        (
            "handoff run --task - -- sh cache/job.sh < handoff.yaml",
            "cannot be stdin",
        ),
        (
            "handoff run --root docs -- sh cache/job.sh",
            "docs/handoff.yaml: cannot be read",
        ),
        (
            "mv src lib; handoff run -- sh cache/job.sh",
            "`/src/` of `r` matches nothing",
        ),
    ] {
        project.sh(script).exits(125).says(reason);
        assert!(
            !project.has("ran") && project.read(RECEIPT) == receipt,
            "{script}"
        );
    }
}

#[test]
fn a_signal_reaches_the_command_and_leaves_no_receipt() {
    let waiting = "i=0; while [ $i -lt 300 ]; do sleep 0.1; i=$((i + 1)); done";
    for (script, exit) in [
        (
            format!("trap 'touch cache/heard; exit 0' TERM; kill -TERM $PPID; {waiting}"),
            143,
        ),
        (
            format!("trap 'touch cache/heard; exit 3' TERM; kill -TERM $PPID; {waiting}"),
            3,
        ),
        ("touch cache/heard; kill -9 $PPID".into(), 137),
    ] {
        let project = running("", &json!({}));
        project
            .after(RUN)
            .write("cache/job.sh", &script)
            .sh(&format!("{RUN}; exit $?"))
            .exits(exit);
        assert!(project.has("cache/heard"), "{script}");
        assert_eq!(project.findings(), ["receipt_missing"]);
    }
    // Neither a signal that asks nobody to stop, nor one that the caller ignores, costs the
    // receipt.
    let project = running(
        &format!("trap 'exit 0' USR1; kill -HUP $PPID; kill -USR1 $PPID; {waiting}; exit 1"),
        &json!({}),
    );
    assert_eq!(
        project.after(&format!("trap '' HUP; {RUN}")).findings(),
        [""; 0]
    );
}

#[test]
fn a_receipt_goes_stale_with_its_inputs_only() {
    let edits = "echo 2 | tee src/a docs/a.md > new";
    for (fields, stale) in [
        (json!({}), &["docs/a.md", "new", "src/a"][..]),
        (json!({ "/inputs": ["/src/"] }), &["src/a"]),
        (
            json!({ "/inputs": ["/s*/a", "new", "a"] }),
            &["new", "src/a"],
        ),
        (json!({ "/except": ["*.md", "/new"] }), &["src/a"]),
        (
            json!({ "/inputs": ["/docs/", "/src"], "/except": ["/src/"] }),
            &["docs/a.md"],
        ),
    ] {
        let project = running("", &fields);
        assert_eq!(
            project.after(&format!("echo 1 > new; {RUN}")).findings(),
            [""; 0],
            "{fields}"
        );
        let expected = Vec::from_iter(stale.iter().map(|path| format!("receipt_stale {path}")));
        assert_eq!(project.after(edits).findings(), expected, "{fields}");
    }
}

#[test]
fn a_command_that_changes_its_own_inputs_is_warned_of() {
    let project = running(
        "echo 2 > src/a; touch x1 x2 x3 x4 x5 x6 x7 x8 x9 y1 y2",
        &json!({}),
    );
    let ran = project
        .sh(RUN)
        .exits(0)
        .says("src/a: warning: is an input, and was modified while the command ran");
    ran.says("the same is true of 2 more inputs")
        .says("`ignore`")
        .says("`outputs`")
        .says("`except`");
    assert_eq!(project.findings().len(), 12);
}

#[test]
fn a_receipt_is_for_one_task_and_one_criterion() {
    let run = |id, word| json!({ "id": id, "type": "run", "command": ["echo", word] });
    let project = Project::with_criteria(json!([run("a", "1"), run("b", "2")]));
    project.after("handoff run -- echo 1; cp .handoff/receipts/{a,b}.json");
    assert_eq!(project.findings(), ["receipt_mismatch"]);
    assert_eq!(
        project
            .after("handoff run -- echo 2; echo >> handoff.yaml")
            .findings(),
        ["receipt_mismatch"; 2]
    );
}

#[test]
fn evidence_must_be_written_by_the_run_and_left_alone() {
    let report = "echo '<testsuite><testcase/></testsuite>'";
    let write = format!("mkdir -p out; {report} > out/a.xml; echo 1 > out/n.json");
    for (job, script, expected) in [
        (write.as_str(), format!("sh cache/job.sh; {RUN}"), &[][..]),
        (&write, format!("mkdir out; touch out/.gitkeep; {RUN}"), &[]),
        (
            &write,
            format!("{RUN}; echo >> out/a.xml; touch out/b"),
            &["output_changed out/a.xml", "output_changed out/b"],
        ),
        (
            &write,
            format!("mkdir out; {report} > out/old.xml; {RUN}"),
            &["output_changed out/old.xml"],
        ),
        (
            "",
            format!("{write}; {RUN}"),
            &["output_changed out/a.xml", "output_changed out/n.json"],
        ),
        (
            "",
            format!("mkdir out; {RUN}"),
            &[
                "output_missing out",
                "evidence_missing out",
                "evidence_missing out/n.json",
            ],
        ),
        (&format!("rm -r .handoff; {write}"), RUN.into(), &[]),
    ] {
        let project = running(job, &json!({ "/outputs": ["./out/"] }));
        project.edit(
            "handoff.yaml",
            &json!({ "/criteria/-": { "id": "t", "type": "tests", "path": "out" } }),
        );
        project.edit("handoff.yaml", &json!({ "/criteria/-": { "id": "d", "type": "data", "path": "out/n.json", "assertions": [{ "equals": 1 }] } }));
        assert_eq!(
            project.after(&script).findings(),
            expected,
            "{job} / {script}"
        );
    }
}

#[test]
fn a_run_depends_on_the_outputs_of_earlier_runs_only() {
    let copy =
        |id, to| json!({ "id": id, "type": "run", "command": ["cp", "a", to], "outputs": [to] });
    let project = Project::with_criteria(json!([copy("build", "built"), copy("test", "tested")]));
    project.after("echo 1 > a; handoff run -- cp a tested; handoff run -- cp a built");
    assert_eq!(project.findings(), ["receipt_stale built"]);
    assert_eq!(
        project.after("handoff run -- cp a tested").findings(),
        [""; 0]
    );
}

#[test]
fn runs_of_different_criteria_go_side_by_side() {
    let run = |id: &str| json!({ "id": id, "type": "run", "command": ["sh", "job.sh", id], "inputs": ["/job.sh", "/src/"], "outputs": [format!("out/{id}")] });
    let project = Project::with_criteria(json!([run("a"), run("b"), run("c")]));
    project.write(
        "job.sh",
        "for n in 1 2 3 4 5 6 7 8 9; do mkdir -p out/$1/$n; echo $n > out/$1/$n/f; done",
    );
    project.after("mkdir src; touch src/{1..200}");
    for _ in 0..5 {
        project.after(
            "rm -rf out .handoff; for id in a b c; do handoff run -- sh job.sh $id & jobs+=($!); \
             done; for job in ${jobs[@]}; do wait $job; done",
        );
        assert_eq!(project.findings(), [""; 0]);
    }
}

#[test]
fn the_line_that_check_gives_can_be_typed_as_it_is() {
    let words = [
        "printf",
        "%s|",
        "a b",
        "it's",
        "$HOME",
        "",
        "two\nlines\\",
        "##[x]\u{1b}é",
        "--a=b/c",
    ];
    for (folder, check, flags) in [
        ("my work/sub", "handoff check", ""),
        ("my work", "handoff check --task handoff.yaml --root .", ""),
        (".", "handoff check --root 'my work'", "--root 'my work' "),
        (
            ".",
            "handoff check --task 'my work/handoff.yaml' --root 'my work'",
            "--task 'my work/handoff.yaml' ",
        ),
        (
            ".",
            "handoff check --task t.yaml --root 'my work'",
            "--task t.yaml --root 'my work' ",
        ),
        ("my work", "handoff check --task - < handoff.yaml", ""),
    ] {
        let project =
            Project::with_criteria(json!([{ "id": "r", "type": "run", "command": words }]));
        project.after(
            "mkdir -p 'my work/sub'; cp handoff.yaml t.yaml; echo >> t.yaml; mv handoff.yaml 'my \
             work'",
        );
        let said = project.sh(&format!("cd '{folder}'; {check}")).exits(1).out;
        let line = said
            .lines()
            .find_map(|line| line.split_once("run it: "))
            .unwrap()
            .1;
        assert!(
            line.starts_with(&format!("handoff run {flags}-- printf"))
                && line.ends_with(" --a=b/c"),
            "{line}"
        );
        let ran = project
            .sh(&format!("set -e; cd '{folder}'; {line}; {check}"))
            .exits(0);
        assert!(
            ran.out.starts_with(&(words[2..].join("|") + "|")),
            "{}",
            ran.out
        );
    }
}

#[test]
fn check_starts_nothing_and_writes_nothing() {
    let project = running("touch ran", &json!({}));
    let report = project.sh(CHECK).exits(1).json();
    assert_eq!(
        column(&report["criteria"][0]["findings"], "code"),
        ["receipt_missing"]
    );
    assert_eq!(project.sh("ls -A").out, "cache\ndocs\nhandoff.yaml\nsrc\n");
}

#[test]
fn a_run_must_have_an_input_left_and_outputs_that_can_be_seen() {
    running("", &json!({ "/inputs": ["/src/"], "/except": ["src"] }))
        .sh(RUN)
        .exits(125)
        .says("is in its `except`");
    let project = running("touch out/a", &json!({ "/outputs": ["out/a"] }));
    project
        .after(&format!("ln -s cache out; {RUN}"))
        .sh("handoff check")
        .exits(1)
        .says("behind the symlink `out`");
}

#[test]
fn an_output_is_written_if_its_identity_content_or_mtime_moved() {
    for (script, is_written) in [
        ("chmod +x out; ln out cache/link", false),
        ("touch out", true),
        ("cp -p out cache/copy; mv cache/copy out", true),
        (
            "touch -r out cache/time; printf 2 > out; touch -r cache/time out",
            true,
        ),
    ] {
        let project = running(script, &json!({ "/outputs": ["out"] }));
        project.write("out", "1").after(RUN);
        assert_eq!(
            project.json(RECEIPT)["outputs"][0]["written"],
            is_written,
            "{script}"
        );
    }
}
