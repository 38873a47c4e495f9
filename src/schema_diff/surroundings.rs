//! Names what differs around the schemas of two collections, such as the paths of an API.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::{Versions, listing};
use crate::diagnostic::{Fault, Problem, pointer, text};
use crate::document::{items, members};
use crate::json_schema::load::Bundle;

pub fn notes(bundles: Versions<&Bundle>) -> Vec<Problem> {
    if bundles.old.collection.is_none() || bundles.new.collection.is_none() {
        return Vec::new();
    }
    let layouts = bundles.map(Layout::of);
    let mut notes = Vec::new();
    let root = |bundle| Part {
        at: String::new(),
        value: Bundle::written(bundle, ""),
    };
    let mut pending = vec![bundles.map(root)];
    while let Some(parts) = pending.pop() {
        let sides = layouts.as_ref().zip(parts.as_ref());
        let is_schema =
            sides.map(|(layout, part)| layout.schemas.contains(&part.at) && part.value.is_some());
        let is_on_the_way =
            sides.map(|(layout, part)| layout.ways.contains(&part.at) && part.value.is_some());
        if is_schema.old || is_schema.new {
            continue;
        }
        if is_on_the_way.old || is_on_the_way.new {
            // The verdict on a version of a CRD that came or went covers all that it has.
            let is_version = parts
                .old
                .value
                .xor(parts.new.value)
                .is_some_and(|only| only.get("name").is_some_and(Value::is_string));
            if !is_version {
                let entries = inner(parts.as_ref()).into_iter();
                pending.extend(entries.rev().map(|(_, parts)| parts));
            }
        } else {
            let unseen = [difference(parts.as_ref()), other_files(parts.as_ref())];
            for what in unseen.into_iter().flatten() {
                let fault = Fault::new(&parts.new.at, format!("not compared: {what}"));
                notes.push(bundles.new.problem_in_file(fault));
            }
        }
    }
    notes
}

/// Where the schemas of a collection are.
struct Layout {
    schemas: HashSet<String>,
    /// The pointers above them.
    ways: HashSet<String>,
}

impl Layout {
    fn of(bundle: &Bundle) -> Self {
        let definitions = bundle.definitions("").into_iter();
        let schemas = HashSet::from_iter(definitions.map(|(_, at)| bundle.origin(&at).1));
        let ways = schemas
            .iter()
            .flat_map(|at: &String| pointer::ancestors(at).skip(1));
        let ways = ways.map(str::to_owned).collect();
        Self { schemas, ways }
    }
}

/// A value in one version's file. If that version lacks it, `at` is where it would be.
struct Part<'a> {
    at: String,
    value: Option<&'a Value>,
}

impl<'a> Part<'a> {
    /// Lists the members of an object, or the items of a list under their `name`.
    fn entries(&self) -> impl Iterator<Item = (String, Self)> {
        let value = self.value.unwrap_or(&Value::Null);
        let part = |step: String, value| Self {
            at: pointer::child(&self.at, step),
            value: Some(value),
        };
        let named =
            members(value).map(move |(name, member)| (name.clone(), part(name.clone(), member)));
        named.chain(items(value).iter().enumerate().map(move |(index, item)| {
            let name = item["name"]
                .as_str()
                .map_or(index.to_string(), str::to_owned);
            (name, part(index.to_string(), item))
        }))
    }
}

fn inner<'a>(parts: Versions<&Part<'a>>) -> Vec<(String, Versions<Part<'a>>)> {
    let missing = |holder: &Part<'_>, name: &str| Part {
        at: pointer::child(&holder.at, name),
        value: None,
    };
    let mut olds = BTreeMap::from_iter(parts.old.entries());
    let mut found = Vec::new();
    for (name, new) in parts.new.entries() {
        let old = olds
            .remove(&name)
            .unwrap_or_else(|| missing(parts.old, &name));
        found.push((name, Versions { old, new }));
    }
    for (name, old) in olds {
        let new = missing(parts.new, &name);
        found.push((name, Versions { old, new }));
    }
    found
}

/// Says how the text of a part differs.
fn difference(parts: Versions<&Part<'_>>) -> Option<String> {
    let name = text::brief(&pointer::last_step(&parts.new.at));
    let (old, new) = match (parts.old.value, parts.new.value) {
        (Some(old), Some(new)) => (old, new),
        (Some(_), None) => return Some(format!("`{name}` was removed")),
        (None, _) => return Some(format!("`{name}` was added")),
    };
    if old == new {
        return None;
    }
    if !new.is_object() && !new.is_array() {
        let [old, new] = [old, new].map(text::value);
        return Some(format!("`{name}` changed from {old} to {new}"));
    }
    let mut entries = inner(parts);
    entries.retain(|(_, parts)| parts.old.value != parts.new.value);
    // What is gone matters most.
    entries.sort_by_key(|(_, parts)| (parts.new.value.is_some(), parts.old.value.is_none()));
    let listed = Vec::from_iter(entries.iter().map(|(entry, parts)| {
        let what = match (parts.old.value, parts.new.value) {
            (None, _) => " (added)",
            (_, None) => " (removed)",
            _ => "",
        };
        format!("`{}`{what}", text::brief(entry))
    }));
    Some(match listed[..] {
        [] => format!("`{name}` changed"),
        _ => format!("`{name}` changed, in {}", listing::of(&listed)),
    })
}

/// Says that a part may differ in files that are not read.
fn other_files(parts: Versions<&Part<'_>>) -> Option<String> {
    let name = text::brief(&pointer::last_step(&parts.new.at));
    let kept = parts.old.value.and(parts.new.value)?;
    refers_to_a_file(kept).then(|| format!("the files that `{name}` refers to"))
}

fn refers_to_a_file(value: &Value) -> bool {
    value["$ref"]
        .as_str()
        .is_some_and(|reference| !reference.starts_with('#'))
        || members(value).any(|(_, member)| refers_to_a_file(member))
        || items(value).iter().any(refers_to_a_file)
}
