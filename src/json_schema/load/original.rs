//! Validates against subschemas as they are written, each under its own draft.
//! This is an independent check of the lowering. It does rely on the bundler to resolve references.

use std::collections::{BTreeMap, HashMap};

use jsonschema::{Registry, Validator};
use serde_json::{Map, Value, json};

use super::draft::{Draft, written_subschemas};
use super::references::Place;
use super::{Bundle, lower};
use crate::json_schema::keywords::FORMATS;
use crate::json_schema::validate::compile;

pub struct Original {
    validator: Validator,
}

impl Original {
    /// Whether any of the bundle is written in a draft other than 2020-12.
    pub fn is_needed(bundle: &Bundle) -> bool {
        bundle
            .nodes
            .iter()
            .any(|at| bundle.draft_at(at) != Draft::V2020)
    }

    /// Compiles the subschemas at these pointers into the bundle. Returns None if the validator
    /// cannot.
    pub fn new(bundle: &Bundle, subjects: &[&str]) -> Option<Self> {
        let mut resources = Resources {
            bundle,
            numbers: HashMap::new(),
            pending: Vec::new(),
        };
        let mut properties = Map::new();
        for (index, at) in subjects.iter().enumerate() {
            properties.insert(
                index.to_string(),
                json!({ "$ref": resources.address(&bundle.place(at)) }),
            );
        }
        let mut by_draft = BTreeMap::<Draft, Value>::new();
        while let Some(place) = resources.pending.pop() {
            let name = resources.numbers.get(&place)?.to_string();
            let schema = resources.written(&place)?;
            by_draft.entry(bundle.files.draft_at(&place)).or_default()["definitions"][name] =
                schema;
        }
        let registered = by_draft.into_iter().map(|(draft, schema)| {
            (
                address_of(draft),
                validator_draft(draft).create_resource(schema),
            )
        });
        let registry = Registry::new().extend(registered).ok()?.prepare().ok()?;
        // As everywhere else, content is an annotation, and a format is asserted in every draft.
        let mut options = jsonschema::draft202012::options()
            .with_registry(&registry)
            .without_content_media_type_support("application/json");
        for encoding in ["base64", "base64url", "base32", "base32hex", "base16"] {
            options = options.without_content_encoding_support(encoding);
        }
        for format in FORMATS {
            let asserting = compile(&json!({ "format": format })).ok()?;
            options =
                options.with_format(*format, move |text: &str| asserting.is_valid(&text.into()));
        }
        let options = options.should_validate_formats(!bundle.ignores_formats);
        Some(Self {
            validator: options.build(&json!({ "properties": properties })).ok()?,
        })
    }

    /// Whether the document is valid under the subschema that has this index among the subjects.
    pub fn accepts(&self, subject: usize, document: &Value) -> bool {
        self.validator
            .is_valid(&json!({ subject.to_string(): document }))
    }
}

/// Makes each subschema that a reference leads to a definition in one resource for its draft. With
/// a resource for each, the validator would compile a subschema again for every path to it.
struct Resources<'a> {
    bundle: &'a Bundle,
    numbers: HashMap<Place, usize>,
    pending: Vec<Place>,
}

impl Resources<'_> {
    fn address(&mut self, place: &Place) -> String {
        let next = self.numbers.len();
        let number = *self.numbers.entry(place.clone()).or_insert(next);
        if number == next {
            self.pending.push(place.clone());
        }
        format!(
            "{}#/definitions/{number}",
            address_of(self.bundle.files.draft_at(place))
        )
    }

    /// Returns the subschema as it is written, except that ids and definitions are removed and
    /// references are rewritten.
    fn written(&mut self, start: &Place) -> Option<Value> {
        let files = &self.bundle.files;
        let mut schema = files.get(start)?.clone();
        let draft = files.draft_at(start);
        let mut pending = vec![String::new()];
        while let Some(at) = pending.pop() {
            let place = Place {
                file: start.file,
                pointer: format!("{}{at}", start.pointer),
            };
            let node = schema.pointer_mut(&at)?;
            if files.draft_at(&place) != draft {
                *node = json!({ "$ref": self.address(&place) });
                continue;
            }
            if files.files[start.file].has_nullable() {
                lower::spell_out_nullable(node);
            }
            let Value::Object(keywords) = node else {
                continue;
            };
            for keyword in lower::UNNEEDED
                .into_iter()
                .chain(["id", "$defs", "definitions"])
            {
                keywords.shift_remove(keyword);
            }
            let mut dynamic = None;
            for keyword in ["$ref", "$dynamicRef", "$recursiveRef"] {
                let target = self.bundle.links.get(&(place.clone(), keyword));
                match target.map(|target| self.address(target)) {
                    Some(address) if keyword == "$ref" => {
                        keywords.insert(keyword.into(), address.into());
                    }
                    address => {
                        keywords.shift_remove(keyword);
                        dynamic = dynamic.or(address);
                    }
                }
            }
            pending.extend(
                written_subschemas(node, &at)
                    .into_iter()
                    .map(|(inner, _)| inner),
            );
            if let Some(address) = dynamic {
                let branches = node
                    .as_object_mut()?
                    .entry("allOf")
                    .or_insert(json!([]))
                    .as_array_mut()?;
                branches.push(json!({ "$ref": address }));
            }
        }
        Some(schema)
    }
}

fn address_of(draft: Draft) -> String {
    format!("urn:handoff:{draft:?}")
}

fn validator_draft(draft: Draft) -> jsonschema::Draft {
    match draft {
        Draft::V4 => jsonschema::Draft::Draft4,
        Draft::V6 => jsonschema::Draft::Draft6,
        Draft::V7 => jsonschema::Draft::Draft7,
        Draft::V2019 => jsonschema::Draft::Draft201909,
        Draft::V2020 => jsonschema::Draft::Draft202012,
    }
}
