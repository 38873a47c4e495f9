//! Shows a reviewer the work, and signs exactly what was shown.

use std::path::PathBuf;
use std::time::SystemTime;

use super::reading::Reading;
use super::record::{Purpose, RecordDraft, Signers, receipt};
use super::report::{Blocked, CriterionResult};
use super::task::{Task, patterns};
use super::tree::{Difference, Inputs, Root, receipt_path};
use crate::diagnostic::text::{self, quoted};
use crate::diagnostic::{Error, Fault, Problem};
use crate::os::fs::{Entry, EntryState, spelling};
use crate::sign::{PublicKey, SigningKey};
use crate::wire::record;
use crate::wire::task_2::{Approval, IgnoreRule, Task2, field};

/// The work as it was at one moment, for the signer of an `approval` to look at.
///
/// The tree is read once, so what is approved is what was shown, whatever has been edited since.
///
/// ```
/// use std::time::SystemTime;
///
/// use handoff_verify::check::{Check, Status};
/// use handoff_verify::sign::SigningKey;
///
/// # let directory = tempfile::tempdir()?;
/// # let key_file = directory.path().join("ana");
/// # std::process::Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key_file).status()?;
/// let key = SigningKey::from_openssh(&std::fs::read(key_file)?, None)?;
/// let task = format!("
/// schemaVersion: 2
/// taskId: release-notes
/// criteria:
///   - {{id: review, type: approval, signers: ['{}']}}
/// ", key.public_key());
/// let root = tempfile::tempdir()?;
/// std::fs::write(root.path().join("NOTES.md"), "The delay is capped.")?;
///
/// let check = Check::new(root.path(), task.as_bytes());
/// assert_eq!(check.run().status(), Status::Pending);
///
/// let review = check.review("review")?;
/// assert_eq!(review.paths().collect::<Vec<_>>(), ["NOTES.md"]);
/// review.approve(&key, SystemTime::now())?;
/// assert_eq!(check.run().status(), Status::Completed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Review {
    root: Root,
    task: Task,
    criterion: Approval,
    other_criteria: Vec<CriterionResult>,
    changes: Option<Vec<Change>>,
    inputs: Vec<Entry>,
}

/// An entry that differs from the start.
#[derive(Clone, Debug)]
pub struct Change {
    path: String,
    description: &'static str,
    is_covered: bool,
}

impl Review {
    /// What the task says that the reviewer vouches for.
    pub fn description(&self) -> Option<&str> {
        self.criterion.description.as_deref()
    }

    /// The verdicts on the rest of the task. One that failed does not prevent an approval.
    pub fn other_criteria(&self) -> &[CriterionResult] {
        &self.other_criteria
    }

    /// What differs from the start, sorted by path. None if there is no start record and no base.
    pub fn changes(&self) -> Option<&[Change]> {
        self.changes.as_deref()
    }

    /// The paths that the approval covers, sorted. The worker chose them, so escape them before
    /// showing them. A byte that is not UTF-8 is a NUL and two hex digits, as in the record.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().map(|entry| entry.path.as_str())
    }

    /// Writes the signed record under `.handoff/receipts`. The key must be among the criterion's
    /// `signers`.
    pub fn approve(&self, key: &SigningKey, now: SystemTime) -> Result<(), Error> {
        self.admit_signer(key.public())?;
        let draft = RecordDraft {
            task: &self.task,
            time: now,
            purpose: Purpose::Approval(record::Approval {
                criterion: self.criterion.id.clone(),
            }),
            entries: &self.inputs,
        };
        Ok(receipt::write(
            &self.root,
            &self.criterion.id,
            &draft,
            Some(key),
        )?)
    }

    /// Fails unless the key is among the signers. Returns the name of its owner.
    pub(crate) fn admit_signer(&self, key: &PublicKey) -> Result<String, Problem> {
        Signers::new(&self.criterion.id, &self.criterion.signers)
            .admit(key)
            .map(str::to_owned)
    }

    pub(crate) fn task_id(&self) -> &str {
        self.task.id()
    }

    pub(crate) fn criterion(&self) -> &Approval {
        &self.criterion
    }

    pub(crate) fn ignored(&self) -> &[IgnoreRule] {
        let ignore = self
            .task
            .version_2()
            .and_then(|task| task.ignore.as_deref());
        ignore.unwrap_or_default()
    }

    pub(crate) fn follows_git(&self) -> bool {
        self.task.version_2().is_some_and(Task2::follows_git)
    }

    /// Returns the path of the approval, from the root.
    pub(crate) fn record_path(&self) -> PathBuf {
        receipt_path(&self.criterion.id)
    }

    pub(super) fn new(
        task: Task,
        criterion: Approval,
        reading: Reading,
        mut results: Vec<CriterionResult>,
    ) -> Result<Self, Error> {
        let Reading {
            root,
            mut tree,
            comparison,
            ..
        } = reading;
        let id = &criterion.id;
        let inputs = Inputs::of_approval(&criterion, &tree.links).map_err(Blocked::from)?;
        let mut entries = std::mem::take(&mut tree.entries);
        let is_input = |path: &str| tree.may_be_input(path) && inputs.covers(path);
        // With a typo in `inputs`, the approval would stay valid however the intended files
        // changed.
        let paths = entries.iter().map(|entry| entry.path.as_str());
        let paths = paths.filter(|path| tree.may_be_input(path));
        let mut reasons = patterns::unmatched(id, field::INPUTS, &criterion.inputs, paths)?;
        let change = |difference: Difference| Change {
            path: spelling::for_people(&difference.path),
            description: difference.describe(),
            is_covered: is_input(&difference.path),
        };
        let changes = comparison.map(|found| found.differences.into_iter().map(change).collect());
        entries.retain(|entry| is_input(&entry.path));
        if reasons.is_empty() && entries.is_empty() {
            reasons.push(format!("`{id}` covers no file"));
        }
        for entry in entries
            .iter()
            .filter(|entry| entry.state == EntryState::Changing)
        {
            let path = quoted(&spelling::for_people(&entry.path));
            reasons.push(format!(
                "`{id}` covers {path}, which kept changing while it was read"
            ));
        }
        let hint = "correct its `inputs` or `except`, or see that its files are not ignored";
        let refusal = |reason: String| {
            let fault = Fault::new("", reason + ", so nothing was signed");
            Problem::new(&task.name, fault.hint(hint))
        };
        Error::if_any(reasons.into_iter().map(refusal).collect())?;

        results.retain(|result| result.id() != id.as_str());
        Ok(Self {
            root,
            task,
            criterion,
            other_criteria: results,
            changes,
            inputs: entries,
        })
    }
}

impl Change {
    /// The path, relative to the root. The worker chose it, so escape it before showing it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What happened to it, in words that follow the path, such as "was modified".
    pub fn description(&self) -> &str {
        self.description
    }

    /// False if the approval's `inputs` or `except` leave the entry out.
    pub fn is_covered(&self) -> bool {
        self.is_covered
    }
}

pub(crate) fn criterion_named<'a>(id: &str, task: &'a Task) -> Result<&'a Approval, Problem> {
    let task_name = &task.name;
    let Some(task) = task.version_2() else {
        let message = "is a version 1 task, which has no `approval` criteria";
        return Err(Problem::with(task_name, message));
    };
    if let Some(approval) = task.approvals().find(|approval| *approval.id == id) {
        return Ok(approval);
    }
    let known = text::list(
        task.approvals()
            .map(|approval| format!("`{}`", approval.id)),
    );
    let problem = Problem::with(
        task_name,
        format!("has no `approval` criterion with the id {}", quoted(id)),
    );
    Err(problem.hint(match known.as_str() {
        "" => "the task has no `approval` criterion at all".into(),
        known => format!("its approvals are: {known}"),
    }))
}
