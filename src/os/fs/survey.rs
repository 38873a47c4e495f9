//! Lists a whole tree on all cores. No directory is kept open: each is opened from the root when
//! its turn comes. Paths are from the root, and [spelt](spelling) as text.

use std::os::unix::ffi::OsStrExt;

use super::visit::MAX_THREADS;
use super::{Dir, Error, TreeCounter, TreeError, TreeLimits, spelling, tree_path};
use crate::os::parallel;

/// Listing this many directories takes longer than starting a thread.
const DIRECTORIES_PER_THREAD: usize = 8;

/// Decides what belongs to the tree, among the contents of one directory.
pub trait Filter: Clone + Send + Sync {
    /// What it notes about each leaf that it takes.
    type Mark: Send;
    type Error: From<TreeError> + Send;

    /// Returns the filter to use in a directory, which may depend on the files there.
    fn enter(&self, _path: &str, _dir: &Dir) -> Result<Self, Self::Error> {
        Ok(self.clone())
    }

    /// Returns the filter for a subdirectory, or None if it is not to be entered.
    fn directory(&self, path: &str) -> Option<Self>;

    fn leaf(&self, path: &str) -> Option<Self::Mark>;
}

/// The paths in a tree. No file has been read yet.
pub struct Survey<Mark> {
    /// They are sorted by path.
    pub leaves: Vec<Leaf<Mark>>,
    /// The caller decides whether it can do without these.
    pub unlisted: Vec<Unlisted>,
}

/// Anything but a directory.
pub struct Leaf<Mark> {
    pub path: String,
    pub is_symlink: bool,
    pub mark: Mark,
}

/// A directory that could not be listed.
pub struct Unlisted {
    pub path: String,
    pub error: TreeError,
}

impl<Mark: Send> Survey<Mark> {
    /// Lists everything under the directory `top` that `filter` takes. A directory that is removed
    /// before its turn is empty.
    pub fn new<F>(root: &Dir, top: &str, filter: F, limits: TreeLimits) -> Result<Self, F::Error>
    where
        F: Filter<Mark = Mark>,
    {
        let lister = Lister {
            root,
            counter: TreeCounter::new(limits),
        };
        let mut leaves = Vec::new();
        let mut unlisted = Vec::new();
        let mut level = vec![(top.to_owned(), filter)];
        while !level.is_empty() {
            let threads = (level.len() / DIRECTORIES_PER_THREAD).min(MAX_THREADS);
            let listed = parallel::map(&level, threads, |_, (path, filter)| {
                lister.list(path, filter)
            });
            let mut next_level = Vec::new();
            for ((path, _), listed) in level.into_iter().zip(listed) {
                match listed {
                    Ok(contents) => {
                        leaves.extend(contents.leaves);
                        next_level.extend(contents.subdirectories);
                    }
                    Err(Failure::Directory(Error::Missing | Error::NotDirectory)) => {}
                    Err(Failure::Directory(error)) => {
                        let error = TreeError::at(&path, error);
                        unlisted.push(Unlisted { path, error });
                    }
                    Err(Failure::Tree(error)) => return Err(error),
                }
            }
            level = next_level;
        }
        // Each directory's part is sorted already, and the stable sort only merges those.
        leaves.sort_by(|one, other| one.path.cmp(&other.path));
        // A listing may repeat a name that is replaced meanwhile.
        leaves.dedup_by(|one, other| one.path == other.path);
        unlisted.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(Self { leaves, unlisted })
    }
}

struct Lister<'a> {
    root: &'a Dir,
    counter: TreeCounter,
}

struct Contents<F: Filter> {
    subdirectories: Vec<(String, F)>,
    leaves: Vec<Leaf<F::Mark>>,
}

enum Failure<E> {
    /// This directory cannot be listed, and the others may.
    Directory(Error),
    Tree(E),
}

impl<E> From<Error> for Failure<E> {
    fn from(error: Error) -> Self {
        Self::Directory(error)
    }
}

impl Lister<'_> {
    fn list<F: Filter>(&self, path: &str, filter: &F) -> Result<Contents<F>, Failure<F::Error>> {
        let past_limit = |error: TreeError| Failure::Tree(error.into());
        let dir = self.root.below(path)?;
        let filter = filter.enter(path, &dir).map_err(Failure::Tree)?;
        let mut subdirectories = Vec::new();
        let mut leaves = Vec::new();
        dir.list(|found| {
            let path = tree_path::join(path, &spelling::of(found.name.as_bytes()));
            if found.is_directory {
                if let Some(filter) = filter.directory(&path) {
                    self.counter.count(&path, true).map_err(past_limit)?;
                    subdirectories.push((path, filter));
                }
            } else if let Some(mark) = filter.leaf(&path) {
                self.counter.count(&path, false).map_err(past_limit)?;
                leaves.push(Leaf {
                    path,
                    is_symlink: found.is_symlink,
                    mark,
                });
            }
            Ok::<_, Failure<F::Error>>(())
        })?;
        leaves.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        subdirectories.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Ok(Contents {
            subdirectories,
            leaves,
        })
    }
}
