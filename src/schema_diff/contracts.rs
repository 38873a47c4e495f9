//! Compares two sets of contracts, edge by edge.

use std::path::PathBuf;

use super::logic::Side;
use super::{Comparison, DiffFinding, Versions};
use crate::diagnostic::{Fault, Problem};
use crate::document::Source;
use crate::json_schema::lint;
use crate::wire::contract::{Contract, at};
use crate::wire::{CONTRACT_LIMITS, Valid};

type Loaded = Vec<(Source, Valid<Contract>)>;

/// Compares the contracts of one directory. An unusable file is a finding, and its other version is
/// left out.
pub fn compare(files: Versions<&[PathBuf]>, comparison: &mut Comparison) {
    let load =
        |files| lint::contracts::load_usable(files, CONTRACT_LIMITS, |value| Valid::new(&value));
    let (mut old, old_problems) = load(files.old);
    let (mut new, new_problems) = load(files.new);
    for (contracts, other_problems) in [(&mut old, &new_problems), (&mut new, &old_problems)] {
        contracts.retain(|(source, _)| {
            let mut unusable = other_problems.iter().flat_map(|problem| &problem.file);
            unusable.all(|file| file.file_name() != source.name.file_name())
        });
    }
    comparison.unusable([new_problems, old_problems].concat());
    let contracts = Versions {
        old: &old,
        new: &new,
    };
    comparison.backward.extend(
        losses(contracts, Side::New)
            .into_iter()
            .map(DiffFinding::breaking),
    );
    comparison.forward.extend(
        losses(contracts, Side::Old)
            .into_iter()
            .map(DiffFinding::breaking),
    );
}

/// Lists what the `refuser`'s contracts forbid and the other version's allow.
fn losses(contracts: Versions<&Loaded>, refuser: Side) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (source, contract) in contracts.of(!refuser) {
        let from = &contract.from;
        let to = &contract.to;
        let same_edge = contracts
            .of(refuser)
            .iter()
            .find(|(_, other)| other.from == *from && other.to == *to);
        let Some((refusing_source, refusing)) = same_edge else {
            let fault = Fault::new(
                at::FROM,
                format!("the edge from {from} to {to} {}", gone(refuser)),
            );
            problems.extend(source.problems(vec![fault]));
            continue;
        };
        let versions = Versions {
            old: &**contract,
            new: &**contract,
        }
        .with(refuser, refusing);
        let new_source = if refuser == Side::New {
            refusing_source
        } else {
            source
        };
        problems.extend(new_source.problems(losses_on_edge(versions, refuser)));
    }
    problems
}

fn losses_on_edge(contracts: Versions<&Contract>, refuser: Side) -> Vec<Fault> {
    let accepting = contracts.of(!refuser);
    let refusing = contracts.of(refuser);
    // No `..` here: a field that is added to the schema must either be compared, or be ignored on
    // purpose.
    let Contract {
        edge_origin,
        performatives_allowed,
        artifacts,
        // Its budget is compared below.
        context_delta: _,
        // Only a strict receiver enforces this.
        trust_level: _,
        contract_version: _,
        from: _,
        to: _,
        notes: _,
    } = accepting;
    let gone = gone(refuser);
    let mut faults = Vec::new();
    for performative in performatives_allowed {
        if !refusing.performatives_allowed.contains(performative) {
            faults.push(Fault::new(
                at::PERFORMATIVES_ALLOWED,
                format!("the performative {performative} {gone}"),
            ));
        }
    }
    for artifact in artifacts {
        if refusing
            .artifacts
            .iter()
            .all(|other| other.kind != artifact.kind)
        {
            faults.push(Fault::new(
                at::ARTIFACTS,
                format!("the kind `{}` {gone}", artifact.kind),
            ));
        }
    }
    if refusing.edge_origin != *edge_origin {
        let Versions { old, new } = contracts.map(|contract| contract.edge_origin);
        faults.push(Fault::new(
            at::EDGE_ORIGIN,
            format!("the origin changed from {old} to {new}"),
        ));
    }
    if refusing.budget().unwrap_or(u64::MAX) < accepting.budget().unwrap_or(u64::MAX) {
        let Versions { old, new } = contracts.map(|contract| {
            contract
                .budget()
                .map_or("no limit".into(), |max| max.to_string())
        });
        let moved = if refuser == Side::New {
            "lowered"
        } else {
            "raised"
        };
        faults.push(Fault::new(
            at::context_delta::TOKEN_BUDGET_MAX,
            format!("the budget was {moved} from {old} to {new}"),
        ));
    }
    faults
}

/// Says what happened to something that the refuser does not have.
fn gone(refuser: Side) -> &'static str {
    if refuser == Side::New {
        "was removed"
    } else {
        "was added"
    }
}
