//! Compiles a validator for a single subschema when it is first needed.

use std::collections::HashMap;
use std::rc::Rc;

use jsonschema::Validator;
use serde_json::{Map, Value, json};

use super::limits::{MAX_CACHED_VALIDATORS, MAX_COMPILED_BYTES};
use crate::json_schema::keywords;

/// Even the smallest schema costs about this much to compile.
const MIN_BYTES_EACH: usize = 2 << 10;

/// A subschema is compiled behind a `$ref`, so the evaluation path of each error starts with this
/// extra step.
pub const FIRST_STEP: &str = "/$ref";

pub fn compile(schema: &Value) -> Result<Validator, jsonschema::ValidationError<'static>> {
    jsonschema::draft202012::options()
        .should_validate_formats(true)
        .build(schema)
}

pub struct Fragments<'a> {
    root: &'a Value,
    root_bytes: usize,
    bytes_left: usize,
    kept: HashMap<String, Rc<Validator>>,
}

impl<'a> Fragments<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self {
            root,
            root_bytes: root.to_string().len(),
            bytes_left: MAX_COMPILED_BYTES,
            kept: HashMap::new(),
        }
    }

    /// Returns the validator for the subschema at a pointer, or None once too much has been
    /// compiled.
    pub fn at(&mut self, at: &str) -> Option<Rc<Validator>> {
        if let Some(validator) = self.kept.get(at) {
            return Some(Rc::clone(validator));
        }
        let validator = Rc::new(self.of(self.root.pointer(at)?.clone())?);
        if self.kept.len() == MAX_CACHED_VALIDATORS {
            self.kept.clear();
        }
        self.kept.insert(at.into(), Rc::clone(&validator));
        Some(validator)
    }

    /// Compiles any schema whose references lead into the root.
    pub fn of(&mut self, fragment: Value) -> Option<Validator> {
        let text = fragment.to_string();
        self.bytes_left = self
            .bytes_left
            .checked_sub(text.len().max(MIN_BYTES_EACH))?;
        let mut root = Map::new();
        let nodes = keywords::walk(&fragment, "");
        if nodes.iter().any(|(_, node)| node.get("$ref").is_some()) {
            self.bytes_left = self.bytes_left.checked_sub(self.root_bytes)?;
            root = self.root.as_object()?.clone();
        }
        root.insert("$id".into(), "urn:handoff:root".into());
        root.insert("x-handoff-fragment".into(), fragment);
        compile(
            &json!({ "$ref": "urn:handoff:root#/x-handoff-fragment", "$defs": { "root": root } }),
        )
        .ok()
    }
}
