//! Finds the tables in some code: the lists whose rows are each checked, and used for nothing else.
//!
//! A table may gain rows. Any other list is an input or an expectation, and may not.

use foldhash::{HashMap, HashSet};

use super::idioms;
use super::node::{Form, Node};

/// These make a test of each row that they are given.
const PARAMETRISING: &[&str] = &["parametrize", "parameterized", "expand", "each", "for"];

/// These give each row of a collection once.
const ITERATING: &[&str] = &[
    "iter",
    "into_iter",
    "enumerate",
    "copied",
    "cloned",
    "items",
    "entries",
    "sorted",
];

/// It knows a list by the address of its rows, since an equal list may be no table.
#[derive(Default)]
pub struct Tables(HashSet<usize>);

impl Tables {
    pub fn of(code: &Node) -> Self {
        let mut tables = Self::default();
        // For each name that is iterated: its mentions, less those that iterate or bind it.
        let mut other_uses = HashMap::<&str, isize>::default();
        for source in code.walk().flat_map(checked_by).map(collection) {
            match source.form {
                Form::Name => *other_uses.entry(source.text()).or_default() -= 1,
                _ => tables.add(source),
            }
        }
        let bindings = code.walk().filter(|node| node.form == Form::Binding);
        let bindings =
            bindings.filter_map(|binding| Some((binding.target()?.text(), binding.value()?)));
        let bindings = Vec::from_iter(bindings.filter(|(name, _)| other_uses.contains_key(name)));
        let mentions = code.walk().filter(|node| node.form == Form::Name);
        let counted = mentions
            .map(|name| (name.text(), 1))
            .chain(bindings.iter().map(|(name, _)| (*name, -1)));
        for (name, count) in counted {
            other_uses.entry(name).and_modify(|uses| *uses += count);
        }
        for (_, value) in bindings
            .iter()
            .filter(|(name, _)| other_uses.get(name) == Some(&0))
        {
            tables.add(collection(value));
        }
        tables
    }

    pub fn has(&self, list: &Node) -> bool {
        self.0.contains(&list.children().as_ptr().addr())
    }

    fn add(&mut self, list: &Node) {
        if list.form == Form::List && !list.children().is_empty() {
            self.0.insert(list.children().as_ptr().addr());
        }
    }
}

/// Returns what a loop goes through.
pub fn iterated_by(node: &Node) -> Option<&Node> {
    node.child_of_kind("range_clause").unwrap_or(node).value()
}

/// Returns the expression whose rows a node checks one by one.
fn checked_by(node: &Node) -> Option<&Node> {
    if node.form == Form::Loop {
        return iterated_by(node).filter(|_| node.child("body").is_some_and(idioms::checks));
    }
    let (Form::Call, [callee, .., arguments]) = (node.form, node.children()) else {
        return None;
    };
    let keyword = |names: &[&str]| {
        let mut keywords = arguments.children().iter();
        keywords
            .find(|argument| names.contains(&argument.name()))?
            .value()
    };
    match callee.children().last().unwrap_or(callee).text() {
        "forEach" if idioms::checks(arguments) => callee.children().first(),
        "fixture" => keyword(&["params"]),
        "parametrize" => keyword(&["argvalues"]).or_else(|| arguments.children().get(1)),
        label if PARAMETRISING.contains(&label) => arguments.children().first(),
        _ => None,
    }
}

/// Looks through what only borrows, types or iterates a collection.
fn collection(expression: &Node) -> &Node {
    let inner = match (expression.kind, expression.children()) {
        ("reference_expression" | "composite_literal", [.., last]) => Some(last),
        ("unary_expression", [sign, operand]) if sign.text() == "&" => Some(operand),
        ("macro_invocation", [name, .., rows]) if name.text() == "vec" => Some(rows),
        (_, [callee, .., arguments]) if idioms::is_call_of(expression, ITERATING) => {
            arguments.children().first().or(callee.children().first())
        }
        _ => None,
    };
    inner.map_or(expression, collection)
}
