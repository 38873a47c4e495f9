//! Builds a schema for the assumption that no document uses a property that NEW declares, where OLD
//! neither declares nor constrains it. Where it is unclear which names OLD knows, less is assumed,
//! which can only report more breaks.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::limits::MAX_PLACES;
use super::logic::{Compiled, Doubt, Formula, Solver};
use crate::diagnostic::pointer;
use crate::document::{items, members, strings};
use crate::json_schema::keywords::{self, AppliesTo, tag_of};

/// The definition that matches each name but those of NEW's new properties. Any document may use
/// such a name.
const NOT_NEW: &str = "not-new";

/// A place in a document, identified by the subschemas of OLD that may apply there.
type DocumentPlace = BTreeSet<String>;

pub struct KnownNames<'a> {
    /// Nothing needs to be assumed behind these references.
    opaque: &'a HashSet<String>,
    /// How many places there may be, when the current subject is done.
    max_places: usize,
    /// It has a definition for each place.
    compiled: Compiled,
    numbers: HashMap<DocumentPlace, usize>,
    undefined: Vec<DocumentPlace>,
    /// The first place that was defined, by those of its subschemas that say anything about
    /// objects or arrays.
    first_alike: HashMap<DocumentPlace, DocumentPlace>,
}

impl<'a> KnownNames<'a> {
    pub fn new(new_names: &BTreeSet<String>, opaque: &'a HashSet<String>) -> Self {
        let others = json!({ "not": { "enum": new_names } });
        let compiled = Compiled::new(json!({ "$defs": { NOT_NEW: others } }), None);
        Self {
            opaque,
            max_places: MAX_PLACES,
            compiled,
            numbers: HashMap::new(),
            undefined: Vec::new(),
            first_alike: HashMap::new(),
        }
    }

    /// The assumption about the documents of the subschema at `at` in `old`.
    pub fn formula(
        &mut self,
        solver: &mut Solver,
        old: &Value,
        at: &str,
    ) -> Result<Formula, Doubt> {
        if self.is_complete() {
            self.max_places = self.numbers.len() + MAX_PLACES;
        }
        let start = self.reference(DocumentPlace::from([at.into()]));
        while let Some(place) = self.undefined.pop() {
            let name = self.numbers[&place].to_string();
            let definition = self.define(solver, old, &place)?;
            self.compiled.schema_mut()["$defs"][name] = definition;
        }
        // Where no definition was made, the pointer leads to nothing, and so to no constraint.
        let at = keywords::referent(&start).unwrap_or_else(|| "/none".into());
        self.compiled.compile(solver, &at)
    }

    /// False once there have been too many places.
    pub fn is_complete(&self) -> bool {
        self.numbers.len() < self.max_places
    }

    fn reference(&mut self, place: DocumentPlace) -> Value {
        if !self.numbers.contains_key(&place) {
            if self.numbers.len() == self.max_places {
                return true.into();
            }
            self.numbers.insert(place.clone(), self.numbers.len());
            self.undefined.push(place.clone());
        }
        json!({ "$ref": format!("#/$defs/{}", self.numbers[&place]) })
    }

    fn define(
        &mut self,
        solver: &mut Solver,
        old: &Value,
        place: &DocumentPlace,
    ) -> Result<Value, Doubt> {
        // The target of an opaque reference has an assumption of its own, which is enough unless
        // something beside it describes the same object.
        let near = applied(old, place, self.opaque);
        solver.spend(8 * near.nodes.len())?;
        let describes_parts = |node| members(node).any(|(keyword, _)| is_about_parts(keyword));
        let Applied {
            mut nodes,
            open_union,
            ..
        } = if !near.has_opaque {
            near
        } else if near.nodes.iter().any(|(_, node)| describes_parts(node)) {
            applied(old, place, &HashSet::new())
        } else {
            return Ok(true.into());
        };
        if let Some(union) = open_union {
            return Ok(self.by_variant(place, &union));
        }
        let is_structured = |value: &Value| value.is_object() || value.is_array();
        if nodes.iter().any(|(_, node)| {
            is_structured(&node["const"]) || items(&node["enum"]).iter().any(is_structured)
        }) {
            return Ok(true.into());
        }
        // Many places differ only in the references that lead to the same subschemas.
        nodes.retain(|(_, node)| describes_parts(node));
        let first = self
            .first_alike
            .entry(nodes.iter().map(|(at, _)| at.clone()).collect())
            .or_insert(place.clone())
            .clone();
        if first != *place {
            return Ok(self.reference(first));
        }
        let mut definition = self.of_object(&nodes);
        let mut any_item = DocumentPlace::new();
        for (at, node) in &nodes {
            any_item.extend(present(
                at,
                node,
                &["items", "contains", "unevaluatedItems"],
            ));
            any_item.extend(
                (0..items(&node["prefixItems"]).len())
                    .map(|index| format!("{at}/prefixItems/{index}")),
            );
        }
        definition["items"] = self.reference(any_item);
        Ok(definition)
    }

    /// Lets an object with a variant's tag use that variant's names. Any other value may use the
    /// names of all variants.
    fn by_variant(&mut self, place: &DocumentPlace, union: &TaggedUnion<'_>) -> Value {
        let has_tag = |tags: Vec<&Value>| json!({ "type": "object", "required": [union.tag], "properties": { union.tag: { "enum": tags } } });
        let mut cases = Vec::new();
        for (_, tag) in &union.branches {
            let chosen = union
                .branches
                .iter()
                .filter(|(_, branch_tag)| branch_tag == tag)
                .map(|(at, _)| at.clone());
            let names = self.reference(place.iter().cloned().chain(chosen).collect());
            cases.push(json!({ "allOf": [has_tag(vec![tag]), names] }));
        }
        let names = self.reference(
            place
                .iter()
                .chain(union.branches.iter().map(|(at, _)| at))
                .cloned()
                .collect(),
        );
        let tags = union.branches.iter().map(|(_, tag)| *tag).collect();
        cases.push(json!({ "not": has_tag(tags), "allOf": [names] }));
        json!({ "anyOf": cases })
    }

    fn of_object(&mut self, nodes: &[(String, &Value)]) -> Value {
        let (mut named, mut any_member) =
            (BTreeMap::<&str, DocumentPlace>::new(), DocumentPlace::new());
        let mut patterns = Vec::new();
        let mut constrains_all = false;
        let mut least = 0;
        for (at, node) in nodes {
            for (name, _) in members(&node["properties"]) {
                named
                    .entry(name)
                    .or_default()
                    .insert(pointer::child(&format!("{at}/properties"), name));
            }
            for name in mentioned_names(node) {
                named.entry(name).or_default();
            }
            for (pattern, _) in members(&node["patternProperties"]) {
                any_member.insert(pointer::child(&format!("{at}/patternProperties"), pattern));
                patterns.push(json!({ "pattern": pattern }));
            }
            if constrains_every_name(node) {
                constrains_all = true;
                any_member.extend(present(
                    at,
                    node,
                    &["additionalProperties", "unevaluatedProperties"],
                ));
            }
            least = least.max(node["minProperties"].as_u64().unwrap_or(0));
        }
        let mut definition = json!({ "additionalProperties": self.reference(any_member.clone()) });
        // An object that needs more names than are declared is a map, whose keys may be any.
        if !constrains_all && least <= named.len() as u64 {
            patterns.push(json!({ "$ref": format!("#/$defs/{NOT_NEW}") }));
            patterns.push(json!({ "enum": Vec::from_iter(named.keys()) }));
            definition["propertyNames"] = json!({ "anyOf": patterns });
        }
        let mut properties = Map::new();
        for (name, mut place) in named {
            place.extend(any_member.iter().cloned());
            properties.insert(name.into(), self.reference(place));
        }
        definition["properties"] = properties.into();
        definition
    }
}

struct Applied<'a> {
    nodes: Vec<(String, &'a Value)>,
    /// The first of their tagged unions that has no branch in the place yet.
    open_union: Option<TaggedUnion<'a>>,
    has_opaque: bool,
}

struct TaggedUnion<'a> {
    tag: &'a str,
    /// Each one's pointer, and its value of the tag.
    branches: Vec<(String, &'a Value)>,
}

/// Finds every subschema that may apply at a place. Of a tagged union, only the branches that are
/// part of the place do.
fn applied<'a>(old: &'a Value, place: &DocumentPlace, opaque: &HashSet<String>) -> Applied<'a> {
    let mut found = Applied {
        nodes: Vec::new(),
        open_union: None,
        has_opaque: false,
    };
    let mut seen = DocumentPlace::new();
    let mut pending = Vec::from_iter(place.iter().cloned());
    while let Some(at) = pending.pop() {
        let Some(node) = pointer::get(old, &at) else {
            continue;
        };
        if !seen.insert(at.clone()) {
            continue;
        }
        if opaque.contains(&at) {
            found.has_opaque = true;
            continue;
        }
        let mut inner = keywords::applied_in_place(node, &at);
        for keyword in ["anyOf", "oneOf"] {
            let Some((tag, values)) = tag_of(old, items(&node[keyword])) else {
                continue;
            };
            let pointers = (0..values.len()).map(|index| format!("{at}/{keyword}/{index}"));
            let union = TaggedUnion {
                tag,
                branches: pointers.zip(values).collect(),
            };
            inner.retain(|inner_at| {
                pointer::below(inner_at, &format!("{at}/{keyword}")).is_none()
                    || keywords::referent(node).as_ref() == Some(inner_at)
            });
            if !union
                .branches
                .iter()
                .any(|(branch, _)| place.contains(branch))
            {
                found.open_union.get_or_insert(union);
            }
        }
        pending.extend(inner);
        found.nodes.push((at, node));
    }
    found
}

pub fn is_about_parts(keyword: &str) -> bool {
    keyword == "dependentSchemas"
        || matches!(
            keywords::describe(keyword),
            Some((_, AppliesTo::Only("object" | "array")))
        )
}

/// Whether a subschema has a rule for the names that it does not declare, other than forbidding
/// them.
pub fn constrains_every_name(node: &Value) -> bool {
    let rules = [
        "additionalProperties",
        "unevaluatedProperties",
        "propertyNames",
    ]
    .map(|keyword| &node[keyword]);
    rules
        .into_iter()
        .flat_map(members)
        .any(|(keyword, _)| keywords::constrains(keyword))
}

/// The names that a subschema demands, or makes a rule depend on.
fn mentioned_names(node: &Value) -> Vec<&str> {
    let mut names = Vec::from_iter(strings(&node["required"]));
    for (name, needed) in
        members(&node["dependentRequired"]).chain(members(&node["dependentSchemas"]))
    {
        names.push(name);
        names.extend(strings(needed));
    }
    names
}

/// Returns the pointers of those keywords that the subschema has.
fn present(at: &str, node: &Value, keywords: &[&str]) -> Vec<String> {
    keywords
        .iter()
        .filter(|keyword| node.get(keyword).is_some())
        .map(|keyword| pointer::child(at, keyword))
        .collect()
}
