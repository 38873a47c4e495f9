//! The limits on what is read from a repository.

/// All the ignore rules of a tree are held in memory, and a start record lists them. One file
/// of attributes may have as many bytes.
pub const MAX_RULE_BYTES: usize = 8 << 20;

/// Each file of rules counts as this much longer, which bounds their number.
pub const RULE_FILE_OVERHEAD: usize = 100;

/// Git's objects are read whole, and so is a file whose line ends are converted.
pub const MAX_OBJECT_BYTES: u64 = 128 << 20;

/// No system has a symlink with a longer target.
pub const MAX_TARGET_BYTES: u64 = 4096;

/// Nobody makes this many commits in one turn, so their dates must be wrong.
pub const MAX_NEW_COMMITS: usize = 10_000;

/// Each commit that was merged is compared with every other one, and its whole tree is listed.
pub const MAX_ARRIVALS: usize = 32;
