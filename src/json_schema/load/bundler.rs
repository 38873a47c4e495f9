//! Makes a [`Bundle`]. Each subschema that can be reached is rewritten as draft 2020-12
//! ("lowered"), and each reference becomes a pointer into the bundle ("linked").

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

use super::catalog::Catalog;
use super::collection::{Collection, Member};
use super::draft::Draft;
use super::dynamic::DynamicTargets;
use super::limits::{MAX_BAD_REFERENCES, MAX_COLLECTION_SUBSCHEMAS, MAX_SUBSCHEMAS};
use super::references::{Access, Place, SchemaFiles};
use super::{Bundle, lower, meta};
use crate::diagnostic::{Error, ErrorKind, Fault, Problem, pointer};
use crate::document::{Disk, Source, Store};
use crate::json_schema::keywords;

const FRAGMENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'$')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// How to read a user's schema.
#[derive(Clone, Copy, Debug, Default)]
pub struct SchemaOptions {
    /// The draft of a file that has no `$schema`.
    pub draft: Option<Draft>,
    /// Whether `format` is only an annotation.
    pub ignores_formats: bool,
    /// Whether a whole [`Collection`] becomes a schema that has its members as definitions.
    pub opens_collections: bool,
}

/// Returns the value of a `$ref` that leads to a pointer in the same document.
pub fn reference_to(at: &str) -> String {
    format!("#{}", utf8_percent_encode(at, FRAGMENT))
}

impl Bundle {
    /// Bundles a schema for the build, which accepts only valid draft 2020-12.
    pub fn built_in(source: Source) -> Result<Self, Error> {
        gather(source, "", Access::BuiltIn, SchemaOptions::default())
    }

    /// Bundles the subschema at a pointer in a user's file, of any draft.
    pub fn new(source: Source, at: &str, options: SchemaOptions) -> Result<Self, Error> {
        Self::in_store(source, at, options, &Disk)
    }

    /// Like [`Self::new`], but the files that it refers to come from the store.
    pub fn in_store(
        source: Source,
        at: &str,
        options: SchemaOptions,
        store: &dyn Store,
    ) -> Result<Self, Error> {
        let catalog = Catalog::around(store, &source.name);
        Self::in_catalog(source, at, options, &catalog)
    }

    /// Like [`Self::in_store`], with a catalog that several schemas share.
    pub fn in_catalog(
        source: Source,
        at: &str,
        options: SchemaOptions,
        catalog: &Catalog<'_>,
    ) -> Result<Self, Error> {
        gather(source, at, Access::Local(catalog), options)
    }

    /// Bundles a user's schema without reading any other file.
    pub fn self_contained(source: Source, options: SchemaOptions) -> Result<Self, Error> {
        gather(source, "", Access::OneFile, options)
    }

    /// Replaces the root, which is the whole collection, with its members as definitions.
    fn open(&mut self, collection: Collection) -> Result<(), Problem> {
        let file = &self.files.files[0];
        let mut definitions = Map::new();
        for Member { name, at } in collection.members(&file.schema) {
            let schema = pointer::get(&file.schema, &at).cloned().unwrap_or_default();
            self.moves
                .insert(pointer::child("/$defs", &name), Place::new(0, &at));
            if definitions.insert(name, schema).is_some() {
                let fault = Fault::new(at, "is of a version whose name an earlier one has");
                return Err(file.problem(fault));
            }
        }
        self.schema = Arc::new(Value::from_iter([("$defs", definitions)]));
        self.collection = Some(collection);
        Ok(())
    }
}

fn gather(
    source: Source,
    at: &str,
    access: Access<'_>,
    options: SchemaOptions,
) -> Result<Bundle, Error> {
    let mut files = SchemaFiles::new(source, access, options.draft)?;
    let entry = files.select(at)?;
    let collection = files.files[0].collection;
    let mut bundle = Bundle::unlinked(files, entry);
    match collection {
        Some(collection) if at.is_empty() && options.opens_collections => {
            bundle.open(collection)?
        }
        _ => bundle.schema = bundle.written("").cloned().unwrap_or_default().into(),
    }
    let mut bundler = Bundler {
        bundle,
        access,
        ignores_formats: options.ignores_formats,
        placed: HashMap::new(),
        subschemas: 0,
        unlinked: Vec::new(),
        dynamic_paths: None,
    };
    bundler.unpack("")?;
    while let Some(nodes) = bundler.unlinked.pop() {
        bundler.link_all(nodes)?;
    }
    Ok(bundler.bundle)
}

struct Bundler<'a> {
    bundle: Bundle,
    access: Access<'a>,
    ignores_formats: bool,
    /// Where each subschema of the files stands in the bundle.
    placed: HashMap<Place, String>,
    subschemas: usize,
    /// The subschemas whose references are still to be linked, in one group for the root and one
    /// for each copy.
    unlinked: Vec<Vec<String>>,
    /// Found at the first dynamic reference.
    dynamic_paths: Option<DynamicTargets>,
}

impl Bundler<'_> {
    fn is_built_in(&self) -> bool {
        matches!(self.access, Access::BuiltIn)
    }

    /// Lowers and checks the subschemas at and under a pointer, which are still as they were
    /// written.
    fn unpack(&mut self, start: &str) -> Result<(), Error> {
        let mut pending = vec![start.to_owned()];
        let mut nodes = Vec::new();
        let mut faults = Vec::new();
        let limit = match self.bundle.collection {
            Some(_) => MAX_COLLECTION_SUBSCHEMAS,
            None => MAX_SUBSCHEMAS,
        };
        while let Some(at) = pending.pop() {
            self.subschemas += 1;
            if self.subschemas > limit {
                let message = format!("has more than the limit of {limit} subschemas");
                let problem = Problem::with(self.bundle.file(), message).hint("split it");
                return Err(problem.kind(ErrorKind::LimitExceeded).into());
            }
            let place = self.bundle.place(&at);
            if !self.is_built_in() {
                faults.extend(self.lower(&at, &place));
            }
            self.bundle.respell_patterns(&at, &place);
            let node = self.bundle.node(&at);
            pending.extend(
                keywords::subschemas(node, &at)
                    .into_iter()
                    .rev()
                    .map(|inner| inner.at),
            );
            // A disputed keyword can be taken out of the bundle, so no reference may lead into one.
            if !pointer::ancestors(&at).any(|above| self.bundle.disputed.contains(above)) {
                self.placed.entry(place).or_insert_with(|| at.clone());
            }
            nodes.push(at);
        }
        let schema = self.bundle.node(start);
        if self.is_built_in() {
            faults.extend(meta::other_draft(schema, start));
        }
        faults.extend(
            meta::faults(schema, start)
                .into_iter()
                .map(|fault| self.with_draft_hint(fault)),
        );
        if self.bundle.collection.is_some() && !faults.is_empty() {
            self.set_aside(faults, &nodes);
            // More are left if there were too many to list.
            faults = meta::faults(self.bundle.node(start), start);
        }
        Error::if_any(self.bundle.problems(faults))?;
        self.unlinked.push(nodes);
        Ok(())
    }

    fn set_aside(&mut self, faults: Vec<Fault>, nodes: &[String]) {
        let nodes = HashSet::from_iter(nodes.iter().map(String::as_str));
        let mut gone = HashSet::new();
        for fault in faults.into_iter().filter(|fault| fault.unlisted.is_none()) {
            let at = fault.pointer.clone();
            gone.insert(
                self.bundle
                    .set_aside(&at, self.bundle.problem(fault), &nodes),
            );
        }
        self.placed.retain(|_, at| {
            pointer::ancestors(at)
                .skip(1)
                .all(|above| !gone.contains(above))
        });
    }

    fn lower(&mut self, at: &str, place: &Place) -> Vec<Fault> {
        let draft = self.bundle.files.draft_at(place);
        let Some(node) = Arc::make_mut(&mut self.bundle.schema).pointer_mut(at) else {
            return Vec::new();
        };
        if self.ignores_formats
            && let Value::Object(node) = node
        {
            node.shift_remove("format");
        }
        // The files that an OpenAPI description refers to are in its dialect.
        let dialect = self.bundle.files.files[place.file].collection;
        let dialect = dialect.or(self.bundle.files.files[0].collection);
        if dialect.is_some_and(Collection::has_nullable) {
            lower::spell_out_nullable(node);
        }
        let lowered = lower::lower(node, draft);
        if self.bundle.collection.is_some() {
            lower::keep_only_rules(node);
        }
        for moved in lowered.moves {
            let written = Place::new(place.file, format!("{}{}", place.pointer, moved.from));
            self.bundle
                .moves
                .insert(format!("{at}{}", moved.to), written);
        }
        for ignored in lowered.ignored {
            self.bundle
                .ignored
                .insert(pointer::child(at, ignored.keyword), ignored.reason);
        }
        self.bundle.disputed.extend(
            lowered
                .disputed
                .into_iter()
                .map(|keyword| pointer::child(at, keyword)),
        );
        lowered
            .faults
            .into_iter()
            .map(|fault| fault.moved_under(at))
            .collect()
    }

    /// Adds a hint if a keyword is malformed in a way that an earlier draft allows.
    fn with_draft_hint(&self, fault: Fault) -> Fault {
        let value = self.bundle.node(&fault.pointer);
        let is_earlier_form = match fault.pointer.rsplit('/').next() {
            Some("items") => value.is_array(),
            Some("exclusiveMinimum" | "exclusiveMaximum") => value.is_boolean(),
            _ => false,
        };
        if self.is_built_in() || self.bundle.collection.is_some() || !is_earlier_form {
            return fault;
        }
        let draft = self
            .bundle
            .files
            .draft_at(&self.bundle.place(&fault.pointer));
        fault.hint(format!(
            "this is an earlier draft's form, and the file is read as {draft}: name its draft in \
             `$schema`"
        ))
    }

    fn link_all(&mut self, nodes: Vec<String>) -> Result<(), Error> {
        let mut problems = Vec::new();
        for at in nodes {
            match self.link(&at) {
                Ok(()) => {}
                Err(error) if self.can_do_without(&at, &error) => {
                    let holder = HashSet::from([at.as_str()]);
                    if let Some(problem) = error.problems.into_iter().next() {
                        self.bundle
                            .set_aside(&format!("{at}/$ref"), problem, &holder);
                    }
                }
                Err(error) => problems.extend(error.problems),
            }
            self.bundle.nodes.push(at);
            if problems.len() >= MAX_BAD_REFERENCES {
                break;
            }
        }
        // Many references may lead to one missing thing.
        let mut seen = HashSet::new();
        problems.retain(|Problem { fault, .. }| {
            let position = fault.rule.is_some().then_some(fault.position);
            seen.insert((fault.reason(), position))
        });
        Error::if_any(problems)
    }

    /// Whether the rest can be compared without a reference that could not be linked.
    fn can_do_without(&self, at: &str, error: &Error) -> bool {
        self.bundle.collection.is_some()
            && self.bundle.node(at).get("$ref").is_some()
            && error.kind() != ErrorKind::LimitExceeded
            && self.bundle.malformed.len() < MAX_BAD_REFERENCES
    }

    /// Makes the reference of one subschema a pointer into the bundle.
    fn link(&mut self, at: &str) -> Result<(), Error> {
        let place = self.bundle.place(at);
        let dynamic_keyword = if self.is_built_in() {
            None
        } else {
            self.bundle.files.draft_at(&place).dynamic_keyword()
        };
        let Some(Value::Object(node)) = Arc::make_mut(&mut self.bundle.schema).pointer_mut(at)
        else {
            return Ok(());
        };
        node.shift_remove("$id");
        node.shift_remove("$anchor");
        if !at.is_empty() {
            node.shift_remove("$schema");
        }
        let keyword = dynamic_keyword
            .filter(|keyword| node.contains_key(*keyword))
            .unwrap_or("$ref");
        let Some(reference) = node.get(keyword).and_then(Value::as_str).map(str::to_owned) else {
            return Ok(());
        };
        let mut target = self
            .bundle
            .files
            .resolve(self.access, &place, keyword, &reference)?;
        if keyword != "$ref" {
            let entry = self.bundle.place("");
            let paths = self.dynamic_paths.get_or_insert_with(|| {
                DynamicTargets::new(&mut self.bundle.files, self.access, &entry)
            });
            let Some(only) = paths.only_target(&place) else {
                self.bundle.ambiguous.push(pointer::child(at, keyword));
                return Ok(());
            };
            if only.depends_on_root {
                self.bundle
                    .ambiguous_in_definitions
                    .push(pointer::child(at, keyword));
            }
            target = only.place;
        }
        let target_at = self.adopt(&target)?;

        if let Some(Value::Object(node)) = Arc::make_mut(&mut self.bundle.schema).pointer_mut(at) {
            node.insert("$ref".into(), reference_to(&target_at).into());
            if keyword != "$ref" {
                node.shift_remove(keyword);
            }
        }
        Ok(())
    }

    /// Returns the pointer of a subschema in the bundle. If it is not there yet, it is first copied
    /// into `$defs`.
    fn adopt(&mut self, target: &Place) -> Result<String, Error> {
        if let Some(at) = self.placed.get(target) {
            return Ok(at.clone());
        }
        let bundle = &mut self.bundle;
        let stem = pointer::steps(&target.pointer).last().unwrap_or_else(|| {
            let file = bundle.files.files[target.file].source.name.file_prefix();
            file.unwrap_or_default().to_string_lossy().into_owned()
        });
        let mut name = stem.clone();
        for number in 2.. {
            if bundle.schema["$defs"].get(&name).is_none() {
                break;
            }
            name = format!("{stem}{number}");
        }
        let copy = pointer::child("/$defs", &name);
        let schema = bundle.files.get(target).cloned().unwrap_or_default();
        bundle
            .files
            .size
            .add(&schema, 0)
            .map_err(|fault| Problem::new(bundle.file(), *fault))?;
        // The root holds a reference, so it is an object, and its `$defs` passed the meta-schema.
        Arc::make_mut(&mut bundle.schema)["$defs"][name] = schema;
        bundle.moves.insert(copy.clone(), target.clone());
        bundle.copies.insert(copy.clone());
        self.unpack(&copy)?;
        Ok(copy)
    }
}
