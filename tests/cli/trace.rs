//! The trace: whole lines, in its own place, and nothing lost.

use std::time::{Duration, SystemTime};

use handoff_verify::ecl::Receiver;
use serde_json::Value;

use crate::support::{PAYLOAD, Project, TRACE};

const WARN: &str = "handoff incoming scout-report.md";

#[test]
fn a_line_has_its_keys_in_order_and_the_time_that_was_passed_in() {
    let project = Project::hand_off();
    let receiver = Receiver::named("apivr@9.0.0")
        .unwrap()
        .trace_under(&project.root);
    let now = SystemTime::UNIX_EPOCH + Duration::from_secs(86_461);
    receiver
        .verify(&project.write(PAYLOAD, "changed").root.join(PAYLOAD), now)
        .unwrap();
    let line = concat!(
        r#"{"ts":"1970-01-02T00:01:01Z","event":"verify_fail","message_id":"019b7a10-5c2e-7d41-9a30-6f1e2b8c4d01","#,
        r#""thread_id":"019b7a10-5c2e-7d41-9a30-6f1e2b8c4d00","from":"atlas@1.5.0","to":"apivr@9.0.0","#,
        r#""performative":"PROPOSE","integrity_method":"sha256","verify_failure_code":"INTEGRITY_MISMATCH"}"#,
    );
    assert_eq!(project.read(TRACE), format!("{line}\n"));
}

#[test]
fn flags_move_the_trace_or_leave_it_out() {
    let project = Project::hand_off();
    project
        .sh(&format!(
            "{WARN} --no-trace && mkdir p && {WARN} --project-root p"
        ))
        .exits(0)
        .is_silent();
    assert!(!project.has(".eidolons"));
    assert_eq!(project.json(&format!("p/{TRACE}"))["event"], "verify_pass");
}

#[test]
fn sixteen_processes_append_whole_lines_to_one_new_thread() {
    let project = Project::hand_off();
    let hundred = format!("{PAYLOAD} ").repeat(100);
    project
        .sh(&format!(
            "for _ in {{1..16}}; do handoff incoming --block {hundred} & done; wait"
        ))
        .is_silent();
    let trace = project.read(TRACE);
    let whole = trace.lines().filter(|line| {
        line.parse::<Value>()
            .is_ok_and(|event| event["event"] == "verify_pass")
    });
    assert_eq!((whole.count(), trace.lines().count()), (1600, 1600));
}

#[test]
fn a_torn_last_line_is_kept_and_ended() {
    let project = Project::hand_off();
    project
        .write(TRACE, "{\"torn")
        .sh(WARN)
        .exits(0)
        .is_silent();
    let trace = project.read(TRACE);
    assert!(
        trace.starts_with("{\"torn\n{\"ts\"") && trace.lines().count() == 2,
        "{trace}"
    );
}

#[test]
fn a_write_that_is_cut_short_leaves_the_file_as_it_was() {
    // The limit is 1,024 bytes: the first write is cut, and the second cannot start.
    for length in [1000, 1024] {
        let project = Project::hand_off();
        let before = "x".repeat(length - 1) + "\n";
        project
            .write(TRACE, &before)
            .sh(&format!("ulimit -f 1; {WARN}"))
            .exits(0)
            .says("WARN: the trace was not written");
        project
            .sh(&format!("ulimit -f 1; {WARN} --block"))
            .exits(3)
            .says("trace");
        assert_eq!(project.read(TRACE), before);
    }
}

#[test]
fn no_link_or_fifo_is_written_through() {
    for (trap, cause) in [
        ("ln -s elsewhere .eidolons", "symlink"),
        (
            "mkdir .eidolons; ln -s ../elsewhere .eidolons/.trace",
            "symlink",
        ),
        (
            "mkdir -p .eidolons/.trace; ln -s ../../elsewhere/file $T",
            "symlink",
        ),
        (
            "mkdir -p .eidolons/.trace; ln elsewhere/file $T",
            "hard link",
        ),
        ("mkdir -p .eidolons/.trace; mkfifo $T", "not a regular file"),
    ] {
        let project = Project::hand_off();
        project
            .write("elsewhere/file", "kept")
            .sh(&format!("T={TRACE}; {trap}; {WARN} --block"))
            .exits(3)
            .says(cause);
        assert_eq!(
            project.sh("ls -A elsewhere; cat elsewhere/file").out,
            "file\nkept"
        );
    }
}
