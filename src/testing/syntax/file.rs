//! One version of a file with tests or their support, parsed and outlined.

use std::cell::OnceCell;
use std::time::Instant;

use foldhash::HashSet;

use super::language::{Context, Language};
use super::node::{Form, Node};
use super::outline::{Effect, Item, Outline, ROOT};
use super::parse::parse;
use super::reach;
use super::tables::Tables;
use crate::testing::change::Unreadable;
use crate::testing::limits::{MAX_HOPS, NODES_PER_ITEM};

pub struct File {
    pub path: String,
    pub language: &'static Language,
    pub is_test_code: bool,
    pub lines: Vec<String>,
    pub root: Node,
    pub outline: Outline,
    /// The helpers that may skip a test, or change what it sees.
    pub disturbing: HashSet<String>,
    /// The indexes of the items that act on the whole file, wherever they are in it.
    pub patches: Vec<usize>,
    tables: OnceCell<Tables>,
}

impl File {
    pub fn read(
        language: &'static Language,
        context: &Context<'_>,
        text: &str,
        deadline: Instant,
    ) -> Result<Self, Unreadable> {
        let root = match parse(language, context.path, text, deadline) {
            Err(_) if !context.is_test_code && !language.may_have_tests(text) => {
                Node::around("nothing", Form::Other, Vec::new())
            }
            parsed => parsed?,
        };
        let mut outline = Outline::new();
        (language.outline)(&mut outline, &root, context);
        if !context.is_test_code && !language.marks_test_code && !outline.groups[ROOT].has_tests {
            outline = Outline::new();
        }
        let disturbing = reach::disturbing_helpers(language, &outline);
        reach::add_what_loading_does(language, &mut outline, &disturbing);
        reach::add_what_tests_leave_behind(&mut outline);
        let indexes = 0..outline.items.len();
        let patches = indexes.filter(|index| {
            outline.items[*index]
                .as_effect()
                .is_some_and(Effect::is_patch)
        });
        Ok(Self {
            path: context.path.into(),
            language,
            is_test_code: context.is_test_code,
            lines: text.lines().map(String::from).collect(),
            patches: patches.collect(),
            root,
            outline,
            disturbing,
            tables: OnceCell::new(),
        })
    }

    /// The memory that it takes, in nodes.
    pub fn weight(&self) -> usize {
        let declared = self.outline.items.len() + self.outline.groups.len();
        self.root.walk().count() + self.lines.len() / 2 + NODES_PER_ITEM * declared
    }

    /// Whether nothing that the tests could notice differs.
    pub fn means_the_same(&self, other: &Self) -> bool {
        let is_idle = |file: &Self| file.outline.items.is_empty();
        self.is_test_code == other.is_test_code
            && !self.is_generated()
            && (self.root == other.root || is_idle(self) && is_idle(other))
    }

    /// The name of an item, after those of its groups.
    pub fn full_name(&self, item: &Item) -> String {
        let mut names = self.outline.names_of(item.group);
        names.extend(Some(item.name.as_str()).filter(|name| !name.is_empty()));
        // The innermost names say most, and the findings of a large file must fit in memory.
        let outermost = names.len().saturating_sub(MAX_HOPS);
        names[outermost..].join(self.language.separator)
    }

    pub fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| Tables::of(&self.root))
    }

    pub fn has_tests(&self) -> bool {
        self.outline.groups[ROOT].has_tests
    }

    /// Whether its first lines say that a program wrote it.
    pub fn is_generated(&self) -> bool {
        let is_comment = |line: &&String| line.trim_start().starts_with(['#', '/', '*']);
        let says_so = |line: &String| line.contains("@generated") || line.contains("DO NOT EDIT");
        !self.outline.items.is_empty() && self.lines.iter().take(5).filter(is_comment).any(says_so)
    }
}
