//! A list of patterns, each as one line of a `.gitignore` at the root.

use std::ops::Deref;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde_json::json;

use super::finding::{Blocked, Finding, quoted};
use super::{choices, paths};
use crate::json::text;
use crate::wire::Document;
use crate::wire::common::CheckCode;
use crate::wire::task_2::Task2;

const MAX_PATTERNS: usize = 200_000;

pub struct Patterns {
    matcher: Gitignore,
    /// For each pattern, the text that every path that it matches starts with.
    prefixes: Vec<String>,
}

/// Why a pattern could not be compiled.
pub struct Malformed(pub String);

/// The task's rules have compiled each list, so this is not expected.
impl From<Malformed> for Blocked {
    fn from(Malformed(why): Malformed) -> Self {
        Finding::new(CheckCode::InvalidTask, format!("a pattern is malformed: {why}"), "correct the task")
            .into()
    }
}

impl Patterns {
    pub fn new<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<Self, Malformed> {
        let malformed = |error| match error {
            ignore::Error::Glob { err, .. } => Malformed(text::brief(&err)),
            error => Malformed(text::brief(&error.to_string())),
        };
        let (mut builder, mut prefixes) = (GitignoreBuilder::new("."), Vec::new());
        builder.allow_unclosed_class(false);
        for line in lines {
            for spelling in choices::spell_out(line).map_err(Malformed)? {
                if spelling != line && !is_valid_line(&spelling) {
                    return Err(Malformed(format!(
                        "one of its choices gives {}, which would never match",
                        quoted(&spelling)
                    )));
                }
                if prefixes.len() == MAX_PATTERNS {
                    return Err(Malformed(format!(
                        "with their choices spelt out, there are more than {MAX_PATTERNS}"
                    )));
                }
                builder.add_line(None, &spelling).map_err(malformed)?;
                prefixes.push(literal_prefix(&spelling).into());
            }
        }
        Ok(Self { matcher: builder.build().map_err(malformed)?, prefixes })
    }

    /// An absent list matches nothing.
    pub fn of(list: &Option<Vec<impl Deref<Target = String>>>) -> Result<Self, Malformed> {
        Self::new(lines(list))
    }

    /// Whether this very path matches, whatever the directories above it do.
    pub fn matches(&self, path: &str, is_directory: bool) -> bool {
        self.matcher.matched(path, is_directory).is_ignore()
    }

    /// Whether an entry matches, or lies in a directory that does.
    pub fn covers(&self, path: &str) -> bool {
        !self.matcher.is_empty()
            && (paths::directories_above(path).any(|above| self.matches(above, true))
                || self.matches(path, false))
    }

    /// False only if nothing under the directory can be covered.
    pub fn may_cover_under(&self, directory: &str) -> bool {
        self.prefixes
            .iter()
            .any(|prefix| directory.starts_with(prefix) || paths::is_within(prefix, directory))
    }
}

/// The patterns of one of a task's lists, which may be absent.
pub fn lines(list: &Option<Vec<impl Deref<Target = String>>>) -> Vec<&str> {
    list.iter().flatten().map(|line| line.as_str()).collect()
}

/// Whether a task's schema takes the line in `ignore`.
pub fn is_valid_line(line: &str) -> bool {
    let criterion = json!({ "id": "c", "type": "changes", "allow": [] });
    Task2::schema()
        .faults(&json!({ "schemaVersion": 2, "taskId": "t", "criteria": [criterion], "ignore": [line] }))
        .is_empty()
}

fn literal_prefix(line: &str) -> &str {
    let line = line.trim_end_matches(' ').trim_end_matches('/');
    if !line.contains('/') {
        return "";
    }
    line.trim_start_matches('/').split(['*', '?', '[', '\\']).next().unwrap_or_default()
}

/// The patterns that cover none of the paths.
pub fn unmatched<'a, 'p>(
    lines: impl IntoIterator<Item = &'a str>,
    paths: impl Iterator<Item = &'p str> + Clone,
) -> Result<Vec<&'a str>, Malformed> {
    let mut unmatched = Vec::new();
    for line in lines {
        let pattern = Patterns::new([line])?;
        let may_match = |path: &str| pattern.prefixes.iter().any(|prefix| path.starts_with(prefix));
        if !paths.clone().any(|path| may_match(path) && pattern.covers(path)) {
            unmatched.push(line);
        }
    }
    Ok(unmatched)
}
