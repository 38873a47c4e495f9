//! Reads a Makefile as keys: a target by its name, and a variable as `$(NAME)`.

use serde_json::Value;

use super::watch::SettingsFile;
use crate::document::VALUE_BYTES;
use crate::testing::change::Unreadable;
use crate::testing::limits::MAX_SETTINGS_BYTES;
use crate::testing::settings::Keys;

/// In the order in which make looks for them.
pub const NAMES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];

/// The target that make builds if it is given none.
pub const FIRST_TARGET: &str = "the first target";

/// These act on every recipe.
const GLOBAL_KEYS: &[&str] = &[
    ".IGNORE",
    ".ONESHELL",
    ".DEFAULT",
    ".EXPORT_ALL_VARIABLES",
    "$(SHELL)",
    "$(.SHELLFLAGS)",
    "$(MAKEFLAGS)",
    "$(PATH)",
    "$(.RECIPEPREFIX)",
    "export *",
    "*include",
    "$(eval*",
];

pub const MAKEFILE: SettingsFile = SettingsFile {
    growing: &[".PHONY"],
    counts_by_being_there: true,
    ..SettingsFile::by_key(NAMES, read, GLOBAL_KEYS)
};

pub fn variable(name: &str) -> String {
    format!("$({name})")
}

/// Each value is a list of lines. A line under a condition starts with that.
pub fn read(_: &str, text: &str) -> Result<Keys, Unreadable> {
    let mut keys = Keys::default();
    let mut conditions = Vec::<String>::new();
    let mut open = Vec::<String>::new();
    let mut is_in_definition = false;
    let mut bytes = 0;
    for line in text.replace("\\\n", " ").lines() {
        let words = Vec::from_iter(line.split_whitespace());
        let is_body = is_in_definition || line.starts_with('\t') && !open.is_empty();
        let entry = Value::from(conditions.concat() + &words.join(" "));
        // A line is kept once for each target that it belongs to.
        let copies = if is_body {
            open.len()
        } else {
            line.split(':')
                .next()
                .map_or(1, |targets| targets.split(' ').count())
        };
        bytes += copies * (VALUE_BYTES as usize + entry.as_str().map_or(0, str::len));
        if bytes > MAX_SETTINGS_BYTES {
            return Err(Unreadable::TooMuchWork);
        }
        match words.as_slice() {
            ["endef", ..] => (is_in_definition, open) = (false, Vec::new()),
            [] => {}
            [comment, ..] if comment.starts_with('#') => {}
            _ if is_body => open
                .iter()
                .for_each(|key| keys.append(key.clone(), entry.clone())),
            ["define", name, ..] => (is_in_definition, open) = (true, vec![variable(name)]),

            ["ifeq" | "ifneq" | "ifdef" | "ifndef", ..] => conditions.push(words.join(" ") + "; "),
            ["else", ..] => {
                if let Some(last) = conditions.last_mut() {
                    *last += &(words.join(" ") + "; ");
                }
            }
            ["endif", ..] => drop(conditions.pop()),
            [first, ..] => open = add_statement(&mut keys, first, line, &conditions.concat()),
        }
    }
    Ok(keys)
}

/// Adds a line that is in no recipe. Returns the targets whose recipe follows.
fn add_statement(keys: &mut Keys, first_word: &str, line: &str, conditions: &str) -> Vec<String> {
    let line = line.split('#').next().unwrap_or_default();
    let entry = |text: &str| {
        Value::from(conditions.to_owned() + &Vec::from_iter(text.split_whitespace()).join(" "))
    };
    let Some((head, rest)) = line.find([':', '=']).map(|index| line.split_at(index)) else {
        let key = if first_word == "export" {
            line.trim()
        } else {
            first_word
        };
        keys.append(key.into(), entry(line));
        return Vec::new();
    };
    if rest.trim_start_matches(':').starts_with('=') {
        let name = head
            .trim_end_matches(['?', '+', '!'])
            .split_whitespace()
            .last()
            .unwrap_or_default();
        keys.append(variable(name), entry(line));
        if first_word == "export" {
            keys.append(format!("export {name}"), entry(line));
        }
        return Vec::new();
    }
    let needs = rest.trim_start_matches(':');
    let targets = Vec::from_iter(head.split_whitespace().map(String::from));
    for target in &targets {
        match target.as_str() {
            ".PHONY" => keys.append(target.clone(), needs.split_whitespace().collect()),
            _ if needs.trim().is_empty() => keys.append(target.clone(), entry("")),
            // Its prerequisites are written as the command that would build them.
            _ => keys.append(target.clone(), entry(&format!("make {needs}"))),
        }
        if !target.starts_with('.') {
            keys.0
                .entry(FIRST_TARGET.into())
                .or_insert_with(|| format!("make {target}").into());
        }
    }
    targets
}
