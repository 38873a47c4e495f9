//! When the machine lets a command down, it ends with a message, and with no false pass.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;

use crate::support::{
    BINARY, ENVELOPE, PAYLOAD, Project, Ran, SEAL, TRACE, VERIFY, artifact, equals, task,
};

#[test]
fn a_stdout_that_takes_nothing_is_never_a_pass() {
    let project = Project::delivery();
    project
        .sh("cp \"$CHECKOUT\"/docs/examples/hand-off/* .")
        .exits(0);
    for (script, exit) in [
        (VERIFY, 2),
        ("handoff task --artifact-root out --task-id t", 2),
        ("handoff incoming --format json scout-report.md", 2),
        ("handoff validate task.json", 2),
        ("handoff check --task task.json", 2),
        ("handoff schema show task", 2),
        ("handoff audit .", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let read_only = File::open(project.root.join("task.json")).map(Stdio::from);
        let full = File::options()
            .write(true)
            .open("/dev/full")
            .map(Stdio::from);
        for stdout in [Ok(writer.into()), read_only, full].into_iter().flatten() {
            // A child that another test is starting may hold the pipe's reader for an instant.
            Ran::of(
                script,
                project
                    .command(&format!("sleep 0.05; {script}"))
                    .stdout(stdout),
            )
            .exits(exit)
            .says("cannot write to stdout");
        }
    }
}

/// Runs as someone whom permissions bind, which root is not.
pub fn unprivileged(project: &Project, script: &str) -> Ran {
    let mut command = project.command(&format!("PATH=$PWD/bin:$PATH; {script}"));
    if project.root.metadata().unwrap().uid() == 0 {
        command.uid(65534).gid(65534);
    }
    Ran::of(script, &mut command)
}

#[test]
fn permissions_are_named_and_a_read_only_project_loses_nothing() {
    let project = Project::delivery();
    project
        .sh(&format!(
            "cp \"$CHECKOUT\"/docs/examples/hand-off/* .; mkdir bin; cp '{BINARY}' bin; chmod -R \
             a=rX .; chmod 111 out"
        ))
        .exits(0);
    let before = project.read(ENVELOPE);
    unprivileged(&project, VERIFY).exits(0);
    unprivileged(&project, "handoff incoming scout-report.md")
        .exits(0)
        .says("trace")
        .says("permission denied");
    unprivileged(&project, "handoff incoming scout-report.md --block").exits(3);
    unprivileged(&project, &format!("{SEAL} --force {PAYLOAD}")).refuses("cannot be written");
    unprivileged(&project, "handoff audit .")
        .exits(2)
        .says("out: cannot be opened: permission denied")
        .says("1 intact");
    project.sh("chmod 0 orders.csv").exits(0);
    unprivileged(&project, VERIFY)
        .exits(1)
        .says("artifact_unreadable");
    assert_eq!(project.read(ENVELOPE), before);
    project.sh("chmod 700 out; chmod -R u+w .").exits(0);
}

#[test]
fn an_unreadable_artifact_leaves_its_room_to_the_others() {
    let project = Project::new();
    let zeros = vec![0; 8 << 20];
    let mut artifacts = vec![artifact("locked", "locked", "")];
    for name in ["a", "b", "c", "d"] {
        project.write(name, &zeros);
        artifacts.push(artifact(name, name, &zeros));
    }
    let intact =
        json!({ "id": "i", "description": "d", "type": "artifact_integrity", "artifactId": "d" });
    project
        .write("locked", &zeros)
        .put("task.json", &task(artifacts, vec![intact]));
    project
        .sh(&format!(
            "mkdir bin; cp '{BINARY}' bin; chmod -R a+rX .; chmod 0 locked"
        ))
        .exits(0);
    let report = unprivileged(&project, VERIFY).exits(1).json();
    assert_eq!(
        report["failures"],
        json!([{ "target": "locked", "code": "artifact_unreadable" }])
    );
}

#[test]
fn a_file_that_is_rewritten_keeps_its_owner_and_mode() {
    let project = Project::delivery();
    project
        .sh("cp \"$CHECKOUT\"/docs/examples/hand-off/* .; handoff audit --write-baseline b.json .")
        .exits(0);
    for (name, rewrite) in [
        (
            ENVELOPE,
            "echo >> scout-report.md; handoff seal --refresh scout-report.md".to_owned(),
        ),
        (ENVELOPE, format!("{SEAL} --force {PAYLOAD}")),
        (
            "task.json",
            "echo >> orders.csv; handoff task --artifact-root . --refresh task.json".into(),
        ),
        ("b.json", "handoff audit --write-baseline b.json .".into()),
    ] {
        // Only root can give a file away, and only root could take one by rewriting it.
        project
            .sh(&format!("chown 1234:5678 {name}; chmod 640 {name}"))
            .exits(0);
        let before = project.root.join(name).metadata().unwrap();
        project.sh(&rewrite).exits(0);
        let after = project.root.join(name).metadata().unwrap();
        assert_ne!(after.ino(), before.ino(), "{rewrite}");
        assert_eq!(
            (after.uid(), after.gid(), after.mode()),
            (before.uid(), before.gid(), before.mode()),
            "{rewrite}"
        );
    }
}

#[test]
fn a_lock_that_is_never_released_ends_in_a_warning() {
    let project = Project::hand_off();
    let holder = File::open(project.write(TRACE, "kept\n").root.join(TRACE)).unwrap();
    holder.lock().unwrap();
    project
        .sh("handoff incoming --block scout-report.md")
        .exits(3)
        .says("trace")
        .says("is locked");
    assert_eq!(project.read(TRACE), "kept\n");
}

#[test]
fn few_descriptors_and_no_threads_are_enough() {
    let project = Project::new();
    let bytes = format!("[{}1]", " ".repeat(64 << 10));
    let path = |number| format!("d{number}/{}a.json", "deep/".repeat(20));
    let artifacts = (0..64).map(|number| {
        project.write(&path(number), &bytes);
        artifact(&format!("a{number}"), &path(number), &bytes)
    });
    project.put(
        "task.json",
        &task(
            artifacts.collect(),
            vec![equals("c", "a63", "/0", json!(1))],
        ),
    );
    project.sh(&format!("ulimit -n 256; {VERIFY}")).exits(0);
    project
        .sh(&format!("ulimit -n 32; {VERIFY}"))
        .exits(2)
        .says("local_read_failed");
    // No thread can get a stack this large.
    project
        .sh(&format!("RUST_MIN_STACK=1000000000000000 {VERIFY}"))
        .exits(0);
}

#[test]
fn a_kill_during_seal_leaves_the_old_envelope_or_the_new_one() {
    let project = Project::hand_off();
    project.write(TRACE, "");
    let first_id = project.json(ENVELOPE)["message_id"].clone();
    // The kills come later and later, until they have spanned a whole run.
    for round in 0.. {
        if round >= 60 && project.json(ENVELOPE)["message_id"] != first_id {
            break;
        }
        assert!(round < 600, "no run of `seal` wrote an envelope");
        let mut seal = Command::new(BINARY);
        seal.args(SEAL.split(' ').skip(1))
            .args([PAYLOAD, "--force", "--reply-to", ENVELOPE]);
        let mut child = seal
            .current_dir(&project.root)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_micros(round * 200));
        child.kill().unwrap();
        child.wait().unwrap();
        project
            .sh("handoff incoming --block --require-envelope --no-trace scout-report.md")
            .exits(0);
    }
    let trace = project.read(TRACE);
    assert!(
        trace
            .lines()
            .all(|line| line.parse::<serde_json::Value>().is_ok())
    );
    assert!(
        trace.contains(project.json(ENVELOPE)["message_id"].as_str().unwrap()),
        "{trace}"
    );
}
