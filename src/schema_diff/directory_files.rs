//! Lists the files of a directory that is compared, and says what each one is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::contracts;
use crate::diagnostic::{Error, Problem, Setting};
use crate::document::{Limits, Source, Store, StoreEntry, Syntax};
use crate::json_schema::load::limits::COLLECTION;
use crate::json_schema::load::{Bundle, Catalog, SchemaOptions};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its name says that it is JSON or YAML.
    Schema,
    /// Only its content can tell whether it is a schema.
    OtherName,
    /// It is hidden, or under `examples`.
    PassedOver,
}

pub struct DirectoryFiles<'a> {
    pub top: &'a Path,
    /// All but the contracts, each by its path below the top.
    pub roles: BTreeMap<PathBuf, Role>,
    /// By the path below the top of the directory that holds them.
    pub contracts: BTreeMap<PathBuf, Vec<PathBuf>>,
    catalog: Catalog<'a>,
}

impl<'a> DirectoryFiles<'a> {
    /// `is_excluded` is given each path below the top.
    pub fn list(
        store: &'a dyn Store,
        top: &'a Path,
        is_excluded: &dyn Fn(&Path) -> bool,
    ) -> Result<Self, Problem> {
        let mut files = Self {
            top,
            roles: BTreeMap::new(),
            contracts: BTreeMap::new(),
            catalog: Catalog::new(store, top),
        };
        let mut pending = vec![(top.to_owned(), false)];
        while let Some((directory, is_in_passed_over)) = pending.pop() {
            for StoreEntry { path, is_directory } in store.list(&directory)? {
                let name = files.below(&path);
                if path.ends_with(".git") || is_excluded(&name) {
                    continue;
                }
                let is_any_directory = is_directory || store.is_directory(&path);
                let is_passed_over = is_in_passed_over
                    || Source::is_hidden(&path)
                    || is_any_directory && path.ends_with("examples");
                if is_directory {
                    pending.push((path, is_passed_over));
                } else if is_passed_over {
                    files.roles.insert(name, Role::PassedOver);
                } else if is_any_directory {
                    let message = "is a symlink to a directory, which is not followed";
                    let problem = Problem::with(path, message)
                        .hint("compare it apart, and leave it out here");
                    return Err(problem.setting(Setting::Exclude));
                } else {
                    files.add(&directory, path);
                }
            }
        }
        Ok(files)
    }

    fn add(&mut self, directory: &Path, path: PathBuf) {
        let has_contract_keys = || {
            let source = self.store().read(&path, Limits::SCHEMA.bytes);
            source.as_ref().is_ok_and(contracts::is_contract)
        };
        if Syntax::of(&path) == Syntax::Yaml
            && (directory.ends_with("contracts") || has_contract_keys())
        {
            let name = self.below(directory);
            self.contracts.entry(name).or_default().push(path);
        } else if Syntax::is_named_by(&path) {
            self.roles.insert(self.below(&path), Role::Schema);
        } else {
            self.roles.insert(self.below(&path), Role::OtherName);
        }
    }

    fn below(&self, path: &Path) -> PathBuf {
        path.strip_prefix(self.top).unwrap_or(path).to_owned()
    }

    pub fn store(&self) -> &'a dyn Store {
        self.catalog.store
    }

    /// Returns None if the directory has no file of that name.
    pub fn read(&self, name: &Path) -> Option<Result<Source, Problem>> {
        let read = || self.store().read(&self.top.join(name), COLLECTION.bytes);
        self.roles.contains_key(name).then(read)
    }

    pub fn bundle(
        &self,
        source: Result<Source, Problem>,
        options: SchemaOptions,
    ) -> Result<Bundle, Error> {
        Bundle::in_catalog(source?, "", options, &self.catalog)
    }
}
