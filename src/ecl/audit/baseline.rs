//! Findings that a project has accepted for now.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Audited, Finding};
use crate::fs::Staged;
use crate::json::{Limits, Problem, Source, Syntax, text};
use crate::wire::Parts;
use crate::wire::baseline::{self, Baseline, MAX_BASELINE_BYTES, MAX_BASELINE_VALUES};
use crate::wire::common::Gate;

pub const BASELINE_LIMITS: Limits =
    Limits { values: MAX_BASELINE_VALUES as usize, ..Limits::strict(MAX_BASELINE_BYTES) };

/// Path, gate, pointer and the payload's digest.
type Entry = (String, Gate, String, Option<String>);

pub struct Known {
    entries: BTreeSet<Entry>,
    real_root: PathBuf,
}

impl Known {
    /// Every finding of an audit.
    pub fn of(audited: &[Audited], project_root: &Path) -> Result<Self, Problem> {
        let mut known = Self::none(project_root)?;
        known.entries = audited.iter().flat_map(|own| known.entries_of(own)).collect();
        Ok(known)
    }

    pub fn read(source: &Source, project_root: &Path) -> Result<Self, Vec<Problem>> {
        let (parts, baseline) = Parts::read::<Baseline>(&source.bytes, Syntax::Json, BASELINE_LIMITS);
        let baseline = baseline.ok_or_else(|| source.problems(parts.faults))?;
        let entry =
            |baseline::Known { path, gate, pointer, payload_sha256 }| (path, gate, pointer, payload_sha256);
        Ok(Self {
            entries: baseline.findings.iter().cloned().map(entry).collect(),
            ..Self::none(project_root)?
        })
    }

    /// Writes the entries sorted, and only if they can be read back.
    pub fn write(&self, path: &Path) -> Result<(), Vec<Problem>> {
        let known =
            |(path, gate, pointer, payload_sha256)| baseline::Known { path, gate, pointer, payload_sha256 };
        let baseline =
            Baseline { baseline_version: 1, findings: self.entries.iter().cloned().map(known).collect() };
        let source =
            Source { name: path.into(), bytes: text::document(&baseline).into(), syntax: Syntax::Json };
        Self::read(&source, &self.real_root)?;
        let written = Staged::new(path, &source.bytes).and_then(Staged::replace);
        Ok(written.map_err(|error| Source::unwritable(path, &error))?)
    }

    /// Takes the known findings out of an audit, and says how many they were.
    pub fn subtract(&self, audited: &mut [Audited]) -> usize {
        let mut known = 0;
        for own in audited {
            let mut entries = self.entries_of(own).into_iter();
            let before = own.findings.len();
            own.findings.retain(|_| !entries.next().is_some_and(|entry| self.entries.contains(&entry)));
            known += before - own.findings.len();
        }
        known
    }

    fn none(project_root: &Path) -> Result<Self, Problem> {
        let real_root =
            project_root.canonicalize().map_err(|error| Source::unreadable(project_root, &error))?;
        Ok(Self { entries: BTreeSet::new(), real_root })
    }

    fn entries_of(&self, own: &Audited) -> Vec<Entry> {
        if own.findings.is_empty() {
            return Vec::new();
        }
        let path = from_root(&own.path, &self.real_root).to_string_lossy().into_owned();
        let entry = |finding: &Finding| {
            let sha256 = finding.changed.as_ref().or(own.sha256.as_ref());
            (path.clone(), finding.gate, finding.fault.full_pointer(), sha256.cloned())
        };
        own.findings.iter().map(entry).collect()
    }
}

/// The path from the project root, however it was spelt. Its last name is not resolved.
fn from_root(path: &Path, real_root: &Path) -> PathBuf {
    let real = match (path.file_name(), crate::fs::folder_of(path).canonicalize()) {
        (Some(name), Ok(folder)) => folder.join(name),
        _ => path.canonicalize().unwrap_or_else(|_| path.into()),
    };
    real.strip_prefix(real_root).unwrap_or(&real).into()
}
