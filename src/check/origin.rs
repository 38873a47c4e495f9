//! What the work is compared with: a start record, or the commit that its branch began from.

use std::path::{Path, PathBuf};

use super::limits::{TASK_LIMITS, TREE_LIMITS};
use super::record::{Record, StartPlace};
use super::report::{Blocked, Finding};
use super::task::{TASK_FILE, Task};
use super::tree::{Comparison, Coverage, Root, Scope, Tree};
use crate::document::Source;
use crate::git::{Base, HashKind, RuleFile, Snapshot};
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
    Record(Box<Record>),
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
                let base = Base::find(named_root, revision)?;
                let is_in_tree =
                    |directory: &str| scope.takes_tracked(&tree_path::as_directory(directory));
                let snapshot = Snapshot::of(base, &root.path, &root.dir, &is_in_tree, TREE_LIMITS)?;
                return Ok(Some(Origin::Base(snapshot.into())));
            }
        };
        match StartPlace::new(root, named).load(is_needed || named.is_some())? {
            Some(start) if !start.is_for_task(task.id(), task.sha256) => {
                let message = "is not the task that the start record was made with";
                let finding = Finding::new(CheckCode::TaskChanged, message, RESTORE_TASK);
                Err(finding.in_file(&task.name).into())
            }
            start => Ok(start.map(|start| Origin::Record(start.into()))),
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

impl Origin {
    /// Git's ignore rules as they were then, if they count.
    pub fn rules(&self, scope: &Scope<'_>) -> Option<&[RuleFile]> {
        match self {
            Self::Record(record) => scope.follows_git.then(|| record.rules()),
            Self::Base(snapshot) => Some(&snapshot.rules),
        }
    }

    /// The kind of id that it knows files by, if that is one of git's.
    pub fn hash_kind(&self) -> Option<HashKind> {
        match self {
            Self::Record(_) => None,
            Self::Base(snapshot) => Some(snapshot.hash_kind()),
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
            Self::Record(record) => Comparison::with_record(record.entries(), tree, root, coverage),
            Self::Base(snapshot) => Comparison::with_base(snapshot, tree, root, scope, coverage),
        }
    }
}

pub fn base_of(root: &Path, revision: &str) -> Result<Base, Blocked> {
    // This says more exactly what is wrong with a root.
    Root::open(root)?;
    Ok(Base::find(root, revision)?)
}

/// Reads the task that the base has at a path, if it has one there.
pub fn task_at(base: &Base, path: &Path) -> Result<Option<Source>, Blocked> {
    Ok(base
        .read(path, TASK_LIMITS.bytes)?
        .map(|bytes| Source::json(path, bytes)))
}

/// Reads the task of a root from its base, or else from the work.
pub fn task_of_branch(root: &Path, revision: &str) -> Result<(Source, OriginChoice), Blocked> {
    let path = root.join(TASK_FILE);
    let at_base = task_at(&base_of(root, revision)?, &path)?;
    let origin = OriginChoice::Base {
        revision: revision.into(),
        is_task_new: at_base.is_none(),
    };
    let here =
        || Source::read(&path, TASK_LIMITS.bytes).map_err(|problem| Finding::of_task(&problem));
    Ok((at_base.map_or_else(here, Ok)?, origin))
}
