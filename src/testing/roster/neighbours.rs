//! The task's other runs, as far as they answer for a test that this one did not run.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::definitions::Expected;
use super::files::Extent;
use super::roll::{Parsed, Roll};
use super::subject::Subject;
use crate::os::fs::tree_path;
use crate::testing::files::{Side, Versions};
use crate::testing::layout::Command;
use crate::testing::syntax::{self, Language};
use crate::wire::task_2::ResultsFormat;

pub struct Neighbour<'a> {
    command: Command<'a>,
    /// That of its results, if it has any.
    format: Option<ResultsFormat>,
    /// It comes before this run in the task.
    is_earlier: bool,
    /// Few checks need it, and it takes a pass over the tree.
    sight: OnceCell<Sight>,
}

struct Sight {
    languages: Vec<&'static Language>,
    /// The path and the name of each test of a changed file that is surely within its reach.
    sure: HashSet<(String, String)>,
}

impl<'a> Neighbour<'a> {
    pub fn new(command: Command<'a>, format: Option<ResultsFormat>, is_earlier: bool) -> Self {
        Self {
            command,
            format,
            is_earlier,
            sight: OnceCell::new(),
        }
    }

    /// Whether it misses a test of a changed file if that does not run.
    pub(super) fn expects(&self, versions: &Versions<'_>, (path, name): (&str, &str)) -> bool {
        let id = (path.to_owned(), name.to_owned());
        self.encloses(path) && self.sight(versions).is_some_and(|it| it.sure.contains(&id))
    }

    /// Whether it has a better claim than `subject` to a file that neither surely reaches. That goes
    /// to the nearest run around it, or else to the first of its kind.
    pub(super) fn answers_for(&self, subject: &Subject<'_>, path: &str) -> bool {
        let run = subject.run();
        let is_inside = tree_path::below(path, run.directory).is_some();
        if !self.encloses(path) {
            return !is_inside && self.is_earlier && self.format == Some(run.format);
        }
        let is_nearer = !is_inside || self.command.directory.len() >= run.directory.len();
        self.sight(subject.versions).is_none_or(|sight| {
            let mut languages = sight.languages.iter();
            is_nearer && languages.any(|language| syntax::is_written_in(path, language))
        })
    }

    fn encloses(&self, path: &str) -> bool {
        tree_path::below(path, self.command.directory).is_some()
    }

    /// Returns None for a run without results, which may run anything.
    fn sight(&self, versions: &Versions<'_>) -> Option<&Sight> {
        let format = self.format?;
        Some(self.sight.get_or_init(|| {
            let subject = Subject::new(versions, self.command, format);
            let parsed = Parsed::of(&subject, Extent::Changed);
            let roll = Roll::call(&subject, &parsed, Side::New, &[]);
            let definitions = roll.definitions.iter();
            Sight {
                languages: subject.namings().iter().map(|it| it.language).collect(),
                sure: definitions
                    .filter(|it| it.expected == Expected::Surely)
                    .map(|it| (it.file.path.into(), it.test.name.clone()))
                    .collect(),
            }
        }))
    }
}
