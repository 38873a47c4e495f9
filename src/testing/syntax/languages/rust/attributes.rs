//! Reads the attributes of Rust's items.

use crate::testing::syntax::node::{Form, Node};
use crate::testing::syntax::outline::{Mark, MarkKind};

/// An item with the attributes before it.
pub struct Attributed<'a> {
    pub attributes: Vec<&'a Node>,
    pub item: &'a Node,
    pub whole: Node,
}

pub fn attributed(list: &Node) -> impl Iterator<Item = Attributed<'_>> {
    let runs = list
        .children()
        .split_inclusive(|node| node.kind != "attribute_item");
    runs.filter_map(|run| {
        let (item, attributes) = run.split_last()?;
        let kept = attributes
            .iter()
            .filter(|attribute| attribute.words() != "#cfgtest");
        let item = match item.kind {
            "expression_statement" => item.children().first()?,
            _ => item,
        };
        Some(Attributed {
            attributes: attributes
                .iter()
                .filter_map(|item| item.children().last())
                .collect(),
            whole: Node::around("item", Form::Other, kept.chain([item]).cloned().collect()),
            item,
        })
    })
}

pub fn name_of(attribute: &Node) -> &str {
    let path = attribute
        .children()
        .first()
        .map(Node::chain)
        .unwrap_or_default();
    path.last().map_or("", |last| last.label)
}

pub fn mentions_test(code: &Node) -> bool {
    code.walk()
        .any(|node| node.form == Form::Name && node.text() == "test")
}

/// Whether it is `cfg(test)`, or another condition that only a build of the tests meets.
pub fn is_for_tests(attribute: &Node) -> bool {
    fn needs_test(condition: &Node) -> bool {
        match condition.children() {
            [all, conditions] if all.text() == "all" => {
                conditions.children().iter().any(needs_test)
            }
            _ => condition.text() == "test",
        }
    }
    let conditions = attribute
        .child("arguments")
        .map(Node::children)
        .unwrap_or_default();
    name_of(attribute) == "cfg" && conditions.iter().any(needs_test)
}

/// Besides `#[test]`, it takes such attributes as `#[tokio::test]`, `#[rstest]` and `#[test_case]`.
pub fn makes_a_test(attribute: &Node) -> bool {
    let name = name_of(attribute);
    name.contains("test")
        || name == "quickcheck"
        || name == "cfg_attr" && {
            let applied = attribute
                .child("arguments")
                .and_then(|given| given.children().get(1));
            applied.is_some_and(|applied| applied.dotted().ends_with("test"))
        }
}

pub fn has_test_attribute(code: &Node) -> bool {
    code.walk().any(|node| match (node.kind, node.children()) {
        ("brackets", [only]) => only.dotted().ends_with("test"),
        _ => false,
    })
}

/// The attributes that decide whether a module is built, and from which file.
pub fn conditions(attributes: &[&Node]) -> Vec<Mark> {
    let marks = attributes
        .iter()
        .filter_map(|attribute| match name_of(attribute) {
            "cfg" if attribute.words() == "cfgtest" => None,
            "cfg" => Some(Mark::new((*attribute).clone(), MarkKind::Skip)),
            "path" => Some(Mark::new((*attribute).clone(), MarkKind::Other)),
            _ => None,
        });
    marks.collect()
}

pub fn marks(attributes: &[&Node]) -> Vec<Mark> {
    let kept = attributes
        .iter()
        .filter(|attribute| attribute.words() != "cfgtest");
    let marks = kept.map(|attribute| {
        let kind = match name_of(attribute) {
            "ignore" | "cfg" => MarkKind::Skip,
            "cfg_attr" if attribute.walk().any(|node| node.text() == "ignore") => MarkKind::Skip,
            "case" | "test_case" => MarkKind::Run,
            _ => MarkKind::Other,
        };
        Mark::new((*attribute).clone(), kind)
    });
    marks.collect()
}
