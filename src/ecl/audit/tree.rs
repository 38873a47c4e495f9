//! Draws each thread as a tree, with what the project's trace records of it.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use uuid::Uuid;

use super::verifications::Verifications;
use super::{Audit, AuditedEnvelope, Severity, threads};
use crate::json::{Problem, text};

/// Deeper messages state their depth instead, or a long thread would take quadratic space.
const MAX_DEPTH: usize = 16;

pub fn draw(audit: &Audit, audited: &[AuditedEnvelope]) -> Result<String, Problem> {
    let (project, parents) = (audit.project()?, threads::parents(audited));
    let cyclic: HashSet<_> = threads::on_cycles(&parents).into_iter().collect();
    let mut children = vec![Vec::new(); audited.len()];
    let mut threads = BTreeMap::<Option<Uuid>, Vec<usize>>::new();
    for (index, own) in audited.iter().enumerate().filter(|(_, own)| own.payload.is_some()) {
        parents[index].into_iter().for_each(|parent| children[parent].push(index));
        threads.entry(own.message.as_ref().and_then(|message| message.thread)).or_default().push(index);
    }
    let (mut drawing, mut drawn) = (String::new(), vec![false; audited.len()]);
    for (thread, mut members) in threads {
        let (heading, verified) = match thread {
            Some(thread) => {
                let verified =
                    Verifications::read(&project, thread, members.iter().map(|index| &audited[*index]));
                (format!("thread {thread}{}", verified.remarks()), verified)
            }
            None => ("no known thread".into(), Verifications::default()),
        };
        let _ = writeln!(drawing, "{heading}");
        // Roots first; whatever is left after them hangs from a cycle.
        members.sort_by_key(|index| (parents[*index].is_some(), !cyclic.contains(index)));
        let mut pending: Vec<_> =
            members.into_iter().rev().map(|index| (index, 0, String::new(), None)).collect();
        while let Some((index, depth, rails, last)) = pending.pop() {
            if std::mem::replace(&mut drawn[index], true) {
                continue;
            }
            let (branch, rail) = match last {
                None => ("  ".into(), "  "),
                Some(_) if depth > MAX_DEPTH => (format!("[depth {depth}] "), ""),
                Some(true) => ("└─ ".into(), "   "),
                Some(false) => ("├─ ".into(), "│  "),
            };
            let _ = writeln!(drawing, "{rails}{branch}{}", describe(&audited[index], &verified));
            let below = children[index].iter().rev().enumerate();
            pending.extend(
                below.map(|(nth, child)| (*child, depth + 1, format!("{rails}{rail}"), Some(nth == 0))),
            );
        }
        drawing.push('\n');
    }
    Ok(drawing)
}

fn describe(own: &AuditedEnvelope, verified: &Verifications) -> String {
    let mut gates: Vec<_> = own.findings.iter().map(|finding| finding.gate).collect();
    gates.dedup();
    let verdict = match own.findings.iter().map(|finding| finding.severity).min() {
        Some(Severity::Fail) => format!("FAIL {}", text::list(gates)),
        Some(Severity::Warn) => format!("warn {}", text::list(gates)),
        None => "ok".into(),
    };
    let caption = own.message.as_ref().map(|message| format!("{}  ", message.caption)).unwrap_or_default();
    let last = verified.describe_last(own).map(|last| format!("  {last}")).unwrap_or_default();
    format!("{caption}[{verdict}]  {}{last}", text::path(&own.path))
}
