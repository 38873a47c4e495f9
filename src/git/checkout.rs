//! Compares a file on disk with a stored one, as git would in one repository.

use std::cell::{OnceCell, RefCell};

use gix::ObjectId;
use gix::index::entry::Mode;
use gix::objs::Kind;
use gix::objs::tree::EntryKind;

use super::error::Error;
use super::index::Index;
use super::limits::MAX_OBJECT_BYTES;
use super::line_ends::{Conversion, LineEnds};
use super::objects::Stored;
use super::repository::Repository;
use crate::os::fs::{Dir, EntryState, Keep, Sha256, spelling, tree_path};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:";

pub struct Checkout {
    pub repository: Repository,
    pub index: Index,
    trusts_executable_bit: bool,
    has_symlinks: bool,
    line_ends: OnceCell<RefCell<LineEnds>>,
}

/// What an entry was known by at the base, and is known by now. They are equal if git would see no
/// change.
pub struct States {
    pub before: EntryState,
    pub after: EntryState,
}

impl Checkout {
    pub fn new(repository: Repository) -> Result<Self, Error> {
        Ok(Self {
            index: Index::of(&repository)?,
            trusts_executable_bit: repository.setting("core.fileMode").unwrap_or(true),
            has_symlinks: repository.setting("core.symlinks").unwrap_or(true),
            line_ends: OnceCell::new(),
            repository,
        })
    }

    /// `blob` is the id of the content that was hashed for `on_disk`.
    pub fn compare(
        &self,
        stored: &Stored,
        on_disk: EntryState,
        blob: Option<ObjectId>,
    ) -> Result<States, Error> {
        let after = self.as_git_sees(&stored.path, on_disk);
        let digest = match on_disk {
            EntryState::File { sha256, .. } | EntryState::Symlink { target: sha256 }
                if blob == Some(stored.id) || self.differs_only_in_line_ends(stored, sha256) =>
            {
                sha256
            }
            _ => self.digest_of(stored)?,
        };
        Ok(States {
            before: stored.state(digest),
            after,
        })
    }

    /// Returns the digest that the stored file has when it is checked out.
    pub fn digest_of(&self, stored: &Stored) -> Result<Sha256, Error> {
        if stored.kind == EntryKind::Commit {
            return Ok(stored.stand_in_digest());
        }
        let Some(content) = self.repository.read_blob(stored.id, MAX_OBJECT_BYTES)? else {
            return Ok(stored.stand_in_digest());
        };
        // Git LFS stores a file's digest in its place, so its filter need not run.
        let of_pointer = content
            .strip_prefix(LFS_POINTER)
            .and_then(|rest| rest.get(..64));
        let of_pointer = of_pointer.and_then(|hex| Sha256::from_hex(str::from_utf8(hex).ok()?));
        Ok(of_pointer.unwrap_or_else(|| Sha256::of(&content)))
    }

    /// Where the disk cannot hold a symlink or an executable bit, git takes it from the index.
    fn as_git_sees(&self, path: &str, on_disk: EntryState) -> EntryState {
        let EntryState::File { sha256, .. } = on_disk else {
            return on_disk;
        };
        if !self.has_symlinks && self.index.mode(path) == Some(Mode::SYMLINK) {
            EntryState::Symlink { target: sha256 }
        } else if !self.trusts_executable_bit {
            let is_executable = self.index.mode(path) == Some(Mode::FILE_EXECUTABLE);
            EntryState::File {
                sha256,
                is_executable,
            }
        } else {
            on_disk
        }
    }

    fn differs_only_in_line_ends(&self, stored: &Stored, hashed: Sha256) -> bool {
        self.id_after_conversion(&stored.path, hashed) == Some(stored.id)
    }

    /// Returns None if git would not convert the file, or if it is no longer as it was `hashed`.
    fn id_after_conversion(&self, path: &str, hashed: Sha256) -> Option<ObjectId> {
        let Repository { git, top, anchor } = &self.repository;
        let path = anchor.path_from_here(path)?;
        let line_ends = self
            .line_ends
            .get_or_init(|| LineEnds::of(&self.repository).into());
        let conversion = line_ends.borrow_mut().conversion(top, &path);
        if conversion == Conversion::Never {
            return None;
        }
        let dir = Dir::following_links(top).and_then(|top| top.below(tree_path::parent(&path)));
        let name = spelling::for_system(tree_path::name(&path));
        let file = dir.ok()?.open_regular(&name, MAX_OBJECT_BYTES).ok()?;
        let read = file.measure(Keep::UpTo(MAX_OBJECT_BYTES)).ok()?;
        let content = read.bytes.filter(|_| read.sha256 == hashed)?;
        gix::objs::compute_hash(git.object_hash(), Kind::Blob, &conversion.apply(&content)).ok()
    }
}

impl Stored {
    /// A submodule is like a symlink to a commit.
    pub(super) fn state(&self, digest: Sha256) -> EntryState {
        match self.kind {
            EntryKind::Link | EntryKind::Commit => EntryState::Symlink { target: digest },
            kind => EntryState::File {
                sha256: digest,
                is_executable: kind == EntryKind::BlobExecutable,
            },
        }
    }

    /// Returns a state that tells it from other stored entries, without reading its content.
    pub fn state_by_id(&self) -> EntryState {
        self.state(self.stand_in_digest())
    }

    fn stand_in_digest(&self) -> Sha256 {
        Sha256::stand_in_for(self.id.as_bytes())
    }
}
