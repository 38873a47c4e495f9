//! The result for one criterion. Only a verified file can make it a pass.

use super::DeliveryFailure;
use super::artifacts::Verified;

#[derive(Debug)]
pub struct Judgement {
    conclusion: Conclusion,
    /// The first one gives the criterion's code.
    failures: Vec<DeliveryFailure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Passed,
    Failed,
    Unverified,
}

impl Judgement {
    /// This is the only way to a pass: `examine` finds nothing wrong with a verified file.
    pub fn on<'a>(
        evidence: Verified<'a>,
        examine: impl FnOnce(Verified<'a>) -> Vec<DeliveryFailure>,
    ) -> Self {
        let failures = examine(evidence);
        Self {
            conclusion: if failures.is_empty() {
                Conclusion::Passed
            } else {
                Conclusion::Failed
            },
            failures,
        }
    }

    pub fn failed(failure: DeliveryFailure) -> Self {
        Self {
            conclusion: Conclusion::Failed,
            failures: vec![failure],
        }
    }

    pub fn unverified(failure: DeliveryFailure) -> Self {
        Self {
            conclusion: Conclusion::Unverified,
            failures: vec![failure],
        }
    }

    pub fn conclusion(&self) -> Conclusion {
        self.conclusion
    }

    pub fn failures(&self) -> &[DeliveryFailure] {
        &self.failures
    }
}
