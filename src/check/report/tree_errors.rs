//! Says why a tree or a repository could not be read, and what to do about it.

use super::finding::{Blocked, Finding};
use crate::git::{self, Explanation, MAX_RULE_BYTES, Part};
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
            git::Error::NoBase(why) => {
                let Explanation { message, help } = why.explain();
                Finding::new(CheckCode::StartMissing, message, help)
            }
            git::Error::NotStored { path } => {
                let message = "leads out of the repository at the base, so it cannot be read there";
                let help = "commit the task itself, or name one that is outside the repository";
                Finding::new(CheckCode::InvalidTask, message, help).in_file(&path)
            }
            git::Error::MissingObject { repository, id } => about_repository(
                CheckCode::StartMissing,
                &repository,
                git::missing_object(&id),
            ),
            git::Error::Damaged { repository, part } => {
                let code = match part {
                    Part::Configuration | Part::Index => CheckCode::TreeUnreadable,
                    Part::References | Part::Objects => CheckCode::StartInvalid,
                };
                about_repository(code, &repository, part.explain_damage())
            }
            git::Error::TooManyRules { path } => {
                let message = format!("takes git's rules past the limit of {MAX_RULE_BYTES} bytes");
                Finding::new(CheckCode::TreeTooLarge, message, "use fewer rules").about(&path)
            }
        };
        finding.into()
    }
}

/// `directory` is that of an inner repository, or else empty.
fn about_repository(code: CheckCode, directory: &str, why: Explanation) -> Finding {
    let Explanation { message, help } = why;
    match directory {
        "" => Finding::new(code, format!("the git repository {message}"), help),
        _ => {
            Finding::new(code, format!("is a git repository that {message}"), help).about(directory)
        }
    }
}
