//! The outcome of one test, and those of a run.

use std::io;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use crate::diagnostic::text;
use crate::testing::limits::MAX_RESULT_BYTES;
use crate::wire::record::MAX_TESTS;
pub use crate::wire::record::{RunResultsFault as ResultsFault, TestOutcome as Outcome};

/// It stands between the names of a group and of its test, where a format has them apart.
pub const GROUP_SEPARATOR: &str = " > ";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestResult {
    /// It is empty if the runner does not say.
    pub suite: Arc<str>,
    /// It is empty for a suite that failed as a whole.
    pub name: Box<str>,
    pub outcome: Outcome,
}

impl TestResult {
    pub fn has_run(&self) -> bool {
        self.outcome != Outcome::Skipped && !self.name.is_empty()
    }
}

#[derive(Default)]
pub struct Results {
    /// They are sorted, and a name may repeat.
    pub tests: Vec<TestResult>,
    /// Why they may not be all.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Debug)]
pub struct Flaw {
    pub fault: ResultsFault,
    /// What a parser or the system said. It may quote the output, so no receipt has it.
    pub detail: Option<String>,
}

impl Flaw {
    pub fn new(fault: ResultsFault, detail: impl ToString) -> Self {
        Self {
            fault,
            detail: Some(text::clip(&detail.to_string(), 200)),
        }
    }
}

impl From<ResultsFault> for Flaw {
    fn from(fault: ResultsFault) -> Self {
        Self {
            fault,
            detail: None,
        }
    }
}

impl From<io::Error> for Flaw {
    fn from(error: io::Error) -> Self {
        Self::new(ResultsFault::Unreadable, error)
    }
}

/// Gathers results, within their limits.
#[derive(Default)]
pub struct Collector {
    /// With a slash at its end. It is taken out of names, so that a tree can move with its receipts.
    root: Option<String>,
    suites: HashSet<Arc<str>>,
    results: Results,
    doubtful: Vec<TestResult>,
    bytes: usize,
}

impl Collector {
    pub fn under(root: &Path) -> Self {
        Self {
            root: root.parent().map(|_| format!("{}/", root.display())),
            ..Self::default()
        }
    }

    /// Returns a name in the form in which it is kept. A reader calls this for each that it holds.
    pub fn name(&mut self, name: &str) -> Result<Box<str>, Flaw> {
        let name: Box<str> = match &self.root {
            Some(root) if name.contains('/') => text::shortened(&without_root(name, root)).into(),
            _ => text::shortened(name).into(),
        };
        self.charge(name.len() + size_of::<TestResult>())?;
        Ok(name)
    }

    pub fn suite(&mut self, name: &str) -> Result<Arc<str>, Flaw> {
        if let Some(known) = self.suites.get(name) {
            return Ok(known.clone());
        }
        let suite = Arc::<str>::from(self.name(name)?);
        self.suites.insert(suite.clone());
        Ok(suite)
    }

    pub fn add(&mut self, suite: &Arc<str>, name: Box<str>, outcome: Outcome) -> Result<(), Flaw> {
        // A receipt repeats the suite for each test.
        self.charge(suite.len())?;
        if (self.results.tests.len() + self.doubtful.len()) as u64 >= MAX_TESTS {
            return Err(ResultsFault::TooLarge.into());
        }
        self.results.tests.push(TestResult {
            suite: suite.clone(),
            name,
            outcome,
        });
        Ok(())
    }

    pub fn add_broken(&mut self, suite: &Arc<str>) -> Result<(), Flaw> {
        self.add(suite, Box::default(), Outcome::Failed)
    }

    /// Adds a failure that the runner's counts deny, and that a test seems to have printed. It is
    /// dropped only if the command succeeds too.
    pub fn add_doubtful(&mut self, suite: &Arc<str>, name: Box<str>) -> Result<(), Flaw> {
        self.add(suite, name, Outcome::Failed)?;
        self.doubtful.extend(self.results.tests.pop());
        Ok(())
    }

    /// Only the first flaw is kept.
    pub fn note(&mut self, flaw: impl Into<Flaw>) {
        self.results.flaw.get_or_insert_with(|| flaw.into());
    }

    pub fn into_results(mut self, has_command_succeeded: bool) -> Results {
        if !has_command_succeeded {
            self.results.tests.append(&mut self.doubtful);
        }
        self.results.tests.sort_unstable();
        self.results
    }

    fn charge(&mut self, bytes: usize) -> Result<(), Flaw> {
        self.bytes += bytes;
        match self.bytes {
            ..=MAX_RESULT_BYTES => Ok(()),
            _ => Err(ResultsFault::TooLarge.into()),
        }
    }
}

/// The root `/app/` is no part of `example.com/app/cart`.
fn without_root(name: &str, root: &str) -> String {
    let mut pieces = name.split(root);
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if kept.ends_with(char::is_alphanumeric) {
            kept += root;
        }
        kept += piece;
    }
    kept
}
