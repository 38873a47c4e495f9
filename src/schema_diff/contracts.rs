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
    breaks(source, vec![Fault::new(at::FROM, message)])
}

fn breaks(source: &Source, faults: Vec<Fault>) -> impl Iterator<Item = DiffFinding> + use<> {
    source.problems(faults).into_iter().map(DiffFinding::stated)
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
        for refuser in [Side::New, Side::Old] {
            let losses = breaks(sources.new, contract_terms::losses(contracts, refuser));
            self.comparison.against(refuser).extend(losses);
        }
        let notes = sources.new.problems(contract_terms::unjudged(contracts));
        self.comparison.notes.extend(notes);
        for (kind, schemas) in contract_terms::schema_pairs(contracts) {
            match (schemas.old, schemas.new) {
                (Some(old), Some(new)) => {
                    match self.compare_schemas(Versions { old, new }, sources) {
                        Ok(of_payload) => self.comparison.extend(of_payload),
                        Err(error) => self.comparison.unusable(error.problems),
                    }
                }
                (Some(only), None) => self.add_only_schema(kind, only, sources, Side::Old),
                (None, Some(only)) => self.add_only_schema(kind, only, sources, Side::New),
                (None, None) => {}
            }
        }
    }

    fn add_only_schema(
        &mut self,
        kind: &str,
        schema: SchemaRef<'_>,
        contracts: Versions<&Source>,
        refuser: Side,
    ) {
        let bundle = schema.load(self.stores.of(refuser), &contracts.of(refuser).name);
        let fault = contract_terms::only_schema(kind, schema, refuser);
        for mut finding in breaks(contracts.new, vec![fault]) {
            // The break is all that the schema demands, so one that is unusable cannot be accepted.
            let of_all = |bundle| {
                Fingerprint::of_all(Versions {
                    old: bundle,
                    new: bundle,
                })
            };
            match &bundle {
                Ok(bundle) => finding.fingerprint.merge(of_all(bundle)),
                Err(_) => finding.fingerprint = Fingerprint::default(),
            }
            self.comparison.against(refuser).push(finding);
        }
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
