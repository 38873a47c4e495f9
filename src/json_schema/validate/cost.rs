//! Estimates the time and memory that the validator would need for a document, since it cannot be
//! interrupted.

use serde_json::Value;

use super::graph::{Graph, NodeId};
use super::limits::{MAX_ERROR_BYTES, MAX_NESTING, MAX_REMEMBERED, MAX_STEPS};
use crate::document::{copied_bytes, items, members};

/// The memory for one error and its fault, not counting their pointers and the values that they
/// copy.
const ERROR_BYTES: u64 = 1000;

/// Whether the validator can say in seconds which of the documents are valid.
pub fn is_quick_to_judge<'a>(
    graph: &Graph,
    documents: impl IntoIterator<Item = &'a Value>,
) -> bool {
    let mut count = StepCount::new(graph, false);
    let root = Application {
        node: Graph::ROOT,
        times: 1,
    };
    documents
        .into_iter()
        .all(|document| count.add(vec![root], document, Above::default()).is_some())
}

/// Whether there is enough memory for the validator's first error. The error of a union contains
/// all the errors of its branches, so even one can be huge.
pub fn first_error_fits(graph: &Graph, node: NodeId, value: &Value) -> bool {
    StepCount::new(graph, true)
        .add(
            vec![Application { node, times: 1 }],
            value,
            Above::default(),
        )
        .is_some()
}

/// How many subschemas and how many bytes of keys are on the path to a value.
#[derive(Clone, Copy, Default)]
struct Above {
    subschemas: usize,
    key_bytes: u64,
}

/// A subschema, and how many times it is applied to the current value.
#[derive(Clone, Copy)]
struct Application {
    node: NodeId,
    times: u64,
}

/// Counts the validator's steps as if it took every branch. A subschema counts only once for each
/// value, because the validator caches the verdict of one that many references lead to.
struct StepCount<'a> {
    graph: &'a Graph,
    weighs_unions: bool,
    steps: u64,
    remembered: u64,
    /// How many values have been visited, and the last of those that each subschema was applied
    /// to.
    visits: u64,
    last_visit: Vec<u64>,
}

impl<'a> StepCount<'a> {
    fn new(graph: &'a Graph, weighs_unions: bool) -> Self {
        Self {
            graph,
            weighs_unions,
            steps: 0,
            remembered: 0,
            visits: 0,
            last_visit: vec![0; graph.len()],
        }
    }

    /// Counts the steps for a value and everything inside it. Returns None once a limit is passed.
    fn add(&mut self, mut pending: Vec<Application>, value: &Value, above: Above) -> Option<()> {
        let graph = self.graph;
        let Some(chain) = pending
            .iter()
            .map(|application| graph[application.node].chain)
            .max()
        else {
            return Some(());
        };
        let above = Above {
            subschemas: above.subschemas + chain,
            ..above
        };
        if above.subschemas > MAX_NESTING || self.remembered > MAX_REMEMBERED {
            return None;
        }
        self.visits += 1;
        let mut looking_inside = Vec::new();
        while let Some(Application { node: id, times }) = pending.pop() {
            if std::mem::replace(&mut self.last_visit[id], self.visits) == self.visits {
                continue;
            }
            let node = &graph[id];
            if self.weighs_unions && node.has_union {
                self.spend(errors_below(graph, id, value, above.key_bytes)? / ERROR_BYTES)?;
                continue;
            }
            self.spend(times.saturating_mul(node.steps_on(value)))?;
            self.remembered +=
                u64::from(node.ways_in > 1 && (value.is_object() || value.is_array()));
            let times = times * node.passes;
            pending.extend(
                node.in_place
                    .iter()
                    .map(|&node| Application { node, times }),
            );
            pending.extend(node.referent.map(|node| Application { node, times: 1 }));
            if node.looks_inside(value) {
                looking_inside.push((node, times));
            }
        }
        if looking_inside.is_empty() {
            return Some(());
        }
        for (name, member) in members(value) {
            self.spend(looking_inside.len() as u64 * (1 + name.len() as u64 / 64))?;
            let mut applications = Vec::new();
            for &(node, times) in &looking_inside {
                applications.extend(
                    node.for_member(name)
                        .map(|node| Application { node, times }),
                );
            }
            self.add(
                applications,
                member,
                Above {
                    key_bytes: above.key_bytes + name.len() as u64,
                    ..above
                },
            )?;
        }
        for (index, item) in items(value).iter().enumerate() {
            self.spend(looking_inside.len() as u64)?;
            let mut applications = Vec::new();
            for &(node, times) in &looking_inside {
                applications.extend(node.for_item(index).map(|node| Application { node, times }));
            }
            self.add(applications, item, above)?;
        }
        Some(())
    }

    fn spend(&mut self, steps: u64) -> Option<()> {
        self.steps = self.steps.saturating_add(steps);
        (self.steps <= MAX_STEPS).then_some(())
    }
}

/// Estimates the memory for the validator's errors if every rule of a subschema failed. Returns
/// None if that is past the limit.
pub fn error_bytes(graph: &Graph, node: NodeId, value: &Value) -> Option<u64> {
    errors_below(graph, node, value, 0)
}

fn errors_below(graph: &Graph, node: NodeId, value: &Value, path_bytes: u64) -> Option<u64> {
    let mut count = ErrorCount {
        graph,
        bytes_left: MAX_ERROR_BYTES,
    };
    count.add(
        node,
        value,
        Context {
            path_bytes,
            is_in_union: false,
        },
    )?;
    Some(MAX_ERROR_BYTES - count.bytes_left)
}

struct ErrorCount<'a> {
    graph: &'a Graph,
    bytes_left: u64,
}

#[derive(Clone, Copy)]
struct Context {
    /// The length of the paths through the document and the schema, which each error stores.
    path_bytes: u64,
    /// Below an `anyOf` or a `oneOf`, each error holds a copy of its value.
    is_in_union: bool,
}

impl ErrorCount<'_> {
    fn add(&mut self, id: NodeId, value: &Value, context: Context) -> Option<()> {
        let node = &self.graph[id];
        let path_bytes = context.path_bytes + node.pointer_bytes;
        let copy = if context.is_in_union && node.errors > 0 {
            copied_bytes(value)
        } else {
            0
        };
        let errors = node
            .errors
            .saturating_mul(ERROR_BYTES + 3 * path_bytes + copy);
        self.spend(errors.saturating_add(node.quoted_bytes + ERROR_BYTES / 10))?;

        let context = Context {
            path_bytes,
            is_in_union: context.is_in_union || node.has_union,
        };
        for &inner in node.in_place.iter().chain(&node.referent) {
            self.add(inner, value, context)?;
        }
        if !node.looks_inside(value) {
            return Some(());
        }
        for (name, member) in members(value) {
            // An error may copy the name, or be about it.
            self.spend(32 + name.len() as u64)?;
            let context = Context {
                path_bytes: path_bytes + name.len() as u64,
                ..context
            };
            for inner in node.for_member(name) {
                self.add(inner, member, context)?;
            }
        }
        for (index, item) in items(value).iter().enumerate() {
            self.spend(if node.passes > 1 {
                copied_bytes(item)
            } else {
                1
            })?;
            for inner in node.for_item(index) {
                self.add(inner, item, context)?;
            }
        }
        Some(())
    }

    fn spend(&mut self, bytes: u64) -> Option<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes)?;
        Some(())
    }
}
