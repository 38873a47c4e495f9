//! Shows how two pieces of code differ, without the lines that differ only in layout or comments.

use std::collections::BTreeMap;

use super::node::{Form, Node, Span};
use crate::testing::change::DiffLine;
use crate::testing::excerpt::{self, Line};

/// Some nodes, and the lines of the file that they are in. The last node is the main one.
#[derive(Default)]
pub struct Code<'a> {
    pub lines: &'a [String],
    pub nodes: Vec<&'a Node>,
}

pub fn differing(old: &Code<'_>, new: &Code<'_>) -> Vec<DiffLine> {
    let (mut old, mut new) = (old.meaningful(), new.meaningful());
    let lines = excerpt::of_lines(&old, &new);
    if !lines.is_empty() {
        return lines;
    }
    // The words are the same, so it is the blocks around them that differ.
    for line in old.iter_mut().chain(&mut new) {
        line.meaning = line.text.into();
    }
    excerpt::of_lines(&old, &new)
}

impl<'a> Code<'a> {
    fn meaningful(&self) -> Vec<Line<'a>> {
        let mut meanings = BTreeMap::new();
        for node in &self.nodes {
            self.add(node, 0, &mut meanings);
        }
        meanings.remove(&Span::NOWHERE.first);
        // The lines around a line of brackets are hard to read without it.
        let main = self.nodes.last().into_iter();
        for number in main.flat_map(|node| node.span.first..=node.span.last) {
            let line = self.line(number).trim();
            if !line.is_empty() && line.chars().all(|sign| "()[]{},; ".contains(sign)) {
                meanings.entry(number).or_default();
            }
        }
        let line = |(number, meaning)| Line {
            text: self.line(number),
            meaning,
        };
        meanings.into_iter().map(line).collect()
    }

    /// Adds what a node means to the lines that it is on. It lies in `depth` blocks.
    fn add(&self, node: &Node, depth: usize, meanings: &mut BTreeMap<u32, String>) {
        let Span { first, last } = node.span;
        for child in node.children() {
            let is_statement = node.form == Form::Block;
            if is_statement {
                *meanings.entry(child.span.first).or_default() += &format!("{depth}:");
            }
            self.add(child, depth + usize::from(is_statement), meanings);
        }
        // Brackets are no nodes, so it is where their contents end that shows them.
        let is_operation = node.kind.contains("operator") || node.kind.contains("ary_expression");
        if is_operation || matches!(node.form, Form::Call | Form::List) {
            meanings.entry(last).or_default().push(')');
        } else if first == last && !node.text().is_empty() {
            *meanings.entry(first).or_default() += node.text();
        } else if !node.text().is_empty() {
            meanings.extend((first..=last).map(|number| (number, self.line(number).into())));
        }
    }

    fn line(&self, number: u32) -> &'a str {
        let index = (number as usize).checked_sub(1);
        index
            .and_then(|index| self.lines.get(index))
            .map_or("", String::as_str)
    }
}
