//! Hashes the files that a [`Survey`] found, on all cores.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::survey::{Leaf, MAX_THREADS};
use super::{Dir, Error, FileKind, Keep, Sha256, Stat, Survey, TreeError};
use crate::os::parallel;

/// A thread takes up to this many entries at a time, so that it need not open their directory for
/// each one.
const MAX_BATCH_SIZE: usize = 64;

/// A small tree gets small batches, so that a few large files are spread over the cores.
const MIN_BATCHES: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The path is relative to the root.
    pub path: String,
    pub state: EntryState,
}

/// Everything that is compared to decide whether an entry has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryState {
    File {
        sha256: Sha256,
        is_executable: bool,
    },
    /// Only a digest of the target is kept, because the target may be an absolute path, or not be
    /// UTF-8.
    Symlink {
        target: Sha256,
    },
    /// A FIFO, a socket or a device.
    Special,
}

/// How far the hashing of a tree has come.
#[derive(Clone, Copy)]
pub struct Progress {
    pub entries_done: u64,
    pub entries: u64,
    pub bytes_done: u64,
}

/// A callback for progress. It may be called from any thread.
pub type Watcher<'a> = Option<&'a (dyn Fn(Progress) + Sync)>;

impl Survey<'_> {
    /// Returns every entry, sorted by path. Fails if a file or directory changed while it was read.
    pub fn hash(self, watcher: Watcher<'_>) -> Result<Vec<Entry>, TreeError> {
        let entries_done = AtomicU64::new(0);
        let bytes_done = AtomicU64::new(0);
        let advance = |entries: u64, bytes: u64| {
            if let Some(watcher) = watcher {
                watcher(Progress {
                    entries_done: entries_done.fetch_add(entries, Ordering::Relaxed) + entries,
                    entries: self.leaves.len() as u64,
                    bytes_done: bytes_done.fetch_add(bytes, Ordering::Relaxed) + bytes,
                });
            }
        };
        let states = self.visit(|dir, name| {
            let state = state_of(dir, name, |bytes| advance(0, bytes))?;
            advance(1, 0);
            Ok(state)
        })?;
        self.confirm()?;
        Ok(self
            .leaves
            .into_iter()
            .zip(states)
            .map(|(leaf, state)| Entry {
                path: leaf.path,
                state,
            })
            .collect())
    }

    /// Returns the current metadata of each of [`Survey::paths`], without reading the files.
    pub fn inspect(&self) -> Result<Vec<Stat>, TreeError> {
        self.visit(Dir::inspect)
    }

    /// Calls `work` on each leaf, and returns the results in order. After an error, no new batch is
    /// started.
    fn visit<R: Send>(
        &self,
        work: impl Fn(&Dir, &OsStr) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, TreeError> {
        let size = (self.leaves.len() / MIN_BATCHES).clamp(1, MAX_BATCH_SIZE);
        let batches = Vec::from_iter(self.leaves.chunks(size));
        let has_failed = AtomicBool::new(false);
        let done = parallel::map(&batches, MAX_THREADS, |_, batch| {
            if has_failed.load(Ordering::Relaxed) {
                return Ok(Vec::new());
            }
            self.visit_batch(batch, &work)
                .inspect_err(|_| has_failed.store(true, Ordering::Relaxed))
        });
        let mut results = Vec::with_capacity(self.leaves.len());
        for batch in done {
            results.extend(batch?);
        }
        Ok(results)
    }

    fn visit_batch<R>(
        &self,
        batch: &[Leaf],
        work: impl Fn(&Dir, &OsStr) -> Result<R, Error>,
    ) -> Result<Vec<R>, TreeError> {
        let mut results = Vec::with_capacity(batch.len());
        for siblings in batch.chunk_by(|one, other| one.directory == other.directory) {
            let (dir, _) = self
                .lister
                .reopen(&self.directories[siblings[0].directory])?;
            for Leaf { path, .. } in siblings {
                let name = path
                    .rsplit_once('/')
                    .map_or(path.as_str(), |(_, name)| name);
                results
                    .push(work(&dir, name.as_ref()).map_err(|error| TreeError::at(path, error))?);
            }
        }
        Ok(results)
    }
}

fn state_of(dir: &Dir, name: &OsStr, progress: impl FnMut(u64)) -> Result<EntryState, Error> {
    let stat = dir.inspect(name)?;
    match stat.kind {
        FileKind::File => {
            let sha256 = dir
                .open(name, stat)?
                .measure_with(Keep::Nothing, progress)?
                .sha256;
            Ok(EntryState::File {
                sha256,
                is_executable: stat.is_executable,
            })
        }
        FileKind::Symlink => Ok(EntryState::Symlink {
            target: Sha256::of(dir.link_target(name)?.as_bytes()),
        }),
        FileKind::Other => Ok(EntryState::Special),
        FileKind::Directory => Err(Error::Changed),
    }
}
