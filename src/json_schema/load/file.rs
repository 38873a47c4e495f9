//! One schema file, with the base URI, the draft and the anchors of each subschema in it.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use jsonschema::{Uri, uri};
use serde_json::Value;

use super::collection::Collection;
use super::draft::{Draft, written_subschemas};
use crate::diagnostic::{Fault, Problem, pointer, text};
use crate::document::{Outline, Source, members};

pub struct SchemaFile {
    pub source: Source,
    /// The file's content, before lowering.
    pub schema: Value,
    pub collection: Option<Collection>,
    /// It is built at the first fault.
    outline: OnceLock<Option<Outline>>,
    /// The base URI of each resource: the root, and each subschema with an `$id`.
    bases: HashMap<String, Uri<String>>,
    /// The draft of each subschema with a `$schema`.
    drafts: HashMap<String, Draft>,
    default_draft: Draft,
    pub anchors: Vec<Anchor>,
    scanned: HashSet<String>,
}

pub struct Anchor {
    /// It is empty for a `$recursiveAnchor`.
    pub name: String,
    pub at: String,
    /// The pointer of the resource within which the name is visible.
    pub resource: String,
    pub is_dynamic: bool,
}

impl SchemaFile {
    /// The file is known as `address` unless its `$id` says otherwise.
    pub fn new(source: Source, schema: Value, address: &Uri<String>, default_draft: Draft) -> Self {
        Self {
            source,
            collection: Collection::of(&schema),
            schema,
            outline: OnceLock::new(),
            bases: HashMap::from([(String::new(), address.clone())]),
            drafts: HashMap::new(),
            default_draft,
            anchors: Vec::new(),
            scanned: HashSet::new(),
        }
    }

    /// Scans everything that is known to be a schema. In a collection, that is only its members.
    pub fn scan_all(&mut self) -> Vec<Fault> {
        let Some(collection) = self.collection else {
            return self.scan("");
        };
        let mut faults = Vec::from_iter(self.note_draft("", "jsonSchemaDialect"));
        for member in collection.members(&self.schema) {
            faults.extend(self.scan(&member.at));
        }
        faults
    }

    /// Records the drafts, ids and anchors at and under a pointer. Returns a fault for each unknown
    /// draft.
    pub fn scan(&mut self, start: &str) -> Vec<Fault> {
        let mut pending = vec![start.to_owned()];
        let mut faults = Vec::new();
        while let Some(at) = pending.pop() {
            let Some(node) = pointer::get(&self.schema, &at).filter(|node| node.is_object()) else {
                continue;
            };
            if !self.scanned.insert(at.clone()) {
                continue;
            }
            pending.extend(written_subschemas(node, &at).into_iter().rev());
            if members(node).any(|(key, _)| key == "id" || key.starts_with('$') && key != "$ref") {
                faults.extend(self.note_draft(&at, "$schema"));
                self.note_names(&at);
            }
        }
        faults
    }

    pub fn draft_at(&self, at: &str) -> Draft {
        self.named_draft_at(at).unwrap_or(self.default_draft)
    }

    /// Returns None if no `$schema` covers the subschema.
    pub fn named_draft_at(&self, at: &str) -> Option<Draft> {
        pointer::ancestors(at).find_map(|at| self.drafts.get(at).copied())
    }

    /// The pointer of the resource that holds a subschema.
    pub fn resource_at<'a>(&self, at: &'a str) -> &'a str {
        pointer::ancestors(at)
            .find(|at| self.bases.contains_key(*at))
            .unwrap_or_default()
    }

    pub fn base_at(&self, at: &str) -> Option<&Uri<String>> {
        self.bases.get(self.resource_at(at))
    }

    /// Each resource's pointer and URI.
    pub fn resources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.bases
            .iter()
            .map(|(at, base)| (at.as_str(), base.as_str()))
    }

    /// Gives a fault of this file its position.
    pub fn problem(&self, mut fault: Fault) -> Problem {
        let outline = self
            .outline
            .get_or_init(|| Outline::new(&self.source.bytes, self.source.syntax));
        fault.position = outline
            .as_ref()
            .map(|outline| outline.position(&fault.pointer));
        Problem::new(&self.source.name, fault)
    }

    fn note_draft(&mut self, at: &str, keyword: &str) -> Option<Fault> {
        let named = pointer::get(&self.schema, at)?.get(keyword)?;
        let uri = named.as_str().unwrap_or_default();
        if let Some(draft) = Draft::named(uri) {
            self.drafts.insert(at.into(), draft);
        } else if !Draft::is_left_open(uri) {
            let fault = Fault::new(
                pointer::child(at, keyword),
                "names no known draft of JSON Schema",
            );
            let hint = "name draft 4, 6, 7, 2019-09 or 2020-12, as in \"http://json-schema.org/draft-07/schema#\"";
            return Some(fault.found(text::value(named)).hint(hint));
        }
        None
    }

    /// Records a subschema's id and anchors. A malformed id is skipped.
    fn note_names(&mut self, at: &str) {
        let node = pointer::get(&self.schema, at).unwrap_or(&Value::Null);
        let draft = self.draft_at(at);
        // The root's id is still the address at which its author published the file.
        if draft.ignores_siblings(node) && !at.is_empty() {
            return;
        }
        let id = node[draft.id_keyword()].as_str().unwrap_or_default();
        let (address, fragment) = id.split_once('#').unwrap_or((id, ""));
        if let Some(outer) = self.base_at(at)
            && let Ok(base) = uri::resolve_against(&outer.borrow(), address)
            && base != *outer
        {
            self.bases.insert(at.into(), base);
        }
        let resource = self.resource_at(at);
        let mut add = |name: &str, is_dynamic| {
            self.anchors.push(Anchor {
                name: name.into(),
                at: at.into(),
                resource: resource.into(),
                is_dynamic,
            });
        };
        if !fragment.is_empty() && !fragment.starts_with('/') {
            add(fragment, false);
        }
        if draft >= Draft::V2019
            && let Some(name) = node["$anchor"].as_str()
        {
            add(name, false);
        }
        if draft == Draft::V2020
            && let Some(name) = node["$dynamicAnchor"].as_str()
        {
            add(name, true);
        }
        if draft == Draft::V2019 && node["$recursiveAnchor"] == true && resource == at {
            add("", true);
        }
    }
}
