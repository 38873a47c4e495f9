//! The parts of a document that are worth keeping.

use std::collections::BTreeMap;

use super::pointer;

/// Some pointers, as a tree of their steps.
#[derive(Default)]
pub struct Selection {
    whole: bool,
    inside: BTreeMap<String, Selection>,
}

impl Selection {
    pub const ALL: Self = Self { whole: true, inside: BTreeMap::new() };

    /// The values at the pointers, with all that is in them.
    pub fn of<'a>(pointers: impl IntoIterator<Item = &'a str>) -> Self {
        let mut root = Self::default();
        for at in pointers {
            root.add(at).whole = true;
        }
        root
    }

    /// The values at the pointers, without what is in them.
    pub fn of_places<'a>(pointers: impl IntoIterator<Item = &'a str>) -> Self {
        let mut root = Self::default();
        for at in pointers {
            root.add(at);
        }
        root
    }

    fn add(&mut self, at: &str) -> &mut Self {
        pointer::steps(at).fold(self, |node, step| node.inside.entry(step).or_default())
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
