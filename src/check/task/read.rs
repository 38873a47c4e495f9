//! Reads a task of either version.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::rules;
use crate::check::limits::TASK_LIMITS;
use crate::check::report::{Blocked, Finding, version_1};
use crate::delivery;
use crate::diagnostic::{Fault, ParseError, Problem};
use crate::document::{self, Source, Syntax};
use crate::os::fs::Sha256;
use crate::os::parallel;
use crate::wire::common::Id;
use crate::wire::task_2::{self, Task2};
use crate::wire::{PartialDocument, Valid, task as task_1};

/// The name that is looked for when no task is named.
pub const TASK_FILE: &str = "handoff.yaml";

/// The path of a directory's task, if it has one. A broken link counts, so that it is reported.
pub fn task_in(directory: &Path) -> Option<PathBuf> {
    let task = directory.join(TASK_FILE);
    task.symlink_metadata().is_ok().then_some(task)
}

/// A task that keeps every rule of its version.
#[derive(Debug)]
pub struct Task {
    /// The name of its file.
    pub name: PathBuf,
    pub sha256: Sha256,
    pub version: Version,
}

#[derive(Debug)]
pub enum Version {
    One { id: Id },
    Two(Valid<Task2>),
}

impl Task {
    /// Fails with all its faults, in the order of the text. No other file is read.
    pub fn read(source: &Source) -> Result<Self, Blocked> {
        Ok(Self {
            name: source.name.clone(),
            sha256: Sha256::of(&source.bytes),
            // Compiling the schemas inside a task needs a deep stack.
            version: parallel::with_deep_stack(|| Version::read(source))?,
        })
    }

    pub fn id(&self) -> &Id {
        match &self.version {
            Version::One { id } => id,
            Version::Two(task) => &task.task_id,
        }
    }

    pub fn version_2(&self) -> Option<&Task2> {
        match &self.version {
            Version::One { .. } => None,
            Version::Two(task) => Some(task),
        }
    }
}

impl Version {
    fn read(source: &Source) -> Result<Self, Blocked> {
        let invalid =
            |problems: Vec<Problem>| Blocked(problems.iter().map(Finding::of_task).collect());
        let (source, value) = parse_task(source).map_err(|problem| invalid(vec![problem]))?;
        if value[task_1::field::SCHEMA_VERSION] == task_1::SCHEMA_VERSION {
            if source.syntax == Syntax::Json {
                return Self::read_version_1(&source);
            }
            let fault = Fault::new(
                task_1::at::SCHEMA_VERSION,
                "is 1, and a version 1 task must be JSON",
            )
            .hint(format!("write `schemaVersion: {}`", task_2::SCHEMA_VERSION));
            return Err(invalid(source.problems(vec![fault])));
        }
        let (task, faults) = match Valid::new(&value) {
            Ok(task) => (Some(task), Vec::new()),
            Err(faults) => (None, faults),
        };
        let document = PartialDocument { value, faults };
        let faults = [rules::task_faults(&document), document.faults].concat();
        match task {
            Some(task) if faults.is_empty() => Ok(Self::Two(task)),
            _ => Err(invalid(source.problems(faults))),
        }
    }

    fn read_version_1(source: &Source) -> Result<Self, Blocked> {
        match delivery::read_task(&source.bytes) {
            Ok(task) => Ok(Self::One {
                id: task.task_id.clone(),
            }),
            Err(faults) => {
                let finding = |fault| {
                    version_1::finding(&delivery::DeliveryFailure::new(fault), &source.name)
                };
                Err(Blocked(faults.into_iter().map(finding).collect()))
            }
        }
    }
}

/// Parses a task as JSON or YAML. The source comes back with the syntax that was used.
/// JSON is tried first whatever the file's name is, because the YAML parser does not accept all
/// JSON.
pub fn parse_task(source: &Source) -> Result<(Source, Value), Problem> {
    let must_be_json = source
        .name
        .extension()
        .is_some_and(|extension| extension == "json");
    let in_syntax = |syntax| source.clone().read_as(syntax);
    match document::parse(&source.bytes, Syntax::Json, TASK_LIMITS) {
        Ok(value) => Ok((in_syntax(Syntax::Json), value)),
        Err(fault) if must_be_json || fault.code != ParseError::NotJson => {
            Err(Problem::new(&source.name, *fault))
        }
        Err(_) => {
            let source = in_syntax(Syntax::Yaml);
            let value = source.parse(TASK_LIMITS)?;
            Ok((source, value))
        }
    }
}
