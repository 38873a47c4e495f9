//! Compares two directories: each schema with the file of the same name, and the contracts by edge.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Comparison, DiffFinding, DiffOptions, Versions, WitnessRoom, contracts, labels, pair};
use crate::diagnostic::{Error, Problem};
use crate::document::{Limits, Source, Syntax};
use crate::json_schema::load::{Bundle, Catalog, SchemaOptions};
use crate::os::fs;
use crate::wire::contract::field::CONTRACT_VERSION;

/// The files of one directory, each by its path below it.
struct DirectoryFiles {
    schemas: BTreeMap<PathBuf, Result<Source, Problem>>,
    /// By the directory that holds them.
    contracts: BTreeMap<PathBuf, Vec<PathBuf>>,
    options: SchemaOptions,
}

impl DirectoryFiles {
    fn bundle(&self, source: &Result<Source, Problem>) -> Result<Bundle, Error> {
        Bundle::new(source.clone()?, "", &self.options)
    }
}

struct DirectoryComparison {
    comparison: Comparison,
    backward_room: WitnessRoom,
    forward_room: WitnessRoom,
    /// The files that changed and are not schemas. Each is a finding unless some schema refers to
    /// it.
    changed_others: Vec<Problem>,
    referred_to: HashSet<PathBuf>,
    has_schema: bool,
}

pub fn compare(
    old: &Path,
    new: &Path,
    options: &SchemaOptions,
    diff_options: DiffOptions,
) -> Result<Comparison, Error> {
    let before = read(old, options)?;
    let after = read(new, options)?;
    let mut progress = DirectoryComparison {
        comparison: Comparison::default(),
        backward_room: WitnessRoom::new(),
        forward_room: WitnessRoom::new(),
        changed_others: Vec::new(),
        referred_to: HashSet::new(),
        has_schema: false,
    };
    for name in BTreeSet::from_iter(before.schemas.keys().chain(after.schemas.keys())) {
        let [old_bundle, new_bundle] =
            [&before, &after].map(|files| Some(files.bundle(files.schemas.get(name)?)));
        if let Err(error) = progress.add(&old.join(name), old_bundle, new_bundle, diff_options) {
            progress.comparison.unusable(error.problems);
        }
    }
    let DirectoryComparison {
        mut comparison,
        changed_others,
        referred_to,
        has_schema,
        ..
    } = progress;
    for other in changed_others {
        let is_referred_to = |file: &PathBuf| {
            file.canonicalize()
                .is_ok_and(|real| referred_to.contains(&real))
        };
        if let Some(file) = other.file.clone().filter(is_referred_to) {
            let message = "changed, and is not a schema, so only the parts that a schema refers \
                           to are compared";
            comparison.notes.push(Problem::with(file, message));
        } else {
            comparison.unusable(vec![other]);
        }
    }
    let directories = BTreeSet::from_iter(before.contracts.keys().chain(after.contracts.keys()));
    if !has_schema && directories.is_empty() && comparison.backward.is_empty() {
        let hint = "name directories with `.json` schemas or `.yaml` contracts";
        return Err(Problem::with(new, "contains no schema and no contract")
            .hint(hint)
            .into());
    }
    for directory in directories {
        let files = Versions {
            old: &before,
            new: &after,
        }
        .map(|files| files.contracts.get(directory));
        contracts::compare(
            files.map(|files| files.map_or(&[][..], Vec::as_slice)),
            &mut comparison,
        );
    }
    // A change in a shared definition is found once for each schema that uses it.
    for findings in [&mut comparison.backward, &mut comparison.forward] {
        let mut seen = HashSet::new();
        findings.retain(|finding| seen.insert(finding.problem.to_string()));
    }
    let mut seen = HashSet::new();
    comparison
        .notes
        .retain(|note| seen.insert(note.to_string()));
    Ok(comparison)
}

/// It is None if the directory has no file of that name.
type Namesake = Option<Result<Bundle, Error>>;

impl DirectoryComparison {
    /// Compares the two files of one name. Fails if one of them is unusable.
    fn add(
        &mut self,
        old_path: &Path,
        old: Namesake,
        new: Namesake,
        options: DiffOptions,
    ) -> Result<(), Error> {
        let Some(new) = new.transpose()? else {
            if old.is_some_and(|old| old.is_ok_and(|old| is_not_a_schema(&old))) {
                self.comparison.notes.push(Problem::with(
                    old_path,
                    "was removed, which breaks nothing, since it is not a schema",
                ));
            } else {
                let problem = Problem::with(old_path, "this schema was removed");
                self.comparison.both_ways(DiffFinding::breaking(
                    problem.hint("keep it beside its successor"),
                ));
            }
            return Ok(());
        };
        let Some(old) = old.transpose()? else {
            self.has_schema |= !is_not_a_schema(&new);
            return Ok(());
        };
        if is_not_a_schema(&old) && is_not_a_schema(&new) {
            if !old.is_written_like(&new) {
                self.changed_others.extend(new.no_schema());
            }
            return Ok(());
        }
        let pair = pair::compare(&old, &new, options)?;
        self.has_schema = true;
        self.referred_to.extend(
            new.sources()
                .filter_map(|source| source.name.canonicalize().ok()),
        );
        self.comparison.backward.extend(keeping_witnesses_within(
            pair.backward,
            &mut self.backward_room,
        ));
        self.comparison.forward.extend(keeping_witnesses_within(
            pair.forward,
            &mut self.forward_room,
        ));
        self.comparison.notes.extend(pair.notes);
        if old.schema != new.schema {
            labels::compare(
                Versions {
                    old: &old,
                    new: &new,
                },
                &mut self.comparison,
            );
        }
        Ok(())
    }
}

/// Whether the named file is not a schema. The files that it refers to do not count.
fn is_not_a_schema(bundle: &Bundle) -> bool {
    bundle.no_schema_at("").is_some()
}

/// Drops the witnesses that there is no room for, and keeps their findings.
fn keeping_witnesses_within(
    mut findings: Vec<DiffFinding>,
    room: &mut WitnessRoom,
) -> Vec<DiffFinding> {
    for finding in &mut findings {
        finding
            .witness
            .take_if(|witness| !room.takes(&witness.document));
    }
    findings
}

/// Every JSON or YAML file is a schema or a contract, unless it is hidden or under `examples`.
fn read(top: &Path, options: &SchemaOptions) -> Result<DirectoryFiles, Error> {
    let enter =
        |directory: &Path| !directory.ends_with("examples") && !Source::is_hidden(directory);
    let below = |path: &Path| path.strip_prefix(top).unwrap_or(path).to_owned();
    let options = SchemaOptions {
        catalog: Some(Arc::new(Catalog::new(top))),
        ..options.clone()
    };
    let mut contents = DirectoryFiles {
        schemas: BTreeMap::new(),
        contracts: BTreeMap::new(),
        options,
    };
    for (directory, listing) in fs::walk(top, enter) {
        let listing = listing.map_err(|error| Problem::unreadable(&directory, &error))?;
        for path in listing
            .files
            .iter()
            .map(|name| directory.join(name))
            .filter(|path| !Source::is_hidden(path))
        {
            if path.is_dir() && enter(&path) {
                return Err(Problem::with(
                    path,
                    "is a symlink to a directory, which is not followed",
                )
                .hint("compare copies without links")
                .into());
            }
            if !Syntax::is_named_by(&path) {
                continue;
            }
            let source = Source::read(&path, Limits::SCHEMA.bytes);
            if Syntax::of(&path) == Syntax::Yaml
                && (directory.ends_with("contracts") || source.as_ref().is_ok_and(is_contract))
            {
                contents
                    .contracts
                    .entry(below(&directory))
                    .or_default()
                    .push(path);
            } else {
                contents.schemas.insert(below(&path), source);
            }
        }
    }
    Ok(contents)
}

fn is_contract(source: &Source) -> bool {
    source
        .parse(Limits::SCHEMA)
        .is_ok_and(|document| document.get(CONTRACT_VERSION).is_some())
}
