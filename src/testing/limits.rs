//! The budgets of a comparison. A file that is past one is a finding as a whole, and never a pass.

use std::cell::Cell;
use std::time::Duration;

/// A syntax tree takes up to two hundred times the size of its text while it is made.
pub const MAX_FILE_BYTES: u64 = 2 << 20;

/// The trees of all changed files are held together, so that a test can be found in any of them.
pub const MAX_PARSED_BYTES: usize = 24 << 20;

/// The trees are walked by recursion, on threads whose stack may be 2 MiB.
pub const MAX_DEPTH: usize = 400;

/// The parser needs about a second for the largest file. Only text that is made to be ambiguous
/// takes longer.
pub const MAX_PARSE_TIME: Duration = Duration::from_secs(10);
pub const MAX_TOTAL_PARSE_TIME: Duration = Duration::from_secs(60);

/// Imports, base classes and scripts may lead in a circle.
pub const MAX_HOPS: usize = 8;

/// Finding the fewest lines that differ is quadratic. After this long, more are shown than need be.
pub const MAX_DIFF_TIME: Duration = Duration::from_millis(200);

/// Matching tests with each other is quadratic at worst. This many steps take a few seconds.
const MAX_STEPS: usize = 100_000_000;

/// The steps that a comparison has left.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new() -> Self {
        Self(MAX_STEPS.into())
    }

    /// Returns false once the steps have run out. Whatever was computed is then void.
    pub fn spend(&self, steps: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(steps));
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
