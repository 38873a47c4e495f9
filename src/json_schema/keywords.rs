//! A table of the keywords of JSON Schema draft 2020-12, and helpers that walk a schema by it.

use serde_json::Value;

use crate::diagnostic::pointer;
use crate::document::{items, members, strings};

/// Whether a keyword's value contains subschemas.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Nothing,
    One,
    /// A list or a map of subschemas, so a pointer to one has an extra step.
    Many,
}

/// Which values a keyword constrains.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AppliesTo {
    /// The keyword is an annotation, or holds definitions.
    Nothing,
    /// Any value. Its subschemas apply to that same value.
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
    (Holds::Nothing, AppliesTo::Nothing, &[
        "$schema", "$id", "$anchor", "$dynamicAnchor", "$comment", "title", "description", "default",
        "examples", "deprecated", "readOnly", "writeOnly",
        "x-code", "x-gate", "x-rule", "x-hint", "x-lists", "x-limits",
    ]),
    (Holds::Many, AppliesTo::Nothing, &["$defs", "definitions"]),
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

/// Annotations of the draft that the built-in schemas do not use.
pub const CONTENT_KEYWORDS: [&str; 3] = ["contentEncoding", "contentMediaType", "contentSchema"];

/// The formats that the validator asserts. It ignores any other.
#[rustfmt::skip]
pub const FORMATS: &[&str] = &[
    "date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "iri", "iri-reference",
    "json-pointer", "regex", "relative-json-pointer", "time", "uri", "uri-reference", "uri-template", "uuid",
];

pub fn names() -> impl Iterator<Item = &'static str> {
    KEYWORDS
        .iter()
        .flat_map(|(_, _, names)| names.iter().copied())
}

/// Looks a keyword up. Returns None if it is not in the table.
pub fn describe(keyword: &str) -> Option<(Holds, AppliesTo)> {
    let row = KEYWORDS
        .iter()
        .find(|(_, _, names)| names.contains(&keyword));
    row.map(|&(holds, applies_to, _)| (holds, applies_to))
}

/// A subschema that one keyword of a schema contains.
pub struct Subschema<'a> {
    pub at: String,
    /// The keyword that holds it.
    pub keyword: &'a str,
    /// Which values that keyword constrains.
    pub applies_to: AppliesTo,
    pub schema: &'a Value,
}

/// Lists the subschemas directly inside `schema`, whose own pointer is `at`.
pub fn subschemas<'a>(schema: &'a Value, at: &str) -> Vec<Subschema<'a>> {
    subschemas_with(schema, at, |_, _| None)
}

/// Like [`subschemas`], for a schema with keywords of other drafts. `other` says what such a
/// keyword holds, given its value.
pub fn subschemas_with<'a>(
    schema: &'a Value,
    at: &str,
    other: fn(&str, &Value) -> Option<Holds>,
) -> Vec<Subschema<'a>> {
    let mut found = Vec::new();
    for (keyword, value) in members(schema) {
        let (holds, applies_to) = describe(keyword).unwrap_or((Holds::Nothing, AppliesTo::Nothing));
        let mut add = |at, schema| {
            found.push(Subschema {
                at,
                keyword,
                applies_to,
                schema,
            })
        };
        match other(keyword, value).unwrap_or(holds) {
            Holds::Nothing => {}
            Holds::One => add(pointer::child(at, keyword), value),
            Holds::Many => {
                let at = pointer::child(at, keyword);
                for (name, schema) in members(value) {
                    add(pointer::child(&at, name), schema);
                }
                for (index, schema) in items(value).iter().enumerate() {
                    add(pointer::child(&at, index), schema);
                }
            }
        }
    }
    found
}

/// Lists `schema` and every subschema in it with their pointers, parents first. References are not
/// followed.
pub fn walk<'a>(schema: &'a Value, at: &str) -> Vec<(String, &'a Value)> {
    let mut found = Vec::new();
    let mut pending = vec![(at.to_owned(), schema)];
    while let Some((at, schema)) = pending.pop() {
        let inner = subschemas(schema, &at).into_iter().rev();
        pending.extend(inner.map(|inner| (inner.at, inner.schema)));
        found.push((at, schema));
    }
    found
}

/// Returns the pointer that the `$ref` of a bundled subschema leads to.
pub fn referent(schema: &Value) -> Option<String> {
    let fragment = schema.get("$ref")?.as_str()?.strip_prefix('#')?;
    Some(
        percent_encoding::percent_decode_str(fragment)
            .decode_utf8_lossy()
            .into_owned(),
    )
}

/// Returns the subschema, followed by each one in its chain of `$ref`s.
pub fn with_referents<'a>(root: &'a Value, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
    // The bound ends a cycle; no real chain comes near it.
    std::iter::successors(Some(schema), |schema| {
        pointer::get(root, &referent(schema)?)
    })
    .take(32)
}

/// Whether the subschema's `type`, if it has one, could accept the value.
pub fn takes_type(root: &Value, schema: &Value, value: &Value) -> bool {
    let actual = jsonschema::JsonType::from(value).as_str();
    let types = with_referents(root, schema).find_map(|node| node.get("type"));
    types.is_none_or(|types| {
        strings(types).any(|name| name == actual || (name, actual) == ("integer", "number"))
    })
}

/// Lists the pointers of the subschemas that `schema` applies to the same value, as `allOf` and
/// `$ref` do.
pub fn applied_in_place(schema: &Value, at: &str) -> Vec<String> {
    let inner = subschemas(schema, at)
        .into_iter()
        .filter(|inner| inner.applies_to == AppliesTo::Any);
    inner
        .map(|inner| inner.at)
        .chain(referent(schema))
        .collect()
}

/// Whether a keyword of draft 2020-12 can make a value invalid.
pub fn constrains(keyword: &str) -> bool {
    describe(keyword).is_some_and(|(_, applies_to)| applies_to != AppliesTo::Nothing)
}

/// Finds the field that tells the branches of a union apart. Returns its name and its value in each
/// branch.
pub fn tag_of<'a>(root: &'a Value, branches: &'a [Value]) -> Option<(&'a str, Vec<&'a Value>)> {
    for (name, _) in properties_of(root, branches.first()?) {
        let constants = branches
            .iter()
            .map(|branch| constant_property(root, branch, name));
        let Some(values) = constants.collect::<Option<Vec<_>>>() else {
            continue;
        };
        if values.len() == 1 || values.iter().any(|value| *value != values[0]) {
            return Some((name, values));
        }
    }
    None
}

/// Lists the `properties` of a subschema and of those that it refers to.
pub fn properties_of<'a>(
    root: &'a Value,
    schema: &'a Value,
) -> impl Iterator<Item = (&'a String, &'a Value)> {
    with_referents(root, schema).flat_map(|node| members(&node["properties"]))
}

/// Returns the one value that a subschema allows for a property, if it allows only one.
pub fn constant_property<'a>(
    root: &'a Value,
    schema: &'a Value,
    wanted: &str,
) -> Option<&'a Value> {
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
