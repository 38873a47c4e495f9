//! Reads and writes a baseline: the findings that a project has accepted for now.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{AuditedEnvelope, GateFinding, Severity};
use crate::diagnostic::{Error, Problem, Setting, text};
use crate::document::{Limits, Source};
use crate::ecl::is_envelope;
use crate::os::fs;
use crate::wire::baseline::{self, Baseline, MAX_BASELINE_BYTES, MAX_BASELINE_VALUES};
use crate::wire::baseline_file;
use crate::wire::common::Gate;

pub const BASELINE_LIMITS: Limits = Limits {
    values: MAX_BASELINE_VALUES as usize,
    ..Limits::strict(MAX_BASELINE_BYTES)
};

/// What identifies a finding. If the payload changes, its findings count as new.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct FindingKey {
    path: String,
    gate: Gate,
    pointer: String,
    payload_sha256: Option<String>,
}

pub struct KnownFindings {
    /// The worst severity that was accepted for each finding.
    accepted: BTreeMap<FindingKey, Severity>,
    real_root: PathBuf,
}

impl KnownFindings {
    /// Accepts every finding of an audit.
    pub fn of(audited: &[AuditedEnvelope], project_root: &Path) -> Result<Self, Problem> {
        let mut known = Self::empty(project_root)?;
        for envelope in audited
            .iter()
            .filter(|envelope| !envelope.findings.is_empty())
        {
            let path = known.path_of(envelope);
            for finding in &envelope.findings {
                known.accept(key_of(&path, envelope, finding), finding.severity);
            }
        }
        Ok(known)
    }

    pub fn read(source: &Source, project_root: &Path) -> Result<Self, Error> {
        let valid = baseline_file::read(source, BASELINE_LIMITS)?;
        let Baseline {
            baseline_version: _,
            findings,
        } = &*valid;
        let mut known = Self::empty(project_root)?;
        for finding in findings {
            let baseline::Known {
                path,
                gate,
                pointer,
                payload_sha256,
                only_warned,
            } = finding.clone();
            let severity = if only_warned == Some(true) {
                Severity::Warn
            } else {
                Severity::Fail
            };
            known.accept(
                FindingKey {
                    path,
                    gate,
                    pointer,
                    payload_sha256,
                },
                severity,
            );
        }
        Ok(known)
    }

    /// Writes the findings, sorted. Fails if they could not be read back, or if the file is
    /// something else.
    pub fn write(&self, path: &Path) -> Result<(), Problem> {
        if is_envelope(path) {
            return Err(baseline_file::not_a_baseline(path));
        }
        let known = |(key, severity): (FindingKey, Severity)| baseline::Known {
            path: key.path,
            gate: key.gate,
            pointer: key.pointer,
            payload_sha256: key.payload_sha256,
            only_warned: (severity == Severity::Warn).then_some(true),
        };
        let baseline = Baseline {
            baseline_version: baseline::BASELINE_VERSION,
            findings: self.accepted.clone().into_iter().map(known).collect(),
        };
        let source = Source::json(path, text::document(&baseline));
        if Self::read(&source, &self.real_root).is_err() {
            let message = format!(
                "cannot hold {} findings within a baseline's limits",
                self.accepted.len()
            );
            return Err(Problem::with(path, message)
                .hint("leave out some envelopes or gates")
                .setting(Setting::ExcludeOrIgnore));
        }
        baseline_file::write(&source, baseline::field::BASELINE_VERSION, BASELINE_LIMITS)
    }

    /// Removes the accepted findings from an audit, and returns how many they were.
    pub fn subtract(&self, audited: &mut [AuditedEnvelope]) -> usize {
        let mut removed = 0;
        for envelope in audited
            .iter_mut()
            .filter(|envelope| !envelope.findings.is_empty())
        {
            let path = self.path_of(envelope);
            for finding in std::mem::take(&mut envelope.findings) {
                // The worst severity sorts first, so an accepted warning does not cover a failure.
                match self.accepted.get(&key_of(&path, envelope, &finding)) {
                    Some(accepted) if *accepted <= finding.severity => removed += 1,
                    _ => envelope.findings.push(finding),
                }
            }
        }
        removed
    }

    fn empty(project_root: &Path) -> Result<Self, Problem> {
        Ok(Self {
            accepted: BTreeMap::new(),
            real_root: Source::real(project_root)?,
        })
    }

    fn accept(&mut self, key: FindingKey, severity: Severity) {
        let worst = self.accepted.entry(key).or_insert(severity);
        *worst = severity.min(*worst);
    }

    /// Returns the envelope's path from the project root, however the caller spelt it.
    fn path_of(&self, envelope: &AuditedEnvelope) -> String {
        let real = fs::in_real_directory(&envelope.path).unwrap_or_else(|_| envelope.path.clone());
        real.strip_prefix(&self.real_root)
            .unwrap_or(&real)
            .to_string_lossy()
            .into_owned()
    }
}

fn key_of(path: &str, envelope: &AuditedEnvelope, finding: &GateFinding) -> FindingKey {
    let mut digests = envelope.digests.clone();
    if finding.gate == Gate::X4
        && let Some(digest) = &envelope.unsigned_sha256
    {
        digests.push(digest.to_string());
    }
    FindingKey {
        path: path.into(),
        gate: finding.gate,
        pointer: finding.fault.full_pointer(),
        payload_sha256: (!digests.is_empty()).then(|| digests.join(" ")),
    }
}
