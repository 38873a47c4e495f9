//! Checks an envelope's payload, and each other file that `incoming` would pair with it.

use std::path::Path;

use super::search::EnvelopeDirectory;
use super::{Audit, GateFinding};
use crate::diagnostic::{Fault, Setting, text};
use crate::ecl::integrity::{self, Condition};
use crate::ecl::payload::{self, Candidates, Directory, Payload};
use crate::ecl::sidecar::Sidecar;
use crate::ecl::strict::{self, HashedPayload, PayloadFaults};
use crate::os::fs::{self, Dir, Keep};
use crate::wire::common::Gate;
use crate::wire::envelope::at;

pub struct PayloadResult {
    pub condition: Condition,
    /// The digest of each file that could be read.
    pub digests: Vec<String>,
    pub findings: Vec<GateFinding>,
}

pub fn check(
    audit: &Audit,
    project: &Dir,
    directory: &EnvelopeDirectory,
    dir: &Dir,
    sidecar: &Sidecar,
) -> PayloadResult {
    let beside = Directory {
        dir,
        shown: &directory.path,
    };
    let project = Directory {
        dir: project,
        shown: Path::new(""),
    };
    let Some(Candidates {
        payload,
        is_misnamed,
        others,
    }) = payload::find(
        sidecar,
        beside,
        Some(project),
        &directory.listing,
        audit.key.as_ref(),
    )
    else {
        let missing = sidecar
            .claims()
            .path
            .map(|path| GateFinding::new(Gate::I2, payload::missing(path)));
        let findings = Vec::from_iter(missing);
        return PayloadResult {
            condition: Condition::Unchecked,
            digests: Vec::new(),
            findings,
        };
    };

    let mut result = examine(
        &payload,
        if is_misnamed { Gate::I3 } else { Gate::I2 },
        sidecar,
        audit,
    );
    if is_misnamed && let Some(claimed) = sidecar.claims().path {
        result.findings.push(misnamed(claimed, &payload.shown));
    }
    // Once the payload has changed, the envelope is no longer known to be its own, so every sibling
    // fails against it too. Only the payload is reported then.
    let is_changed = result.condition == Condition::Changed;
    for other in others.iter().filter_map(|name| beside.payload(name)) {
        let PayloadResult {
            condition,
            digests,
            mut findings,
        } = examine(&other, Gate::I3, sidecar, audit);
        for GateFinding { fault, .. } in findings.iter_mut().filter(|finding| finding.is_change) {
            fault.message = "does not match a second file with the envelope's stem".into();
            fault.hint = Some(
                "`incoming` would pair that file with this envelope: rename it, or seal it".into(),
            );
            fault.setting = None;
        }
        result.condition = result.condition.max(condition);
        result.digests.extend(digests);
        if !is_changed {
            result.findings.extend(findings);
        }
    }
    result
}

/// Returns the finding for a payload that was found only by its stem. ECL's own checker fails that
/// too.
fn misnamed(claimed: &str, payload: &Path) -> GateFinding {
    let fault =
        Fault::new(at::artifact::PATH, "does not lead to the payload").found(text::brief(claimed));
    let hint = format!(
        "`incoming` pairs {} with this envelope: if that is the payload, write its name here",
        text::path(payload)
    );
    GateFinding::new(Gate::I2, fault.hint(hint))
}

/// Checks one file against the envelope. `unusable` is the gate that fails if the file cannot be
/// read.
fn examine(
    Payload { shown, file }: &Payload,
    unusable: Gate,
    sidecar: &Sidecar,
    audit: &Audit,
) -> PayloadResult {
    let claims = sidecar.claims();
    let unchecked = |error: &fs::Error| {
        let fault = Fault::new(at::ARTIFACT, format!("describes a payload that {error}"))
            .found(text::path(shown));
        let findings = vec![GateFinding::new(unusable, fault.hint(error.remedy()))];
        PayloadResult {
            condition: Condition::Unchecked,
            digests: Vec::new(),
            findings,
        }
    };
    let file = match file {
        Ok(file) => file,
        Err(error) => return unchecked(error),
    };
    let checked = match integrity::check(file, &claims, audit.key.as_ref(), Keep::Nothing) {
        Ok(checked) => checked,
        Err(error) => return unchecked(&error),
    };
    let size = file.stat().size;
    let mut findings: Vec<_> = checked
        .faults
        .into_iter()
        .map(|fault| GateFinding::new(Gate::I3, fault))
        .collect();
    if checked.condition == Condition::Changed
        && let Some(mismatch) = findings.first_mut()
    {
        mismatch.fault.found = Some(text::path(shown));
        mismatch.is_change = true;
    } else if let Some(claimed) = claims.size
        && claimed != size
    {
        let fault = Fault::new(at::artifact::SIZE_BYTES, "is not the payload's size")
            .found(format!("{claimed}, for {size} bytes"))
            .hint("refresh the envelope")
            .setting(Setting::Refresh);
        findings.push(GateFinding::new(Gate::I4, fault));
    }
    // The content of a changed payload says nothing about what was sent.
    if audit.is_strict && checked.condition != Condition::Changed {
        let payload = HashedPayload {
            path: shown,
            file,
            sha256: &checked.sha256,
        };
        let PayloadFaults { sections, schema } =
            strict::payload_faults(&payload, &claims, &audit.contracts);
        for (gate, faults) in [(Gate::X5, sections), (Gate::X6, schema)] {
            let finding = |fault| GateFinding::new(gate, strict::of_envelope(fault, shown));
            findings.extend(faults.into_iter().map(finding));
        }
    }
    PayloadResult {
        condition: checked.condition,
        digests: vec![checked.sha256],
        findings,
    }
}
