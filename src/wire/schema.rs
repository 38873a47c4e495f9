//! A built-in schema: the generated validator gives the verdict, and a run-time one the reasons.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::OnceLock;

use serde_json::Value;

use crate::json::{Fault, pointer};
use crate::lint::Checker;
use crate::lint::keywords::{items, members};

pub struct Schema {
    pub name: &'static str,
    /// The bundled schema, as JSON.
    pub source: &'static str,
    accepts: fn(&Value) -> bool,
    /// Compiled at the first invalid document, so that a valid one never pays for it.
    checker: OnceLock<Option<Checker>>,
}

impl Schema {
    pub(super) const fn new(name: &'static str, source: &'static str, accepts: fn(&Value) -> bool) -> Self {
        Self { name, source, accepts, checker: OnceLock::new() }
    }

    /// Empty exactly when the generated validator accepts the document.
    pub fn faults(&self, document: &Value) -> Vec<Fault> {
        if (self.accepts)(document) {
            return Vec::new();
        }
        let checker = self.checker.get_or_init(|| Checker::new(serde_json::from_str(self.source).ok()?).ok());
        let faults = checker.as_ref().map(|checker| explain(checker, document));
        let faults = faults.filter(|faults| !faults.is_empty());
        faults.unwrap_or_else(|| vec![Fault::new("", format!("is not a valid {}", self.name))])
    }
}

/// Of a top-level list far past its `maxItems`, only the start is explained: each item that fails a
/// union costs kilobytes.
fn explain(checker: &Checker, document: &Value) -> Vec<Fault> {
    let mut document = Cow::Borrowed(document);
    let mut lengths = HashMap::new();
    for (name, field) in members(&checker.schema()["properties"]) {
        let (length, most) =
            (items(&document[name]).len(), field["maxItems"].as_u64().map(|most| most as usize * 4 + 1));
        if let Some(most) = most.filter(|most| length > *most) {
            document.to_mut()[name].as_array_mut().into_iter().for_each(|items| items.truncate(most));
            lengths.insert(pointer::child("", name), length);
        }
    }
    let uncut = |fault: Fault| match lengths.get(&fault.pointer) {
        Some(length) => fault.found(length.to_string()),
        None => fault,
    };
    checker.faults(&document).into_iter().map(uncut).collect()
}
