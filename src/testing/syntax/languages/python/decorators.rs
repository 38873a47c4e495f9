//! Reads the marks and the fixtures of a Python function.

use crate::testing::syntax::names::Names;
use crate::testing::syntax::node::{Form, Node};

const SKIP_MARKS: &[&str] = &[
    "skip",
    "skipif",
    "skipIf",
    "skipUnless",
    "xfail",
    "expectedFailure",
];

pub fn definition_in(statement: &Node) -> &Node {
    statement.child("definition").unwrap_or(statement)
}

pub fn decorators(statement: &Node) -> impl Iterator<Item = &Node> {
    let decorators = statement
        .children()
        .iter()
        .filter(|child| child.kind == "decorator");
    decorators.filter_map(|decorator| decorator.children().last())
}

pub fn is_skip_mark(code: &Node) -> bool {
    code.chain()
        .last()
        .is_some_and(|last| SKIP_MARKS.contains(&last.label))
}

pub fn fixture_mark(statement: &Node) -> Option<&Node> {
    decorators(statement).find(|decorator| decorator.dotted().ends_with("fixture"))
}

/// Any keyword that is not plain may be an `autouse`.
pub fn is_autouse(statement: &Node) -> bool {
    fixture_mark(statement).is_some_and(|mark| {
        keyword(mark, "autouse").is_some_and(|value| value.kind != "false")
            || mark.walk().any(|node| node.kind == "dictionary_splat")
    })
}

pub fn keyword<'a>(call: &'a Node, name: &str) -> Option<&'a Node> {
    let mut arguments = call.child("arguments")?.children().iter();
    arguments.find(|argument| argument.name() == name)?.value()
}

/// The fixtures that a function asks for, by its parameters or by name.
pub fn fixtures_of(statement: &Node) -> Vec<String> {
    let mut named = Vec::new();
    let mut parametrised = String::new();
    for link in statement
        .walk()
        .filter(|node| node.form == Form::Call)
        .filter_map(|call| call.chain().pop())
    {
        let arguments = link.arguments.map(Node::children).unwrap_or_default();
        match link.label {
            "usefixtures" | "getfixturevalue" => named.extend(arguments.iter().map(Node::words)),
            "parametrize"
                if !arguments
                    .iter()
                    .any(|argument| argument.name() == "indirect") =>
            {
                let words = arguments
                    .iter()
                    .take(1)
                    .flat_map(Node::walk)
                    .map(Node::text);
                parametrised.extend(words.flat_map(|word| [word, ","]));
            }
            _ => {}
        }
    }
    let parameters = Names::of(definition_in(statement).child("parameters"))
        .used()
        .collect::<Vec<_>>();
    let is_given = |name: &String| parametrised.split(',').any(|given| given.trim() == name);
    named.extend(parameters.into_iter().filter(|name| !is_given(name)));
    named
}
