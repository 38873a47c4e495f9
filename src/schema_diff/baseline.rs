//! Reads and writes a baseline: the breaks that a project has accepted.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::comparison::Compared;
use super::{Comparison, DiffFinding, Required, Versions};
use crate::diagnostic::{Error, Problem, Setting, text};
use crate::document::{Limits, Source};
use crate::wire::baseline_file;
use crate::wire::diff_baseline::{
    self, AcceptedChange, AcceptedChangeBreaks as Breaks, DiffBaseline, MAX_DIFF_BASELINE_BYTES,
    MAX_DIFF_BASELINE_VALUES, field,
};

pub const DIFF_BASELINE_LIMITS: Limits = Limits {
    values: MAX_DIFF_BASELINE_VALUES as usize,
    ..Limits::strict(MAX_DIFF_BASELINE_BYTES)
};

/// What identifies a finding.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ChangeKey {
    file: String,
    pointer: String,
    breaks: Breaks,
    sha256: String,
}

/// Each accepted change, with its message.
pub struct AcceptedChanges(BTreeMap<ChangeKey, String>);

impl AcceptedChanges {
    /// Accepts the findings in the required directions, except those of files that are unusable.
    pub fn of(comparison: &Comparison, required: Required) -> Self {
        let mut accepted = BTreeMap::new();
        let backward = (Breaks::Backward, &comparison.backward);
        let forward = (Breaks::Forward, &comparison.forward);
        let directions = match required {
            Required::Backward => vec![backward],
            Required::Forward => vec![forward],
            Required::Both => vec![backward, forward],
        };
        for (breaks, findings) in directions {
            for finding in findings {
                if let Some(key) = ChangeKey::of(finding, breaks, &comparison.paths) {
                    accepted.insert(key, finding.problem.fault.message.clone());
                }
            }
        }
        Self(accepted)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn read(source: &Source) -> Result<Self, Error> {
        let valid = baseline_file::read(source, DIFF_BASELINE_LIMITS)?;
        let DiffBaseline {
            diff_baseline_version: _,
            accepted,
        } = &*valid;
        let mut changes = BTreeMap::new();
        for change in accepted {
            let AcceptedChange {
                file,
                pointer,
                breaks,
                change,
                sha256,
            } = change.clone();
            let sha256 = sha256.into();
            changes.insert(
                ChangeKey {
                    file,
                    pointer,
                    breaks,
                    sha256,
                },
                change,
            );
        }
        Ok(Self(changes))
    }

    /// Writes the changes, sorted. Fails if they could not be read back, or if the file is
    /// something else.
    pub fn write(&self, path: &Path) -> Result<(), Problem> {
        let entry = |(key, change): (ChangeKey, String)| AcceptedChange {
            file: key.file,
            pointer: key.pointer,
            breaks: key.breaks,
            change,
            sha256: key.sha256.into(),
        };
        let baseline = DiffBaseline {
            diff_baseline_version: diff_baseline::DIFF_BASELINE_VERSION,
            accepted: self.0.clone().into_iter().map(entry).collect(),
        };
        let source = Source::json(path, text::document(&baseline));
        if Self::read(&source).is_err() {
            let message = format!("cannot hold {} changes within its limits", self.count());
            return Err(Problem::with(path, message)
                .hint("leave out some files")
                .setting(Setting::Exclude));
        }
        baseline_file::write(&source, field::DIFF_BASELINE_VERSION, DIFF_BASELINE_LIMITS)
    }

    /// Marks the findings that are accepted. `name` is the baseline's, for a note about its entries
    /// that match nothing.
    pub fn mark(&self, comparison: &mut Comparison, name: &Path) {
        let mut matched = HashSet::new();
        for (breaks, findings) in [
            (Breaks::Backward, &mut comparison.backward),
            (Breaks::Forward, &mut comparison.forward),
        ] {
            for finding in findings {
                let key = ChangeKey::of(finding, breaks, &comparison.paths);
                if let Some(key) = key.filter(|key| self.0.contains_key(key)) {
                    finding.is_accepted = true;
                    matched.insert(key);
                }
            }
        }
        if matched.len() < self.count() {
            let stale = text::count(self.count() - matched.len(), "change");
            let note = Problem::with(name, format!("accepts {stale} that this comparison lacks"));
            let note = note.hint("if it is out of date, write it again");
            comparison
                .notes
                .push(note.setting(Setting::BaselineToWrite));
        }
    }
}

impl ChangeKey {
    fn of(finding: &DiffFinding, breaks: Breaks, paths: &Versions<Compared>) -> Option<Self> {
        let file = name_of(finding.problem.file.as_deref()?, paths.as_ref());
        Some(Self {
            file: file.to_string_lossy().into(),
            pointer: finding.problem.fault.full_pointer(),
            breaks,
            sha256: finding.fingerprint.digest()?.to_string(),
        })
    }
}

/// Names a file in a way that does not depend on where the two versions lie.
fn name_of<'a>(file: &'a Path, paths: Versions<&'a Compared>) -> &'a Path {
    if paths.old.is(file) || paths.new.is(file) {
        // NEW is often a draft under another name, and a pipe has no name worth keeping.
        let lasting = [paths.old, paths.new]
            .into_iter()
            .find_map(Compared::lasting_name);
        return lasting.unwrap_or(Path::new(""));
    }
    let below = |compared: &Compared| file.strip_prefix(compared.directory()).ok();
    let names = [paths.old, paths.new].into_iter().filter_map(below);
    names
        .min_by_key(|name| name.components().count())
        .unwrap_or(file)
}
