//! Says why a tree or a repository could not be read, and what to do about it.

use super::finding::{Blocked, Finding};
use crate::diagnostic::text::quoted;
use crate::git::{self, MAX_RULE_BYTES, Part};
use crate::os::fs::{self, TreeError};
use crate::wire::common::CheckCode;
use crate::wire::record::{MAX_ENTRIES, MAX_LEVELS, MAX_PATH_BYTES};

impl From<TreeError> for Blocked {
    fn from(error: TreeError) -> Self {
        let too_large = |message: String| {
            Finding::new(
                CheckCode::TreeTooLarge,
                message,
                "add what is generated or downloaded to the task's `ignore`",
            )
        };
        let finding = match error {
            TreeError::Unusable { path, error } => {
                let finding = match error {
                    fs::Error::Changed | fs::Error::DirectoryChanged => {
                        let help = "try again once nothing writes to the tree, or add it to the \
                                    task's `ignore`";
                        Finding::new(CheckCode::TreeChanged, error.to_string(), help)
                    }
                    fs::Error::Denied => {
                        let help = "let this user read it, or add it to the task's `ignore`";
                        Finding::unreadable(&error, error.to_string(), help)
                    }
                    _ => Finding::unreadable(&error, error.to_string(), error.remedy()),
                };
                finding.about(if path.is_empty() { "." } else { &path })
            }
            TreeError::TooDeep { path } => {
                too_large(format!("lies deeper than the limit of {MAX_LEVELS} levels")).about(&path)
            }
            TreeError::TooManyEntries => too_large(format!(
                "the tree has more than the limit of {MAX_ENTRIES} entries, or of as many \
                 directories"
            )),
            TreeError::PathsTooLong => too_large(format!(
                "the tree's paths together are longer than the limit of {MAX_PATH_BYTES} bytes"
            )),
        };
        finding.into()
    }
}

impl From<git::Error> for Blocked {
    fn from(error: git::Error) -> Self {
        let no_base =
            |message: String, help: &str| Finding::new(CheckCode::StartMissing, message, help);
        let finding = match error {
            git::Error::Tree(error) => return error.into(),
            git::Error::NotInRepository => no_base(
                "the root is not in a git repository, so it has no base".into(),
                "check a clone, or record the start with `handoff start`",
            ),
            git::Error::RootBehindSymlink => no_base(
                "the root is reached through a symlink in the repository, which the work could have changed".into(),
                "name the root by its real path",
            ),
            git::Error::Reftable => no_base(
                "the repository keeps its references in a reftable, which cannot be read".into(),
                "run `git refs migrate --ref-format=files`, or check a clone made with that option",
            ),
            git::Error::UnknownRevision { name } => no_base(
                format!("the repository has no commit {}", quoted(&name)),
                "correct the name, or fetch it. In CI a branch is usually `origin/NAME`, and \
                 actions/checkout fetches it with `fetch-depth: 0`",
            ),
            git::Error::NoHead => no_base("`HEAD` names no commit".into(), "make a first commit, or check one out"),
            git::Error::NoMergeBase { name, is_shallow: true } => no_base(
                format!("this clone is shallow, and lacks the commit where `HEAD` left {}", quoted(&name)),
                "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`",
            ),
            git::Error::NoMergeBase { name, is_shallow: false } => no_base(
                format!("`HEAD` has no history in common with {}", quoted(&name)),
                "name the branch that the work began from",
            ),
            git::Error::NotStored { path } => {
                let message = "leads out of the repository at the base, so it cannot be read from there";
                let help = "commit the task itself, or name one that is outside the repository";
                Finding::new(CheckCode::InvalidTask, message, help).in_file(&path)
            }
            git::Error::MissingObject { repository, id } => about_repository(
                CheckCode::StartMissing,
                &repository,
                &format!("lacks the object {id}, as a partial or shallow clone may"),
                "nothing is fetched here, so clone without `--filter` or `--depth`: give \
                 actions/checkout `fetch-depth: 0` and no `filter`. `git fsck` finds any damage",
            ),
            git::Error::Damaged { repository, part } => {
                let (code, message, help) = match part {
                    Part::Configuration => (
                        CheckCode::TreeUnreadable,
                        "has settings that cannot be read",
                        "`git status` names the file and the line to correct",
                    ),
                    Part::Index => (
                        CheckCode::TreeUnreadable,
                        "has an index that is damaged or cannot be read",
                        "delete the file that `git rev-parse --git-path index` names, and run `git reset`",
                    ),
                    Part::Objects => (
                        CheckCode::StartInvalid,
                        "has a pack or an object that is damaged or cannot be read",
                        "`git fsck` names it; clone the repository again",
                    ),
                };
                about_repository(code, &repository, message, help)
            }
            git::Error::TooManyRules { path } => {
                let message = format!("takes git's ignore rules past the limit of {MAX_RULE_BYTES} bytes");
                Finding::new(CheckCode::TreeTooLarge, message, "use fewer rules").about(&path)
            }
        };
        finding.into()
    }
}

/// `directory` is that of an inner repository, or else empty.
fn about_repository(code: CheckCode, directory: &str, message: &str, help: &str) -> Finding {
    match directory {
        "" => Finding::new(code, format!("the git repository {message}"), help),
        _ => {
            Finding::new(code, format!("is a git repository that {message}"), help).about(directory)
        }
    }
}
