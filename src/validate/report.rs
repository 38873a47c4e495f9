//! The results for all the files of one run.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::{FileResult, UserSchema, Validity};
use crate::diagnostic::{Diagnostic, Level};
use crate::json_schema::validate::RunTotal;
use crate::wire::Kind;

/// What the `validate` command prints as JSON.
#[derive(Default, Serialize, JsonSchema)]
pub struct Validation {
    files: Vec<ValidatedFile>,
    pub diagnostics: Vec<Diagnostic>,
    pub exit_code: u8,
    #[serde(skip)]
    total: RunTotal,
}

#[derive(Serialize, JsonSchema)]
struct ValidatedFile {
    file: String,
    /// Null if it was not recognised.
    kind: Option<Kind>,
    verdict: Validity,
}

impl Validation {
    /// Starts with the warnings about the user's schema, if there is one.
    pub fn new(schema: Option<&UserSchema>) -> Self {
        let warnings = schema.iter().flat_map(|schema| &schema.warnings);
        Self {
            diagnostics: warnings
                .map(|warning| warning.diagnostic(Level::Warning))
                .collect(),
            ..Self::default()
        }
    }

    pub fn add(&mut self, name: &Path, result: FileResult) {
        self.files.push(ValidatedFile {
            file: name.to_string_lossy().into(),
            kind: result.kind,
            verdict: result.validity,
        });
        self.exit_code = self.exit_code.max(result.validity as u8);
        for error in self.total.admit(result.errors) {
            self.diagnostics.push(error.diagnostic(Level::Error));
        }
        for warning in result.warnings {
            self.diagnostics.push(warning.diagnostic(Level::Warning));
        }
    }
}
