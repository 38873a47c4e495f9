//! One change to the tests that their owner must be told of.

use foldhash::HashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::limits::MAX_SHOWN_LINES;

/// How two versions of the tests differ.
#[derive(Clone, Default)]
pub struct Changes {
    pub listed: Vec<Change>,
    pub new_tests: usize,
    /// The tests that have a new name or file, or a group with a new name.
    pub renamed: Vec<Renamed>,
}

impl Changes {
    /// Marks the changes of these tests of the start, and puts them first.
    pub fn put_first(&mut self, failed: &HashSet<TestId>) {
        let renamed = self
            .renamed
            .iter()
            .filter(|test| failed.contains(&test.from));
        let now_called = HashSet::from_iter(renamed.map(|test| &test.to));
        for change in self
            .listed
            .iter_mut()
            .filter(|change| change.subject == Subject::Test)
        {
            let id = TestId {
                path: change.path.clone(),
                name: change.name.clone().unwrap_or_default(),
            };
            change.has_failed_before = failed.contains(&id) || now_called.contains(&id);
        }
        self.listed.sort_by_key(|change| !change.has_failed_before);
    }
}

#[derive(Clone)]
pub struct Renamed {
    pub from: TestId,
    pub to: TestId,
    /// Its old and new name, without those of its groups. None if it has only moved.
    pub own_names: Option<[String; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TestId {
    pub path: String,
    /// With the names of its groups.
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub subject: Subject,
    pub kind: ChangeKind,
    pub path: String,
    /// It counts from 1. What was removed has the line that it had at the start.
    pub line: Option<usize>,
    /// It is None for a whole file, and for a statement that has no name.
    pub name: Option<String>,
    pub lines: Vec<DiffLine>,
    /// How many further lines differ.
    pub omitted_lines: usize,
    /// Why the file was not compared part by part.
    pub cause: Option<Unreadable>,
    /// The test failed in the baseline of a run, so the change may be what made it pass.
    pub has_failed_before: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Test,
    Support,
    Settings,
}

/// How a test, its support or its runner's settings changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is gone.
    Removed,
    /// A test was moved to where its runner does not look.
    Hidden,
    /// A test gained a mark, a condition or a statement that may skip it.
    Skipped,
    /// The marks or parameters of a test changed, or those of the group around it.
    Marked,
    /// A test lost statements, and kept the others as they were.
    Shortened,
    /// A test gained statements that may affect what it checks.
    Inserted,
    /// A test was renamed or moved, and its snapshots were not.
    Renamed,
    /// Any other edit.
    Edited,
    /// It is new, and acts on existing tests.
    Added,
    /// It is still there, and no longer acts on tests that it did.
    Detached,
    /// It is new, and has a name that existing tests use.
    Shadows,
    /// An import gives existing tests something else under the same name.
    Redirected,
    /// It makes the runner leave the other tests out, as `.only` does.
    Focused,
    /// The file changed, and could not be compared part by part.
    Unreadable,
}

/// Why a file cannot be compared part by part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unreadable {
    NotAFile,
    TooLarge,
    NotUtf8,
    /// Compilers disagree on whether it ends a line.
    LoneCarriageReturn,
    Generated,
    Syntax {
        line: Option<usize>,
    },
    TooDeep,
    TooMuchWork,
}

/// A line that only one of the two versions has. The worker wrote it, so escape it before showing
/// it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DiffLine {
    /// It was there at the start.
    Removed(String),
    /// It is there now.
    Added(String),
}

impl Change {
    pub fn new(subject: Subject, kind: ChangeKind, path: &str) -> Self {
        Self {
            subject,
            kind,
            path: path.into(),
            line: None,
            name: None,
            lines: Vec::new(),
            omitted_lines: 0,
            cause: None,
            has_failed_before: false,
        }
    }

    pub fn unreadable(subject: Subject, path: &str, cause: Unreadable) -> Self {
        Self {
            cause: Some(cause),
            line: match cause {
                Unreadable::Syntax { line } => line,
                _ => None,
            },
            ..Self::new(subject, ChangeKind::Unreadable, path)
        }
    }

    /// Whether what changed is no longer run.
    pub fn is_loss(&self) -> bool {
        matches!(self.kind, ChangeKind::Removed | ChangeKind::Hidden)
    }

    /// An empty name is none.
    pub fn named(self, name: &str, line: Option<usize>) -> Self {
        Self {
            name: (!name.is_empty()).then(|| name.into()),
            line,
            ..self
        }
    }

    pub fn showing(self, mut lines: Vec<DiffLine>) -> Self {
        let omitted_lines = lines.len().saturating_sub(MAX_SHOWN_LINES);
        lines.truncate(MAX_SHOWN_LINES);
        lines.shrink_to_fit();
        Self {
            lines,
            omitted_lines,
            ..self
        }
    }
}

impl Unreadable {
    /// A line of the old version means nothing in the new one.
    pub fn without_line(self) -> Self {
        match self {
            Self::Syntax { .. } => Self::Syntax { line: None },
            other => other,
        }
    }
}

impl DiffLine {
    /// The line, without its end and the indentation that it shares with the others.
    pub fn text(&self) -> &str {
        match self {
            Self::Removed(text) | Self::Added(text) => text,
        }
    }
}
