//! The limits on validating a document. Past the first three there is no verdict. The others only
//! shorten the list of its faults.

/// This many steps take the validator about ten seconds at worst.
pub const MAX_STEPS: u64 = 300_000_000;

/// Applied subschemas that nest deeper than this would overflow the stack.
pub const MAX_NESTING: usize = 20_000;

/// The validator caches its verdict for each shared subschema on each object or list. This many
/// take 200 MiB.
pub const MAX_REMEMBERED: u64 = 3_500_000;

/// The validator collects all its errors at once. A document that could need more is split.
pub const MAX_ERROR_BYTES: u64 = 128 << 20;

/// These bound the time of that search, since each split may validate the whole document again.
pub const MAX_SPLITS: usize = 64;
pub const MAX_ERROR_BYTES_IN_ALL: u64 = 2 << 30;
pub const MAX_COUNTED: usize = 200_000;

/// The search compiles a subschema that has references with the whole schema around it.
pub const MAX_COMPILED_BYTES: usize = 16 << 20;

/// One validator can take many megabytes.
pub const MAX_CACHED_VALIDATORS: usize = 64;

/// A small file can hold tens of thousands of unknown keys or wrong strings, and each costs a
/// search for the word that was meant.
pub const MAX_UNKNOWN_KEYS: usize = 500;
pub const MAX_SUGGESTIONS: usize = 1000;

/// After this many faults, or bytes of them, only the first fault of each kind is listed, up to
/// twice the limit. That way a flood of one kind hides no other, which `PartialDocument` and the
/// audit's gates rely on.
pub const MAX_FAULTS: usize = 1000;
pub const MAX_FAULT_BYTES: usize = 4 << 20;

/// A run keeps the faults of all its documents. Past these, it lists only each one's first.
pub const MAX_FAULTS_OF_RUN: usize = 20 * MAX_FAULTS;
pub const MAX_BYTES_OF_RUN: usize = 4 * MAX_FAULT_BYTES;
