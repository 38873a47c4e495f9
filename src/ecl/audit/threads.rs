//! Gate X-2: how the messages of all the envelopes hang together.

use std::collections::HashMap;
use std::time::SystemTime;

use uuid::Uuid;

use super::{AuditedEnvelope, GateFinding};
use crate::ecl::party::or_unknown;
use crate::ecl::sidecar::Sidecar;
use crate::json::{Fault, text};
use crate::wire::common::Gate;

/// An envelope's place in its thread. Ids are compared as numbers, so their case does not matter.
#[derive(Debug)]
pub struct ThreadMessage {
    pub id: Uuid,
    pub thread: Option<Uuid>,
    pub parent: Option<Uuid>,
    /// Who sent what to whom, in usable names.
    pub caption: String,
    /// When the envelope's file was last written, moved or replaced.
    pub written: Option<SystemTime>,
}

impl ThreadMessage {
    pub fn of(Sidecar { parts, written, .. }: &Sidecar) -> Option<Self> {
        let uuid = |at| Uuid::try_parse(parts.valid_at(at)?).ok();
        let name = |outer: &str, inner: &str| or_unknown(&parts.value[outer][inner]);
        let (from, to, kind) = (name("from", "eidolon"), name("to", "eidolon"), name("artifact", "kind"));
        Some(Self {
            id: uuid("/message_id")?,
            thread: uuid("/thread_id"),
            parent: uuid("/parent_id"),
            caption: [from, " -> ", to, " ", or_unknown(&parts.value["performative"]), " ", kind].concat(),
            written: *written,
        })
    }
}

fn messages(audited: &[AuditedEnvelope]) -> impl DoubleEndedIterator<Item = (usize, &ThreadMessage)> {
    audited.iter().enumerate().filter_map(|(index, own)| Some((index, own.message.as_ref()?)))
}

/// For each envelope, the first one that is its parent in the same thread.
pub fn parents(audited: &[AuditedEnvelope]) -> Vec<Option<usize>> {
    let first: HashMap<_, _> =
        messages(audited).rev().map(|(index, own)| ((own.thread, own.id), index)).collect();
    let parent = |own: &ThreadMessage| first.get(&(own.thread, own.parent?)).copied();
    audited.iter().map(|own| own.message.as_ref().and_then(parent)).collect()
}

/// Unless the audit is of `whole` directories, a parent may simply not have been named.
pub fn check(audited: &mut [AuditedEnvelope], whole: bool) {
    let first: HashMap<_, _> = messages(audited).rev().map(|(index, own)| (own.id, index)).collect();
    let parents = parents(audited);
    let mut faults = Vec::new();
    for (index, own) in messages(audited) {
        if let Some(&earlier) = first.get(&own.id).filter(|earlier| **earlier != index) {
            let fault = Fault::new("/message_id", "is also that of another envelope");
            faults.push((
                index,
                fault.found(text::path(&audited[earlier].path)).hint("give each message an id of its own"),
            ));
        }
        let Some(parent) = own.parent.filter(|_| own.thread.is_some() && parents[index].is_none()) else {
            continue;
        };
        let (message, hint) = match first.get(&parent).and_then(|other| audited[*other].message.as_ref()) {
            Some(other) if other.thread.is_none() => continue,
            Some(_) => ("names a message of another thread", "use the parent's `thread_id`"),
            None if whole => {
                ("names no audited message", "keep the parent's envelope, or write null to start a thread")
            }
            None => continue,
        };
        faults.push((index, Fault::new("/parent_id", message).found(parent.to_string()).hint(hint)));
    }
    let cyclic = Fault::new("/parent_id", "leads back to this message")
        .hint("start the thread with a null `parent_id`");
    faults.extend(on_cycles(&parents).into_iter().map(|index| (index, cyclic.clone())));
    for (index, fault) in faults {
        audited[index].findings.push(GateFinding::warn(Gate::X2, fault));
    }
}

/// Climbs from each message in turn, and never passes one twice.
pub fn on_cycles(parents: &[Option<usize>]) -> Vec<usize> {
    let (mut reached_from, mut cyclic) = (vec![None; parents.len()], Vec::new());
    for start in 0..parents.len() {
        let mut at = Some(start);
        while let Some(own) = at.filter(|own| reached_from[*own].is_none()) {
            reached_from[own] = Some(start);
            at = parents[own];
        }
        let entry = at.filter(|own| reached_from[*own] == Some(start));
        cyclic.extend(std::iter::successors(entry, |own| parents[*own].filter(|next| Some(*next) != entry)));
    }
    cyclic
}
