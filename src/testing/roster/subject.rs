//! One run, as far as judging its results needs it.

use std::collections::BTreeSet;

use super::naming::{NAMINGS, Naming, Run};
use crate::os::fs::tree_path;
use crate::testing::files::{Side, Versions};
use crate::testing::layout::{Choices, Command, Layout, Part};
use crate::testing::results::TestResult;
use crate::testing::runners::{RUNNERS, Reach, Search};
use crate::wire::task_2::ResultsFormat;

pub struct Subject<'a> {
    pub versions: &'a Versions<'a>,
    pub layout: Layout<'a>,
    command: Command<'a>,
    format: ResultsFormat,
}

pub struct Baseline<'a> {
    /// They are sorted.
    pub tests: &'a [TestResult],
    pub kind: BaselineKind,
    /// The files that were not then as they are in the start.
    pub outdated: &'a BTreeSet<String>,
}

/// The worker makes the runs after the start, and could filter them. So those excuse less.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BaselineKind {
    BeforeStart,
    /// It excuses a failure and a skip, and no absence.
    AfterStart,
    /// The run that is judged is on the tree of the start. It excuses only a failure.
    Itself,
}

impl<'a> Subject<'a> {
    pub fn new(versions: &'a Versions<'a>, command: Command<'a>, format: ResultsFormat) -> Self {
        Self {
            versions,
            layout: Layout::new(versions, Choices::of_command(command)),
            command,
            format,
        }
    }

    pub(super) fn run(&self) -> Run<'a> {
        Run {
            versions: self.versions,
            directory: self.command.directory,
            format: self.format,
        }
    }

    /// `node --test` reports a file without tests under its path.
    pub(super) fn has_changed_file(&self, path: &str) -> bool {
        let from_directory = tree_path::join(self.command.directory, path);
        [path, &from_directory]
            .iter()
            .any(|path| self.versions.changed.contains(path))
    }

    /// pytest reports what it cannot collect under its name as a module, from a `rootdir` that may
    /// be any directory above the run's.
    pub(super) fn had_file_or_module(&self, name: &str) -> bool {
        tree_path::upwards(self.command.directory).any(|directory| {
            let module = tree_path::join(directory, &name.replace('.', "/"));
            let files = [tree_path::join(directory, name), format!("{module}.py")];
            files.iter().any(|path| self.versions.has(Side::Old, path))
                || !self.versions.old_under(&module).is_empty()
        })
    }

    /// Where it surely looks for tests. With several runners, it is not known whose results
    /// these are.
    pub(super) fn sure_reach(&self) -> Option<&Search> {
        match self.reaches().as_slice() {
            [only] => only.sure.as_ref(),
            _ => None,
        }
    }

    /// Whether its owner has chosen the tests by their paths.
    pub(super) fn names_paths(&self) -> bool {
        // The `test` of `npm test` is no directory.
        let mut operands = self
            .command
            .words
            .iter()
            .skip(1)
            .filter(|word| *word != "test");
        operands.any(|word| {
            let path = word.trim_start_matches("./").trim_end_matches(['/', '.']);
            let path = tree_path::join(self.command.directory, path);
            path.trim_end_matches('/') != self.command.directory
                && (self.versions.has(Side::Old, &path) && self.is_of_tests(&path)
                    || !self.versions.old_under(&path).is_empty())
        })
    }

    pub(super) fn is_of_tests(&self, path: &str) -> bool {
        self.layout.part(path) != Part::Nothing
    }

    /// Those of the languages in which the results may be.
    pub(super) fn namings(&self) -> Vec<&'static Naming> {
        let called = self.layout.reaches().iter().map(|(runner, _)| *runner);
        let mut runners =
            Vec::from_iter(called.filter(|runner| runner.formats.contains(&self.format)));
        if runners.is_empty() {
            runners.extend(
                RUNNERS
                    .iter()
                    .filter(|runner| runner.formats.contains(&self.format)),
            );
        }
        let is_used = |naming: &&Naming| {
            runners
                .iter()
                .any(|runner| std::ptr::eq(runner.language, naming.language))
        };
        NAMINGS.iter().copied().filter(is_used).collect()
    }

    /// Those of the runners that may have written the results.
    pub(super) fn reaches(&self) -> Vec<&Reach> {
        let reaches = self.layout.reaches().iter();
        let writing = reaches.filter(|(runner, _)| runner.formats.contains(&self.format));
        writing.map(|(_, reach)| reach).collect()
    }
}
