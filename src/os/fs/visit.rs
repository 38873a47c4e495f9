//! Works on many files of a tree on all cores, and measures how far it has come.

use std::ffi::OsStr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::{Dir, Error, Stat, TreeError, spelling, tree_path};
use crate::os::parallel;

/// Each thread holds two descriptors at most, so that 64 are enough.
pub(super) const MAX_THREADS: usize = 24;

/// A thread takes up to this many entries at a time, so that it need not open their directory for
/// each one.
const MAX_BATCH_SIZE: usize = 64;

/// A small tree gets small batches, so that a few large files are spread over the cores.
const MIN_BATCHES: usize = 256;

/// Calls `work` with each path's directory and name, and returns the results in order. The result
/// is None for a path that has nothing there, and the first error ends the work.
pub fn visit<R: Send>(
    root: &Dir,
    paths: &[&str],
    work: impl Fn(&Dir, &OsStr, &str) -> Result<R, Error> + Sync,
) -> Result<Vec<Option<R>>, TreeError> {
    let size = (paths.len() / MIN_BATCHES).clamp(1, MAX_BATCH_SIZE);
    let batches = Vec::from_iter(paths.chunks(size));
    let has_failed = AtomicBool::new(false);
    let done = parallel::map(&batches, MAX_THREADS, |_, batch| {
        if has_failed.load(Ordering::Relaxed) {
            return Ok(Vec::new());
        }
        visit_batch(root, batch, &work).inspect_err(|_| has_failed.store(true, Ordering::Relaxed))
    });
    let mut results = Vec::with_capacity(paths.len());
    for batch in done {
        results.extend(batch?);
    }
    Ok(results)
}

/// Returns each path that has something there, with its metadata.
pub fn inspect_all<'a>(root: &Dir, paths: &[&'a str]) -> Result<Vec<(&'a str, Stat)>, TreeError> {
    let stats = visit(root, paths, |dir, name, _| dir.inspect(name))?;
    Ok(paths
        .iter()
        .zip(stats)
        .filter_map(|(path, stat)| Some((*path, stat?)))
        .collect())
}

fn visit_batch<R>(
    root: &Dir,
    batch: &[&str],
    work: impl Fn(&Dir, &OsStr, &str) -> Result<R, Error>,
) -> Result<Vec<Option<R>>, TreeError> {
    let mut results = Vec::with_capacity(batch.len());
    for siblings in batch.chunk_by(|one, other| tree_path::parent(one) == tree_path::parent(other))
    {
        let directory = tree_path::parent(siblings[0]);
        let dir = if_there(directory, root.below(directory))?;
        for path in siblings {
            let name = spelling::for_system(tree_path::name(path));
            results.push(match &dir {
                Some(dir) => if_there(path, work(dir, &name, path))?,
                None => None,
            });
        }
    }
    Ok(results)
}

fn if_there<T>(path: &str, result: Result<T, Error>) -> Result<Option<T>, TreeError> {
    match result {
        Ok(found) => Ok(Some(found)),
        Err(Error::Missing | Error::NotDirectory) => Ok(None),
        Err(error) => Err(TreeError::at(path, error)),
    }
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

/// Adds up the work of all threads for a [`Watcher`].
pub struct Meter<'a> {
    watcher: Watcher<'a>,
    entries: u64,
    entries_done: AtomicU64,
    bytes_done: AtomicU64,
}

impl<'a> Meter<'a> {
    pub fn new(entries: usize, watcher: Watcher<'a>) -> Self {
        Self {
            watcher,
            entries: entries as u64,
            entries_done: 0.into(),
            bytes_done: 0.into(),
        }
    }

    pub fn advance(&self, entries: u64, bytes: u64) {
        if let Some(watcher) = self.watcher {
            watcher(Progress {
                entries_done: self.entries_done.fetch_add(entries, Ordering::Relaxed) + entries,
                entries: self.entries,
                bytes_done: self.bytes_done.fetch_add(bytes, Ordering::Relaxed) + bytes,
            });
        }
    }
}
