//! Any bytes as a receipt and as a start record, through to the report.
#![no_main]

use handoff_fuzz::{RECEIPT, START, TASK, check, write};
use handoff_verify::check::Status;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|record: &[u8]| {
    handoff_verify::fuzzing::record(record);

    write(".handoff/start.json", record);
    write(".handoff/receipts/pytest.json", RECEIPT);
    check(TASK.as_bytes());

    write(".handoff/start.json", START);
    write(".handoff/receipts/pytest.json", record);
    if check(TASK.as_bytes()).status() == Status::Completed {
        // Only a receipt that says what the true one says may pass.
        let text = str::from_utf8(record).unwrap();
        let passed: Value = text.trim_start_matches('\u{feff}').parse().unwrap();
        let truth: Value = RECEIPT.parse().unwrap();
        for field in ["/kind", "/taskId", "/run/criterion", "/run/command"] {
            assert_eq!(passed.pointer(field), truth.pointer(field));
        }
        assert_eq!(passed["run"]["exitCode"].as_f64(), Some(0.0));
        for list in ["entries", "outputs"] {
            let listed = passed[list].to_string().to_lowercase();
            for entry in truth[list].as_array().unwrap() {
                assert!(listed.contains(entry["sha256"].as_str().unwrap()));
            }
        }
    }
});
