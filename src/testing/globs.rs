//! Lists of patterns: our own, and those in a runner's settings.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::glob::{Matcher, Rule, choices};
use crate::os::fs::spelling;

#[derive(Default)]
pub struct Globs(Matcher);

impl Globs {
    /// Each is a line of a `.gitignore`, with choices in braces. A malformed one matches nothing.
    pub fn new(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let patterns = lines
            .into_iter()
            .flat_map(|line| choices::expand(line.as_ref()).unwrap_or_default());
        let rules = patterns.filter_map(|pattern| Rule::strict(&pattern).ok());
        Self(Matcher::new(rules.collect()))
    }

    /// Whether a path matches, or lies in a directory that does.
    pub fn covers(&self, path: &str) -> bool {
        self.0.covers(&spelling::bytes(path))
    }
}

/// Turns a path or a shell's glob into a line that starts at the same directory. A group such as
/// `?(c|m)` becomes a choice.
pub fn anchored(glob: &str) -> String {
    static GROUP: LazyLock<Result<Regex, regex::Error>> =
        LazyLock::new(|| Regex::new(r"([?*+@]?)\(([^()]*)\)"));
    let as_choice = |group: &Captures<'_>| {
        let choices = group[2].replace('|', ",");
        match &group[1] {
            "?" | "*" => format!("{{,{choices}}}"),
            _ if choices.contains(',') => format!("{{{choices}}}"),
            _ => choices,
        }
    };
    let glob = match GROUP.as_ref() {
        Ok(group) if glob.contains('(') => group.replace_all(glob, as_choice),
        _ => glob.into(),
    };
    match glob.trim_start_matches("./").trim_start_matches('/') {
        "" | "." => "*".into(),
        below => format!("/{below}"),
    }
}
