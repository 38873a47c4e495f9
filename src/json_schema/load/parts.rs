//! Lets one validator check values against many subschemas of a bundle.

use serde_json::{Map, Value, json};

use super::Bundle;
use super::bundler::reference_to;
use crate::json_schema::keywords;

impl Bundle {
    /// Where the bundle stands in the result of [`Self::with_property_for_each`].
    pub const NESTED: &str = "/$defs/bundle";

    /// Wraps the bundle in a schema that has a numbered property for each of these subschemas, so
    /// that it is compiled only once.
    pub fn with_property_for_each(&self, parts: &[&str]) -> Value {
        let nested = |at: &str| Value::from(reference_to(&format!("{}{at}", Self::NESTED)));
        let mut schema = Value::clone(&self.schema);
        for (at, node) in self.nodes() {
            if let Some(target) = keywords::referent(node)
                && let Some(node) = schema.pointer_mut(at)
            {
                node["$ref"] = nested(&target);
            }
        }
        let mut properties = Map::new();
        for (index, at) in parts.iter().enumerate() {
            properties.insert(index.to_string(), json!({ "$ref": nested(at) }));
        }
        let mut whole = json!({ "properties": properties });
        whole["$defs"]["bundle"] = schema;
        whole
    }
}
