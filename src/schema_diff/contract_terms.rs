//! Compares the two contracts of one edge, field by field. What only a strict receiver enforces
//! counts as much as the rest.

use serde_json::{Value, json};

use super::Versions;
use super::logic::Side;
use crate::diagnostic::{Fault, text};
use crate::document::sections;
use crate::wire::SchemaRef;
use crate::wire::common::TrustLevel;
use crate::wire::contract::{AllowedArtifact, ContextLimits, Contract, at};

/// A version is None if it has no counterpart of the other's schema.
pub type SchemaPair<'a> = Versions<Option<SchemaRef<'a>>>;

/// Lists what the `refuser`'s contract forbids and the other version's allows.
pub fn losses(contracts: Versions<&Contract>, refuser: Side) -> Vec<Fault> {
    let (accepting, refusing) = (contracts.of(!refuser), contracts.of(refuser));
    // No `..` here: a field that is added to the schema must be judged here, or named in
    // `unjudged`.
    let Contract {
        edge_origin,
        performatives_allowed,
        artifacts: _,
        context_delta:
            None
            | Some(ContextLimits {
                token_budget_max: _,
                required_handles: _,
            }),
        trust_level,
        // These two identify the edge.
        from: _,
        to: _,
        contract_version: _,
        notes: _,
    } = accepting;
    let Words {
        gone,
        required,
        lowered,
    } = Words::of(refuser);
    let mut faults = Vec::new();
    let mut add = |at: &str, message: String| faults.push(Fault::new(at, message));
    for performative in performatives_allowed {
        if !refusing.performatives_allowed.contains(performative) {
            add(
                at::PERFORMATIVES_ALLOWED,
                format!("the performative {performative} {gone}"),
            );
        }
    }
    for kind in accepting.kinds() {
        for message in losses_of_kind(contracts, refuser, kind) {
            add(at::ARTIFACTS, message);
        }
    }
    if refusing.edge_origin != *edge_origin {
        let Versions { old, new } = contracts.map(|contract| contract.edge_origin);
        add(
            at::EDGE_ORIGIN,
            format!("the origin changed from {old} to {new}"),
        );
    }
    if refusing.budget().unwrap_or(u64::MAX) < accepting.budget().unwrap_or(u64::MAX) {
        let Versions { old, new } = contracts.map(|contract| {
            contract
                .budget()
                .map_or("no limit".into(), |max| max.to_string())
        });
        let message = format!("the budget was {lowered} from {old} to {new}");
        add(at::context_delta::TOKEN_BUDGET_MAX, message);
    }
    for handle in refusing.required_handles() {
        if !accepting.required_handles().contains(handle) {
            let message = format!("the handle `{}` {required}", text::brief(handle));
            add(at::context_delta::REQUIRED_HANDLES, message);
        }
    }
    if refusing.trust_level == Some(TrustLevel::High) && *trust_level != refusing.trust_level {
        add(at::TRUST_LEVEL, format!("high trust {required}"));
    }
    faults
}

/// The words for what the refuser lacks, and for what only it demands.
struct Words {
    gone: &'static str,
    required: &'static str,
    lowered: &'static str,
}

impl Words {
    fn of(refuser: Side) -> Self {
        match refuser {
            Side::New => Self {
                gone: "was removed",
                required: "is now required by a strict receiver",
                lowered: "lowered",
            },
            Side::Old => Self {
                gone: "was added",
                required: "is no longer required by a strict receiver",
                lowered: "raised",
            },
        }
    }
}

fn losses_of_kind(contracts: Versions<&Contract>, refuser: Side, kind: &str) -> Vec<String> {
    let Words { gone, required, .. } = Words::of(refuser);
    if contracts.of(refuser).entries_for(kind).next().is_none() {
        return vec![format!("the kind `{kind}` {gone}")];
    }
    let mut messages = Vec::new();
    let known = contracts.of(!refuser).required_sections(kind);
    for name in contracts.of(refuser).required_sections(kind) {
        if !known
            .iter()
            .any(|known| sections::is_same_name(known, &name))
        {
            messages.push(format!(
                "the section `{}` of `{kind}` {required}",
                text::brief(&name)
            ));
        }
    }
    messages
}

/// Pairs the schemas of a kind: each with its namesake, and the rest in their order.
fn schemas_of_kind<'a>(contracts: Versions<&'a Contract>, kind: &str) -> Vec<SchemaPair<'a>> {
    let Versions {
        old: olds,
        new: news,
    } = contracts.map(|contract| contract.schemas(kind));
    let mut renamed = news.iter().copied().filter(|new| !olds.contains(new));
    let mut pairs = Vec::new();
    for &old in &olds {
        let new = if news.contains(&old) {
            Some(old)
        } else {
            renamed.next()
        };
        pairs.push(Versions {
            old: Some(old),
            new,
        });
    }
    pairs.extend(renamed.map(|new| Versions {
        old: None,
        new: Some(new),
    }));
    pairs
}

/// Returns the schemas of each kind that both contracts have.
pub fn schema_pairs(contracts: Versions<&Contract>) -> Vec<(&str, SchemaPair<'_>)> {
    let mut pairs = Vec::new();
    for kind in shared_kinds(contracts) {
        pairs.extend(
            schemas_of_kind(contracts, kind)
                .into_iter()
                .map(|pair| (kind, pair)),
        );
    }
    pairs
}

/// Says that only the `refuser`'s contract has a schema.
pub fn only_schema(kind: &str, schema: SchemaRef<'_>, refuser: Side) -> Fault {
    let (name, required) = (text::brief(schema.written), Words::of(refuser).required);
    Fault::new(
        at::ARTIFACTS,
        format!("the schema {name} for `{kind}` {required}"),
    )
}

fn shared_kinds(contracts: Versions<&Contract>) -> impl Iterator<Item = &str> {
    contracts
        .new
        .kinds()
        .filter(move |kind| contracts.old.entries_for(kind).next().is_some())
}

/// Names the changes that no receiver acts on.
pub fn unjudged(contracts: Versions<&Contract>) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut compare = |at: &str, name: String, values: Versions<Value>| {
        if values.old != values.new {
            let shown = |value: &Value| {
                if value.is_null() {
                    "none".into()
                } else {
                    text::value(value)
                }
            };
            let Versions { old, new } = values.as_ref().map(shown);
            faults.push(Fault::new(
                at,
                format!("not judged: {name} changed from {old} to {new}"),
            ));
        }
    };
    compare(
        at::CONTRACT_VERSION,
        "the version".into(),
        contracts.map(|contract| json!(contract.contract_version)),
    );
    compare(
        at::NOTES,
        "`notes`".into(),
        contracts.map(|contract| json!(contract.notes)),
    );
    let trust = contracts.map(|contract| contract.trust_level);
    if ![trust.old, trust.new].contains(&Some(TrustLevel::High)) {
        compare(
            at::TRUST_LEVEL,
            "the trust level".into(),
            trust.map(|level| json!(level)),
        );
    }
    for kind in shared_kinds(contracts) {
        let terms = contracts.map(|contract| KindTerms::of(contract, kind));
        let terms = terms.as_ref();
        // A schema that came or went is judged.
        if contracts.old.schemas(kind).len() == contracts.new.schemas(kind).len() {
            compare(
                at::ARTIFACTS,
                format!("`schema_ref` of `{kind}`"),
                terms.map(|terms| json!(text::list(&terms.schema_refs))),
            );
        }
        compare(
            at::ARTIFACTS,
            format!("`evidence_anchor_required` of `{kind}`"),
            terms.map(|terms| json!(terms.needs_anchors)),
        );
    }
    faults
}

/// What all the entries for a kind say, apart from their sections.
#[derive(Default)]
struct KindTerms<'a> {
    schema_refs: Vec<&'a str>,
    needs_anchors: bool,
}

impl<'a> KindTerms<'a> {
    fn of(contract: &'a Contract, kind: &str) -> Self {
        let mut terms = Self::default();
        for entry in contract.entries_for(kind) {
            let AllowedArtifact {
                schema_ref,
                evidence_anchor_required,
                // These are judged.
                kind: _,
                required_sections: _,
            } = entry;
            terms.schema_refs.push(schema_ref);
            terms.needs_anchors |= *evidence_anchor_required == Some(true);
        }
        terms.schema_refs.sort_unstable();
        terms
    }
}
