//! A bundled schema, compiled at run time, that says why a document fails.

use jsonschema::Validator;
use serde_json::Value;

use super::explain;
use crate::json::{Fault, text};

pub struct Checker {
    schema: Value,
    validator: Validator,
}

impl Checker {
    pub fn new(schema: Value) -> Result<Self, Box<Fault>> {
        let options = jsonschema::draft202012::options().should_validate_formats(true);
        match options.build(&schema) {
            Ok(validator) => Ok(Self { schema, validator }),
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

    /// The faults of the first rule that the document breaks.
    pub fn first_faults(&self, document: &Value) -> Vec<Fault> {
        explain::faults(&self.schema, self.validator.validate(document).err().into_iter())
    }

    /// Every fault of the document; none if it is valid.
    pub fn faults(&self, document: &Value) -> Vec<Fault> {
        explain::faults(&self.schema, self.validator.iter_errors(document))
    }
}
