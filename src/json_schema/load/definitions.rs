//! Finds the definitions in a schema: the subschemas that apply only if something refers to them.

use serde_json::Value;

use super::Bundle;
use crate::diagnostic::pointer;
use crate::document::members;
use crate::json_schema::keywords::{self, AppliesTo, Subschema};

impl Bundle {
    /// Returns the name and pointer of each definition in a subschema, but not of those nested in
    /// other definitions. The root also has the definitions of any file that its own `$ref`
    /// leads to.
    pub fn definitions(&self, at: &str) -> Vec<(String, String)> {
        let mut found = Vec::new();
        let mut pending = vec![at.to_owned()];
        if at.is_empty() {
            let targets =
                keywords::with_referents(&self.schema, &self.schema).filter_map(keywords::referent);
            pending.extend(targets.filter(|target| self.copies.contains(target)));
            pending.reverse();
        }
        while let Some(at) = pending.pop() {
            for Subschema {
                at: inner,
                applies_to,
                ..
            } in keywords::subschemas(self.node(&at), &at)
            {
                if applies_to != AppliesTo::Nothing {
                    pending.push(inner);
                } else if !self.copies.contains(&inner) {
                    found.push((pointer::last_step(&inner), inner));
                }
            }
        }
        found
    }

    /// Returns the keys of a subschema that are not keywords but seem to contain schemas, as
    /// `components` does.
    pub fn groups(&self, at: &str) -> Vec<&str> {
        // Iglu describes a schema under `self`.
        let is_known =
            |key: &str| keywords::describe(key).is_some() || key.starts_with("x-") || key == "self";
        let groups =
            members(self.node(at)).filter(|(key, value)| !is_known(key) && holds_rules(value));
        groups.map(|(key, _)| key.as_str()).collect()
    }
}

fn holds_rules(value: &Value) -> bool {
    members(value).any(|(key, member)| keywords::constrains(key) || holds_rules(member))
}
