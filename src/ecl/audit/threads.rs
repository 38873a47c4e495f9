//! Gate X-2: message ids are unique, each parent is in the same thread, and no message is its own
//! ancestor.

use std::collections::HashMap;

use super::message::ThreadMessage;
use super::{AuditedEnvelope, GateFinding};
use crate::diagnostic::{Fault, text};
use crate::wire::common::Gate;
use crate::wire::envelope::at;

/// Adds the X-2 findings. A missing parent counts only if a directory was audited, since otherwise
/// the caller may simply not have named its envelope.
pub fn check(audited: &mut [AuditedEnvelope], has_directory: bool) {
    let mut first_with_id = HashMap::new();
    for (index, message) in messages(audited) {
        first_with_id.entry(message.id).or_insert((index, message));
    }
    let parents = parents(audited);
    let mut faults = Vec::new();
    for (index, message) in messages(audited) {
        if let Some(&(first, _)) = first_with_id.get(&message.id)
            && first != index
        {
            let fault = Fault::new(at::MESSAGE_ID, "is also that of another envelope")
                .found(text::path(&audited[first].path))
                .hint("give each message an id of its own");
            faults.push((index, fault));
        }
        let Some(parent_id) = message.parent else {
            continue;
        };
        if message.thread.is_none() || parents[index].is_some() {
            continue;
        }
        let (why, hint) = match first_with_id.get(&parent_id) {
            // The parent's thread id is invalid, which is a finding of its own.
            Some((_, parent)) if parent.thread.is_none() => continue,
            Some(_) => (
                "names a message of another thread",
                "use the parent's `thread_id`",
            ),
            None if has_directory => (
                "names no audited message",
                "keep the parent's envelope, or write null to start a thread",
            ),
            None => continue,
        };
        faults.push((
            index,
            Fault::new(at::PARENT_ID, why)
                .found(parent_id.to_string())
                .hint(hint),
        ));
    }
    for index in on_cycles(&parents) {
        let fault = Fault::new(at::PARENT_ID, "leads back to this message");
        faults.push((
            index,
            fault.hint("start the thread with a null `parent_id`"),
        ));
    }
    for (index, fault) in faults {
        audited[index]
            .findings
            .push(GateFinding::new(Gate::X2, fault));
    }
}

/// Returns the envelopes that have a valid id, each with its index.
fn messages(audited: &[AuditedEnvelope]) -> impl Iterator<Item = (usize, &ThreadMessage)> {
    audited
        .iter()
        .enumerate()
        .filter_map(|(index, envelope)| Some((index, envelope.message.as_ref()?)))
}

/// Returns, for each envelope, the index of its parent in the same thread.
pub fn parents(audited: &[AuditedEnvelope]) -> Vec<Option<usize>> {
    let mut first_in_thread = HashMap::new();
    for (index, message) in messages(audited) {
        first_in_thread
            .entry((message.thread, message.id))
            .or_insert(index);
    }
    let mut parents = vec![None; audited.len()];
    for (index, message) in messages(audited) {
        if let Some(parent_id) = message.parent {
            parents[index] = first_in_thread.get(&(message.thread, parent_id)).copied();
        }
    }
    parents
}

/// Returns the indices of the messages that are their own ancestors. It takes linear time.
pub fn on_cycles(parents: &[Option<usize>]) -> Vec<usize> {
    let mut is_visited = vec![false; parents.len()];
    let mut cyclic = Vec::new();
    for start in 0..parents.len() {
        let mut path = Vec::new();
        let mut next = Some(start);
        while let Some(index) = next
            && !is_visited[index]
        {
            is_visited[index] = true;
            path.push(index);
            next = parents[index];
        }
        // If the climb ended on its own path, the rest of the path is a cycle.
        if let Some(entry) = path.iter().position(|&index| Some(index) == next) {
            cyclic.extend(&path[entry..]);
        }
    }
    cyclic
}
