//! Checks a directory of schemas as the build would, and runs its examples.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::examples;
use crate::diagnostic::{Diagnostic, Level, Problem};
use crate::json_schema::lint::{self, SchemaDirectory, schema_files};
use crate::wire::contract::Contract;
use crate::wire::{CONTRACT_LIMITS, Kind, Valid};

/// What the `schema check` command prints as JSON.
#[derive(Serialize, JsonSchema)]
pub struct SchemaCheck {
    /// How many schemas were accepted.
    pub schemas: usize,
    /// How many examples ran.
    pub examples: usize,
    /// How many contracts were accepted.
    pub contracts: usize,
    pub diagnostics: Vec<Diagnostic>,
    pub exit_code: u8,
}

/// Fails only if there is nothing to check.
pub fn run(path: &Path) -> Result<SchemaCheck, Problem> {
    let directory = SchemaDirectory::load(path)?;
    let (examples, mut problems) = examples::run(path, &directory);
    let mut contracts = directory.contracts.len();
    // If the directory has no contract schema of its own, its contracts are checked against the
    // built-in one.
    let has_contract_schema = schema_files(path)?
        .iter()
        .any(|(name, _)| name == Kind::Contract.schema().name);
    if path.join("contracts").is_dir() && !has_contract_schema {
        match lint::contracts::load(&path.join("contracts"), CONTRACT_LIMITS, |value| {
            Valid::<Contract>::new(&value)
        }) {
            Ok(loaded) => contracts = loaded.len(),
            Err(error) => problems.extend(error.problems),
        }
    }
    let diagnostics = Vec::from_iter(
        directory
            .problems
            .iter()
            .chain(&problems)
            .map(|problem| problem.diagnostic(Level::Error)),
    );
    let exit_code = if diagnostics.is_empty() { 0 } else { 1 };
    Ok(SchemaCheck {
        schemas: directory.schemas.len(),
        examples,
        contracts,
        diagnostics,
        exit_code,
    })
}
