//! Tells a clone from its linked worktrees.

use std::path::{Path, PathBuf};

use gix::discover::repository::Kind;

use super::repository::{self, Repository};

/// The files of a clone or of a linked worktree. Its submodules are part of it.
#[derive(PartialEq, Eq)]
pub struct WorkTree {
    pub top: PathBuf,
    /// Whether `git worktree add` made it.
    pub is_linked: bool,
}

impl WorkTree {
    /// `directory` has no symlink in it.
    pub fn around(directory: &Path) -> Option<Self> {
        directory.ancestors().find_map(|top| {
            let is_linked = match repository::kind_at(top)? {
                Kind::Submodule { .. } => return None,
                Kind::WorkTree { linked_git_dir } => linked_git_dir.is_some(),
                _ => false,
            };
            Some(Self {
                top: top.into(),
                is_linked,
            })
        })
    }

    pub fn has_same_repository(&self, other: &Self) -> bool {
        let own = self.common_directory();
        own.is_some() && own == other.common_directory()
    }

    fn common_directory(&self) -> Option<PathBuf> {
        let repository = Repository::around(&self.top).ok()??;
        repository.git.common_dir().canonicalize().ok()
    }
}
