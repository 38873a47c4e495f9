//! The one view of a document that may be invalid.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Document, Valid};
use crate::json::{self, Fault, Limits, Outline, Syntax, pointer};

/// A document's value and its located faults. It proves nothing, and serves to say as much as
/// can be said of a document that failed.
#[derive(Debug, Default)]
pub struct PartialDocument {
    /// Null if the document could not be read or parsed.
    pub value: Value,
    pub faults: Vec<Fault>,
}

impl PartialDocument {
    /// Parses and validates. There is a `Valid` exactly when there is no fault.
    pub fn read<T: Document>(bytes: &[u8], syntax: Syntax, limits: Limits) -> (Self, Option<Valid<T>>) {
        let value = match json::parse(bytes, syntax, limits) {
            Ok(value) => value,
            Err(fault) => return (Self::unreadable(fault.convert()), None),
        };
        match Valid::new(&value) {
            Ok(valid) => (Self { value, faults: Vec::new() }, Some(valid)),
            Err(mut faults) => {
                Outline::locate(bytes, syntax, &mut faults);
                faults.sort_by_key(Fault::order);
                (Self { value, faults }, None)
            }
        }
    }

    pub fn unreadable(fault: Fault) -> Self {
        Self { value: Value::Null, faults: vec![fault] }
    }

    /// The value at a pointer without escapes, if it has the right shape, whatever rule it breaks.
    pub fn shaped<'a, T: Deserialize<'a>>(&'a self, at: &str) -> Option<T> {
        let value = at.split('/').skip(1).try_fold(&self.value, |value, key| value.get(key))?;
        T::deserialize(value).ok()
    }

    /// The value at a pointer without escapes, if no fault lies at or under it.
    pub fn sound<'a, T: Deserialize<'a>>(&'a self, at: &str) -> Option<T> {
        let faulty = self.faults.iter().any(|fault| pointer::below(&fault.pointer, at).is_some());
        self.shaped(at).filter(|_| !faulty)
    }

    /// The items of a top-level list, each if it has the right shape once its unknown keys are left out.
    pub fn items<T: DeserializeOwned>(&self, field: &str) -> Vec<Option<T>> {
        let (mut list, at) = (self.value[field].clone(), pointer::child("", field));
        for fault in &self.faults {
            let holder = pointer::below(&fault.pointer, &at)
                .and_then(|below| list.pointer_mut(below)?.as_object_mut());
            holder
                .zip(fault.unexpected_key.as_ref())
                .into_iter()
                .for_each(|(holder, key)| _ = holder.swap_remove(key));
        }
        list.as_array().into_iter().flatten().map(|item| T::deserialize(item).ok()).collect()
    }
}
