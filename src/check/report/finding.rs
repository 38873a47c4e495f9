//! One reason why work is not done, or could not be checked.

use std::fmt;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::test_change::{self, TestChange};
use crate::diagnostic::{Error, ErrorKind, Fault, Position, Problem, sentence, text};
use crate::os::fs;
use crate::testing::Change;
use crate::wire::common::{self, CheckCode};

/// The system would take no longer path.
const MAX_PATH_CHARACTERS: usize = 4096;

/// The rule that a finding is about. A version 1 task keeps the codes of `handoff verify`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum FindingCode {
    /// A code of a version 2 task.
    Check(CheckCode),
    /// A code of a version 1 task.
    Delivery(common::Code),
}

impl From<CheckCode> for FindingCode {
    fn from(code: CheckCode) -> Self {
        Self::Check(code)
    }
}

impl FindingCode {
    /// Whether it only says that somebody must still sign, or look. Its criterion is then pending,
    /// and has not failed.
    pub(crate) fn awaits_somebody(self) -> bool {
        self.awaits_review() || matches!(self, Self::Check(code) if code.awaits_signer())
    }

    pub(crate) fn awaits_review(self) -> bool {
        matches!(self, Self::Check(code) if code.awaits_review())
    }
}

impl fmt::Display for FindingCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Check(code) => code.fmt(f),
            Self::Delivery(code) => code.fmt(f),
        }
    }
}

/// What is wrong, where, and what to do.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    code: FindingCode,
    /// The entry that it is about, from the root; for a fault of the task, the task's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    /// Counts from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    /// Counts characters, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
    /// Names and values in it are escaped and shortened.
    message: Box<str>,
    help: Box<str>,
    /// What a finding of `suite` is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Box<TestChange>>,
    /// Whether `path` is as the caller named it, and not from the root.
    #[serde(skip)]
    is_outside_tree: bool,
    /// The message without any text from inside a file, which a model may be shown.
    #[serde(skip)]
    safe_message: Option<Box<str>>,
    /// Why the file cannot be read, if that is what is wrong.
    #[serde(skip)]
    cause: Option<ErrorKind>,
}

impl Finding {
    /// The rule that was broken.
    pub fn code(&self) -> FindingCode {
        self.code
    }

    /// The path that it is about, relative to the root. The worker chose it, so escape it before
    /// showing it. A byte that is not UTF-8 is written like `\xe9`.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// The line in that file, from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The column in that line, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        self.column
    }

    /// What is wrong. If there is a path, this follows it, as in "was modified".
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// What a finding of `suite` is about. None for any other.
    pub fn change(&self) -> Option<&TestChange> {
        self.change.as_deref()
    }

    pub(crate) fn new(
        code: impl Into<FindingCode>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let code = code.into();
        let message = message.into().into_boxed_str();
        let help = help.into().into_boxed_str();
        Self {
            code,
            path: None,
            line: None,
            column: None,
            message,
            help,
            change: None,
            is_outside_tree: false,
            safe_message: None,
            cause: None,
        }
    }

    /// Converts a fault. `help` is used if the fault has no hint.
    pub(crate) fn of_fault<C>(code: impl Into<FindingCode>, fault: &Fault<C>, help: &str) -> Self {
        Self::new(
            code,
            sentence::full(fault),
            fault.hint.as_deref().unwrap_or(help),
        )
        .at(fault.position)
    }

    pub(crate) fn of_test_change(change: &Change, help: &str) -> Self {
        let details = TestChange::of(change);
        let finding = Self::new(
            test_change::code_of(change),
            details.message(text::quoted),
            help,
        )
        .with_safe_message(details.message(text::quote_for_model));
        Self {
            change: Some(details.into()),
            ..finding.about(&change.path).on_line(change.line)
        }
    }

    pub(crate) fn unreadable(error: &fs::Error, message: String, help: &str) -> Self {
        Self {
            cause: Some(error.into()),
            ..Self::new(CheckCode::TreeUnreadable, message, help)
        }
    }

    /// Converts a fault in the task's own file.
    pub(crate) fn of_task(Problem { file, fault, .. }: &Problem) -> Self {
        let finding = Self::of_fault(CheckCode::InvalidTask, fault, "correct the task");
        finding.in_file(file.as_deref().unwrap_or("task".as_ref()))
    }

    /// Sets the path to that of an entry of the tree.
    pub(crate) fn about(self, path: &str) -> Self {
        let path = fs::spelling::for_people(path);
        let path = match path.char_indices().nth(MAX_PATH_CHARACTERS) {
            Some((end, _)) => format!("{}…", &path[..end]),
            None => path,
        };
        Self {
            path: Some(path),
            ..self
        }
    }

    /// Sets the path to that of a file that the caller named.
    pub(crate) fn in_file(self, name: &Path) -> Self {
        Self {
            is_outside_tree: true,
            ..self.about(&name.to_string_lossy())
        }
    }

    pub(crate) fn at(self, position: Option<Position>) -> Self {
        Self {
            line: position.map(|at| at.line),
            column: position.map(|at| at.column),
            ..self
        }
    }

    pub(crate) fn on_line(self, line: Option<usize>) -> Self {
        Self {
            line,
            column: None,
            ..self
        }
    }

    /// The message may contain counts, the task's own words, and names that went through
    /// [`text::quote_for_model`].
    pub(crate) fn with_safe_message(self, safe_message: impl Into<Box<str>>) -> Self {
        Self {
            safe_message: Some(safe_message.into()),
            ..self
        }
    }

    pub(super) fn reword(&mut self, message: Box<str>, help: Box<str>) {
        (self.message, self.help) = (message, help);
    }

    pub(crate) fn safe_message(&self) -> Option<&str> {
        self.safe_message.as_deref()
    }

    pub(crate) fn is_outside_tree(&self) -> bool {
        self.is_outside_tree
    }
}

/// Why there is no verdict: one finding or more.
#[derive(Clone, Debug)]
pub struct Blocked(pub Vec<Finding>);

impl From<Finding> for Blocked {
    fn from(finding: Finding) -> Self {
        Self(vec![finding])
    }
}

impl From<Finding> for Problem {
    fn from(finding: Finding) -> Self {
        let kind = match finding.code {
            FindingCode::Check(CheckCode::StartMissing) => ErrorKind::NotFound,
            FindingCode::Check(CheckCode::TaskChanged | CheckCode::TreeChanged) => {
                ErrorKind::Changed
            }
            FindingCode::Check(CheckCode::TreeTooLarge) => ErrorKind::LimitExceeded,
            FindingCode::Check(CheckCode::TreeUnreadable) => ErrorKind::Io,
            _ => ErrorKind::InvalidDocument,
        };
        let column = finding.column.unwrap_or(1);
        let fault = Fault::new("", finding.message)
            .hint(finding.help)
            .at(finding.line.map(|line| Position { line, column }));
        Self {
            kind: finding.cause.unwrap_or(kind),
            file: finding.path.map(Into::into),
            fault: fault.into(),
        }
    }
}

/// The calls and commands that give no report fail with the same findings.
#[doc(hidden)]
impl From<Blocked> for Error {
    fn from(Blocked(findings): Blocked) -> Self {
        Vec::from_iter(findings.into_iter().map(Problem::from)).into()
    }
}
