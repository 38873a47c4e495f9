//! Holds a turn to another task than it began with, and excuses none of its work for that.

use super::opening::edits_since;
use super::project::{self, Project};
use super::scene::Scene;
use crate::check::turn::{self, Carried, Edits, Touched};
use crate::check::{CriterionResult, CriterionStatus};
use crate::diagnostic::Error;
use crate::document::Source;

/// Takes an edit of the task for the owner's. No hook can tell, so the user is told of it.
pub fn adopt_owners_edit(project: &mut Project, scene: &Scene<'_>) -> Result<(), Error> {
    let old = project.task(scene)?;
    let new = project::task_on_disk(&project.work)?;
    if new.bytes == old.bytes {
        return Ok(());
    }
    let altered = turn::altered_criteria(&old, &new)?;
    let so_far = scene.read_tree(&project.work, &old, |subject| {
        subject.inspect(&project.start, &Edits::default())
    });
    let is_altered = |criterion: &&CriterionResult| {
        let id = criterion.id();
        altered
            .as_ref()
            .is_none_or(|ids| ids.iter().any(|other| other == id))
    };
    let altered = Vec::from_iter(so_far.report.criteria().iter().filter(is_altered));
    let excuses_work = altered.iter().any(|criterion| {
        criterion.status() != CriterionStatus::Passed
            && so_far.touched(criterion.id()) != Some(Touched::NotSinceTheStart)
    });
    let mut edits = match so_far.edits.clone() {
        Some(edits) => edits,
        None => edits_since(&project.start, project, scene)?,
    };
    if let Some(path) = project.work.task_in_tree() {
        edits.remove(path);
        project.at_prompt.remove(path);
    }
    change_task(project, &new, &edits, scene)?;

    let edit = project.task_edit.get_or_insert_default();
    (edit.altered).extend(altered.iter().map(|criterion| criterion.id().to_owned()));
    edit.excuses_work |= excuses_work && !edits.is_empty();
    Ok(())
}

/// `edits` stay changes under the new task.
pub fn change_task(
    project: &mut Project,
    task: &Source,
    edits: &Edits,
    scene: &Scene<'_>,
) -> Result<(), Error> {
    let taken = scene.read_tree(&project.work, task, |subject| {
        let carried = Carried {
            start: &project.start,
            edits,
            unsettled: &project.unsettled,
            has_returned: false,
        };
        subject.take_start_before(&carried, &project.start.path, scene.now)
    })?;
    project.start = taken.start;
    project.merged_start = None;
    Ok(project.hold_to(task, scene)?)
}
