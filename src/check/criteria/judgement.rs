//! The result for one criterion. Only evidence can make it a pass.

use super::context::Context;
use super::proof::Proof;
use crate::check::report::{
    CriterionResult, CriterionStatus, CriterionType, Finding, FindingCode, Findings,
};
use crate::check::tree::Comparison;
use crate::wire::task_2::Criterion;

/// The criterion has passed if this has no finding.
pub struct Judgement {
    summary: String,
    findings: Findings,
    /// Every finding of a `suite`, and not only those that are listed.
    changes: Vec<Finding>,
    /// Whether the findings wait for somebody to look at them, and are no failure.
    is_for_review: bool,
    has_current_receipt: bool,
    passed_tests: Option<usize>,
}

impl Judgement {
    /// This is the only way to a pass, and it needs a [`Proof`].
    pub fn on(_evidence: impl Into<Proof>, summary: impl Into<String>, findings: Findings) -> Self {
        Self::new(summary.into(), findings)
    }

    pub fn of_changes(
        comparison: &Comparison,
        summary: String,
        changes: Vec<Finding>,
        is_for_review: bool,
    ) -> Self {
        let mut findings = Findings::default();
        for change in &changes {
            findings.add_with(change.code(), || change.clone());
        }
        Self {
            changes,
            is_for_review,
            ..Self::on(comparison, summary, findings)
        }
    }

    pub fn unmet(summary: impl Into<String>, finding: Finding) -> Self {
        Self::new(summary.into(), Findings::from_iter([finding]))
    }

    fn new(summary: String, findings: Findings) -> Self {
        Self {
            summary,
            findings,
            changes: Vec::new(),
            is_for_review: false,
            has_current_receipt: false,
            passed_tests: None,
        }
    }

    pub fn with_current_receipt(self, has_current_receipt: bool) -> Self {
        Self {
            has_current_receipt,
            ..self
        }
    }

    pub fn with_passed_tests(self, passed_tests: Option<usize>) -> Self {
        Self {
            passed_tests,
            ..self
        }
    }

    pub fn has_finding(&self, code: impl Into<FindingCode>) -> bool {
        let code = code.into();
        self.findings
            .listed
            .iter()
            .any(|found| found.code() == code)
    }

    pub fn into_result(self, criterion: &Criterion, context: &Context<'_>) -> CriterionResult {
        let Self {
            summary,
            findings,
            changes,
            is_for_review,
            has_current_receipt,
            passed_tests,
        } = self;
        let r#type = match criterion {
            Criterion::Changes(_) => CriterionType::Changes,
            Criterion::Suite(_) => CriterionType::Suite,
            Criterion::Run(_) => CriterionType::Run,
            Criterion::Tests(_) => CriterionType::Tests,
            Criterion::Data(_) => CriterionType::Data,
            Criterion::File(_) => CriterionType::File,
            Criterion::Approval(_) => CriterionType::Approval,
        };
        let mut codes = findings.listed.iter().map(Finding::code);
        let status = if findings.count() == 0 {
            CriterionStatus::Passed
        } else if is_for_review || codes.all(FindingCode::awaits_somebody) {
            CriterionStatus::Pending
        } else {
            CriterionStatus::Failed
        };
        let mut result = CriterionResult::new(criterion.id(), r#type, status, summary, findings);
        result.test_changes = changes;
        result.has_current_receipt = has_current_receipt;
        result.passed_tests = passed_tests;
        result.description = criterion.description().map(str::to_owned);
        if let Criterion::Run(run) = criterion {
            result.run_line = Some(context.commands.run(context.task, run));
        }
        result
    }
}
