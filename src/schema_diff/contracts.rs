//! Compares two sets of contracts, edge by edge, with the schemas that they name.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::fingerprint::Fingerprint;
use super::logic::Side;
use super::{Comparison, DiffFinding, DiffOptions, Versions, contract_terms, listing, pair};
use crate::diagnostic::{Error, Fault, Problem, text};
use crate::document::{Limits, Source, Store, Syntax};
use crate::json_schema::lint;
use crate::wire::contract::{Contract, at, field};
use crate::wire::{CONTRACT_LIMITS, SchemaRef, Valid};

type Loaded = (Source, Valid<Contract>);

/// Whether a file says that it is a contract, however invalid it may be.
pub fn is_contract(source: &Source) -> bool {
    let key = field::CONTRACT_VERSION;
    let yaml = || source.clone().read_as(Syntax::Yaml).parse(Limits::SCHEMA);
    source.mentions(key) && yaml().is_ok_and(|document| document.get(key).is_some())
}

/// Compares two contracts. Fails if either is invalid.
pub fn compare_files(
    sources: Versions<&Source>,
    stores: Versions<&dyn Store>,
    options: DiffOptions,
) -> Result<Comparison, Error> {
    let load = |source: &Source| -> Result<Vec<Loaded>, Error> {
        let source = source.clone().read_as(Syntax::Yaml);
        let contract = Valid::new(&source.parse(CONTRACT_LIMITS)?);
        let contract = contract.map_err(|faults| source.problems(faults))?;
        Ok(vec![(source, contract)])
    };
    let (old, new) = (load(sources.old)?, load(sources.new)?);
    Ok(compare_loaded(
        Versions {
            old: &old,
            new: &new,
        },
        stores,
        options,
    ))
}

/// Compares the contracts of one directory. An unusable file is a finding, and its other version is
/// left out.
pub fn compare_all(
    files: Versions<&[PathBuf]>,
    stores: Versions<&dyn Store>,
    options: DiffOptions,
) -> Comparison {
    let Versions {
        old: (mut old, old_problems),
        new: (mut new, new_problems),
    } = stores.zip(files).map(|(store, files)| {
        lint::contracts::load_usable(store, files, CONTRACT_LIMITS, |value| Valid::new(&value))
    });
    for (contracts, other_problems) in [(&mut old, &new_problems), (&mut new, &old_problems)] {
        contracts.retain(|(source, _)| {
            let mut unusable = other_problems.iter().flat_map(|problem| &problem.file);
            unusable.all(|file| file.file_name() != source.name.file_name())
        });
    }
    let mut comparison = Comparison::default();
    comparison.unusable([new_problems, old_problems].concat());
    comparison.extend(compare_loaded(
        Versions {
            old: &old,
            new: &new,
        },
        stores,
        options,
    ));
    comparison
}

fn compare_loaded(
    contracts: Versions<&[Loaded]>,
    stores: Versions<&dyn Store>,
    options: DiffOptions,
) -> Comparison {
    let mut edges = EdgeComparison {
        stores,
        options,
        comparison: Comparison::default(),
        missing_schemas: BTreeSet::new(),
    };
    for old in contracts.old {
        match on_same_edge(contracts.new, old) {
            Some(new) => edges.add(Versions { old, new }),
            None => edges
                .comparison
                .backward
                .extend(edge_break(old, "was removed")),
        }
    }
    let mut comparison = edges.comparison;
    for new in contracts.new {
        if on_same_edge(contracts.old, new).is_none() {
            comparison.forward.extend(edge_break(new, "was added"));
        }
    }
    if !edges.missing_schemas.is_empty() {
        let names = listing::of(&Vec::from_iter(edges.missing_schemas));
        let message = format!(
            "neither version has these schemas, so a strict receiver refuses their payloads: {names}"
        );
        comparison.notes.push(Problem::general(message));
    }
    comparison.merge_repeats();
    comparison
}

fn on_same_edge<'a>(contracts: &'a [Loaded], (_, contract): &Loaded) -> Option<&'a Loaded> {
    let mut all = contracts.iter();
    all.find(|(_, other)| other.from == contract.from && other.to == contract.to)
}

fn edge_break((source, contract): &Loaded, what: &str) -> impl Iterator<Item = DiffFinding> {
    let message = format!("the edge from {} to {} {what}", contract.from, contract.to);
    let problems = source.problems(vec![Fault::new(at::FROM, message)]);
    problems.into_iter().map(DiffFinding::stated)
}

/// Turns faults in NEW into breaks. One whose message is no fingerprint gets that of both files.
fn breaks(contracts: Versions<&Source>, faults: Vec<Fault>) -> Vec<DiffFinding> {
    let stated = |problem| {
        let mut finding = DiffFinding::stated(problem);
        if finding.fingerprint.is_empty() {
            finding.fingerprint = Fingerprint::of_files([contracts.old, contracts.new]);
        }
        finding
    };
    let problems = contracts.new.problems(faults);
    problems.into_iter().map(stated).collect()
}

struct EdgeComparison<'a> {
    stores: Versions<&'a dyn Store>,
    options: DiffOptions,
    comparison: Comparison,
    missing_schemas: BTreeSet<String>,
}

impl EdgeComparison<'_> {
    fn add(&mut self, loaded: Versions<&Loaded>) {
        let sources = loaded.map(|(source, _)| source);
        let contracts = loaded.map(|(_, contract)| &**contract);
        let edge = format!("{} {}", contracts.new.from, contracts.new.to);
        let mut of_terms = Comparison {
            notes: sources.new.problems(contract_terms::unjudged(contracts)),
            ..Comparison::default()
        };
        for refuser in [Side::New, Side::Old] {
            let losses = breaks(sources, contract_terms::losses(contracts, refuser));
            of_terms.against(refuser).extend(losses);
        }
        self.add_part(of_terms, &edge);
        for (kind, schemas) in contract_terms::schema_pairs(contracts) {
            let of_payload = match (schemas.old, schemas.new) {
                (Some(old), Some(new)) => self.compare_schemas(Versions { old, new }, sources),
                (Some(only), None) => Ok(self.only_schema(kind, only, sources, Side::Old)),
                (None, Some(only)) => Ok(self.only_schema(kind, only, sources, Side::New)),
                (None, None) => continue,
            };
            match of_payload {
                Ok(of_payload) => self.add_part(of_payload, &format!("{edge} {kind}")),
                Err(error) => self.comparison.unusable(error.problems),
            }
        }
    }

    fn add_part(&mut self, mut part: Comparison, user: &str) {
        for finding in part.findings_mut() {
            finding.fingerprint.bind_to(user);
        }
        self.comparison.extend(part);
    }

    /// Returns the break for a schema that only the `refuser`'s contract names.
    fn only_schema(
        &self,
        kind: &str,
        schema: SchemaRef<'_>,
        contracts: Versions<&Source>,
        refuser: Side,
    ) -> Comparison {
        let bundle = schema.load(self.stores.of(refuser), &contracts.of(refuser).name);
        let fault = contract_terms::only_schema(kind, schema, refuser);
        let mut comparison = Comparison::default();
        for mut finding in breaks(contracts, vec![fault]) {
            // The break is all that the schema demands, so one that is unusable cannot be accepted.
            match &bundle {
                Ok(bundle) => finding
                    .fingerprint
                    .merge(Fingerprint::of_files(bundle.sources())),
                Err(_) => finding.fingerprint = Fingerprint::default(),
            }
            comparison.against(refuser).push(finding);
        }
        comparison
    }

    /// Compares the schemas that two contracts name for a kind of payload.
    fn compare_schemas(
        &mut self,
        schemas: Versions<SchemaRef<'_>>,
        contracts: Versions<&Source>,
    ) -> Result<Comparison, Error> {
        let sides = schemas.zip(contracts).zip(self.stores);
        let exists =
            sides.map(|((schema, contract), store)| store.is_file(&schema.path(&contract.name)));
        if schemas.old == schemas.new && !exists.old && !exists.new {
            self.missing_schemas
                .insert(text::brief(schemas.new.written));
            return Ok(Comparison::default());
        }
        let bundles = sides.map(|((schema, contract), store)| schema.load(store, &contract.name));
        let (old, new) = (bundles.old?, bundles.new?);
        // A strict receiver takes no payload under a schema that fails this.
        if old.require_effective().is_ok() {
            new.require_effective()?;
        }
        pair::compare(&old, &new, self.options)
    }
}
