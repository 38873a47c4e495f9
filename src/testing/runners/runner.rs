//! What is known of one test runner. Each pattern is a line of a `.gitignore` at the root.

use super::project::{Project, Search};
use super::reach::Reach;
use super::watch::SettingsFile;
use crate::testing::files::Versions;
use crate::testing::syntax::{self, Language};
use crate::wire::task_2::ResultsFormat;

pub struct Runner {
    pub name: &'static str,
    pub language: &'static Language,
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
    /// Returns None if no command of the project calls it.
    pub reach: fn(&Project, &Versions<'_>) -> Option<Reach>,
    /// The formats in which it can write its results.
    pub formats: &'static [ResultsFormat],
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
            caches: &[],
            places: &[],
            code_places: &[],
            data_places: &[],
            loads: &[],
            settings: &[],
            search: |_| None,
            reach: |_, _| None,
            formats: &[],
            shares_process: false,
        }
    }

    /// Whether a file is in its language.
    pub fn reads(&self, path: &str) -> bool {
        syntax::is_written_in(path, self.language)
    }
}
