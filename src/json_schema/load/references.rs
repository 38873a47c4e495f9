//! Loads schema files and finds what each reference names. Nothing is ever fetched.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jsonschema::{Uri, uri};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::catalog::{self, Catalog};
use super::collection::Collection;
use super::draft::Draft;
use super::file::SchemaFile;
use super::limits::{COLLECTION, MAX_FILES};
use super::meta;
use super::size::Size;
use crate::diagnostic::{Error, Fault, Problem, pointer, text};
use crate::document::{Disk, Limits, Source, Store, members};

/// A subschema: which of the loaded files, and where in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: usize,
    pub pointer: String,
}

impl Place {
    pub fn new(file: usize, pointer: impl Into<String>) -> Self {
        let pointer = pointer.into();
        Self { file, pointer }
    }
}

/// Where a schema comes from, which decides how strictly it is read and which other files it may
/// refer to.
#[derive(Clone, Copy)]
pub enum Access<'a> {
    /// The build reads it. It must be valid draft 2020-12, and refer to other files by path.
    BuiltIn,
    /// A user's schema that may not refer to other files.
    OneFile,
    /// A user's schema that may refer to local files.
    Local(&'a Catalog<'a>),
}

impl<'a> Access<'a> {
    fn store(self) -> &'a dyn Store {
        match self {
            Self::Local(catalog) => catalog.store,
            Self::BuiltIn | Self::OneFile => &Disk,
        }
    }
}

pub struct SchemaFiles {
    pub files: Vec<SchemaFile>,
    /// The size of the files, and of what is copied from them into the bundle.
    pub size: Size,
    /// The draft of a file that has no `$schema`. If this is None, it has that of the file that
    /// refers to it.
    draft: Option<Draft>,
    by_path: HashMap<PathBuf, usize>,
}

/// Why a reference leads nowhere.
enum Unresolved {
    Reference {
        message: String,
        hint: Option<String>,
    },
    /// The file that it names is not a usable schema.
    Target(Error),
}

impl Unresolved {
    fn because(message: impl Into<String>, hint: &str) -> Self {
        Self::Reference {
            message: message.into(),
            hint: Some(hint.into()),
        }
    }
}

impl SchemaFiles {
    /// Loads the file that the user named, which becomes file 0.
    pub fn new(source: Source, access: Access<'_>, draft: Option<Draft>) -> Result<Self, Error> {
        // The address is deep, so that `../` has room to climb.
        let address = uri::from_str("json-schema:///-/-/-/-/-/-/-/-/-")
            .map_err(|error| Problem::with(&source.name, error))?;
        let mut files = Self {
            files: Vec::new(),
            size: Size::default(),
            draft,
            by_path: HashMap::new(),
        };
        files.load(access, source, &address, None)?;
        Ok(files)
    }

    pub fn get(&self, place: &Place) -> Option<&Value> {
        pointer::get(&self.files.get(place.file)?.schema, &place.pointer)
    }

    pub fn draft_at(&self, place: &Place) -> Draft {
        self.files[place.file].draft_at(&place.pointer)
    }

    /// Finds the subschema that a reference names. `from` is the subschema that has it, under
    /// `keyword`.
    pub fn resolve(
        &mut self,
        access: Access<'_>,
        from: &Place,
        keyword: &str,
        reference: &str,
    ) -> Result<Place, Error> {
        let (path, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let resource = self.resource(access, from, path);
        let target = resource.and_then(|resource| {
            self.within(&resource, &percent_decode_str(fragment).decode_utf8_lossy())
        });
        match target {
            Ok(target) => self.scan(&target).map(|()| target),
            Err(Unresolved::Target(error)) => Err(error),
            Err(Unresolved::Reference { message, hint }) => {
                let fault = Fault::new(pointer::child(&from.pointer, keyword), message);
                let fault = fault.found(text::value(&reference.into())).suggest(hint);
                Err(self.files[from.file].problem(fault).into())
            }
        }
    }

    /// The subschema that the user selected in the first file.
    pub fn select(&mut self, at: &str) -> Result<Place, Error> {
        let place = Place::new(0, at);
        if at.is_empty() || self.get(&place).is_some_and(is_schema) {
            return self.scan(&place).map(|()| place);
        }
        let fault = Fault::new(at, "is not a schema in this file").suggest(self.suggestion(&place));
        Err(self.files[0].problem(fault).into())
    }

    /// Scans the target of a reference, which may be somewhere that no schema was expected, such as
    /// `#/components/x`.
    fn scan(&mut self, place: &Place) -> Result<(), Error> {
        let file = &mut self.files[place.file];
        let faults = file.scan(&place.pointer);
        Error::if_any(file.source.problems(faults))
    }

    fn load(
        &mut self,
        access: Access<'_>,
        source: Source,
        address: &Uri<String>,
        inherited: Option<Draft>,
    ) -> Result<usize, Error> {
        let source = source.with_syntax_of_text();
        let schema = parse(&source)?;
        let collection = Collection::of(&schema);
        self.size.has_collection |= collection.is_some();
        self.size
            .add(&schema, source.bytes.len())
            .map_err(|fault| Problem::new(&source.name, *fault))?;
        let is_early_api =
            collection.is_some_and(Collection::has_nullable) || schema.get("swagger").is_some();
        let usual = if is_early_api {
            Draft::V4
        } else {
            Draft::V2020
        };
        let mut file = SchemaFile::new(
            source,
            schema,
            address,
            self.draft.or(inherited).unwrap_or(usual),
        );
        let mut faults = file.scan_all();
        if matches!(access, Access::BuiltIn) {
            faults = meta::faults_of_built_in(&file, &self.files);
        }
        Error::if_any(file.source.problems(faults))?;
        if !matches!(access, Access::OneFile) {
            self.by_path
                .insert(access.store().identity(&file.source.name), self.files.len());
        }
        self.files.push(file);
        Ok(self.files.len() - 1)
    }

    /// Finds or loads the resource that the part of a reference before its `#` names.
    fn resource(
        &mut self,
        access: Access<'_>,
        from: &Place,
        written: &str,
    ) -> Result<Place, Unresolved> {
        let holder = &self.files[from.file];
        if written.is_empty() {
            return Ok(Place::new(from.file, holder.resource_at(&from.pointer)));
        }
        let base = holder.base_at(&from.pointer);
        let Some(address) =
            base.and_then(|base| uri::resolve_against(&base.borrow(), written).ok())
        else {
            let message =
                "is not a URI reference, or cannot be resolved against the schema's `$id`".into();
            return Err(Unresolved::Reference {
                message,
                hint: None,
            });
        };
        if let Some(known) = self.loaded(from, &address)? {
            return Ok(known);
        }
        let meta_schema = if matches!(access, Access::BuiltIn) {
            None
        } else {
            meta::built_in(&address)
        };
        let source = match meta_schema {
            Some(schema) => Source::json(address.as_str(), text::document(&schema)),
            None => {
                let path = self.local_path(access, from, written, &address)?;
                if let Some(&file) = self.by_path.get(&access.store().identity(&path)) {
                    return Ok(Place::new(file, ""));
                }
                self.read(access.store(), &path)?
            }
        };
        let file = self
            .load(access, source, &address, Some(self.draft_at(from)))
            .map_err(Unresolved::Target)?;
        Ok(Place::new(file, ""))
    }

    /// Finds the resource with this address among the loaded files. The referring file comes first.
    fn loaded(&self, from: &Place, address: &Uri<String>) -> Result<Option<Place>, Unresolved> {
        let mut found = Vec::new();
        for (index, file) in self.files.iter().enumerate() {
            let resources = file.resources().filter(|(_, uri)| *uri == address.as_str());
            found.extend(resources.map(|(at, _)| Place::new(index, at)));
        }
        if found.iter().any(|place| place.file == from.file) {
            found.retain(|place| place.file == from.file);
        }
        if found.len() > 1 {
            return Err(Unresolved::because(
                "names more than one schema",
                "give each its own `$id`",
            ));
        }
        Ok(found.pop())
    }

    /// Finds the file at the path that the reference gives, or else the file that has its address
    /// as `$id`.
    fn local_path(
        &self,
        access: Access<'_>,
        from: &Place,
        written: &str,
        address: &Uri<String>,
    ) -> Result<PathBuf, Unresolved> {
        let holder = &self.files[from.file];
        let beside = catalog::beside(holder, written, address);
        // An absolute address only suggests a path, so the file there must not claim another.
        let is_meant = |catalog: &Catalog<'_>, path: &Path| {
            catalog.store.is_file(path)
                && (!written.contains(':')
                    || catalog.id_of(path).is_none_or(|id| id == address.as_str()))
        };
        match (access, holder.base_at(&from.pointer)) {
            (Access::OneFile, _) => {
                let hint = "this schema must be self-contained: copy what it needs into `$defs`";
                return Err(Unresolved::because("refers to another file", hint));
            }
            (Access::Local(catalog), Some(base))
                if !beside
                    .as_deref()
                    .is_some_and(|path| is_meant(catalog, path)) =>
            {
                match catalog.find(address, &holder.source.name, base)[..] {
                    [] => {}
                    [only] => return Ok(only.into()),
                    [one, other, ..] => {
                        let message = format!(
                            "is the `$id` of both {} and {}",
                            text::path(one),
                            text::path(other)
                        );
                        return Err(Unresolved::because(
                            message,
                            "keep each version in a directory of its own",
                        ));
                    }
                }
                if let Some(path) = catalog::across(catalog, holder, address) {
                    return Ok(path);
                }
            }
            _ => {}
        }
        let hint = match access {
            Access::BuiltIn => {
                "nothing is fetched: save it beside this file, and refer to it by name"
            }
            _ => "nothing is fetched: save it beside this file, with this address as its `$id`",
        };
        beside.ok_or_else(|| Unresolved::because("is a remote reference", hint))
    }

    fn read(&self, store: &dyn Store, path: &Path) -> Result<Source, Unresolved> {
        if self.files.len() >= MAX_FILES {
            return Err(Unresolved::Reference {
                message: format!("leads past {MAX_FILES} files"),
                hint: None,
            });
        }
        store.read(path, COLLECTION.bytes).map_err(|problem| {
            let message = format!(
                "leads to {}, which {}",
                text::path(path),
                problem.fault.message
            );
            Unresolved::because(
                message,
                "the file must lie beside this one; a pipe has nothing beside it",
            )
        })
    }

    /// The subschema that a pointer or an anchor names in a resource.
    fn within(&self, resource: &Place, fragment: &str) -> Result<Place, Unresolved> {
        let nowhere = |hint| Unresolved::Reference {
            message: "leads to no schema".into(),
            hint,
        };
        if fragment.is_empty() || fragment.starts_with('/') {
            let target = Place::new(resource.file, format!("{}{fragment}", resource.pointer));
            if self.get(&target).is_some_and(is_schema) {
                return Ok(target);
            }
            return Err(nowhere(self.suggestion(&target)));
        }
        let anchors = self.files[resource.file].anchors.iter();
        let mut named =
            anchors.filter(|anchor| anchor.name == fragment && anchor.resource == resource.pointer);
        let first = named.next().ok_or_else(|| nowhere(None))?;
        if named.any(|other| other.at != first.at) {
            return Err(Unresolved::because(
                "names more than one schema",
                "give each its own anchor",
            ));
        }
        Ok(Place::new(resource.file, &first.at))
    }

    /// Suggests a name for the last step of a pointer that leads nowhere.
    fn suggestion(&self, missing: &Place) -> Option<String> {
        let (parent, name) = missing.pointer.rsplit_once('/')?;
        let siblings = members(self.files[missing.file].schema.pointer(parent)?);
        text::suggest(name, siblings.map(|(name, _)| name.as_str()))
    }
}

fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

/// Parses a file within the limits of a schema, or the wider ones of a collection if it is one.
fn parse(source: &Source) -> Result<Value, Problem> {
    // A text without these is no collection, and is refused as soon as it passes a schema's limits.
    if source.mentions("openapi") || source.mentions("openAPI") {
        let document = source.parse(COLLECTION)?;
        if Collection::of(&document).is_some() {
            return Ok(document);
        }
    }
    source.parse(Limits::SCHEMA)
}
