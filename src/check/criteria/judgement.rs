//! The result for one criterion. Only evidence can make it a pass.

use crate::check::record::Record;
use crate::check::report::{FindingCode, Finding};
use crate::check::tree::EvidenceFile;

pub const MAX_FINDINGS: usize = 50;

/// Shows that a criterion had something to look at. It cannot be made from nothing: a `Record`
/// comes only from validation, and an `EvidenceFile` only from the tree.
#[derive(Clone, Copy)]
pub struct Proof(());

impl From<&Record> for Proof {
    fn from(_: &Record) -> Self {
        Self(())
    }
}

impl From<&EvidenceFile<'_>> for Proof {
    fn from(_: &EvidenceFile<'_>) -> Self {
        Self(())
    }
}

/// The criterion has passed if this has no finding.
pub struct Judgement {
    summary: String,
    findings: Findings,
}

impl Judgement {
    /// This is the only way to a pass, and it needs a record or an evidence file.
    pub fn on(_evidence: impl Into<Proof>, summary: impl Into<String>, findings: Findings) -> Self {
        Self {
            summary: summary.into(),
            findings,
        }
    }

    pub fn unmet(summary: impl Into<String>, finding: Finding) -> Self {
        let mut findings = Findings::default();
        findings.add(finding);
        Self {
            summary: summary.into(),
            findings,
        }
    }

    pub fn into_parts(self) -> (String, Findings) {
        (self.summary, self.findings)
    }
}

/// The first findings, and a count of the rest.
#[derive(Default)]
pub struct Findings {
    pub listed: Vec<Finding>,
    pub omitted: usize,
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        self.add_with(finding.code(), || finding);
    }

    /// Like [`Self::add`], but calls `make` only if the finding will be listed. Even when the list
    /// is full, the first finding of each code is listed.
    pub fn add_with(&mut self, code: impl Into<FindingCode>, make: impl FnOnce() -> Finding) {
        if self.listed.len() == MAX_FINDINGS {
            self.omitted += 1;
            let code = code.into();
            if self.listed.iter().any(|listed| listed.code() == code) {
                return;
            }
            // The last finding whose code is listed more than once makes room.
            let is_repeated = |code| {
                self.listed
                    .iter()
                    .filter(|listed| listed.code() == code)
                    .count()
                    > 1
            };
            let Some(spare) = self
                .listed
                .iter()
                .rposition(|listed| is_repeated(listed.code()))
            else {
                return;
            };
            self.listed.remove(spare);
        }
        self.listed.push(make());
    }

    pub fn count(&self) -> usize {
        self.listed.len() + self.omitted
    }
}
