//! Any bytes as an envelope, through to the trace line.
#![no_main]

use std::fs;
use std::sync::LazyLock;
use std::time::SystemTime;

use handoff_verify::ecl::{Outcome, Receiver};

static PROJECT: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let project = tempfile::tempdir().unwrap();
    let payload = include_bytes!("../../../docs/examples/hand-off/scout-report.md");
    fs::write(project.path().join("scout-report.md"), payload).unwrap();
    project
});

libfuzzer_sys::fuzz_target!(|envelope: &[u8]| {
    let root = PROJECT.path();
    fs::write(root.join("scout-report.envelope.json"), envelope).unwrap();
    let receiver = Receiver::any().key(b"key").trace_under(root);
    let verdict = receiver
        .verify(&root.join("scout-report.md"), SystemTime::now())
        .unwrap();
    assert!(verdict.outcome() != Outcome::Skipped && verdict.trace_error().is_none());
    assert!(verdict.outcome() == Outcome::Pass || verdict.causes().count() > 0);
    assert!(
        verdict
            .causes()
            .all(|(_, message)| !message.contains(char::is_control))
    );

    let traces: Vec<_> = fs::read_dir(root.join(".eidolons/.trace"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let [trace] = &traces[..] else {
        panic!("{traces:?}")
    };
    let text = fs::read_to_string(trace).unwrap();
    let line = text.strip_suffix('\n').unwrap();
    assert!(line.bytes().all(|byte| byte.is_ascii_graphic()));
    let event: serde_json::Value = line.parse().unwrap();
    assert_eq!(
        event["event"] == "verify_pass",
        verdict.outcome() == Outcome::Pass
    );
    fs::remove_file(trace).unwrap();
});
