//! Finds the items of an outline that reach further than their kind suggests.

use foldhash::{HashMap, HashSet};

use super::idioms;
use super::language::Language;
use super::names::{self, Names};
use super::node::{Form, Node};
use super::outline::{Effect, Item, Outline, Role};
use crate::testing::limits::MAX_HOPS;

/// The helpers that may skip a test, or change what it sees.
pub fn disturbing_helpers(language: &Language, outline: &Outline) -> HashSet<String> {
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

/// A statement or a definition may act on more than its group, or on nothing, when it is loaded.
pub fn add_what_loading_does(
    language: &Language,
    outline: &mut Outline,
    disturbing: &HashSet<String>,
) {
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
        } else if running.iter().any(|node| language.calls.is_skip(node)) {
            Effect::Skip
        } else {
            // An assertion that is in no test is one itself, so that more of them may come.
            if is_statement && language.calls.is_assertion(&item.code) {
                outline.make_test_of(index);
            }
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

/// A test that replaces something in an imported module, and never puts it back, does that for the
/// tests after it too. Vitest even moves a `vi.mock` to the top of its file.
pub fn add_what_tests_leave_behind(outline: &mut Outline) {
    let mut patches = Vec::new();
    for test in outline.items.iter().filter(|item| item.is_test()) {
        let mut writes = HashMap::<String, Vec<&Node>>::default();
        for node in test.code.walk() {
            if idioms::is_call_of(node, &["vi.mock"]) {
                patches.push((test.group, Item::effect(Effect::Patch, "vi.mock", node)));
            }
            let place = match (node.form, node.child("arguments").map(Node::children)) {
                (Form::Assignment, _) => node.target().filter(|target| target.form == Form::Member),
                (Form::Call, Some([object, ..])) if node.dotted() == "setattr" => Some(object),
                _ => None,
            };
            if let Some(place) = place {
                writes.entry(place.dotted()).or_default().push(node);
            }
        }
        for (place, writes) in writes {
            let root = place.split('.').next().unwrap_or_default();
            let mut definitions = outline
                .around(test.group)
                .flat_map(|group| outline.definitions(group, root));
            let is_imported =
                test.uses.contains(root) && definitions.any(|item| item.as_import().is_some());

            if let [only] = writes.as_slice()
                && is_imported
            {
                patches.push((test.group, Item::effect(Effect::Leak, &place, only)));
            }
        }
    }
    for (group, patch) in patches {
        outline.add(group, patch);
    }
}
