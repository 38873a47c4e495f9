//! Which tests one command runs.

use super::project::{Project, Search};

#[derive(Default)]
pub struct Reach {
    /// It surely runs the tests in these files. Of any other, only the results can tell.
    pub sure: Option<Search>,
    /// It chooses tests by their names, so no test is expected for being defined.
    pub is_filtered: bool,
    /// It leaves out the tests with one of these marks.
    pub unwanted_labels: Vec<String>,
}

impl Reach {
    /// `filters` are the runner's flags that choose tests by name. A variable among its arguments
    /// may name files that `search` does not know of.
    pub fn of(
        project: &Project,
        arguments: &[&str],
        filters: &[&str],
        search: Option<Search>,
    ) -> Self {
        let is_key = |flag: &&str| {
            flag.strip_prefix("--")
                .is_some_and(|key| project.has_key(key))
        };
        Self {
            sure: search.filter(|_| !arguments.iter().any(|word| word.contains('$'))),
            is_filtered: has_flag(arguments, filters) || filters.iter().any(is_key),
            unwanted_labels: Vec::new(),
        }
    }
}

/// Whether one of the flags is among the arguments, with or without a value after `=`.
pub fn has_flag(arguments: &[&str], flags: &[&str]) -> bool {
    let mut names = arguments.iter().filter_map(|word| word.split('=').next());
    names.any(|name| flags.contains(&name))
}
