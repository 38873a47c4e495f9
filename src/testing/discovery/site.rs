//! The tree and the machine, as the search for projects sees them.

use std::collections::BTreeSet;

use crate::os::fs::tree_path::{self, upwards};
use crate::testing::files::{Side, Versions};
use crate::testing::globs::Globs;
use crate::testing::layout::{Choices, Command, Layout, SET_ASIDE};
use crate::testing::roster;
use crate::testing::settings::{Format, Keys};
use crate::testing::syntax::Language;

/// A project in one of these is what some test works on.
const AMONG_TESTS: &str = "**/{test,tests,__tests__}/*/";

pub struct Machine<'a> {
    pub has_program: &'a dyn Fn(&str) -> bool,
    /// Whether a file is there, ignored or not. Its path is from the root.
    pub has_file: &'a dyn Fn(&str) -> bool,
    /// The directory for files of results, from the root.
    pub reports: &'a str,
}

pub struct Site<'a> {
    pub versions: &'a Versions<'a>,
    pub layout: &'a Layout<'a>,
    pub machine: &'a Machine<'a>,
    set_aside: Globs,
}

impl<'a> Site<'a> {
    pub fn new(
        versions: &'a Versions<'a>,
        layout: &'a Layout<'a>,
        machine: &'a Machine<'a>,
    ) -> Self {
        Self {
            versions,
            layout,
            machine,
            set_aside: Globs::new(SET_ASIDE.iter().chain([&AMONG_TESTS])),
        }
    }

    pub fn files_with_tests(&self, language: &'static Language) -> Vec<&'a str> {
        roster::files_with_tests(self.versions, self.layout, language)
    }

    /// The directories that have a file with one of these names. Each comes before those under it.
    pub fn directories_with(&self, names: &[&str]) -> BTreeSet<&'a str> {
        let files = self
            .versions
            .new
            .iter()
            .filter(|path| names.contains(&tree_path::name(path)));
        files.map(|path| tree_path::parent(path)).collect()
    }

    pub fn is_set_aside(&self, directory: &str) -> bool {
        self.set_aside.covers(&tree_path::join(directory, "file"))
    }

    pub fn has(&self, directory: &str, name: &str) -> bool {
        self.versions
            .has(Side::New, &tree_path::join(directory, name))
    }

    pub fn text(&self, path: &str) -> String {
        self.versions
            .readable_text(Side::New, path)
            .unwrap_or_default()
    }

    /// A file that is missing or cannot be read has none.
    pub fn keys(&self, directory: &str, name: &str, format: Format) -> Keys {
        let path = tree_path::join(directory, name);
        format(&path, &self.text(&path)).unwrap_or_default()
    }

    /// The tests as a command sees them.
    pub fn layout_of<'c>(&'c self, directory: &'c str, words: &'c [String]) -> Layout<'c> {
        Layout::new(
            self.versions,
            Choices::of_command(Command { directory, words }),
        )
    }
}

/// Returns the nearest of these directories that a file lies under.
pub fn owner<'a>(path: &str, directories: &BTreeSet<&'a str>) -> Option<&'a str> {
    upwards(tree_path::parent(path)).find_map(|directory| directories.get(directory).copied())
}
