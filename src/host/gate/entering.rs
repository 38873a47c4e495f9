//! Takes a checkout into a turn that the agent has entered since the prompt.

use std::time::SystemTime;

use super::locate::Work;
use super::opening::prepare;
use super::project::{self, Beginning, Project};
use super::scene::Scene;
use crate::check::{TASK_LIMITS, origin, turn};
use crate::diagnostic::{Error, Problem};
use crate::document::Source;
use crate::git::{Base, History, Moment, ObjectId};

/// Its start is made up from git, since the gate did not see it at the prompt.
pub fn enter(
    scene: &Scene<'_>,
    work: &Work,
    known: &[Project],
    moment: Moment<'_>,
) -> Result<Project, Error> {
    prepare(scene, work)?;
    let began = moment.time;
    let old_heads = Vec::from_iter(known.iter().filter_map(|project| project.began.head()));
    let commit = History::around(&work.root).and_then(|git| git.last_before(moment, &old_heads));
    let commit = commit.ok_or_else(|| {
        let message = "was entered during the turn, and has no older commit to compare it with";
        Problem::with(&work.root, message)
    })?;
    let sibling = known.iter().find(|other| other.work.is_sibling_of(work));
    let task = task_before(scene, work, commit, began, sibling)?;
    let start = scene.read_tree(work, &task, |subject| {
        let sibling = sibling.map(|project| &project.start);
        let record = project::start_record(scene, work);
        subject.take_late_start(commit, began, sibling, &record)
    })?;
    let began = Beginning::at(&work.root, began, commit);
    Ok(Project {
        is_start_named: false,
        ..Project::new(scene, work, &task, start, began)?
    })
}

/// Finds the task of an entered checkout as it was before the agent could edit it.
fn task_before(
    scene: &Scene<'_>,
    work: &Work,
    commit: ObjectId,
    began: SystemTime,
    sibling: Option<&Project>,
) -> Result<Source, Problem> {
    if !turn::may_have_changed_since(&work.task, began) {
        return project::task_on_disk(work);
    }
    let base = Base::at(&work.root, commit).ok();
    let committed = base.and_then(|base| base.read(&work.task, TASK_LIMITS.bytes).ok()?);
    let bytes = match (committed, sibling) {
        (Some(bytes), _) => bytes,
        (None, Some(sibling)) => sibling.task(scene)?.bytes,
        (None, None) => return Err(Problem::with(&work.task, "is not older than the turn")),
    };
    match project::task_on_disk(work) {
        Ok(on_disk) if origin::is_checkout_of(&on_disk, &bytes) => Ok(on_disk),
        _ => Ok(project::task_from(work, bytes)),
    }
}
