//! Two versions of a tree that are written as one text, for tests and the fuzzer.
//!
//! `@ path` starts a file. A line of it that starts with `-` is only in the old version, and one
//! that starts with `+` only in the new. Any other is in both, without its first character. A
//! version that has no line of a file does not have the file.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::{Changes, Choices, Command, Content, Files, Layout, Side, Versions};

#[derive(Clone, Default)]
pub struct Trees {
    pub old: BTreeMap<String, String>,
    pub new: BTreeMap<String, String>,
    /// The command of the task's run, which a line that starts with `$` gives.
    command: Vec<String>,
    read_at_start: RefCell<BTreeSet<String>>,
}

impl Trees {
    pub fn parse(text: &str) -> Self {
        let mut trees = Self::default();
        let mut path = "";
        for line in text.lines() {
            let mut characters = line.chars();
            let (sign, rest) = (characters.next(), characters.as_str());
            let versions = match sign {
                Some('@') => {
                    path = rest.trim();
                    continue;
                }
                Some('$') => {
                    trees.command = rest.split_whitespace().map(String::from).collect();
                    continue;
                }
                None | Some('=') => continue,
                Some('-') => vec![&mut trees.old],
                Some('+') => vec![&mut trees.new],
                Some(_) => vec![&mut trees.old, &mut trees.new],
            };
            for version in versions {
                version.entry(path.into()).or_default().extend([rest, "\n"]);
            }
        }
        trees
    }

    pub fn command(&self) -> Command<'_> {
        Command {
            directory: "",
            words: &self.command,
        }
    }

    pub fn versions(&self) -> Versions<'_> {
        let all = self.old.keys().chain(self.new.keys()).map(String::as_str);
        Versions {
            files: self,
            old: self.old.keys().map(String::as_str).collect(),
            new: self.new.keys().map(String::as_str).collect(),
            changed: all
                .filter(|path| self.old.get(*path) != self.new.get(*path))
                .collect(),
        }
    }

    /// Panics if the comparison reads a changed file of which a start would have kept no copy.
    pub fn compare(&self) -> Changes {
        let versions = self.versions();
        let choices = Choices {
            is_added: &|_| false,
            is_left_out: &|_| false,
            commands: Vec::from_iter((!self.command.is_empty()).then(|| self.command())),
            has_usual_commands: true,
        };
        let layout = Layout::new(&versions, choices);
        let changes = super::compare(&versions, &layout);
        for path in self.read_at_start.take() {
            assert!(layout.needs_copy(&path), "{path} has no copy");
        }
        changes
    }
}

impl Files for Trees {
    fn read(&self, side: Side, path: &str) -> Content {
        let version = match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        };
        if side == Side::Old {
            self.read_at_start.borrow_mut().insert(path.into());
        }
        Content::Bytes(version[path].clone().into())
    }

    fn is_copy(&self, removed: &str, added: &str) -> bool {
        self.old.get(removed) == self.new.get(added)
    }
}
