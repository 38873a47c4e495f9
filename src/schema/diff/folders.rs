//! Compares two directories: each schema with its namesake, and the contracts by edge.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::{Comparison, Finding, Versions, WitnessRoom, contracts, labels, pair};
use crate::fs;
use crate::json::{Limits, Problem, Source, Syntax};
use crate::lint::Bundle;

/// Each by its path below the directory.
#[derive(Default)]
struct Contents {
    schemas: BTreeMap<PathBuf, Source>,
    contracts: BTreeMap<PathBuf, contracts::Loaded>,
}

pub fn compare(old: &Path, new: &Path) -> Result<Comparison, Vec<Problem>> {
    let (before, mut after) = (read(old)?, read(new)?);
    let mut comparison = Comparison::default();
    let (mut backward_room, mut forward_room) = (WitnessRoom::new(), WitnessRoom::new());
    // A file that is no schema may lie among them. If it changes, some schema must refer to it.
    let (mut changed_others, mut referred_to) = (Vec::new(), HashSet::new());
    let mut has_schema_or_contract = !before.contracts.is_empty() || !after.contracts.is_empty();
    for (name, old) in before.schemas {
        let Some(new) = after.schemas.remove(&name) else {
            if !Bundle::new(old.clone()).is_ok_and(|old| is_no_schema(&old)) {
                let problem = Problem::with(old.name, "this schema was removed");
                comparison.both_ways(Finding::breaking(problem.hint("keep it beside its successor")));
                has_schema_or_contract = true;
            }
            continue;
        };
        let (old, new) = (&Bundle::new(old)?, &Bundle::new(new)?);
        if is_no_schema(old) && is_no_schema(new) {
            if old.schema != new.schema {
                changed_others.extend(new.no_schema());
            }
            continue;
        }
        has_schema_or_contract = true;
        referred_to.extend(new.sources().filter_map(|source| source.name.canonicalize().ok()));
        let own = pair::compare(old, new)?;
        comparison.backward.extend(keeping_witnesses_within(own.backward, &mut backward_room));
        comparison.forward.extend(keeping_witnesses_within(own.forward, &mut forward_room));
        if old.schema != new.schema {
            labels::compare(Versions { old, new }, &mut comparison);
        }
    }
    for added in after.schemas.into_values() {
        has_schema_or_contract |= !is_no_schema(&Bundle::new(added)?);
    }
    changed_others.retain(|other| !other.file.canonicalize().is_ok_and(|real| referred_to.contains(&real)));
    if !changed_others.is_empty() {
        return Err(changed_others);
    }
    if !has_schema_or_contract {
        let hint = "name directories with `.json` schemas or `.yaml` contracts";
        return Err(Problem::with(new, "holds no schema and no contract").hint(hint).into());
    }
    for folder in BTreeSet::from_iter(before.contracts.keys().chain(after.contracts.keys())) {
        let none = Vec::new();
        let [old, new] = [&before.contracts, &after.contracts].map(|own| own.get(folder).unwrap_or(&none));
        contracts::compare(Versions { old, new }, &mut comparison);
    }
    // A shared definition is met once through each schema that uses it.
    for findings in [&mut comparison.backward, &mut comparison.forward] {
        let mut seen = HashSet::new();
        findings.retain(|finding| seen.insert(finding.problem.to_string()));
    }
    Ok(comparison)
}

/// Whether the named file is not a schema. The files that it refers to do not count.
fn is_no_schema(bundle: &Bundle) -> bool {
    bundle.no_schema().is_some_and(|problem| problem.file == bundle.file())
}

/// The findings, without the witnesses that there is no room for.
fn keeping_witnesses_within(mut findings: Vec<Finding>, room: &mut WitnessRoom) -> Vec<Finding> {
    for finding in &mut findings {
        finding.witness.take_if(|witness| !room.takes(&witness.document));
    }
    findings
}

/// Every JSON or YAML file is one or the other, unless it is hidden or under `examples`.
fn read(top: &Path) -> Result<Contents, Vec<Problem>> {
    let enter = |folder: &Path| !folder.ends_with("examples") && !Source::is_hidden(folder);
    let below = |path: &Path| path.strip_prefix(top).unwrap_or(path).to_owned();
    let mut contents = Contents::default();
    for (folder, listing) in fs::walk(top, enter) {
        let listing = listing.map_err(|error| Source::unreadable(&folder, &error))?;
        let mut contracts = Vec::new();
        for path in listing.files.iter().map(|name| folder.join(name)).filter(|path| !Source::is_hidden(path))
        {
            if path.is_dir() && enter(&path) {
                return Err(Problem::with(path, "is a symlink to a directory, which is not followed")
                    .hint("compare copies without links")
                    .into());
            }
            let is_yaml = Syntax::of(&path) == Syntax::Yaml;
            if is_yaml || path.extension().is_some_and(|own| own.eq_ignore_ascii_case("json")) {
                let source = Source::read(&path, Limits::SCHEMA.bytes)?;
                let says_so =
                    || source.parse(Limits::SCHEMA).is_ok_and(|own| own.get("contract_version").is_some());
                match is_yaml && (folder.ends_with("contracts") || says_so()) {
                    true => contracts.push(path),
                    false => _ = contents.schemas.insert(below(&path), source),
                }
            }
        }
        if !contracts.is_empty() {
            contents.contracts.insert(below(&folder), contracts::load(&contracts)?);
        }
    }
    Ok(contents)
}
