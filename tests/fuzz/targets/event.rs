//! Host events, one a line, each to the read hook and to the gate.
#![no_main]

use std::fs;

use handoff_fuzz::{root, write};

const PAYLOAD: &[u8] = b"Not what was sealed.";
const ENVELOPE: &str = include_str!("../../../docs/examples/hand-off/scout-report.envelope.json");

libfuzzer_sys::fuzz_target!(|events: &[u8]| {
    // These are outside what the task allows, so the work is never done.
    write("scout-report.md", PAYLOAD);
    write("scout-report.envelope.json", ENVELOPE);
    // An event's paths may be relative, and so is that of the fuzzer's corpus.
    let fuzzer_folder = std::env::current_dir().unwrap();
    std::env::set_current_dir(root()).unwrap();
    let outer = tempfile::tempdir().unwrap();
    let state = outer.path().join("state");
    for event in events.split(|byte| *byte == b'\n').take(6) {
        handoff_verify::fuzzing::event(event, root(), &state);
    }
    std::env::set_current_dir(fuzzer_folder).unwrap();
    // No session's id leads out of the gate's directory.
    for (folder, only) in [(outer.path(), "state"), (&state, "handoff")] {
        for entry in fs::read_dir(folder).into_iter().flatten() {
            assert_eq!(entry.unwrap().file_name(), only);
        }
    }
});
