//! Reads settings and snapshots that are written as code.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::Value;

use super::language::Language;
use super::languages::{JAVASCRIPT, language_of};
use super::node::{Form, Node};
use super::parse::parse;
use crate::diagnostic::text;
use crate::os::fs::Sha256;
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
/// a string or a list is given as its words. A variable is followed by a digest of its value.
pub fn properties(path: &str, text: &str) -> Result<Vec<(String, Value)>, Unreadable> {
    let root = root_of(&JAVASCRIPT, path, text)?;
    let declarators = root.children().iter().flat_map(Node::children);
    let variables = declarators
        .filter_map(|node| Some((node.name(), Sha256::of(node.value()?.words().as_bytes()))));
    let mut reader = Properties {
        variables: variables.collect(),
        found: Vec::new(),
    };
    reader.add(&root, "");
    Ok(reader.found)
}

struct Properties<'a> {
    /// A digest stands for each value, which may be large and used often.
    variables: BTreeMap<&'a str, Sha256>,
    found: Vec<(String, Value)>,
}

impl Properties<'_> {
    fn add(&mut self, node: &Node, prefix: &str) {
        let (key, value) = match (node.child("key"), node.value()) {
            (Some(key), Some(value)) => (key.words(), value),
            _ if node.kind == "shorthand_property_identifier" => (node.words(), node),
            _ if node.kind == "spread_element" => ("...".into(), node),
            _ => {
                return node
                    .children()
                    .iter()
                    .for_each(|child| self.add(child, prefix));
            }
        };
        let key = text::shortened(&format!("{prefix}{key}")).into_owned();
        let written =
            |value: &Node| {
                let names = value.walk().filter(|node| node.form == Form::Name);
                let digests = names.filter_map(|name| self.variables.get(name.text()));
                value.words()
                    + &String::from_iter(digests.map(|digest| {
                        format!(" (a value with the digest {:.8})", digest.to_string())
                    }))
            };
        match value.kind {
            "object" => {}
            "array" => self
                .found
                .push((key.clone(), value.children().iter().map(written).collect())),
            _ => self.found.push((key.clone(), written(value).into())),
        }
        value
            .children()
            .iter()
            .for_each(|child| self.add(child, &format!("{key}.")));
    }
}

/// Returns the paths that each import of a script may stand for.
pub fn imports(path: &str, text: &str) -> Vec<Vec<String>> {
    let Some((language, Ok(root))) =
        language_of(path).map(|language| (language, root_of(language, path, text)))
    else {
        return Vec::new();
    };
    let sources = root.walk().filter_map(|node| match node.form {
        Form::Call if node.dotted() == "require" => node.child("arguments"),
        _ => node.child("source"),
    });
    sources
        .map(|source| (language.resolve)(path, &source.words()))
        .collect()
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
