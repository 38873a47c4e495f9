//! Finds an envelope's payload, and each other file that `incoming` would pair with it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::search::Folder;
use super::{Condition, Finding};
use crate::ecl::sidecar::{self, Sidecar};
use crate::ecl::{Key, integrity};
use crate::fs::{self, Dir, Kind, OpenFile};
use crate::json::{Fault, text};
use crate::wire::common::Gate;
use crate::wire::envelope::MAX_PAYLOAD_BYTES;

pub struct Payload {
    pub condition: Condition,
    /// Of each file that could be read.
    pub digests: Vec<String>,
    pub findings: Vec<Finding>,
}

/// A file that stands for the payload, under the name by which it is shown.
struct Candidate {
    shown: PathBuf,
    file: Result<OpenFile, fs::Error>,
}

pub fn check(project: &Dir, folder: &Folder, dir: &Dir, sidecar: &Sidecar, key: Option<&Key>) -> Payload {
    let claims = sidecar.claims();
    let stem = sidecar::less_suffix(&sidecar.name).unwrap_or_default();
    let beside = |name: &OsStr| Some(Candidate { shown: folder.path.join(name), file: open(dir, name)? });
    let along = |start: &Dir, shown: &Path| {
        let path = Path::new(claims.path?);
        let parent = start.descend(path.parent()?.iter(), |_| Ok(())).ok()?;
        Some(Candidate { shown: shown.join(path), file: open(&parent, path.file_name()?)? })
    };
    let own = (beside(stem).or_else(|| beside(sidecar.named()?)))
        .or_else(|| along(project, Path::new("")))
        .or_else(|| along(dir, &folder.path));

    let mut payload = Payload { condition: Condition::Unchecked, digests: Vec::new(), findings: Vec::new() };
    let mut conditions = Vec::new();
    if let Some(path) = claims.path.filter(|_| own.is_none()) {
        let fault = Fault::new("/artifact/path", "leads to no payload").found(text::brief(path));
        let hint = "put the payload beside the envelope, or at that path from the project root, with no symlink on the way";
        payload.findings.push(Finding::fail(Gate::I2, fault.hint(hint)));
    }
    let is_own = |name: &OsStr| own.as_ref().is_some_and(|own| own.shown == folder.path.join(name));
    let is_paired = |name: &&OsStr| {
        !is_own(name)
            && matches!(dir.inspect(&sidecar::name_for(name)), Err(fs::Error::Missing))
            && !sidecar.belongs_to_sibling(dir, name)
    };
    let others = folder.with_stem(stem).filter(is_paired).filter_map(beside);
    let own = own.as_ref().map(|own| examine(own, Gate::I2, sidecar, key));
    // A changed payload no longer keeps its siblings from being paired, and is the one to report.
    let changed = own.as_ref().is_some_and(|own| own.condition == Condition::Changed);
    let has_own = own.is_some();
    let others = others.map(|other| {
        let mut found = examine(&other, Gate::I3, sidecar, key);
        found.findings.retain(|_| !changed);
        for Finding { fault, .. } in found.findings.iter_mut().filter(|finding| has_own && finding.changed) {
            fault.message = "does not match a second file with the envelope's stem".into();
            fault.hint =
                Some("`incoming` would pair that file with this envelope: rename it, or seal it".into());
        }
        found
    });
    for found in own.into_iter().chain(others) {
        conditions.push(found.condition);
        payload.digests.extend(found.digests);
        payload.findings.extend(found.findings);
    }
    Payload { condition: conditions.into_iter().max().unwrap_or(Condition::Unchecked), ..payload }
}

/// None if the name is absent or a directory.
fn open(dir: &Dir, name: &OsStr) -> Option<Result<OpenFile, fs::Error>> {
    match dir.inspect(name) {
        Err(fs::Error::Missing) => None,
        Ok(stat) if stat.kind == Kind::Directory => None,
        stat => Some(stat.and_then(|stat| dir.open(name, stat.regular()?.at_most(MAX_PAYLOAD_BYTES)?))),
    }
}

/// `unusable` is the gate that a file breaks if it cannot be read.
fn examine(
    Candidate { shown, file }: &Candidate,
    unusable: Gate,
    sidecar: &Sidecar,
    key: Option<&Key>,
) -> Payload {
    let claims = sidecar.claims();
    let unchecked = |error: &fs::Error| {
        let fault =
            Fault::new("/artifact", format!("describes a payload that {error}")).found(text::path(shown));
        let findings = vec![Finding::fail(unusable, fault.hint(error.remedy()))];
        Payload { condition: Condition::Unchecked, digests: Vec::new(), findings }
    };
    let (size, checked) =
        match file.as_ref().map(|file| (file.stat().size, integrity::check(file, &claims, key))) {
            Ok((size, Ok(checked))) => (size, checked),
            Ok((_, Err(error))) => return unchecked(&error),
            Err(error) => return unchecked(error),
        };
    let mut findings: Vec<_> =
        checked.faults.into_iter().map(|fault| Finding::fail(Gate::I3, fault)).collect();
    match findings.first_mut() {
        Some(mismatch) if checked.condition == Condition::Changed => {
            mismatch.fault.found = Some(text::path(shown));
            mismatch.changed = true;
        }
        _ => findings.extend(claims.size.filter(|claimed| *claimed != size).map(|claimed| {
            let fault = Fault::new("/artifact/size_bytes", "is not the payload's size");
            Finding::warn(
                Gate::I4,
                fault.found(format!("{claimed}, for {size} bytes")).hint("run `handoff seal --refresh`"),
            )
        })),
    }
    Payload { condition: checked.condition, digests: vec![checked.sha256], findings }
}
