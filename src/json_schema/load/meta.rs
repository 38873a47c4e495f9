//! Checks that a value is a schema at all.

use std::collections::HashSet;

use jsonschema::{Uri, uri};
use serde_json::Value;

use super::collection::Collection;
use super::draft::Draft;
use super::file::SchemaFile;
use super::limits::COLLECTION;
use crate::diagnostic::{Fault, pointer, text};
use crate::document::{Source, members, strings, without_bom};
use crate::json_schema::keywords::{self, CONTENT_KEYWORDS, Holds};
use crate::json_schema::pattern::shown;
use crate::json_schema::validate::{ErrorOrigin, Explainer, FaultList};

const DRAFT: &str = "https://json-schema.org/draft/2020-12/schema";

/// Returns the meta-schema with this address. The validator includes those of all drafts.
pub fn built_in(address: &Uri<String>) -> Option<Value> {
    if address.authority()?.as_str() != "json-schema.org" {
        return None;
    }
    let resolver = referencing::SPECIFICATIONS.resolver(address.clone());
    Some(resolver.lookup("").ok()?.contents().clone())
}

/// Returns a fault for the first `$schema` that names a draft other than 2020-12.
pub fn other_draft(schema: &Value, at: &str) -> Option<Fault> {
    for (at, node) in keywords::walk(schema, at) {
        let Some(draft) = node.get("$schema") else {
            continue;
        };
        if draft.as_str().map(|uri| uri.trim_end_matches('#')) != Some(DRAFT) {
            let fault = Fault::new(format!("{at}/$schema"), "must name draft 2020-12");
            return Some(
                fault
                    .found(text::value(draft))
                    .hint(format!("migrate the schema, then write \"{DRAFT}\"")),
            );
        }
    }
    None
}

/// Checks a file that the build reads. `earlier` are the files that are already in its bundle.
pub fn faults_of_built_in(file: &SchemaFile, earlier: &[SchemaFile]) -> Vec<Fault> {
    if let Some(fault) = other_draft(&file.schema, "") {
        return vec![fault];
    }
    let nodes = keywords::walk(&file.schema, "");
    let mut faults = faults(&file.schema, "");
    let mut ids = HashSet::<String>::from_iter(
        earlier
            .iter()
            .flat_map(SchemaFile::resources)
            .map(|(_, id)| id.into()),
    );
    let mut anchors = HashSet::new();
    for (at, node) in &nodes {
        let Some(base) = file.base_at(at) else {
            continue;
        };
        let id = node["$id"].as_str();
        if id.is_some_and(|id| {
            uri::resolve_against(&base.borrow(), id.trim_end_matches('#')).is_err()
        }) {
            faults.push(Fault::new(format!("{at}/$id"), "is not a URI"));
            continue;
        }
        let names = HashSet::<&str>::from_iter(
            ["$anchor", "$dynamicAnchor"]
                .into_iter()
                .filter_map(|keyword| node[keyword].as_str()),
        );
        let repeats_id = (id.is_some() || at.is_empty()) && !ids.insert(base.to_string());
        let repeats_anchor = names
            .into_iter()
            .any(|name| !anchors.insert((base.as_str(), name)));
        if repeats_id || repeats_anchor {
            faults.push(Fault::new(
                at,
                "has the same `$id` or anchor as another schema",
            ));
        }
    }
    faults
}

/// Checks that the value is a valid draft 2020-12 schema. `at` is its pointer.
pub fn faults(schema: &Value, at: &str) -> Vec<Fault> {
    let mut list = FaultList::default();
    if !jsonschema::draft202012::meta::validator().is_valid(schema) {
        add_malformed(schema, at, &mut list);
    }
    for (at, node) in keywords::walk(schema, at) {
        let named = members(&node["patternProperties"]).map(|(pattern, _)| {
            (
                pointer::child(&format!("{at}/patternProperties"), pattern),
                pattern.as_str(),
            )
        });
        let pattern = node["pattern"]
            .as_str()
            .map(|pattern| (format!("{at}/pattern"), pattern));
        for (at, pattern) in named.chain(pattern) {
            if jsonschema_regex::to_rust_regex(pattern).is_err() {
                let fault = Fault::new(at, "is not a regular expression that the validator takes");
                list.add(fault.found(text::value(&shown(pattern).into())));
            }
        }
    }
    list.finish(true)
}

/// Validates one subschema at a time against the meta-schema, which keeps the errors few and their
/// pointers short.
fn add_malformed(schema: &Value, at: &str, list: &mut FaultList) {
    let meta = jsonschema::draft202012::meta::validator();
    let mut explainer = Explainer::new(&Value::Null);
    let mut pending = vec![(at.to_owned(), schema.clone())];
    while let Some((at, mut node)) = pending.pop() {
        pending.extend(take_subschemas(&mut node, &at).into_iter().rev());
        for fault in explainer.faults(
            meta.iter_errors(&node),
            &ErrorOrigin {
                route: String::new(),
                at,
            },
            "",
        ) {
            list.add(fault);
        }
    }
    if list.count() == 0 {
        list.add(Fault::new(at, "is not a valid schema"));
    }
}

/// Takes out the subschemas directly in a schema, each with its pointer, and leaves `true` in their
/// places.
fn take_subschemas(schema: &mut Value, at: &str) -> Vec<(String, Value)> {
    // The meta-schema knows these two, and the table of keywords does not.
    let mut found = keywords::subschemas_with(schema, "", |keyword, _| match keyword {
        "contentSchema" => Some(Holds::One),
        "dependencies" => Some(Holds::Many),
        _ => None,
    });
    // A dependency may be a list of names.
    found.retain(|inner| !(inner.schema.is_array() && inner.at.starts_with("/dependencies/")));
    let places = Vec::from_iter(found.into_iter().map(|inner| inner.at));
    let take = |place: String| {
        let inner = std::mem::replace(schema.pointer_mut(&place)?, true.into());
        Some((format!("{at}{place}"), inner))
    };
    places.into_iter().filter_map(take).collect()
}

/// Whether a file whose name says nothing is meant as a schema or a collection, valid or not.
pub fn looks_like_a_schema(source: &Source) -> bool {
    let source = source.clone().with_syntax_of_text();
    let Ok(document) = source.parse(COLLECTION) else {
        let text = without_bom(&source.bytes).trim_ascii_start();
        return text.starts_with(b"{") && source.mentions("\"$schema\"");
    };
    // Other formats have a `type` too, as Avro has `record`.
    let has_rules = || {
        members(&document)
            .any(|(key, _)| key == "$defs" || key == "definitions" || keywords::constrains(key))
    };
    let has_known_type =
        || strings(&document["type"]).all(|name| name.parse::<jsonschema::JsonType>().is_ok());
    let names_draft = document["$schema"]
        .as_str()
        .is_some_and(|uri| Draft::named(uri).is_some() || Draft::is_left_open(uri));
    names_draft || Collection::of(&document).is_some() || has_rules() && has_known_type()
}

/// Returns a fault for a file that is a valid schema only because unknown keys are ignored, such as
/// a data file or an OpenAPI document. It would accept everything.
pub fn no_schema(schema: &Value) -> Option<Fault> {
    // Any document may have these.
    const PROSE: [&str; 6] = [
        "title",
        "description",
        "default",
        "examples",
        "deprecated",
        "$comment",
    ];
    const API_VERSIONS: [&str; 3] = ["openapi", "swagger", "asyncapi"];

    if let Some(key) = API_VERSIONS.into_iter().find(|key| schema[key].is_string()) {
        let fault = Fault::new(
            "",
            format!("is an API description (it has `{key}`), not a JSON Schema"),
        );
        return Some(fault.hint(
            "name one of its schemas, as in FILE#/components/schemas/NAME, or refer to one with \
             `$ref`",
        ));
    }
    if let Some(collection) = Collection::of(schema) {
        let place = collection.place_of_members();
        let fault = Fault::new("", "holds schemas, and is not one itself");
        return Some(fault.hint(format!("name one of them, as in FILE#{place}")));
    }
    if schema.get("contract_version").is_some() && schema.get("$schema").is_none() {
        let fault = Fault::new("", "is a contract, not a JSON Schema");
        return Some(fault.hint("name a JSON Schema"));
    }
    let is_keyword = |key: &str| {
        keywords::describe(key).is_some()
            || CONTENT_KEYWORDS.contains(&key)
            || matches!(
                key,
                "dependencies" | "additionalItems" | "$recursiveRef" | "$vocabulary"
            )
    };
    // In a data file, `format` is `csv` or the like.
    let is_other_format = schema["format"]
        .as_str()
        .is_some_and(|name| !keywords::FORMATS.contains(&name));
    let is_prose = |key: &str| PROSE.contains(&key) || key == "format" && is_other_format;
    let keys = || members(schema).map(|(key, _)| key.as_str());
    if keys().any(|key| is_keyword(key) && !is_prose(key)) {
        return None;
    }
    // Beside a title or a description, an `x-` key is one more note.
    let has_prose = keys().any(is_keyword);
    let is_note = |key: &str| is_keyword(key) || has_prose && key.starts_with("x-");
    let unknown = keys().find(|key| !is_note(key))?;
    let message = "has content but no schema keyword, so it would accept every document";
    let hint = text::suggest(unknown, keywords::names());
    let hint =
        hint.unwrap_or_else(|| "name a JSON Schema; if this is one, give it `$schema`".into());
    Some(
        Fault::new("", message)
            .found(format!("the key {}", text::value(&unknown.into())))
            .hint(hint),
    )
}
