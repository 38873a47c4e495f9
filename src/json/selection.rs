//! The parts of a document that are worth keeping.

use std::collections::BTreeMap;

use super::pointer;

/// Some pointers, as a tree of their steps.
pub struct Selection {
    whole: bool,
    inside: BTreeMap<String, Selection>,
}

impl Selection {
    pub const ALL: Self = Self { whole: true, inside: BTreeMap::new() };

    pub fn of<'a>(pointers: impl IntoIterator<Item = &'a str>) -> Self {
        let nothing = || Self { whole: false, inside: BTreeMap::new() };
        let mut root = nothing();
        for at in pointers {
            pointer::steps(at)
                .fold(&mut root, |node, step| node.inside.entry(step).or_insert_with(nothing))
                .whole = true;
        }
        root
    }

    pub fn is_whole(&self) -> bool {
        self.whole
    }

    pub fn member(&self, key: &str) -> Option<&Self> {
        if self.whole { Some(self) } else { self.inside.get(key) }
    }

    pub fn item(&self, index: usize) -> Option<&Self> {
        if self.whole { Some(self) } else { self.inside.get(&index.to_string()) }
    }
}
