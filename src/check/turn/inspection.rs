//! A check, with what it shows of the turn: which files changed, and which runs depend on those.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::edits::Edits;
use super::kept_start::KeptStart;
use super::subject::Subject;
use crate::check::reading::{Reading, WithoutStart};
use crate::check::record::receipt;
use crate::check::report::{Blocked, CriterionResult, Finding, Report};
use crate::check::task::Task;
use crate::check::tree::{Difference, Extent, Inputs, Root, Subtrees};
use crate::os::fs::{Sha256, spelling};
use crate::os::parallel;
use crate::wire::task_2::{Criterion, Run, Task2};

pub struct Inspection {
    pub report: Report,
    /// It is None if the tree cannot be compared with the start.
    pub edits: Option<Edits>,
    /// A digest of the edits, without the runs' outputs. Making a run again does not change it.
    pub work_digest: String,
    /// The digests of the receipts with results that are not for the files as they are.
    pub outdated_receipts: BTreeSet<Sha256>,
    /// The keys are the ids of the runs, and of the criteria that read their outputs.
    touched: HashMap<String, Touched>,
    /// The digest of each changed file at the start. The keys are paths as findings have them.
    before: HashMap<String, Sha256>,
}

/// When the files of a run last changed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touched {
    NotSinceTheStart,
    InAnEarlierTurn,
    InThisTurn,
}

/// Recognises a finding in a later check, wherever its line has moved.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FindingKey(String);

impl FindingKey {
    pub fn of(parts: &[&str]) -> Self {
        let digest = Sha256::of(format!("{parts:?}").as_bytes()).to_string();
        Self(digest.chars().take(24).collect())
    }
}

impl Subject {
    /// `at_prompt` has the edits that earlier turns made since the start.
    pub fn inspect(&self, start: &KeptStart, at_prompt: &Edits) -> Inspection {
        let judged = parallel::with_deep_stack(|| self.judge(start, at_prompt));
        judged.unwrap_or_else(|blocked| Inspection {
            // What blocks a check, such as a changed schema file, may not block a comparison.
            edits: self.edits_since(start).ok(),
            ..Inspection::without_tree(Report::new(None, None, Err(blocked)))
        })
    }

    pub fn edits_since(&self, start: &KeptStart) -> Result<Edits, Blocked> {
        let (root, task) = self.open()?;
        let request = self.request_from(start);
        let compared = request.compare(&root, &task, WithoutStart::Block, Extent::Whole, None)?;
        let comparison = compared.comparison.iter();
        Ok(Edits::of(comparison.flat_map(|found| &found.differences)))
    }

    fn judge(&self, start: &KeptStart, at_prompt: &Edits) -> Result<Inspection, Blocked> {
        let task = Task::read(&self.task)?;
        let request = self.request_from(start);
        let reading = request.read(&task, WithoutStart::Block, Extent::Whole, None)?;
        let results = request.judge(&task, &reading)?;

        let differences = || (reading.comparison.iter()).flat_map(|found| &found.differences);
        let edits = Edits::of(differences());
        let runs = task.version_2().into_iter().flat_map(Task2::runs);
        let outputs = Subtrees::new(runs.flat_map(Run::output_paths));
        let work = Edits::of(differences().filter(|found| !outputs.covers(&found.path)));
        let before = |found: &Difference| {
            Some((
                spelling::for_people(&found.path),
                found.before?.digest_of_file()?,
            ))
        };
        Ok(Inspection {
            outdated_receipts: outdated_receipts(&task, &results, &reading.root),
            report: Report::new(Some(task.id()), Some(task.sha256), Ok(results)),
            work_digest: work.digest(),
            touched: match task.version_2() {
                Some(task) => touched(task, &reading, &edits, at_prompt)?,
                None => HashMap::default(),
            },
            before: differences().filter_map(before).collect(),
            edits: Some(edits),
        })
    }
}

impl Inspection {
    pub fn without_tree(report: Report) -> Self {
        Self {
            report,
            edits: None,
            work_digest: String::new(),
            outdated_receipts: BTreeSet::new(),
            touched: HashMap::default(),
            before: HashMap::default(),
        }
    }

    /// Returns None for a criterion that depends on no run.
    pub fn touched(&self, criterion: &str) -> Option<Touched> {
        self.touched.get(criterion).copied()
    }

    /// A changed test keeps its key however it is edited further, until a start has its new text.
    pub fn key(&self, criterion: Option<&str>, finding: &Finding) -> FindingKey {
        let criterion = criterion.unwrap_or_default();
        let path = finding.path().unwrap_or_default();
        let code = finding.code().to_string();
        match finding.change() {
            Some(change) => {
                let before = (self.before.get(path).map(Sha256::to_string)).unwrap_or_default();
                let name = change.name().unwrap_or_default();
                FindingKey::of(&[criterion, &code, path, name, &before])
            }
            None => FindingKey::of(&[criterion, &code, path, finding.redacted().message]),
        }
    }
}

fn outdated_receipts(task: &Task, results: &[CriterionResult], root: &Root) -> BTreeSet<Sha256> {
    let is_outdated = |run: &&Run| {
        let is_current =
            |result: &CriterionResult| result.id() == run.id.as_str() && result.has_current_receipt;
        run.results.is_some() && !results.iter().any(is_current)
    };
    let runs = task.version_2().into_iter().flat_map(Task2::runs);
    let outdated = runs.filter(is_outdated);
    outdated
        .filter_map(|run| receipt::digest(root, &run.id))
        .collect()
}

/// A run's outputs count beside its inputs, or else one could be edited by hand.
fn touched(
    task: &Task2,
    reading: &Reading,
    edits: &Edits,
    at_prompt: &Edits,
) -> Result<HashMap<String, Touched>, Blocked> {
    let mut touched = HashMap::default();
    for run in task.runs() {
        let inputs = Inputs::of_run(task, run, &reading.tree.links)?;
        let outputs = Subtrees::new(run.output_paths());
        let is_its_own = |path: &str| inputs.covers(path) || outputs.covers(path);
        let when = if !edits.paths().any(is_its_own) {
            Touched::NotSinceTheStart
        } else if edits.since(at_prompt).any(is_its_own) {
            Touched::InThisTurn
        } else {
            Touched::InAnEarlierTurn
        };
        let reads_output = |criterion: &&Criterion| {
            let mut paths = criterion.paths().into_iter();
            paths.any(|path| outputs.covers(path))
        };
        let readers = task.criteria.iter().filter(reads_output).map(Criterion::id);
        for id in readers.chain([&run.id]) {
            let latest = touched.entry(id.to_string()).or_insert(when);
            *latest = when.max(*latest);
        }
    }
    Ok(touched)
}
