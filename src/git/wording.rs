//! Says why a repository could not be read, and what to do about it.

use std::path::Path;

use super::{Error, NoBase, Part};
use crate::diagnostic::text::quoted;
use crate::diagnostic::{ErrorKind, Problem};

/// What is wrong, and how to fix it.
pub struct Explanation {
    pub message: String,
    pub help: &'static str,
}

impl Error {
    /// Explains a failure to read a file or directory of a base.
    pub fn problem(&self, path: &Path) -> Problem {
        let of_repository = |Explanation { message, help }| {
            Problem::general(format!("the git repository {message}"))
                .kind(ErrorKind::Io)
                .hint(help)
        };
        match self {
            Self::NoBase(NoBase::NotInRepository) => {
                Problem::with(path, "is not in a git repository").hint("name both versions")
            }
            Self::NoBase(why) => {
                let Explanation { message, help } = why.explain();
                Problem::general(message).hint(help)
            }
            Self::NotStored { .. } => Problem::with(
                path,
                "is in a submodule, or behind a symlink that leads nowhere",
            )
            .hint("compare it in the repository that has it"),
            Self::MissingObject { id, .. } => of_repository(missing_object(id)),
            Self::Damaged { part, .. } => of_repository(part.explain_damage()),
            // Only the rules and the snapshot of a whole tree have these limits.
            Self::TooManyRules { .. } | Self::Tree(_) => {
                Problem::with(path, "is past a limit").kind(ErrorKind::LimitExceeded)
            }
        }
    }
}

/// The message follows the words "the git repository".
pub fn missing_object(id: &str) -> Explanation {
    Explanation {
        message: format!("lacks the object {id}, as a partial or shallow clone may"),
        help: "nothing is fetched here, so clone without `--filter` or `--depth`: give \
               actions/checkout `fetch-depth: 0` and no `filter`. If the clone is whole, `git \
               fsck` finds the damage",
    }
}

impl Part {
    /// The message follows the words "the git repository".
    pub fn explain_damage(self) -> Explanation {
        let fsck = "`git fsck` names it; clone the repository again";
        let (what, help) = match self {
            Self::Configuration => (
                "a file of settings",
                "`git status` names the file and the line to correct",
            ),
            Self::Index => (
                "an index",
                "delete what `git rev-parse --git-path index` names, and run `git reset`",
            ),
            Self::References => ("a reference", fsck),
            Self::Objects => ("a pack or an object", fsck),
        };
        let message = format!("has {what} that is damaged or cannot be read");
        Explanation { message, help }
    }
}

impl NoBase {
    pub fn explain(&self) -> Explanation {
        let message = match self {
            Self::NotInRepository => {
                "the root is not in a git repository, so it has no base".into()
            }
            Self::RootBehindSymlink => {
                "the root is named through a symlink in the repository".into()
            }
            Self::Reftable => "git's references are in a reftable, which cannot be read".into(),
            Self::NoHead => "`HEAD` names no commit".into(),
            Self::UnknownRevision(name) => format!("the repository has no commit {}", quoted(name)),
            Self::TooShallow(name) => {
                let name = quoted(name);
                format!("this clone is shallow, and lacks the commit where `HEAD` left {name}")
            }
            Self::Unrelated(name) => {
                format!("`HEAD` has no history in common with {}", quoted(name))
            }
        };
        let help = match self {
            Self::NotInRepository => "check a clone, or record the start with `handoff start`",
            Self::RootBehindSymlink => "use its real path, since the work can change a symlink",
            Self::Reftable => "run `git refs migrate --ref-format=files`",
            Self::NoHead => "make a first commit, or check one out",
            Self::UnknownRevision(_) => {
                "correct the name, or fetch it. In CI a branch is usually `origin/NAME`, and \
                 actions/checkout fetches it with `fetch-depth: 0`"
            }
            Self::TooShallow(_) => {
                "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"
            }
            Self::Unrelated(_) => "name the branch that the work began from",
        };
        Explanation { message, help }
    }
}
