//! What one set of contracts allows and the other does not.

use std::path::PathBuf;

use super::{Comparison, DiffFinding, Versions};
use crate::json::{Fault, Problem, Source};
use crate::lint;
use crate::schema::logic::Side;
use crate::wire::contract::Contract;
use crate::wire::{CONTRACT_LIMITS, Valid};

type Loaded = Vec<(Source, Valid<Contract>)>;

/// Compares the contracts of one directory. An unusable file is a finding, and its namesake is left out.
pub fn compare(files: Versions<&[PathBuf]>, comparison: &mut Comparison) {
    let load = |files| lint::contracts::load_usable(files, CONTRACT_LIMITS, |value| Valid::new(&value));
    let ((mut old, old_problems), (mut new, new_problems)) = (load(files.old), load(files.new));
    for (contracts, other_problems) in [(&mut old, &new_problems), (&mut new, &old_problems)] {
        contracts.retain(|(source, _)| {
            other_problems.iter().all(|problem| problem.file.file_name() != source.name.file_name())
        });
    }
    comparison.unusable([new_problems, old_problems].concat());
    let contracts = Versions { old: &old, new: &new };
    comparison.backward.extend(lacking(contracts, Side::New).into_iter().map(DiffFinding::breaking));
    comparison.forward.extend(lacking(contracts, Side::Old).into_iter().map(DiffFinding::breaking));
}

/// What the contracts of one side lack of the other's.
fn lacking(contracts: Versions<&Loaded>, side: Side) -> Vec<Problem> {
    let (gone, moved) = if side == Side::New { ("was removed", "lowered") } else { ("was added", "raised") };
    let mut problems = Vec::new();
    for wide in contracts.of(!side) {
        // No `..`: a new field must be compared, or be passed over here because nothing enforces it.
        let Contract {
            contract_version: _,
            from,
            to,
            edge_origin,
            performatives_allowed,
            artifacts,
            context_delta: _,
            trust_level: _,
            notes: _,
        } = &*wide.1;
        let Some(narrow) = contracts.of(side).iter().find(|(_, own)| own.from == *from && own.to == *to)
        else {
            problems.extend(
                wide.0.problems(vec![Fault::new("/from", format!("the edge from {from} to {to} {gone}"))]),
            );
            continue;
        };
        let mut faults = Vec::new();
        for performative in
            performatives_allowed.iter().filter(|own| !narrow.1.performatives_allowed.contains(own))
        {
            faults.push(Fault::new(
                "/performatives_allowed",
                format!("the performative {performative} {gone}"),
            ));
        }
        for artifact in
            artifacts.iter().filter(|own| narrow.1.artifacts.iter().all(|other| other.kind != own.kind))
        {
            faults.push(Fault::new("/artifacts", format!("the kind `{}` {gone}", artifact.kind)));
        }
        let Versions { old, new } = match side {
            Side::Old => Versions { old: narrow, new: wide },
            Side::New => Versions { old: wide, new: narrow },
        };
        if narrow.1.edge_origin != *edge_origin {
            let message = format!("the origin changed from {} to {}", old.1.edge_origin, new.1.edge_origin);
            faults.push(Fault::new("/edge_origin", message));
        }
        if narrow.1.budget().unwrap_or(u64::MAX) < wide.1.budget().unwrap_or(u64::MAX) {
            let [old, new] =
                [old, new].map(|(_, own)| own.budget().map_or("no limit".into(), |most| most.to_string()));
            faults.push(Fault::new(
                "/context_delta/token_budget_max",
                format!("the budget was {moved} from {old} to {new}"),
            ));
        }
        problems.extend(new.0.problems(faults));
    }
    problems
}
