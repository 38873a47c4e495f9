//! Validates a payload under a schema that its contract names.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::diagnostic::{Error, Fault, sentence, text};
use crate::document::{self, Disk, Limits, Outline, Syntax};
use crate::json_schema::load::weight;
use crate::json_schema::validate::Checker;
use crate::os::parallel;
use crate::wire::SchemaRef;

/// The schemas that have been needed so far. Only a strict receiver needs any.
///
/// The lock is held while a payload is parsed and validated, since one can take hundreds of
/// megabytes, and an audit has a thread for each core.
#[derive(Default)]
pub struct PayloadSchemas(Mutex<Compiled>);

#[derive(Default)]
struct Compiled {
    /// By the contract's file and its `schema_ref`.
    checkers: HashMap<(PathBuf, String), Result<Checker, Error>>,
    weight: u64,
}

impl fmt::Debug for PayloadSchemas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PayloadSchemas(..)")
    }
}

impl PayloadSchemas {
    /// Returns the faults of a payload's data. Their messages follow its name, and whatever comes
    /// from the payload is in their `found`.
    pub fn faults(
        &self,
        schema: SchemaRef<'_>,
        contract: &Path,
        data: &[u8],
        syntax: Syntax,
    ) -> Vec<Fault> {
        parallel::with_deep_stack(|| {
            let mut compiled = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            match compiled.checker(schema, contract) {
                Ok(checker) => validate(checker, schema, data, syntax),
                Err(error) => vec![unloadable(error, contract)],
            }
        })
    }
}

impl Compiled {
    fn checker(&mut self, schema: SchemaRef<'_>, contract: &Path) -> &Result<Checker, Error> {
        let key = (contract.to_owned(), schema.written.to_owned());
        if self.weight > weight::BUDGET && !self.checkers.contains_key(&key) {
            *self = Self::default();
        }
        self.checkers.entry(key).or_insert_with(|| {
            let bundle = schema.load(&Disk, contract)?;
            bundle.require_effective()?;
            self.weight += weight::of_schema(&bundle).0;
            bundle.checker()
        })
    }
}

fn validate(checker: &Checker, schema: SchemaRef<'_>, data: &[u8], syntax: Syntax) -> Vec<Fault> {
    let documents = match document::parse_documents(data, syntax, Limits::DOCUMENT) {
        Ok(documents) => documents,
        Err(fault) => return vec![fault.convert()],
    };
    let locate = |bytes: &[u8], faults: &mut [Fault]| Outline::locate(bytes, syntax, faults);
    let Some(faults) = checker.faults_in(documents, locate) else {
        return vec![Checker::too_slow()];
    };
    let hint = format!(
        "its contract holds it to the schema {}",
        text::brief(schema.written)
    );
    faults
        .into_iter()
        .map(|fault| of_payload(fault).hint(&hint))
        .collect()
}

/// A pointer has the payload's own keys in it, so it moves to `found`.
fn of_payload(fault: Fault) -> Fault {
    let pointer = text::brief(&fault.full_pointer());
    if pointer.is_empty() {
        return fault;
    }
    let found = match fault.found {
        Some(value) => format!("{value} at {pointer}"),
        None => pointer,
    };
    let message = format!("has a value that {}", fault.message);
    Fault::new("", message).at(fault.position).found(found)
}

fn unloadable(error: &Error, contract: &Path) -> Fault {
    let why = error.problems.first().map(|problem| {
        let file = text::path(problem.file.as_deref().unwrap_or(contract));
        format!("{file}: {}", sentence::full(&problem.fault))
    });
    let why = why.unwrap_or_default();
    let message = format!("cannot be validated, since its contract's schema is unusable: {why}");
    let hint = format!(
        "correct that schema, or `schema_ref` in {}",
        text::path(contract)
    );
    Fault::new("", message).hint(hint)
}
