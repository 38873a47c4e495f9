//! Records one run of a command: its inputs before it starts, and its outputs after it ends. The
//! caller runs it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::time::SystemTime;

use super::backdated::LastRun;
use super::receipt;
use super::signers::Signers;
use super::write::{Purpose, RecordDraft, RecordedOutput};
use crate::check::limits::TREE_LIMITS;
use crate::check::report::Blocked;
use crate::check::report::shell::Commands;
use crate::check::task::Task;
use crate::check::task::patterns::{self, Patterns};
use crate::check::tree::entries::{self, retry_if_changed};
use crate::check::tree::{Inputs, Root, Scope, Subtrees, receipt_path};
use crate::diagnostic::{Error, Problem, text};
use crate::document::Source;
use crate::os::fs::{Entry, Stat, Survey, TreeError, Watcher};
use crate::sign::SigningKey;
use crate::wire::record;
use crate::wire::task_2::{Run, Task2, field};

/// A command may touch thousands of inputs, and a few show the cause.
const MAX_NAMED: usize = 10;

const CHANGED_OWN_INPUTS: &str = "this receipt is stale already. Whoever set the task can add \
                                  caches to `ignore`, results to this run's `outputs` and \
                                  anything else to its `except`, and must then record a new start";

/// A run whose inputs have been recorded, and whose old receipt is gone.
pub struct Recorder {
    root: Root,
    task: Task,
    criterion: Run,
    key: Option<SigningKey>,
    /// Whether the receipt that this run replaces had a signature.
    was_signed: bool,
    time: SystemTime,
    inputs: Vec<Entry>,
    /// The inputs that a build tool may wrongly take for unchanged.
    backdated: Vec<String>,
    /// The files that were under the output paths before the run.
    old_outputs: HashMap<String, Stat>,
}

impl Recorder {
    /// Finds the criterion for the command, removes its old receipt and records its inputs.
    /// Nothing is changed if no criterion has the command, if the key is not among its signers, or
    /// if its `inputs` match nothing.
    pub fn begin(
        root: &Path,
        source: &Source,
        command: &[OsString],
        key: Option<SigningKey>,
        commands: &Commands,
        watcher: Watcher<'_>,
    ) -> Result<Self, Error> {
        let task = Task::read(source)?;
        let Some(content) = task.version_2() else {
            let problem = Problem::with(
                &source.name,
                "is a version 1 task, which has no `run` criteria",
            );
            return Err(problem.hint("`handoff receipt` writes its receipts").into());
        };
        let criterion = criterion_with(command, content, &task.name, commands)?.clone();
        if let (Some(key), Some(lines)) = (&key, &criterion.signers) {
            Signers::new(&criterion.id, lines).admit(key.public())?;
        }
        let root = Root::open(root)?;
        check_input_patterns(&root, content, &criterion, &task.name)?;

        let path = receipt_path(&criterion.id);
        let unusable = |error| Problem::unusable(&path, &error);
        let directory = root.make_directory_of(&path).map_err(unusable)?;
        let last_run = LastRun::load(&root, &path);
        let was_signed = receipt::has_signature(&directory, &criterion.id);
        receipt::remove(&directory, &criterion.id)?;
        let time = SystemTime::now();
        let inputs = read_inputs(&root, &task, &criterion, watcher)?;
        let backdated = last_run
            .map(|last| last.backdated(&root, &inputs))
            .unwrap_or_default();
        let old_outputs = with_outputs(&root, &criterion, |survey| {
            let paths = survey.paths().map(str::to_owned);
            Ok(HashMap::from_iter(paths.zip(survey.inspect()?)))
        })?;
        directory
            .wait_for_clock(old_outputs.values().copied())
            .map_err(unusable)?;
        Ok(Self {
            root,
            task,
            criterion,
            key,
            was_signed,
            time,
            inputs,
            backdated,
            old_outputs,
        })
    }

    pub fn command(&self) -> &[String] {
        &self.criterion.command
    }

    /// Returns the root, with no symlink in its path.
    pub fn root(&self) -> &Path {
        &self.root.path
    }

    /// Writes the receipt, and signs it if there is a key.
    pub fn finish(&self, exit_code: u8, watcher: Watcher<'_>) -> Result<(), Error> {
        let outputs = self.read_outputs(watcher)?;
        let Run { id, command, .. } = &self.criterion;
        let run = record::Run {
            criterion: id.clone(),
            command: command.clone(),
            exit_code: exit_code.into(),
        };
        let draft = RecordDraft {
            task: &self.task,
            time: self.time,
            purpose: Purpose::Run {
                run,
                outputs: &outputs,
            },
            entries: &self.inputs,
        };
        Ok(receipt::write(&self.root, id, &draft, self.key.as_ref())?)
    }

    /// Returns the reasons why a run that succeeded may still not count, or not mean what it seems
    /// to.
    pub fn warnings(&self, watcher: Watcher<'_>) -> Vec<Problem> {
        let backdated = self.backdated.iter().map(|path| {
            Problem::with(
                path,
                "has changed since the last run but is dated before it, so a build tool may have \
                 reused an old build",
            )
        });
        let mut warnings = first_few(backdated, "`touch` it, then run the command again");
        if self.key.is_some() && self.criterion.signers.is_none() {
            let message = format!(
                "`{}` has no `signers`, so no check will look at its signature",
                self.criterion.id
            );
            warnings.push(
                Problem::general(message).hint("whoever set the task can add the public key there"),
            );
        }
        if self.key.is_none() && self.was_signed && self.criterion.signers.is_some() {
            let problem = Problem::general(
                "this run has replaced a signed receipt with one that is not signed",
            );
            warnings.push(problem.hint("one of its `signers` must run it again, and sign it"));
        }
        match read_inputs(&self.root, &self.task, &self.criterion, watcher) {
            Ok(now) => {
                let changed = entries::differences(&self.inputs, &now).map(|difference| {
                    Problem::with(
                        difference.path,
                        format!(
                            "is an input, and {} while the command ran",
                            difference.describe()
                        ),
                    )
                });
                warnings.extend(first_few(changed, CHANGED_OWN_INPUTS));
            }
            Err(blocked) => warnings.extend(Error::from(blocked).problems),
        }
        warnings
    }

    fn read_outputs(&self, watcher: Watcher<'_>) -> Result<Vec<RecordedOutput>, Blocked> {
        with_outputs(&self.root, &self.criterion, |survey| {
            let stats = survey.inspect()?;
            let mut recorded = Vec::new();
            for (entry, new) in survey.hash(watcher)?.into_iter().zip(stats) {
                let old = self.old_outputs.get(&entry.path);
                let is_written =
                    old.is_none_or(|old| old.identity != new.identity || old.ctime != new.ctime);
                recorded.push(RecordedOutput { entry, is_written });
            }
            Ok(recorded)
        })
    }
}

fn first_few(mut problems: impl Iterator<Item = Problem>, hint: &str) -> Vec<Problem> {
    let mut shown = Vec::from_iter(problems.by_ref().take(MAX_NAMED));
    let more = problems.count();
    if more > 0 {
        shown.push(Problem::general(format!(
            "the same is true of {}",
            text::count(more, "more input")
        )));
    }
    shown
        .into_iter()
        .map(|problem| problem.hint(hint))
        .collect()
}

fn criterion_with<'a>(
    command: &[OsString],
    task: &'a Task2,
    task_name: &Path,
    commands: &Commands,
) -> Result<&'a Run, Problem> {
    if let Some(run) = task
        .runs()
        .find(|run| command.iter().eq(run.command.iter().map(String::as_str)))
    {
        return Ok(run);
    }
    let expected = Vec::from_iter(task.runs().map(|run| commands.run(&run.command)));
    let problem = Problem::with(
        task_name,
        "has no `run` criterion with exactly this command, so nothing was started",
    );
    Err(problem.hint(match &expected[..] {
        [] => "the task has no `run` criterion at all".into(),
        lines => format!("the task expects: {}", lines.join("  or:  ")),
    }))
}

fn check_input_patterns(
    root: &Root,
    task: &Task2,
    criterion: &Run,
    task_name: &Path,
) -> Result<(), Error> {
    if criterion.inputs.is_none() {
        return Ok(());
    }
    let scope = Scope::new(task).map_err(Blocked::from)?;
    let chosen = Patterns::watching(&criterion.inputs).map_err(Blocked::from)?;
    let filter = |path: &str, is_directory| {
        let is_chosen = if is_directory {
            chosen.may_cover_under(path)
        } else {
            chosen.covers(path)
        };
        is_chosen && scope.takes(path, is_directory)
    };
    let survey = retry_if_changed(|| Survey::new(&root.dir, "", &filter, TREE_LIMITS));
    let survey = survey.map_err(Blocked::from)?;
    let id = &criterion.id;
    let inputs = Inputs::of_run(task, criterion).map_err(Blocked::from)?;
    let mut reasons = patterns::unmatched(id, field::INPUTS, &criterion.inputs, survey.paths())?;
    if reasons.is_empty() && !survey.paths().any(|path| inputs.covers(path)) {
        reasons.push(format!(
            "all that the `inputs` of `{id}` match is in its `except` or its `outputs`"
        ));
    }
    let hint =
        "correct it, see that `ignore` does not cover its files, or first run whatever makes them";
    let refusal =
        |reason: String| Problem::with(task_name, reason + ", so nothing was started").hint(hint);
    Error::if_any(reasons.into_iter().map(refusal).collect())
}

fn read_inputs(
    root: &Root,
    task: &Task,
    criterion: &Run,
    watcher: Watcher<'_>,
) -> Result<Vec<Entry>, Blocked> {
    let Some(task) = task.version_2() else {
        return Ok(Vec::new());
    };
    let scope = Scope::new(task)?;
    let inputs = Inputs::of_run(task, criterion)?;
    let filter = |path: &str, is_directory| {
        scope.takes(path, is_directory) && inputs.takes(path, is_directory)
    };
    let attempt = || entries::read(&root.dir, &filter, watcher);
    Ok(retry_if_changed(attempt)?)
}

/// Lists what is under a run's output paths, and has `read` look at it.
fn with_outputs<T>(
    root: &Root,
    criterion: &Run,
    read: impl Fn(Survey<'_>) -> Result<T, TreeError>,
) -> Result<T, Blocked> {
    let outputs = Subtrees::new(criterion.output_paths());
    let filter = |path: &str, is_directory| outputs.takes(path, is_directory);
    let attempt = || read(Survey::new(&root.dir, "", &filter, TREE_LIMITS)?);
    Ok(retry_if_changed(attempt)?)
}
