//! Ignore rules: their text, which a start record keeps, and those that hold in one directory.

use std::collections::HashSet;
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;

use super::anchor::Anchor;
use crate::glob::{Matcher, Rule};
use crate::os::fs::spelling;

/// The rules of one `.gitignore`, or those that a repository has outside its work tree.
#[derive(Clone, Debug)]
pub struct RuleFile {
    pub anchor: Anchor,
    /// Each rule is on a line, and is spelt as a path is.
    pub lines: String,
    /// If so, the rules of the directories above do not count here.
    pub begins_repository: bool,
    pub ignores_case: bool,
}

impl RuleFile {
    pub(super) fn new(anchor: Anchor, content: &[u8], case: Case) -> Self {
        let mut file = Self {
            anchor,
            lines: String::new(),
            begins_repository: false,
            ignores_case: case == Case::Fold,
        };
        file.append(content);
        file
    }

    /// Picks those of one directory from files that are sorted by directory.
    pub fn in_directory<'a>(files: &'a [Self], directory: &str) -> &'a [Self] {
        let first = files.partition_point(|file| file.anchor.directory.as_str() < directory);
        let end = files.partition_point(|file| file.anchor.directory.as_str() <= directory);
        files.get(first..end).unwrap_or_default()
    }

    /// Adds a file's rules, which then override the earlier ones.
    pub(super) fn append(&mut self, content: &[u8]) {
        let content = content
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(content);
        for line in content.split_str("\n") {
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            // Git reads a line only up to a NUL.
            let line = line.split_str("\0").next().unwrap_or_default();
            if !matches!(line, [] | [b'#', ..]) {
                self.lines += &spelling::of(line);
                self.lines.push('\n');
            }
        }
    }

    fn compile(&self) -> Compiled {
        let case = if self.ignores_case {
            Case::Fold
        } else {
            Case::Sensitive
        };
        // Of lines that are the same, only the last can decide.
        let mut later = HashSet::new();
        let lines = self.lines.rsplit('\n').filter(|line| later.insert(*line));
        let mut rules =
            Vec::from_iter(lines.filter_map(|line| Rule::of_git(&spelling::bytes(line), case)));
        rules.reverse();
        Compiled {
            anchor: self.anchor.clone(),
            matcher: Matcher::new(rules),
        }
    }
}

struct Compiled {
    anchor: Anchor,
    matcher: Matcher,
}

/// The files of rules that hold in a directory, each overriding those before it.
#[derive(Clone, Default)]
pub struct Rules(Arc<[Arc<Compiled>]>);

impl Rules {
    /// Returns the rules for a directory further down, which has these files.
    pub fn with(&self, files: &[RuleFile]) -> Self {
        if files.is_empty() {
            return self.clone();
        }
        let mut compiled = self.0.to_vec();
        for file in files {
            if file.begins_repository {
                compiled.clear();
            }
            compiled.push(file.compile().into());
        }
        Self(compiled.into())
    }

    /// Whether they ignore the path itself. The directories above it are not considered.
    pub fn ignore(&self, path: &str, is_directory: bool) -> bool {
        let verdict = self.0.iter().rev().find_map(|file| {
            let path = file.anchor.path_from_here(path)?;
            file.matcher.verdict(&spelling::bytes(&path), is_directory)
        });
        verdict == Some(true)
    }
}
