//! The findings of one criterion, of which only the first are listed.

use super::{Finding, FindingCode};
use crate::check::limits::MAX_FINDINGS;

/// The first findings, and a count of the rest.
#[derive(Clone, Default)]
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
            let times_listed = |code| {
                self.listed
                    .iter()
                    .filter(|listed| listed.code() == code)
                    .count()
            };
            if times_listed(code) > 0 {
                return;
            }
            // The last finding whose code is listed more than once makes room.
            let is_spare = |listed: &Finding| times_listed(listed.code()) > 1;
            let Some(spare) = self.listed.iter().rposition(is_spare) else {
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

impl FromIterator<Finding> for Findings {
    fn from_iter<I: IntoIterator<Item = Finding>>(all: I) -> Self {
        let mut findings = Self::default();
        all.into_iter().for_each(|finding| findings.add(finding));
        findings
    }
}
