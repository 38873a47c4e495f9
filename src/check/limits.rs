//! The limits of a check that no schema states, and those that are derived from one that does.

use crate::document::Limits;
use crate::git;
use crate::os::fs::TreeLimits;
use crate::wire::record::{MAX_ENTRIES, MAX_LEVELS, MAX_PATH_BYTES};
use crate::wire::task_2::{MAX_ASSERTED_VALUES, MAX_EVIDENCE_BYTES, MAX_TASK_BYTES};

/// A task can hold schemas, and large numbers to compare with.
pub const TASK_LIMITS: Limits = Limits {
    has_yaml_1_1_numbers: true,
    bytes: MAX_TASK_BYTES,
    values: 200_000,
    ..Limits::SCHEMA
};

/// Choices multiply a task's patterns, and each name between two slashes takes memory.
pub const MAX_PATTERN_NAMES: usize = 1_000_000;
pub const MAX_PATTERN_BYTES: usize = 16 << 20;

/// A short regular expression can compile to a huge automaton.
pub const MAX_EXPRESSION_BYTES: usize = 10 << 20;

/// A tree must fit in a record.
pub const TREE_LIMITS: TreeLimits = TreeLimits {
    entries: MAX_ENTRIES,
    levels: MAX_LEVELS,
    path_bytes: MAX_PATH_BYTES,
};

/// These apply to each entry of a record, and to the fields outside its lists. The ignore rules
/// there can grow eightfold when they are escaped.
pub const RECORD_PART_LIMITS: Limits = Limits {
    values: 500_000,
    ..Limits::strict(9 * git::MAX_RULE_BYTES as u64)
};

/// A damaged record may have a fault in each of its entries.
pub const MAX_RECORD_FAULTS: usize = 50;

/// Only the parts of a data file that are asserted are kept in memory.
pub const DATA_LIMITS: Limits = Limits {
    bytes: MAX_EVIDENCE_BYTES,
    values: usize::MAX,
    kept_values: MAX_ASSERTED_VALUES as usize,
    ..Limits::SCHEMA
};

/// Files that wait for another criterion may hold this much memory. The rest are read again.
pub const MAX_KEPT_EVIDENCE_BYTES: u64 = 2 * MAX_EVIDENCE_BYTES;

/// Each of those files holds a descriptor too, so no more than 16 may fit.
pub const MIN_KEPT_FILE_BYTES: u64 = MAX_KEPT_EVIDENCE_BYTES / 16;

/// Finding a value's line takes a hundred times the file's size in memory.
pub const MAX_OUTLINED_BYTES: usize = 1 << 20;

/// The names of tests are kept only to suggest one, so those past this many bytes are dropped.
pub const MAX_TEST_NAME_BYTES: usize = 64 << 20;

/// The report promises no more findings than this for one criterion.
pub const MAX_FINDINGS: usize = 50;
