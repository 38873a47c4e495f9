//! What is known of one test runner. Each pattern is a line of a `.gitignore` at the root.

use super::project::{Project, Search};
use super::watch::SettingsFile;
use crate::testing::syntax::{self, Language};

pub struct Runner {
    pub name: &'static str,
    pub language: &'static Language,
    /// A project that has one of these files at its top is in the runner's language.
    pub markers: &'static [&'static str],
    /// What the language's tools write beside the work.
    pub caches: &'static [Cache],
    /// All that is here belongs to the tests.
    pub places: &'static [&'static str],
    /// So does what is here, if it is code.
    pub code_places: &'static [&'static str],
    /// Among the tests, what is here is data even if it is code.
    pub data_places: &'static [&'static str],
    /// The support that it loads by itself. No ignore rule hides these, nor its settings.
    pub loads: &'static [&'static str],
    pub settings: &'static [SettingsFile],
    /// Returns None if the project does not use it.
    pub search: fn(&Project) -> Option<Search>,
    /// Whether what one file does as it loads can reach the tests of another.
    pub shares_process: bool,
}

#[derive(Clone, Copy)]
pub enum Cache {
    Always(&'static str),
    /// A project may keep its own files under this name.
    UnlessTracked(&'static str),
}

impl Runner {
    /// A runner that adds nothing to what is known of its language.
    pub const fn of(name: &'static str, language: &'static Language) -> Self {
        Self {
            name,
            language,
            markers: &[],
            caches: &[],
            places: &[],
            code_places: &[],
            data_places: &[],
            loads: &[],
            settings: &[],
            search: |_| None,
            shares_process: false,
        }
    }

    /// Whether a file is in its language.
    pub fn reads(&self, path: &str) -> bool {
        syntax::language_of(path).is_some_and(|language| std::ptr::eq(language, self.language))
    }

    /// Whether it finds tests in a file if it has no settings.
    pub fn finds_any(&self, paths: &[&str]) -> bool {
        let search = (self.search)(&Project::at(""));
        search.is_some_and(|search| {
            paths
                .iter()
                .any(|path| self.reads(path) && search.finds(path))
        })
    }
}
