//! Says which parts of a document the parser should keep.

use std::collections::BTreeMap;

use crate::diagnostic::pointer;

/// A set of pointers, stored as a tree of their steps.
#[derive(Default)]
pub struct Selection {
    keeps_everything: bool,
    children: BTreeMap<String, Selection>,
}

impl Selection {
    pub const ALL: Self = Self {
        keeps_everything: true,
        children: BTreeMap::new(),
    };

    /// Selects the values at the pointers, with everything inside them.
    pub fn of<'a>(pointers: impl IntoIterator<Item = &'a str>) -> Self {
        let mut root = Self::default();
        for at in pointers {
            root.add(at).keeps_everything = true;
        }
        root
    }

    /// Selects the values at the pointers, but nothing inside them.
    pub fn without_contents<'a>(pointers: impl IntoIterator<Item = &'a str>) -> Self {
        let mut root = Self::default();
        for at in pointers {
            root.add(at);
        }
        root
    }

    fn add(&mut self, at: &str) -> &mut Self {
        let mut node = self;
        for step in pointer::steps(at) {
            node = node.children.entry(step).or_default();
        }
        node
    }

    pub fn is_whole(&self) -> bool {
        self.keeps_everything
    }

    /// Returns the selection for one member of an object, or None if that member is not selected.
    pub fn member(&self, key: &str) -> Option<&Self> {
        if self.keeps_everything {
            Some(self)
        } else {
            self.children.get(key)
        }
    }

    pub fn item(&self, index: usize) -> Option<&Self> {
        if self.keeps_everything {
            Some(self)
        } else {
            self.children.get(&index.to_string())
        }
    }
}
