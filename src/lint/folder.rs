//! A directory of schemas and contracts, accepted or refused as a whole.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Bundle, contracts, lists, rules};
use crate::explain::Checker;
use crate::json::{Fault, Limits, Problem, Source};

pub struct SchemaFolder {
    /// By name: `task` for `task.schema.json`.
    pub schemas: Vec<(String, Bundle, Checker)>,
    pub contracts: Vec<Value>,
    /// All that the build refuses. A schema with a problem is left out of `schemas`.
    pub problems: Vec<Problem>,
}

/// The JSON files directly in a directory, each with its name less the extensions.
pub fn schema_files(folder: &Path) -> Result<Vec<(String, PathBuf)>, Problem> {
    let paths = Source::list(folder, |path| path.extension().is_some_and(|own| own == "json"))?;
    Ok(paths.into_iter().map(|path| (schema_name(&path), path)).collect())
}

/// `task` for `task.schema.json` or `task.json`.
pub fn schema_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_suffix(".schema").unwrap_or(&stem).to_owned()
}

impl SchemaFolder {
    /// Fails only if there is nothing to check.
    pub fn load(path: &Path) -> Result<Self, Problem> {
        let files = schema_files(path)?;
        if files.is_empty() {
            let fault =
                Fault::new("", "holds no schema").hint("name the directory with the `.json` schema files");
            return Err(Problem::new(path, fault));
        }
        let (mut bundles, mut problems, mut names) = (Vec::new(), Vec::new(), HashSet::new());
        for (name, file) in files {
            // The name becomes that of a module and a type.
            let is_plain = |own: char| own.is_ascii_alphanumeric() || "-_.".contains(own);
            let letters = name.to_lowercase().replace(['-', '_', '.'], "");
            if !name.starts_with(char::is_alphabetic) || !name.chars().all(is_plain) || !names.insert(letters)
            {
                let hint =
                    "use ASCII letters, digits and `-`, starting with a letter, and unlike the other names";
                problems.push(Problem::with(&file, "has a name that cannot be a type's").hint(hint));
            }
            let source = Source::read(&file, Limits::SCHEMA.bytes).map_err(|problem| vec![problem]);
            match source.and_then(Bundle::built_in) {
                Ok(bundle) => bundles.push((name, bundle)),
                Err(found) => problems.extend(found),
            }
        }
        let lists: Vec<_> = bundles.iter().flat_map(|(_, bundle)| lists::lists_in(bundle)).collect();
        let faults: Vec<_> = bundles.iter().map(|(_, bundle)| rules::faults(bundle, &lists)).collect();
        let mut schemas = Vec::new();
        for ((name, bundle), faults) in bundles.into_iter().zip(faults) {
            let checker = if faults.is_empty() { bundle.checker() } else { Err(bundle.problems(faults)) };
            match checker {
                Ok(checker) => schemas.push((name, bundle, checker)),
                Err(found) => problems.extend(found),
            }
        }
        // A shared definition is met once through each schema that uses it.
        let mut seen = HashSet::new();
        problems.retain(|problem| {
            seen.insert((problem.file.clone(), problem.fault.full_pointer(), problem.fault.reason()))
        });
        let mut folder = Self { schemas, contracts: Vec::new(), problems };
        folder.load_contracts(&path.join("contracts"));
        Ok(folder)
    }

    fn load_contracts(&mut self, path: &Path) {
        let schema = self.schemas.iter().find(|(name, ..)| name == "contract");
        let Some((_, bundle, checker)) = schema.filter(|_| path.exists()) else { return };
        let bytes = bundle.schema["x-limits"]["CONTRACT_BYTES"].as_u64();
        let limits = Limits::strict(bytes.unwrap_or(Limits::SCHEMA.bytes));
        let validate = |value| match checker.faults_within_budget(&value) {
            Some(faults) if faults.is_empty() => Ok(value),
            Some(faults) => Err(faults),
            None => Err(vec![Checker::too_slow()]),
        };
        match contracts::files(path)
            .map_err(Vec::from)
            .and_then(|files| contracts::load(&files, limits, validate))
        {
            Ok(loaded) => self.contracts = loaded.into_iter().map(|(_, value)| value).collect(),
            Err(found) => self.problems.extend(found),
        }
    }
}
