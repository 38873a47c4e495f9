//! Compares a file on disk with a stored one, as git would in one repository.

use std::cell::RefCell;
use std::sync::Arc;

use gix::ObjectId;
use gix::index::entry::Mode;
use gix::objs::Kind;
use gix::objs::tree::EntryKind;

use super::conversion::{self, Conversion, Conversions};
use super::error::Error;
use super::index::Index;
use super::limits::MAX_OBJECT_BYTES;
use super::objects::Stored;
use super::repository::Repository;
use crate::os::fs::{Dir, EntryState, Keep, OpenFile, Sha256, spelling, tree_path};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:";

pub struct Checkout {
    pub repository: Repository,
    pub index: Arc<Index>,
    trusts_executable_bit: bool,
    has_symlinks: bool,
    conversions: RefCell<Conversions>,
}

/// What an entry was known by at the base, and is known by now. They are equal if git would see no
/// change.
pub struct States {
    pub before: EntryState,
    pub after: EntryState,
}

impl Checkout {
    /// `base` is the repository's tree there.
    pub fn new(repository: Repository, base: ObjectId) -> Result<Self, Error> {
        Ok(Self {
            index: Index::of(&repository)?.into(),
            trusts_executable_bit: repository.setting("core.fileMode").unwrap_or(true),
            has_symlinks: repository.setting("core.symlinks").unwrap_or(true),
            conversions: Conversions::new(&repository, base)?.into(),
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
                if blob == Some(stored.id) || self.is_converted(stored, sha256, blob)? =>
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

    /// Whether a file whose bytes are not those of `stored` is what git checks out for it.
    fn is_converted(
        &self,
        stored: &Stored,
        hashed: Sha256,
        blob: Option<ObjectId>,
    ) -> Result<bool, Error> {
        let Some(path) = self.repository.anchor.path_from_here(&stored.path) else {
            return Ok(false);
        };
        // If git has stored these very bytes, they are a change whatever the attributes say.
        if blob.is_some() && blob == self.index.id(&stored.path) {
            return Ok(false);
        }
        let conversion = self.conversions.borrow_mut().of(&self.repository, &path)?;
        let converted = match conversion {
            Conversion::None => None,
            Conversion::Filter => self
                .open(&path)
                .and_then(|file| self.index.id_while(&stored.path, file.stat())),
            Conversion::LineEnds { skips_binary } => {
                let read = self
                    .open(&path)
                    .and_then(|file| content_if_hashed(&file, hashed));
                let content = read.and_then(|content| conversion::with_lf(&content, skips_binary));
                content.and_then(|content| {
                    gix::objs::compute_hash(stored.id.kind(), Kind::Blob, &content).ok()
                })
            }
        };
        Ok(converted == Some(stored.id))
    }

    /// `path` is from the repository's top.
    fn open(&self, path: &str) -> Option<OpenFile> {
        let top = Dir::following_links(&self.repository.top).ok()?;
        let name = spelling::for_system(tree_path::name(path));
        top.below(tree_path::parent(path))
            .ok()?
            .open_regular(&name, u64::MAX)
            .ok()
    }
}

/// Returns None if the file is too large, or is no longer as it was.
fn content_if_hashed(file: &OpenFile, hashed: Sha256) -> Option<Vec<u8>> {
    let read = file.measure(Keep::UpTo(MAX_OBJECT_BYTES)).ok()?;
    read.bytes.filter(|_| read.sha256 == hashed)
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
