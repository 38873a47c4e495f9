//! The budgets of a comparison, and of reading results. What is past one is never a pass.

use std::cell::Cell;
use std::time::Duration;

/// A syntax tree takes up to two hundred times the size of its text while it is made, so no more
/// text than this is parsed at once either.
pub const MAX_FILE_BYTES: u64 = 2 << 20;

/// The trees of all changed files are held together, so that a test can be found in any of them.
/// A node takes about 130 bytes, and real code has one for every four bytes of text.
pub const MAX_HELD_NODES: usize = 4_000_000;

/// What an item or a group of an outline takes, in nodes.
pub const NODES_PER_ITEM: usize = 8;

/// The trees are walked by recursion, on threads whose stack may be 2 MiB.
pub const MAX_DEPTH: usize = 400;

/// The parser's memory grows with its steps, and real code takes about one for each byte.
pub const MAX_PARSER_STEPS: usize = 2_000_000;

/// The parser needs about a second for the largest file. Only text that is made to be ambiguous
/// takes longer.
pub const MAX_PARSE_TIME: Duration = Duration::from_secs(10);
pub const MAX_TOTAL_PARSE_TIME: Duration = Duration::from_secs(60);

/// Nobody reads more lines of one change, nor the lines of more text that is not code.
pub const MAX_SHOWN_LINES: usize = 2000;
pub const MAX_SHOWN_BYTES: usize = 16 << 20;

/// Settings that come to more, or differ in more keys, are a change as a whole.
pub const MAX_SETTINGS_BYTES: usize = 16 << 20;
pub const MAX_CHANGED_KEYS: usize = 200;

/// Imports, base classes and scripts may lead in a circle.
pub const MAX_HOPS: usize = 8;

/// Finding the fewest lines that differ is quadratic. After this long, more are shown than need be.
pub const MAX_DIFF_TIME: Duration = Duration::from_millis(200);

/// The names of a run's tests and suites are held in memory, and must fit in its receipt.
pub const MAX_RESULT_BYTES: usize = 384 << 20;

/// The rest of a longer line of output is shown, and not read.
pub const MAX_OUTPUT_LINE_BYTES: usize = 1 << 20;

/// No real report nests nearly this deep, and each open element takes memory.
pub const MAX_XML_LEVELS: usize = 10_000;

/// The XML parser holds one tag or text whole.
pub const MAX_XML_PART_BYTES: u64 = 128 << 20;

/// Each name of a lost test that has no known definition is looked for in every file of the tests.
pub const MAX_SEARCHED_NAMES: usize = 200;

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

    pub fn use_up(&self) {
        self.0.set(0);
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
