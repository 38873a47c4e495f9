//! Refuses YAML that would take gigabytes to parse, before it is parsed.
//! The parser stores the keys of each open mapping. It copies everything inside a key, a merge
//! (`<<`) or an anchor, once for each such place around it. Each alias repeats the value of its
//! anchor.

use std::collections::HashMap;

use serde_saphyr::granit_parser::Event;

use super::limits::{MAX_ANCHORED, MAX_COPIES, MAX_OPEN_KEYS, MAX_REPEATED};
use super::strict::StrictError;
use super::{Limits, yaml_events};
use crate::diagnostic::{Fault, ParseError, Position};

/// A long string counts as several nodes.
const BYTES_PER_NODE: u64 = 256;

pub fn check(text: &str, limits: Limits) -> Result<(), Box<Fault<ParseError>>> {
    let mut totals = Totals::default();
    // A syntax error is the parser's to report.
    for (event, span) in yaml_events::of(text).map_while(Result::ok) {
        totals.add(&event);
        let Some(fault) = totals.past_limit(limits) else {
            continue;
        };
        let position = Some(Position {
            line: span.start.line().max(1),
            column: span.start.col() + 1,
        });
        return Err(Box::new(fault.at(position)));
    }
    Ok(())
}

#[derive(Default)]
struct Totals {
    open: Vec<Collection>,
    /// The nodes so far. An alias counts as all the nodes of its anchor.
    nodes: u64,
    /// The bytes of their text.
    bytes: u64,
    anchors: HashMap<usize, Anchored>,
    open_keys: u64,
    copies: u64,
    /// The nodes that aliases stand for.
    repeated: u64,
    repeated_bytes: u64,
    /// The nodes under anchors, each once for every anchor above it.
    anchored: u64,
    open_anchors: u64,
}

#[derive(Clone, Copy)]
struct Anchored {
    nodes: u64,
    bytes: u64,
}

struct Collection {
    is_mapping: bool,
    anchor: usize,
    nodes_before: u64,
    bytes_before: u64,
    /// How often each node in it is copied.
    copied: u64,
    children: u64,
    /// Whether its last key may be `<<`.
    is_merging: bool,
}

impl Totals {
    fn past_limit(&self, limits: Limits) -> Option<Fault<ParseError>> {
        if self.open.len() > limits.depth + 1 {
            return Some(StrictError::Depth.fault(limits));
        }
        let as_json = "write it as JSON";
        let fewer_aliases = "use fewer aliases, or smaller anchors";
        let max_bytes = limits.bytes.max(4 << 20);
        let (subject, limit, unit, hint) = if self.open_keys > MAX_OPEN_KEYS {
            ("has a mapping with", MAX_OPEN_KEYS, "keys", as_json)
        } else if self.copies > MAX_COPIES {
            (
                "has",
                MAX_COPIES,
                "values in merges (`<<`) or in keys",
                as_json,
            )
        } else if self.repeated > MAX_REPEATED {
            (
                "has aliases that repeat",
                MAX_REPEATED,
                "values",
                fewer_aliases,
            )
        } else if self.repeated_bytes > max_bytes {
            ("has aliases that repeat", max_bytes, "bytes", fewer_aliases)
        } else if self.anchored > MAX_ANCHORED {
            let hint = "remove the anchors that no alias uses";
            ("has", MAX_ANCHORED, "values under anchors", hint)
        } else {
            return None;
        };
        let message = format!("{subject} more than the limit of {limit} {unit}");
        Some(
            Fault::new("", message)
                .code(ParseError::TooComplex)
                .hint(hint),
        )
    }

    fn add(&mut self, event: &Event<'_>) {
        match event {
            Event::Scalar {
                value,
                tag,
                anchor_id,
                ..
            } => {
                let may_merge = value == "<<"
                    || tag
                        .as_ref()
                        .is_some_and(|tag| tag.suffix().ends_with("merge"));
                let bytes = value.len() as u64;
                let nodes = 1 + bytes / BYTES_PER_NODE;
                self.bytes += bytes;
                self.child(nodes, may_merge);
                self.anchored += if *anchor_id > 0 { nodes } else { 0 };
                self.remember(*anchor_id, Anchored { nodes, bytes });
            }
            Event::Alias { anchor_id, .. } => {
                let unknown = Anchored { nodes: 1, bytes: 0 };
                let Anchored { nodes, bytes } =
                    self.anchors.get(anchor_id).copied().unwrap_or(unknown);
                self.bytes += bytes;
                self.repeated_bytes += bytes;
                self.repeated += nodes;
                self.child(nodes, true);
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                let is_mapping = matches!(event, Event::MappingStart { .. });
                let nodes_before = self.nodes;
                self.open_anchors += u64::from(*anchor_id > 0);
                let copied = self.child(1, false);
                self.open.push(Collection {
                    is_mapping,
                    anchor: *anchor_id,
                    nodes_before,
                    bytes_before: self.bytes,
                    copied,
                    children: 0,
                    is_merging: false,
                });
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(closed) = self.open.pop() else {
                    return;
                };
                self.open_anchors -= u64::from(closed.anchor > 0);
                if closed.is_mapping {
                    self.open_keys -= closed.children.div_ceil(2);
                }
                let nodes = self.nodes - closed.nodes_before;
                let bytes = self.bytes - closed.bytes_before;
                self.remember(closed.anchor, Anchored { nodes, bytes });
            }
            _ => {}
        }
    }

    fn remember(&mut self, anchor: usize, anchored: Anchored) {
        // Anchors count from 1.
        if anchor > 0 {
            self.anchors.insert(anchor, anchored);
        }
    }

    /// Counts the next child of the open collection, and returns how often what is in it is copied.
    fn child(&mut self, nodes: u64, may_merge: bool) -> u64 {
        self.nodes = self.nodes.saturating_add(nodes);
        self.anchored += nodes * self.open_anchors;
        let Some(parent) = self.open.last_mut() else {
            return 0;
        };
        let is_key = parent.is_mapping && parent.children % 2 == 0;
        let copied = parent.copied + u64::from(is_key || parent.is_merging);
        parent.children += 1;
        parent.is_merging = is_key && may_merge;
        self.open_keys += u64::from(is_key);
        // A key of one node is bounded by the count of keys.
        let times = if is_key && nodes == 1 {
            parent.copied
        } else {
            copied
        };
        self.copies = self.copies.saturating_add(nodes.saturating_mul(times));
        copied
    }
}
