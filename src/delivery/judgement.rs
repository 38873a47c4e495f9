//! The result for one criterion. Only a verified file can make it a pass.

use schemars::JsonSchema;
use serde::Serialize;

use super::DeliveryFailure;
use super::artifacts::Verified;

#[derive(Debug)]
pub struct Judgement {
    status: CriterionStatus,
    /// The first one gives the criterion's code.
    failures: Vec<DeliveryFailure>,
}

/// Whether a criterion is met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CriterionStatus {
    /// It is met.
    Passed,
    /// It is not met.
    Failed,
    /// It is an external review, which the caller must arrange.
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
            status: match failures[..] {
                [] => CriterionStatus::Passed,
                _ => CriterionStatus::Failed,
            },
            failures,
        }
    }

    pub fn failed(failure: DeliveryFailure) -> Self {
        Self {
            status: CriterionStatus::Failed,
            failures: vec![failure],
        }
    }

    pub fn unverified(failure: DeliveryFailure) -> Self {
        Self {
            status: CriterionStatus::Unverified,
            failures: vec![failure],
        }
    }

    pub fn status(&self) -> CriterionStatus {
        self.status
    }

    pub fn failures(&self) -> &[DeliveryFailure] {
        &self.failures
    }
}
