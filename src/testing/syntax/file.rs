//! One version of a file with tests or their support, parsed and outlined.

use std::cell::OnceCell;
use std::time::Instant;

use foldhash::HashSet;

use super::idioms;
use super::language::{Context, Language};
use super::names::{self, Names};
use super::node::{Form, Node};
use super::outline::{Effect, Item, Outline, ROOT, Role};
use super::parse::parse;
use super::tables::Tables;
use crate::testing::change::Unreadable;
use crate::testing::limits::MAX_HOPS;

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
        let disturbing = disturbing_helpers(language, &outline);
        add_what_loading_does(language, &mut outline, &disturbing);
        let indexes = 0..outline.items.len();
        let patches =
            indexes.filter(|index| outline.items[*index].as_effect() == Some(Effect::Patch));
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

fn disturbing_helpers(language: &Language, outline: &Outline) -> HashSet<String> {
    let helpers = || {
        outline
            .items
            .iter()
            .filter(|item| matches!(item.role, Role::Helper { .. }))
    };
    let names_of = |helper: &Item| {
        let as_members = helper.defines.iter().map(|name| names::member(name));
        Vec::from_iter(helper.defines.iter().cloned().chain(as_members))
    };
    let direct = helpers().filter(|helper| language.calls.disturbs(&helper.code));
    let mut disturbing = HashSet::from_iter(direct.flat_map(names_of));
    for _ in 0..MAX_HOPS {
        let callers =
            helpers().filter(|helper| helper.uses.iter().any(|name| disturbing.contains(name)));
        disturbing.extend(Vec::from_iter(callers.flat_map(names_of)));
    }
    disturbing
}

/// A statement or a definition may reach beyond its group as soon as it is loaded.
fn add_what_loading_does(language: &Language, outline: &mut Outline, disturbing: &HashSet<String>) {
    for index in 0..outline.items.len() {
        let item = &outline.items[index];
        let is_statement = item.as_effect() == Some(Effect::Statement);
        if !is_statement && !matches!(item.role, Role::Helper { .. }) || item.name == "__main__" {
            continue;
        }
        let own = Names::of([&item.code]);
        let is_own = |name: &str| {
            let mut definitions = outline.definitions(item.group, name);
            own.bound.contains(name)
                || matches!(name, "this" | "exports" | "module")
                || definitions.any(is_constructed)
        };
        let running = idioms::run_at_once(&item.code);
        let patches = |node: &&Node| {
            let callee = match node.form {
                Form::Call => node.dotted(),
                _ => String::new(),
            };
            language.calls.changes_others(node, is_own)
                || disturbing.contains(&callee)
                || callee.to_ascii_lowercase().ends_with("exit")
        };
        let effect = if running.iter().any(patches) {
            Effect::Patch
        } else if running
            .iter()
            .any(|node| idioms::is_call_of(node, language.calls.skipping))
        {
            Effect::Skip
        } else {
            continue;
        };
        if is_statement {
            outline.items[index].role = Role::Effect(effect);
        } else {
            let added = Item::effect(effect, &item.name, &item.code);
            outline.add(item.group, added);
        }
    }
}

/// Whether a definition makes an object of its own, and is not another name for something.
pub fn is_constructed(item: &Item) -> bool {
    let is_alias = |value: &Node| matches!(value.form, Form::Name | Form::Member);
    matches!(item.role, Role::Helper { .. }) && !item.code.value().is_some_and(is_alias)
}
