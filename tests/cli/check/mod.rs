//! Task version 2: `init`, `start`, `run` and `check`.

mod changes;
mod data;
mod file;
mod formats;
mod init;
mod junit;
mod limits;
mod messages;
mod properties;
mod races;
mod records;
mod run;
mod saved;
mod task;

use serde_json::{Value, json};

use crate::support::Project;

pub const CHECK: &str = "handoff check --format json";

/// Types the line that `check` gives for a run that is missing.
pub const RUN_AS_TOLD: &str = r#"eval "$(handoff check | sed -n 's/.*run it: //p')""#;

impl Project {
    /// A project whose `handoff.yaml` has these criteria, and ignores `cache/`.
    pub fn with_criteria(criteria: Value) -> Self {
        let project = Self::new();
        project.set_criteria(criteria);
        project
    }

    pub fn set_criteria(&self, criteria: Value) -> &Self {
        self.put(
            "handoff.yaml",
            &json!({ "schemaVersion": 2, "taskId": "t", "criteria": criteria, "ignore": ["cache/"] }),
        )
    }

    /// Runs a script that must succeed.
    #[track_caller]
    pub fn after(&self, script: &str) -> &Self {
        self.sh(&format!("set -e; {script}")).exits(0);
        self
    }

    /// What `check` finds, as [`findings`] gives it.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let ran = self.sh(CHECK);
        let report = ran.json();
        let statuses = ["completed", "failed", "blocked", "pending"];
        assert_eq!(
            report["status"],
            statuses[ran.code.unwrap() as usize],
            "{report}"
        );
        let found = findings(&report);
        assert_eq!(
            found.is_empty(),
            report["status"] == "completed",
            "{report}"
        );
        found
    }
}

/// Each error's and finding's code, then its path if it has one.
pub fn findings(report: &Value) -> Vec<String> {
    let of_criteria = report["criteria"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|row| row["findings"].as_array().unwrap());
    let all = report["errors"]
        .as_array()
        .unwrap()
        .iter()
        .chain(of_criteria);
    all.map(
        |finding| match (finding["code"].as_str().unwrap(), finding["path"].as_str()) {
            (code, Some(path)) => format!("{code} {path}"),
            (code, None) => code.to_owned(),
        },
    )
    .collect()
}
