//! Reads a tree's entries, and compares those of two moments.

use std::cmp::Ordering;
use std::time::Duration;

use super::scope::{Scope, is_never_in_tree};
use crate::check::limits::TREE_LIMITS;
use crate::check::paths;
use crate::check::report::{Blocked, Finding};
use crate::check::task::Task;
use crate::os::fs::{self, Dir, Entry, EntryState, Filter, Survey, TreeError, Watcher};
use crate::wire::common::CheckCode;
use crate::wire::record::{MAX_ENTRIES, MAX_LEVELS, MAX_PATH_BYTES};

/// Another process may be writing a file or making a directory just as we read it.
const ATTEMPTS: usize = 5;
const PAUSE: Duration = Duration::from_millis(50);

/// The entries that have been hashed.
#[derive(Default)]
pub struct Hashed {
    pub entries: Vec<Entry>,
    /// If it is not, the entries are only the task's schema files, or none.
    pub is_whole_tree: bool,
}

/// Hashes the entries that `filter` accepts, and returns them sorted by path.
pub fn read(root: &Dir, filter: Filter<'_>, watcher: Watcher<'_>) -> Result<Vec<Entry>, TreeError> {
    Survey::new(root, "", filter, TREE_LIMITS)?.hash(watcher)
}

/// Hashes everything that a start record has for this task.
pub fn read_whole(root: &Dir, task: &Task, watcher: Watcher<'_>) -> Result<Vec<Entry>, Blocked> {
    let scope = task.version_2().map(Scope::new).transpose()?;
    let filter = |path: &str, is_directory| match &scope {
        Some(scope) => scope.takes(path, is_directory),
        None => !is_never_in_tree(path),
    };
    Ok(retry_if_changed(|| read(root, &filter, watcher))?)
}

pub fn retry_if_changed<T>(attempt: impl Fn() -> Result<T, TreeError>) -> Result<T, TreeError> {
    for _ in 1..ATTEMPTS {
        match attempt() {
            Err(TreeError::Unusable {
                error: fs::Error::Changed,
                ..
            }) => std::thread::sleep(PAUSE),
            done => return done,
        }
    }
    attempt()
}

pub fn state_at(entries: &[Entry], path: &str) -> Option<EntryState> {
    let index = entries
        .binary_search_by(|entry| entry.path.as_str().cmp(path))
        .ok()?;
    Some(entries[index].state)
}

/// The entries at or under `top`.
pub fn within<'a>(entries: &'a [Entry], top: &str) -> impl Iterator<Item = &'a Entry> {
    let first = entries.partition_point(|entry| entry.path.as_str() < top);
    let near = entries[first..]
        .iter()
        .take_while(move |entry| entry.path.starts_with(top));
    near.filter(move |entry| paths::is_within(&entry.path, top))
}

/// A path whose state is not what it was.
#[derive(Clone, Copy)]
pub struct Difference<'a> {
    pub path: &'a str,
    pub before: Option<EntryState>,
    pub after: Option<EntryState>,
}

/// Compares two lists that are sorted by path. The differences are sorted too.
pub fn differences<'a>(
    before: &'a [Entry],
    after: &'a [Entry],
) -> impl Iterator<Item = Difference<'a>> {
    let mut before = before.iter().peekable();
    let mut after = after.iter().peekable();
    std::iter::from_fn(move || {
        loop {
            let order = match (before.peek(), after.peek()) {
                (Some(old), Some(new)) => old.path.cmp(&new.path),
                (Some(_), None) => Ordering::Less,
                (None, _) => Ordering::Greater,
            };
            let old = if order.is_le() { before.next() } else { None };
            let new = if order.is_ge() { after.next() } else { None };
            let path = &old.or(new)?.path;
            let before = old.map(|entry| entry.state);
            let after = new.map(|entry| entry.state);
            if before != after {
                return Some(Difference {
                    path,
                    before,
                    after,
                });
            }
        }
    })
}

impl Difference<'_> {
    /// Whether a regular file was added, or has other bytes.
    pub fn has_new_content(&self) -> bool {
        match (self.before, self.after) {
            (
                Some(EntryState::File { sha256: old, .. }),
                Some(EntryState::File { sha256: new, .. }),
            ) => old != new,
            (_, after) => matches!(after, Some(EntryState::File { .. })),
        }
    }

    /// Says what happened, in words that follow the path.
    pub fn describe(&self) -> &'static str {
        use EntryState::{File, Special, Symlink};
        match (self.before, self.after) {
            (None, _) => "was added",
            (_, None) => "was removed",
            (Some(File { .. }), Some(File { .. })) if self.has_new_content() => "was modified",
            (Some(File { .. }), Some(File { is_executable, .. })) if is_executable => {
                "was made executable"
            }
            (Some(File { .. }), Some(File { .. })) => "lost its permission to execute",
            (Some(Symlink { .. }), Some(Symlink { .. })) => "was pointed somewhere else",
            (_, Some(File { .. })) => "was replaced by a regular file",
            (_, Some(Symlink { .. })) => "was replaced by a symlink",
            (_, Some(Special)) => "was replaced by a FIFO, a socket or a device",
        }
    }
}

impl From<TreeError> for Blocked {
    fn from(error: TreeError) -> Self {
        let too_large = |message: String| {
            Finding::new(
                CheckCode::TreeTooLarge,
                message,
                "add what is generated or downloaded to the task's `ignore`",
            )
        };
        let finding = match error {
            TreeError::Unusable { path, error } => {
                let finding = match error {
                    fs::Error::Changed | fs::Error::DirectoryChanged => {
                        let help = "try again once nothing writes to the tree, or add it to the \
                                    task's `ignore`";
                        Finding::new(CheckCode::TreeChanged, error.to_string(), help)
                    }
                    fs::Error::Denied => {
                        let help = "let this user read it, or add it to the task's `ignore`";
                        Finding::unreadable(&error, error.to_string(), help)
                    }
                    _ => Finding::unreadable(&error, error.to_string(), error.remedy()),
                };
                finding.about(if path.is_empty() { "." } else { &path })
            }
            TreeError::NameNotUtf8 { path } => {
                let help = "rename it, or add it to the task's `ignore`";
                Finding::new(
                    CheckCode::TreeUnreadable,
                    "has a name that is not UTF-8",
                    help,
                )
                .about(&path)
            }
            TreeError::TooDeep { path } => {
                too_large(format!("lies deeper than the limit of {MAX_LEVELS} levels")).about(&path)
            }
            TreeError::TooManyEntries => too_large(format!(
                "the tree has more than the limit of {MAX_ENTRIES} entries, or of as many \
                 directories"
            )),
            TreeError::PathsTooLong => too_large(format!(
                "the tree's paths together are longer than the limit of {MAX_PATH_BYTES} bytes"
            )),
        };
        finding.into()
    }
}
