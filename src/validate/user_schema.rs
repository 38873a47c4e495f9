//! Validates files against a schema that the user supplies.

use super::FileResult;
use super::kind::ANY_KIND;
use crate::diagnostic::{Error, Fault, Problem, pointer, text};
use crate::document::{self, Outline, ParsedDocument, Source};
use crate::json_schema::load::Bundle;
use crate::json_schema::validate::{Checker, FaultList};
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
            .unchecked_formats()
            .into_iter()
            .chain(only_definitions(bundle))
            .collect();
        Ok(Self {
            checker: bundle.checker()?,
            warnings: bundle.problems(warnings),
        })
    }

    /// Validates each document of a file that is of no built-in kind.
    pub(super) fn validate(&self, source: &Source) -> FileResult {
        let documents = match document::parse_documents(&source.bytes, source.syntax, ANY_KIND) {
            Ok(documents) => documents,
            Err(fault) => return FileResult::unparsed(Problem::new(&source.name, *fault)),
        };
        if !self
            .checker
            .is_quick_to_judge(documents.iter().map(|document| &document.value))
        {
            return FileResult::unchecked(Problem::new(&source.name, Checker::too_slow()));
        }
        let count = documents.len();
        let mut list = FaultList::default();
        let mut was_searched_whole = true;
        for document in documents {
            if count == 1 {
                return FileResult::checked(source.problems(self.located_faults(document, source)));
            }
            if !list.is_full() {
                for fault in self.located_faults(document, source) {
                    list.add(fault);
                }
            } else if !self.checker.accepts(&document.value) {
                // Explaining faults costs far more than finding that there are some, so stop here.
                was_searched_whole = false;
                break;
            }
        }
        let mut faults = list.finish(was_searched_whole);
        faults.sort_by_key(Fault::order);
        let errors = faults
            .into_iter()
            .map(|fault| Problem::new(&source.name, fault))
            .collect();
        FileResult {
            documents: count,
            ..FileResult::checked(errors)
        }
    }

    /// Returns the faults of one document, with their positions in its file.
    fn located_faults(&self, document: ParsedDocument<'_>, source: &Source) -> Vec<Fault> {
        let ParsedDocument {
            value,
            bytes,
            lines_before,
        } = document;
        let mut faults = self.checker.faults(&value);
        // Finding the positions needs the memory.
        drop(value);
        Outline::locate(bytes, source.syntax, &mut faults);
        for position in faults
            .iter_mut()
            .filter_map(|fault| fault.position.as_mut())
        {
            position.line += lines_before;
        }
        faults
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
