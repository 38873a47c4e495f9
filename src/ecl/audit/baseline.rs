//! Findings that a project has accepted for now.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{AuditedEnvelope, GateFinding, Severity};
use crate::ecl::is_envelope;
use crate::fs::{self, Staged};
use crate::json::{Limits, Problem, Source, Syntax, text};
use crate::wire::PartialDocument;
use crate::wire::baseline::{self, Baseline, MAX_BASELINE_BYTES, MAX_BASELINE_VALUES};
use crate::wire::common::Gate;

pub const BASELINE_LIMITS: Limits =
    Limits { values: MAX_BASELINE_VALUES as usize, ..Limits::strict(MAX_BASELINE_BYTES) };

/// Path, gate, pointer and the payload's digest.
type Entry = (String, Gate, String, Option<String>);

pub struct KnownFindings {
    /// With the worst that was accepted of each.
    entries: BTreeMap<Entry, Severity>,
    real_root: PathBuf,
}

impl KnownFindings {
    /// Every finding of an audit.
    pub fn of(audited: &[AuditedEnvelope], project_root: &Path) -> Result<Self, Problem> {
        let mut known = Self::none(project_root)?;
        known.entries = worst(audited.iter().flat_map(|own| known.entries_of(own)));
        Ok(known)
    }

    pub fn read(source: &Source, project_root: &Path) -> Result<Self, Vec<Problem>> {
        let (parts, baseline) =
            PartialDocument::read::<Baseline>(&source.bytes, Syntax::Json, BASELINE_LIMITS);
        let baseline = baseline.ok_or_else(|| source.problems(parts.faults))?;
        let entry = |baseline::Known { path, gate, pointer, payload_sha256, only_warned }| {
            (
                (path, gate, pointer, payload_sha256),
                if only_warned == Some(true) { Severity::Warn } else { Severity::Fail },
            )
        };
        Ok(Self { entries: worst(baseline.findings.iter().cloned().map(entry)), ..Self::none(project_root)? })
    }

    /// Writes the entries sorted, only if they can be read back, and over nothing but a baseline.
    pub fn write(&self, path: &Path) -> Result<(), Problem> {
        let old = path.is_file().then(|| Source::read(path, BASELINE_LIMITS.bytes)).transpose()?;
        let is_other = |old: Source| {
            !old.bytes.is_empty()
                && !Source { syntax: Syntax::Json, ..old }
                    .parse(BASELINE_LIMITS)
                    .is_ok_and(|own| own.get("baseline_version").is_some())
        };
        if old.is_some_and(is_other) || is_envelope(path) || (path.exists() && !path.is_file()) {
            return Err(Problem::with(path, "is no baseline, so it is not replaced")
                .hint("give --write-baseline a file of its own"));
        }
        let known = |((path, gate, pointer, payload_sha256), severity)| {
            let only_warned = (severity == Severity::Warn).then_some(true);
            baseline::Known { path, gate, pointer, payload_sha256, only_warned }
        };
        let baseline =
            Baseline { baseline_version: 1, findings: self.entries.clone().into_iter().map(known).collect() };
        let source =
            Source { name: path.into(), bytes: text::document(&baseline).into(), syntax: Syntax::Json };
        if Self::read(&source, &self.real_root).is_err() {
            let message = format!("cannot hold {} findings within a baseline's limits", self.entries.len());
            return Err(Problem::with(path, message).hint("leave some out with --exclude or --ignore"));
        }
        Staged::new(&path.canonicalize().unwrap_or_else(|_| path.into()), &source.bytes)
            .and_then(Staged::replace)
            .map_err(|error| Source::unwritable(path, &error))
    }

    /// Takes the known findings out of an audit, and says how many they were.
    pub fn subtract(&self, audited: &mut [AuditedEnvelope]) -> usize {
        let is_known =
            |(entry, severity)| self.entries.get(&entry).is_some_and(|accepted| *accepted <= severity);
        let mut known = 0;
        for own in audited {
            let mut entries = self.entries_of(own).into_iter();
            known += own.findings.extract_if(.., |_| entries.next().is_some_and(is_known)).count();
        }
        known
    }

    fn none(project_root: &Path) -> Result<Self, Problem> {
        let real_root = Source::real(project_root)?;
        Ok(Self { entries: BTreeMap::new(), real_root })
    }

    fn entries_of(&self, own: &AuditedEnvelope) -> Vec<(Entry, Severity)> {
        if own.findings.is_empty() {
            return Vec::new();
        }
        // From the project root, however it was spelt.
        let real = fs::in_real_folder(&own.path).unwrap_or_else(|_| own.path.clone());
        let path = real.strip_prefix(&self.real_root).unwrap_or(&real).to_string_lossy().into_owned();
        let entry = |GateFinding { gate, fault, severity, .. }: &GateFinding| {
            let mut digests = own.digests.clone();
            if *gate == Gate::X4 {
                digests.extend(own.unsigned_sha256.as_ref().map(ToString::to_string));
            }
            let digests = (!digests.is_empty()).then(|| digests.join(" "));
            ((path.clone(), *gate, fault.full_pointer(), digests), *severity)
        };
        own.findings.iter().map(entry).collect()
    }
}

fn worst(entries: impl Iterator<Item = (Entry, Severity)>) -> BTreeMap<Entry, Severity> {
    let mut worst = BTreeMap::new();
    for (entry, severity) in entries {
        worst.entry(entry).and_modify(|own| *own = severity.min(*own)).or_insert(severity);
    }
    worst
}
