//! Lists names in one note.

use crate::diagnostic::text;

const MAX_LISTED: usize = 20;

/// Lists the first names, and counts the rest.
pub fn of(names: &[String]) -> String {
    match names.split_at_checked(MAX_LISTED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", text::list(first), rest.len())
        }
        _ => text::list(names),
    }
}
