//! What the work is compared with: a start record, or the commit that its branch began from.

use std::path::{Path, PathBuf};

use super::limits::{TASK_LIMITS, TREE_LIMITS};
use super::record::{Copies, Record, StartPlace};
use super::report::{Blocked, Finding};
use super::suite::Past;
use super::task::{TASK_FILE, Task};
use super::tree::{Comparison, Coverage, KnownGitState, Root, Scope, Tree};
use crate::diagnostic::Problem;
use crate::document::Source;
use crate::git::{Base, HashKind, Snapshot};
use crate::os::fs::{Dir, tree_path};
use crate::wire::common::CheckCode;

pub const RESTORE_TASK: &str =
    "restore it; only whoever set the task may change it, and must then record a new start";

/// The start, as the caller named it.
#[derive(Clone, Debug)]
pub enum OriginChoice {
    /// None is the record's default place.
    Record(Option<PathBuf>),
    Base {
        revision: String,
        /// The base has no task, so the work's own is used.
        is_task_new: bool,
    },
}

pub enum Origin {
    Record(Box<Record>, Copies),
    Base(Box<Snapshot>),
}

impl OriginChoice {
    /// Returns None if there is no start, unless one `is_needed`. Fails if a record was made with
    /// another task.
    pub fn load(
        &self,
        named_root: &Path,
        root: &Root,
        task: &Task,
        scope: &Scope<'_>,
        is_needed: bool,
    ) -> Result<Option<Origin>, Blocked> {
        let named = match self {
            Self::Record(named) => named.as_deref(),
            Self::Base { revision, .. } => {
                let snapshot = snapshot_of(Base::find(named_root, revision)?, root, scope)?;
                return Ok(Some(Origin::Base(snapshot.into())));
            }
        };
        let place = StartPlace::new(root, named);
        match place.load(is_needed || named.is_some())? {
            Some(start) if !start.is_for_task(task.id(), task.sha256) => {
                let message = "is not the task that the start record was made with";
                let finding = Finding::new(CheckCode::TaskChanged, message, RESTORE_TASK);
                Err(finding.in_file(&task.name).into())
            }
            start => Ok(start.map(|start| Origin::Record(start.into(), place.copies()))),
        }
    }

    /// Whether the task is older than the work.
    pub fn had_task(&self) -> bool {
        !matches!(
            self,
            Self::Base {
                is_task_new: true,
                ..
            }
        )
    }
}

pub fn snapshot_of(base: Base, root: &Root, scope: &Scope<'_>) -> Result<Snapshot, Blocked> {
    let is_in_tree = |directory: &str| scope.takes_tracked(&tree_path::as_directory(directory));
    Ok(Snapshot::of(
        base,
        &root.path,
        &root.dir,
        &is_in_tree,
        TREE_LIMITS,
    )?)
}

impl Origin {
    /// Returns None if git's ignore rules do not count.
    pub fn git_state(&self, scope: &Scope<'_>) -> Option<KnownGitState<'_>> {
        match self {
            Self::Record(record, _) => scope.follows_git.then(|| KnownGitState {
                rules_at_start: record.rules(),
                root_index: None,
            }),
            Self::Base(snapshot) => Some(KnownGitState {
                rules_at_start: &snapshot.rules,
                root_index: Some(snapshot.root_index()),
            }),
        }
    }

    /// The kind of id that it knows files by, if that is one of git's.
    pub fn hash_kind(&self) -> Option<HashKind> {
        match self {
            Self::Record(..) => None,
            Self::Base(snapshot) => Some(snapshot.hash_kind()),
        }
    }

    pub fn past(&self) -> Past<'_> {
        match self {
            Self::Record(record, copies) => Past::Record {
                entries: record.entries(),
                copies,
            },
            Self::Base(snapshot) => Past::Base(snapshot),
        }
    }

    pub fn compare(
        &self,
        tree: &Tree,
        root: &Dir,
        scope: &Scope<'_>,
        coverage: &Coverage<'_>,
    ) -> Result<Comparison, Blocked> {
        match self {
            Self::Record(record, _) => {
                Comparison::with_record(record.entries(), tree, root, coverage)
            }
            Self::Base(snapshot) => Comparison::with_base(snapshot, tree, root, scope, coverage),
        }
    }
}

/// The task of a branch, and the start to compare the branch with.
pub struct BranchTask {
    pub task: Source,
    pub origin: OriginChoice,
    /// The work has edited or removed it.
    pub is_edited: bool,
}

/// The task of a repository that has none.
pub const SUITE_ALONE: &str = "\
schemaVersion: 2
taskId: tests
gitignore: true
criteria: [{id: suite, type: suite}]
";

impl BranchTask {
    /// Reads the task at `path` from the base, or else takes the one `on_disk`. That is None if no
    /// task was named and none is there, and the work is then checked by `suite` alone.
    pub fn read(
        root: &Path,
        path: &Path,
        revision: &str,
        on_disk: Option<Result<Source, Problem>>,
    ) -> Result<Self, Blocked> {
        let base = base_of(root, revision)?;
        let at_base = base.read(path, TASK_LIMITS.bytes)?;
        let origin = OriginChoice::Base {
            revision: revision.into(),
            is_task_new: at_base.is_none() && base.holds(path) && path.is_file(),
        };
        let (task, is_edited) = match (at_base, on_disk) {
            (Some(bytes), Some(Ok(on_disk))) if is_checkout_of(&on_disk, &bytes) => {
                (on_disk, false)
            }
            (Some(bytes), _) => (Source::json(path, bytes), true),
            (None, None) => (Source::json(path, SUITE_ALONE), false),
            (None, Some(on_disk)) => (
                on_disk.map_err(|problem| Finding::of_task(&problem))?,
                false,
            ),
        };
        Ok(Self {
            task,
            origin,
            is_edited,
        })
    }
}

/// Whether a task on disk is the one that git has stored, but for line ends that git may have
/// converted. The one on disk must then be used, since receipts are for its bytes.
pub fn is_checkout_of(on_disk: &Source, stored: &[u8]) -> bool {
    let with_lf = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    with_lf(&on_disk.bytes) == with_lf(stored)
}

/// Returns the first of these roots that has a task at the base of the first.
pub fn first_root_with_task(
    roots: Vec<PathBuf>,
    revision: &str,
) -> Result<Option<PathBuf>, Blocked> {
    let Some(first) = roots.first() else {
        return Ok(None);
    };
    let base = base_of(first, revision)?;
    for root in roots {
        if base
            .read(&root.join(TASK_FILE), TASK_LIMITS.bytes)?
            .is_some()
        {
            return Ok(Some(root));
        }
    }
    Ok(None)
}

fn base_of(root: &Path, revision: &str) -> Result<Base, Blocked> {
    // This says more exactly what is wrong with a root.
    Root::open(root)?;
    Ok(Base::find(root, revision)?)
}
