//! The limits on a document, and those that bound the memory of each parser.

use crate::diagnostic::{Fault, ParseError};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bytes: u64,
    /// The root is at depth 0.
    pub depth: usize,
    /// Keys are not counted.
    pub values: usize,
    /// How many values may be in the parts that a [`Selection`](super::Selection) keeps.
    pub kept_values: usize,
    /// Whether whole numbers of 2^53 and more are accepted.
    pub allows_large_numbers: bool,
    /// Whether `1_000` and `0b11` are numbers in YAML, as they are in tasks and contracts. In YAML
    /// 1.2 they are strings.
    pub has_yaml_1_1_numbers: bool,
}

impl Limits {
    /// Schemas nest deeper than the documents they describe, and state bounds such as 2^63.
    pub const SCHEMA: Self = Self {
        bytes: 4 << 20,
        depth: 100,
        values: 100_000,
        kept_values: usize::MAX,
        allows_large_numbers: true,
        has_yaml_1_1_numbers: false,
    };

    /// For a document that is validated under a user's schema.
    pub const DOCUMENT: Self = Self {
        bytes: 64 << 20,
        values: 2_000_000,
        ..Self::SCHEMA
    };

    /// The limits that deliveries, envelopes and contracts have, for a document of up to `bytes`.
    pub const fn strict(bytes: u64) -> Self {
        Self {
            bytes,
            depth: 32,
            values: 50_000,
            kept_values: usize::MAX,
            allows_large_numbers: false,
            has_yaml_1_1_numbers: true,
        }
    }

    /// Returns the fault for a document with too many bytes.
    pub fn too_large(self) -> Fault<ParseError> {
        let message = format!("is larger than the limit of {} bytes", self.bytes);
        let hint = "make it smaller, or split it";
        Fault::new("", message)
            .code(ParseError::TooLarge)
            .hint(hint)
    }
}

/// The YAML parser stores or copies these kinds of node, at some hundreds of bytes each.
pub const MAX_OPEN_KEYS: u64 = 1_000_000;
pub const MAX_COPIES: u64 = 500_000;
pub const MAX_ANCHORED: u64 = 1_000_000;
pub const MAX_REPEATED: u64 = 1_000_000;

/// A YAML outline is made whole, so a text with more keys and values than this gets none.
pub const MAX_YAML_NODES: usize = 1_000_000;

/// The Markdown parser holds about a hundred bytes for each line end and markup character.
pub const MAX_MARKUP: usize = 3_000_000;
