//! A run's `results` and `directory`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use handoff_verify::check::{Check, Run, Start, Status};
use serde_json::{Value, json};

use crate::support::{Project, edited};

pub const RUN: &str = "handoff run -- sh cache/job.sh";

/// The script is ignored, so that a test can change what the command does.
pub fn reporting(fields: &Value) -> Project {
    let run = json!({ "id": "r", "type": "run", "command": ["sh", "cache/job.sh"], "results": { "format": "tap" } });
    Project::with_criteria(json!([edited(run, fields)]))
}

impl Project {
    /// Makes the run with this script.
    pub fn running(&self, script: &str) -> &Self {
        self.write("cache/job.sh", script).sh(RUN);
        self
    }
}

#[test]
fn the_worker_sees_the_output_and_the_receipt_has_each_outcome() {
    let project = reporting(&json!({}));
    let output = "1..2\nok 1 - adds\nok 2 - later # SKIP\n";
    project.write(
        "cache/job.sh",
        format!("printf '{output}'; echo warning >&2"),
    );
    let ran = project.sh(RUN).exits(0);
    assert_eq!((ran.out.as_str(), ran.err.as_str()), (output, "warning\n"));
    assert_eq!(
        project.json(".handoff/receipts/r.json")["tests"],
        json!([{ "suite": "", "name": "adds", "outcome": "passed" }, { "suite": "", "name": "later", "outcome": "skipped" }])
    );
    project.after("handoff validate .handoff/receipts/r.json");
    project
        .sh("handoff check")
        .exits(0)
        .says("r  1 passed, 1 skipped\n");
}

#[test]
fn output_arrives_before_the_command_ends_and_a_process_that_it_leaves_holds_nobody_up() {
    let project = reporting(&json!({}));
    let script = "echo 1..1; read answer; echo ok 1; exec 3<&0; cat <&3 2>&- &";
    let mut command = project.write("cache/job.sh", script).command(RUN);
    let mut run = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, mut first_line) = (run.stdin.take().unwrap(), String::new());
    BufReader::new(run.stdout.as_mut().unwrap())
        .read_line(&mut first_line)
        .unwrap();
    assert_eq!(first_line, "1..1\n");
    std::io::Write::write_all(&mut stdin, b"go on\n").unwrap();
    // `cat` lives until our end of its stdin is closed.
    assert!(run.wait().unwrap().success());
    assert_eq!(project.findings(), [""; 0]);
}

#[test]
fn the_exit_status_and_signals_pass_through_and_a_closed_stdout_costs_no_result() {
    let project = reporting(&json!({}));
    project
        .write("cache/job.sh", "echo 1..1; echo ok 1; exit 7")
        .sh(RUN)
        .exits(7);
    project
        .sh("handoff check")
        .exits(1)
        .says("status 7, and no failed test explains that [run_failed]");
    project
        .write("cache/job.sh", "kill -TERM $PPID; exec sleep 30")
        .sh(&format!("{RUN}; exit $?"))
        .exits(143);
    assert_eq!(project.findings(), ["receipt_missing"]);
    project.write("cache/job.sh", "echo 1..20000; seq -f 'ok %g' 20000");
    project
        .sh(&format!("{RUN} | head -1; handoff check"))
        .exits(0)
        .says("20000 passed");
}

#[test]
fn results_that_cannot_be_used_fail_the_run_with_their_cause() {
    let report = "echo '<testsuite><testcase name=\"a\"/></testsuite>' >";
    for (path, script, cause) in [
        (".handoff/reports/j.xml", "true", "were not written"),
        (".handoff/reports/j.xml", "touch $TO", "were cut short"),
        ("out/j.xml", "chmod a+r $TO", "are left from an earlier run"),
        ("out/j.xml", "rm $TO", "were not written"),
        (
            "out/j.xml",
            "echo '<testsuite><testcase' > $TO",
            "were cut short",
        ),
        (
            "out/j.xml",
            "echo 5 passed > $TO",
            "are not in the task's `format`",
        ),
        (
            "out/j.xml",
            "echo '<testsuite/>' > $TO",
            "have no test that ran",
        ),
        (
            "out/j.xml",
            "echo '<testsuite><testcase name=\"a\"><skipped/></testcase></testsuite>' > $TO",
            "have no test that ran",
        ),
        (
            "out/j.xml",
            "mv $TO out/other; ln -s other $TO",
            "cannot be read as a regular file",
        ),
    ] {
        let project = reporting(
            &json!({ "/results": { "format": "junit", "path": path }, "/outputs": ["out"] }),
        );
        project
            .write("out/kept", "")
            .running(&format!("{report} {path}"));
        assert_eq!(project.findings(), [""; 0]);
        let message = format!("the results in `{path}` {cause}");
        project
            .write("cache/job.sh", format!("TO={path}; {script}"))
            .sh(RUN)
            .exits(0)
            .says(&message);
        project
            .sh("handoff check")
            .exits(1)
            .says(&format!("{message} [run_failed]"));
    }
}

#[test]
fn of_a_directory_only_the_reports_that_the_run_wrote_are_read() {
    let project = reporting(
        &json!({ "/results": { "format": "junit", "path": "out" }, "/outputs": ["out"] }),
    );
    project
        .write("out/old.xml", "<testsuite><testcase name='old'><failure/></testcase></testsuite>")
        .running("for n in a b; do echo \"<testsuite><testcase name='$n'/></testsuite>\" > out/$n.xml; done; echo '<c/>' > out/c.xml")
        .sh("handoff check")
        .exits(0)
        .says("2 passed");
}

#[test]
fn a_failure_counts_whatever_the_exit_status_and_its_name_stays_text() {
    let project = reporting(&json!({}));
    project.running(r"printf '1..1\nnot ok 1 - ::error::\a<b>##[x]\n'");
    assert_eq!(project.findings(), ["tests_failed"]);
    let ran = project.sh("for format in human github markdown; do handoff check --format $format; done; cat .handoff/receipts/*");
    ran.says("\\u0007")
        .never_says("\x07")
        .never_says("##[")
        .never_says("\n::error::<");
}

#[test]
fn results_must_lie_where_only_their_run_writes() {
    let run = |id: &str, path: &str| json!({ "id": id, "type": "run", "command": [id], "results": { "format": "tap", "path": path } });
    for (criteria, reason) in [
        (
            json!([run("a", "a.tap")]),
            "nor within this run's `outputs`",
        ),
        (
            json!([run("a", ".handoff/receipts/a.json")]),
            "must not be in `.git` or `.handoff`",
        ),
        (
            json!([run("a", ".handoff/reports/../start.json")]),
            "must name something in `.handoff/reports/`",
        ),
        (
            json!([run("a", ".handoff/reports/")]),
            "must name something in `.handoff/reports/`",
        ),
        (
            json!([
                run("a", ".handoff/reports/x"),
                run("b", ".handoff/reports/x/y")
            ]),
            "overlaps",
        ),
    ] {
        Project::with_criteria(criteria)
            .sh("handoff check")
            .exits(2)
            .says(reason);
    }
}

fn in_two_directories() -> Project {
    let run = |id: &str| json!({ "id": id, "type": "run", "directory": id, "command": ["cat", "r.tap"], "results": { "format": "tap" } });
    let project = Project::with_criteria(json!([run("api"), run("web")]));
    project
        .write("api/r.tap", "1..1\nok 1 a\n")
        .write("web/r.tap", "1..2\nok 1 a\nok 2 b\n");
    project
}

#[test]
fn two_runs_may_share_a_command_in_different_directories() {
    let project = in_two_directories();
    project
        .sh("handoff run -- cat r.tap")
        .exits(125)
        .says("several")
        .says("handoff run --id web -- cat r.tap");
    project
        .sh("handoff run --id other -- cat r.tap")
        .exits(125)
        .says("no `run` criterion `other`");
    project
        .after(super::RUN_AS_TOLD)
        .sh("handoff check")
        .exits(0)
        .says("api  1 passed")
        .says("web  2 passed");
    project.after("mv web elsewhere; ln -s elsewhere web");
    project
        .sh("handoff run --id web -- cat r.tap")
        .exits(125)
        .says("the `directory` of `web`");
    assert!(project.has(".handoff/receipts/web.json"));
    project.edit(
        "handoff.yaml",
        &json!({ "/criteria/1/directory": "./api/" }),
    );
    project
        .sh("handoff check")
        .exits(2)
        .says("repeats the command");
}

#[test]
fn the_library_starts_and_runs_on_several_threads_and_refuses_another_command() {
    let project = in_two_directories();
    let (root, task) = (&project.root, project.read("handoff.yaml").into_bytes());
    let start = Start::new(root, &task);
    assert_eq!(start.write().unwrap().files(), 3);
    assert_eq!(
        start.write().unwrap_err().kind(),
        handoff_verify::ErrorKind::AlreadyExists
    );
    assert!(start.replace(true).write().unwrap().warnings().is_empty());

    let run = |id: &str, file: &str| {
        let mut command = Command::new("cat");
        command.arg(file);
        Run::new(root, &task)
            .id(id)
            .run_with_output(command, &mut Vec::new(), &mut Vec::new())
    };
    assert!(run("api", "other.tap").is_err());
    std::thread::scope(|scope| {
        for id in ["api", "web"] {
            scope.spawn(move || assert_eq!(run(id, "r.tap").unwrap().exit_code(), 0));
        }
    });
    assert_eq!(Check::new(root, &task).run().status(), Status::Completed);
    project.sh("handoff check").exits(0);
}
