//! The public interface for making a run.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;

use super::record::{Choice, Ending, Recorder};
use super::report::shell::Commands;
use crate::diagnostic::{Error, Problem};
use crate::document::{Source, Syntax};
use crate::os::{self, Blocking};
use crate::sign::SigningKey;

/// What `handoff run` does: it runs a command that the task names, and writes its receipt.
///
/// The caller gives the command, since none is ever taken from a task. Signals, the working
/// directory and the environment of this process stay as they are, so runs of different criteria may
/// be made on several threads.
///
/// ```
/// use std::process::Command;
///
/// use handoff_verify::check::{Check, Run, Start, Status};
///
/// let root = tempfile::tempdir()?;
/// let task = b"
/// schemaVersion: 2
/// taskId: fix-sum
/// criteria: [{id: tests, type: run, command: [cat, results.tap], results: {format: tap}}]
/// ";
/// std::fs::write(root.path().join("results.tap"), "1..1\nnot ok 1 - adds\n")?;
/// Start::new(root.path(), task).write()?;
///
/// std::fs::write(root.path().join("results.tap"), "1..1\nok 1 - adds\n")?;
/// let mut command = Command::new("cat");
/// command.arg("results.tap");
/// let (mut out, mut err) = (Vec::new(), Vec::new());
/// let ran = Run::new(root.path(), task).run_with_output(command, &mut out, &mut err)?;
/// assert_eq!((ran.exit_code(), out.as_slice()), (0, &b"1..1\nok 1 - adds\n"[..]));
///
/// let report = Check::new(root.path(), task).run();
/// assert_eq!(report.status(), Status::Completed);
/// assert_eq!(report.criteria()[0].summary(), "1 passed");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Run<'a> {
    root: PathBuf,
    task: Source,
    id: Option<String>,
    key: Option<&'a SigningKey>,
}

/// A run that has a receipt.
#[derive(Debug)]
pub struct Ran {
    exit_code: u8,
    warnings: Vec<String>,
}

impl<'a> Run<'a> {
    /// `task` is YAML or JSON. A check must be given the very same bytes.
    pub fn new(root: impl Into<PathBuf>, task: &[u8]) -> Self {
        Self {
            root: root.into(),
            task: Source::json("task", task).read_as(Syntax::Yaml),
            id: None,
            key: None,
        }
    }

    /// Names the criterion. That is needed only if several have the command.
    pub fn id(self, id: &str) -> Self {
        Self {
            id: Some(id.into()),
            ..self
        }
    }

    /// Signs the receipt. Keep the key out of the command's environment and off its disk.
    pub fn sign(self, key: &'a SigningKey) -> Self {
        Self {
            key: Some(key),
            ..self
        }
    }

    /// Runs the command in the criterion's directory. Its program and arguments must be exactly
    /// those of the criterion, and it keeps its environment and streams. Output that has the results
    /// is read, and passed on to the stdout and stderr of this process.
    ///
    /// A command that fails or cannot be started is no error: it gets a receipt that says so.
    pub fn run(&self, command: Command) -> Result<Ran, Error> {
        self.run_with_output(
            command,
            &mut Blocking(io::stdout()),
            &mut Blocking(io::stderr()),
        )
    }

    /// Like [`Self::run`], but the output that is read is passed on to these. A stream that has no
    /// results goes where `command` says.
    pub fn run_with_output(
        &self,
        mut command: Command,
        out: &mut (dyn Write + Send),
        err: &mut (dyn Write + Send),
    ) -> Result<Ran, Error> {
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        let choice = Choice {
            command: &Vec::from_iter(words.map(Into::into)),
            id: self.id.as_deref(),
        };
        let mut recorder = Recorder::begin(
            &self.root,
            &self.task,
            choice,
            self.key,
            &Commands::default(),
            None,
        )?;
        let mut warnings = recorder.notes();
        let ending = recorder.run([out, err], |_, directory, listener| {
            command.current_dir(directory).env("PWD", directory);
            os::run_prepared(command, listener)
        })?;
        let exit_code = match ending {
            Ending::Finished(status) | Ending::Interrupted(status) => status,
            Ending::NotStarted(status, problem) => {
                warnings.push(problem.to_string());
                status
            }
        };
        warnings.extend(
            recorder
                .finish(exit_code, None)?
                .iter()
                .map(Problem::to_string),
        );
        Ok(Ran {
            exit_code,
            warnings,
        })
    }
}

impl Ran {
    /// That of the command: 128 + N if signal N killed it, and 126 or 127 if it could not be started.
    pub fn exit_code(&self) -> u8 {
        self.exit_code
    }

    /// What `handoff run` would have said, such as that the results were cut short.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
