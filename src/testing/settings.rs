//! Reads a file of settings as a flat list of keys, whatever its format.

use std::collections::BTreeMap;

use configparser::ini::Ini;
use serde_json::Value;

use super::change::Unreadable;
use super::syntax;
use crate::diagnostic::text;
use crate::document::{self, Limits, Syntax};

/// The keys of nested tables are joined with dots.
#[derive(Default)]
pub struct Keys(pub BTreeMap<String, Value>);

/// Reads a file, given its path and its text.
pub type Format = fn(&str, &str) -> Result<Keys, Unreadable>;

const NO_LINE: Unreadable = Unreadable::Syntax { line: None };

pub fn json(_: &str, text: &str) -> Result<Keys, Unreadable> {
    of_document(text, Syntax::Json)
}

pub fn yaml(_: &str, text: &str) -> Result<Keys, Unreadable> {
    of_document(text, Syntax::Yaml)
}

pub fn toml(_: &str, text: &str) -> Result<Keys, Unreadable> {
    let value = toml::from_str(text).map_err(|error| Unreadable::Syntax {
        line: error.span().map(|span| document::line_at(text, span.start)),
    })?;
    Ok(Keys::of(value))
}

/// A section without keys is a key itself, since it decides which file a runner reads.
pub fn ini(_: &str, text: &str) -> Result<Keys, Unreadable> {
    let mut parser = Ini::new_cs();
    parser.set_multiline(true);
    parser.set_inline_comment_symbols(Some(&[]));
    parser.set_default_section("");
    let sections = parser.read(text.into()).map_err(|_| NO_LINE)?;
    let mut keys = Keys::default();
    for (section, entries) in sections {
        let words = |value: Option<String>| {
            Vec::from_iter(value.unwrap_or_default().split_whitespace()).join(" ")
        };
        let entries = entries
            .into_iter()
            .map(|(key, value)| (key, Value::from(words(value))));
        keys.add(section, Value::Object(entries.collect()));
    }
    Ok(keys)
}

pub fn script(path: &str, text: &str) -> Result<Keys, Unreadable> {
    let mut keys = Keys::default();
    for (key, value) in syntax::properties(path, text)? {
        keys.append(key, value);
    }
    Ok(keys)
}

fn of_document(text: &str, syntax: Syntax) -> Result<Keys, Unreadable> {
    let parsed = document::parse(text.as_bytes(), syntax, Limits::SCHEMA);
    parsed.map(Keys::of).map_err(|fault| Unreadable::Syntax {
        line: fault.position.map(|position| position.line),
    })
}

impl Keys {
    fn of(value: Value) -> Self {
        let mut keys = Self::default();
        keys.add(String::new(), value);
        keys
    }

    pub fn has_table(&self, table: &str) -> bool {
        self.0
            .keys()
            .any(|key| key.split('.').next() == Some(table))
    }

    /// The tables in a list are known by their `name`, if each has one.
    fn add(&mut self, key: String, value: Value) {
        // Keys that are alike once they are shortened share one list of values.
        let below = |name: &str| {
            text::shortened(format!("{key}.{name}").trim_start_matches('.')).into_owned()
        };
        let name_of = |table: &Value| table.get("name")?.as_str().map(String::from);
        match value {
            Value::Object(members) if !members.is_empty() || key.is_empty() => {
                members
                    .into_iter()
                    .for_each(|(name, member)| self.add(below(&name), member));
            }
            Value::Array(tables)
                if !tables.is_empty() && tables.iter().all(|table| name_of(table).is_some()) =>
            {
                tables
                    .into_iter()
                    .for_each(|table| self.add(below(&name_of(&table).unwrap_or_default()), table));
            }
            value => self.append(key, value),
        }
    }

    /// A key that is given twice gets a list of its values.
    pub fn append(&mut self, key: String, value: Value) {
        let as_items = |value| match value {
            Value::Array(items) => items,
            value => vec![value],
        };
        let joined = match self.0.remove(&key) {
            Some(earlier) => {
                let mut items = as_items(earlier);
                items.extend(as_items(value));
                items.into()
            }
            None => value,
        };
        self.0.insert(key, joined);
    }

    /// The strings in the value of a key.
    pub fn strings(&self, key: &str) -> Vec<&str> {
        self.0.get(key).map(strings_in).unwrap_or_default()
    }
}

pub fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        value => value.as_str().into_iter().collect(),
    }
}
