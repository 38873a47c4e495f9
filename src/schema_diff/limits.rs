//! The limits on listing and explaining breaks. The limits of the solver are in `logic`.

/// Each witness in one direction costs a search and a validation.
pub const MAX_WITNESSES: usize = 200;

/// One hard definition can use up a solver's budget, so the search gets up to this many solvers
/// until it finds a break.
pub const MAX_SOLVERS: usize = 3;

/// One witness can break thousands of rules, and each cause is compared with those before it.
pub const MAX_CAUSES: usize = 1000;

/// No schema that people read applies more subschemas than this to one value.
pub const MAX_SUBSCHEMAS: usize = 256;

/// References can multiply the places in a document of one subject. Nothing is assumed about later
/// ones.
pub const MAX_PLACES: usize = 5_000;

/// A subschema is visited once for each path to it, and one with long pointers counts as several.
pub const MAX_LABEL_VISITS: usize = 20_000;

/// References can multiply the places at which annotations are compared.
pub const MAX_ALIGNED: usize = 2_000_000;

/// Above this, the changed branches of two unions are paired in their order, and not by likeness.
pub const MAX_BRANCH_PAIRS: usize = 10_000;

/// A generator can change one annotation in thousands of places.
pub const MAX_NOTES_PER_KEYWORD: usize = 20;

/// Above this, the two directions are searched one after the other, to stay within 1 GiB.
pub const MAX_SUBSCHEMAS_IN_PARALLEL: usize = 30_000;
