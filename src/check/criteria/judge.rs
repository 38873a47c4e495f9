//! Judges the criteria of a task, each with the file for its type.

use super::context::Context;
use super::judgement::Judgement;
use super::{approval, changes, data, file, run, suite, tests};
use crate::check::report::{Blocked, CriterionResult, CriterionStatus};
use crate::check::tree::{Inputs, Unusable};
use crate::wire::common::CheckCode;
use crate::wire::task_2::{Criterion, Data, File};

/// Returns the results in the task's order.
pub fn judge_each(context: &Context<'_>) -> Result<Vec<CriterionResult>, Blocked> {
    let mut criteria = Vec::from_iter(context.task.criteria.iter().enumerate());
    // A file stays in memory until its last use, so the criteria about one file go together.
    criteria.sort_by_key(|(_, criterion)| match criterion {
        Criterion::Data(Data { path, .. }) | Criterion::File(File { path, .. }) => {
            Some(path.normal())
        }
        _ => None,
    });
    // An approval settles the findings that are for review, so the criteria with those come last.
    criteria
        .sort_by_key(|(_, criterion)| matches!(criterion, Criterion::Suite(_) | Criterion::Run(_)));
    let mut approved = Vec::new();
    let mut results = Vec::new();
    for (index, criterion) in criteria {
        let result = judge(criterion, context, &approved)?.into_result(criterion, context);
        if let (Criterion::Approval(approval), CriterionStatus::Passed) =
            (criterion, result.status())
        {
            approved.push(Inputs::of_approval(approval, &context.tree.links)?);
        }
        results.push((index, result));
    }
    results.sort_by_key(|(index, _)| *index);
    let mut results = Vec::from_iter(results.into_iter().map(|(_, result)| result));
    CriterionResult::conceal_forbidden_text(&mut results);
    Ok(results)
}

fn judge(
    criterion: &Criterion,
    context: &Context<'_>,
    approved: &[Inputs<'_>],
) -> Result<Judgement, Blocked> {
    let judged = match criterion {
        Criterion::Changes(criterion) => changes::judge(criterion, context),
        Criterion::Suite(criterion) => suite::judge(criterion, context, approved),
        Criterion::Run(criterion) => run::judge(criterion, context, approved),
        Criterion::Tests(criterion) => tests::judge(criterion, context),
        Criterion::Data(criterion) => data::judge(criterion, context),
        Criterion::File(criterion) => file::judge(criterion, context),
        Criterion::Approval(criterion) => approval::judge(criterion, context),
    };
    judged.or_else(|unusable| match unusable {
        Unusable::Fails(finding) if finding.code() == CheckCode::EvidenceMissing.into() => {
            Ok(Judgement::unmet("no evidence", finding))
        }
        Unusable::Fails(finding) => Ok(Judgement::unmet("unusable evidence", finding)),
        Unusable::Blocks(blocked) => Err(blocked),
    })
}
