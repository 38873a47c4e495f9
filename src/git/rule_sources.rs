//! Reads files of rules from all of git's sources, and collects the ignore rules within one limit.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use gix::ObjectId;
use gix::objs::tree::EntryKind;

use super::anchor::Anchor;
use super::error::Error;
use super::index::Index;
use super::limits::{MAX_RULE_BYTES, RULE_FILE_OVERHEAD};
use super::objects::Stored;
use super::repository::Repository;
use super::rules::{RuleFile, Rules};
use crate::glob;
use crate::os::fs::{self, Dir, TreeError, tree_path};

pub const GITIGNORE: &str = ".gitignore";

/// The files of rules that have been found in one tree.
#[derive(Default)]
pub struct Collected(Mutex<(Vec<RuleFile>, usize)>);

impl Collected {
    pub fn add(&self, files: &[RuleFile]) -> Result<(), Error> {
        let mut locked = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (collected, bytes) = &mut *locked;
        for file in files {
            let directory = &file.anchor.directory;
            *bytes += file.lines.len() + directory.len() + RULE_FILE_OVERHEAD;
            if *bytes > MAX_RULE_BYTES {
                let path = tree_path::join(directory, GITIGNORE);
                return Err(Error::TooManyRules { path });
            }
            collected.push(file.clone());
        }
        Ok(())
    }

    /// They are sorted by directory, and those of one directory are in the order they were added.
    pub fn into_files(self) -> Vec<RuleFile> {
        let (mut files, _) = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        files.sort_by(|one, other| one.anchor.directory.cmp(&other.anchor.directory));
        files
    }
}

/// Reads the `.gitignore` in a directory. It is empty if there is none.
pub fn gitignore_in(dir: &Dir, directory: &str) -> Result<Vec<u8>, Error> {
    read(dir, GITIGNORE.as_ref())
        .map_err(|error| unusable(tree_path::join(directory, GITIGNORE), error))
}

/// Reads a file of rules outside the work tree, which may lie behind a symlink.
pub fn outer_file(path: &Path) -> Result<Vec<u8>, Error> {
    let Ok(real) = path.canonicalize() else {
        return Ok(Vec::new());
    };
    Dir::following_links(fs::directory_of(&real))
        .and_then(|dir| read(&dir, real.file_name().unwrap_or_default()))
        .map_err(|error| unusable(path.to_string_lossy().into(), error))
}

/// Reads a file of rules from a tree object. It is empty if there is none.
pub fn stored_file(repository: &Repository, tree: ObjectId, path: &str) -> Result<Vec<u8>, Error> {
    match repository.find(tree, path)? {
        Some(found) => stored_rules(
            repository,
            &Stored {
                path: path.into(),
                ..found
            },
        ),
        None => Ok(Vec::new()),
    }
}

pub fn stored_rules(repository: &Repository, stored: &Stored) -> Result<Vec<u8>, Error> {
    if !matches!(stored.kind, EntryKind::Blob | EntryKind::BlobExecutable) {
        return Ok(Vec::new());
    }
    let content = repository.read_blob(stored.id, MAX_RULE_BYTES as u64)?;
    content.ok_or_else(|| Error::TooManyRules {
        path: stored.path.clone(),
    })
}

/// Returns the rules that a repository has beyond the `.gitignore` files in the tree: the user's,
/// the clone's, and those above the root. `gitignore_at` takes a directory's path from the top.
pub fn outer_rules(
    repository: &Repository,
    index: &Index,
    gitignore_at: impl Fn(&str) -> Result<Vec<u8>, Error>,
) -> Result<Vec<RuleFile>, Error> {
    let case = repository.case();
    let mut excludes = RuleFile::new(repository.anchor.clone(), b"", case);
    excludes.begins_repository = true;
    let of_user = repository.user_file("core.excludesFile", "ignore");
    for path in of_user.iter().chain([&repository.clone_file("exclude")]) {
        excludes.append(&outer_file(path)?);
    }
    let root = repository.anchor.path_to_root.as_str();
    if root.is_empty() {
        return Ok(vec![excludes]);
    }

    // Until it is known that they count, the files are anchored as seen from the top.
    excludes.anchor = Anchor::default();
    let mut files = vec![excludes];
    for directory in std::iter::once("").chain(tree_path::directories_above(root)) {
        let content = gitignore_at(directory)?;
        files.push(RuleFile::new(Anchor::below_root(directory), &content, case));
    }
    // The work then merely lies in the repository's directory, as in that of a home directory.
    if !index.has_under("") && ignores_all_in(root, &Rules::default().with(&files)) {
        return Ok(Vec::new());
    }
    for RuleFile { anchor, .. } in &mut files {
        *anchor = Anchor::above_root(tree_path::below(root, &anchor.directory).unwrap_or_default());
    }
    Ok(files)
}

fn ignores_all_in(directory: &str, rules: &Rules) -> bool {
    let ignores = |path: &str, is_directory| rules.ignore(path, is_directory);
    let mut directories = tree_path::directories_above(directory).chain([directory]);
    directories.any(|above| ignores(above, true)) || glob::matches_all_in(directory, ignores)
}

/// As in git, a symlink counts as empty, and so does a file that this user may not read.
fn read(dir: &Dir, name: &OsStr) -> Result<Vec<u8>, fs::Error> {
    use fs::Error::{Denied, Missing, NotRegular, Symlink};
    match dir.open_regular(name, MAX_RULE_BYTES as u64) {
        Err(Missing | Denied | Symlink | NotRegular) => Ok(Vec::new()),
        opened => opened?.bytes(),
    }
}

fn unusable(path: String, error: fs::Error) -> Error {
    match error {
        fs::Error::TooLarge { .. } => Error::TooManyRules { path },
        error => TreeError::Unusable { path, error }.into(),
    }
}
