//! Reads the files of either version, and checks each against its digest.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::selection::{subject_of, with_layout};
use crate::check::record::{Copies, CopyOf, Wanted};
use crate::check::report::Blocked;
use crate::check::tree::{Comparison, Difference, Tree, entries};
use crate::git::Snapshot;
use crate::os::fs::{self, Dir, Entry, EntryState, Sha256, TreeError, spelling, tree_path};
use crate::testing::limits::MAX_FILE_BYTES;
use crate::testing::{self, Changes, Content, Files, Layout, Part, Side, Versions};
use crate::wire::task_2::Task2;

/// Where the files of the start are.
#[derive(Clone, Copy)]
pub enum Past<'a> {
    Record {
        entries: &'a [Entry],
        copies: &'a Copies,
    },
    Base(&'a Snapshot),
    /// The tree is the start.
    Now,
}

struct Reader<'a> {
    root: &'a Dir,
    tree: &'a Tree,
    past: Past<'a>,
    /// They are sorted by path.
    differences: &'a [Difference],
    failure: OnceCell<Blocked>,
}

/// Calls `work` with both versions of the tree. Fails if a file that it asked for cannot be read.
pub fn with_versions<R>(
    root: &Dir,
    tree: &Tree,
    past: Past<'_>,
    differences: &[Difference],
    work: impl FnOnce(&Versions<'_>) -> Result<R, Blocked>,
) -> Result<R, Blocked> {
    let reader = Reader {
        root,
        tree,
        past,
        differences,
        failure: OnceCell::new(),
    };
    let done = work(&reader.versions());
    reader.failure.into_inner().map_or(done, Err)
}

/// Returns the changes for each of the task's `suite` criteria, in their order.
pub fn compare(
    task: &Task2,
    root: &Dir,
    tree: &Tree,
    comparison: &Comparison,
    past: Past<'_>,
) -> Result<Vec<Changes>, Blocked> {
    with_versions(root, tree, past, &comparison.differences, |versions| {
        let changes_for = |suite| match versions.changed.is_empty() {
            true => Ok(Changes::default()),
            false => with_layout(task, suite, comparison.old_links(), versions, |layout| {
                testing::compare(versions, layout)
            }),
        };
        Ok(task.suites().map(changes_for).collect::<Result<_, _>>()?)
    })
}

/// Returns those of a start's entries that a later comparison may have to read, sorted by path.
/// The runners' settings are those of `tree`.
pub fn paths_to_copy<'a>(
    task: &Task2,
    root: &Dir,
    tree: &Tree,
    entries: &'a [Entry],
) -> Result<Vec<Wanted<'a>>, Blocked> {
    let mut wanted = BTreeMap::new();
    let mut add = |layout: &Layout<'_>| {
        for Entry { path, state } in entries {
            if let EntryState::File { sha256, .. } = *state
                && !wanted.contains_key(path)
                && layout.needs_copy(path)
            {
                let kind = if layout.part(path) == Part::Data {
                    CopyOf::Data
                } else {
                    CopyOf::Code
                };
                wanted.insert(path, Wanted { path, sha256, kind });
            }
        }
    };
    with_versions(root, tree, Past::Now, &[], |versions| {
        for suite in task.suites() {
            with_layout(task, suite, &tree.links, versions, &mut add)?;
        }
        for subject in task.runs().filter_map(|run| subject_of(run, versions)) {
            add(&subject.layout);
        }
        Ok(())
    })?;
    Ok(wanted.into_values().collect())
}

impl<'a> Reader<'a> {
    fn versions(&self) -> Versions<'_> {
        let paths =
            |entries: &'a [Entry]| entries.iter().map(|entry| entry.path.as_str()).collect();
        let old: Vec<&str> = match self.past {
            Past::Record { entries, .. } => paths(entries),
            Past::Base(snapshot) => snapshot
                .files
                .iter()
                .map(|stored| stored.path.as_str())
                .collect(),
            Past::Now => paths(&self.tree.entries),
        };
        let changed = self
            .differences
            .iter()
            .filter(|difference| !difference.is_only_of_mode());
        let changed =
            Vec::from_iter(changed.map(|difference| (difference.path.as_str(), difference)));
        let paired = entries::pair_up(old.iter().map(|path| (*path, ())), changed.iter().copied());
        let new = paired.filter(|(_, _, difference)| {
            difference.is_none_or(|difference| difference.after.is_some())
        });
        Versions {
            files: self,
            new: new.map(|(path, ..)| path).collect(),
            changed: changed.into_iter().map(|(path, _)| path).collect(),
            old,
        }
    }

    fn difference(&self, path: &str) -> Option<&Difference> {
        let index = self
            .differences
            .binary_search_by(|found| found.path.as_str().cmp(path));
        self.differences.get(index.ok()?)
    }

    fn read_now(&self, path: &str, state: Option<EntryState>) -> Result<Content, Blocked> {
        let Some(EntryState::File { sha256, .. }) = state else {
            return Ok(Content::NotAFile);
        };
        let read = || {
            let name = spelling::for_system(tree_path::name(path));
            let bytes = self
                .root
                .below(tree_path::parent(path))?
                .open_regular(&name, MAX_FILE_BYTES)?
                .bytes()?;
            (Sha256::of(&bytes) == sha256)
                .then_some(bytes)
                .ok_or(fs::Error::Changed)
        };
        match read() {
            Ok(bytes) => Ok(Content::Bytes(bytes)),
            Err(fs::Error::TooLarge { .. }) => Ok(Content::NotKept),
            Err(error) => Err(TreeError::at(path, error).into()),
        }
    }

    fn read_past(&self, path: &str) -> Result<Content, Blocked> {
        Ok(match self.past {
            Past::Record { entries, copies } => match entries::state_at(entries, path) {
                Some(EntryState::File { sha256, .. }) => copies.read(path, sha256)?,
                _ => Content::NotAFile,
            },
            Past::Base(snapshot) => match snapshot.file_at(path) {
                Some(stored) => snapshot
                    .read(stored, MAX_FILE_BYTES)?
                    .map_or(Content::NotKept, Content::Bytes),
                None => Content::NotAFile,
            },
            Past::Now => Content::NotAFile,
        })
    }
}

impl Files for Reader<'_> {
    fn read(&self, side: Side, path: &str) -> Content {
        let read = match (
            self.difference(path),
            side,
            entries::state_at(&self.tree.entries, path),
        ) {
            (Some(difference), Side::New, _) => self.read_now(path, difference.after),
            (None, _, state @ Some(_)) => self.read_now(path, state),
            (Some(_), Side::Old, _) | (None, _, None) => self.read_past(path),
        };
        read.unwrap_or_else(|blocked| {
            self.failure.get_or_init(|| blocked);
            Content::NotAFile
        })
    }

    fn is_copy(&self, removed: &str, added: &str) -> bool {
        let before = self
            .difference(removed)
            .and_then(|difference| difference.before);
        before.is_some()
            && before
                == self
                    .difference(added)
                    .and_then(|difference| difference.after)
    }
}
