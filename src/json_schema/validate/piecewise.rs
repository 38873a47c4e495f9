//! Finds the faults of a document a piece at a time, when all the validator's errors would not fit
//! in memory. If a subschema and a value are too heavy together, the subschema's own keywords are
//! checked first, and then each subschema that it applies, separately. This only explains a
//! verdict. It never decides one.

use std::collections::HashSet;

use jsonschema::Validator;
use serde_json::{Map, Value, json};

use super::cost;
use super::errors::{ErrorOrigin, Explainer};
use super::fault_list::FaultList;
use super::fragments::{FIRST_STEP, Fragments};
use super::graph::{Graph, NodeId};
use super::limits::{MAX_COUNTED, MAX_ERROR_BYTES_IN_ALL, MAX_SPLITS};
use crate::diagnostic::{Fault, pointer, text};
use crate::document::{items, members};
use crate::json_schema::keywords::{self, Holds, tag_of};

/// Finds the faults of a document that is already known to be invalid.
pub fn faults(root: &Value, graph: &Graph, validator: &Validator, document: &Value) -> Vec<Fault> {
    let mut search = PiecewiseSearch {
        root,
        graph,
        fragments: Fragments::new(root),
        explainer: Explainer::new(root),
        list: FaultList::default(),
        followed: HashSet::new(),
        splits_left: MAX_SPLITS,
        bytes_left: MAX_ERROR_BYTES_IN_ALL,
    };
    let whole = Piece {
        schema: String::new(),
        value: document,
        origin: ErrorOrigin::default(),
    };
    let was_searched_whole = search.split(&whole).is_some();
    if search.list.count() == 0 {
        search.explain_first(validator, "", Graph::ROOT, &whole);
    }
    search.list.finish(was_searched_whole)
}

/// A subschema, by its pointer, and a value that it applies to.
struct Piece<'a> {
    schema: String,
    value: &'a Value,
    origin: ErrorOrigin,
}

impl<'a> Piece<'a> {
    /// Returns the same value with a subschema of this one. `steps` is a pointer such as
    /// `/allOf/0`.
    fn under(&self, steps: &str) -> Self {
        let origin = ErrorOrigin {
            route: format!("{}{steps}", self.origin.route),
            at: self.origin.at.clone(),
        };
        Self {
            schema: format!("{}{steps}", self.schema),
            value: self.value,
            origin,
        }
    }

    /// Returns a member or an item of the value, with a subschema of this one.
    fn inside(&self, steps: &str, key: &str, value: &'a Value) -> Self {
        let mut piece = Self {
            value,
            ..self.under(steps)
        };
        piece.origin.at = pointer::child(&self.origin.at, text::shortened(key));
        piece
    }
}

/// Each method returns None once a budget is spent, which ends the search.
struct PiecewiseSearch<'a> {
    root: &'a Value,
    graph: &'a Graph,
    fragments: Fragments<'a>,
    explainer: Explainer<'a>,
    list: FaultList,
    /// The references that have been followed for each value. Many may lead to one subschema, with
    /// the same result.
    followed: HashSet<(String, *const Value)>,
    splits_left: usize,
    bytes_left: u64,
}

impl PiecewiseSearch<'_> {
    fn visit(&mut self, piece: &Piece<'_>) -> Option<()> {
        let Some(node) = self.graph.find(&piece.schema) else {
            return Some(());
        };
        let validator = self.fragments.at(&piece.schema)?;
        if validator.is_valid(piece.value) {
            return Some(());
        }
        if self.list.count() >= MAX_COUNTED {
            return None;
        }
        if let Some(bytes) = cost::error_bytes(self.graph, node, piece.value) {
            self.bytes_left = self.bytes_left.checked_sub(bytes)?;
            self.explain(&validator, piece);
            return Some(());
        }
        let before = self.list.count();
        self.split(piece)?;
        if self.list.count() == before {
            self.explain_first(&validator, FIRST_STEP, node, piece);
        }
        Some(())
    }

    /// Finds all faults but those of the `unevaluated` keywords, which depend on the others.
    fn split(&mut self, piece: &Piece<'_>) -> Option<()> {
        // A longer chain of references could not be followed to its end.
        if self.graph[self.graph.find(&piece.schema)?].chain > MAX_SPLITS {
            return None;
        }
        self.splits_left = self.splits_left.checked_sub(1)?;
        let schema = self.root.pointer(&piece.schema)?;
        let own_rules = self.fragments.of(without_subschemas(schema))?;
        self.explain(&own_rules, piece);
        self.visit_members(piece, schema)?;
        self.visit_items(piece, schema)?;
        self.visit_in_place(piece, schema)?;
        for keyword in ["anyOf", "oneOf"] {
            self.visit_union(piece, keyword, &schema[keyword])?;
        }
        Some(())
    }

    fn visit_members(&mut self, piece: &Piece<'_>, schema: &Value) -> Option<()> {
        let mut patterns = Vec::new();
        for (pattern, _) in members(&schema["patternProperties"]) {
            let matcher = self.fragments.of(json!({ "pattern": pattern }))?;
            patterns.push((pointer::child("/patternProperties", pattern), matcher));
        }
        let names = match schema.get("propertyNames") {
            Some(names) => Some(self.fragments.of(names.clone())?),
            None => None,
        };
        for (name, member) in members(piece.value) {
            let mut applied = Vec::new();
            let as_value = Value::from(name.as_str());
            if schema["properties"].get(name).is_some() {
                applied.push(pointer::child("/properties", name));
            }
            let matching = patterns
                .iter()
                .filter(|(_, matcher)| matcher.is_valid(&as_value));
            applied.extend(matching.map(|(steps, _)| steps.clone()));
            if applied.is_empty() && schema["additionalProperties"].is_object() {
                applied.push("/additionalProperties".into());
            }
            for steps in applied {
                self.visit(&piece.inside(&steps, name, member))?;
            }
            if names
                .as_ref()
                .is_some_and(|names| !names.is_valid(&as_value))
            {
                let fault =
                    Fault::new("", "has a name that the schema does not allow").hint("rename it");
                self.add(&piece.under("/propertyNames"), fault.of_key(name));
            }
        }
        Some(())
    }

    fn visit_items(&mut self, piece: &Piece<'_>, schema: &Value) -> Option<()> {
        let prefix = items(&schema["prefixItems"]).len();
        for (index, item) in items(piece.value).iter().enumerate() {
            let steps = if index < prefix {
                pointer::child("/prefixItems", index)
            } else {
                "/items".into()
            };
            self.visit(&piece.inside(&steps, &index.to_string(), item))?;
        }
        Some(())
    }

    fn visit_in_place(&mut self, piece: &Piece<'_>, schema: &Value) -> Option<()> {
        if let Some(target) = keywords::referent(schema)
            && self.followed.insert((target.clone(), piece.value))
        {
            self.visit(&Piece {
                schema: target,
                ..piece.under("/$ref")
            })?;
        }
        for index in 0..items(&schema["allOf"]).len() {
            self.visit(&piece.under(&pointer::child("/allOf", index)))?;
        }
        for (name, _) in members(&schema["dependentSchemas"]) {
            if piece.value.get(name).is_some() {
                self.visit(&piece.under(&pointer::child("/dependentSchemas", name)))?;
            }
        }
        if schema.get("if").is_some() {
            let holds = self
                .fragments
                .at(&piece.under("/if").schema)?
                .is_valid(piece.value);
            self.visit(&piece.under(if holds { "/then" } else { "/else" }))?;
        }
        Some(())
    }

    fn visit_union(&mut self, piece: &Piece<'_>, keyword: &str, branches: &Value) -> Option<()> {
        if !branches.is_array()
            || self
                .fragments
                .of(json!({ keyword: branches }))?
                .is_valid(piece.value)
        {
            return Some(());
        }
        let union = piece.under(&pointer::child("", keyword));
        let before = self.list.count();
        if let Some(index) = meant_branch(self.root, items(branches), piece.value) {
            self.visit(&union.under(&pointer::child("", index)))?;
        }
        if self.list.count() == before {
            let how_many = if keyword == "anyOf" {
                "none"
            } else {
                "none, or more than one,"
            };
            let fault = Fault::new("", format!("matches {how_many} of the allowed forms"));
            self.add(&union, fault.hint("use one of them"));
        }
        Some(())
    }

    fn explain(&mut self, validator: &Validator, piece: &Piece<'_>) {
        for fault in self.explainer.faults(
            validator.iter_errors(piece.value),
            &piece.origin,
            FIRST_STEP,
        ) {
            self.list.add(fault);
        }
    }

    /// Gives at least one fault to a piece that is known to fail.
    fn explain_first(
        &mut self,
        validator: &Validator,
        skipped: &'static str,
        node: NodeId,
        piece: &Piece<'_>,
    ) {
        let before = self.list.count();
        if cost::first_error_fits(self.graph, node, piece.value) {
            let error = validator.validate(piece.value).err();
            for fault in self
                .explainer
                .faults(error.into_iter(), &piece.origin, skipped)
            {
                self.list.add(fault);
            }
        }
        if self.list.count() == before {
            let fault = Fault::new(
                "",
                "does not match the schema, and is too large to say where",
            );
            self.add(piece, fault.hint("validate smaller parts of it"));
        }
    }

    fn add(&mut self, piece: &Piece<'_>, fault: Fault) {
        self.list.add(self.explainer.placed(fault, &piece.origin));
    }
}

/// Keeps only the keywords whose number of errors does not grow with the size of the value.
fn without_subschemas(schema: &Value) -> Value {
    let mut kept_keywords = Map::new();
    for (keyword, value) in members(schema) {
        let kept = match (keyword.as_str(), keywords::describe(keyword)) {
            ("$ref" | "$schema" | "$dynamicAnchor", _) => continue,
            ("not" | "contains", _) | (_, Some((Holds::Nothing, _))) => value.clone(),
            ("additionalProperties", _) if *value == false => value.clone(),
            // These still say which members are additional.
            ("properties" | "patternProperties", _) => {
                members(value).map(|(name, _)| (name, true)).collect()
            }
            _ => continue,
        };
        kept_keywords.insert(keyword.clone(), kept);
    }
    Value::Object(kept_keywords)
}

/// Returns the branch that the value's tag selects, or else the only branch that accepts its type.
fn meant_branch(root: &Value, branches: &[Value], value: &Value) -> Option<usize> {
    if value.is_object()
        && let Some((name, tags)) = tag_of(root, branches)
    {
        return tags.iter().position(|tag| value.get(name) == Some(*tag));
    }
    let mut fitting =
        (0..branches.len()).filter(|&index| keywords::takes_type(root, &branches[index], value));
    match (fitting.next(), fitting.next()) {
        (only, None) => only,
        _ => None,
    }
}
