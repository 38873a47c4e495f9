//! Refuses YAML for which the parser would need gigabytes, before it is parsed.
//!
//! The parser remembers the keys of each open mapping, and copies all that lies in a key or a merge
//! (`<<`) once for each such place that it lies in. Its own budget bounds neither.

use std::collections::HashMap;

use serde_saphyr::granit_parser::{self, Event, Parser};

use super::{Fault, ParseError, Position};

const MOST_OPEN_KEYS: u64 = 1_000_000;
const MOST_COPIES: u64 = 500_000;

/// A long string counts as several nodes.
const BYTES_PER_NODE: u64 = 256;

pub fn check(text: &str) -> Result<(), Box<Fault<ParseError>>> {
    let mut scale = Scale::default();
    let options = granit_parser::options! { strict_indentation: false };
    // A syntax error is the parser's to report.
    for (event, span) in Parser::new_from_str_with_options(text, options).map_while(Result::ok) {
        scale.add(&event);
        let message = if scale.open_keys > MOST_OPEN_KEYS {
            format!("has a mapping with more than the limit of {MOST_OPEN_KEYS} keys")
        } else if scale.copies > MOST_COPIES {
            format!("has more than the limit of {MOST_COPIES} values in merges (`<<`) or in keys")
        } else {
            continue;
        };
        let fault = Fault::new("", message).code(ParseError::TooComplex).hint("write it as JSON");
        let position = Some(Position { line: span.start.line().max(1), column: span.start.col() + 1 });
        return Err(Box::new(Fault { position, ..fault }));
    }
    Ok(())
}

#[derive(Default)]
struct Scale {
    open: Vec<Collection>,
    /// The nodes so far, with each alias counted as what it stands for.
    nodes: u64,
    /// The nodes under each anchor.
    anchors: HashMap<usize, u64>,
    open_keys: u64,
    copies: u64,
}

struct Collection {
    is_mapping: bool,
    anchor: usize,
    nodes_before: u64,
    /// How often each node in it is copied.
    copied: u64,
    children: u64,
    /// Whether its last key may be `<<`.
    is_merging: bool,
}

impl Scale {
    fn add(&mut self, event: &Event<'_>) {
        match event {
            Event::Scalar { value, tag, anchor_id, .. } => {
                let may_merge =
                    value == "<<" || tag.as_ref().is_some_and(|tag| tag.suffix().ends_with("merge"));
                let nodes = 1 + value.len() as u64 / BYTES_PER_NODE;
                self.child(nodes, may_merge);
                self.remember(*anchor_id, nodes);
            }
            Event::Alias { anchor_id, .. } => {
                self.child(self.anchors.get(anchor_id).copied().unwrap_or(1), true);
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                let (is_mapping, nodes_before) = (matches!(event, Event::MappingStart { .. }), self.nodes);
                let copied = self.child(1, false);
                self.open.push(Collection {
                    is_mapping,
                    anchor: *anchor_id,
                    nodes_before,
                    copied,
                    children: 0,
                    is_merging: false,
                });
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(closed) = self.open.pop() else { return };
                if closed.is_mapping {
                    self.open_keys -= closed.children.div_ceil(2);
                }
                self.remember(closed.anchor, self.nodes - closed.nodes_before);
            }
            _ => {}
        }
    }

    fn remember(&mut self, anchor: usize, nodes: u64) {
        // Anchors count from 1, and the parser refuses a text with more than this.
        if anchor > 0 && self.anchors.len() < 100_000 {
            self.anchors.insert(anchor, nodes);
        }
    }

    /// Counts the next child of the open collection, and returns how often what is in it is copied.
    fn child(&mut self, nodes: u64, may_merge: bool) -> u64 {
        self.nodes = self.nodes.saturating_add(nodes);
        let Some(parent) = self.open.last_mut() else { return 0 };
        let is_key = parent.is_mapping && parent.children % 2 == 0;
        let copied = parent.copied + u64::from(is_key || parent.is_merging);
        parent.children += 1;
        parent.is_merging = is_key && may_merge;
        self.open_keys += u64::from(is_key);
        // A key of one node is bounded by the count of keys.
        let times = if is_key && nodes == 1 { parent.copied } else { copied };
        self.copies = self.copies.saturating_add(nodes.saturating_mul(times));
        copied
    }
}
