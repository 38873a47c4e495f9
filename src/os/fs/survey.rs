//! Lists a whole tree on all cores, and can check afterwards that its directories have not changed.
//! No directory is kept open. Each is opened again from the root when it is needed, and recognised
//! by its identity.

use std::ffi::OsStr;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::quality::RandomState;

use super::{Dir, Error, Stat};
use crate::os::parallel;

/// Each thread holds two descriptors at most, so that 64 are enough.
pub(super) const MAX_THREADS: usize = 24;

/// Listing this many directories takes longer than starting a thread.
const DIRECTORIES_PER_THREAD: usize = 8;

#[derive(Clone, Copy)]
pub struct TreeLimits {
    /// The limit on files. The same limit applies separately to directories.
    pub entries: u64,
    pub levels: u64,
    /// The limit on the total length of the paths, which bounds the memory.
    pub path_bytes: u64,
}

/// Why a tree could not be read. Paths are relative to the root, whose own path is empty.
#[derive(Debug)]
pub enum TreeError {
    Unusable { path: String, error: Error },
    NameNotUtf8 { path: String },
    TooDeep { path: String },
    TooManyEntries,
    PathsTooLong,
}

impl From<Error> for TreeError {
    fn from(error: Error) -> Self {
        Self::Unusable {
            path: String::new(),
            error,
        }
    }
}

impl TreeError {
    /// The error for a path that was listed a moment ago. If it is now missing or of another kind,
    /// it has changed.
    pub fn at(path: &str, error: Error) -> Self {
        let error = match error {
            Error::Missing | Error::NotDirectory | Error::NotRegular | Error::Symlink => {
                Error::Changed
            }
            error => error,
        };
        Self::Unusable {
            path: path.into(),
            error,
        }
    }
}

/// Decides whether a path belongs to the tree. The second argument says whether it is a directory.
pub type Filter<'a> = &'a (dyn Fn(&str, bool) -> bool + Sync);

/// The paths in a tree. No file has been read yet.
pub struct Survey<'a> {
    pub(super) lister: Lister<'a>,
    pub(super) directories: Vec<SurveyedDirectory>,
    /// They are sorted by path.
    pub(super) leaves: Vec<Leaf>,
}

pub(super) struct SurveyedDirectory {
    path: String,
    /// Its metadata just before it was listed.
    stat: Stat,
    /// A hash of the names that belong to the tree, and of their inodes.
    fingerprint: u64,
}

/// Anything but a directory.
pub(super) struct Leaf {
    pub path: String,
    /// The index of its directory in `directories`.
    pub directory: usize,
}

impl<'a> Survey<'a> {
    /// Lists everything under the directory `top` that `filter` accepts.
    pub fn new(
        root: &'a Dir,
        top: &str,
        filter: Filter<'a>,
        limits: TreeLimits,
    ) -> Result<Self, TreeError> {
        let lister = Lister {
            root,
            filter,
            limits,
            hasher: RandomState::default(),
        };
        let mut directories = Vec::new();
        let mut leaves = Vec::new();
        let tally = TreeTally::default();
        let mut level = vec![top.to_owned()];
        while !level.is_empty() {
            let listed = parallel::map(&level, threads(level.len()), |_, path| {
                lister.list(path, &tally)
            });
            level = Vec::new();
            for contents in listed {
                let DirectoryContents {
                    directory,
                    subdirectories,
                    others,
                } = contents?;
                leaves.extend(others.into_iter().map(|path| Leaf {
                    path,
                    directory: directories.len(),
                }));
                level.extend(subdirectories);
                directories.push(directory);
            }
        }
        leaves.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(Self {
            lister,
            directories,
            leaves,
        })
    }

    /// Returns the paths of everything but directories, sorted by their bytes.
    pub fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        self.leaves.iter().map(|leaf| leaf.path.as_str())
    }

    /// Checks that every directory is still the same one, with the same names in it.
    pub fn confirm(&self) -> Result<(), TreeError> {
        let confirm = |_, directory: &SurveyedDirectory| self.lister.confirm(directory);
        parallel::map(&self.directories, threads(self.directories.len()), confirm)
            .into_iter()
            .collect()
    }
}

fn threads(directories: usize) -> usize {
    (directories / DIRECTORIES_PER_THREAD).min(MAX_THREADS)
}

pub(super) struct Lister<'a> {
    root: &'a Dir,
    filter: Filter<'a>,
    limits: TreeLimits,
    hasher: RandomState,
}

/// One directory, with the paths of what is in it.
struct DirectoryContents {
    directory: SurveyedDirectory,
    subdirectories: Vec<String>,
    others: Vec<String>,
}

#[derive(Default)]
struct TreeTally {
    entries: AtomicU64,
    directories: AtomicU64,
    path_bytes: AtomicU64,
}

impl Lister<'_> {
    fn open(&self, path: &str) -> Result<(Dir, Stat), TreeError> {
        let names = path.split_terminator('/').map(OsStr::new);
        let unusable = |error| TreeError::at(path, error);
        let dir = self.root.descend(names, |_| Ok(())).map_err(unusable)?;
        let stat = Stat::of(&dir).map_err(unusable)?;
        Ok((dir, stat))
    }

    /// Opens a directory that was listed, if its path still leads to it.
    pub(super) fn reopen(&self, directory: &SurveyedDirectory) -> Result<(Dir, Stat), TreeError> {
        let (dir, stat) = self.open(&directory.path)?;
        if stat.identity != directory.stat.identity {
            return Err(TreeError::at(&directory.path, Error::Changed));
        }
        Ok((dir, stat))
    }

    fn list(&self, path: &str, tally: &TreeTally) -> Result<DirectoryContents, TreeError> {
        if path.split_terminator('/').count() as u64 > self.limits.levels {
            return Err(TreeError::TooDeep { path: path.into() });
        }
        let (dir, stat) = self.open(path)?;
        let mut subdirectories = Vec::new();
        let mut others = Vec::new();
        let mut fingerprint = 0_u64;
        let listed = dir.list(|found| {
            let name = found.name.to_string_lossy();
            let child = if path.is_empty() {
                name.into_owned()
            } else {
                [path, "/", &name].concat()
            };
            if !(self.filter)(&child, found.is_directory) {
                return Ok(());
            }
            if found.name.to_str().is_none() {
                return Err(TreeError::NameNotUtf8 { path: child });
            }
            self.count(tally, &child, found.is_directory)?;
            // A sum, since the order of a listing may change.
            fingerprint = fingerprint.wrapping_add(self.hasher.hash_one((found.name, found.inode)));
            let paths = if found.is_directory {
                &mut subdirectories
            } else {
                &mut others
            };
            paths.push(child);
            Ok(())
        });
        // An error of the listing itself has no path yet.
        if let Err(TreeError::Unusable { error, .. }) = listed {
            return Err(TreeError::at(path, error));
        }
        listed?;
        subdirectories.sort_unstable();
        Ok(DirectoryContents {
            directory: SurveyedDirectory {
                path: path.into(),
                stat,
                fingerprint,
            },
            subdirectories,
            others,
        })
    }

    fn count(&self, tally: &TreeTally, path: &str, is_directory: bool) -> Result<(), TreeError> {
        let counter = if is_directory {
            &tally.directories
        } else {
            &tally.entries
        };
        if counter.fetch_add(1, Ordering::Relaxed) >= self.limits.entries {
            return Err(TreeError::TooManyEntries);
        }
        let length = path.len() as u64;
        if tally.path_bytes.fetch_add(length, Ordering::Relaxed) + length > self.limits.path_bytes {
            return Err(TreeError::PathsTooLong);
        }
        Ok(())
    }

    fn confirm(&self, directory: &SurveyedDirectory) -> Result<(), TreeError> {
        let (_, stat) = self.reopen(directory)?;
        // Creating an ignored file also changes the directory's times, so compare the names before
        // calling it a change.
        if stat == directory.stat
            || self
                .list(&directory.path, &TreeTally::default())?
                .directory
                .fingerprint
                == directory.fingerprint
        {
            return Ok(());
        }
        Err(TreeError::at(&directory.path, Error::Changed))
    }
}
