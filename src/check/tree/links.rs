//! Works out where a tree's symlinks lead, from their text. None is followed on disk.
//!
//! A pattern that covers a symlink also covers its target within the tree. Otherwise a kept test
//! could be rewritten through the file that it links to.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::OsStrExt;

use super::root::Root;
use crate::check::task::patterns::Patterns;
use crate::os::fs::{self, Error, TreeError, spelling, tree_path};

#[derive(Clone, Default)]
pub struct Links {
    /// The root's absolute path, without its first slash.
    root: String,
    /// The key is the symlink's path, and the value the text of its target.
    targets: BTreeMap<String, String>,
}

/// Where one symlink leads.
pub struct Way<'a> {
    /// The symlinks on the way, starting with itself.
    links: Vec<&'a str>,
    /// It is None if the way leaves the tree or never ends. It is None too for a directory that
    /// holds the symlink, as a fixture's link to its own project does.
    pub end: Option<String>,
}

impl Links {
    pub fn read(root: &Root, paths: &[&str]) -> Result<Self, TreeError> {
        let texts = fs::visit(&root.dir, paths, |dir, name, _| {
            match dir.link_target(name) {
                // Hashing it will tell what it has become, or why it cannot be read.
                Err(_) => Err(Error::Missing),
                Ok(target) => Ok(spelling::of(target.as_bytes()).into_owned()),
            }
        })?;
        let targets = paths.iter().zip(texts);
        Ok(Self {
            root: spelling::of(root.path.as_os_str().as_bytes())
                .trim_start_matches('/')
                .into(),
            targets: targets
                .filter_map(|(path, text)| Some((path.to_string(), text?)))
                .collect(),
        })
    }

    pub fn contains(&self, path: &str) -> bool {
        self.targets.contains_key(path)
    }

    pub fn only(&self, is_kept: impl Fn(&str) -> bool) -> Self {
        let mut links = self.clone();
        links.targets.retain(|path, _| is_kept(path));
        links
    }

    /// Returns the symlinks that lead to one of these sorted paths, or to a directory above one.
    pub fn leading_to(&self, paths: &[&str]) -> Vec<&str> {
        let has_one = |end: String| {
            let as_directory = tree_path::as_directory(&end);
            let first_after =
                paths.get(paths.partition_point(|path| *path < as_directory.as_str()));
            paths.binary_search(&end.as_str()).is_ok()
                || first_after.is_some_and(|path| path.starts_with(&as_directory))
        };
        self.paths()
            .filter(|link| self.way_of(link).end.is_some_and(has_one))
            .collect()
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        self.targets.keys().map(String::as_str)
    }

    pub fn way_of(&self, link: &str) -> Way<'_> {
        let mut links = Vec::new();
        let mut reached = tree_path::join(&self.root, tree_path::parent(link));
        reached.truncate(reached.trim_end_matches('/').len());
        let mut pending = vec![tree_path::name(link)];
        while let Some(name) = pending.pop() {
            match name {
                "" | "." => continue,
                ".." => {
                    reached.truncate(tree_path::parent(&reached).len());
                    continue;
                }
                name => reached = tree_path::join(&reached, name),
            }
            let in_tree = tree_path::below(&reached, &self.root);
            if let Some((path, target)) = in_tree.and_then(|path| self.targets.get_key_value(path))
            {
                if links.len() == tree_path::MAX_LINKS {
                    return Way { links, end: None };
                }
                links.push(path.as_str());
                pending.extend(target.rsplit('/'));
                let from = if target.starts_with('/') {
                    ""
                } else {
                    tree_path::parent(&reached)
                };
                reached.truncate(from.len());
            }
        }
        let end = tree_path::below(&reached, &self.root)
            .filter(|end| tree_path::below(link, end).is_none());
        Way {
            links,
            end: end.map(Into::into),
        }
    }

    fn under<'a>(&'a self, directory: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let prefix = tree_path::as_directory(directory);
        let from_there = self
            .targets
            .range(prefix.clone()..)
            .map(|(path, _)| path.as_str());
        from_there.take_while(move |path| path.starts_with(&prefix))
    }
}

/// A list of patterns, with all that the symlinks under it lead to.
pub struct Cover {
    patterns: Patterns,
    links: BTreeSet<String>,
    ends: BTreeSet<String>,
}

impl Cover {
    pub fn new(patterns: Patterns, tree: &Links) -> Self {
        let is_covered = |link: &&str| patterns.covers(link) || patterns.covers_directory(link);
        let mut pending = Vec::from_iter(tree.paths().filter(is_covered));
        let mut followed = BTreeSet::new();
        let mut links = BTreeSet::new();
        let mut ends = BTreeSet::new();
        while let Some(link) = pending.pop() {
            if !followed.insert(link) {
                continue;
            }
            let way = tree.way_of(link);
            links.extend(way.links.into_iter().map(str::to_owned));
            if let Some(end) = way.end.filter(|end| !ends.contains(end)) {
                pending.extend(tree.under(&end));
                ends.insert(end);
            }
        }
        Self {
            patterns,
            links,
            ends,
        }
    }

    pub fn covers(&self, path: &str) -> bool {
        self.patterns.covers(path) || self.is_reached(path)
    }

    /// False only if nothing under the directory can be covered.
    pub fn may_cover_under(&self, directory: &str) -> bool {
        self.patterns.may_cover_under(directory) || self.is_reached(directory)
    }

    /// Whether a symlink that the patterns cover leads to the path.
    pub fn is_reached(&self, path: &str) -> bool {
        if self.links.is_empty() {
            return false;
        }
        // An entry where a directory on the way should be decides where that way leads.
        let as_directory = tree_path::as_directory(path);
        let first_after = self.ends.range(as_directory.clone()..).next();
        self.links.contains(path)
            || tree_path::directories_above(&as_directory).any(|top| self.ends.contains(top))
            || first_after.is_some_and(|end| end.starts_with(&as_directory))
    }
}
