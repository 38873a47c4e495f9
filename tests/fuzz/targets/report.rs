//! Any bytes as a task, through to the report.
#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use handoff_verify::delivery::{Status, verify};

static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../docs/examples/delivery")
        .canonicalize()
        .unwrap()
});

libfuzzer_sys::fuzz_target!(|task: &[u8]| {
    let report = verify(&ROOT, task);
    let json = serde_json::json!(report);
    let actions = json["handoff"]["nextActions"].as_array().unwrap();
    assert!(
        !actions.is_empty()
            && actions
                .iter()
                .all(|action| !action.as_str().unwrap().contains(char::is_control))
    );
    if report.status() == Status::Completed {
        let intact = |artifact: &serde_json::Value| {
            artifact["sha256"] == artifact["actualSha256"]
                && artifact["bytes"] == artifact["actualBytes"]
        };
        assert!(
            json["artifactRefs"].as_array().unwrap().iter().all(intact)
                && report.failures().count() == 0
        );
    }
});
