//! Both versions of every file that may have tests or their support. An unchanged file is read only
//! if something leads to it.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::time::Instant;

use super::file::File;
use super::language::{Context, Language, TestNames};
use super::languages::language_of;
use super::outline::{Item, Role};
use crate::os::fs::tree_path;
use crate::os::parallel;
use crate::testing::change::Unreadable;
use crate::testing::files::{Side, Versions};
use crate::testing::layout::{Layout, Part};
use crate::testing::limits::{Budget, MAX_PARSED_BYTES, MAX_TOTAL_PARSE_TIME};

/// Each thread's parser may take some hundred MiB.
const MAX_THREADS: usize = 4;

pub struct Sources<'a> {
    pub versions: &'a Versions<'a>,
    pub layout: &'a Layout<'a>,
    pub budget: Budget,
    slots: BTreeMap<&'a str, Slot<'a>>,
    bytes_left: Cell<usize>,
    deadline: Instant,
}

struct Slot<'a> {
    language: &'static Language,
    is_in_test_place: bool,
    /// An unchanged file has only this one.
    old: OnceCell<Result<File, Unreadable>>,
    new: OnceCell<Result<File, Unreadable>>,
    blank: OnceCell<Option<File>>,
    seen: OnceCell<Vec<&'a str>>,
}

/// All that parsing a file takes, so that any thread can do it.
struct Job<'a> {
    path: &'a str,
    language: &'static Language,
    is_test_code: bool,
    names: &'a TestNames,
    text: Result<String, Unreadable>,
    deadline: Instant,
}

impl<'a> Sources<'a> {
    /// Parses the files that changed.
    pub fn new(versions: &'a Versions<'a>, layout: &'a Layout<'a>) -> Self {
        let added = versions
            .changed
            .iter()
            .filter(|path| versions.is_added(path));
        let slots = versions.old.iter().chain(added).filter_map(|path| {
            let language = language_of(path)?;
            let Part::Code { is_in_test_place } = layout.part(path) else {
                return None;
            };
            let slot = Slot {
                language,
                is_in_test_place,
                old: OnceCell::new(),
                new: OnceCell::new(),
                blank: OnceCell::new(),
                seen: OnceCell::new(),
            };
            Some((*path, slot))
        });
        let sources = Self {
            versions,
            layout,
            budget: Budget::new(),
            slots: slots.collect(),
            bytes_left: MAX_PARSED_BYTES.into(),
            deadline: Instant::now() + MAX_TOTAL_PARSE_TIME,
        };
        let wanted = sources
            .changed()
            .flat_map(|path| [(Side::Old, path), (Side::New, path)]);
        let jobs = Vec::from_iter(
            wanted.filter_map(|(side, path)| Some((side, sources.job(side, path)?))),
        );
        let files = parallel::map(&jobs, MAX_THREADS, |_, (_, job)| job.run());
        for ((side, job), file) in jobs.iter().zip(files) {
            if let Some(cell) = sources.cell(*side, job.path) {
                cell.get_or_init(|| file);
            }
        }
        sources
    }

    pub fn changed(&self) -> impl Iterator<Item = &'a str> {
        let changed = self.versions.changed.iter().copied();
        changed.filter(|path| self.slots.contains_key(path))
    }

    pub fn unchanged(&self) -> impl Iterator<Item = &'a str> {
        let all = self.slots.keys().copied();
        all.filter(|path| !self.versions.changed.contains(path))
    }

    /// Returns None if the side has no such file of code.
    pub fn load(&self, side: Side, path: &str) -> Option<Result<&File, Unreadable>> {
        let cell = self.cell(side, path)?;
        if cell.get().is_none() {
            let file = self.job(side, path)?.run();
            cell.get_or_init(|| file);
        }
        Some(cell.get()?.as_ref().map_err(|why| *why))
    }

    pub fn file(&self, side: Side, path: &str) -> Option<&File> {
        self.load(side, path)?.ok()
    }

    /// Returns an empty file at a path, which still sees what its neighbours share.
    pub fn blank(&self, path: &str) -> Option<&File> {
        let slot = self.slots.get(path)?;
        let context = Context {
            path,
            is_test_code: false,
            names: self.layout.test_names(),
        };
        slot.blank
            .get_or_init(|| File::read(slot.language, &context, "", self.deadline).ok())
            .as_ref()
    }

    /// Whether all of a file is there for the tests, even if it does not parse.
    pub fn is_test_code(&self, side: Side, path: &str) -> bool {
        let Some(slot) = self.slots.get(path) else {
            return false;
        };
        let is_for_tests = |(_, item): (&File, &Item)| {
            matches!(
                item.role,
                Role::Module {
                    is_test_code: true,
                    ..
                }
            )
        };
        slot.is_in_test_place || self.declaration(side, path).is_some_and(is_for_tests)
    }

    /// Finds the `mod` in one of a file's usual parents that makes it a module.
    pub fn declaration(&self, side: Side, path: &str) -> Option<(&File, &Item)> {
        let parents = (self.slots.get(path)?.language.parents)(path);
        let mut files = parents.iter().filter_map(|parent| self.file(side, parent));
        files.find_map(|file| {
            let mut modules = file
                .outline
                .items
                .iter()
                .filter(|item| matches!(item.role, Role::Module { .. }));
            Some((
                file,
                modules.find(|module| module.name == module_name(path))?,
            ))
        })
    }

    /// The paths that a file's tests see without importing them, the nearest first.
    pub fn seen_from(&self, path: &str) -> &[&'a str] {
        let Some(slot) = self.slots.get(path) else {
            return &[];
        };
        slot.seen.get_or_init(|| {
            self.budget.spend(self.slots.len());
            let is_seen = |(other, of_other): &(&&str, &Slot<'_>)| {
                std::ptr::eq(of_other.language, slot.language)
                    && **other != path
                    && (slot.language.is_seen_by)(other, path)
            };
            let mut seen =
                Vec::from_iter(self.slots.iter().filter(is_seen).map(|(other, _)| *other));
            seen.sort_by_key(|other| std::cmp::Reverse(tree_path::parent(other).len()));
            seen
        })
    }

    fn cell(&self, side: Side, path: &str) -> Option<&OnceCell<Result<File, Unreadable>>> {
        let slot = self.slots.get(path)?;
        match side {
            Side::New if self.versions.changed.contains(path) => Some(&slot.new),
            Side::Old | Side::New => Some(&slot.old),
        }
    }

    fn job(&self, side: Side, path: &str) -> Option<Job<'a>> {
        let (path, slot) = self.slots.get_key_value(path)?;
        let text = self.versions.text(side, path)?;
        let is_test_code = self.is_test_code(side, path);
        let within_budget = |text: String| {
            // Most source files need no parsing: they have no test, and declare no module.
            if !is_test_code
                && slot.language.marks_test_code
                && !text.contains("test")
                && !text.contains("mod ")
            {
                return Ok(String::new());
            }
            let left = self.bytes_left.get().checked_sub(text.len());
            self.bytes_left.set(left.ok_or(Unreadable::TooMuchWork)?);
            Ok(text)
        };
        Some(Job {
            path,
            language: slot.language,
            is_test_code,
            names: self.layout.test_names(),
            text: text.and_then(within_budget),
            deadline: self.deadline,
        })
    }
}

impl Job<'_> {
    fn run(&self) -> Result<File, Unreadable> {
        let context = Context {
            path: self.path,
            is_test_code: self.is_test_code,
            names: self.names,
        };
        let text = self.text.as_ref().map_err(|why| *why)?;
        File::read(self.language, &context, text, self.deadline)
    }
}

/// The name by which other files import or declare this one.
pub fn module_name(path: &str) -> &str {
    let name = tree_path::name(path);
    match name.rsplit_once('.').map_or(name, |(stem, _)| stem) {
        "mod" | "index" | "__init__" => tree_path::name(tree_path::parent(path)),
        stem => stem,
    }
}
