//! An audit's findings, as diagnostics and as JSON.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::format;
use crate::ecl::audit::{AuditedEnvelope, Condition, GateFinding, Severity};
use crate::json::{Problem, text};
use crate::render::{Diagnostic, Level, sentence};
use crate::wire::common::Gate;

/// Without `--verbose`: the kinds of fault shown, and the files named for each.
const MAX_KINDS: usize = 20;
const MAX_FILES: usize = 3;
const MAX_CHANGED: usize = 10;

/// What `handoff audit --format json` prints.
#[derive(Serialize, JsonSchema)]
pub struct Results {
    /// How many were audited.
    envelopes: usize,
    /// By path, then by gate.
    results: Vec<Row>,
    exit_code: u8,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    /// The gate.
    id: Gate,
    status: Severity,
    /// The envelope's path.
    target: String,
    /// The place in the envelope.
    pointer: String,
    reason: String,
}

type Found<'a> = (&'a AuditedEnvelope, &'a GateFinding);

fn findings(audited: &[AuditedEnvelope]) -> impl Iterator<Item = Found<'_>> {
    audited.iter().flat_map(|own| own.findings.iter().map(move |finding| (own, finding)))
}

fn envelopes(audited: &[AuditedEnvelope]) -> usize {
    audited.iter().filter(|own| own.payload.is_some()).count()
}

pub fn exit_code(audited: &[AuditedEnvelope]) -> u8 {
    match findings(audited).map(|(_, finding)| finding.severity).min() {
        Some(Severity::Fail) => 2,
        Some(Severity::Warn) => 4,
        None => 0,
    }
}

pub fn results(audited: &[AuditedEnvelope], exit_code: u8) -> Results {
    let row = |(own, GateFinding { gate, severity, fault, .. }): Found<'_>| Row {
        id: *gate,
        status: *severity,
        target: own.path.to_string_lossy().into(),
        pointer: fault.full_pointer(),
        reason: sentence::placed_reason(fault),
    };
    Results { envelopes: envelopes(audited), results: findings(audited).map(row).collect(), exit_code }
}

/// Changed payloads, then failures, then warnings.
fn rank((_, finding): &Found<'_>) -> (bool, Severity) {
    (!finding.changed, finding.severity)
}

fn diagnostic((own, finding): Found<'_>) -> Diagnostic {
    let level = if finding.severity == Severity::Fail { Level::Error } else { Level::Warning };
    format::diagnostic(level, Problem::new(&own.path, finding.fault.clone().code(finding.gate)))
}

pub fn each(audited: &[AuditedEnvelope]) -> Vec<Diagnostic> {
    let mut found: Vec<_> = findings(audited).collect();
    found.sort_by_key(rank);
    found.into_iter().map(diagnostic).collect()
}

/// One diagnostic for each kind of fault, the commonest first, and how many kinds were left out.
pub fn grouped(audited: &[AuditedEnvelope]) -> (Vec<Diagnostic>, usize) {
    let (mut groups, mut known) = (Vec::<Vec<Found<'_>>>::new(), HashMap::new());
    for found @ (_, GateFinding { gate, fault, .. }) in findings(audited) {
        let index =
            *known.entry((rank(&found), gate, fault.full_pointer(), &fault.message)).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) if group.last().is_some_and(|(last, _)| last.path == found.0.path) => {}
            Some(group) => group.push(found),
            None => groups.push(vec![found]),
        }
    }
    groups.sort_by_key(|group| (group.first().map(rank), std::cmp::Reverse(group.len())));
    let shown = groups.iter().take(MAX_KINDS).filter_map(|group| {
        let (first, others) = group.split_first()?;
        let mut diagnostic = diagnostic(*first);
        if !others.is_empty() {
            let most = if first.1.changed { MAX_CHANGED } else { MAX_FILES } - 1;
            let named = text::list(others.iter().take(most).map(|(own, _)| text::path(&own.path)));
            let rest = if others.len() > most {
                format!(" and {} more", others.len() - most)
            } else {
                String::new()
            };
            diagnostic.notes.push(format!("in {} envelopes: this one, {named}{rest}", group.len()));
        }
        Some(diagnostic)
    });
    (shown.collect(), groups.len().saturating_sub(MAX_KINDS))
}

pub fn last_line(audited: &[AuditedEnvelope]) -> String {
    let with = |wanted| {
        audited.iter().filter(|own| own.findings.iter().map(|own| own.severity).min() == Some(wanted)).count()
    };
    let payloads = |wanted| audited.iter().filter(|own| own.payload == Some(wanted)).count();
    format!(
        "{}: {} failed, {} warned; payloads: {} intact, {} changed, {} unchecked\n",
        text::count(envelopes(audited), "envelope"),
        with(Severity::Fail),
        with(Severity::Warn),
        payloads(Condition::Intact),
        payloads(Condition::Changed),
        payloads(Condition::Unchecked),
    )
}
