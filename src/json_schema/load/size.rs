//! Limits the total size of a schema and the files that it refers to.

use serde_json::Value;

use super::limits::{MAX_BUNDLE_BYTES, MAX_BUNDLE_VALUES, MAX_POINTER_BYTES, MAX_POINTER_LENGTH};
use crate::diagnostic::{Fault, ParseError, text};
use crate::document::{items, members};

#[derive(Default)]
pub struct Size {
    bytes: usize,
    values: usize,
    pointer_bytes: usize,
    /// Whether a collection is among the files, which raises the limits on the totals by half.
    pub has_collection: bool,
}

impl Size {
    /// Counts a schema, or fails if that passes a limit.
    pub fn add(&mut self, schema: &Value, file_bytes: usize) -> Result<(), Box<Fault<ParseError>>> {
        let bytes_before = self.bytes;
        let longest = self.add_values(schema, 0);
        // The larger of the file and its text counts, since YAML's aliases can multiply the text.
        self.bytes = self.bytes.max(bytes_before + file_bytes);
        let raised = |limit: usize| {
            if self.has_collection {
                limit + limit / 2
            } else {
                limit
            }
        };
        let max_bytes = raised(MAX_BUNDLE_BYTES);
        let max_values = raised(MAX_BUNDLE_VALUES);
        let max_pointer_bytes = raised(MAX_POINTER_BYTES);
        let (message, hint) = if longest > MAX_POINTER_LENGTH {
            (
                format!("has a pointer longer than the limit of {MAX_POINTER_LENGTH} bytes"),
                "shorten its keys",
            )
        } else if self.pointer_bytes > max_pointer_bytes {
            (
                format!("has pointers of more than the limit of {max_pointer_bytes} bytes in all"),
                "shorten its keys",
            )
        } else if self.bytes > max_bytes || self.values > max_values {
            let values = text::count(max_values, "value");
            (
                format!(
                    "takes a schema with all that it refers to past the limit of {max_bytes} \
                     bytes or {values}"
                ),
                "split it",
            )
        } else {
            return Ok(());
        };
        Err(Fault::new("", message)
            .code(ParseError::TooComplex)
            .hint(hint)
            .into())
    }

    /// Returns the length of the longest pointer.
    fn add_values(&mut self, value: &Value, pointer_bytes: usize) -> usize {
        self.values += 1;
        self.bytes += value.as_str().map_or(0, str::len);
        self.pointer_bytes = self.pointer_bytes.saturating_add(pointer_bytes);
        let mut longest = pointer_bytes;
        for (key, member) in members(value) {
            self.bytes += key.len();
            longest = longest.max(self.add_values(member, pointer_bytes + 1 + key.len()));
        }
        for item in items(value) {
            longest = longest.max(self.add_values(item, pointer_bytes + 2));
        }
        longest
    }
}
