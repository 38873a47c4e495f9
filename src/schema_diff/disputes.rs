//! From draft 2019-09 on, some validators obey `dependencies` and others ignore it. The search
//! obeys it, and a verdict stands only if it also holds without.

use std::sync::Arc;

use serde_json::Value;

use super::logic::Decision::Impossible;
use super::losses::Losses;
use super::question::Question;
use super::usage::Usage;
use super::{Compatibility, DiffFinding};
use crate::diagnostic::{Fault, Problem};
use crate::json_schema::load::Bundle;

/// Replaces each finding that depends on `dependencies` with a doubt. A proof that depends on it
/// becomes a doubt too.
pub fn check(question: &Question<'_>, findings: &mut Vec<DiffFinding>) {
    let bundles = [question.bundles.new, question.bundles.old];
    let Some(doubt) = bundles.into_iter().find_map(first_dispute) else {
        return;
    };
    let schemas = question.bundles.map(without_disputed);
    let unchanged = Usage::new(&schemas.new).unchanged(&schemas.new, &schemas.old);
    let mut losses = Losses::new(
        schemas,
        &unchanged,
        question.opaque,
        question.refuser,
        question.new_names,
    );
    let was_compatible = findings.is_empty();
    let count = findings.len();
    let mut is_proved = true;
    for subject in question.subjects {
        let lost = losses.formula(subject.at.as_deref());
        findings.retain(|finding| match &finding.witness {
            Some(witness) if finding.definition == subject.definition => {
                lost.as_ref().is_ok_and(|lost| {
                    matches!(losses.solver.holds(*lost, &witness.document), Ok(true))
                })
            }
            _ => true,
        });
        if was_compatible && is_proved {
            is_proved = matches!(
                lost.and_then(|lost| losses.solver.solve(lost)),
                Ok(Impossible)
            );
        }
    }
    if !is_proved || findings.len() < count {
        // A break whose witness was too large to keep could not be checked.
        findings.retain(|finding| {
            finding.verdict != Compatibility::Breaking || finding.witness.is_some()
        });
        findings.push(DiffFinding::unknown(doubt));
    }
}

fn first_dispute(bundle: &Bundle) -> Option<Problem> {
    let message =
        "could not be decided: from draft 2019-09 on, only some validators obey `dependencies`";
    let hint =
        "write `dependentRequired` or `dependentSchemas`, or name the schema's earlier draft";
    Some(bundle.problem(Fault::new(bundle.disputed.first()?, message).hint(hint)))
}

fn without_disputed(bundle: &Bundle) -> Arc<Value> {
    let mut schema = Value::clone(&bundle.schema);
    for at in bundle.disputed.iter().rev() {
        let (holder, keyword) = at.rsplit_once('/').unwrap_or_default();
        if let Some(Value::Object(node)) = schema.pointer_mut(holder) {
            node.shift_remove(keyword);
        }
    }
    schema.into()
}
