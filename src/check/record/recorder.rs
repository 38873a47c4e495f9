//! Records one run of a command: its inputs before it starts, and its outputs after it ends. The
//! caller runs it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::time::SystemTime;

use super::backdated::LastRun;
use super::receipt;
use super::signers::Signers;
use super::write::{Purpose, RecordDraft, RecordedOutput};
use crate::check::report::Blocked;
use crate::check::report::shell::Commands;
use crate::check::task::{Task, patterns};
use crate::check::tree::{
    self, Coverage, Inputs, Listing, Root, Scope, Subtrees, Tree, entries, receipt_path,
};
use crate::diagnostic::{Error, Problem, text};
use crate::document::Source;
use crate::os::fs::{self, Entry, EntryState, Stat, Watcher, spelling};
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
    /// The masked paths are among them.
    inputs: Vec<Entry>,
    /// The inputs that were given a new date.
    redated: Vec<String>,
    /// The files that were under the output paths before the run.
    old_outputs: BTreeMap<String, Stat>,
}

impl Recorder {
    /// Finds the criterion for the command and records its inputs. The old receipt is removed last,
    /// so it is still there if this fails.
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
        let time = SystemTime::now();
        let listing = Listing::of(
            &root,
            &Scope::of(Some(content)).map_err(Blocked::from)?,
            None,
        )?;
        check_input_patterns(&listing, content, &criterion, &task.name)?;
        let inputs = read_inputs(listing, &root, content, &criterion, watcher)?;
        let old_outputs = inspect_outputs(&root, &criterion)?;

        let path = receipt_path(&criterion.id);
        let last_run = LastRun::load(&root, &path);
        let unusable = |error| Problem::unusable(&path, &error);
        let directory = root.make_directory_of(&path).map_err(unusable)?;
        let redated = last_run
            .map(|last| last.redate(&root, &inputs))
            .transpose()?;
        directory
            .wait_for_clock(old_outputs.values().copied())
            .map_err(unusable)?;
        let was_signed = receipt::has_signature(&directory, &criterion.id);
        receipt::remove(&directory, &criterion.id)?;
        Ok(Self {
            root,
            task,
            criterion,
            key,
            was_signed,
            time,
            inputs: with_masked(inputs),
            redated: redated.unwrap_or_default(),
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

    /// Says which inputs were given a new date.
    pub fn notes(&self) -> Vec<String> {
        let Some(first) = self.redated.first() else {
            return Vec::new();
        };
        let others = match self.redated.len() - 1 {
            0 => String::new(),
            count => format!(" and {}", text::count(count, "more input")),
        };
        vec![format!(
            "gave a new date to {}{others}, since the old one could make a build tool reuse \
             an old build",
            text::path(first)
        )]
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
        let mut warnings = Vec::new();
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
        match self.inputs_now(watcher) {
            Ok(now) => {
                let changed =
                    entries::differences(&self.inputs, &now, |_| true).map(|difference| {
                        let message = format!(
                            "is an input, and {} while the command ran",
                            difference.describe()
                        );
                        Problem::with(spelling::for_people(&difference.path), message)
                    });
                warnings.extend(first_few(changed, CHANGED_OWN_INPUTS));
            }
            Err(blocked) => warnings.extend(Error::from(blocked).problems),
        }
        warnings
    }

    fn inputs_now(&self, watcher: Watcher<'_>) -> Result<Vec<Entry>, Blocked> {
        let Some(task) = self.task.version_2() else {
            return Ok(Vec::new());
        };
        let listing = Listing::of(&self.root, &Scope::of(Some(task))?, None)?;
        Ok(with_masked(read_inputs(
            listing,
            &self.root,
            task,
            &self.criterion,
            watcher,
        )?))
    }

    fn read_outputs(&self, watcher: Watcher<'_>) -> Result<Vec<RecordedOutput>, Blocked> {
        let stats = inspect_outputs(&self.root, &self.criterion)?;
        let coverage = Coverage::of_paths(self.criterion.output_paths());
        let outputs =
            Listing::of_paths(stats.keys()).hash(&self.root.dir, &coverage, None, watcher)?;
        let stamp = |stat: &Stat| (stat.identity, stat.ctime);
        let recorded = |entry: Entry| RecordedOutput {
            is_written: self.old_outputs.get(&entry.path).map(stamp)
                != stats.get(&entry.path).map(stamp),
            entry,
        };
        Ok(outputs.entries.into_iter().map(recorded).collect())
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
    listing: &Listing,
    task: &Task2,
    criterion: &Run,
    task_name: &Path,
) -> Result<(), Error> {
    if criterion.inputs.is_none() {
        return Ok(());
    }
    let id = &criterion.id;
    let inputs = Inputs::of_run(task, criterion, &listing.links).map_err(Blocked::from)?;
    let mut reasons = patterns::unmatched(id, field::INPUTS, &criterion.inputs, listing.paths())?;
    if reasons.is_empty() && !listing.paths().any(|path| inputs.covers(path)) {
        reasons.push(format!(
            "all that the `inputs` of `{id}` match is in its `except` or its `outputs`"
        ));
    }
    let hint = "correct it, see that its files are not ignored, or first run whatever makes them";
    let refusal =
        |reason: String| Problem::with(task_name, reason + ", so nothing was started").hint(hint);
    Error::if_any(reasons.into_iter().map(refusal).collect())
}

fn read_inputs(
    listing: Listing,
    root: &Root,
    task: &Task2,
    criterion: &Run,
    watcher: Watcher<'_>,
) -> Result<Tree, Blocked> {
    let coverage = Coverage::of_inputs(Inputs::of_run(task, criterion, &listing.links)?);
    let mut tree = listing.hash(&root.dir, &coverage, None, watcher)?;
    tree.entries.retain(|entry| coverage.is_input(&entry.path));
    Ok(tree)
}

/// A receipt lists what was masked, since the run cannot depend on that.
fn with_masked(
    Tree {
        mut entries,
        masked,
        ..
    }: Tree,
) -> Vec<Entry> {
    entries.extend(masked.into_iter().map(|path| Entry {
        path,
        state: EntryState::Masked,
    }));
    entries.sort_by(|one, other| one.path.cmp(&other.path));
    entries
}

/// Returns the metadata of everything under a run's output paths.
fn inspect_outputs(root: &Root, criterion: &Run) -> Result<BTreeMap<String, Stat>, Blocked> {
    let paths = tree::paths_in(&root.dir, "", &Subtrees::new(criterion.output_paths()))?;
    let stats = fs::inspect_all(&root.dir, &Vec::from_iter(paths.iter().map(String::as_str)))?;
    Ok(stats
        .into_iter()
        .map(|(path, stat)| (path.into(), stat))
        .collect())
}
