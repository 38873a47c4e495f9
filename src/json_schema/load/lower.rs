//! Rewrites one subschema of any draft as the draft 2020-12 subschema that means the same.

use serde_json::{Map, Value, json};

use super::draft::Draft;
use crate::diagnostic::{Fault, text};
use crate::json_schema::keywords;

/// The keywords that only some drafts have, each with its first and its last.
const LIFETIMES: &[(&[&str], Draft, Draft)] = &[
    (&["additionalItems"], Draft::V4, Draft::V2019),
    (
        &["const", "contains", "propertyNames"],
        Draft::V6,
        Draft::V2020,
    ),
    (&["if", "then", "else"], Draft::V7, Draft::V2020),
    (
        &[
            "dependentRequired",
            "dependentSchemas",
            "minContains",
            "maxContains",
        ],
        Draft::V2019,
        Draft::V2020,
    ),
    (
        &["unevaluatedItems", "unevaluatedProperties", "$recursiveRef"],
        Draft::V2019,
        Draft::V2020,
    ),
    (&["prefixItems", "$dynamicRef"], Draft::V2020, Draft::V2020),
];

/// These keywords are not needed once the references have been resolved.
const UNNEEDED: [&str; 7] = [
    "$schema",
    "$id",
    "$anchor",
    "$dynamicAnchor",
    "$recursiveAnchor",
    "$vocabulary",
    "contentSchema",
];

/// What was done to a subschema. Its pointers start at the subschema.
#[derive(Default)]
pub struct Lowered {
    pub moves: Vec<Move>,
    pub ignored: Vec<Ignored>,
    /// The keywords that stand for a `dependencies` which some validators obey and others ignore.
    pub disputed: Vec<&'static str>,
    pub faults: Vec<Fault>,
}

/// Where a part now stands, and where it was written.
pub struct Move {
    pub to: String,
    pub from: &'static str,
}

/// A keyword that was taken out, although its author may have meant it to count.
pub struct Ignored {
    pub keyword: String,
    pub reason: Reason,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    NotIn(Draft),
    BesideReference(Draft),
    MalformedAnnotation,
}

impl Reason {
    /// Says why the keyword is ignored, in words that can follow "since". Returns None for an
    /// annotation.
    pub fn clause(self) -> Option<String> {
        match self {
            Self::NotIn(draft) => Some(format!("{draft} ignores it")),
            Self::BesideReference(draft) => Some(format!("{draft} ignores it beside `$ref`")),
            Self::MalformedAnnotation => None,
        }
    }
}

/// Rewrites OpenAPI 3.0's `nullable` as a `type` that includes null.
pub fn spell_out_nullable(node: &mut Value) {
    let Value::Object(node) = node else { return };
    let (Some(Value::String(name)), Some(&Value::Bool(is_nullable))) =
        (node.get("type").cloned(), node.get("nullable"))
    else {
        return;
    };
    node.shift_remove("nullable");
    if is_nullable && name != "null" {
        node["type"] = json!([name, "null"]);
    }
}

/// Drops the prose of a lowered subschema, and what other tools read. They are most of a large
/// collection, of which a comparison holds several copies.
pub fn keep_only_rules(node: &mut Value) {
    let Value::Object(node) = node else { return };
    let is_kept = |(keyword, _): &(String, Value)| {
        keywords::constrains(keyword)
            || ["$defs", "definitions", "$recursiveRef", "nullable", "title"].contains(&&**keyword)
    };
    *node = std::mem::take(node).into_iter().filter(is_kept).collect();
}

/// Lowers the subschema's own keywords. Those of the subschemas in it are left as they are.
pub fn lower(node: &mut Value, draft: Draft) -> Lowered {
    let ignores_siblings = draft.ignores_siblings(node);
    let Value::Object(node) = node else {
        return Lowered::default();
    };
    let mut lowering = Lowering {
        node,
        draft,
        done: Lowered::default(),
    };
    lowering.remove_ignored(ignores_siblings);
    lowering.definitions();
    lowering.dependencies();
    if draft <= Draft::V2019 {
        lowering.tuple();
    }
    if draft == Draft::V4 {
        lowering.exclusive_flag("exclusiveMinimum", "minimum");
        lowering.exclusive_flag("exclusiveMaximum", "maximum");
    }
    // A dynamic reference becomes a `$ref`, and a subschema has room for only one.
    if lowering.node.contains_key("$ref")
        && let Some(keyword) = draft.dynamic_keyword()
    {
        lowering.set_apart(keyword);
    }
    lowering.done
}

struct Lowering<'a> {
    node: &'a mut Map<String, Value>,
    draft: Draft,
    done: Lowered,
}

impl Lowering<'_> {
    fn remove_ignored(&mut self, ignores_siblings: bool) {
        let draft = self.draft;
        let mut removed = Vec::new();
        for (keyword, value) in self.node.iter() {
            let reason = if UNNEEDED.contains(&keyword.as_str()) || keyword == draft.id_keyword() {
                removed.push(keyword.clone());
                continue;
            } else if is_malformed_annotation(keyword, value) {
                Reason::MalformedAnnotation
            } else if !has_keyword(draft, keyword) {
                Reason::NotIn(draft)
            } else if ignores_siblings && keyword != "$ref" && constrains(keyword) {
                Reason::BesideReference(draft)
            } else {
                continue;
            };
            removed.push(keyword.clone());
            self.done.ignored.push(Ignored {
                keyword: keyword.clone(),
                reason,
            });
        }
        for keyword in removed {
            self.node.shift_remove(&keyword);
        }
    }

    /// Renames `definitions` to `$defs`, so that a definition has the same pointer in every draft.
    fn definitions(&mut self) {
        if !self.node.contains_key("$defs") {
            self.rename("/definitions", "$defs");
        }
    }

    fn tuple(&mut self) {
        match self.node.get("items") {
            Some(Value::Array(positions)) => {
                if !positions.is_empty() {
                    self.rename("/items", "prefixItems");
                }
                self.node.shift_remove("items");
                self.rename("/additionalItems", "items");
            }
            _ => {
                self.node.shift_remove("additionalItems");
            }
        }
    }

    fn dependencies(&mut self) {
        if !self.node.get("dependencies").is_some_and(Value::is_object) {
            return;
        }
        if self.node.contains_key("dependentRequired") || self.node.contains_key("dependentSchemas")
        {
            return self.set_apart("dependencies");
        }
        let Some(Value::Object(dependencies)) = self.node.shift_remove("dependencies") else {
            return;
        };
        let (lists, schemas): (Map<_, _>, Map<_, _>) = dependencies
            .into_iter()
            .partition(|(_, dependency)| dependency.is_array());
        for (keyword, entries) in [("dependentRequired", lists), ("dependentSchemas", schemas)] {
            if entries.is_empty() {
                continue;
            }
            self.node.insert(keyword.into(), entries.into());
            self.done.moves.push(Move {
                to: format!("/{keyword}"),
                from: "/dependencies",
            });
            if self.draft >= Draft::V2019 {
                self.done.disputed.push(keyword);
            }
        }
    }

    fn exclusive_flag(&mut self, flag: &str, bound: &str) {
        match self.node.shift_remove(flag) {
            // A bound that is not a number stays where it is, to be refused there.
            Some(Value::Bool(true)) if self.node.get(bound).is_some_and(Value::is_number) => {
                let limit = self.node.shift_remove(bound).unwrap_or_default();
                self.node.insert(flag.into(), limit);
            }
            Some(Value::Bool(_)) | None => {}
            Some(other) => {
                let fault = Fault::new(format!("/{flag}"), "must be true or false in draft 4");
                let hint =
                    format!("put the number in `{bound}`, or name a later draft in `$schema`");
                self.done
                    .faults
                    .push(fault.found(text::value(&other)).hint(hint));
            }
        }
    }

    /// Renames a keyword. `from` is its pointer, such as `/items`.
    fn rename(&mut self, from: &'static str, to: &str) {
        if let Some(value) = self.node.shift_remove(from.trim_start_matches('/')) {
            self.node.insert(to.into(), value);
            self.done.moves.push(Move {
                to: format!("/{to}"),
                from,
            });
        }
    }

    /// Moves a keyword into a new branch of `allOf`, where it cannot clash with its siblings.
    fn set_apart(&mut self, keyword: &str) {
        let Some(value) = self.node.shift_remove(keyword) else {
            return;
        };
        // An `allOf` that is not a list is refused later.
        if let Value::Array(branches) = self.node.entry("allOf").or_insert(json!([])) {
            self.done.moves.push(Move {
                to: format!("/allOf/{}", branches.len()),
                from: "",
            });
            branches.push(json!({ keyword: value }));
        }
    }
}

fn has_keyword(draft: Draft, keyword: &str) -> bool {
    let lifetime = LIFETIMES
        .iter()
        .find(|(keywords, ..)| keywords.contains(&keyword));
    lifetime.is_none_or(|&(_, first, last)| (first..=last).contains(&draft))
}

/// Whether a keyword of any draft can make a value invalid.
pub fn constrains(keyword: &str) -> bool {
    matches!(keyword, "additionalItems" | "dependencies") || keywords::constrains(keyword)
}

fn is_malformed_annotation(keyword: &str, value: &Value) -> bool {
    match keyword {
        "title" | "description" | "$comment" | "contentEncoding" | "contentMediaType" => {
            !value.is_string()
        }
        "deprecated" | "readOnly" | "writeOnly" => !value.is_boolean(),
        "examples" => !value.is_array(),
        "$defs" | "definitions" => !value.is_object(),
        _ => false,
    }
}
