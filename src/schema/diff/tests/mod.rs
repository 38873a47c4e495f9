//! Properties of the comparison, held against the validator.

mod random;
mod tightenings;

use serde_json::Value;

use super::Comparison;
use crate::json::{Source, Syntax};
use crate::lint::Bundle;

fn bundle(schema: &Value) -> Bundle {
    Bundle::new(Source { name: "schema.json".into(), bytes: schema.to_string().into(), syntax: Syntax::Json })
        .unwrap()
}

fn compare(old: &Value, new: &Value) -> Comparison {
    crate::parallel::with_deep_stack(|| super::schemas(&bundle(old), &bundle(new)).unwrap())
}
