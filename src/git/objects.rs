//! Reads a repository's objects.

use gix::ObjectId;
use gix::objs::tree::EntryKind;
use gix::objs::{Kind, TreeRefIter};

use super::error::{Error, Part};
use super::limits::MAX_OBJECT_BYTES;
use super::repository::Repository;
use crate::os::fs::{spelling, tree_path};

/// One entry of a tree object.
#[derive(Clone, Debug)]
pub struct Stored {
    /// It is a name at first, and a path from the root once it is part of a snapshot.
    pub path: String,
    pub(super) kind: EntryKind,
    pub(super) id: ObjectId,
}

impl Repository {
    /// Reads an object, and checks that its content has its id.
    pub fn read(&self, id: ObjectId, kind: Kind) -> Result<Vec<u8>, Error> {
        let data = self.object(id)?.detach().data;
        match gix::objs::compute_hash(id.kind(), kind, &data) {
            Ok(computed) if computed == id => Ok(data),
            Ok(_) | Err(_) => Err(self.damaged(Part::Objects)),
        }
    }

    /// Reads a blob, unless it has more than `limit` bytes.
    pub fn read_blob(&self, id: ObjectId, limit: u64) -> Result<Option<Vec<u8>>, Error> {
        let header = self
            .git
            .try_find_header(id)
            .map_err(|_| self.damaged(Part::Objects))?;
        let size = header.ok_or_else(|| self.missing(id))?.size();
        let fits = size <= limit.min(MAX_OBJECT_BYTES);
        fits.then(|| self.read(id, Kind::Blob)).transpose()
    }

    /// Follows tags. Returns None if they do not lead to a commit.
    pub fn peel_to_commit(&self, id: ObjectId) -> Result<Option<ObjectId>, Error> {
        Ok(self
            .object(id)?
            .peel_to_commit()
            .ok()
            .map(|commit| commit.id))
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId, Error> {
        let data = self.read(commit, Kind::Commit)?;
        let tree = gix::objs::CommitRefIter::from_bytes(&data, commit.kind()).tree_id();
        tree.map_err(|_| self.damaged(Part::Objects))
    }

    pub fn entries_of(&self, tree: ObjectId) -> Result<Vec<Stored>, Error> {
        let data = self.read(tree, Kind::Tree)?;
        let mut entries = Vec::new();
        for entry in TreeRefIter::from_bytes(&data, tree.kind()) {
            let entry = entry.map_err(|_| self.damaged(Part::Objects))?;
            entries.push(Stored {
                path: spelling::of(entry.filename).into(),
                kind: entry.mode.kind(),
                id: entry.oid.into(),
            });
        }
        Ok(entries)
    }

    /// Looks a path up in a tree, and follows no symlink. The empty path is the tree itself.
    pub fn find(&self, tree: ObjectId, path: &str) -> Result<Option<Stored>, Error> {
        let entry_named = |tree, name: &str| {
            Ok(self
                .entries_of(tree)?
                .into_iter()
                .find(|entry| entry.path == name))
        };
        Ok(match descend(tree, path, entry_named)? {
            Some((found, "")) => Some(found),
            _ => None,
        })
    }

    fn object(&self, id: ObjectId) -> Result<gix::Object<'_>, Error> {
        let found = self
            .git
            .try_find_object(id)
            .map_err(|_| self.damaged(Part::Objects))?;
        found.ok_or_else(|| self.missing(id))
    }

    fn missing(&self, id: ObjectId) -> Error {
        Error::MissingObject {
            repository: self.anchor.directory.clone(),
            id: id.to_string(),
        }
    }
}

/// Goes along a path as far as it leads through directories. Returns the entry there, with its path
/// from `tree`, and the rest of the path. Returns None if an entry is missing.
pub(super) fn descend(
    tree: ObjectId,
    path: &str,
    entry_named: impl Fn(ObjectId, &str) -> Result<Option<Stored>, Error>,
) -> Result<Option<(Stored, &str)>, Error> {
    let mut reached = Stored {
        path: String::new(),
        kind: EntryKind::Tree,
        id: tree,
    };
    let mut rest = path;
    while reached.kind == EntryKind::Tree && !rest.is_empty() {
        let (name, below) = rest.split_once('/').unwrap_or((rest, ""));
        let Some(entry) = entry_named(reached.id, name)? else {
            return Ok(None);
        };
        reached = Stored {
            path: tree_path::join(&reached.path, name),
            ..entry
        };
        rest = below;
    }
    Ok(Some((reached, rest)))
}
