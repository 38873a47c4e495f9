//! Records one run of a command: its inputs before it starts, and its outputs and results after it
//! ends. The caller starts it.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::backdated::LastRun;
use super::choice::{self, Choice};
use super::outputs::Outputs;
use super::signers::Signers;
use super::write::{Purpose, RecordDraft};
use super::{busy, earlier, receipt, reports};
use crate::check::report::shell::Commands;
use crate::check::report::{Blocked, results};
use crate::check::task::Task;
use crate::check::tree::{Coverage, Inputs, Listing, Root, Scope, Tree, entries, receipt_path};
use crate::diagnostic::{Error, Problem, text};
use crate::document::Source;
use crate::os::fs::{Entry, EntryState, Lock, Watcher, spelling};
use crate::os::{CommandEnd, Listener};
use crate::sign::SigningKey;
use crate::testing::results::{Collector, Format, Output, Results, Screen, TestResult};
use crate::wire::record;
use crate::wire::task_2::{self, Run, Task2};

/// These are the codes that a shell gives.
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

/// A command may touch thousands of inputs, and a few show the cause.
const MAX_NAMED: usize = 10;

const CHANGED_OWN_INPUTS: &str = "this receipt is stale already. Whoever set the task can add \
                                  caches to `ignore`, results to this run's `outputs` and \
                                  anything else to its `except`, and must then record a new start";

/// A run whose inputs have been recorded, and whose old receipt is gone.
pub struct Recorder<'a> {
    root: Root,
    task: Task,
    criterion: Run,
    key: Option<&'a SigningKey>,
    /// Whether the receipt that this run replaces had a signature.
    was_signed: bool,
    time: SystemTime,
    /// The masked paths are among them.
    inputs: Vec<Entry>,
    /// The inputs that were given a new date.
    redated: Vec<String>,
    old_outputs: Outputs,
    results: Collector,
    _is_going: Option<Lock>,
}

/// How a command ended, to its receipt.
pub enum Ending {
    Finished(u8),
    NotStarted(u8, Problem),
    /// It gets no receipt.
    Interrupted(u8),
}

/// Where the worker is shown the output that is read.
pub type Streams<'a> = [&'a mut (dyn Write + Send); 2];

impl<'a> Recorder<'a> {
    /// Finds the criterion for the command and records its inputs. The old receipt is removed last,
    /// so it is still there if this fails.
    pub fn begin(
        root: &Path,
        source: &Source,
        choice: Choice<'_>,
        key: Option<&'a SigningKey>,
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
        let criterion = choice.criterion_in(content, &task.name, commands)?.clone();
        if let (Some(key), Some(lines)) = (&key, &criterion.signers) {
            Signers::new(&criterion.id, lines).admit(key.public())?;
        }
        let root = Root::open(root)?;
        choice::check_directory(&root, &criterion)?;
        let time = SystemTime::now();
        let listing = Listing::of(
            &root,
            &Scope::of(Some(content)).map_err(Blocked::from)?,
            None,
        )?;
        choice::check_input_patterns(&listing, content, &criterion, &task.name)?;

        let path = receipt_path(&criterion.id);
        let last_run = LastRun::load(&root, &path);
        let unusable = |error| Problem::unusable(&path, &error);
        let directory = root.make_directory_of(&path).map_err(unusable)?;
        let is_going = busy::announce(&directory);
        let inputs = read_inputs(listing, &root, content, &criterion, watcher)?;
        let old_outputs = Outputs::read(&root, &criterion, watcher)?;

        let may_be_baseline = (last_run.as_ref().and_then(LastRun::receipt)).is_some_and(|last| {
            last.is_for_task(task.id(), task.sha256) && last.can_be_baseline_of(&criterion)
        });
        let redated = last_run
            .map(|last| last.redate(&root, &inputs))
            .transpose()?;
        directory
            .wait_for_clock(old_outputs.stats())
            .map_err(unusable)?;
        let was_signed = receipt::has_signature(&directory, &criterion.id);
        if let Some(path) = criterion.results_path() {
            reports::prepare(&root, path)?;
        }
        if may_be_baseline {
            // If it cannot be kept, there is only one baseline fewer.
            let _ = earlier::keep(&root, &criterion.id, task.sha256);
        }
        receipt::remove(&directory, &criterion.id)?;
        Ok(Self {
            results: Collector::under(&root.path),
            root,
            task,
            criterion,
            key,
            was_signed,
            time,
            inputs: with_masked(inputs),
            redated: redated.unwrap_or_default(),
            old_outputs,
            _is_going: is_going,
        })
    }

    /// Has `start` run the command in its directory, and reads the results in its output meanwhile.
    pub fn run(
        &mut self,
        [out, err]: Streams<'_>,
        start: impl FnOnce(&[String], &Path, Option<Listener<'_>>) -> io::Result<CommandEnd>,
    ) -> Result<Ending, Problem> {
        let Run {
            command, results, ..
        } = &self.criterion;
        let format = results
            .as_ref()
            .and_then(|task_2::Results { format, path }| {
                path.is_none().then(|| Format::of(*format))
            });
        let mut read = |output: &mut dyn Read| {
            if let Some(format) = &format {
                let screen = Screen {
                    out: &mut *out,
                    err: &mut *err,
                };
                format.read(Output::new(output, Some(screen)), &mut self.results);
            }
        };
        let listener = format.as_ref().map(|format| Listener {
            takes_stderr: format.needs_stderr,
            read: &mut read,
        });
        let directory =
            PathBuf::from_iter(self.root.path.join(self.criterion.directory()).components());
        let about_program =
            |message| Problem::with(command.first().map_or("", String::as_str), message);
        match start(command, &directory, listener) {
            Ok(CommandEnd::Finished(status)) => Ok(Ending::Finished(status)),
            Ok(CommandEnd::Interrupted(status)) => Ok(Ending::Interrupted(status)),
            Ok(CommandEnd::NotStarted(error)) => {
                let status = if error.kind() == ErrorKind::NotFound {
                    NOT_FOUND
                } else {
                    NOT_EXECUTABLE
                };
                Ok(Ending::NotStarted(
                    status,
                    about_program(format!("cannot be started: {error}")),
                ))
            }
            Err(error) => Err(about_program(format!(
                "gave no exit status, so there is no receipt: {error}"
            ))),
        }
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

    /// Writes the receipt, and signs it if there is a key. Returns the reasons why a run that
    /// succeeded may still not count, or not mean what it seems to.
    pub fn finish(mut self, exit_code: u8, watcher: Watcher<'_>) -> Result<Vec<Problem>, Error> {
        let outputs = Outputs::read(&self.root, &self.criterion, watcher)?.since(&self.old_outputs);
        let mut collected = std::mem::take(&mut self.results);
        let wanted = self.criterion.results.as_ref();
        if let Some((wanted, path)) = wanted.zip(self.criterion.results_path()) {
            reports::read(
                &self.root,
                path,
                &Format::of(wanted.format),
                &outputs,
                &mut collected,
            );
        }
        let results = wanted.map(|_| collected.into_results(exit_code == 0));
        let Run { id, command, .. } = &self.criterion;
        let run = record::Run {
            criterion: id.clone(),
            command: command.clone(),
            directory: self
                .criterion
                .directory
                .as_ref()
                .map(|path| path.normal().into()),
            results_fault: results
                .as_ref()
                .and_then(|results| Some(results.flaw.as_ref()?.fault)),
            exit_code: exit_code.into(),
        };
        let draft = RecordDraft {
            task: &self.task,
            time: self.time,
            purpose: Purpose::Run {
                run,
                outputs: &outputs,
                tests: results.as_ref().map(|results| results.tests.as_slice()),
            },
            entries: &self.inputs,
        };
        receipt::write(&self.root, id, &draft, self.key)?;
        let unusable = results.and_then(|results| self.why_unusable(&results));
        Ok(unusable.into_iter().chain(self.warnings(watcher)).collect())
    }

    fn why_unusable(&self, Results { tests, flaw }: &Results) -> Option<Problem> {
        let why = results::why_unusable(&self.criterion, flaw.as_ref().map(|flaw| flaw.fault));
        let detail = flaw.as_ref().and_then(|flaw| flaw.detail.as_ref());
        let message = detail.map_or_else(|| why.clone(), |detail| format!("{why}: {detail}"));
        (flaw.is_some() || !tests.iter().any(TestResult::has_run))
            .then(|| Problem::general(message))
    }

    fn warnings(&self, watcher: Watcher<'_>) -> Vec<Problem> {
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
