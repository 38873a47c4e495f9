//! The limits of the solver. Past one of them, its answer is a doubt.

/// A step is some tens of nanoseconds, or a few bytes. Counting steps instead of time gives the
/// same answers on every machine.
pub const MAX_STEPS: u64 = 12_000_000;

/// A collection has thousands of subjects, which may take this many more between them.
pub const MAX_STEPS_GIVEN_BACK: u64 = 2 * MAX_STEPS;

/// Deeper calls could overflow the stack.
pub const MAX_NESTED_CALLS: usize = 1000;

/// One search of automata gets only part of the steps, so that an explosive pattern leaves some.
pub const MAX_STEPS_OF_SEARCH: usize = 4_000_000;

/// A short pattern can have a huge automaton, and the solver holds many.
pub const MAX_NFA_BYTES: usize = 8 << 20;
pub const MAX_CACHE_BYTES: usize = 32 << 20;

/// A witness is built in memory, validated and printed.
pub const MAX_CHARACTERS: u64 = 1 << 21;
pub const MAX_ITEMS: u64 = 1 << 18;

/// Each further rule that counts the items of an array doubles the kinds of item to try.
pub const MAX_COUNTERS: usize = 12;

/// Each further subschema can double the sets of keys that may have been evaluated.
pub const MAX_COMBINATIONS: usize = 256;
