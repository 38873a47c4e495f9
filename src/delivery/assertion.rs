//! Checks that a JSON file has an expected value at a pointer.

use serde_json::Value;

use super::DeliveryFailure;
use super::artifacts::Verified;
use crate::diagnostic::{self, Fault, text};
use crate::wire::common::Code;

/// `document` was parsed from `file`. `task_pointer` is the pointer of the assertion in the task.
pub fn check(
    task_pointer: &str,
    file: Verified<'_>,
    document: &Value,
    pointer: &str,
    equals: &Value,
    code: Code,
) -> Option<DeliveryFailure> {
    let (fault, expected) = match document.pointer(pointer) {
        Some(value) if value == equals => return None,
        Some(value) => {
            let [found, expected] = diagnostic::contrast(value, equals);
            let fault = Fault::new(pointer, "does not equal the expected value").found(found);
            (fault.hint("correct the work or the expectation"), expected)
        }
        None => {
            let fault =
                Fault::new(pointer, "is missing").hint("write that value, or correct the pointer");
            (fault, text::value(equals))
        }
    };
    Some(
        DeliveryFailure::in_file(task_pointer, &file.entry().path, fault.code(code))
            .expected(expected),
    )
}
