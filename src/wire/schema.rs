//! A built-in schema. Its generated validator gives the verdict, and a run-time one explains a
//! failure.

use std::sync::OnceLock;

use serde_json::Value;

use crate::diagnostic::Fault;
use crate::json_schema::validate::Checker;

pub struct Schema {
    pub name: &'static str,
    /// The bundled schema, as JSON.
    pub source: &'static str,
    accepts: fn(&Value) -> bool,
    /// Compiled at the first invalid document, so that a valid one never pays for it.
    checker: OnceLock<Option<Checker>>,
}

impl Schema {
    pub(super) const fn new(
        name: &'static str,
        source: &'static str,
        accepts: fn(&Value) -> bool,
    ) -> Self {
        Self {
            name,
            source,
            accepts,
            checker: OnceLock::new(),
        }
    }

    /// Returns the document's faults. There are none exactly when the generated validator accepts
    /// it.
    pub fn faults(&self, document: &Value) -> Vec<Fault> {
        if (self.accepts)(document) {
            return Vec::new();
        }
        let checker = self
            .checker
            .get_or_init(|| Checker::new(serde_json::from_str(self.source).ok()?).ok());
        let mut faults = checker
            .as_ref()
            .map(|checker| checker.faults(document))
            .unwrap_or_default();
        if faults.is_empty() {
            faults.push(Fault::new("", format!("is not a valid {}", self.name)));
        }
        faults
    }
}
