//! Takes the malformed keywords out of a collection, so that its other rules can still be compared.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::Bundle;
use super::bundle::Malformed;
use crate::diagnostic::{Problem, pointer};

impl Bundle {
    /// Takes out the keyword that has a fault at a pointer, or else replaces the subschema there
    /// with `true`. `nodes` are all the subschemas. Returns the pointer of what is gone.
    pub(super) fn set_aside(
        &mut self,
        at: &str,
        problem: Problem,
        nodes: &HashSet<&str>,
    ) -> String {
        let holder = pointer::ancestors(at)
            .find(|above| nodes.contains(above))
            .unwrap_or_default();
        let keyword = pointer::steps(&at[holder.len()..]).next();
        let gone = keyword
            .as_ref()
            .map_or(holder.into(), |keyword| pointer::child(holder, keyword));
        let written = self.written(&gone).cloned().unwrap_or_default();
        match (Arc::make_mut(&mut self.schema).pointer_mut(holder), keyword) {
            (Some(Value::Object(node)), Some(keyword)) => {
                node.shift_remove(&keyword);
            }
            (Some(node), _) => *node = true.into(),
            (None, _) => {}
        }
        self.malformed.push(Malformed {
            holder: holder.into(),
            problem,
            written,
        });
        gone
    }
}
