//! What became of one criterion. Only verified evidence can make it a pass.

use super::DeliveryFailure;
use super::artifacts::Verified;

#[derive(Debug)]
pub struct Judgement {
    ending: Conclusion,
    /// The first gives the code.
    findings: Vec<DeliveryFailure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Passed,
    Failed,
    Unverified,
}

impl Judgement {
    /// The only way to a pass: `examine` found nothing wrong with a verified file.
    pub fn on<'a>(
        evidence: Verified<'a>,
        examine: impl FnOnce(Verified<'a>) -> Vec<DeliveryFailure>,
    ) -> Self {
        let findings = examine(evidence);
        Self { ending: if findings.is_empty() { Conclusion::Passed } else { Conclusion::Failed }, findings }
    }

    pub fn failed(finding: DeliveryFailure) -> Self {
        Self { ending: Conclusion::Failed, findings: vec![finding] }
    }

    pub fn unverified(finding: DeliveryFailure) -> Self {
        Self { ending: Conclusion::Unverified, findings: vec![finding] }
    }

    pub fn ending(&self) -> Conclusion {
        self.ending
    }

    pub fn findings(&self) -> &[DeliveryFailure] {
        &self.findings
    }
}
