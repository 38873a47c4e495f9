//! Finds and opens a repository, and reads its settings.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use gix::discover::repository::Kind;
use gix::glob::pattern::Case;
use gix::open::{Options, Permissions};

use super::anchor::Anchor;
use super::error::{Error, Part};
use super::limits::MAX_OBJECT_BYTES;
use crate::os::fs::{Dir, spelling};

pub struct Repository {
    pub git: gix::Repository,
    /// The top of its work tree. It has no symlink in it.
    pub top: PathBuf,
    pub anchor: Anchor,
}

impl Repository {
    /// Opens the nearest repository at or above the root, whose path has no symlink in it.
    pub fn around(root: &Path) -> Result<Option<Self>, Error> {
        for top in root.ancestors() {
            let path_to_root = root.strip_prefix(top).unwrap_or(root).as_os_str();
            let anchor = Anchor::above_root(&spelling::of(path_to_root.as_bytes()));
            if let Some(repository) = Self::open(top, anchor)? {
                return Ok(Some(repository));
            }
        }
        Ok(None)
    }

    /// Opens the repository whose top is this directory of the tree, if there is one.
    pub fn inner(root: &Path, directory: &str, dir: &Dir) -> Result<Option<Self>, Error> {
        if dir.inspect(".git".as_ref()).is_err() {
            return Ok(None);
        }
        Self::open(
            &root.join(spelling::for_system(directory)),
            Anchor::below_root(directory),
        )
    }

    fn open(top: &Path, anchor: Anchor) -> Result<Option<Self>, Error> {
        let dot_git = top.join(".git");
        let damaged = || Error::Damaged {
            repository: anchor.directory.clone(),
            part: Part::Configuration,
        };
        if has_fifo(&dot_git) {
            return Err(damaged());
        }
        if kind_of(&dot_git).is_none() {
            return Ok(None);
        }
        let overrides = [
            // Only the objects themselves count, and nothing that stands in for them.
            "core.useReplaceRefs=false".into(),
            "core.commitGraph=false".into(),
            format!("gitoxide.objects.allocLimit={MAX_OBJECT_BYTES}"),
        ];
        let options = Options::default()
            .permissions(Permissions::all())
            // Its settings run nothing, and in a container the checkout often has another owner.
            .with_trust(gix::sec::Trust::Full)
            // Left to find this file itself, `gix` would start git to ask for it.
            .system_config_path(variable("GIT_CONFIG_SYSTEM").unwrap_or("/etc/gitconfig".into()))
            .config_overrides(overrides);
        Ok(Some(Self {
            git: options.open(dot_git).map_err(|_| damaged())?,
            top: top.into(),
            anchor,
        }))
    }

    pub fn damaged(&self, part: Part) -> Error {
        let repository = self.anchor.directory.clone();
        Error::Damaged { repository, part }
    }

    pub fn setting(&self, key: &str) -> Option<bool> {
        self.git.config_snapshot().boolean(key)
    }

    pub fn case(&self) -> Case {
        match self.setting("core.ignoreCase") {
            Some(true) => Case::Fold,
            Some(false) | None => Case::Sensitive,
        }
    }

    /// The user's own file that `key` names, or else the one with this name in their directory.
    pub fn user_file(&self, key: &str, name: &str) -> Option<PathBuf> {
        let settings = self.git.config_snapshot();
        if settings.string(key).is_some() {
            return Some(self.top.join(settings.trusted_path(key).ok()??));
        }
        let home = variable("XDG_CONFIG_HOME").or_else(|| Some(variable("HOME")?.join(".config")));
        Some(home?.join("git").join(name))
    }

    /// The file with this name that holds for one clone, in all its worktrees.
    pub fn clone_file(&self, name: &str) -> PathBuf {
        self.git.common_dir().join("info").join(name)
    }
}

/// Says what has its top in this directory. As in git, a `.git` that leads to no repository is
/// passed over.
pub fn kind_at(top: &Path) -> Option<Kind> {
    let dot_git = top.join(".git");
    if has_fifo(&dot_git) {
        return None;
    }
    kind_of(&dot_git)
}

/// The caller must have ruled out a FIFO inside it.
fn kind_of(dot_git: &Path) -> Option<Kind> {
    if is_fifo(dot_git) {
        return None;
    }
    gix::discover::is_git(dot_git).ok()
}

fn has_fifo(dot_git: &Path) -> bool {
    let mut read_first = ["HEAD", "config", "commondir"].iter();
    read_first.any(|name| is_fifo(&dot_git.join(name)))
}

/// `gix` would wait for ever on one.
pub fn is_fifo(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|metadata| metadata.file_type().is_fifo())
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(Into::into)
}
