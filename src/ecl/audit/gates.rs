//! Checks one envelope against the gates that need no other envelope.
//!
//! The gates about an envelope's shape are not here. They are `x-gate` annotations in its schema.

use std::collections::HashMap;
use std::ffi::OsStr;

use super::message::ThreadMessage;
use super::search::EnvelopeDirectory;
use super::{Audit, AuditedEnvelope, GateFinding, Severity, payload};
use crate::diagnostic::{Fault, Label};
use crate::document::{Outline, Syntax};
use crate::ecl::claims::Claims;
use crate::ecl::contracts::Breach;
use crate::ecl::integrity::Condition;
use crate::ecl::sidecar::Sidecar;
use crate::ecl::{signature, strict};
use crate::os::fs::{self, Dir, Sha256};
use crate::wire::common::Gate;
use crate::wire::envelope::{self, MAX_BYTES_PER_TOKEN, MAX_SUMMARY_TOKENS, at};
use crate::wire::validators::ADVICE;
use crate::wire::{Gates, advice};

/// One envelope can have 50,000 faults, and an audit keeps those of all its envelopes in memory.
const MAX_FINDINGS_PER_GATE: usize = 50;

/// Checks the envelope `name` in `dir`, which is the open directory of `directory`.
pub fn check(
    audit: &Audit,
    project: &Dir,
    directory: &EnvelopeDirectory,
    dir: &Dir,
    name: &OsStr,
) -> AuditedEnvelope {
    let path = directory.path.join(name);
    let Some(sidecar) = Sidecar::read(dir, name) else {
        return AuditedEnvelope::unreadable(path, &fs::Error::Missing, Some(Condition::Unchecked));
    };
    let schema_faults = sidecar.document.faults.iter().cloned();
    let payload = payload::check(audit, project, directory, dir, &sidecar);
    let mut audited = AuditedEnvelope::new(path, Some(Condition::Unchecked), Vec::new());
    audited.digests = payload.digests;
    if !sidecar.document.value.is_object() {
        audited.findings = schema_faults
            .map(|fault| GateFinding::new(Gate::E1, fault))
            .collect();
        return audited;
    }

    let claims = sidecar.claims();
    let mut findings: Vec<_> = schema_faults
        .map(|fault| labelled(&envelope::GATES, fault))
        .collect();
    findings.extend(payload.findings);
    findings.extend(contract_findings(audit, &claims));
    findings.extend(context_findings(&claims));
    if audit.is_strict {
        let missing =
            strict::missing_handles(&sidecar.document.value, audit.contracts.of_claims(&claims));
        findings.extend(
            missing
                .into_iter()
                .map(|fault| GateFinding::new(Gate::X7, fault)),
        );
    }
    if audit.needs_hmac
        && let Some(fault) = claims.lacks_hmac()
    {
        findings.push(GateFinding::new(Gate::I3, fault));
    }
    let mut is_signed = false;
    if let Some(signers) = &audit.signers {
        match signature::fault(signers, dir, &sidecar) {
            None => is_signed = true,
            Some(fault) => {
                findings.push(GateFinding::new(Gate::X4, fault));
                audited.unsigned_sha256 = Some(Sha256::of(&sidecar.bytes).into());
            }
        }
    }
    findings.extend(advice_findings(audit, &sidecar, &claims, is_signed));

    if findings.len() > MAX_FINDINGS_PER_GATE {
        findings = capped(findings);
        // With this digest, a baseline cannot hide a new fault among those that were left out.
        audited.digests.push(Sha256::of(&sidecar.bytes).to_string());
    }
    findings.shrink_to_fit();
    Outline::locate(
        &sidecar.bytes,
        Syntax::Json,
        findings.iter_mut().map(|finding| &mut finding.fault),
    );
    audited.findings = findings;
    audited.payload = Some(payload.condition);
    audited.message = ThreadMessage::of(&sidecar);
    audited
}

/// Gives a schema's fault the gate that the schema names. X-1 is for every rule that has no other.
fn labelled(gates: &Gates, fault: Fault) -> GateFinding {
    GateFinding::new(gates.of(&fault).unwrap_or(Gate::X1), fault)
}

/// Checks what an envelope should have, though it is valid without. A strict audit requires some of
/// it.
fn advice_findings(
    audit: &Audit,
    sidecar: &Sidecar,
    claims: &Claims<'_>,
    is_signed: bool,
) -> Vec<GateFinding> {
    let mut findings = Vec::new();
    for fault in ADVICE.faults(&sidecar.document.value) {
        let mut finding = labelled(&advice::GATES, fault);
        // A checked signature is enough for high trust, and a strict audit checks high trust below.
        if finding.gate == Gate::I5 && (is_signed || audit.is_strict) {
            continue;
        }
        finding.severity = if audit.is_strict && finding.gate.fails_if_strict() {
            Severity::Fail
        } else {
            Severity::Warn
        };
        findings.push(finding);
    }
    if audit.is_strict
        && !is_signed
        && let Some(fault) = strict::unproven_trust(claims, audit.contracts.of_claims(claims))
    {
        findings.push(GateFinding::new(Gate::I5, fault));
    }
    // Advice about a value that is already invalid would report one mistake twice.
    findings.retain(|advice| {
        sidecar
            .document
            .faults
            .iter()
            .all(|fault| fault.pointer != advice.fault.pointer)
    });
    findings
}

fn contract_findings(audit: &Audit, claims: &Claims<'_>) -> Vec<GateFinding> {
    let mut findings = Vec::new();
    for fault in audit.contracts.check(claims) {
        let breach = fault.code;
        let mut finding = GateFinding::new(breach.gate(), fault.code(Label::None));
        if breach == Breach::Edge && claims.to.is_some_and(|to| audit.contracts.may_not_know(to)) {
            finding.severity = Severity::Warn;
        }
        findings.push(finding);
    }
    findings
}

fn context_findings(claims: &Claims<'_>) -> Vec<GateFinding> {
    let mut findings = Vec::new();
    if let Some(fault) = claims.over_own_budget() {
        findings.push(GateFinding::new(Gate::D1, fault));
    }
    let max_bytes = MAX_SUMMARY_TOKENS * MAX_BYTES_PER_TOKEN;
    if let Some(summary) = claims.summary
        && summary.len() as u64 > max_bytes
    {
        let message =
            format!("is longer than {MAX_SUMMARY_TOKENS} tokens, which is {max_bytes} bytes");
        let fault = Fault::new(at::context_delta::SUMMARY, message)
            .found(format!("{} bytes", summary.len()));
        findings.push(GateFinding::new(
            Gate::D3,
            fault.hint("move the detail into the payload"),
        ));
    }
    findings
}

/// Keeps the first findings of each gate, followed by one that says that there are more.
fn capped(findings: Vec<GateFinding>) -> Vec<GateFinding> {
    let mut counts = HashMap::<Gate, usize>::new();
    let mut kept = Vec::new();
    for finding in findings {
        let count = counts.entry(finding.gate).or_default();
        *count += 1;
        if *count <= MAX_FINDINGS_PER_GATE {
            kept.push(finding);
        } else if *count == MAX_FINDINGS_PER_GATE + 1 {
            let fault = Fault::new(
                "",
                format!("has more than {MAX_FINDINGS_PER_GATE} faults under this gate"),
            );
            kept.push(GateFinding {
                fault: fault.hint("`handoff validate` lists more"),
                ..finding
            });
        }
    }
    kept
}
