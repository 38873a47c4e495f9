//! Random schemas, edits and documents, over so few names and values that the documents meet the
//! schemas.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::document::{items, members};
use crate::json_schema::load::{Draft, written_subschemas};

const NAMES: [&str; 4] = ["a", "b", "ab", ""];

fn pick(random: &mut Rng, list: Value) -> Value {
    random.choice(items(&list)).unwrap().clone()
}

pub fn document(random: &mut Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 3 } else { 7 }) {
        0 => pick(
            random,
            json!([
                null,
                true,
                false,
                "2026-01-31",
                "2026-02-31",
                "1.2.3.4",
                "2026-01-31T00:00:00Z"
            ]),
        ),
        1 => pick(
            random,
            json!([0, 1, 2, 3, 4, 6, -1, 0.5, 1.5, 2.25, -0.5, 12]),
        ),
        2 => (0..random.u8(..4))
            .map(|_| {
                random
                    .choice(['a', 'a', 'b', 'b', '1', ' ', '\n', 'é'])
                    .unwrap()
            })
            .collect::<String>()
            .into(),
        3 | 4 => (0..random.u8(..4))
            .map(|_| document(random, depth - 1))
            .collect(),
        _ => (0..random.u8(..4))
            .map(|_| {
                (
                    random.choice(["a", "b", "ab", "", "c"]).unwrap(),
                    document(random, depth - 1),
                )
            })
            .collect(),
    }
}

/// Sets one keyword. Only `inside` a field or an item may a subschema refer to the root.
fn add_keyword(node: &mut Value, random: &mut Rng, depth: u8, inside: bool) {
    let patterns = json!([
        "^a",
        "b$",
        "^[ab]*$",
        "^(ab)+$",
        "^.?$",
        "\\s",
        "\\W",
        "^(?!a).",
        "^(?=.*b)a",
        "a\\b",
        "^$",
        "a.?(?<!b)$",
        "^((?!ab).)*$",
        "^(?:(?!b|1)[^a])+$",
        "(.)\\1"
    ]);
    let name = random.choice(NAMES).unwrap();
    let pattern = pick(random, patterns);
    let words = if depth == 0 { 0..12 } else { 0..25 };
    let sub = |random: &mut Rng, inside| schema(random, depth.saturating_sub(1), inside);
    let (keywords, value) = match random.u8(words) {
        0 | 1 => (
            "type",
            pick(
                random,
                json!([
                    "null",
                    "boolean",
                    "integer",
                    "number",
                    "string",
                    "array",
                    "object",
                    ["string", "integer"]
                ]),
            ),
        ),
        2 => ("const", document(random, 1)),
        3 => (
            "enum",
            json!([
                document(random, 0),
                document(random, 1),
                document(random, 0)
            ]),
        ),
        4 => (
            "minimum maximum exclusiveMinimum exclusiveMaximum",
            pick(random, json!([0, 1, 1.5, 3])),
        ),
        5 => ("multipleOf", pick(random, json!([0.5, 1, 2, 3]))),
        6 | 7 => (
            "minLength maxLength minItems maxItems minProperties maxProperties minContains \
             maxContains",
            random.u8(..4).into(),
        ),
        8 => ("pattern", pattern),
        9 if random.bool() => (
            "format",
            pick(random, json!(["date", "date-time", "ipv4", "email"])),
        ),
        9 => ("uniqueItems", true.into()),
        10 => ("required", json!([name])),
        11 => ("dependentRequired", json!({ name: [random.choice(NAMES)] })),
        12 | 13 => ("not if if then else", sub(random, inside)),
        14 | 15 => (
            "allOf anyOf oneOf",
            json!([sub(random, inside), sub(random, inside)]),
        ),
        16 | 17 => (
            "items contains unevaluatedItems additionalProperties propertyNames \
             unevaluatedProperties",
            sub(random, true),
        ),
        18 => (
            "prefixItems",
            (0..random.u8(1..3)).map(|_| sub(random, true)).collect(),
        ),
        19 => (
            "properties",
            json!({ name: sub(random, true), "a": sub(random, true) }),
        ),
        20 => (
            "patternProperties",
            json!({ pattern.as_str().unwrap(): sub(random, true) }),
        ),
        21 => (
            "items",
            (0..random.u8(1..3)).map(|_| sub(random, true)).collect(),
        ),
        22 => ("additionalItems", sub(random, true)),
        23 if random.bool() => ("dependencies", json!({ name: [random.choice(NAMES)] })),
        23 => ("dependencies", json!({ name: sub(random, inside) })),
        _ => ("dependentSchemas", json!({ name: sub(random, inside) })),
    };
    node[random.choice(Vec::from_iter(keywords.split(' '))).unwrap()] = value;
}

fn schema(random: &mut Rng, depth: u8, inside: bool) -> Value {
    let mut node = match random.u8(..12) {
        0 | 1 => return random.bool().into(),
        2 if inside => json!({ "$ref": "#" }),
        3 if inside => json!({ "$ref": "#/definitions/shared" }),
        _ => json!({}),
    };
    for _ in 0..random.u8(1..4) {
        add_keyword(&mut node, random, depth, inside);
    }
    node
}

pub fn edit(mut schema: Value, random: &mut Rng) -> Value {
    let at = random.choice(places(&schema)).unwrap();
    match schema.pointer_mut(&at).unwrap() {
        Value::Bool(truth) => *truth = !*truth,
        Value::Object(node) if !node.is_empty() && random.bool() => {
            let keyword = random.choice(node.keys()).unwrap().clone();
            node.shift_remove(&keyword);
        }
        node => add_keyword(node, random, 1, false),
    }
    schema
}

/// The pointer of each subschema.
fn places(schema: &Value) -> Vec<String> {
    let mut found = Vec::new();
    let mut pending = vec![String::new()];
    while let Some(at) = pending.pop() {
        let node = schema.pointer(&at).unwrap();
        if !node.is_array() {
            pending.extend(written_subschemas(node, &at));
            found.push(at);
        }
    }
    found
}

/// A schema with a definition, and with keywords of all drafts.
pub fn root(random: &mut Rng) -> Value {
    let mut root = json!({ "definitions": { "shared": schema(random, 1, false) } });
    for _ in 0..random.u8(1..4) {
        add_keyword(&mut root, random, 3, false);
    }
    root
}

/// The schema with the draft's `$schema`. Only what the draft would refuse is respelt, so that what
/// it ignores is still there.
pub fn in_draft(mut schema: Value, draft: Draft) -> Value {
    if schema["definitions"].get("shared").is_none() {
        schema["definitions"] = json!({ "shared": {} });
    }
    for at in places(&schema).into_iter().rev() {
        let node = schema.pointer_mut(&at).unwrap();
        if draft == Draft::V4 {
            respell_for_draft_4(node, &at);
        }
        if draft == Draft::V2020 && node["items"].is_array() {
            node["prefixItems"] = node.as_object_mut().unwrap().shift_remove("items").unwrap();
        }
        // At the root, either is the same as a `$ref`.
        if node["$ref"] == "#"
            && members(node).count() == 2
            && let Some(keyword) = draft.dynamic_keyword()
        {
            node[keyword] = node.as_object_mut().unwrap().shift_remove("$ref").unwrap();
        }
    }
    schema["$schema"] = match draft {
        Draft::V4 => "http://json-schema.org/draft-04/schema#",
        Draft::V6 => "http://json-schema.org/draft-06/schema#",
        Draft::V7 => "http://json-schema.org/draft-07/schema#",
        Draft::V2019 => "https://json-schema.org/draft/2019-09/schema",
        Draft::V2020 => "https://json-schema.org/draft/2020-12/schema",
    }
    .into();
    schema
}

fn respell_for_draft_4(node: &mut Value, at: &str) {
    match node {
        Value::Bool(_)
            if at.ends_with("/additionalProperties") || at.ends_with("/additionalItems") => {}
        Value::Bool(true) => *node = json!({}),
        Value::Bool(false) => *node = json!({ "not": {} }),
        _ => {
            for (flag, bound) in [
                ("exclusiveMinimum", "minimum"),
                ("exclusiveMaximum", "maximum"),
            ] {
                if let Some(limit) = node.get(flag).cloned() {
                    node[flag] = (limit != 3).into();
                    node[bound] = limit;
                }
            }
            if let Some(Value::Array(values)) = node.get_mut("enum") {
                let mut seen = std::collections::HashSet::new();
                values.retain(|value| seen.insert(value.clone()));
            }
        }
    }
}
