//! Compares two sets of contracts, edge by edge, with the schemas that they name.

use std::path::PathBuf;

use super::contract_terms::{self, SchemaPair};
use super::logic::Side;
use super::{Comparison, DiffFinding, DiffOptions, Versions, pair};
use crate::diagnostic::{Error, Fault, Problem, text};
use crate::document::{Limits, Source, Store, Syntax};
use crate::json_schema::lint;
use crate::wire::contract::{Contract, at, field};
use crate::wire::{CONTRACT_LIMITS, Valid};

type Loaded = (Source, Valid<Contract>);

/// Whether a file says that it is a contract, however invalid it may be.
pub fn is_contract(source: &Source) -> bool {
    let key = field::CONTRACT_VERSION;
    let yaml = || source.clone().read_as(Syntax::Yaml).parse(Limits::SCHEMA);
    source
        .bytes
        .windows(key.len())
        .any(|text| text == key.as_bytes())
        && yaml().is_ok_and(|document| document.get(key).is_some())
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
    let mut comparison = Comparison::default();
    for old in contracts.old {
        match on_same_edge(contracts.new, old) {
            Some(new) => compare_edge(Versions { old, new }, stores, options, &mut comparison),
            None => comparison.backward.extend(edge_gone(old, "was removed")),
        }
    }
    for new in contracts.new {
        if on_same_edge(contracts.old, new).is_none() {
            comparison.forward.extend(edge_gone(new, "was added"));
        }
    }
    comparison
}

fn on_same_edge<'a>(contracts: &'a [Loaded], (_, contract): &Loaded) -> Option<&'a Loaded> {
    let mut all = contracts.iter();
    all.find(|(_, other)| other.from == contract.from && other.to == contract.to)
}

fn edge_gone((source, contract): &Loaded, what: &str) -> impl Iterator<Item = DiffFinding> {
    let message = format!("the edge from {} to {} {what}", contract.from, contract.to);
    breaks(source, vec![Fault::new(at::FROM, message)])
}

fn breaks(source: &Source, faults: Vec<Fault>) -> impl Iterator<Item = DiffFinding> + use<> {
    source.problems(faults).into_iter().map(DiffFinding::stated)
}

fn compare_edge(
    loaded: Versions<&Loaded>,
    stores: Versions<&dyn Store>,
    options: DiffOptions,
    comparison: &mut Comparison,
) {
    let sources = loaded.map(|(source, _)| source);
    let contracts = loaded.map(|(_, contract)| &**contract);
    let losses = |refuser| breaks(sources.new, contract_terms::losses(contracts, refuser));
    comparison.backward.extend(losses(Side::New));
    comparison.forward.extend(losses(Side::Old));
    let notes = sources.new.problems(contract_terms::unjudged(contracts));
    comparison.notes.extend(notes);
    for schemas in contract_terms::schema_pairs(contracts) {
        match compare_schemas(schemas, sources, stores, options) {
            Ok(of_payload) => comparison.extend(of_payload),
            Err(error) => comparison.unusable(error.problems),
        }
    }
}

/// Compares the schemas that two contracts name for a kind of payload.
fn compare_schemas(
    schemas: SchemaPair<'_>,
    contracts: Versions<&Source>,
    stores: Versions<&dyn Store>,
    options: DiffOptions,
) -> Result<Comparison, Error> {
    let sides = schemas.zip(contracts).zip(stores);
    let exists =
        sides.map(|((schema, contract), store)| store.is_file(&schema.path(&contract.name)));
    if schemas.old == schemas.new && !exists.old && !exists.new {
        let message = format!(
            "not compared: neither version has {}, so a strict receiver refuses its payloads",
            text::brief(schemas.new.written)
        );
        let notes = vec![Problem::with(&contracts.new.name, message)];
        return Ok(Comparison {
            notes,
            ..Comparison::default()
        });
    }
    let bundles = sides.map(|((schema, contract), store)| schema.load(store, &contract.name));
    pair::compare(&bundles.old?, &bundles.new?, options)
}
