//! One schema and everything that it refers to, as a single draft 2020-12 document with only local
//! references.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::collection::Collection;
use super::draft::Draft;
use super::lower::{self, Reason};
use super::meta;
use super::references::{Place, SchemaFiles};
use crate::diagnostic::{Fault, Problem, pointer, text};
use crate::document::Source;
use crate::json_schema::keywords::FORMATS;
use crate::json_schema::validate::FaultList;

/// A bundled schema, which remembers where each of its parts was written. `bundler.rs` has the
/// constructors. A pointer given as a string leads into `schema`. One in a [`Place`] leads into the
/// original file.
pub struct Bundle {
    /// It is shared, since a comparison reads it from several places at once.
    pub schema: Arc<Value>,
    /// The keywords that were taken out because their draft ignores them.
    pub ignored: BTreeMap<String, Reason>,
    /// The keywords that stand for a `dependencies` which some validators obey and others ignore.
    pub disputed: BTreeSet<String>,
    /// It is set if the root stands for a whole collection, and has its members as definitions.
    pub collection: Option<Collection>,
    /// What was taken out of a collection. Any other bundle with such a fault is refused.
    pub malformed: Vec<Malformed>,
    /// A fault for each pattern that seems to be in another dialect than ECMAScript.
    pub foreign_patterns: Vec<Fault>,

    pub(super) files: SchemaFiles,
    /// Where the root, and each part that was copied or renamed, is written.
    pub(super) moves: HashMap<String, Place>,
    /// The subschemas that were copied into `$defs`, because a reference leads to them.
    pub(super) copies: BTreeSet<String>,

    /// The dynamic references that can lead to more than one subschema.
    pub(super) ambiguous: Vec<String>,
    /// The dynamic references that have one target from the root, but several if validation starts
    /// at a definition.
    pub(super) ambiguous_in_definitions: Vec<String>,
    /// Every subschema.
    pub(super) nodes: Vec<String>,
}

/// A keyword or subschema that was taken out of a collection.
pub struct Malformed {
    /// The pointer of the subschema that had it.
    pub holder: String,
    pub problem: Problem,
    pub written: Value,
}

impl Bundle {
    /// Starts an empty bundle, whose root is written at `entry`.
    pub(super) fn unlinked(files: SchemaFiles, entry: Place) -> Self {
        Self {
            schema: Arc::default(),
            ignored: BTreeMap::new(),
            disputed: BTreeSet::new(),
            collection: None,
            malformed: Vec::new(),
            foreign_patterns: Vec::new(),
            files,
            moves: HashMap::from([(String::new(), entry)]),
            copies: BTreeSet::new(),

            ambiguous: Vec::new(),
            ambiguous_in_definitions: Vec::new(),
            nodes: Vec::new(),
        }
    }

    /// Returns the path of the file that the user named.
    pub fn file(&self) -> &Path {
        &self.files.files[0].source.name
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.files.files.iter().map(|file| &file.source)
    }

    /// Returns every subschema with its pointer.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, &Value)> {
        let nodes = self.nodes.iter();
        nodes.filter_map(|at| Some((at.as_str(), pointer::get(&self.schema, at)?)))
    }

    /// Returns the value at a pointer, or null if there is none.
    pub fn node(&self, at: &str) -> &Value {
        pointer::get(&self.schema, at).unwrap_or(&Value::Null)
    }

    /// Returns the value at a pointer as it is written in its file, before lowering.
    pub fn written(&self, at: &str) -> Option<&Value> {
        self.files.get(&self.place(at))
    }

    /// Returns the file that a part of the bundle came from, and its pointer in that file.
    pub fn origin(&self, at: &str) -> (&Source, String) {
        let place = self.place(at);
        (&self.files.files[place.file].source, place.pointer)
    }

    /// Whether a subschema is in `$defs` only because a reference leads to it.
    pub fn is_copy(&self, at: &str) -> bool {
        self.copies.contains(at)
    }

    /// Whether a keyword that is written in a subschema has gone into the bundle's rules or
    /// structure, so that comparing those covers it.
    pub fn is_judged(&self, at: &str, keyword: &str) -> bool {
        let written = || self.written(at).unwrap_or(&Value::Null);
        match keyword {
            "format" => self.node(at)[keyword]
                .as_str()
                .is_some_and(|name| FORMATS.contains(&name)),
            // Lowering takes it out once it has become part of the type.
            "nullable" => written()["type"].is_string() && self.node(at).get(keyword).is_none(),
            "additionalItems" if !written()["items"].is_array() => false,
            "$schema" | "$defs" | "definitions" | "$recursiveRef" => true,
            _ => {
                lower::constrains(keyword)
                    && !self.ignored.contains_key(&pointer::child(at, keyword))
            }
        }
    }

    /// The draft in which a subschema is written.
    pub(super) fn draft_at(&self, at: &str) -> Draft {
        self.files.draft_at(&self.place(at))
    }

    /// Whether the two bundles were made from the same JSON values, read under the same drafts.
    pub fn is_written_like(&self, other: &Self) -> bool {
        let files = &self.files.files;
        let other_files = &other.files.files;
        self.place("") == other.place("")
            && self.schema == other.schema
            && files
                .iter()
                .map(|file| &file.schema)
                .eq(other_files.iter().map(|file| &file.schema))
    }

    /// Turns a fault in the bundle into a problem with the original file, pointer and position.
    pub fn problem(&self, fault: Fault) -> Problem {
        let Place { file, pointer } = self.place(&fault.pointer);
        self.files.files[file].problem(fault.moved_to(pointer))
    }

    /// Like [`Self::problem`], for a fault whose pointer leads into the file that the user named.
    pub fn problem_in_file(&self, fault: Fault) -> Problem {
        self.files.files[0].problem(fault)
    }

    /// Like [`Self::problem`] for many faults, sorted by file and position.
    pub fn problems(&self, faults: Vec<Fault>) -> Vec<Problem> {
        let faults = FaultList::from_iter(faults).finish(true);
        let mut problems: Vec<_> = faults
            .into_iter()
            .map(|fault| self.problem(fault))
            .collect();
        problems.sort_by(|one, other| {
            (&one.file, one.fault.order()).cmp(&(&other.file, other.fault.order()))
        });
        problems
    }

    /// Returns a note that lists the formats that the validator does not check, if the schema uses
    /// any.
    pub fn unchecked_formats(&self) -> Option<Fault> {
        let mut first = None;
        let mut names = BTreeSet::new();
        for (at, node) in self.nodes() {
            if let Some(name) = node["format"]
                .as_str()
                .filter(|name| !FORMATS.contains(name))
            {
                first.get_or_insert(at);
                names.insert(name);
            }
        }
        let listed = text::clip(
            &text::list(names.iter().map(|name| format!("`{}`", text::brief(name)))),
            300,
        );
        let message = match names.len() {
            1 => format!("the format {listed} is not checked"),
            _ => format!("the formats {listed} are not checked"),
        };
        Some(Fault::new(pointer::child(first?, "format"), message))
    }

    /// Returns a problem if the root, or a file that it refers to, is not really a schema. See
    /// [`meta::no_schema`].
    pub fn no_schema(&self) -> Option<Problem> {
        let whole_files = self
            .copies
            .iter()
            .filter(|copy| self.place(copy).pointer.is_empty());
        [""].into_iter()
            .chain(whole_files.map(String::as_str))
            .find_map(|at| self.no_schema_at(at))
    }

    /// Like [`Self::no_schema`], for one subschema.
    pub fn no_schema_at(&self, at: &str) -> Option<Problem> {
        let place = self.place(at);
        let fault = match self.collection {
            Some(_) if at.is_empty() => return None,
            _ => meta::no_schema(self.files.get(&place)?)?,
        };
        if place.pointer.is_empty() {
            return Some(Problem::new(
                &self.files.files[place.file].source.name,
                fault,
            ));
        }
        Some(self.problem(fault.moved_to(at)))
    }

    /// Returns a problem if this is a collection without a schema in it.
    pub fn no_member(&self) -> Option<Problem> {
        let place = self.collection?.place_of_members();
        let problem = Problem::with(self.file(), format!("has no schema at {place}"));
        let is_empty = self.definitions("").is_empty();
        is_empty.then(|| problem.hint("name a schema in it as FILE#/pointer"))
    }

    pub(super) fn place(&self, at: &str) -> Place {
        for above in pointer::ancestors(at) {
            if let Some(Place { file, pointer }) = self.moves.get(above) {
                return Place::new(*file, format!("{pointer}{}", &at[above.len()..]));
            }
        }
        Place::new(0, at)
    }
}
