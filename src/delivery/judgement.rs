//! What became of one criterion. Only verified evidence can make it a pass.

use super::Finding;
use super::artifacts::Verified;

#[derive(Debug)]
pub struct Judgement {
    ending: Ending,
    /// The first gives the code.
    findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    Failed,
    Unverified,
}

impl Judgement {
    /// The only way to a pass: `examine` found nothing wrong with a verified file.
    pub fn on<'a>(evidence: Verified<'a>, examine: impl FnOnce(Verified<'a>) -> Vec<Finding>) -> Self {
        let findings = examine(evidence);
        Self { ending: if findings.is_empty() { Ending::Passed } else { Ending::Failed }, findings }
    }

    pub fn failed(finding: Finding) -> Self {
        Self { ending: Ending::Failed, findings: vec![finding] }
    }

    pub fn unverified(finding: Finding) -> Self {
        Self { ending: Ending::Unverified, findings: vec![finding] }
    }

    pub fn ending(&self) -> Ending {
        self.ending
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}
