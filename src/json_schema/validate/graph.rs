//! Turns a bundled schema into a graph of subschemas, with the figures that `cost` needs about
//! each.

use std::collections::HashMap;
use std::ops::Index;

use serde_json::Value;

use crate::diagnostic::pointer;
use crate::document::{VALUE_BYTES, copied_bytes, items, members};
use crate::json_schema::keywords::{self, AppliesTo, Holds};

pub type NodeId = usize;

pub struct Graph {
    nodes: Vec<GraphNode>,
    by_pointer: HashMap<String, NodeId>,
}

#[derive(Default)]
pub struct GraphNode {
    /// The subschemas inside it that apply to the same value.
    pub in_place: Vec<NodeId>,
    pub referent: Option<NodeId>,
    properties: HashMap<String, NodeId>,
    additional_properties: Option<NodeId>,
    /// The subschemas that may apply to any member, or to its name.
    any_member: Vec<NodeId>,
    prefix_items: Vec<NodeId>,
    any_item: Vec<NodeId>,
    /// The length of the longest chain of subschemas that it applies to the same value.
    pub chain: usize,
    /// 2 if it has an `unevaluated` keyword, for which the validator runs the other keywords
    /// again. Otherwise 1.
    pub passes: u64,
    pub has_union: bool,
    /// How many references lead to it, and one more if it is applied where it stands.
    pub ways_in: usize,
    /// How many errors its own keywords can give.
    pub errors: u64,
    /// How many bytes of the schema those errors copy.
    pub quoted_bytes: u64,
    pub pointer_bytes: u64,
    scans_value: bool,
    /// The values of `enum` and `const` that the validator compares one by one.
    compared_values: u64,
}

impl Graph {
    pub const ROOT: NodeId = 0;

    pub fn new(root: &Value) -> Self {
        let mut builder = Builder {
            root,
            by_pointer: HashMap::new(),
            pointers: Vec::new(),
            links: Vec::new(),
        };
        builder.id(String::new());
        let mut nodes = Vec::new();
        while let Some(at) = builder.pointers.get(nodes.len()).cloned() {
            nodes.push(builder.node(&at));
        }
        for id in builder.links {
            nodes[id].ways_in += 1;
        }
        let mut graph = Self {
            nodes,
            by_pointer: builder.by_pointer,
        };
        for id in 0..graph.len() {
            graph.measure_chain(id);
        }
        graph
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Returns None if no subschema that can be applied has this pointer.
    pub fn find(&self, at: &str) -> Option<NodeId> {
        self.by_pointer.get(at).copied()
    }

    fn measure_chain(&mut self, id: NodeId) -> usize {
        if self.nodes[id].chain == 0 {
            // It is set first, so that a cycle ends.
            self.nodes[id].chain = 1;
            let inner = Vec::from_iter(
                self.nodes[id]
                    .in_place
                    .iter()
                    .copied()
                    .chain(self.nodes[id].referent),
            );
            let longest = inner
                .into_iter()
                .map(|inner| self.measure_chain(inner))
                .max();
            self.nodes[id].chain = 1 + longest.unwrap_or(0);
        }
        self.nodes[id].chain
    }
}

impl Index<NodeId> for Graph {
    type Output = GraphNode;

    fn index(&self, id: NodeId) -> &GraphNode {
        &self.nodes[id]
    }
}

impl GraphNode {
    /// Whether it has subschemas for the value's members or items.
    pub fn looks_inside(&self, value: &Value) -> bool {
        match value {
            Value::Object(_) => {
                !self.properties.is_empty()
                    || self.additional_properties.is_some()
                    || !self.any_member.is_empty()
            }
            Value::Array(_) => !self.prefix_items.is_empty() || !self.any_item.is_empty(),
            _ => false,
        }
    }

    pub fn for_member(&self, name: &str) -> impl Iterator<Item = NodeId> {
        let named = self
            .properties
            .get(name)
            .copied()
            .or(self.additional_properties);
        named.into_iter().chain(self.any_member.iter().copied())
    }

    pub fn for_item(&self, index: usize) -> impl Iterator<Item = NodeId> {
        self.prefix_items
            .get(index)
            .into_iter()
            .chain(&self.any_item)
            .copied()
    }

    /// Counts the steps for its own keywords, when the validator only has to say yes or no.
    pub fn steps_on(&self, value: &Value) -> u64 {
        let scanned = match value {
            Value::String(text) if self.scans_value => text.len() / 64,
            Value::Array(items) if self.scans_value => items.len(),
            _ => 0,
        };
        1 + self.errors / 4 + self.compared_values + scanned as u64
    }
}

struct Builder<'a> {
    root: &'a Value,
    by_pointer: HashMap<String, NodeId>,
    /// The pointer of each node, by id. Those whose nodes are not built yet are at the end.
    pointers: Vec<String>,
    /// The node that each link leads to.
    links: Vec<NodeId>,
}

impl Builder<'_> {
    fn id(&mut self, at: String) -> NodeId {
        let id = *self.by_pointer.entry(at).or_insert_with_key(|at| {
            self.pointers.push(at.clone());
            self.pointers.len() - 1
        });
        self.links.push(id);
        id
    }

    fn node(&mut self, at: &str) -> GraphNode {
        let schema = pointer::get(self.root, at).unwrap_or(&Value::Null);
        let errors = u64::from(*schema == false);
        let mut node = GraphNode {
            passes: 1,
            errors,
            pointer_bytes: at.len() as u64,
            ..GraphNode::default()
        };
        node.referent = keywords::referent(schema).map(|target| self.id(target));
        for (keyword, value) in members(schema) {
            node.weigh(keyword, value);
            self.link(&mut node, pointer::child(at, keyword), keyword, value);
        }
        node
    }

    fn link(&mut self, node: &mut GraphNode, at: String, keyword: &str, value: &Value) {
        let named = members(value).map(|(name, _)| pointer::child(&at, name));
        let listed = (0..items(value).len()).map(|index| pointer::child(&at, index));
        match keyword {
            "not" | "if" | "then" | "else" => node.in_place.push(self.id(at.clone())),
            "allOf" | "anyOf" | "oneOf" => node.in_place.extend(listed.map(|at| self.id(at))),
            // The validator still obeys the older `dependencies`.
            "dependentSchemas" | "dependencies" => {
                node.in_place.extend(named.map(|at| self.id(at)))
            }
            "properties" => {
                for (name, _) in members(value) {
                    node.properties
                        .insert(name.clone(), self.id(pointer::child(&at, name)));
                }
            }
            "additionalProperties" => node.additional_properties = Some(self.id(at.clone())),
            "patternProperties" => node.any_member.extend(named.map(|at| self.id(at))),
            "propertyNames" | "unevaluatedProperties" => node.any_member.push(self.id(at.clone())),
            "prefixItems" => node.prefix_items.extend(listed.map(|at| self.id(at))),
            "items" | "contains" | "unevaluatedItems" => node.any_item.push(self.id(at.clone())),
            _ => {}
        }
    }
}

impl GraphNode {
    fn weigh(&mut self, keyword: &str, value: &Value) {
        self.errors += match (keyword, keywords::describe(keyword)) {
            ("required", _) => items(value).len() as u64,
            ("dependentRequired" | "dependencies", _) => members(value)
                .map(|(_, names)| items(names).len() as u64)
                .sum(),
            ("not" | "anyOf" | "oneOf" | "contains", _) => 1,
            ("$ref", _)
            | (_, None | Some((_, AppliesTo::Nothing) | (Holds::One | Holds::Many, _))) => 0,
            (_, Some((Holds::Nothing, _))) => 1,
        };
        if keyword == "const" || keyword == "enum" && !is_looked_up(value) {
            self.compared_values += copied_bytes(value) / VALUE_BYTES - 1;
        }
        match keyword {
            "enum" | "const" | "not" | "required" | "dependentRequired" => {
                self.quoted_bytes += copied_bytes(value)
            }
            "pattern" | "format" | "minLength" | "maxLength" | "uniqueItems" => {
                self.quoted_bytes += value.as_str().map_or(0, str::len) as u64;
                self.scans_value = true;
            }
            "anyOf" | "oneOf" => self.has_union = true,
            "unevaluatedProperties" | "unevaluatedItems" => self.passes = 2,
            _ => {}
        }
    }
}

/// Whether the validator uses a lookup table for an `enum`. It does for strings or whole numbers,
/// with or without null.
fn is_looked_up(options: &Value) -> bool {
    let all_are = |is_of_type: fn(&Value) -> bool| {
        items(options)
            .iter()
            .all(|option| is_of_type(option) || option.is_null())
    };
    options.is_array() && (all_are(Value::is_string) || all_are(Value::is_i64))
}
