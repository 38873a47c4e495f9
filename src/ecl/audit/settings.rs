//! The settings of an audit.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::diagnostic::{Error, Problem, Setting};
use crate::ecl::{Contracts, HmacKey};
use crate::glob::PathFilter;
use crate::os::fs::Dir;
use crate::sign::AllowedSigners;
use crate::wire::common::Gate;

/// What `handoff audit` does. It writes nothing, and reads no environment variable.
///
/// It starts with the built-in contracts and no key.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Audit {
    pub(crate) project_root: PathBuf,
    pub(crate) contracts: Contracts,
    pub(crate) key: Option<HmacKey>,
    pub(crate) signers: Option<AllowedSigners>,
    pub(crate) needs_hmac: bool,
    pub(crate) is_strict: bool,
    pub(crate) exclude: PathFilter,
    pub(crate) ignore: HashSet<Gate>,
    pub(crate) baseline: Option<PathBuf>,
}

impl Audit {
    /// `artifact.path`, the paths in a baseline and the patterns to exclude are relative to
    /// `project_root`.
    pub fn new(project_root: impl Into<PathBuf>) -> Self {
        Self {
            project_root: project_root.into(),
            contracts: Contracts::built_in(),
            key: None,
            signers: None,
            needs_hmac: false,
            is_strict: false,
            exclude: PathFilter::default(),
            ignore: HashSet::new(),
            baseline: None,
        }
    }

    /// Replaces the built-in contracts.
    pub fn contracts(self, contracts: Contracts) -> Self {
        Self { contracts, ..self }
    }

    /// Sets the key for `hmac-sha256`. An empty key counts as none.
    pub fn key(self, key: &[u8]) -> Self {
        Self {
            key: HmacKey::new(key),
            ..self
        }
    }

    /// Fails an envelope that is not signed by a key of its sender.
    pub fn signers(self, signers: AllowedSigners) -> Self {
        Self {
            signers: Some(signers),
            ..self
        }
    }

    /// Fails an envelope that has only a plain digest (I-3).
    pub fn require_hmac(self) -> Self {
        Self {
            needs_hmac: true,
            ..self
        }
    }

    /// Also enforces a contract's sections, schema and handles, high trust (I-5),
    /// and the reason for a refusal.
    pub fn strict(self) -> Self {
        Self {
            is_strict: true,
            ..self
        }
    }

    /// Leaves out the envelopes that match these patterns, which are much like those of a
    /// `.gitignore` file.
    ///
    /// A later call replaces the patterns. Fails if one is malformed.
    pub fn exclude(self, patterns: &[impl AsRef<str>]) -> Result<Self, Error> {
        let patterns: Vec<_> = patterns
            .iter()
            .map(|pattern| pattern.as_ref().to_owned())
            .collect();
        let exclude = PathFilter::new("the list of patterns", &patterns)?;
        Ok(Self { exclude, ..self })
    }

    /// Leaves out the findings of a gate.
    pub fn ignore(mut self, gate: Gate) -> Self {
        self.ignore.insert(gate);
        self
    }

    /// Leaves out the findings that are accepted in this baseline file, which the `handoff audit`
    /// command can write.
    pub fn baseline(self, path: impl Into<PathBuf>) -> Self {
        Self {
            baseline: Some(path.into()),
            ..self
        }
    }

    pub(super) fn open_project(&self) -> Result<Dir, Problem> {
        Dir::following_links(&self.project_root).map_err(|error| {
            Problem::unusable(&self.project_root, &error)
                .hint("the project root must be a directory")
                .setting(Setting::ProjectRoot)
        })
    }
}
