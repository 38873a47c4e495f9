//! Takes a project into a turn: at its prompt, or when the agent enters it. An edit of its task can
//! open it anew.

use std::path::Path;
use std::time::SystemTime;

use super::locate::Work;
use super::project::{self, Beginning, Project};
use super::scene::Scene;
use super::store;
use crate::check::record::copies;
use crate::check::turn::{self, Carried, Edits, KeptStart, Outdated, Touched, Unsettled};
use crate::check::{CriterionResult, CriterionStatus, TASK_LIMITS, Task};
use crate::diagnostic::{Error, Problem};
use crate::document::Source;
use crate::git::{Base, History, Moment, ObjectId};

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

/// Its start is made up from git, since the gate did not see it at the prompt.
pub fn on_entering(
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

/// Takes an edit of the task for the owner's. No hook can tell, so the user is told of it.
pub fn adopt_owners_edit(project: &mut Project, scene: &Scene<'_>) -> Result<(), Error> {
    let old = project.task(scene)?;
    let new = project::task_on_disk(&project.work);
    if new.as_ref().is_ok_and(|new| new.bytes == old.bytes) {
        return Ok(());
    }
    let new = new?;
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

/// Holds the turn to another task. `edits` stay changes under it.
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

fn prepare(scene: &Scene<'_>, work: &Work) -> Result<(), Problem> {
    scene.store.confirm_outside(&work.root)?;
    let directory = scene.directory_of(work);
    let record = project::start_record(scene, work);
    // Damage of another kind is simply written over.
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

fn edits_since(start: &KeptStart, project: &Project, scene: &Scene<'_>) -> Result<Edits, Error> {
    let task = project.task(scene)?;
    Ok(scene.read_tree(&project.work, &task, |subject| subject.edits_since(start))?)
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
    // Receipts are for the bytes on disk, whose line ends git may have converted.
    let with_lf = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    let on_disk = project::task_on_disk(work).ok();
    let same = on_disk.filter(|on_disk| with_lf(&on_disk.bytes) == with_lf(&bytes));
    Ok(same.unwrap_or_else(|| project::task_from(work, bytes)))
}
