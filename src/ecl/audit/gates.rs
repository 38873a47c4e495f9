//! The gates that one envelope passes by itself. Those about shape are labels on schema faults.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::search::EnvelopeFolder;
use super::threads::ThreadMessage;
use super::{Audit, AuditedEnvelope, Condition, payload};
use crate::ecl::claims::Claims;
use crate::ecl::contracts::Breach;
use crate::ecl::sidecar::Sidecar;
use crate::ecl::{signature, strict};
use crate::fs::{self, Dir, Sha256};
use crate::json::{Fault, Label, Outline, Syntax};
use crate::wire::common::Gate;
use crate::wire::envelope::{MAX_BYTES_PER_TOKEN, MAX_SUMMARY_TOKENS};
use crate::wire::validators::ADVICE;
use crate::wire::{Gates, advice, envelope};

/// One envelope can have 50,000 faults, and an audit holds those of all.
const MAX_FINDINGS_PER_GATE: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Fail,
    Warn,
}

#[derive(Clone, Debug)]
pub struct GateFinding {
    pub gate: Gate,
    pub severity: Severity,
    pub fault: Fault,
    /// Whether the finding is that a file no longer matches.
    pub changed: bool,
}

impl GateFinding {
    fn new(severity: Severity, gate: Gate, fault: Fault) -> Self {
        // An audit holds every finding at once, so each keeps only what is reported.
        let fault = Fault { code: Label::None, rule: None, ..fault };
        Self { gate, severity, fault, changed: false }
    }

    pub(super) fn fail(gate: Gate, fault: Fault) -> Self {
        Self::new(Severity::Fail, gate, fault)
    }

    pub(super) fn warn(gate: Gate, fault: Fault) -> Self {
        Self::new(Severity::Warn, gate, fault)
    }

    /// X-1 is the gate of every rule that has no other.
    fn by_schema(severity: Severity, gates: &Gates, fault: Fault) -> Self {
        Self::new(severity, gates.of(&fault).unwrap_or(Gate::X1), fault)
    }
}

impl AuditedEnvelope {
    pub(super) fn unreadable(path: PathBuf, error: &fs::Error, payload: Option<Condition>) -> Self {
        let fault = Fault::new("", error.to_string()).hint(error.remedy());
        Self {
            path,
            payload,
            findings: vec![GateFinding::fail(Gate::E1, fault)],
            digests: Vec::new(),
            unsigned_sha256: None,
            message: None,
        }
    }
}

impl Audit {
    pub(super) fn envelope(
        &self,
        project: &Dir,
        folder: &EnvelopeFolder,
        dir: &Dir,
        name: &OsStr,
    ) -> AuditedEnvelope {
        let path = folder.path.join(name);
        let Some(sidecar) = Sidecar::read(dir, name) else {
            return AuditedEnvelope::unreadable(path, &fs::Error::Missing, Some(Condition::Unchecked));
        };
        let faults = sidecar.parts.faults.iter().cloned();
        let mut payload = payload::check(self, project, folder, dir, &sidecar);
        if !sidecar.parts.value.is_object() {
            let findings = faults.map(|fault| GateFinding::fail(Gate::E1, fault)).collect();
            return AuditedEnvelope {
                path,
                payload: Some(Condition::Unchecked),
                findings,
                digests: payload.digests,
                unsigned_sha256: None,
                message: None,
            };
        }
        let claims = sidecar.claims();
        let structural = faults.map(|fault| GateFinding::by_schema(Severity::Fail, &envelope::GATES, fault));
        let mut findings: Vec<_> = structural.chain(payload.findings).collect();
        findings.extend(self.contract(&claims).chain(context(&claims)));
        if self.needs_hmac {
            findings.extend(claims.lacks_hmac().map(|fault| GateFinding::fail(Gate::I3, fault)));
        }
        let (mut is_signed, mut unsigned_sha256) = (false, None);
        if let Some(signers) = &self.signers {
            match signature::fault(signers, dir, &sidecar) {
                None => is_signed = true,
                Some(fault) => {
                    findings.push(GateFinding::fail(Gate::X4, fault));
                    unsigned_sha256 = Some(Sha256::of(&sidecar.bytes).into());
                }
            }
        }
        findings.extend(self.advice(&sidecar, &claims, is_signed));
        if findings.len() > MAX_FINDINGS_PER_GATE {
            findings = capped(findings);
            // So that a baseline cannot hide a new fault among those left out.
            payload.digests.push(Sha256::of(&sidecar.bytes).to_string());
        }
        findings.shrink_to_fit();
        Outline::locate(&sidecar.bytes, Syntax::Json, findings.iter_mut().map(|finding| &mut finding.fault));
        let message = ThreadMessage::of(&sidecar);
        AuditedEnvelope {
            path,
            payload: Some(payload.condition),
            findings,
            digests: payload.digests,
            unsigned_sha256,
            message,
        }
    }

    /// What a valid envelope should have. A strict audit demands some of it.
    fn advice(&self, sidecar: &Sidecar, claims: &Claims<'_>, is_signed: bool) -> Vec<GateFinding> {
        let mut findings = Vec::new();
        for fault in ADVICE.faults(&sidecar.parts.value) {
            let mut finding = GateFinding::by_schema(Severity::Warn, &advice::GATES, fault);
            match finding.gate {
                // A checked signature will do for high trust, and a strict audit judges that below.
                Gate::I5 if is_signed || self.is_strict => continue,
                Gate::X3 if self.is_strict => finding.severity = Severity::Fail,
                _ => {}
            }
            findings.push(finding);
        }
        if self.is_strict && !is_signed {
            let unproven = strict::unproven_trust(claims, self.contracts.of_claims(claims));
            findings.extend(unproven.map(|fault| GateFinding::fail(Gate::I5, fault)));
        }
        // Advice about a value that is already at fault would report one fault twice.
        findings
            .retain(|advice| sidecar.parts.faults.iter().all(|fault| fault.pointer != advice.fault.pointer));
        findings
    }

    fn contract(&self, claims: &Claims<'_>) -> impl Iterator<Item = GateFinding> {
        let may_not_know = claims.to.is_some_and(|to| self.contracts.may_not_know(to));
        self.contracts.check(claims).into_iter().map(move |fault| {
            let breach = fault.code;
            let only_warns = breach == Breach::Origin || breach == Breach::Edge && may_not_know;
            let severity = if only_warns { Severity::Warn } else { Severity::Fail };
            GateFinding::new(severity, breach.gate(), fault.code(Label::None))
        })
    }
}

fn context(claims: &Claims<'_>) -> impl Iterator<Item = GateFinding> {
    let most = MAX_SUMMARY_TOKENS * MAX_BYTES_PER_TOKEN;
    let long = claims.summary.filter(|summary| summary.len() as u64 > most).map(|summary| {
        let message = format!("is longer than {MAX_SUMMARY_TOKENS} tokens, which is {most} bytes");
        let fault = Fault::new("/context_delta/summary", message).found(format!("{} bytes", summary.len()));
        GateFinding::warn(Gate::D3, fault.hint("move the detail into the payload"))
    });
    claims.over_own_budget().map(|fault| GateFinding::fail(Gate::D1, fault)).into_iter().chain(long)
}

/// The first findings of each gate, and then one that stands for the rest.
fn capped(findings: Vec<GateFinding>) -> Vec<GateFinding> {
    let mut counts = HashMap::<Gate, usize>::new();
    let kept = findings.into_iter().filter_map(|finding| {
        let count = counts.entry(finding.gate).or_default();
        *count += 1;
        match count.checked_sub(MAX_FINDINGS_PER_GATE + 1) {
            None => Some(finding),
            Some(0) => {
                let fault =
                    Fault::new("", format!("has more than {MAX_FINDINGS_PER_GATE} faults under this gate"));
                Some(GateFinding { fault: fault.hint("`handoff validate` lists more"), ..finding })
            }
            Some(_) => None,
        }
    });
    kept.collect()
}
