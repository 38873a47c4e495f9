//! The proof that a document passed its schema.

use std::ops::Deref;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Schema;
use crate::diagnostic::Fault;

/// The generated type of a whole document, such as a task or an envelope.
pub trait Document: DeserializeOwned + Serialize {
    fn schema() -> &'static Schema;
}

/// A document that its schema accepts. Only validation makes one, and it cannot be changed.
#[derive(Clone, Debug)]
pub struct Valid<T>(T);

impl<T: Document> Valid<T> {
    /// Validates a strictly parsed value. An error has at least one fault.
    pub fn new(value: &Value) -> Result<Self, Vec<Fault>> {
        let faults = T::schema().faults(value);
        if !faults.is_empty() {
            return Err(faults);
        }
        let unfit = |_| {
            vec![Fault::new(
                "",
                format!("does not fit the type of a {}", T::schema().name),
            )]
        };
        T::deserialize(value).map(Self).map_err(unfit)
    }
}

impl<T> Deref for Valid<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
