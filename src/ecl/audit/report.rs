//! The result of an audit.

use schemars::JsonSchema;
use serde::Serialize;

use super::{AuditedEnvelope, GateFinding, Severity};
use crate::diagnostic::sentence;
use crate::wire::common::Gate;

/// The result of an audit. It serialises to what the `audit` command prints as JSON.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct AuditReport {
    /// How many were audited.
    envelopes: usize,
    /// Sorted by path, then by gate.
    results: Vec<GateResult>,
    pub(crate) exit_code: u8,
}

/// One gate that does not hold for one envelope.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct GateResult {
    /// The gate.
    id: Gate,
    status: Severity,
    /// The envelope's path.
    target: String,
    /// The place in the envelope.
    pointer: String,
    reason: String,
    #[serde(skip)]
    help: Option<String>,
}

impl AuditReport {
    /// How many envelopes were audited.
    pub fn envelopes(&self) -> usize {
        self.envelopes
    }

    /// Each gate that failed or warned, sorted by path and then by gate. It is empty if all is
    /// well.
    pub fn results(&self) -> &[GateResult] {
        &self.results
    }

    /// The exit status of `handoff audit`: 2 if a gate failed, else 4 if one warned, else 0.
    pub fn exit_code(&self) -> u8 {
        self.exit_code
    }

    pub(crate) fn new(audited: &[AuditedEnvelope]) -> Self {
        let mut results = Vec::new();
        for envelope in audited {
            for GateFinding {
                gate,
                severity,
                fault,
                ..
            } in &envelope.findings
            {
                results.push(GateResult {
                    id: *gate,
                    status: *severity,
                    target: envelope.path.to_string_lossy().into(),
                    pointer: fault.full_pointer(),
                    reason: sentence::placed_reason(fault),
                    help: fault.hint.clone(),
                });
            }
        }
        let envelopes = audited
            .iter()
            .filter(|envelope| envelope.payload.is_some())
            .count();
        Self {
            envelopes,
            results,
            exit_code: exit_code(audited),
        }
    }
}

impl GateResult {
    /// The gate that does not hold.
    pub fn gate(&self) -> Gate {
        self.id
    }

    /// Whether it failed, or only warned.
    pub fn severity(&self) -> Severity {
        self.status
    }

    /// The envelope's path. The sender chose it, so escape it before showing it.
    pub fn path(&self) -> &str {
        &self.target
    }

    /// The JSON pointer of the place in the envelope. It is empty for the whole file.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// What is wrong there.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// How to fix it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

/// These are the exit codes of ECL's own checker.
pub fn exit_code(audited: &[AuditedEnvelope]) -> u8 {
    match audited.iter().filter_map(AuditedEnvelope::worst).min() {
        Some(Severity::Fail) => 2,
        Some(Severity::Warn) => 4,
        None => 0,
    }
}
