//! Property tests that check the comparison against the validator.

mod baselines;
mod generator;
mod random;
mod single_edits;
mod tightenings;

use serde_json::Value;

use super::{Comparison, DiffOptions};
use crate::document::Source;
use crate::json_schema::load::Bundle;

fn bundle(schema: &Value) -> Bundle {
    let source = Source::json("schema.json", schema.to_string());
    Bundle::new(source, "", DiffOptions::default().for_loading())
        .unwrap_or_else(|problems| panic!("{schema}: {problems:?}"))
}

fn compare(old: &Value, new: &Value, rules: DiffOptions) -> Comparison {
    crate::os::parallel::with_deep_stack(|| {
        super::schemas(&bundle(old), &bundle(new), rules).unwrap()
    })
}
