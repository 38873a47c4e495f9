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

/// How some code uses a name.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    /// How often each of its rows is checked.
    pub as_table: usize,
    /// Its mentions that do not check, bind or import it.
    pub other: isize,
}

impl Tables {
    pub fn of(code: &Node) -> Self {
        let mut tables = Self::default();
        code.walk()
            .flat_map(checked_by)
            .for_each(|rows| tables.add(collection(rows)));
        let uses = uses_in(code);
        for (name, value) in bindings_in(code) {
            if uses
                .get(name)
                .is_some_and(|uses| uses.as_table > 0 && uses.other == 0)
            {
                tables.add(collection(value));
            }
        }
        tables
    }

    /// Takes the value of a binding for a table.
    pub fn of_binding(binding: &Node) -> Self {
        let mut tables = Self::default();
        if let Some(value) = binding.value() {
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

pub fn uses_in(code: &Node) -> HashMap<&str, Uses> {
    let mut uses = HashMap::<&str, Uses>::default();
    let is_import = |node: &Node| {
        node.form == Form::Import
            || node.kind == "import_statement"
            || node
                .value()
                .is_some_and(|value| value.dotted() == "require")
    };
    for name in code
        .walk_where(|node| !is_import(node))
        .filter(|node| node.form == Form::Name)
    {
        uses.entry(name.text()).or_default().other += 1;
    }
    for (name, _) in bindings_in(code) {
        uses.entry(name).or_default().other -= 1;
    }
    for (node, rows) in code
        .walk()
        .filter_map(|node| Some((node, collection(checked_by(node)?))))
    {
        // A loop in Go may take each row by its index.
        let is_row = |part: &&Node| {
            part.kind == "index_expression"
                && matches!(part.children(), [list, index] if list == rows && index.form == Form::Name)
        };
        let uses = uses.entry(rows.text()).or_default();
        uses.as_table += 1;
        uses.other -= 1 + node.walk().filter(is_row).count() as isize;
    }
    uses
}

fn bindings_in(code: &Node) -> impl Iterator<Item = (&str, &Node)> {
    let bindings = code.walk().filter(|node| node.form == Form::Binding);
    bindings.filter_map(|binding| Some((binding.target()?.text(), binding.value()?)))
}

/// Returns what a loop goes through.
pub fn iterated_by(node: &Node) -> Option<&Node> {
    node.child_of_kind("range_clause").unwrap_or(node).value()
}

/// Returns the expression whose rows a node checks one by one.
fn checked_by(node: &Node) -> Option<&Node> {
    if node.form == Form::Loop {
        return iterated_by(node).filter(|_| {
            node.child("body").is_some_and(idioms::checks) && !idioms::accumulates(node)
        });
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
