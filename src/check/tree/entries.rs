//! Searches and compares lists of entries that are sorted by path.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::os::fs::{Entry, EntryState, tree_path};

pub fn state_at(entries: &[Entry], path: &str) -> Option<EntryState> {
    let index = entries
        .binary_search_by(|entry| entry.path.as_str().cmp(path))
        .ok()?;
    Some(entries[index].state)
}

/// The entries at or under `top`.
pub fn within<'a>(entries: &'a [Entry], top: &str) -> impl Iterator<Item = &'a Entry> {
    let first = entries.partition_point(|entry| entry.path.as_str() < top);
    let near = entries[first..]
        .iter()
        .take_while(move |entry| entry.path.starts_with(top));
    near.filter(move |entry| tree_path::is_within(&entry.path, top))
}

/// Goes through two lists that are sorted by path, and gives each path with what each has there.
pub fn pair_up<'a, A, B>(
    before: impl Iterator<Item = (&'a str, A)>,
    after: impl Iterator<Item = (&'a str, B)>,
) -> impl Iterator<Item = (&'a str, Option<A>, Option<B>)> {
    let mut before = before.peekable();
    let mut after = after.peekable();
    std::iter::from_fn(move || {
        let (path, order) = match (before.peek(), after.peek()) {
            (Some((old, _)), Some((new, _))) => (*old.min(new), old.cmp(new)),
            (Some((old, _)), None) => (*old, Ordering::Less),
            (None, new) => (new?.0, Ordering::Greater),
        };
        let old = before.next_if(|_| order.is_le()).map(|(_, old)| old);
        let new = after.next_if(|_| order.is_ge()).map(|(_, new)| new);
        Some((path, old, new))
    })
}

/// Compares the paths for which `is_compared` holds. The differences are sorted too.
pub fn differences<'a>(
    before: &'a [Entry],
    after: &'a [Entry],
    is_compared: impl Fn(&str) -> bool,
) -> impl Iterator<Item = Difference> {
    let states = |entries: &'a [Entry]| {
        entries
            .iter()
            .map(|entry| (entry.path.as_str(), entry.state))
    };
    pair_up(states(before), states(after))
        .filter_map(|(path, before, after)| Difference::between(path, before, after))
        .filter(move |difference| is_compared(&difference.path))
}

/// Returns the entries with other states at some paths. None takes an entry away.
pub fn overlaid(entries: &[Entry], states: &BTreeMap<String, Option<EntryState>>) -> Vec<Entry> {
    let below = entries
        .iter()
        .map(|entry| (entry.path.as_str(), entry.state));
    let above = states.iter().map(|(path, state)| (path.as_str(), *state));
    let entry = |(path, below, above): (&str, _, Option<Option<EntryState>>)| {
        Some(Entry {
            path: path.into(),
            state: above.unwrap_or(below)?,
        })
    };
    pair_up(below, above).filter_map(entry).collect()
}

/// A path whose state is not known to be what it was.
pub struct Difference {
    pub path: String,
    pub before: Option<EntryState>,
    pub after: Option<EntryState>,
}

impl Difference {
    pub fn between(
        path: &str,
        before: Option<EntryState>,
        after: Option<EntryState>,
    ) -> Option<Self> {
        (before != after || after == Some(EntryState::Changing)).then(|| Self {
            path: path.into(),
            before,
            after,
        })
    }

    /// Whether a regular file was added, or has other bytes.
    pub fn has_new_content(&self) -> bool {
        match (self.before, self.after) {
            (
                Some(EntryState::File { sha256: old, .. }),
                Some(EntryState::File { sha256: new, .. }),
            ) => old != new,
            (_, after) => matches!(after, Some(EntryState::File { .. })),
        }
    }

    /// Whether a regular file has only gained or lost its permission to execute.
    pub fn is_only_of_mode(&self) -> bool {
        matches!(self.after, Some(EntryState::File { .. })) && !self.has_new_content()
    }

    /// Says what happened, in words that follow the path.
    pub fn describe(&self) -> &'static str {
        use EntryState::{Changing, File, Masked, Special, Symlink};
        match (self.before, self.after) {
            (_, Some(Changing)) => "kept changing while it was read",
            (None, _) => "was added",
            (_, None) => "was removed",
            (_, Some(Masked)) => "was masked with the null device",
            (Some(Changing), _) => "went on changing",
            (Some(File { .. }), Some(File { .. })) if self.has_new_content() => "was modified",
            (Some(File { .. }), Some(File { is_executable, .. })) if is_executable => {
                "was made executable"
            }
            (Some(File { .. }), Some(File { .. })) => "lost its permission to execute",
            (Some(Symlink { .. }), Some(Symlink { .. })) => "was pointed somewhere else",
            (_, Some(File { .. })) => "was replaced by a regular file",
            (_, Some(Symlink { .. })) => "was replaced by a symlink",
            (_, Some(Special)) => "was replaced by a FIFO, a socket or a device",
        }
    }
}
