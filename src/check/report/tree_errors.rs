//! Says why a tree or a repository could not be read, and what to do about it.

use super::finding::{Blocked, Finding};
use crate::diagnostic::text::quoted;
use crate::git::{self, MAX_RULE_BYTES, NoBase, Part};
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
        let finding = match error {
            git::Error::Tree(error) => return error.into(),
            git::Error::NoBase(why) => no_base(&why),
            git::Error::NotStored { path } => {
                let message = "leads out of the repository at the base, so it cannot be read there";
                let help = "commit the task itself, or name one that is outside the repository";
                Finding::new(CheckCode::InvalidTask, message, help).in_file(&path)
            }
            git::Error::MissingObject { repository, id } => {
                let message = format!("lacks the object {id}, as a partial or shallow clone may");
                let help = "nothing is fetched here, so clone without `--filter` or `--depth`: \
                            give actions/checkout `fetch-depth: 0` and no `filter`. If the clone \
                            is whole, `git fsck` finds the damage";
                about_repository(CheckCode::StartMissing, &repository, &message, help)
            }
            git::Error::Damaged { repository, part } => damaged(&repository, part),
            git::Error::TooManyRules { path } => {
                let message = format!("takes git's rules past the limit of {MAX_RULE_BYTES} bytes");
                Finding::new(CheckCode::TreeTooLarge, message, "use fewer rules").about(&path)
            }
        };
        finding.into()
    }
}

fn no_base(why: &NoBase) -> Finding {
    let message = match why {
        NoBase::NotInRepository => "the root is not in a git repository, so it has no base".into(),
        NoBase::RootBehindSymlink => "the root is named through a symlink in the repository".into(),
        NoBase::Reftable => "git's references are in a reftable, which cannot be read".into(),
        NoBase::NoHead => "`HEAD` names no commit".into(),
        NoBase::UnknownRevision(name) => format!("the repository has no commit {}", quoted(name)),
        NoBase::TooShallow(name) => {
            let name = quoted(name);
            format!("this clone is shallow, and lacks the commit where `HEAD` left {name}")
        }
        NoBase::Unrelated(name) => format!("`HEAD` has no history in common with {}", quoted(name)),
    };
    let help = match why {
        NoBase::NotInRepository => "check a clone, or record the start with `handoff start`",
        NoBase::RootBehindSymlink => "use its real path, since the work can change a symlink",
        NoBase::Reftable => "run `git refs migrate --ref-format=files`",
        NoBase::NoHead => "make a first commit, or check one out",
        NoBase::UnknownRevision(_) => {
            "correct the name, or fetch it. In CI a branch is usually `origin/NAME`, and \
             actions/checkout fetches it with `fetch-depth: 0`"
        }
        NoBase::TooShallow(_) => {
            "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"
        }
        NoBase::Unrelated(_) => "name the branch that the work began from",
    };
    Finding::new(CheckCode::StartMissing, message, help)
}

fn damaged(repository: &str, part: Part) -> Finding {
    let fsck = "`git fsck` names it; clone the repository again";
    let (code, what, help) = match part {
        Part::Configuration => {
            let help = "`git status` names the file and the line to correct";
            (CheckCode::TreeUnreadable, "a file of settings", help)
        }
        Part::Index => {
            let help = "delete what `git rev-parse --git-path index` names, and run `git reset`";
            (CheckCode::TreeUnreadable, "an index", help)
        }
        Part::References => (CheckCode::StartInvalid, "a reference", fsck),
        Part::Objects => (CheckCode::StartInvalid, "a pack or an object", fsck),
    };
    let message = format!("has {what} that is damaged or cannot be read");
    about_repository(code, repository, &message, help)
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
