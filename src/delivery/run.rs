//! One verification, in the order of the protocol's steps.

use std::path::Path;

use super::artifacts::{self, CheckedArtifact};
use super::judgement::Judgement;
use super::{DeliveryFailure, criteria, read_task};
use crate::diagnostic::Fault;
use crate::os::fs::{self, ConfinedRoot};
use crate::wire::Valid;
use crate::wire::common::Code;
use crate::wire::task::{Artifact, Criterion, Task};

/// Everything that a verification found, with more detail than its report may contain.
#[derive(Debug, Default)]
pub struct Run {
    task: Option<Valid<Task>>,
    checked: Vec<CheckedArtifact>,
    judged: Vec<Judgement>,
    /// The faults of the task, the arguments or the root. Any of them stops the run.
    stops: Vec<DeliveryFailure>,
}

impl Run {
    pub fn new(root: &Path, task: &[u8]) -> Self {
        let task = match read_task(task) {
            Ok(task) => task,
            Err(faults) => return Self::refused(faults),
        };
        let mut run = Self::default();
        if let Err(fault) = run.check(root, &task) {
            run.stops.push(DeliveryFailure::new(*fault));
        }
        Self {
            task: Some(task),
            ..run
        }
    }

    /// A run that ended before it had a task.
    pub fn refused(faults: Vec<Fault<Code>>) -> Self {
        Self {
            stops: faults.into_iter().map(DeliveryFailure::new).collect(),
            ..Self::default()
        }
    }

    fn check(&mut self, root: &Path, task: &Valid<Task>) -> Result<(), Box<Fault<Code>>> {
        let malformed = || {
            Fault::new(
                "",
                "the artifact root must be absolute, normalised and not `/`",
            )
            .code(Code::InvalidArtifactRoot)
            .hint("pass its real path, without `.`, `..`, or a doubled or trailing slash")
        };
        let unusable = |error: fs::Error| {
            let fault = artifacts::unusable(&error);
            Fault {
                message: format!("the artifact root {}", fault.message),
                ..fault
            }
        };
        let root = ConfinedRoot::open(root)
            .ok_or_else(malformed)?
            .map_err(unusable)?;
        let parsed: Vec<_> = task
            .criteria
            .iter()
            .filter_map(Criterion::parsed_artifact)
            .collect();
        self.checked = artifacts::check(&root, task, &parsed);
        if self.block().is_none() {
            let judged = criteria::judge(task, &self.checked);
            root.confirm().map_err(unusable)?;
            self.judged = judged;
        }
        Ok(())
    }

    pub fn task(&self) -> Option<&Task> {
        self.task.as_deref()
    }

    pub fn artifacts(&self) -> impl Iterator<Item = (&Artifact, &CheckedArtifact)> {
        self.task()
            .into_iter()
            .flat_map(|task| &task.artifacts)
            .zip(&self.checked)
    }

    pub fn criteria(&self) -> impl Iterator<Item = (&Criterion, &Judgement)> {
        self.task()
            .into_iter()
            .flat_map(|task| &task.criteria)
            .zip(&self.judged)
    }

    /// The faults of the task, the arguments or the root.
    pub fn stops(&self) -> &[DeliveryFailure] {
        &self.stops
    }

    /// Returns the failure that ended the run early, if there is one.
    pub fn block(&self) -> Option<&DeliveryFailure> {
        self.stops.first().or_else(|| self.checked.last()?.block())
    }

    pub fn failures(&self) -> impl Iterator<Item = &DeliveryFailure> {
        let of_artifacts = self.checked.iter().filter_map(CheckedArtifact::failure);
        of_artifacts
            .chain(self.judged.iter().flat_map(Judgement::failures))
            .chain(&self.stops)
    }
}
