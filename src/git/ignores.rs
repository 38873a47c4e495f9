//! What git ignores and tracks now, directory by directory as a tree is walked.

use std::path::Path;
use std::sync::Arc;

use gix::glob::pattern::Case;

use super::anchor::Anchor;
use super::error::Error;
use super::index::Index;
use super::repository::Repository;
use super::rule_sources::{self, Collected};
use super::rules::{RuleFile, Rules};
use crate::os::fs::{Dir, TreeError};

/// What holds in one directory. The default is what holds outside any repository.
#[derive(Clone, Default)]
pub struct Ignores {
    pub rules: Rules,
    /// There is one for each repository that the directory lies in, from the root's inwards.
    indexes: Arc<[Arc<Index>]>,
    case: Case,
}

impl Ignores {
    pub fn tracks(&self, path: &str) -> bool {
        self.indexes.iter().any(|index| index.mode(path).is_some())
    }

    pub fn tracks_under(&self, directory: &str) -> bool {
        self.indexes.iter().any(|index| index.has_under(directory))
    }

    pub fn is_submodule(&self, directory: &str) -> bool {
        let mut modes = self
            .indexes
            .iter()
            .filter_map(|index| index.mode(directory));
        modes.any(|mode| mode.is_submodule())
    }
}

/// Reads the rules and the repositories that a walk comes upon.
pub struct IgnoreReader<'a> {
    /// It has no symlink in it.
    root: &'a Path,
    /// The index of the repository around the root, if it has been read already.
    root_index: Option<Arc<Index>>,
    collected: Collected,
}

impl<'a> IgnoreReader<'a> {
    pub fn new(root: &'a Path, root_index: Option<Arc<Index>>) -> Self {
        Self {
            root,
            root_index,
            collected: Collected::default(),
        }
    }

    /// Returns what holds in a directory, given what holds in the one above.
    pub fn enter(&self, outer: &Ignores, directory: &str, dir: &Dir) -> Result<Ignores, Error> {
        let mut ignores = outer.clone();
        let mut files = Vec::new();
        let repository = match directory {
            "" => Repository::around(self.root)?,
            _ => Repository::inner(self.root, directory, dir)?,
        };
        if let Some(repository) = repository {
            let index = match &self.root_index {
                Some(index) if directory.is_empty() => index.clone(),
                _ => Index::of(&repository)?.into(),
            };
            let gitignore_at = |directory: &str| gitignore_from_top(&repository, directory);
            files = rule_sources::outer_rules(&repository, &index, gitignore_at)?;
            ignores.case = repository.case();
            ignores.indexes = outer.indexes.iter().cloned().chain([index]).collect();
        }
        let content = rule_sources::gitignore_in(dir, directory)?;
        if !content.is_empty() {
            files.push(RuleFile::new(
                Anchor::below_root(directory),
                &content,
                ignores.case,
            ));
        }
        self.collected.add(&files)?;
        ignores.rules = outer.rules.with(&files);
        Ok(ignores)
    }

    /// Returns all the rules that were read, sorted by directory.
    pub fn into_files(self) -> Vec<RuleFile> {
        self.collected.into_files()
    }
}

fn gitignore_from_top(repository: &Repository, directory: &str) -> Result<Vec<u8>, Error> {
    let dir = Dir::following_links(&repository.top).and_then(|top| top.below(directory));
    rule_sources::gitignore_in(&dir.map_err(|error| TreeError::at("", error))?, directory)
}
