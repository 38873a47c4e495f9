//! The lists of patterns in a task. Each pattern is one line of a `.gitignore` file at the root.

use std::ops::Deref;

use serde_json::json;

use crate::check::limits::MAX_PATTERNS;
use crate::check::paths;
use crate::check::report::{Blocked, Finding};
use crate::diagnostic::text::quoted;
use crate::document::accents;
use crate::glob::{Matcher, PatternError, choices};
use crate::wire::Document;
use crate::wire::common::{CheckCode, Id};
use crate::wire::task_2::Task2;

/// One of the optional lists in a task.
type List<T> = Option<Vec<T>>;

pub struct Patterns {
    matcher: Matcher,
    /// The literal text at the start of each pattern. A path can match only if it starts with one
    /// of these.
    prefixes: Vec<String>,
}

/// This should not happen, because validating the task has already compiled each list.
impl From<PatternError> for Blocked {
    fn from(why: PatternError) -> Self {
        Finding::new(
            CheckCode::InvalidTask,
            format!("a pattern is malformed: {why}"),
            "correct the task",
        )
        .into()
    }
}

impl Patterns {
    pub fn new<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<Self, PatternError> {
        let mut expanded = Vec::new();
        for line in lines {
            for pattern in choices::expand(line)? {
                if pattern != line && !is_valid_line(&pattern) {
                    return Err(PatternError::ChoiceNeverMatches { pattern });
                }
                if expanded.len() == MAX_PATTERNS {
                    return Err(PatternError::TooManyPatterns {
                        limit: MAX_PATTERNS,
                    });
                }
                expanded.push(pattern);
            }
        }
        let prefixes = expanded
            .iter()
            .map(|pattern| literal_prefix(pattern).into())
            .collect();
        Ok(Self {
            matcher: Matcher::new(&expanded)?,
            prefixes,
        })
    }

    /// For the lists that put files under watch. A name must not escape them because its accents
    /// are encoded in another way.
    pub fn in_any_form<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<Self, PatternError> {
        let mut forms = Vec::new();
        for line in lines {
            forms.push(line.to_owned());
            for form in accents::other_forms(line) {
                // A range such as `[à-é]` has no other form.
                if Self::new([form.as_str()]).is_ok() {
                    forms.push(form);
                }
            }
        }
        Self::new(forms.iter().map(String::as_str))
    }

    /// Like [`Self::in_any_form`], for a list that may be absent.
    pub fn watching(list: &List<impl Deref<Target = String>>) -> Result<Self, PatternError> {
        Self::in_any_form(lines(list))
    }

    /// An absent list matches nothing.
    pub fn of(list: &List<impl Deref<Target = String>>) -> Result<Self, PatternError> {
        Self::new(lines(list))
    }

    /// Whether the path itself matches. The directories above it are not considered.
    pub fn matches(&self, path: &str, is_directory: bool) -> bool {
        self.matcher.matches(path.as_ref(), is_directory)
    }

    /// Whether an entry matches, or lies in a directory that does.
    pub fn covers(&self, path: &str) -> bool {
        !self.matcher.is_empty()
            && (paths::directories_above(path).any(|above| self.matches(above, true))
                || self.matches(path, false))
    }

    pub fn covers_any<'p>(&self, mut paths: impl Iterator<Item = &'p str>) -> bool {
        let may_match = |path: &str| self.prefixes.iter().any(|prefix| path.starts_with(prefix));
        paths.any(|path| may_match(path) && self.covers(path))
    }

    /// Whether it is worth entering a directory: false only if nothing under it can be covered.
    pub fn may_cover_under(&self, directory: &str) -> bool {
        self.prefixes
            .iter()
            .any(|prefix| directory.starts_with(prefix) || paths::is_within(prefix, directory))
    }
}

/// Returns the patterns of an optional list in the task.
pub fn lines(list: &List<impl Deref<Target = String>>) -> Vec<&str> {
    list.iter().flatten().map(|line| line.as_str()).collect()
}

/// Whether the task's schema accepts the line in `ignore`.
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
    line.trim_start_matches('/')
        .split(['*', '?', '[', '\\'])
        .next()
        .unwrap_or_default()
}

/// Says which patterns cover none of the paths, in any form. `list` is the `field` of `criterion`.
pub fn unmatched<'a>(
    criterion: &Id,
    field: &str,
    list: &List<impl Deref<Target = String>>,
    paths: impl Iterator<Item = &'a str> + Clone,
) -> Result<Vec<String>, Blocked> {
    let mut reasons = Vec::new();
    for line in lines(list) {
        if !Patterns::in_any_form([line])?.covers_any(paths.clone()) {
            let line = quoted(line);
            reasons.push(format!(
                "the `{field}` pattern {line} of `{criterion}` matches nothing"
            ));
        }
    }
    Ok(reasons)
}
