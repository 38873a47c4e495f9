//! Validates documents against a schema that is compiled at run time, and says why they fail.

use jsonschema::Validator;
use serde_json::Value;

use super::errors::{ErrorOrigin, Explainer};
use super::fault_list::FaultList;
use super::graph::Graph;
use super::{cost, fragments, piecewise};
use crate::diagnostic::{Fault, text};

pub struct Checker {
    schema: Value,
    graph: Graph,
    validator: Validator,
}

impl Checker {
    /// `schema` must be a bundle: draft 2020-12, with only local references.
    pub fn new(schema: Value) -> Result<Self, Box<Fault>> {
        match fragments::compile(&schema) {
            Ok(validator) => Ok(Self {
                graph: Graph::new(&schema),
                schema,
                validator,
            }),
            Err(error) => {
                let message = format!("cannot be compiled: {}", text::brief(&error.to_string()));
                Err(Fault::new(error.instance_path().as_str(), message).into())
            }
        }
    }

    pub fn schema(&self) -> &Value {
        &self.schema
    }

    pub fn accepts(&self, document: &Value) -> bool {
        self.validator.is_valid(document)
    }

    /// Returns the document's faults, up to the limits of a [`FaultList`]. There are none exactly
    /// when it is valid.
    pub fn faults(&self, document: &Value) -> Vec<Fault> {
        if self.accepts(document) {
            return Vec::new();
        }
        if cost::error_bytes(&self.graph, Graph::ROOT, document).is_none() {
            return piecewise::faults(&self.schema, &self.graph, &self.validator, document);
        }
        let errors = self.validator.iter_errors(document);
        let mut list = FaultList::from_iter(Explainer::new(&self.schema).faults(
            errors,
            &ErrorOrigin::default(),
            "",
        ));
        if list.count() == 0 {
            list.add(Fault::new("", "does not match the schema"));
        }
        list.finish(true)
    }

    /// Like [`Self::faults`], but returns None if the validator could take too long. Use this for a
    /// user's schema.
    pub fn faults_within_budget(&self, document: &Value) -> Option<Vec<Fault>> {
        self.is_quick_to_judge([document])
            .then(|| self.faults(document))
    }

    /// Whether the validator can check all these documents within the budget.
    pub fn is_quick_to_judge<'a>(&self, documents: impl IntoIterator<Item = &'a Value>) -> bool {
        cost::is_quick_to_judge(&self.graph, documents)
    }

    /// The fault for a document that is not within the budget.
    pub fn too_slow() -> Fault {
        let fault = Fault::new("", "would take the validator too long under this schema");
        fault.hint("validate smaller parts of it, or simplify the schema")
    }
}
