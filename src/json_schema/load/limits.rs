//! The limits on loading and compiling a schema. A schema past one of them is refused, except that
//! the search for an `$id` only ends.

use crate::document::Limits;

/// An OpenAPI description or a CRD may be larger than a schema. Two at these limits are compared
/// within 1 GiB.
pub const COLLECTION: Limits = Limits {
    bytes: 24 << 20,
    values: 500_000,
    ..Limits::SCHEMA
};
pub const MAX_COLLECTION_SUBSCHEMAS: usize = 60_000;

/// No real set of schemas has this many files. The limit ends a loop of symlinked directories.
pub const MAX_FILES: usize = 256;

/// A schema and all that it refers to may be as large as four files of the largest size.
pub const MAX_BUNDLE_BYTES: usize = 4 * Limits::SCHEMA.bytes as usize;
pub const MAX_BUNDLE_VALUES: usize = 4 * Limits::SCHEMA.values;

/// Subschemas are stored by their pointers, and each pointer repeats all the keys above it.
pub const MAX_POINTER_LENGTH: usize = 16 << 10;
pub const MAX_POINTER_BYTES: usize = 32 << 20;

/// This bounds the time and the stack that a schema can take.
pub const MAX_SUBSCHEMAS: usize = 10_000;

/// Each reference that is reported costs a search for the name that was meant.
pub const MAX_BAD_REFERENCES: usize = 100;

/// A subschema is visited once for each set of dynamic anchors with which it can be reached.
pub const MAX_VISITS: usize = 200_000;

/// The search for an `$id` may start in a huge directory, so it takes the nearest files first.
pub const MAX_SEARCHED_ENTRIES: usize = 20_000;
pub const MAX_SEARCHED_BYTES: usize = 128 << 20;

/// A short pattern can compile to megabytes, and the validator holds them all.
pub const MAX_PATTERN_BYTES: usize = 256 << 20;

/// Each `unevaluated` keyword compiles every subschema that it looks through once more.
pub const MAX_LOOKED_THROUGH: u64 = 150_000;
