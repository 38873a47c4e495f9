//! Draws each thread as a tree, with what the project's trace records of it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use uuid::Uuid;

use super::{Audit, Audited, Severity, threads};
use crate::ecl::trace::{self, Event, Happening};
use crate::fs::{self, Dir};
use crate::json::{Problem, text};

/// Deeper messages state their depth instead, or a long thread would take quadratic space.
const DEEPEST: usize = 16;

pub fn draw(audit: &Audit, audited: &[Audited]) -> Result<String, Problem> {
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
            Some(thread) => verifications(&project, thread),
            None => ("no known thread".into(), HashMap::new()),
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
                Some(_) if depth > DEEPEST => (format!("[depth {depth}] "), ""),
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

/// A thread's heading, and the last verification of each of its messages.
fn verifications(project: &Dir, thread: Uuid) -> (String, HashMap<Uuid, Event>) {
    let (mut verified, mut skipped, mut heading) = (HashMap::new(), 0, format!("thread {thread}"));
    // The file is named as the envelope spelt the id.
    for name in [format!("{thread:x}"), format!("{thread:X}")] {
        let read = trace::read(project, &name, |event| match event {
            Some(event) if event.event == Happening::Emit => {}
            Some(event) => verified.extend(Uuid::try_parse(&event.message_id).ok().map(|id| (id, event))),
            None => skipped += 1,
        });
        match read {
            Err(fs::Error::Missing) => continue,
            Err(error) => heading += &format!(" (its trace {error})"),
            Ok(()) => {}
        }
        break;
    }
    if skipped > 0 {
        heading += &format!(" ({} skipped: torn, or of another tool)", text::count(skipped, "trace line"));
    }
    (heading, verified)
}

fn describe(own: &Audited, verified: &HashMap<Uuid, Event>) -> String {
    let mut gates: Vec<_> = own.findings.iter().map(|finding| finding.gate).collect();
    gates.dedup();
    let verdict = match own.findings.iter().map(|finding| finding.severity).min() {
        Some(Severity::Fail) => format!("FAIL {}", text::list(gates)),
        Some(Severity::Warn) => format!("warn {}", text::list(gates)),
        None => "ok".into(),
    };
    let caption = own.message.as_ref().map(|message| format!("{}  ", message.caption)).unwrap_or_default();
    let last = own.message.as_ref().and_then(|message| verified.get(&message.id)).map(|event| {
        let result = match (event.event, &event.verify_failure_code) {
            (Happening::VerifyFail, Some(code)) => format!("verify_fail {code}"),
            (Happening::VerifyFail, None) => "verify_fail".into(),
            _ => "verify_pass".into(),
        };
        text::clip(&format!("  last {result} at {}", event.ts), 120)
    });
    format!("{caption}[{verdict}]  {}{}", text::path(&own.path), last.unwrap_or_default())
}
