//! The keywords of draft 2020-12, and the walk over the subschemas that they hold.

use serde_json::Value;

use crate::json::{items, members, pointer, strings};

/// How a keyword holds subschemas.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Nothing,
    One,
    /// A list or a map of them, so that a pointer takes one more step.
    Many,
}

/// What a keyword is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AppliesTo {
    /// It constrains nothing.
    Note,
    /// Any value.
    Any,
    /// Values of this JSON type only. Its subschemas apply to what is inside them.
    Only(&'static str),
}

const NUMBER: AppliesTo = AppliesTo::Only("number");
const STRING: AppliesTo = AppliesTo::Only("string");
const ARRAY: AppliesTo = AppliesTo::Only("array");
const OBJECT: AppliesTo = AppliesTo::Only("object");

#[rustfmt::skip]
const KEYWORDS: &[(Holds, AppliesTo, &[&str])] = &[
    (Holds::Nothing, AppliesTo::Note, &[
        "$schema", "$id", "$anchor", "$dynamicAnchor", "$comment", "title", "description", "default",
        "examples", "deprecated", "readOnly", "writeOnly",
        "x-code", "x-gate", "x-rule", "x-hint", "x-lists", "x-limits",
    ]),
    (Holds::Many, AppliesTo::Note, &["$defs", "definitions"]),
    (Holds::Nothing, AppliesTo::Any, &["$ref", "$dynamicRef", "type", "enum", "const"]),
    (Holds::One, AppliesTo::Any, &["not", "if", "then", "else"]),
    (Holds::Many, AppliesTo::Any, &["allOf", "anyOf", "oneOf", "dependentSchemas"]),
    (Holds::Nothing, NUMBER, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]),
    (Holds::Nothing, STRING, &["minLength", "maxLength", "pattern", "format"]),
    (Holds::Nothing, ARRAY, &["minItems", "maxItems", "uniqueItems", "minContains", "maxContains"]),
    (Holds::One, ARRAY, &["items", "contains", "unevaluatedItems"]),
    (Holds::Many, ARRAY, &["prefixItems"]),
    (Holds::Nothing, OBJECT, &["required", "dependentRequired", "minProperties", "maxProperties"]),
    (Holds::One, OBJECT, &["additionalProperties", "propertyNames", "unevaluatedProperties"]),
    (Holds::Many, OBJECT, &["properties", "patternProperties"]),
];

/// Notes of the draft that our own schemas have no use for.
pub const CONTENT_KEYWORDS: [&str; 3] = ["contentEncoding", "contentMediaType", "contentSchema"];

/// The formats that the validator asserts. It ignores any other.
#[rustfmt::skip]
pub const FORMATS: &[&str] = &[
    "date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "iri", "iri-reference",
    "json-pointer", "regex", "relative-json-pointer", "time", "uri", "uri-reference", "uri-template", "uuid",
];

pub fn names() -> impl Iterator<Item = &'static str> {
    KEYWORDS.iter().flat_map(|(_, _, names)| names.iter().copied())
}

pub fn describe(keyword: &str) -> Option<(Holds, AppliesTo)> {
    let row = KEYWORDS.iter().find(|(_, _, names)| names.contains(&keyword));
    row.map(|&(holds, scope, _)| (holds, scope))
}

/// The subschemas directly in the schema at `at`: pointer, scope of the keyword, subschema.
pub fn subschemas<'a>(schema: &'a Value, at: &str) -> Vec<(String, AppliesTo, &'a Value)> {
    let mut found = Vec::new();
    for (keyword, value) in members(schema) {
        match describe(keyword) {
            Some((Holds::One, scope)) => found.push((pointer::child(at, keyword), scope, value)),
            Some((Holds::Many, scope)) => {
                let at = pointer::child(at, keyword);
                let named = members(value).map(|(name, sub)| (pointer::child(&at, name), scope, sub));
                let listed = items(value).iter().enumerate();
                found.extend(named.chain(listed.map(|(n, sub)| (pointer::child(&at, n), scope, sub))));
            }
            Some((Holds::Nothing, _)) | None => {}
        }
    }
    found
}

/// The schema at `at` and every subschema in it, parents first. References are not followed.
pub fn walk<'a>(schema: &'a Value, at: &str) -> Vec<(String, &'a Value)> {
    let mut found = Vec::new();
    let mut pending = vec![(at.to_owned(), schema)];
    while let Some((at, schema)) = pending.pop() {
        let inner = subschemas(schema, &at).into_iter().rev();
        pending.extend(inner.map(|(at, _, schema)| (at, schema)));
        found.push((at, schema));
    }
    found
}

/// Where a subschema of a bundle refers to, as a pointer.
pub fn referent(schema: &Value) -> Option<String> {
    let fragment = schema.get("$ref")?.as_str()?.strip_prefix('#')?;
    Some(percent_encoding::percent_decode_str(fragment).decode_utf8_lossy().into_owned())
}

/// The subschema, then each one that its chain of `$ref`s leads to.
pub fn with_referents<'a>(root: &'a Value, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
    // The bound ends a cycle; no real chain comes near it.
    std::iter::successors(Some(schema), |schema| pointer::get(root, &referent(schema)?)).take(32)
}

/// Whether the `type` of a subschema, if it has one, may take the value.
pub fn takes_type(root: &Value, schema: &Value, value: &Value) -> bool {
    let actual = jsonschema::JsonType::from(value).as_str();
    let types = with_referents(root, schema).find_map(|node| node.get("type"));
    types.is_none_or(|types| {
        strings(types).any(|name| name == actual || (name, actual) == ("integer", "number"))
    })
}

/// The pointers of the subschemas that the one at `at` applies to the very same value.
pub fn applied_in_place(schema: &Value, at: &str) -> Vec<String> {
    let inner = subschemas(schema, at).into_iter().filter(|(_, scope, _)| *scope == AppliesTo::Any);
    inner.map(|(at, ..)| at).chain(referent(schema)).collect()
}

/// Whether a keyword of draft 2020-12 can make a value invalid.
pub fn constrains(keyword: &str) -> bool {
    describe(keyword).is_some_and(|(_, scope)| scope != AppliesTo::Note)
}

/// Finds the field that tells the branches of a union apart. Returns its name and its value in each branch.
pub fn tag_of<'a>(root: &'a Value, branches: &'a [Value]) -> Option<(&'a str, Vec<&'a Value>)> {
    for (name, _) in properties_of(root, branches.first()?) {
        let constants = branches.iter().map(|branch| constant_property(root, branch, name));
        let Some(values) = constants.collect::<Option<Vec<_>>>() else { continue };
        if values.len() == 1 || values.iter().any(|value| *value != values[0]) {
            return Some((name, values));
        }
    }
    None
}

/// Lists the `properties` of a subschema and of those that it refers to.
fn properties_of<'a>(root: &'a Value, schema: &'a Value) -> impl Iterator<Item = (&'a String, &'a Value)> {
    with_referents(root, schema).flat_map(|node| members(&node["properties"]))
}

/// Returns the one value that a subschema allows for a property, if it allows only one.
fn constant_property<'a>(root: &'a Value, schema: &'a Value, wanted: &str) -> Option<&'a Value> {
    for (_, property) in properties_of(root, schema).filter(|(name, _)| *name == wanted) {
        for node in with_referents(root, property) {
            if let [only] = items(&node["enum"]) {
                return Some(only);
            }
            if let Some(constant) = node.get("const") {
                return Some(constant);
            }
        }
    }
    None
}
