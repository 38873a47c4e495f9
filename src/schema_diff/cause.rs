//! One reason why a version refuses a witness.

use std::rc::Rc;

use serde_json::Value;

use super::logic::Side;
use crate::diagnostic::pointer;

/// A rule of one version that refuses a value which the other version accepts.
pub struct BreakCause {
    /// The version that has the rule.
    pub side: Side,
    /// The subschema that has it.
    pub holder: String,
    /// It is empty if the subschema is `false`.
    pub keyword: String,
    pub detail: Detail,
    /// The other version's subschemas that apply to the value.
    pub others: Vec<String>,
    /// The value, and its pointer in the witness.
    pub value: Rc<Value>,
    pub path: String,
    /// Set where accepting more makes the whole refuse more, so that `side` may be either version.
    pub reversal: Option<Reversal>,
}

#[derive(PartialEq)]
pub enum Detail {
    /// The keyword refuses the value by itself, or has no counterpart.
    Keyword,
    /// It requires this property.
    Missing(String),
    /// Only this version declares this property.
    Declared(String),
    /// Only the other version does.
    Undeclared(String),
    /// Only the other version has a pattern for the name of this property.
    Unmatched { name: String, pattern: String },
    /// The other version has no counterpart of the subschema at this pointer, which applies to a
    /// part of the value.
    Subschema(String),
    /// No branch has the value of the tag of this name.
    Variant(String),
    /// No branch is the counterpart of the other version's branch at this pointer.
    Branch(String),
    /// The branch at this pointer has no counterpart, and overlaps with another.
    Overlap(String),
}

/// A `not`, `if` or `oneOf` of the version that refuses the whole witness.
#[derive(Clone)]
pub struct Reversal {
    pub holder: String,
    pub keyword: &'static str,
}

impl Reversal {
    pub fn new(holder: &str, keyword: &'static str) -> Self {
        let holder = holder.into();
        Self { holder, keyword }
    }
}

impl BreakCause {
    /// The pointer of the part of the witness that is wrong or missing.
    pub fn part(&self) -> String {
        match &self.detail {
            Detail::Missing(name)
            | Detail::Declared(name)
            | Detail::Undeclared(name)
            | Detail::Unmatched { name, .. }
            | Detail::Variant(name) => pointer::child(&self.path, name),
            _ => self.path.clone(),
        }
    }
}
