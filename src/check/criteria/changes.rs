//! The `changes` criterion: which files may differ from the start record.

use super::context::Context;
use super::judgement::Judgement;
use crate::check::record::StartPlace;
use crate::check::report::{Blocked, Finding, Findings};
use crate::check::task::patterns::{self, Patterns};
use crate::check::tree::{Subtrees, Unusable, entries};
use crate::diagnostic::text::{self, quoted};
use crate::document::accents;
use crate::wire::common::CheckCode;
use crate::wire::task_2::{Changes, Run};

pub fn judge(criterion: &Changes, context: &Context<'_>) -> Result<Judgement, Unusable> {
    let Changes {
        id: _,
        type_: _,
        description: _,
        allow,
        deny,
        keep,
        require,
    } = criterion;
    let Some(start) = context.start else {
        let finding = StartPlace::new(context.root, None).missing();
        return Ok(Judgement::unmet("not checked", finding));
    };
    let allowed = Patterns::of(allow)?;
    let allowed_in_any_form = Patterns::watching(allow)?;
    let denied = Patterns::watching(deny)?;
    let kept = Patterns::watching(keep)?;
    let outputs = Subtrees::new(context.task.runs().flat_map(Run::output_paths));
    let mut findings = Findings::default();
    let mut changed = 0;
    let mut with_new_content = Vec::new();
    for difference in entries::differences(start.entries(), context.entries) {
        let path = difference.path;
        changed += 1;
        if difference.has_new_content() {
            with_new_content.push(path);
        }
        let (rule, help) = if denied.covers(path) {
            ("and the task denies any change to it", "undo this change")
        } else if difference.before.is_some() && kept.covers(path) {
            (
                "and the task keeps it as it was at the start",
                "restore it; new files beside it are fine",
            )
        } else if allow.is_some() && !allowed.covers(path) && !outputs.covers(path) {
            let help = if allowed_in_any_form.covers(path) {
                accents::HELP
            } else {
                "undo this change; if the work needs it, ask whoever set the task"
            };
            ("and is outside what the task allows", help)
        } else {
            continue;
        };
        findings.add_with(CheckCode::ChangeNotAllowed, || {
            Finding::new(
                CheckCode::ChangeNotAllowed,
                format!("{}, {rule}", difference.describe()),
                help,
            )
            .about(path)
        });
    }

    let mut summary = format!("{} changed", text::count(changed, "file"));
    if findings.count() > 0 {
        summary += &format!(", {} not allowed", findings.count());
    }
    let missing = missing_changes(patterns::lines(require), &with_new_content)?;
    if !missing.is_empty() {
        summary += &format!(
            ", {} missing",
            text::count(missing.len(), "required change")
        );
    }
    for finding in missing {
        findings.add(finding);
    }
    Ok(Judgement::on(start, summary, findings))
}

fn missing_changes(
    required: Vec<&str>,
    with_new_content: &[&str],
) -> Result<Vec<Finding>, Blocked> {
    let paths = with_new_content.iter().copied();
    let mut missing = Vec::new();
    for pattern in required {
        if Patterns::new([pattern])?.covers_any(paths.clone()) {
            continue;
        }
        let message = format!(
            "no file that matches {} was added or has new content",
            quoted(pattern)
        );
        let help = if Patterns::in_any_form([pattern])?.covers_any(paths.clone()) {
            accents::HELP
        } else {
            "make the change that the task requires"
        };
        missing.push(Finding::new(CheckCode::ChangeMissing, message, help));
    }
    Ok(missing)
}
