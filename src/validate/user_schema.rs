//! Validates files against a schema that the user supplies.

use super::FileResult;
use super::format::DataFile;
use crate::diagnostic::{Error, Fault, Problem, pointer, text};
use crate::json_schema::load::Bundle;
use crate::json_schema::validate::Checker;
use crate::schema_diff::Vacuity;

pub struct UserSchema {
    pub checker: Checker,
    /// Reasons why a pass under this schema means less than it seems to.
    pub warnings: Vec<Problem>,
}

impl UserSchema {
    pub fn new(bundle: &Bundle) -> Result<Self, Error> {
        if let Some(problem) = bundle.no_schema() {
            return Err(problem.into());
        }
        if let Some(fault) = bundle.undefined() {
            return Err(bundle.problem(fault).into());
        }
        let warnings = bundle
            .unheeded()
            .into_iter()
            .chain(bundle.unchecked_formats())
            .chain(only_definitions(bundle))
            .collect();
        Ok(Self {
            checker: bundle.checker()?,
            warnings: bundle.problems(warnings),
        })
    }

    /// Validates each document of a file that is of no built-in kind.
    pub(super) fn validate(&self, file: &DataFile) -> FileResult {
        let name = &file.source.name;
        let documents = match file.documents() {
            Ok(documents) => documents,
            Err(problem) => return FileResult::unparsed(problem),
        };
        let count = documents.len();
        if count == 0 {
            return FileResult::invalid(
                Problem::with(name, "is empty").hint("write a JSON value on each line"),
            );
        }
        let locate = |bytes: &[u8], faults: &mut [Fault]| file.locate(bytes, faults);
        let Some(faults) = self.checker.faults_in(documents, locate) else {
            return FileResult::unchecked(Problem::new(name, Checker::too_slow()));
        };
        let errors = faults.into_iter().map(|fault| Problem::new(name, fault));
        FileResult {
            documents: count,
            ..FileResult::checked(errors.collect())
        }
    }
}

/// Returns a warning if the schema has definitions and itself accepts everything.
fn only_definitions(bundle: &Bundle) -> Option<Fault> {
    let example = match bundle.definitions("").into_iter().next() {
        Some((_, at)) => at,
        None => pointer::child("", bundle.groups("").first()?) + "/NAME",
    };
    if !Vacuity::of(bundle).constrains_nothing("") {
        return None;
    }
    let (source, at) = bundle.origin(&example);
    let hint = format!(
        "name one, as in {}#{}",
        text::path(&source.name),
        text::brief(&at)
    );
    Some(Fault::new("", "contains only definitions, so every document is valid").hint(hint))
}
