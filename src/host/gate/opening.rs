//! Takes a project into a turn at its prompt.

use std::path::Path;

use super::locate::Work;
use super::project::{self, Beginning, Project};
use super::scene::Scene;
use super::store;
use crate::check::Task;
use crate::check::record::copies;
use crate::check::turn::{Carried, Edits, KeptStart, Outdated, Unsettled};
use crate::diagnostic::{Error, Problem};
use crate::document::Source;

pub struct Opened {
    pub project: Project,
    pub warnings: Vec<Problem>,
}

/// `previous` is the project as the conversation's last turn left it.
pub fn at_prompt(
    scene: &Scene<'_>,
    work: &Work,
    previous: Option<&Project>,
) -> Result<Opened, Error> {
    prepare(scene, work)?;
    let task = match previous.filter(|previous| previous.is_task_disputed()) {
        Some(previous) => previous.task(scene)?,
        None => project::task_on_disk(work)?,
    };
    let mut opened = match (&scene.gate.start, previous) {
        (Some(named), _) => from_named_start(scene, work, &task, named, previous)?,
        (None, Some(previous)) => {
            let returned = previous.unsettled.present_in(&work.root)?;
            if previous.debt.is_some() || previous.is_task_disputed() || !returned.is_empty() {
                with_debt(scene, &task, previous, returned)?
            } else {
                afresh(scene, work, &task, Some(previous))?
            }
        }
        (None, None) => afresh(scene, work, &task, None)?,
    };
    if let Some(previous) = previous {
        opened.project.dormant_debt = previous.dormant_debt.clone();
        opened.project.unsettled = previous.unsettled.clone();
    }
    let merged = project::merged_record(scene, work);
    store::remove(&copies::directory_for(&merged));
    store::remove(&merged);
    Ok(opened)
}

fn afresh(
    scene: &Scene<'_>,
    work: &Work,
    task: &Source,
    previous: Option<&Project>,
) -> Result<Opened, Error> {
    let began = Beginning::now(&work.root, scene.now);
    let record = project::start_record(scene, work);
    let inner = work.inner_checkout(&scene.event.cwd);
    let outdated = previous.map(|previous| Outdated {
        start: &previous.start,
        receipts: &previous.outdated_receipts,
    });
    let taken = scene.read_tree(work, task, |subject| {
        let nothing = Unsettled::default();
        let unsettled = previous.map_or(&nothing, |previous| &previous.unsettled);
        subject.take_start(&record, inner.as_deref(), outdated, unsettled, scene.now)
    })?;
    Ok(Opened {
        project: Project::new(scene, work, task, taken.start, began)?,
        warnings: taken.warnings,
    })
}

/// `edits` are the unsettled ones that the tree has.
fn with_debt(
    scene: &Scene<'_>,
    task: &Source,
    previous: &Project,
    mut edits: Edits,
) -> Result<Opened, Error> {
    let (work, start) = (&previous.work, previous.latest_start());
    let began = Beginning::now(&work.root, scene.now);
    let has_returned = previous.debt.is_none();
    match &previous.at_last_stop {
        _ if has_returned => {}
        Some(left) => edits.extend(left),
        None => edits.extend(&edits_since(start, previous, scene)?),
    }
    let debt = previous.debt.as_ref().or(previous.dormant_debt.as_ref());
    let mut debt = debt.cloned().unwrap_or_default();
    if let Some(path) = work.task_in_tree().filter(|_| !previous.is_task_disputed()) {
        edits.remove(path);
    }
    let record = project::start_record(scene, work);
    let taken = scene.read_tree(work, task, |subject| {
        let carried = Carried {
            start,
            edits: &edits,
            unsettled: &previous.unsettled,
            has_returned,
        };
        subject.take_start_before(&carried, &record, scene.now)
    })?;
    debt.was_taken_over |= taken.was_taken_over;
    let project = Project {
        at_prompt: taken.edits,
        debt: Some(debt),
        ..Project::new(scene, work, task, taken.start, began)?
    };
    Ok(Opened {
        project,
        warnings: taken.warnings,
    })
}

/// Every turn has the same start, and so the same beginning.
fn from_named_start(
    scene: &Scene<'_>,
    work: &Work,
    task: &Source,
    named: &Path,
    previous: Option<&Project>,
) -> Result<Opened, Error> {
    Task::read(task)?;
    let start = KeptStart::named(named, &work.root)?;
    let began = Beginning::now(&work.root, scene.now);
    let mut project = Project::new(scene, work, task, start, began)?;
    if let Some(previous) = previous.filter(|previous| previous.is_start_named) {
        project.began = previous.began.clone();
        project.at_prompt = previous.at_last_stop.clone().unwrap_or_default();
        project.debt = previous.debt.clone();
    }
    Ok(Opened {
        project,
        warnings: Vec::new(),
    })
}

/// Makes the directory for a project's files.
pub fn prepare(scene: &Scene<'_>, work: &Work) -> Result<(), Problem> {
    scene.store.confirm_outside(&work.root)?;
    let directory = scene.directory_of(work);
    let record = project::start_record(scene, work);
    // A damaged file is written over, but an entry of the wrong kind would stay in the way.
    let copies = copies::directory_for(&record);
    for (path, is_directory) in [(&directory, true), (&copies, true), (&record, false)] {
        if path
            .symlink_metadata()
            .is_ok_and(|found| found.is_dir() != is_directory)
        {
            store::remove(path);
        }
    }
    store::create_private(&directory).map_err(|error| Problem::unwritable(&directory, &error))
}

pub fn edits_since(
    start: &KeptStart,
    project: &Project,
    scene: &Scene<'_>,
) -> Result<Edits, Error> {
    let task = project.task(scene)?;
    Ok(scene.read_tree(&project.work, &task, |subject| subject.edits_since(start))?)
}
