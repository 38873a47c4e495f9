//! Finds the commit at which `HEAD` left a revision, and reads single files from it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix::ObjectId;
use gix::objs::tree::EntryKind;

use super::error::{Error, NoBase, Part};
use super::limits::MAX_TARGET_BYTES;
use super::objects::{Stored, descend};
use super::repository::Repository;
use crate::os::fs::{self, TreeError, spelling, tree_path};

/// The merge base of `HEAD` and a revision.
pub struct Base {
    pub(super) repository: Repository,
    pub(super) tree: ObjectId,
    /// The tree of the revision itself.
    latest_tree: ObjectId,
    /// The entries of each tree that a path has led through, sorted by name.
    trees: RefCell<HashMap<ObjectId, Rc<[Stored]>>>,
}

impl Base {
    /// `root` is the directory of the work, as the caller named it.
    pub fn find(root: &Path, revision: &str) -> Result<Self, Error> {
        let real = fs::or_here(root)
            .canonicalize()
            .map_err(|_| NoBase::NotInRepository)?;
        let repository = Repository::around(&real)?.ok_or(NoBase::NotInRepository)?;
        if path_from_top(&repository, root).as_ref() != Some(&repository.anchor.path_to_root) {
            return Err(NoBase::RootBehindSymlink.into());
        }
        let head = head(&repository)?;
        let latest = commit_named(&repository, revision)?;
        Ok(Self {
            tree: repository.tree_of(merge_base(&repository, head, latest, revision)?)?,
            latest_tree: repository.tree_of(latest)?,
            repository,
            trees: RefCell::default(),
        })
    }

    /// Takes a commit for the base, whether or not it is in `HEAD`. `root` has no symlink in it.
    pub fn at(root: &Path, commit: ObjectId) -> Result<Self, Error> {
        let repository = Repository::around(root)?.ok_or(NoBase::NotInRepository)?;
        let tree = repository.tree_of(commit)?;
        Ok(Self {
            repository,
            tree,
            latest_tree: tree,
            trees: RefCell::default(),
        })
    }

    /// Whether a path that the caller named lies in the repository.
    pub fn holds(&self, named: &Path) -> bool {
        path_from_top(&self.repository, named).is_some()
    }

    /// Reads what the base has at a path that the caller named, or else what the revision has
    /// gained there since. Returns None if neither has a file there.
    pub fn read(&self, named: &Path, limit: u64) -> Result<Option<Vec<u8>>, Error> {
        match self.read_from(self.tree, named, limit)? {
            None => self.read_from(self.latest_tree, named, limit),
            found => Ok(found),
        }
    }

    /// Whether the revision has other files than the base.
    pub fn is_behind(&self) -> bool {
        self.tree != self.latest_tree
    }

    fn read_from(
        &self,
        tree: ObjectId,
        named: &Path,
        limit: u64,
    ) -> Result<Option<Vec<u8>>, Error> {
        let found = self.resolve(tree, named)?;
        let Some(file) = found.filter(|found| found.kind != EntryKind::Tree) else {
            return Ok(None);
        };
        let too_large = || TreeError::Unusable {
            path: named.to_string_lossy().into(),
            error: fs::Error::TooLarge { limit },
        };
        Ok(Some(
            self.repository
                .read_blob(file.id, limit)?
                .ok_or_else(too_large)?,
        ))
    }

    /// Finds the file or directory at a path that the caller named, and its path from the top. The
    /// symlinks that are followed are those of `tree`.
    pub(super) fn resolve(&self, tree: ObjectId, named: &Path) -> Result<Option<Stored>, Error> {
        let Some(mut path) = path_from_top(&self.repository, named) else {
            return Ok(None);
        };
        let mut was_symlink = false;
        for _ in 0..tree_path::MAX_LINKS {
            let reached = descend(tree, &path, |tree, name| self.entry_named(tree, name))?;
            let Some((found, rest)) = reached else {
                if was_symlink {
                    break;
                }
                return Ok(None);
            };
            match (found.kind, rest) {
                (EntryKind::Link, _) => {
                    was_symlink |= rest.is_empty();
                    let Some(target) = self.repository.read_blob(found.id, MAX_TARGET_BYTES)?
                    else {
                        break;
                    };
                    let followed =
                        Path::new(tree_path::parent(&found.path)).join(&*spelling::of(&target));
                    path = fs::normalise(&followed.join(rest)).to_string_lossy().into();
                }
                (EntryKind::Commit, _) => break,
                (_, "") => return Ok(Some(found)),
                _ => return Ok(None),
            }
        }
        Err(Error::NotStored { path: named.into() })
    }

    fn entry_named(&self, tree: ObjectId, name: &str) -> Result<Option<Stored>, Error> {
        let entries = self.entries_of(tree)?;
        let index = entries.binary_search_by_key(&name, |entry| &entry.path);
        Ok(index.ok().map(|index| entries[index].clone()))
    }

    pub(super) fn entries_of(&self, tree: ObjectId) -> Result<Rc<[Stored]>, Error> {
        if let Some(known) = self.trees.borrow().get(&tree) {
            return Ok(Rc::clone(known));
        }
        let mut entries = self.repository.entries_of(tree)?;
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        let entries = Rc::from(entries);
        self.trees.borrow_mut().insert(tree, Rc::clone(&entries));
        Ok(entries)
    }
}

fn head(repository: &Repository) -> Result<ObjectId, Error> {
    let storage = repository
        .git
        .config_snapshot()
        .string("extensions.refStorage");
    if storage.is_some_and(|kind| kind != "files") {
        return Err(NoBase::Reftable.into());
    }
    let head = repository
        .git
        .head()
        .map_err(|_| repository.damaged(Part::References))?;
    let id = head.id().ok_or(NoBase::NoHead)?.detach();
    // Damage that is found here cannot be mistaken for a wrong name or an unrelated history.
    repository.tree_of(id)?;
    Ok(id)
}

fn commit_named(repository: &Repository, revision: &str) -> Result<ObjectId, Error> {
    let unknown = || NoBase::UnknownRevision(revision.into()).into();
    match repository.git.rev_parse_single(revision) {
        Ok(named) => repository
            .peel_to_commit(named.detach())?
            .ok_or_else(unknown),
        Err(error) if error.is_corrupted() => Err(repository.damaged(Part::Objects)),
        Err(_) => Err(unknown()),
    }
}

fn merge_base(
    repository: &Repository,
    head: ObjectId,
    latest: ObjectId,
    revision: &str,
) -> Result<ObjectId, Error> {
    let git = &repository.git;
    match git.merge_base(head, latest) {
        Ok(Some(base)) => Ok(base.detach()),
        Ok(None) if git.is_shallow().unwrap_or(false) => {
            Err(NoBase::TooShallow(revision.into()).into())
        }
        Ok(None) => Err(NoBase::Unrelated(revision.into()).into()),
        Err(_) => Err(repository.damaged(Part::Objects)),
    }
}

/// Returns a named path from the repository's top. Only the symlinks on the way into the repository
/// are resolved, because the work may have changed those inside.
fn path_from_top(repository: &Repository, named: &Path) -> Option<String> {
    let absolute = std::path::absolute(fs::or_here(named)).ok()?;
    let mut reached = PathBuf::new();
    for component in absolute.components() {
        reached = fs::normalise(&reached.join(component));
        let is_inside = reached
            .parent()
            .is_some_and(|parent| parent.starts_with(&repository.top));
        if !is_inside {
            reached = reached.canonicalize().unwrap_or(reached);
        }
    }
    let below = reached.strip_prefix(&repository.top).ok()?;
    Some(spelling::of(below.as_os_str().as_bytes()).into())
}
