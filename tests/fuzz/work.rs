//! A copy of the bug-fix example, for the targets that run `check`.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use handoff_verify::check::{CriterionStatus, Report, Status};

pub const TASK: &str = include_str!("../../docs/examples/bug-fix/handoff.yaml");
pub const START: &str = include_str!("../../docs/examples/bug-fix/.handoff/start.json");
pub const RECEIPT: &str = include_str!("../../docs/examples/bug-fix/.handoff/receipts/pytest.json");

static COPY: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let copy = tempfile::tempdir().unwrap();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/examples/bug-fix/.");
    let mut command = std::process::Command::new("cp");
    let status = command.args(["-R", example]).arg(copy.path()).status();
    assert!(status.unwrap().success());
    copy
});

pub fn root() -> &'static Path {
    COPY.path()
}

pub fn write(name: &str, bytes: impl AsRef<[u8]>) {
    fs::write(root().join(name), bytes).unwrap();
}

/// Checks the work, and that the report is consistent, gives its reasons and is safe to print.
pub fn check(task: &[u8]) -> Report {
    let report = handoff_verify::check::Check::new(root(), task).run();
    let mut is_done = report.errors().is_empty() && !report.criteria().is_empty();
    for criterion in report.criteria() {
        let has_passed = criterion.status() == CriterionStatus::Passed;
        assert_eq!(has_passed, criterion.findings().is_empty());
        is_done &= has_passed;
        for finding in criterion.findings() {
            assert!(!finding.message().is_empty() && !finding.help().is_empty());
        }
    }
    assert_eq!(report.status() == Status::Completed, is_done);
    assert!(report.status() != Status::Blocked || !report.errors().is_empty());
    handoff_verify::fuzzing::print(&report);
    report
}
