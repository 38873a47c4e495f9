//! Draws each thread as a tree, with what the project's trace records of it.

use std::collections::{BTreeMap, HashSet};

use uuid::Uuid;

use super::verifications::Verifications;
use super::{Audit, AuditedEnvelope, Severity, threads};
use crate::diagnostic::{Problem, text};

/// A deeper message is printed with its depth instead of more indentation, or a long thread would
/// take quadratic space.
const MAX_DEPTH: usize = 16;

pub fn draw(audit: &Audit, audited: &[AuditedEnvelope]) -> Result<String, Problem> {
    let project = audit.open_project()?;
    let parents = threads::parents(audited);
    let cyclic: HashSet<_> = threads::on_cycles(&parents).into_iter().collect();
    let mut drawing = Drawing {
        audited,
        children: vec![Vec::new(); audited.len()],
        is_drawn: vec![false; audited.len()],
        text: String::new(),
    };
    let mut threads = BTreeMap::<Option<Uuid>, Vec<usize>>::new();
    for (index, envelope) in audited
        .iter()
        .enumerate()
        .filter(|(_, envelope)| envelope.payload.is_some())
    {
        if let Some(parent) = parents[index] {
            drawing.children[parent].push(index);
        }
        let thread = envelope.message.as_ref().and_then(|message| message.thread);
        threads.entry(thread).or_default().push(index);
    }

    for (thread, mut members) in threads {
        let mut verifications = Verifications::default();
        match thread {
            Some(thread) => {
                verifications = Verifications::read(
                    &project,
                    thread,
                    members.iter().map(|index| &audited[*index]),
                );
                drawing.text += &format!("thread {thread}{}\n", verifications.remarks());
            }
            None => drawing.text += "no known thread\n",
        }
        // Messages without a parent come first. Whatever is left after them hangs from a cycle.
        members.sort_by_key(|index| (parents[*index].is_some(), !cyclic.contains(index)));
        for index in members {
            drawing.add_tree(index, &verifications);
        }
        drawing.text.push('\n');
    }
    Ok(drawing.text)
}

struct Drawing<'a> {
    audited: &'a [AuditedEnvelope],
    /// The indices of each envelope's answers.
    children: Vec<Vec<usize>>,
    is_drawn: Vec<bool>,
    text: String,
}

/// A message that is waiting for its line.
struct PendingLine {
    index: usize,
    depth: usize,
    /// The spaces and vertical lines before its branch.
    indent: String,
    is_last_child: bool,
}

impl Drawing<'_> {
    /// Draws a message and all the answers below it, unless it has been drawn already.
    fn add_tree(&mut self, root: usize, verifications: &Verifications) {
        let mut pending = vec![PendingLine {
            index: root,
            depth: 0,
            indent: String::new(),
            is_last_child: false,
        }];
        while let Some(PendingLine {
            index,
            depth,
            indent,
            is_last_child,
        }) = pending.pop()
        {
            if self.is_drawn[index] {
                continue;
            }
            self.is_drawn[index] = true;
            let (branch, child_indent) = if depth == 0 {
                ("  ".into(), "  ")
            } else if depth > MAX_DEPTH {
                (format!("[depth {depth}] "), "")
            } else if is_last_child {
                ("└─ ".into(), "   ")
            } else {
                ("├─ ".into(), "│  ")
            };
            self.text += &format!(
                "{indent}{branch}{}\n",
                describe(&self.audited[index], verifications)
            );
            for (from_end, &child) in self.children[index].iter().rev().enumerate() {
                let indent = format!("{indent}{child_indent}");
                pending.push(PendingLine {
                    index: child,
                    depth: depth + 1,
                    indent,
                    is_last_child: from_end == 0,
                });
            }
        }
    }
}

fn describe(envelope: &AuditedEnvelope, verifications: &Verifications) -> String {
    let mut gates: Vec<_> = envelope
        .findings
        .iter()
        .map(|finding| finding.gate)
        .collect();
    gates.dedup();
    let verdict = match envelope.worst() {
        Some(Severity::Fail) => format!("FAIL {}", text::list(gates)),
        Some(Severity::Warn) => format!("warn {}", text::list(gates)),
        None => "ok".into(),
    };
    let caption = envelope
        .message
        .as_ref()
        .map(|message| format!("{}  ", message.caption))
        .unwrap_or_default();
    let last = verifications
        .describe_last(envelope)
        .map(|last| format!("  {last}"))
        .unwrap_or_default();
    format!("{caption}[{verdict}]  {}{last}", text::path(&envelope.path))
}
