//! Shows how two pieces of code differ, without the lines that differ only in layout or comments.

use std::collections::BTreeMap;

use super::node::Node;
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
    // The words are the same, so it is the brackets or the indentation that differ.
    for line in old.iter_mut().chain(&mut new) {
        line.meaning = line.text.into();
    }
    excerpt::of_lines(&old, &new)
}

impl<'a> Code<'a> {
    fn meaningful(&self) -> Vec<Line<'a>> {
        let text_of = |number: u32| {
            let line = self.lines.get((number as usize).checked_sub(1)?);
            line.map(String::as_str)
        };
        let mut meanings = BTreeMap::<u32, String>::new();
        let all = self.nodes.iter().flat_map(|node| node.walk());
        for leaf in all.filter(|node| !node.text().trim().is_empty()) {
            if leaf.span.first == leaf.span.last {
                *meanings.entry(leaf.span.first).or_default() += leaf.text();
                continue;
            }
            for number in leaf.span.first..=leaf.span.last {
                meanings.insert(number, text_of(number).unwrap_or_default().into());
            }
        }
        // A line of brackets means nothing by itself, but those around it are hard to read without it.
        let is_brackets = |line: &str| {
            line.contains([')', ']', '}', '(', '[', '{'])
                && line
                    .chars()
                    .all(|character| "()[]{},; \t".contains(character))
        };
        for number in self
            .nodes
            .last()
            .into_iter()
            .flat_map(|node| node.span.first..=node.span.last)
        {
            if text_of(number).is_some_and(is_brackets) {
                meanings.entry(number).or_default();
            }
        }
        let lines = meanings.into_iter().filter_map(|(number, meaning)| {
            let text = text_of(number)?;
            Some(Line { text, meaning })
        });
        lines.collect()
    }
}
