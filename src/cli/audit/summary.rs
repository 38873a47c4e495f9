//! Formats an audit's findings for people.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::diagnostic::{Diagnostic, Level, Problem, text};
use crate::ecl::Condition;
use crate::ecl::audit::{AuditedEnvelope, GateFinding, Severity};

/// Without `--verbose`, this many kinds of fault are shown.
const MAX_KINDS: usize = 20;
/// How many files are named for each kind, and for a changed payload.
const MAX_FILES: usize = 3;
const MAX_CHANGED_FILES: usize = 10;

#[derive(Clone, Copy)]
struct Located<'a> {
    envelope: &'a AuditedEnvelope,
    finding: &'a GateFinding,
}

/// The same fault in one envelope or more.
struct Group<'a> {
    first: Located<'a>,
    others: Vec<&'a AuditedEnvelope>,
}

impl Located<'_> {
    /// Sorts changed payloads first, then failures, then warnings.
    fn rank(&self) -> (bool, Severity) {
        (!self.finding.is_change, self.finding.severity)
    }

    fn diagnostic(&self) -> Diagnostic {
        let GateFinding {
            gate,
            severity,
            fault,
            ..
        } = self.finding;
        let level = if *severity == Severity::Fail {
            Level::Error
        } else {
            Level::Warning
        };
        Problem::new(&self.envelope.path, fault.clone().code(*gate)).diagnostic(level)
    }
}

impl Group<'_> {
    fn diagnostic(&self) -> Diagnostic {
        let mut diagnostic = self.first.diagnostic();
        if self.others.is_empty() {
            return diagnostic;
        }
        let max_files = if self.first.finding.is_change {
            MAX_CHANGED_FILES
        } else {
            MAX_FILES
        };
        let (named, unnamed) = self.others.split_at(self.others.len().min(max_files - 1));
        let paths = text::list(named.iter().map(|envelope| text::path(&envelope.path)));
        let mut note = format!("in {} envelopes: this one, {paths}", 1 + self.others.len());
        if !unnamed.is_empty() {
            note += &format!(" and {} more", unnamed.len());
        }
        diagnostic.notes.push(note);
        diagnostic
    }
}

fn findings(audited: &[AuditedEnvelope]) -> impl Iterator<Item = Located<'_>> {
    audited.iter().flat_map(|envelope| {
        envelope
            .findings
            .iter()
            .map(move |finding| Located { envelope, finding })
    })
}

/// Returns a diagnostic for every finding.
pub fn each(audited: &[AuditedEnvelope]) -> Vec<Diagnostic> {
    let mut all: Vec<_> = findings(audited).collect();
    all.sort_by_key(Located::rank);
    all.iter().map(Located::diagnostic).collect()
}

/// Returns a diagnostic for each kind of fault, the most common first, and a line about any kinds
/// left out.
pub fn grouped(audited: &[AuditedEnvelope]) -> (Vec<Diagnostic>, String) {
    let mut groups: Vec<Group<'_>> = Vec::new();
    let mut index_of_kind = HashMap::new();
    for located in findings(audited) {
        let GateFinding { gate, fault, .. } = located.finding;
        let kind = (located.rank(), gate, fault.full_pointer(), &fault.message);
        let index = *index_of_kind.entry(kind).or_insert(groups.len());
        let Some(group) = groups.get_mut(index) else {
            groups.push(Group {
                first: located,
                others: Vec::new(),
            });
            continue;
        };
        let last = group.others.last().unwrap_or(&group.first.envelope);
        if last.path != located.envelope.path {
            group.others.push(located.envelope);
        }
    }
    groups.sort_by_key(|group| (group.first.rank(), Reverse(group.others.len())));
    let rest = match groups.len().saturating_sub(MAX_KINDS) {
        0 => String::new(),
        more => format!(
            "and {} of fault, which --verbose lists\n",
            text::count(more, "more kind")
        ),
    };
    (
        groups
            .iter()
            .take(MAX_KINDS)
            .map(Group::diagnostic)
            .collect(),
        rest,
    )
}

pub fn last_line(audited: &[AuditedEnvelope]) -> String {
    let envelopes = audited
        .iter()
        .filter(|envelope| envelope.payload.is_some())
        .count();
    let with_worst = |severity| {
        audited
            .iter()
            .filter(|envelope| envelope.worst() == Some(severity))
            .count()
    };
    let payloads = |condition| {
        audited
            .iter()
            .filter(|envelope| envelope.payload == Some(condition))
            .count()
    };
    format!(
        "{}: {} failed, {} warned; payloads: {} intact, {} changed, {} unchecked\n",
        text::count(envelopes, "envelope"),
        with_worst(Severity::Fail),
        with_worst(Severity::Warn),
        payloads(Condition::Intact),
        payloads(Condition::Changed),
        payloads(Condition::Unchecked),
    )
}
