//! What an audit found out about one envelope.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::message::ThreadMessage;
use crate::diagnostic::{Fault, Label};
use crate::ecl::integrity::Condition;
use crate::os::fs::{self, Sha256};
use crate::wire::common::Gate;

/// How serious it is that a gate does not hold. Sorting puts the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The hand-off is not acceptable.
    Fail,
    /// The hand-off is acceptable, but should be corrected.
    Warn,
}

/// A fault, and the gate that it breaks.
#[derive(Clone, Debug)]
pub struct GateFinding {
    pub gate: Gate,
    pub severity: Severity,
    pub fault: Fault,
    /// Whether the finding is that a file no longer matches its digest.
    pub is_change: bool,
}

impl GateFinding {
    /// The list of gates in `common.schema.json` gives the severity.
    pub(super) fn new(gate: Gate, fault: Fault) -> Self {
        let severity = if gate.only_warns() {
            Severity::Warn
        } else {
            Severity::Fail
        };
        // All the findings of an audit are in memory at once, so each keeps only what is reported.
        let fault = Fault {
            code: Label::None,
            rule: None,
            ..fault
        };
        Self {
            gate,
            severity,
            fault,
            is_change: false,
        }
    }
}

/// One envelope, or one directory that could not be listed.
#[derive(Debug)]
pub struct AuditedEnvelope {
    pub path: PathBuf,
    /// It is None for a directory.
    pub payload: Option<Condition>,
    /// They are sorted by gate.
    pub findings: Vec<GateFinding>,
    /// The actual digests of the files that the findings are about. A baseline stores them.
    pub(super) digests: Vec<String>,
    /// The envelope's own digest if its signature failed, since that finding depends on its every
    /// byte.
    pub(super) unsigned_sha256: Option<Box<Sha256>>,
    pub(super) message: Option<ThreadMessage>,
}

impl AuditedEnvelope {
    pub(super) fn new(
        path: PathBuf,
        payload: Option<Condition>,
        findings: Vec<GateFinding>,
    ) -> Self {
        Self {
            path,
            payload,
            findings,
            digests: Vec::new(),
            unsigned_sha256: None,
            message: None,
        }
    }

    pub(super) fn unreadable(path: PathBuf, error: &fs::Error, payload: Option<Condition>) -> Self {
        let fault = Fault::from(error);
        Self::new(path, payload, vec![GateFinding::new(Gate::E1, fault)])
    }

    /// Returns the severity of its worst finding, or None if it has no finding.
    pub fn worst(&self) -> Option<Severity> {
        self.findings.iter().map(|finding| finding.severity).min()
    }
}
