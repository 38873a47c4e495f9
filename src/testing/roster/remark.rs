//! What there is to say of a run's results.

/// One test that keeps a run from passing.
pub struct Remark<'a> {
    pub kind: RemarkKind,
    /// It is empty if a definition is meant, or if the runner does not say.
    pub suite: &'a str,
    /// It is empty for a whole suite.
    pub name: &'a str,
    /// It is None for a test whose definition is not known.
    pub place: Option<Place<'a>>,
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub path: &'a str,
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Failed,
    StillFailing,
    Skipped,
    Absent,
    /// Some of its cases were skipped with no excuse.
    PartlySkipped,
    LostFailingCase,
    /// It is new, and no run of the task looks where it is.
    Unreached,
    /// A doc test failed in the baseline, and an example in its file has changed since.
    Rewritten,
    RanLess {
        now: usize,
        before: usize,
    },
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub passed: usize,
    pub skipped: usize,
    pub failed: usize,
    /// How many of those that passed are new.
    pub new: usize,
}
