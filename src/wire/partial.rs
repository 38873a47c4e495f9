//! Reads what can be read of a document that may be invalid.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Document, Valid};
use crate::diagnostic::{Fault, pointer};
use crate::document::{self, Limits, Outline, Syntax};

/// A parsed document with its faults. Unlike [`Valid`] it proves nothing. It lets the trace, an
/// audit and `validate` say as much as possible about a document that failed.
#[derive(Debug, Default)]
pub struct PartialDocument {
    /// It is null if the document could not be read or parsed.
    pub value: Value,
    pub faults: Vec<Fault>,
}

impl PartialDocument {
    /// Parses and validates a document. There is a `Valid` exactly when there is no fault.
    pub fn read<T: Document>(
        bytes: &[u8],
        syntax: Syntax,
        limits: Limits,
    ) -> (Self, Option<Valid<T>>) {
        let value = match document::parse(bytes, syntax, limits) {
            Ok(value) => value,
            Err(fault) => return (Self::unreadable(fault.convert()), None),
        };
        let (valid, mut faults) = match Valid::new(&value) {
            Ok(valid) => (Some(valid), Vec::new()),
            Err(faults) => (None, faults),
        };
        Outline::locate(bytes, syntax, &mut faults);
        faults.sort_by_key(Fault::order);
        (Self { value, faults }, valid)
    }

    pub fn unreadable(fault: Fault) -> Self {
        Self {
            value: Value::Null,
            faults: vec![fault],
        }
    }

    /// Returns the value at a pointer if it has the type `T`, even if it breaks another rule.
    pub fn typed_at<'a, T: Deserialize<'a>>(&'a self, at: &str) -> Option<T> {
        T::deserialize(pointer::get(&self.value, at)?).ok()
    }

    /// Returns the value at a pointer if there is no fault at or under it.
    pub fn valid_at<'a, T: Deserialize<'a>>(&'a self, at: &str) -> Option<T> {
        if self
            .faults
            .iter()
            .any(|fault| pointer::below(&fault.pointer, at).is_some())
        {
            return None;
        }
        self.typed_at(at)
    }

    /// Returns the items of the list at a pointer. Unknown keys are left out, and an item that
    /// still does not have the type `T` is None.
    pub fn items_at<T: DeserializeOwned>(&self, at: &str) -> Vec<Option<T>> {
        let mut list = pointer::get(&self.value, at).cloned().unwrap_or_default();
        for fault in &self.faults {
            if let Some(key) = &fault.unexpected_key
                && let Some(within_list) = pointer::below(&fault.pointer, at)
                && let Some(Value::Object(object)) = list.pointer_mut(within_list)
            {
                object.swap_remove(key);
            }
        }
        document::items(&list)
            .iter()
            .map(|item| T::deserialize(item).ok())
            .collect()
    }
}
