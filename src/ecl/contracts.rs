//! Checks an envelope against the contract of its edge. An edge is one sender and one receiver.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::claims::Claims;
use super::payload_schemas::PayloadSchemas;
use crate::diagnostic::{Error, Fault, Setting, text};
use crate::document::Syntax;
use crate::json_schema::lint;
use crate::wire::common::{EclCode, Gate};
use crate::wire::contract::{AllowedArtifact, ContextLimits, Contract};
use crate::wire::envelope::at;
use crate::wire::validators::BUILT_IN_CONTRACTS;
use crate::wire::{CONTRACT_LIMITS, SchemaRef, Valid};

/// The part of a contract that an envelope breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Breach {
    Edge,
    Performative,
    ArtifactKind,
    Budget,
    Origin,
}

impl Breach {
    /// Returns the code that a receiver reports, or None if only an audit reports this.
    pub fn code(self) -> Option<EclCode> {
        match self {
            Self::Edge => Some(EclCode::UndeclaredEdge),
            Self::Performative => Some(EclCode::PerformativeNotAllowed),
            Self::ArtifactKind => Some(EclCode::ArtifactKindNotAllowed),
            Self::Budget => Some(EclCode::ContextOverBudget),
            Self::Origin => None,
        }
    }

    pub fn gate(self) -> Gate {
        match self {
            Self::Edge => Gate::C1,
            Self::Performative => Gate::C2,
            Self::ArtifactKind => Gate::C3,
            Self::Budget => Gate::D2,
            Self::Origin => Gate::C4,
        }
    }
}

/// Valid contracts, at most one for each edge from a sender to a receiver.
#[derive(Clone, Debug)]
pub struct Contracts {
    all: Vec<Valid<Contract>>,
    /// The file of each, in the same order. The built-in ones have none, and name no schema.
    files: Vec<PathBuf>,
    schemas: Arc<PayloadSchemas>,
    built_in: bool,
}

impl Contracts {
    /// The contracts that are compiled in.
    pub fn built_in() -> Self {
        // The build has validated each, so none is dropped.
        let read = |json: &&str| Valid::new(&serde_json::from_str(json).ok()?).ok();
        Self {
            all: BUILT_IN_CONTRACTS.iter().filter_map(read).collect(),
            files: Vec::new(),
            schemas: Arc::default(),
            built_in: true,
        }
    }

    /// The `.yaml` and `.yml` files of a directory. One bad file, or two for one edge, fails them
    /// all. A schema that one names is read when a strict receiver first needs it.
    pub fn load(directory: &Path) -> Result<Self, Error> {
        let loaded = lint::contracts::load(directory, CONTRACT_LIMITS, |value| Valid::new(&value))?;
        let (files, all) = loaded
            .into_iter()
            .map(|(source, contract)| (source.name, contract))
            .unzip();
        Ok(Self {
            all,
            files,
            schemas: Arc::default(),
            built_in: false,
        })
    }

    /// Returns the contract from one agent to another.
    pub(super) fn of_edge(&self, from: &str, to: &str) -> Option<&Contract> {
        self.all
            .iter()
            .map(|contract| &**contract)
            .find(|contract| *contract.from == from && *contract.to == to)
    }

    /// The contract of the edge that an envelope claims.
    pub(super) fn of_claims(&self, claims: &Claims<'_>) -> Option<&Contract> {
        self.of_edge(claims.from?, claims.to?)
    }

    /// Validates a payload's data under a schema that one of these contracts names.
    pub(super) fn schema_faults(
        &self,
        contract: &Contract,
        schema: SchemaRef<'_>,
        data: &[u8],
        syntax: Syntax,
    ) -> Vec<Fault> {
        let mut files = self.all.iter().zip(&self.files);
        let file = files.find(|(other, _)| other.from == contract.from && other.to == contract.to);
        self.schemas.faults(
            schema,
            file.map_or(Path::new(""), |(_, file)| file),
            data,
            syntax,
        )
    }

    /// Whether this receiver may well have contracts that we were not given: the built-in ones are
    /// in use, and none of them leads to it.
    pub(super) fn may_not_know(&self, to: &str) -> bool {
        self.built_in && self.all.iter().all(|contract| *contract.to != to)
    }

    /// Returns each way in which the claims break their contract, in the order of the gates.
    pub(super) fn check(&self, claims: &Claims<'_>) -> Vec<Fault<Breach>> {
        let Some((from, to)) = claims.from.zip(claims.to) else {
            return Vec::new();
        };
        match self.of_edge(from, to) {
            Some(contract) => breaches(contract, claims),
            None => vec![self.undeclared(from, to)],
        }
    }

    fn undeclared(&self, from: &str, to: &str) -> Fault<Breach> {
        let fault = Fault::new(at::from::EIDOLON, "has no contract with the receiver")
            .found(text::brief(&format!("{from} to {to}")))
            .code(Breach::Edge);
        let senders = self
            .all
            .iter()
            .filter(|contract| *contract.to == to)
            .map(|contract| &contract.from);
        let senders = text::clip(&text::list(senders), 300);
        if self.may_not_know(to) {
            fault
                .hint("no built-in contract leads to this receiver, so give your own contracts")
                .setting(Setting::Contracts)
        } else if self.all.is_empty() {
            fault.hint(
                "the directory of contracts contains no .yaml or .yml file that is not hidden",
            )
        } else if senders.is_empty() {
            fault.hint("no contract leads to this receiver: add one for the edge")
        } else {
            fault.hint(format!("this receiver has contracts with {senders}"))
        }
    }
}

/// Text from the envelope goes only into each fault's `found`, which the hook does not show to a
/// model.
fn breaches(contract: &Contract, claims: &Claims<'_>) -> Vec<Fault<Breach>> {
    // No `..` here: a field that is added to the schema must either be enforced, or be ignored on
    // purpose.
    let Contract {
        from,
        to,
        edge_origin,
        performatives_allowed,
        artifacts,
        context_delta,
        // Only a strict receiver enforces this, in `strict.rs`.
        trust_level: _,
        contract_version: _,
        notes: _,
    } = contract;
    let mut faults = Vec::new();
    let mut add = |breach, pointer, found: &str, allowed: String| {
        let message = format!(
            "is not allowed by the contract, which allows {}",
            text::clip(&allowed, 300)
        );
        let hint = format!("keep to the contract from {from} to {to}, or widen it");
        faults.push(
            Fault::new(pointer, message)
                .found(text::brief(found))
                .hint(hint)
                .code(breach),
        );
    };
    if let Some(performative) = claims.performative
        && !performatives_allowed.contains(&performative)
    {
        add(
            Breach::Performative,
            at::PERFORMATIVE,
            &performative.to_string(),
            text::list(performatives_allowed),
        );
    }
    if let Some(kind) = claims.kind
        && !artifacts.iter().any(|artifact| allows_kind(artifact, kind))
    {
        add(
            Breach::ArtifactKind,
            at::artifact::KIND,
            kind,
            text::list(contract.kinds()),
        );
    }
    if let Some(ContextLimits {
        token_budget_max: Some(max),
        // Only a strict receiver enforces this, in `strict.rs`.
        required_handles: _,
    }) = context_delta
        && let Some(used) = claims.tokens_used
        && used > *max
    {
        add(
            Breach::Budget,
            at::context_delta::TOKENS_USED,
            &used.to_string(),
            format!("at most {max}"),
        );
    }
    if let Some(origin) = claims.origin
        && origin != *edge_origin
    {
        add(
            Breach::Origin,
            at::EDGE_ORIGIN,
            &origin.to_string(),
            edge_origin.to_string(),
        );
    }
    faults
}

fn allows_kind(artifact: &AllowedArtifact, claimed: &str) -> bool {
    let AllowedArtifact {
        kind,
        // Only a strict receiver enforces these two, in `strict.rs`.
        required_sections: _,
        schema_ref: _,
        // ECL defines no form for an anchor.
        evidence_anchor_required: _,
    } = artifact;
    **kind == claimed
}
