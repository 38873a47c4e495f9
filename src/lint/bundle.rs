//! One schema and all that it refers to, as one document whose references are plain pointers.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::fault_list::FaultList;
use super::keywords::{self, Scope};
use super::references::{self, File, Files, Place};
use super::{Checker, meta, weight};
use crate::json::{Fault, Outline, Problem, Source, pointer};

const FRAGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'$').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Keeps the time and the stack that a schema can take within bounds.
const MOST_SUBSCHEMAS: usize = 10_000;

/// Each costs a search of its file, for its position and for the name that was meant.
const MOST_BAD_REFERENCES: usize = 100;

pub struct Bundle {
    pub schema: Value,
    files: Files,
    /// Where each subschema that was copied in from another file came from, by its new pointer.
    copies: Vec<(String, Place)>,
    /// Every subschema, with those that a reference reaches outside `$defs`.
    nodes: Vec<String>,
}

impl Bundle {
    pub fn new(source: Source) -> Result<Self, Vec<Problem>> {
        Self::gather(source, Files::default())
    }

    /// Refuses a reference to another file, so that nothing else is read.
    pub fn self_contained(source: Source) -> Result<Self, Vec<Problem>> {
        Self::gather(source, Files::only_one())
    }

    fn gather(source: Source, mut files: Files) -> Result<Self, Vec<Problem>> {
        let address = references::first_address().ok_or_else(Vec::new)?;
        let root = files.load(source, &address)?;
        let mut bundle =
            Self { schema: files.files[root].schema.clone(), files, copies: Vec::new(), nodes: Vec::new() };
        let (mut seen, mut problems) = (HashSet::new(), Vec::new());
        let mut pending = vec![String::new()];
        while let Some(start) = pending.pop() {
            let Some(schema) = bundle.schema.pointer(&start).filter(|_| !seen.contains(&start)) else {
                continue;
            };
            // A reference may lead where the meta-schema did not look, such as `#/components/x`.
            if !start.is_empty() {
                problems.extend(bundle.problems(meta::faults(schema, &start)));
            }
            let nodes = keywords::walk(schema, &start).into_iter().map(|(at, _)| at);
            let nodes: Vec<_> = nodes.filter(|at| seen.insert(at.clone())).collect();
            if seen.len() > MOST_SUBSCHEMAS {
                let message = format!("has more than the limit of {MOST_SUBSCHEMAS} subschemas");
                return Err(Problem::with(bundle.file(), message).hint("split it").into());
            }
            for at in nodes {
                match bundle.rewrite(&at) {
                    Ok(target) => pending.extend(target),
                    Err(found) => problems.extend(found),
                }
                bundle.nodes.push(at);
                if problems.len() >= MOST_BAD_REFERENCES {
                    break;
                }
            }
            if !problems.is_empty() {
                // Many references may lead to one missing thing.
                let mut said = HashSet::new();
                problems.retain(|own| {
                    said.insert((own.fault.reason(), own.fault.rule.is_some().then_some(own.fault.position)))
                });
                return Err(problems);
            }
        }
        Ok(bundle)
    }

    /// The file that was named.
    pub fn file(&self) -> &Path {
        &self.files.files[0].source.name
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.files.files.iter().map(|file| &file.source)
    }

    pub fn nodes(&self) -> impl Iterator<Item = (&str, &Value)> {
        let nodes = self.nodes.iter();
        nodes.filter_map(|at| Some((at.as_str(), self.schema.pointer(at)?)))
    }

    /// The file, and the pointer in it, that a pointer into the bundle stands for.
    pub fn origin(&self, at: &str) -> (&Source, String) {
        let place = self.place(at);
        (&self.files.files[place.file].source, place.pointer)
    }

    /// Moves a fault from the bundle to the file and position that it is about.
    pub fn problem(&self, mut fault: Fault) -> Problem {
        let place = self.place(&fault.pointer);
        let File { source, outline, .. } = &self.files.files[place.file];
        fault.pointer = place.pointer;
        let outline = outline.get_or_init(|| Outline::new(&source.bytes, source.syntax));
        fault.position = outline.as_ref().map(|outline| outline.position(&fault.pointer));
        Problem::new(&source.name, fault)
    }

    /// In the order of the files and their text.
    pub fn problems(&self, faults: Vec<Fault>) -> Vec<Problem> {
        let faults = FaultList::from_iter(faults).finish(true);
        let mut problems: Vec<_> = faults.into_iter().map(|fault| self.problem(fault)).collect();
        problems
            .sort_by(|one, other| (&one.file, one.fault.order()).cmp(&(&other.file, other.fault.order())));
        problems
    }

    pub fn checker(&self) -> Result<Checker, Vec<Problem>> {
        self.checker_within(weight::MOST_PATTERN_BYTES)
    }

    /// Fails if the compiled patterns would take more than so many bytes.
    pub fn checker_within(&self, most_pattern_bytes: usize) -> Result<Checker, Vec<Problem>> {
        if let Some(fault) = weight::too_large(self, most_pattern_bytes) {
            return Err(self.problems(vec![fault]));
        }
        Checker::new(self.schema.clone()).map_err(|fault| self.problems(vec![*fault]))
    }

    /// The problem of a file that is taken whole as a schema, and is valid as one only for lack of keywords.
    pub fn no_schema(&self) -> Option<Problem> {
        let referred = self.copies.iter().filter(|(_, place)| place.pointer.is_empty());
        let mut whole_files = [0].into_iter().chain(referred.map(|(_, place)| place.file));
        whole_files.find_map(|index| {
            let File { source, schema, .. } = &self.files.files[index];
            Some(Problem::new(&source.name, meta::no_schema(schema)?))
        })
    }

    /// A place where the bundle may not mean what the files do, or has no meaning at all.
    pub fn undefined(&self) -> Option<Fault> {
        let dynamic = self.nodes().find(|(_, node)| node.get("$dynamicRef").is_some());
        let dynamic = dynamic.map(|(at, _)| {
            Fault::new(format!("{at}/$dynamicRef"), "depends on the path by which it is reached")
                .hint("use `$ref`")
        });
        dynamic.or_else(|| {
            let message = "refers back to itself without stepping into a field or an item";
            Some(Fault::new(self.cycle()?, message).hint("break the cycle of references"))
        })
    }

    /// A subschema that applies itself to the very same value.
    fn cycle(&self) -> Option<String> {
        let edges: HashMap<&str, Vec<String>> = (self.nodes())
            .map(|(at, node)| {
                let inner = keywords::subschemas(node, at).into_iter();
                let inner = inner.filter_map(|(at, scope, _)| (scope == Scope::Any).then_some(at));
                (at, inner.chain(keywords::referent(node)).collect())
            })
            .collect();
        let (mut entered, mut left) = (HashSet::new(), HashSet::new());
        let mut stack: Vec<_> = self.nodes.iter().map(|at| (at.as_str(), false)).collect();
        while let Some((at, leaving)) = stack.pop() {
            if leaving {
                left.insert(at);
            } else if entered.insert(at) {
                stack.push((at, true));
                stack.extend(edges.get(at).into_iter().flatten().map(|next| (next.as_str(), false)));
            } else if !left.contains(at) {
                return Some(at.to_owned());
            }
        }
        None
    }

    fn place(&self, at: &str) -> Place {
        let copied = self.copies.iter().find_map(|(copy, place)| {
            let pointer = format!("{}{}", place.pointer, pointer::below(at, copy)?);
            Some(Place { file: place.file, pointer })
        });
        copied.unwrap_or_else(|| Place { file: 0, pointer: at.into() })
    }

    /// Makes the reference of one subschema local, and returns where it now leads.
    fn rewrite(&mut self, at: &str) -> Result<Option<String>, Vec<Problem>> {
        let place = self.place(at);
        let reference = self.files.get(&place).and_then(|node| node["$ref"].as_str()).map(str::to_owned);
        let target = reference.map(|reference| self.files.resolve(&place, "$ref", &reference));
        let target = target.transpose()?.map(|target| self.adopt(target)).transpose()?;
        if let Some(Value::Object(node)) = self.schema.pointer_mut(at) {
            node.shift_remove("$id");
            node.shift_remove("$anchor");
            if !at.is_empty() {
                node.shift_remove("$schema");
            }
            if let Some(target) = &target {
                node.insert("$ref".into(), format!("#{}", utf8_percent_encode(target, FRAGMENT)).into());
            }
        }
        Ok(target)
    }

    /// The pointer of a subschema in the bundle, copying it into `$defs` if it is another file's.
    fn adopt(&mut self, target: Place) -> Result<String, Problem> {
        if target.file == 0 {
            return Ok(target.pointer);
        }
        if let Some((copy, _)) = self.copies.iter().find(|(_, place)| *place == target) {
            return Ok(copy.clone());
        }
        let mut name = pointer::steps(&target.pointer).last().unwrap_or_else(|| {
            let file = self.files.files[target.file].source.name.file_prefix();
            file.unwrap_or_default().to_string_lossy().into_owned()
        });
        while self.schema["$defs"].get(&name).is_some() {
            name.push('2');
        }
        let copy = pointer::child("/$defs", &name);
        let schema = self.files.get(&target).cloned().unwrap_or_default();
        self.files.size.add(&schema, 0).map_err(|fault| Problem::new(self.file(), *fault))?;
        // The root holds a reference, so it is an object, and its `$defs` passed the meta-schema.
        self.schema["$defs"][name] = schema;
        self.copies.push((copy.clone(), target));
        Ok(copy)
    }
}
