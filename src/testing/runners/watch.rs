//! Which part of a file steers a runner.

use std::collections::BTreeSet;

use wildmatch::WildMatch;

use crate::os::fs::tree_path;
use crate::testing::files::{Side, Versions};
use crate::testing::globs::Globs;
use crate::testing::settings::{Format, Keys};

#[derive(Clone, Copy)]
pub enum Reading {
    /// Any change counts, but for the layout and comments of code.
    Whole,
    ByKey(Format),
}

/// A key that differs between two versions of a file.
#[derive(Clone, Copy)]
pub struct EditedKey<'a> {
    pub versions: &'a Versions<'a>,
    pub path: &'a str,
    pub key: &'a str,
    pub old: &'a Keys,
    pub new: &'a Keys,
}

/// One kind of file that a runner reads. In a key, `*` stands for any text.
#[derive(Clone, Copy)]
pub struct SettingsFile {
    pub names: &'static [&'static str],
    pub reading: Reading,
    /// It gives the keys that say where tests are, for a file that is compared as a whole.
    pub format: Option<Format>,
    pub keys: &'static [&'static str],
    pub except: &'static [&'static str],
    /// These keys have lists that may gain entries.
    pub growing: &'static [&'static str],
    /// Finds the further edits that cannot affect an existing test.
    pub is_harmless: fn(&EditedKey<'_>) -> bool,
    /// It steers even if it has none of the keys, as by taking the place of another file.
    pub counts_by_being_there: bool,
    /// It lies in a directory of this name, and steers the tests beside that.
    pub directory: Option<&'static str>,
    /// It steers the tests of the whole tree, and not only those under it.
    pub is_global: bool,
    /// Another tool owns it, so it counts only where this runner is used.
    pub only_with: Option<&'static str>,
}

impl SettingsFile {
    pub const fn whole(names: &'static [&'static str]) -> Self {
        Self {
            names,
            reading: Reading::Whole,
            format: None,
            keys: &[],
            except: &[],
            growing: &[],
            is_harmless: |_| false,
            counts_by_being_there: false,
            directory: None,
            is_global: false,
            only_with: None,
        }
    }

    pub const fn by_key(
        names: &'static [&'static str],
        format: Format,
        keys: &'static [&'static str],
    ) -> Self {
        Self {
            reading: Reading::ByKey(format),
            format: Some(format),
            keys,
            ..Self::whole(names)
        }
    }

    /// Returns None if the file has no format, or cannot be read in it.
    pub fn keys_at_start(&self, versions: &Versions<'_>, path: &str) -> Option<Keys> {
        (self.format?)(path, &versions.readable_text(Side::Old, path)?).ok()
    }

    /// The directory whose tests the file at this path steers.
    pub fn directory_of<'a>(&self, path: &'a str) -> &'a str {
        let parent = tree_path::parent(path);
        match self.directory {
            _ if self.is_global => "",
            Some(name) if tree_path::name(parent) == name => tree_path::parent(parent),
            _ => parent,
        }
    }
}

/// A kind of file, with its patterns compiled.
pub struct Named {
    pub file: &'static SettingsFile,
    names: Globs,
}

impl Named {
    pub fn new(file: &'static SettingsFile) -> Self {
        Self {
            file,
            names: Globs::new(file.names),
        }
    }

    pub fn covers(&self, path: &str) -> bool {
        self.names.covers(path) || self.is_its_directory(path)
    }

    /// A symlink in place of the file's directory could lead to such a file, so it counts as one.
    pub fn is_its_directory(&self, path: &str) -> bool {
        self.file
            .directory
            .is_some_and(|name| name == tree_path::name(path))
    }
}

/// A kind of file, with the keys of one such file that a command reaches.
#[derive(Clone)]
pub struct Watch {
    pub file: SettingsFile,
    pub reached: BTreeSet<String>,
}

impl From<SettingsFile> for Watch {
    fn from(file: SettingsFile) -> Self {
        Self {
            file,
            reached: BTreeSet::new(),
        }
    }
}

impl Watch {
    pub fn has(&self, key: &str) -> bool {
        let is_listed = matches(self.file.keys, key) || self.may_grow(key);
        is_listed && !matches(self.file.except, key) || self.reached.contains(key)
    }

    pub fn may_grow(&self, key: &str) -> bool {
        matches(self.file.growing, key)
    }
}

fn matches(patterns: &[&str], key: &str) -> bool {
    patterns
        .iter()
        .any(|pattern| WildMatch::new(pattern).matches(key))
}
