//! Checks an envelope's payload, and each other file that `incoming` would pair with it.

use std::path::Path;

use super::search::EnvelopeFolder;
use super::{Audit, Condition, GateFinding};
use crate::ecl::integrity;
use crate::ecl::payload::{self, Candidates, Directory, Payload};
use crate::ecl::sidecar::Sidecar;
use crate::ecl::strict::{self, HashedPayload};
use crate::fs::{self, Dir};
use crate::json::{Fault, text};
use crate::wire::common::Gate;

pub struct PayloadResult {
    pub condition: Condition,
    /// Of each file that could be read.
    pub digests: Vec<String>,
    pub findings: Vec<GateFinding>,
}

pub fn check(
    audit: &Audit,
    project: &Dir,
    folder: &EnvelopeFolder,
    dir: &Dir,
    sidecar: &Sidecar,
) -> PayloadResult {
    let beside = Directory { dir, shown: &folder.path };
    let project = Directory { dir: project, shown: Path::new("") };
    let Some(Candidates { payload, is_misnamed, others }) =
        payload::find(sidecar, beside, Some(project), &folder.listing, audit.key.as_ref())
    else {
        let missing = sidecar.claims().path.map(|path| GateFinding::fail(Gate::I2, payload::missing(path)));
        let findings = Vec::from_iter(missing);
        return PayloadResult { condition: Condition::Unchecked, digests: Vec::new(), findings };
    };

    let mut all = examine(&payload, if is_misnamed { Gate::I3 } else { Gate::I2 }, sidecar, audit);
    if is_misnamed && let Some(claimed) = sidecar.claims().path {
        all.findings.push(misnamed(claimed, &payload.shown));
    }
    // A changed payload no longer keeps its siblings from being paired, and is the one to report.
    let is_changed = all.condition == Condition::Changed;
    for other in others.iter().filter_map(|name| beside.payload(name)) {
        let PayloadResult { condition, digests, mut findings } = examine(&other, Gate::I3, sidecar, audit);
        for GateFinding { fault, .. } in findings.iter_mut().filter(|finding| finding.changed) {
            fault.message = "does not match a second file with the envelope's stem".into();
            fault.hint =
                Some("`incoming` would pair that file with this envelope: rename it, or seal it".into());
        }
        all.condition = all.condition.max(condition);
        all.digests.extend(digests);
        if !is_changed {
            all.findings.extend(findings);
        }
    }
    all
}

/// The fault of an envelope whose payload was found only by its stem, which ECL's own checker fails too.
fn misnamed(claimed: &str, payload: &Path) -> GateFinding {
    let fault = Fault::new("/artifact/path", "does not lead to the payload").found(text::brief(claimed));
    let hint = format!(
        "`incoming` pairs {} with this envelope: if that is the payload, write its name here",
        text::path(payload)
    );
    GateFinding::fail(Gate::I2, fault.hint(hint))
}

/// `unusable` is the gate that a file breaks if it cannot be read.
fn examine(
    Payload { shown, file }: &Payload,
    unusable: Gate,
    sidecar: &Sidecar,
    audit: &Audit,
) -> PayloadResult {
    let claims = sidecar.claims();
    let unchecked = |error: &fs::Error| {
        let fault =
            Fault::new("/artifact", format!("describes a payload that {error}")).found(text::path(shown));
        let findings = vec![GateFinding::fail(unusable, fault.hint(error.remedy()))];
        PayloadResult { condition: Condition::Unchecked, digests: Vec::new(), findings }
    };
    let file = match file {
        Ok(file) => file,
        Err(error) => return unchecked(error),
    };
    let checked = match integrity::check(file, &claims, audit.key.as_ref()) {
        Ok(checked) => checked,
        Err(error) => return unchecked(&error),
    };
    let size = file.stat().size;
    let mut findings: Vec<_> =
        checked.faults.into_iter().map(|fault| GateFinding::fail(Gate::I3, fault)).collect();
    match findings.first_mut() {
        Some(mismatch) if checked.condition == Condition::Changed => {
            mismatch.fault.found = Some(text::path(shown));
            mismatch.changed = true;
        }
        _ => findings.extend(claims.size.filter(|claimed| *claimed != size).map(|claimed| {
            let fault = Fault::new("/artifact/size_bytes", "is not the payload's size");
            GateFinding::warn(
                Gate::I4,
                fault.found(format!("{claimed}, for {size} bytes")).hint("run `handoff seal --refresh`"),
            )
        })),
    }
    // The sections of a changed payload say nothing about what was sent.
    if audit.is_strict
        && checked.condition != Condition::Changed
        && let Some(contract) = audit.contracts.of_claims(&claims)
    {
        let payload = HashedPayload { path: shown, file, sha256: &checked.sha256 };
        for fault in strict::missing_sections(&payload, &claims, contract) {
            let message = format!("describes a payload that {}", fault.message);
            let fault = Fault { pointer: "/artifact".into(), message, ..fault };
            findings.push(GateFinding::fail(Gate::X5, fault.found(text::path(shown))));
        }
    }
    PayloadResult { condition: checked.condition, digests: vec![checked.sha256], findings }
}
