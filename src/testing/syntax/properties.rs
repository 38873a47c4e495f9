//! Reads settings and snapshots that are written as code.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::Value;

use super::language::Language;
use super::languages::{JAVASCRIPT, language_of};
use super::node::{Form, Node};
use super::parse::parse;
use crate::diagnostic::text;
use crate::testing::change::Unreadable;
use crate::testing::limits::MAX_PARSE_TIME;

/// One entry of a file of snapshots.
pub struct Export {
    pub line: usize,
    pub text: String,
}

/// Whether two texts differ only in what carries no meaning. False if that cannot be told.
pub fn is_same_code(path: &str, old: &str, new: &str) -> bool {
    let root = |text| root_of(language_of(path)?, path, text).ok();
    root(old).is_some_and(|old| Some(old) == root(new))
}

/// Returns each property of the objects in a script, under its keys joined with dots. What is not
/// a string or a list is given as its words.
pub fn properties(path: &str, text: &str) -> Result<Vec<(String, Value)>, Unreadable> {
    fn add(node: &Node, prefix: &str, found: &mut Vec<(String, Value)>) {
        let (Some(key), Some(value)) = (node.child("key"), node.value()) else {
            if node.kind == "shorthand_property_identifier" {
                found.push((format!("{prefix}{}", node.text()), node.text().into()));
            }
            return node
                .children()
                .iter()
                .for_each(|child| add(child, prefix, found));
        };
        let key = text::shortened(&format!("{prefix}{}", key.words())).into_owned();
        match value.kind {
            "object" => {}
            "array" => found.push((
                key.clone(),
                value.children().iter().map(Node::words).collect(),
            )),
            _ => found.push((key.clone(), value.words().into())),
        }
        add(value, &format!("{key}."), found);
    }
    let mut found = Vec::new();
    add(&root_of(&JAVASCRIPT, path, text)?, "", &mut found);
    Ok(found)
}

/// Reads a file that has nothing but lines such as ``exports[`name`] = `text` ``, as jest and vitest
/// write them. Returns None for any other.
pub fn exports(text: &str) -> Option<BTreeMap<String, Export>> {
    let root = root_of(&JAVASCRIPT, "", text).ok()?;
    let is_plain = |string: &Node| {
        string.form == Form::Text
            && string
                .children()
                .iter()
                .all(|part| part.children().is_empty())
    };
    let export = |statement: &Node| {
        let (name, value) = (statement.target()?.child("index")?, statement.value()?);
        let export = Export {
            line: statement.line(),
            text: value.words(),
        };
        (is_plain(name) && is_plain(value)).then(|| (name.words(), export))
    };
    root.children().iter().map(export).collect()
}

fn root_of(language: &Language, path: &str, text: &str) -> Result<Node, Unreadable> {
    parse(language, path, text, Instant::now() + MAX_PARSE_TIME)
}
