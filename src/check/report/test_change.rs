//! What a finding of `suite` knows beyond its message, and the words for it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::text;
use crate::testing::limits::{MAX_DEPTH, MAX_FILE_BYTES};
use crate::testing::{Change, ChangeKind, DiffLine, Subject, Unreadable};
use crate::wire::common::CheckCode;

pub const REVIEW_HELP: &str =
    "undo what the work does not need; whoever set the task must review the rest";

/// How a test, its support or its runner's settings changed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TestChange {
    kind: ChangeKind,
    /// The test, the helper or the key. Absent for a whole file, and for a plain statement.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// They are for people, so the JSON does not have them.
    #[serde(skip)]
    lines: Vec<DiffLine>,
    #[serde(skip)]
    pub(super) omitted_lines: usize,
    /// The message, without the name that it starts with.
    #[serde(skip)]
    pub(super) predicate: String,
}

impl TestChange {
    /// The kind of change.
    pub fn kind(&self) -> ChangeKind {
        self.kind
    }

    /// The name of the test with those of its groups, of the helper, or of the key. None for a whole
    /// file, and for a plain statement. The worker chose it, so escape it before showing it.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Up to 2,000 of the lines that differ, without those that differ only in layout or comments.
    /// They are meant for people: a model could take them for instructions.
    pub fn lines(&self) -> &[DiffLine] {
        &self.lines
    }

    pub(super) fn of(change: &Change) -> Self {
        let is_statement = change.name.is_none() && change.line.is_some() && change.cause.is_none();
        let subject = if is_statement && change.subject == Subject::Support {
            "a statement "
        } else {
            ""
        };
        Self {
            kind: change.kind,
            name: change
                .name
                .as_deref()
                .map(|name| text::shortened(name).into()),
            lines: change.lines.clone(),
            omitted_lines: change.omitted_lines,
            predicate: match change.has_failed_before {
                true => format!("failed before the work, and {}", predicate(change)),
                false => format!("{subject}{}", predicate(change)),
            },
        }
    }

    /// `quote` makes the name safe for its reader.
    pub(super) fn message(&self, quote: fn(&str) -> String) -> String {
        match &self.name {
            Some(name) => format!("{} {}", quote(name), self.predicate),
            None => self.predicate.clone(),
        }
    }
}

pub(super) fn code_of(change: &Change) -> CheckCode {
    match change.subject {
        Subject::Test if change.is_loss() => CheckCode::TestRemoved,
        Subject::Test => CheckCode::TestChanged,
        Subject::Support => CheckCode::SupportChanged,
        Subject::Settings => CheckCode::SettingsChanged,
    }
}

fn predicate(change: &Change) -> String {
    let words = match (change.kind, change.subject) {
        (ChangeKind::Added, Subject::Settings) => "was added, and steers the test runner",
        (ChangeKind::Removed, Subject::Settings) => "was removed, and steered the test runner",
        (ChangeKind::Edited, Subject::Settings) => "was changed, and steers the test runner",
        (ChangeKind::Removed, _) => "was removed",
        (ChangeKind::Hidden, _) => "was moved to where its runner does not look",
        (ChangeKind::Skipped, _) => "may now be skipped",
        (ChangeKind::Marked, _) => "has other marks or parameters",
        (ChangeKind::Shortened, _) => "lost statements",
        (ChangeKind::Inserted, _) => "gained statements that may affect what it checks",
        (ChangeKind::Renamed, _) => {
            "was renamed or moved without its snapshots, which the runner writes anew"
        }
        (ChangeKind::Edited, _) => "was changed",
        (ChangeKind::Added, _) => "now acts on existing tests",
        (ChangeKind::Detached, _) => "no longer acts on some tests",
        (ChangeKind::Shadows, _) => "is new under a name that existing tests use",
        (ChangeKind::Redirected, _) => "is now imported from something else",
        (ChangeKind::Focused, _) => "is marked as the only one to run",
        (ChangeKind::Unreadable, _) => {
            return format!(
                "counts as changed as a whole, since {}",
                cause(change.cause)
            );
        }
    };
    words.into()
}

fn cause(cause: Option<Unreadable>) -> String {
    match cause {
        Some(Unreadable::NotAFile) | None => "it is or was no regular file".into(),
        Some(Unreadable::TooLarge) => {
            format!("it has or had more than {} MiB", MAX_FILE_BYTES >> 20)
        }
        Some(Unreadable::NotUtf8) => "it is or was not in UTF-8".into(),
        Some(Unreadable::LoneCarriageReturn) => "it has or had a CR without an LF".into(),
        Some(Unreadable::Generated) => "it is generated".into(),
        Some(Unreadable::Syntax { line: Some(_) }) => "it does not parse near this line".into(),
        Some(Unreadable::Syntax { line: None }) => "it does not parse, or did not".into(),
        Some(Unreadable::TooDeep) => format!("it nests more than {MAX_DEPTH} levels deep"),
        Some(Unreadable::TooMuchWork) => "comparing it would take too long".into(),
    }
}
