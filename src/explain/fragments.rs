//! Validators for single subschemas, compiled when they are first needed.

use std::collections::HashMap;
use std::rc::Rc;

use jsonschema::Validator;
use serde_json::{Map, Value, json};

/// One that has references is compiled with the whole schema around it.
const MAX_COMPILED_BYTES: usize = 16 << 20;
const MIN_BYTES_EACH: usize = 2 << 10;

/// One can take many megabytes.
const MAX_KEPT: usize = 64;

/// The first step in the evaluation path of each error, which is not the subschema's.
pub const FIRST_STEP: &str = "/$ref";

pub fn compile(schema: &Value) -> Result<Validator, jsonschema::ValidationError<'static>> {
    jsonschema::draft202012::options().should_validate_formats(true).build(schema)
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

    /// The validator of the subschema at a pointer. None once too many have been compiled.
    pub fn at(&mut self, at: &str) -> Option<Rc<Validator>> {
        if let Some(validator) = self.kept.get(at) {
            return Some(Rc::clone(validator));
        }
        let validator = Rc::new(self.of(self.root.pointer(at)?.clone())?);
        if self.kept.len() == MAX_KEPT {
            self.kept.clear();
        }
        self.kept.insert(at.into(), Rc::clone(&validator));
        Some(validator)
    }

    /// The validator of any schema whose references lead into the root.
    pub fn of(&mut self, fragment: Value) -> Option<Validator> {
        let text = fragment.to_string();
        self.bytes_left = self.bytes_left.checked_sub(text.len().max(MIN_BYTES_EACH))?;
        let mut root = Map::new();
        if text.contains("\"$ref\"") {
            self.bytes_left = self.bytes_left.checked_sub(self.root_bytes)?;
            root = self.root.as_object()?.clone();
        }
        root.insert("$id".into(), "urn:handoff:root".into());
        root.insert("x-handoff-fragment".into(), fragment);
        compile(&json!({ "$ref": "urn:handoff:root#/x-handoff-fragment", "$defs": { "root": root } })).ok()
    }
}
