//! Loads schema files and finds what each `$ref` names. Nothing is ever fetched.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jsonschema::{Uri, uri};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::size::Size;
use super::{keywords, meta};
use crate::json::{Fault, Limits, Outline, Problem, Source, pointer, text};

/// More files than any family of schemas has; it ends a chain of symlinked directories.
const MOST_FILES: usize = 256;

/// A subschema: which of the loaded files, and where in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: usize,
    pub pointer: String,
}

pub struct File {
    pub source: Source,
    pub schema: Value,
    /// Built at the first fault.
    pub outline: OnceCell<Option<Outline>>,
    /// The base URI that the root, and each subschema with an `$id`, gives to what is in it.
    bases: HashMap<String, Uri<String>>,
}

#[derive(Default)]
pub struct Files {
    pub files: Vec<File>,
    by_path: HashMap<PathBuf, usize>,
    /// By absolute URI, with the anchor's name as its fragment if it has one.
    named: HashMap<String, Place>,
    is_only_one: bool,
    /// Of the files, and of what is copied from them into the bundle.
    pub size: Size,
}

impl Files {
    pub fn only_one() -> Self {
        Self { is_only_one: true, ..Self::default() }
    }

    /// Loads one draft 2020-12 schema, which is known as `address` unless its `$id` says otherwise.
    pub fn load(&mut self, source: Source, address: &Uri<String>) -> Result<usize, Vec<Problem>> {
        let schema = source.parse(Limits::SCHEMA)?;
        self.size.add(&schema, source.bytes.len()).map_err(|fault| Problem::new(&source.name, *fault))?;
        let mut faults = meta::faults(&schema, "");
        let file = self.files.len();
        let mut bases = HashMap::from([(String::new(), address.clone())]);
        for (at, node) in keywords::walk(&schema, "") {
            let id = node["$id"].as_str().map(|id| id.trim_end_matches('#'));
            let mut base = base_at(&bases, &at).unwrap_or(address).clone();
            let mut names = Vec::new();
            match id.map(|id| uri::resolve_against(&base.borrow(), id)) {
                Some(Ok(own)) => {
                    base = own;
                    names.push(base.to_string());
                    bases.insert(at.clone(), base.clone());
                }
                Some(Err(_)) => faults.push(Fault::new(format!("{at}/$id"), "is not a URI")),
                None if at.is_empty() => names.push(base.to_string()),
                None => {}
            }
            let anchors = [&node["$anchor"], &node["$dynamicAnchor"]];
            names.extend(anchors.iter().filter_map(|name| Some(format!("{base}#{}", name.as_str()?))));
            let place = Place { file, pointer: at };
            for name in names {
                if *self.named.entry(name).or_insert_with(|| place.clone()) != place {
                    let message = "has the same `$id` or anchor as another schema";
                    faults.push(Fault::new(&place.pointer, message));
                }
            }
        }
        if !faults.is_empty() {
            return Err(source.problems(faults));
        }
        if !self.is_only_one {
            self.by_path.insert(identity(&source.name), file);
        }
        self.files.push(File { source, schema, outline: OnceCell::new(), bases });
        Ok(file)
    }

    pub fn get(&self, place: &Place) -> Option<&Value> {
        self.files.get(place.file)?.schema.pointer(&place.pointer)
    }

    /// What the reference under `keyword` of the subschema at `from` names.
    pub fn resolve(&mut self, from: &Place, keyword: &str, reference: &str) -> Result<Place, Vec<Problem>> {
        let refuse = |files: &Self, message: String, hint: Option<String>| {
            let fault = Fault::new(pointer::child(&from.pointer, keyword), message);
            let fault = Fault { hint, ..fault.found(text::value(&reference.into())) };
            files.files[from.file].source.problems(vec![fault])
        };
        let (path, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let holder = &self.files[from.file];
        let base = base_at(&holder.bases, &from.pointer);
        let address = match base {
            Some(base) if path.is_empty() => Some(base.clone()),
            Some(base) => uri::resolve_against(&base.borrow(), path).ok(),
            None => None,
        };
        let Some(address) = address else {
            return Err(refuse(self, "is not a URI reference".into(), None));
        };
        let resource = match self.named.get(address.as_str()) {
            Some(resource) => resource.clone(),
            None if self.is_only_one => {
                let hint = "this schema must be self-contained: copy what it needs into `$defs`";
                return Err(refuse(self, "refers to another file".into(), Some(hint.into())));
            }
            None => {
                let Some(beside) = holder.beside(path, &address) else {
                    let hint = "nothing is fetched: save it beside this file, and refer to it by name";
                    return Err(refuse(self, "is a remote reference".into(), Some(hint.into())));
                };
                let file = match self.by_path.get(&identity(&beside)) {
                    Some(&file) => file,
                    None if self.files.len() >= MOST_FILES => {
                        return Err(refuse(self, format!("leads past {MOST_FILES} files"), None));
                    }
                    None => match Source::read(&beside, Limits::SCHEMA.bytes) {
                        Ok(source) => self.load(source, &address)?,
                        Err(problem) => {
                            let message =
                                format!("leads to {}, which {}", text::path(&beside), problem.fault.message);
                            let hint = "the file must lie beside this one; a pipe has nothing beside it";
                            return Err(refuse(self, message, Some(hint.into())));
                        }
                    },
                };
                Place { file, pointer: String::new() }
            }
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let target = if fragment.is_empty() || fragment.starts_with('/') {
            Some(Place { file: resource.file, pointer: format!("{}{fragment}", resource.pointer) })
        } else {
            let base = base_at(&self.files[resource.file].bases, &resource.pointer);
            base.and_then(|base| self.named.get(&format!("{base}#{fragment}")).cloned())
        };
        let is_schema = |value: &Value| value.is_object() || value.is_boolean();
        target.filter(|target| self.get(target).is_some_and(is_schema)).ok_or_else(|| {
            let (parent, name) = fragment.rsplit_once('/').unwrap_or_default();
            let siblings = self.files[resource.file].schema.pointer(parent).into_iter();
            let names = siblings.flat_map(keywords::members).map(|(name, _)| name.as_str());
            refuse(self, "leads to no schema".into(), text::suggest(name, names))
        })
    }
}

impl File {
    /// The file that a reference names, if it is relative or lies under this file's own address.
    fn beside(&self, written: &str, address: &Uri<String>) -> Option<PathBuf> {
        let own = self.bases.get("")?.as_str();
        let folder = own.rsplit_once('/').map(|(folder, _)| folder);
        let under = folder.and_then(|folder| address.as_str().strip_prefix(folder)?.strip_prefix('/'));
        let relative = !written.contains(':') && !written.starts_with('/');
        let path = percent_decode_str(under.or(relative.then_some(written))?).decode_utf8_lossy();
        let path = Path::new(path.as_ref());
        path.is_relative().then(|| self.source.name.with_file_name(path))
    }
}

/// The address of the file that the user named. It is deep, so that `../` has room to climb.
pub fn first_address() -> Option<Uri<String>> {
    uri::from_str("json-schema:///-/-/-/-/-/-/-/-/-").ok()
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn base_at<'a>(bases: &'a HashMap<String, Uri<String>>, at: &str) -> Option<&'a Uri<String>> {
    pointer::ancestors(at).find_map(|at| bases.get(at))
}
