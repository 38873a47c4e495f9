//! Reads the files of either version, and checks each against its digest.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::selection::with_layout;
use crate::check::record::{Copies, Wanted};
use crate::check::report::Blocked;
use crate::check::tree::{Comparison, Difference, Tree, entries};
use crate::git::Snapshot;
use crate::os::fs::{self, Dir, Entry, EntryState, Sha256, TreeError, spelling, tree_path};
use crate::testing::limits::MAX_FILE_BYTES;
use crate::testing::{self, Changes, Content, Files, Part, Side, Versions};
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

/// Returns the changes for each of the task's `suite` criteria, in their order.
pub fn compare(
    task: &Task2,
    root: &Dir,
    tree: &Tree,
    comparison: &Comparison,
    past: Past<'_>,
) -> Result<Vec<Changes>, Blocked> {
    let reader = Reader::new(root, tree, past, &comparison.differences);
    let versions = reader.versions();
    let mut all = Vec::new();
    for suite in task.suites() {
        all.push(match versions.changed.is_empty() {
            true => Changes::default(),
            false => with_layout(task, suite, comparison.old_links(), &versions, |layout| {
                testing::compare(&versions, layout)
            })?,
        });
    }
    reader.failure.get().cloned().map_or(Ok(all), Err)
}

/// Returns the files of a start that a later comparison may have to read, sorted by path.
pub fn paths_to_copy<'a>(
    task: &Task2,
    root: &Dir,
    tree: &'a Tree,
) -> Result<Vec<Wanted<'a>>, Blocked> {
    let reader = Reader::new(root, tree, Past::Now, &[]);
    let versions = reader.versions();
    let mut wanted = BTreeMap::new();
    for suite in task.suites() {
        with_layout(task, suite, &tree.links, &versions, |layout| {
            for Entry { path, state } in tree
                .entries
                .iter()
                .filter(|entry| layout.needs_copy(&entry.path))
            {
                if let EntryState::File { sha256, .. } = *state {
                    let is_data = layout.part(path) == Part::Data;
                    wanted.insert(
                        path,
                        Wanted {
                            path,
                            sha256,
                            is_data,
                        },
                    );
                }
            }
        })?;
    }
    let wanted = wanted.into_values().collect();
    reader.failure.get().cloned().map_or(Ok(wanted), Err)
}

impl<'a> Reader<'a> {
    fn new(root: &'a Dir, tree: &'a Tree, past: Past<'a>, differences: &'a [Difference]) -> Self {
        Self {
            root,
            tree,
            past,
            differences,
            failure: OnceCell::new(),
        }
    }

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
