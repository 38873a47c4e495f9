//! Both versions of every file that may have tests or their support. An unchanged file is read only
//! if something leads to it.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::time::Instant;

use super::file::File;
use super::language::{Context, Language, TestNames};
use super::languages::{is_seen_by, is_shared, language_of};
use super::outline::{Item, Role};
use crate::os::fs::tree_path;
use crate::os::parallel;
use crate::testing::change::Unreadable;
use crate::testing::files::{Side, Versions};
use crate::testing::layout::{Layout, Part};
use crate::testing::limits::{Budget, MAX_FILE_BYTES, MAX_HELD_NODES, MAX_TOTAL_PARSE_TIME};

pub struct Sources<'a> {
    pub versions: &'a Versions<'a>,
    pub layout: &'a Layout<'a>,
    pub budget: Budget,
    /// For each file in a language that is read. It holds None for one that is nothing to the tests.
    slots: BTreeMap<&'a str, OnceCell<Option<Box<Slot<'a>>>>>,
    /// The paths that tests see without importing them.
    shared: OnceCell<Vec<&'a str>>,
    /// How many more nodes may be held.
    room: Cell<usize>,
    deadline: Instant,
}

type Loaded = OnceCell<Result<File, Unreadable>>;

struct Slot<'a> {
    path: &'a str,
    language: &'static Language,
    is_in_test_place: bool,
    is_changed: Cell<bool>,
    old: Loaded,
    /// It stands for both versions of an unchanged file.
    new: Loaded,
    blank: OnceCell<Option<File>>,
    seen: OnceCell<Vec<&'a str>>,
}

/// All that parsing a file takes, so that any thread can do it.
struct Job<'a> {
    path: &'a str,
    language: &'static Language,
    is_test_code: bool,
    is_run_as_script: bool,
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
        let code = versions
            .old
            .iter()
            .chain(added)
            .filter(|path| language_of(path).is_some());
        let sources = Self {
            versions,
            layout,
            budget: Budget::new(),
            slots: code.map(|path| (*path, OnceCell::new())).collect(),
            shared: OnceCell::new(),
            room: MAX_HELD_NODES.into(),
            deadline: Instant::now() + MAX_TOTAL_PARSE_TIME,
        };
        sources.parse_changed();
        sources
    }

    /// The files whose code changed.
    pub fn changed(&self) -> impl Iterator<Item = &'a str> {
        let changed = self.versions.changed.iter().copied();
        changed.filter(|path| self.slot(path).is_some_and(|slot| slot.is_changed.get()))
    }

    pub fn unchanged(&self) -> impl Iterator<Item = &'a str> {
        let all = self.slots.keys().copied();
        all.filter(|path| self.slot(path).is_some_and(|slot| !slot.is_changed.get()))
    }

    /// Returns None if the side has no such file of code.
    pub fn load(&self, side: Side, path: &str) -> Option<Result<&File, Unreadable>> {
        let slot = self.slot(path)?;
        let (side, cell) = match side {
            Side::Old if slot.is_changed.get() => (Side::Old, &slot.old),
            Side::Old | Side::New => (Side::New, &slot.new),
        };
        if cell.get().is_none() {
            self.keep(cell, self.job(side, path)?.run());
        }
        Some(cell.get()?.as_ref().map_err(|why| *why))
    }

    pub fn file(&self, side: Side, path: &str) -> Option<&File> {
        self.load(side, path)?.ok()
    }

    /// Returns an empty file at a path, which still sees what its neighbours share.
    pub fn blank(&self, path: &str) -> Option<&File> {
        let slot = self.slot(path)?;
        let context = Context {
            path,
            is_test_code: false,
            is_run_as_script: false,
            names: self.layout.test_names(),
        };
        slot.blank
            .get_or_init(|| File::read(slot.language, &context, "", self.deadline).ok())
            .as_ref()
    }

    /// Whether all of a file is there for the tests, even if it does not parse.
    pub fn is_test_code(&self, side: Side, path: &str) -> bool {
        let Some(slot) = self.slot(path) else {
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
        let parents = (self.slot(path)?.language.parents)(path);
        let mut files = parents.iter().filter_map(|parent| self.file(side, parent));
        files.find_map(|file| {
            let mut modules = file
                .outline
                .items
                .iter()
                .filter(|item| matches!(item.role, Role::Module { .. }));
            Some((
                file,
                modules.find(|module| match &module.role {
                    Role::Module {
                        path: Some(named), ..
                    } => tree_path::name(named) == tree_path::name(path),
                    _ => module.name == module_name(path),
                })?,
            ))
        })
    }

    /// The paths that a file's tests see without importing them, the nearest first.
    pub fn seen_from(&self, path: &str) -> &[&'a str] {
        let Some(slot) = self.slot(path) else {
            return &[];
        };
        slot.seen.get_or_init(|| {
            let shared = self.shared.get_or_init(|| {
                let all = self.slots.keys().copied();
                all.filter(|path| is_shared(path) && self.slot(path).is_some())
                    .collect()
            });
            self.budget.spend(shared.len());
            let mut seen = shared.clone();
            seen.retain(|other| *other != path && is_seen_by(other, path));
            seen.sort_by_key(|other| std::cmp::Reverse(tree_path::parent(other).len()));
            seen
        })
    }

    fn slot(&self, path: &str) -> Option<&Slot<'a>> {
        let (path, cell) = self.slots.get_key_value(path)?;
        let make = || {
            let Part::Code { is_in_test_place } = self.layout.part(path) else {
                return None;
            };
            Some(Box::new(Slot {
                path,
                language: language_of(path)?,
                is_in_test_place,
                is_changed: self.versions.changed.contains(path).into(),
                old: OnceCell::new(),
                new: OnceCell::new(),
                blank: OnceCell::new(),
                seen: OnceCell::new(),
            }))
        };
        cell.get_or_init(make).as_deref()
    }

    fn parse_changed(&self) {
        let mut batch = Vec::new();
        let mut bytes = 0;
        for path in Vec::from_iter(self.changed()) {
            let jobs = [Side::Old, Side::New].map(|side| self.job(side, path));
            let size = jobs.iter().flatten().map(Job::size).sum::<u64>();
            if bytes + size > MAX_FILE_BYTES {
                self.parse(&std::mem::take(&mut batch), bytes);
                bytes = 0;
            }
            bytes += size;
            batch.push((path, jobs));
        }
        self.parse(&batch, bytes);
    }

    /// Parses both versions of some files. One that was only laid out anew counts as unchanged from
    /// here on, and takes no memory.
    fn parse(&self, batch: &[(&str, [Option<Job<'a>>; 2])], bytes: u64) {
        let threads = if bytes > MAX_FILE_BYTES {
            1
        } else {
            usize::MAX
        };
        let jobs = Vec::from_iter(batch.iter().flat_map(|(_, jobs)| jobs));
        let mut files =
            parallel::map(&jobs, threads, |_, job| job.as_ref().map(Job::run)).into_iter();
        for (path, _) in batch {
            let (Some(slot), Some(old), Some(new)) = (self.slot(path), files.next(), files.next())
            else {
                continue;
            };
            if let (Some(Ok(old)), Some(Ok(new))) = (&old, &new)
                && old.means_the_same(new)
            {
                slot.is_changed.set(false);
                continue;
            }
            for (cell, file) in [(&slot.old, old), (&slot.new, new)] {
                if let Some(file) = file {
                    self.keep(cell, file);
                }
            }
        }
    }

    fn keep(&self, cell: &Loaded, file: Result<File, Unreadable>) {
        cell.get_or_init(|| {
            let file = file?;
            self.room.set(self.room.get().saturating_sub(file.weight()));
            if self.room.get() == 0 {
                // A test that has moved to a file which is not held would seem to be gone.
                self.budget.use_up();
                return Err(Unreadable::TooMuchWork);
            }
            Ok(file)
        });
    }

    fn job(&self, side: Side, path: &str) -> Option<Job<'a>> {
        let slot = self.slot(path)?;
        let text = self.versions.text(side, path)?;
        let is_test_code = self.is_test_code(side, path);
        Some(Job {
            path: slot.path,
            language: slot.language,
            is_test_code,
            is_run_as_script: self.layout.is_run_as_script(path),
            names: self.layout.test_names(),
            text: match text {
                Ok(text) if !is_test_code && slot.language.is_plain_source(&text) => {
                    Ok(String::new())
                }
                Ok(_) if self.room.get() == 0 => Err(Unreadable::TooMuchWork),
                text => text,
            },
            deadline: self.deadline,
        })
    }
}

impl Job<'_> {
    fn size(&self) -> u64 {
        self.text.as_ref().map_or(0, |text| text.len() as u64)
    }

    fn run(&self) -> Result<File, Unreadable> {
        let context = Context {
            path: self.path,
            is_test_code: self.is_test_code,
            is_run_as_script: self.is_run_as_script,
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
