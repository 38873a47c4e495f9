//! Loads a directory of schemas and contracts, and finds everything that the build would refuse in
//! it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{contracts, defaults, lists, rules};
use crate::diagnostic::{Error, Fault, Problem};
use crate::document::{Limits, Source};
use crate::json_schema::load::Bundle;
use crate::json_schema::validate::Checker;

pub struct SchemaDirectory {
    /// The schemas that have no problem.
    pub schemas: Vec<AcceptedSchema>,
    pub contracts: Vec<Value>,
    /// The build fails unless this is empty.
    pub problems: Vec<Problem>,
}

pub struct AcceptedSchema {
    /// `task` for `task.schema.json`.
    pub name: String,
    pub bundle: Bundle,
    pub checker: Checker,
}

/// Lists the JSON files directly in a directory, each with its [`schema_name`].
pub fn schema_files(directory: &Path) -> Result<Vec<(String, PathBuf)>, Problem> {
    let paths = Source::list(directory, |path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
    })?;
    Ok(paths
        .into_iter()
        .map(|path| (schema_name(&path), path))
        .collect())
}

/// `task` for `task.schema.json` or `task.json`.
pub fn schema_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_suffix(".schema").unwrap_or(&stem).to_owned()
}

impl SchemaDirectory {
    /// Fails only if there is nothing to check.
    pub fn load(path: &Path) -> Result<Self, Problem> {
        let files = schema_files(path)?;
        if files.is_empty() {
            let problem = Problem::with(path, "contains no schema");
            return Err(problem.hint("name the directory with the `.json` schema files"));
        }
        let mut bundles = Vec::new();
        let mut problems = Vec::new();
        let mut names = HashSet::new();
        for (name, file) in files {
            // Two names that differ only in case or punctuation would become the same type.
            let letters = name.to_lowercase().replace(['-', '_', '.'], "");
            let is_unique = names.insert(letters);
            if !is_unique || !can_name_a_type(&name) {
                let hint = "use ASCII letters, digits and `-`, starting with a letter, and unlike \
                            the other names";
                problems.push(
                    Problem::with(&file, "has a name that cannot be used for a type").hint(hint),
                );
            }
            let source = Source::read(&file, Limits::SCHEMA.bytes).map_err(Error::from);
            match source.and_then(Bundle::built_in) {
                Ok(bundle) => bundles.push((name, bundle)),
                Err(error) => problems.extend(error.problems),
            }
        }
        let lists: Vec<_> = bundles
            .iter()
            .flat_map(|(_, bundle)| lists::lists_in(bundle))
            .collect();
        let faults: Vec<_> = bundles
            .iter()
            .map(|(_, bundle)| rules::faults(bundle, &lists))
            .collect();
        let mut schemas = Vec::new();
        for ((name, bundle), faults) in bundles.into_iter().zip(faults) {
            match compile(&bundle, faults) {
                Ok(checker) => schemas.push(AcceptedSchema {
                    name,
                    bundle,
                    checker,
                }),
                Err(error) => problems.extend(error.problems),
            }
        }
        // A fault in a shared definition is found once for each schema that uses it.
        let mut seen = HashSet::new();
        problems.retain(|problem| {
            seen.insert((
                problem.file.clone(),
                problem.fault.full_pointer(),
                problem.fault.reason(),
            ))
        });
        let mut directory = Self {
            schemas,
            contracts: Vec::new(),
            problems,
        };
        directory.load_contracts(&path.join("contracts"));
        Ok(directory)
    }

    pub fn schema_named(&self, name: &str) -> Option<&AcceptedSchema> {
        self.schemas.iter().find(|schema| schema.name == name)
    }

    fn load_contracts(&mut self, path: &Path) {
        let Some(AcceptedSchema {
            bundle, checker, ..
        }) = self.schema_named("contract")
        else {
            return;
        };
        if !path.exists() {
            return;
        }
        let bytes = bundle.schema["x-limits"]["CONTRACT_BYTES"].as_u64();
        let limits = Limits::strict(bytes.unwrap_or(Limits::SCHEMA.bytes));
        let validate = |value| match checker.faults_within_budget(&value) {
            Some(faults) if faults.is_empty() => Ok(value),
            Some(faults) => Err(faults),
            None => Err(vec![Checker::too_slow()]),
        };
        match contracts::load(path, limits, validate) {
            Ok(loaded) => self.contracts = loaded.into_iter().map(|(_, value)| value).collect(),
            Err(error) => self.problems.extend(error.problems),
        }
    }
}

/// Fails with the `faults` of its rules if there are any, and otherwise with those of its defaults.
fn compile(bundle: &Bundle, faults: Vec<Fault>) -> Result<Checker, Error> {
    Error::if_any(bundle.problems(faults))?;
    let checker = bundle.checker()?;
    Error::if_any(bundle.problems(defaults::faults(bundle)))?;
    Ok(checker)
}

fn can_name_a_type(name: &str) -> bool {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
    name.starts_with(char::is_alphabetic) && name.chars().all(is_allowed)
}
