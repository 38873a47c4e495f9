//! Combines a project's `.gitignore` files into one list of rules that are relative to the root.

use std::path::Path;

use super::project;
use crate::check::report::Blocked;
use crate::check::task::patterns::{self, Patterns};
use crate::check::tree::is_never_in_tree;
use crate::diagnostic::{Error, text};
use crate::document;
use crate::os::fs::{self, Dir};
use crate::wire::task_2::MAX_TASK_BYTES;

pub struct Scan {
    pub rules: IgnoreRules,
    /// The files that the rules do not ignore, relative to the root.
    pub files: Vec<String>,
    pub notes: Vec<String>,
}

pub struct IgnoreRules {
    /// The rules of the `.gitignore` files. A directory's come after its parent's, and so override
    /// them.
    pub copied: Vec<String>,
    /// The usual caches that are not among them.
    pub caches: Vec<&'static str>,
}

impl IgnoreRules {
    fn compile(&self) -> Result<Patterns, Blocked> {
        Ok(Patterns::new(
            self.copied
                .iter()
                .map(String::as_str)
                .chain(self.caches.iter().copied()),
        )?)
    }
}

/// Reads the `.gitignore` files. As in git, one in a directory that is itself ignored is not read.
pub fn scan(root: &Path) -> Result<Scan, Error> {
    let mut rules = IgnoreRules {
        copied: Vec::new(),
        caches: project::caches(root),
    };
    let mut notes = Vec::new();
    rules.copied = rules_in(root, "", &mut notes);
    let mut ignored = rules.compile();
    let below = |path: &Path| {
        path.strip_prefix(root)
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned()
    };
    let listings = fs::walk(root, |directory| {
        let path = below(directory);
        // Rules that do not compile end the walk, and are reported after it.
        let Ok(patterns) = &ignored else { return false };
        if is_never_in_tree(&path) || patterns.matches(&path, true) {
            return false;
        }
        let found = rules_in(directory, &path, &mut notes);
        if !found.is_empty() {
            rules.copied.extend(found);
            ignored = rules.compile();
        }
        true
    });
    let ignored = ignored?;
    let mut files = Vec::new();
    for (directory, listing) in listings {
        match listing {
            Ok(listing) => files.extend(
                listing
                    .files
                    .iter()
                    .map(|name| below(&directory.join(name))),
            ),
            Err(error) => notes.push(format!(
                "{} cannot be read: {error}; add it to `ignore`",
                text::path(below(&directory))
            )),
        }
    }
    files.retain(|path| !is_never_in_tree(path) && !ignored.matches(path, false));
    // A cache need not be listed twice, unless a `!` may have taken the first back.
    if !rules.copied.iter().any(|rule| rule.starts_with('!')) {
        rules
            .caches
            .retain(|cache| !rules.copied.iter().any(|rule| rule == cache));
    }
    Ok(Scan {
        rules,
        files,
        notes,
    })
}

/// The rules of the `.gitignore` in `directory`, which is `path` from the root.
fn rules_in(directory: &Path, path: &str, notes: &mut Vec<String>) -> Vec<String> {
    let name = text::path(Path::new(path).join(".gitignore"));
    let read = Dir::following_links(directory).and_then(|dir| {
        dir.open_regular(".gitignore".as_ref(), MAX_TASK_BYTES)?
            .bytes()
    });
    let content = match &read {
        Ok(bytes) => document::plain_text(bytes).map_err(|fault| fault.message),
        Err(fs::Error::Missing) => return Vec::new(),
        Err(error) => Err(error.to_string()),
    };
    let content = content.unwrap_or_else(|why| {
        notes.push(format!("{name} {why}, so its rules were not copied"));
        ""
    });
    let mut rules = Vec::new();
    for (number, line) in
        document::non_blank_lines(content).filter(|(_, line)| !line.starts_with('#'))
    {
        let rule = from_root(line, path);
        if patterns::is_valid_line(&rule) && Patterns::new([rule.as_str()]).is_ok() {
            rules.push(rule);
        } else {
            notes.push(format!(
                "line {number} of {name} could never match, and was not copied"
            ));
        }
    }
    rules
}

/// Rewrites a line of the `.gitignore` in `directory` so that it means the same at the root.
fn from_root(line: &str, directory: &str) -> String {
    let line = if line.ends_with("\\ ") {
        line
    } else {
        line.trim_end_matches(' ')
    };
    let (negation, pattern) = line
        .strip_prefix('!')
        .map_or(("", line), |pattern| ("!", pattern));
    // To git, braces are plain characters.
    let mut plain = String::new();
    for character in pattern.chars() {
        if matches!(character, '{' | '}') && !plain.ends_with('\\') {
            plain.push('\\');
        }
        plain.push(character);
    }
    if directory.is_empty() {
        return format!("{negation}{plain}");
    }
    let mut rule = format!("{negation}/");
    for character in directory.chars() {
        if "*?[]{}\\".contains(character) {
            rule.push('\\');
        }
        rule.push(character);
    }
    let at_any_depth = if plain.trim_end_matches('/').contains('/') {
        ""
    } else {
        "**/"
    };
    format!("{rule}/{at_any_depth}{}", plain.trim_start_matches('/'))
}
