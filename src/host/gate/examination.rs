//! Checks one project at a stop, and sets apart what came with git.

use super::project::{self, Project};
use super::scene::Scene;
use super::task_change;
use crate::check::report::shell::{self, Commands};
use crate::check::turn::{Edits, Inspection, Merged, Subject};
use crate::check::{CheckCode, CriterionResult, Finding, Report, TestChange};
use crate::diagnostic::{Error, Problem};
use crate::document::Source;
use crate::git::{History, Moment, ObjectId};
use crate::os::fs::spelling;

pub struct Examination {
    pub inspection: Inspection,
    pub arrived: Arrived,
    /// The command that repeats the check from any directory, until the next turn opens.
    pub check_line: String,
    /// The command that puts the task back, if it was changed.
    pub restore_line: Option<String>,
}

/// What came with a merge, a pull or a switch.
#[derive(Default)]
pub struct Arrived {
    pub paths: Vec<String>,
    /// What `suite` would have said of those, had they been the agent's.
    pub test_changes: Vec<Finding>,
}

struct Look {
    inspection: Inspection,
    arrived: Arrived,
    /// They include what came with git.
    all_edits: Option<Edits>,
}

/// Fails if the work cannot be checked, through no fault that the agent could mend. `own_commits`
/// are the agent's, whatever their dates are.
pub fn examine(
    project: &mut Project,
    own_commits: &[ObjectId],
    scene: &Scene<'_>,
) -> Result<Examination, Error> {
    let task = project
        .task(scene)
        .inspect_err(|_| project.forget_debts())?;
    let mut look = match project.start.confirm_intact() {
        Ok(()) => look_at(project, &task, own_commits, scene),
        Err(_) if project.is_start_named => replaced_start(project),
        Err(problem) => {
            project.forget_debts();
            return Err(problem.into());
        }
    };
    let on_disk = project::task_on_disk(&project.work);
    let mut restore_line = None;
    if !on_disk.as_ref().is_ok_and(|now| now.bytes == task.bytes) {
        match &look.all_edits {
            Some(edits) if look.has_task_from_git(project) => {
                let task = on_disk?;
                task_change::change_task(project, &task, edits, scene)?;
                look = look_at(project, &task, own_commits, scene);
                // Only the first few are named, and this one matters most.
                let task_path = project.work.task_in_tree();
                (look.arrived.paths).sort_by_key(|path| Some(path.as_str()) != task_path);
            }
            _ => {
                look.inspection.report = changed_task(project);
                let paths = [
                    project::task_copy(scene, &project.work),
                    project.work.task.clone(),
                ];
                let [copy, task] = paths.each_ref().map(|path| path.to_string_lossy());
                restore_line = Some(shell::line(["cp", &copy, &task]));
            }
        }
    }
    let is_of_start = |error: &&Finding| error.code() == CheckCode::StartInvalid.into();
    let lost_copy = look.inspection.report.errors().iter().find(is_of_start);
    if let Some(error) = lost_copy.filter(|_| !project.is_start_named) {
        project.forget_debts();
        let message = error.redacted().message;
        return Err(Problem::with(error.path().unwrap_or_default(), message).into());
    }
    let start = project.latest_start().path.to_string_lossy();
    let commands = Commands {
        flags: project.work.flags(),
        start: vec![shell::START_FLAG.into(), start.into()],
        ..Commands::default()
    };
    Ok(Examination {
        inspection: look.inspection,
        arrived: look.arrived,
        check_line: commands.check(),
        restore_line,
    })
}

impl Look {
    fn has_task_from_git(&self, project: &Project) -> bool {
        let is_as_git_left_it = |path: &str| {
            self.arrived.paths.iter().any(|arrived| arrived == path)
                && (self.inspection.edits.as_ref()).is_some_and(|edits| !edits.contains(path))
        };
        !project.is_start_named && project.work.task_in_tree().is_some_and(is_as_git_left_it)
    }
}

fn look_at(
    project: &mut Project,
    task: &Source,
    own_commits: &[ObjectId],
    scene: &Scene<'_>,
) -> Look {
    let (plain, merged) = scene.read_tree(&project.work, task, |subject| {
        let plain = subject.inspect(&project.start, &project.at_prompt);
        let merged = merge_arrivals(subject, project, own_commits, scene);
        let merged = merged.map(|it| (subject.inspect(&it.start, &project.at_prompt), it));
        (plain, merged)
    });
    let all_edits = plain.edits.clone();
    project.merged_start = merged.as_ref().map(|(_, merged)| merged.start.clone());
    let (inspection, arrived) = match merged {
        None => (plain, Arrived::default()),
        Some((inspection, merged)) => {
            let arrived = Arrived::new(&merged.paths, &plain.report, &inspection.report);
            (inspection, arrived)
        }
    };
    Look {
        inspection,
        arrived,
        all_edits,
    }
}

/// Returns None if nothing came with git. It also does if that cannot be told, as in a damaged
/// repository, and every change is then the agent's.
fn merge_arrivals(
    subject: &Subject,
    project: &Project,
    own_commits: &[ObjectId],
    scene: &Scene<'_>,
) -> Option<Merged> {
    let (head, time) = (project.began.head()?, project.began.time);
    let git = History::around(&project.work.root)?;
    let moment = Moment {
        time,
        new_commits: own_commits,
    };
    let has_rebased = git.deeds_since(project.began.log_size).has_rebased;
    let arrivals = git.arrivals(head, moment, has_rebased)?;
    if arrivals.is_empty() {
        return None;
    }
    let record = project::merged_record(scene, &project.work);
    subject
        .merge_into_start(&project.start, &arrivals, &record, time)
        .ok()
}

impl Arrived {
    fn new(paths: &[String], with_them: &Report, without_them: &Report) -> Self {
        fn changes(report: &Report) -> impl Iterator<Item = &Finding> {
            report
                .criteria()
                .iter()
                .flat_map(CriterionResult::test_changes)
        }
        fn place(finding: &Finding) -> (Option<&str>, Option<&str>) {
            (finding.path(), finding.change().and_then(TestChange::name))
        }
        let agents = foldhash::HashSet::from_iter(changes(without_them).map(place));
        let theirs = changes(with_them).filter(|finding| !agents.contains(&place(finding)));
        Self {
            paths: Vec::from_iter(paths.iter().map(|path| spelling::for_people(path))),
            test_changes: theirs.cloned().collect(),
        }
    }
}

fn changed_task(project: &Project) -> Report {
    let finding = Finding::new(
        CheckCode::TaskChanged,
        "was changed or removed during a turn",
        "restore it if you did that; only the user may edit the task, between turns",
    );
    Report::refused(finding.in_file(&project.work.task))
}

fn replaced_start(project: &Project) -> Look {
    let message = "is the start record, and was replaced or removed during this turn";
    let help = "restore it if you can; a new record would excuse every change, so none is accepted";
    let finding = Finding::new(CheckCode::StartInvalid, message, help).with_safe_message(message);
    Look {
        inspection: Inspection::without_tree(Report::refused(finding.in_file(&project.start.path))),
        arrived: Arrived::default(),
        all_edits: None,
    }
}
