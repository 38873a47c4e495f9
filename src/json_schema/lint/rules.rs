//! Finds mistakes in a valid schema: rules that would silently go unenforced, or that nothing could
//! meet.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::annotations;
use super::lists::LabelList;
use crate::diagnostic::{Fault, pointer, text};
use crate::document::{items, members, strings};
use crate::json_schema::keywords::{self, AppliesTo, FORMATS};
use crate::json_schema::load::Bundle;
use crate::json_schema::validate::Checker;

/// Each keyword here does nothing without one of its partners.
const PARTNERS: &[(&str, &[&str])] = &[
    ("then", &["if"]),
    ("else", &["if"]),
    ("if", &["then", "else"]),
    ("minContains", &["contains"]),
    ("maxContains", &["contains"]),
];

const RANGES: &[(&str, &str)] = &[
    ("minimum", "maximum"),
    ("minimum", "exclusiveMaximum"),
    ("exclusiveMinimum", "maximum"),
    ("exclusiveMinimum", "exclusiveMaximum"),
    ("minContains", "maxContains"),
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minProperties", "maxProperties"),
];

/// `all_lists` are the lists of codes and gates in the schema's directory.
pub fn faults(bundle: &Bundle, all_lists: &[LabelList]) -> Vec<Fault> {
    let root = &bundle.schema;
    let mut faults = Vec::from_iter(bundle.undefined());
    for (at, node) in bundle.nodes() {
        for (keyword, value) in members(node) {
            faults.extend(unenforced(
                root,
                node,
                keyword,
                value,
                &pointer::child(at, keyword),
            ));
        }
        let required_at = pointer::child(at, "required");
        for object in applied_together(root, at) {
            faults.extend(forbidden_names(object, &node["required"], &required_at));
        }
        for (name, required) in members(&node["dependentRequired"]) {
            let required_at = pointer::child(&pointer::child(at, "dependentRequired"), name);
            faults.extend(forbidden_names(node, required, &required_at));
        }
        faults.extend(empty_ranges(node, at));
    }
    faults.extend(bundle.foreign_patterns.iter().cloned());
    faults.extend(annotations::faults(bundle, all_lists));
    faults
}

/// Finds lower and upper bounds that no value lies between.
fn empty_ranges(node: &Value, at: &str) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (low, high) in RANGES {
        let (Some(min), Some(max)) = (node[low].as_f64(), node[high].as_f64()) else {
            continue;
        };
        let is_exclusive = low.starts_with("exclusive") || high.starts_with("exclusive");
        if min > max || min == max && is_exclusive {
            let message = format!("leaves no room above `{low}`, so nothing can pass");
            faults.push(Fault::new(pointer::child(at, high), message));
        }
    }
    faults
}

/// Returns a fault if the validator would ignore the keyword, whose pointer is `at`.
fn unenforced(root: &Value, node: &Value, keyword: &str, value: &Value, at: &str) -> Option<Fault> {
    let fault = |why: String, hint: Option<String>| {
        Fault::new(at, format!("would go unenforced: {why}")).suggest(hint)
    };
    let Some((_, scope)) = keywords::describe(keyword) else {
        let hint = text::suggest(keyword, keywords::names());
        // Other tools' annotations are welcome, unless they look like a typo for one of ours.
        if keyword.starts_with("x-") && hint.is_none() {
            return None;
        }
        let hint = hint.unwrap_or_else(|| {
            "remove it, or start its name with `x-` if it is only a note".into()
        });
        return Some(fault(
            "it is not a keyword that draft 2020-12 asserts".into(),
            Some(hint),
        ));
    };
    if let Some(format) = value
        .as_str()
        .filter(|format| keyword == "format" && !FORMATS.contains(format))
    {
        let hint =
            text::suggest(format, FORMATS.iter().copied()).or_else(|| Some("use `pattern`".into()));
        return Some(fault(
            format!("`{}` is not an asserted format", text::brief(format)),
            hint,
        ));
    }
    if let Some((_, partners)) = PARTNERS.iter().find(|(name, _)| *name == keyword)
        && partners.iter().all(|partner| node.get(partner).is_none())
    {
        return Some(fault(
            format!("there is no `{}` beside it", partners.join("` or `")),
            None,
        ));
    }
    let AppliesTo::Only(wanted) = scope else {
        return None;
    };
    let types = types_at(root, at.rsplit_once('/')?.0)?;
    if types
        .iter()
        .any(|&name| name == wanted || (name, wanted) == ("integer", "number"))
    {
        return None;
    }
    let why = format!(
        "it applies to the type {wanted}, and the value here is of type {}",
        types.join(" or ")
    );
    Some(fault(why, Some("use the keyword for that type".into())))
}

/// Returns the subschema at `at`, and the others that always apply to the same value when it does:
/// those that have it under `allOf`, `then` or `else`, and those that any of them refers to.
fn applied_together<'a>(root: &'a Value, at: &str) -> Vec<&'a Value> {
    let mut found = Vec::new();
    let mut next = Some(at);
    while let Some(at) = next {
        if let Some(node) = root.pointer(at) {
            found.extend(keywords::with_referents(root, node));
        }
        next = applying_parent(at);
    }
    found
}

/// Returns the pointer of the subschema that has this one under `allOf`, `then` or `else`.
fn applying_parent(at: &str) -> Option<&str> {
    let (parent, step) = at.rsplit_once('/')?;
    // Under `properties`, `patternProperties` or `$defs`, `then` is only a name.
    let is_name = parent.ends_with("/properties")
        || parent.ends_with("/patternProperties")
        || parent.ends_with("/$defs");
    if matches!(step, "then" | "else") && !is_name {
        Some(parent)
    } else {
        parent.strip_suffix("/allOf")
    }
}

/// Returns the types that a value of the subschema at `at` can have, if the schema says.
fn types_at<'a>(root: &'a Value, at: &str) -> Option<Vec<&'a str>> {
    let type_of = |value| jsonschema::JsonType::from(value).as_str();
    for node in applied_together(root, at) {
        if let Some(types) = node.get("type") {
            return Some(strings(types).collect());
        }
        if let Some(only) = node.get("const") {
            return Some(vec![type_of(only)]);
        }
        if let Some(values) = node.get("enum") {
            let types = BTreeSet::from_iter(items(values).iter().map(type_of));
            return Some(types.into_iter().collect());
        }
    }
    None
}

/// Returns a fault for each required name that the object's schema does not allow.
fn forbidden_names(object: &Value, required: &Value, at: &str) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (index, name) in strings(required).enumerate() {
        if !allows_name(object, name) {
            let known = members(&object["properties"]).map(|(name, _)| name.as_str());
            let hint =
                text::suggest(name, known).unwrap_or_else(|| "add it to `properties`".into());
            let message = format!(
                "requires `{}`, which this closed object forbids",
                text::brief(name)
            );
            faults.push(Fault::new(pointer::child(at, index), message).hint(hint));
        }
    }
    faults
}

fn allows_name(object: &Value, name: &str) -> bool {
    if let Some(property) = object["properties"].get(name) {
        return *property != false;
    }
    // `unevaluatedProperties` also allows the names that these keywords bring in.
    let in_place = ["$ref", "allOf", "anyOf", "oneOf", "if", "dependentSchemas"];
    let is_closed = match object.get("additionalProperties") {
        Some(additional) => *additional == false,
        None => {
            object["unevaluatedProperties"] == false
                && in_place.iter().all(|keyword| object.get(keyword).is_none())
        }
    };
    let matches = |pattern| {
        Checker::new(json!({ "pattern": pattern }))
            .is_ok_and(|checker| checker.accepts(&name.into()))
    };
    !is_closed || members(&object["patternProperties"]).any(|(pattern, _)| matches(pattern))
}
