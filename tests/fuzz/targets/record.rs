//! Any bytes as a receipt and as a start record, through to the report.
#![no_main]

use handoff_fuzz::{RECEIPT, START, TASK, check, write};
use handoff_verify::check::Status;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|record: &[u8]| {
    handoff_verify::fuzzing::record(record);
    // A check takes far longer, and has little to add about what is not JSON.
    let text = String::from_utf8_lossy(record);
    let Ok(given) = text.trim_start_matches('\u{feff}').parse::<Value>() else {
        return;
    };

    write(".handoff/start.json", record);
    write(".handoff/receipts/pytest.json", RECEIPT);
    check(TASK.as_bytes());

    write(".handoff/start.json", START);
    write(".handoff/receipts/pytest.json", record);
    if check(TASK.as_bytes()).status() == Status::Completed {
        // Only a receipt that says what the true one says may pass.
        let truth: Value = RECEIPT.parse().unwrap();
        for field in ["/kind", "/taskId", "/run/criterion", "/run/command"] {
            assert_eq!(given.pointer(field), truth.pointer(field));
        }
        assert_eq!(given["run"]["exitCode"].as_f64(), Some(0.0));
        for list in ["entries", "outputs"] {
            let listed = given[list].to_string().to_lowercase();
            for entry in truth[list].as_array().unwrap() {
                assert!(listed.contains(entry["sha256"].as_str().unwrap()));
            }
        }
    }
});
