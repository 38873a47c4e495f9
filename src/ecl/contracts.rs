//! What may travel along each edge, and where an envelope oversteps that.

use std::path::Path;

use super::Error;
use super::claims::Claims;
use crate::json::{Fault, text};
use crate::lint;
use crate::wire::common::{EclCode, Gate};
use crate::wire::contract::Contract;
use crate::wire::validators::BUILT_IN_CONTRACTS;
use crate::wire::{CONTRACT_LIMITS, Valid};

/// The part of a contract that an envelope does not keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Breach {
    Edge,
    Performative,
    FileKind,
    Budget,
    Origin,
}

impl Breach {
    /// None for what only an audit reports.
    pub fn code(self) -> Option<EclCode> {
        match self {
            Self::Edge => Some(EclCode::UndeclaredEdge),
            Self::Performative => Some(EclCode::PerformativeNotAllowed),
            Self::FileKind => Some(EclCode::ArtifactKindNotAllowed),
            Self::Budget => Some(EclCode::ContextOverBudget),
            Self::Origin => None,
        }
    }

    pub fn gate(self) -> Gate {
        match self {
            Self::Edge => Gate::C1,
            Self::Performative => Gate::C2,
            Self::FileKind => Gate::C3,
            Self::Budget => Gate::D2,
            Self::Origin => Gate::C4,
        }
    }
}

/// Valid contracts, at most one for each edge from a sender to a receiver.
#[derive(Clone, Debug)]
pub struct Contracts {
    all: Vec<Valid<Contract>>,
    built_in: bool,
}

impl Contracts {
    /// The contracts that are compiled in.
    pub fn built_in() -> Self {
        // The build has validated each, so none is dropped.
        let read = |json: &&str| Valid::new(&serde_json::from_str(json).ok()?).ok();
        Self { all: BUILT_IN_CONTRACTS.iter().filter_map(read).collect(), built_in: true }
    }

    /// The `.yaml` and `.yml` files of a directory. One bad file, or two for one edge, fails them all.
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let loaded =
            lint::contracts::load(folder, CONTRACT_LIMITS, |value| Valid::new(&value)).map_err(Error)?;
        Ok(Self { all: loaded.into_iter().map(|(_, contract)| contract).collect(), built_in: false })
    }

    pub(crate) fn count(&self) -> usize {
        self.all.len()
    }

    pub(super) fn of_edge(&self, from: &str, to: &str) -> Option<&Valid<Contract>> {
        self.all.iter().find(|contract| *contract.from == from && *contract.to == to)
    }

    /// The contract of the edge that an envelope claims.
    pub(super) fn of_claims(&self, claims: &Claims<'_>) -> Option<&Contract> {
        self.of_edge(claims.from?, claims.to?).map(|contract| &**contract)
    }

    /// Whether the lack of a contract says nothing, since the project's own were not given.
    pub(super) fn may_not_know(&self, to: &str) -> bool {
        self.built_in && self.all.iter().all(|contract| *contract.to != to)
    }

    /// Where the claims overstep their contract, in the order of the gates.
    pub(super) fn check(&self, claims: &Claims<'_>) -> Vec<Fault<Breach>> {
        let Some((from, to)) = claims.from.zip(claims.to) else { return Vec::new() };
        match self.of_edge(from, to) {
            Some(contract) => oversteps(contract, claims),
            None => vec![self.undeclared(from, to)],
        }
    }

    fn undeclared(&self, from: &str, to: &str) -> Fault<Breach> {
        let senders = self.all.iter().filter(|contract| *contract.to == to).map(|contract| &contract.from);
        let hint = match text::clip(&text::list(senders), 300) {
            _ if self.may_not_know(to) => {
                "no built-in contract leads to this receiver: pass --contracts DIR".into()
            }
            _ if self.all.is_empty() => {
                "the directory of contracts holds no .yaml or .yml file that is not hidden".into()
            }
            senders if senders.is_empty() => {
                "no contract leads to this receiver: add one for the edge".into()
            }
            senders => format!("this receiver has contracts with {senders}"),
        };
        let fault = Fault::new("/from/eidolon", "has no contract with the receiver").hint(hint);
        fault.found(text::brief(&format!("{from} to {to}"))).code(Breach::Edge)
    }
}

/// The envelope's own words go only into `found`.
fn oversteps(contract: &Valid<Contract>, claims: &Claims<'_>) -> Vec<Fault<Breach>> {
    let forbidden = |pointer, found: String, allowed: String| {
        let message = format!("is not allowed by the contract, which allows {}", text::clip(&allowed, 300));
        let hint = format!("keep to the contract from {} to {}, or widen it", contract.from, contract.to);
        Fault::new(pointer, message).found(text::brief(&found)).hint(hint)
    };
    let mut faults = Vec::new();
    if let Some(used) = claims.performative.filter(|used| !contract.performatives_allowed.contains(used)) {
        let fault = forbidden("/performative", used.to_string(), text::list(&contract.performatives_allowed));
        faults.push(fault.code(Breach::Performative));
    }
    if let Some(kind) = claims.kind.filter(|kind| contract.kinds().all(|allowed| allowed != *kind)) {
        let fault = forbidden("/artifact/kind", kind.into(), text::list(contract.kinds()));
        faults.push(fault.code(Breach::FileKind));
    }
    if let Some((used, most)) = claims.tokens_used.zip(contract.budget()).filter(|(used, most)| used > most) {
        let fault = forbidden("/context_delta/tokens_used", used.to_string(), format!("at most {most}"));
        faults.push(fault.code(Breach::Budget));
    }
    if let Some(origin) = claims.origin.filter(|origin| *origin != contract.edge_origin) {
        faults.push(
            forbidden("/edge_origin", origin.to_string(), contract.edge_origin.to_string())
                .code(Breach::Origin),
        );
    }
    faults
}
