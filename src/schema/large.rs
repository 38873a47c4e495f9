//! Validates a document of millions of values, and says as much of its faults as memory allows.

use serde_json::Value;

use super::effort::{Application, applications, own_steps};
use crate::json::Fault;
use crate::lint::Checker;
use crate::lint::keywords::{items, members};

/// What the validator does in some seconds.
const MOST_STEPS: u64 = 40_000_000;

/// The most memory that the validator's errors may take.
const MOST_ERROR_BYTES: u64 = 128 << 20;

/// About what one error takes apart from its pointer, and what one copied value takes.
const ERROR_BYTES: u64 = 1000;
const VALUE_BYTES: u64 = 200;

/// The document's faults, or only its first if all could be too many. None if the validator could take too long.
pub fn faults_of_large(checker: &Checker, document: &Value) -> Option<Vec<Fault>> {
    let mut estimate = Estimate { root: checker.schema(), steps: 0, heaviest_union: 0 };
    let all_errors =
        estimate.error_bytes(checker.schema(), document, Context { pointer_bytes: 0, in_union: false })?;
    if checker.accepts(document) {
        return Some(Vec::new());
    }
    let mut faults = Vec::new();
    if all_errors <= MOST_ERROR_BYTES {
        faults = checker.faults(document);
    } else if estimate.heaviest_union <= MOST_ERROR_BYTES {
        faults = checker.first_faults(document);
    }
    if faults.is_empty() {
        faults.push(Fault::new(
            "",
            "does not match the schema, and is too large to say where; assert smaller parts",
        ));
    }
    Some(faults)
}

struct Estimate<'a> {
    root: &'a Value,
    steps: u64,
    /// A failed `anyOf` or `oneOf` is one error that holds all those below it, each with a copy of its value.
    heaviest_union: u64,
}

#[derive(Clone, Copy)]
struct Context {
    pointer_bytes: u64,
    in_union: bool,
}

impl Estimate<'_> {
    /// What the errors would take if every rule failed. None once there are too many steps.
    fn error_bytes(&mut self, schema: &Value, value: &Value, context: Context) -> Option<u64> {
        let steps = own_steps(schema);
        let copy = if context.in_union { copied_bytes(value) } else { 0 };
        self.steps += steps + copy / (VALUE_BYTES * 64);
        if self.steps > MOST_STEPS {
            return None;
        }
        let mut total = steps * (ERROR_BYTES + context.pointer_bytes + copy);
        let is_union = schema.get("anyOf").or(schema.get("oneOf")).is_some();
        for Application { schema, value, step_bytes } in applications(self.root, schema, value) {
            if schema.is_object() || *schema == false {
                let pointer_bytes = context.pointer_bytes + step_bytes as u64;
                let inner = Context { pointer_bytes, in_union: context.in_union || is_union };
                total = total.saturating_add(self.error_bytes(schema, value, inner)?);
            }
        }
        if is_union {
            self.heaviest_union = self.heaviest_union.max(total);
        }
        Some(total)
    }
}

fn copied_bytes(value: &Value) -> u64 {
    let in_items: u64 = items(value).iter().map(copied_bytes).sum();
    let in_members: u64 = members(value).map(|(key, member)| key.len() as u64 + copied_bytes(member)).sum();
    VALUE_BYTES + value.as_str().map_or(0, str::len) as u64 + in_items + in_members
}
