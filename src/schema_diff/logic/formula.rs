//! Formulas about one JSON value. Equal formulas are stored once, so the parts that two schemas
//! share cancel out cheaply.

use std::collections::{BTreeSet, HashMap};
use std::ops::Not;
use std::rc::Rc;

use num_rational::BigRational;
use serde_json::Value;

use super::fractions;

/// The index of a node times two. The lowest bit is set for the node's negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Formula(usize);

pub const TRUE: Formula = Formula(0);
pub const FALSE: Formula = Formula(1);

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Formula {
    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    pub fn positive(self) -> Self {
        Self(self.0 & !1)
    }

    /// The formula if `holds`, else its negation.
    pub fn is(self, holds: bool) -> Self {
        if holds { self } else { !self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl Type {
    /// Those with the smallest values first.
    pub const ALL: [Self; 6] = [
        Self::Null,
        Self::Boolean,
        Self::Number,
        Self::String,
        Self::Array,
        Self::Object,
    ];

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        }
    }
}

/// A conjunction, or an atom. An atom about one type is false for a value of any other type.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// All of these hold. A disjunction is the negation of one of these.
    All(Vec<Formula>),
    /// Stands for a formula that was not finished yet, as in a recursive schema.
    Later(usize),
    Is(Type),
    /// The value is `true`.
    Truth,
    /// The value is one of these numbers.
    Numbers(BTreeSet<BigRational>),
    Above {
        bound: BigRational,
        or_equal: bool,
    },
    MultipleOf(BigRational),
    /// The value is one of these strings.
    Words(BTreeSet<String>),
    /// At least so many characters.
    Length(u64),
    /// A regular expression, in Rust's syntax, matches somewhere.
    Matches(String),
    /// A keyword on strings that we cannot reason about. The validator can only try it on a given
    /// string.
    Opaque {
        keyword: &'static str,
        text: String,
    },
    /// There is an item at the index, and it meets the formula.
    Item(u64, Formula),
    /// At least so many of the items, from an index on, meet `each`.
    Items {
        from: u64,
        each: Formula,
        least: u64,
    },
    /// Two items are equal.
    Repeats,
    /// There is a member of the name, and it meets the formula.
    Field(String, Formula),
    /// Some member's key and value meet the two formulas.
    Member {
        key: Formula,
        value: Formula,
    },
    /// At least so many members.
    Members(u64),
}

impl Node {
    /// The type that an atom is about.
    pub fn subject(&self) -> Option<Type> {
        Some(match self {
            Self::All(_) | Self::Later(_) => return None,
            Self::Is(value_type) => *value_type,
            Self::Truth => Type::Boolean,
            Self::Numbers(_) | Self::Above { .. } | Self::MultipleOf(_) => Type::Number,
            Self::Words(_) | Self::Length(_) | Self::Matches(_) | Self::Opaque { .. } => {
                Type::String
            }
            Self::Item(..) | Self::Items { .. } | Self::Repeats => Type::Array,
            Self::Field(..) | Self::Member { .. } | Self::Members(_) => Type::Object,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Old,
    New,
}

impl Not for Side {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::Old {
            Self::New
        } else {
            Self::Old
        }
    }
}

/// The keyword that a formula was first made from, to give a doubt its place.
#[derive(Clone, Debug)]
pub struct Origin {
    pub side: Side,
    pub pointer: String,
}

pub struct Formulas {
    nodes: Vec<Rc<Node>>,
    known: HashMap<Rc<Node>, Formula>,
    /// What each `Later` stands for.
    pub later: Vec<Formula>,
    /// By positive formula.
    pub origins: HashMap<Formula, Origin>,
    /// The formula of each pattern that has been parsed.
    pub patterns: HashMap<String, Formula>,
    /// Grows with the work of making formulas, for the solver's budget.
    pub work: u64,
}

impl Default for Formulas {
    fn default() -> Self {
        let nodes = vec![Rc::new(Node::All(Vec::new()))];
        Self {
            nodes,
            known: HashMap::new(),
            later: Vec::new(),
            origins: HashMap::new(),
            patterns: HashMap::new(),
            work: 0,
        }
    }
}

impl Formulas {
    pub fn node(&self, formula: Formula) -> Rc<Node> {
        Rc::clone(&self.nodes[formula.0 / 2])
    }

    /// Returns the formula for a node, after simplifying it.
    pub fn atom(&mut self, node: Node) -> Formula {
        let node = match node {
            Node::Length(0) => Node::Is(Type::String),
            Node::Items { least: 0, .. } => Node::Is(Type::Array),
            Node::Members(0) => Node::Is(Type::Object),
            Node::Item(_, FALSE) | Node::Items { each: FALSE, .. } | Node::Field(_, FALSE) => {
                return FALSE;
            }
            Node::Member { key: FALSE, .. } | Node::Member { value: FALSE, .. } => return FALSE,
            Node::Words(words) if words.is_empty() => return FALSE,
            Node::Numbers(numbers) if numbers.is_empty() => return FALSE,
            node => node,
        };
        self.work += match &node {
            Node::All(parts) => parts.len(),
            Node::Words(words) => words.iter().map(|word| 4 + word.len() / 8).sum(),
            _ => 1,
        } as u64;
        if let Some(known) = self.known.get(&node) {
            return *known;
        }
        let formula = Formula(self.nodes.len() * 2);
        let node = Rc::new(node);
        self.work += 16;
        self.nodes.push(Rc::clone(&node));
        self.known.insert(node, formula);
        formula
    }

    pub fn all(&mut self, formulas: impl IntoIterator<Item = Formula>) -> Formula {
        let mut parts = Vec::new();
        for formula in formulas {
            match &*self.nodes[formula.0 / 2] {
                Node::All(inner) if formula.is_positive() => parts.extend(inner),
                _ => parts.push(formula),
            }
        }
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            [] => TRUE,
            [only] => only,
            _ if parts[0] == FALSE || parts.windows(2).any(|pair| pair[0] == !pair[1]) => FALSE,
            _ => self.atom(Node::All(parts)),
        }
    }

    pub fn any(&mut self, formulas: impl IntoIterator<Item = Formula>) -> Formula {
        !self.all(formulas.into_iter().map(Not::not))
    }

    pub fn implies(&mut self, condition: Formula, consequence: Formula) -> Formula {
        self.any([!condition, consequence])
    }

    pub fn words<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) -> Formula {
        self.atom(Node::Words(words.into_iter().map(str::to_owned).collect()))
    }

    /// Returns the formula for "the value is an object with this member".
    pub fn has(&mut self, name: &str) -> Formula {
        self.atom(Node::Field(name.into(), TRUE))
    }

    /// Returns the formula for "the value equals one of these".
    pub fn among(&mut self, values: &[Value]) -> Formula {
        let mut forms = vec![
            self.words(values.iter().filter_map(Value::as_str)),
            self.atom(Node::Numbers(
                values.iter().filter_map(fractions::exact).collect(),
            )),
        ];
        for value in values {
            let mut parts = vec![self.atom(Node::Is(Type::of(value)))];
            match value {
                Value::String(_) | Value::Number(_) => continue,
                Value::Null => {}
                Value::Bool(truth) => parts.push(self.atom(Node::Truth).is(*truth)),
                Value::Array(items) => {
                    parts.push(!self.atom(Node::Items {
                        from: 0,
                        each: TRUE,
                        least: items.len() as u64 + 1,
                    }));
                    for (index, item) in (0..).zip(items) {
                        let equal = self.among(std::slice::from_ref(item));
                        parts.push(self.atom(Node::Item(index, equal)));
                    }
                }
                Value::Object(members) => {
                    parts.push(!self.atom(Node::Members(members.len() as u64 + 1)));
                    for (name, member) in members {
                        let equal = self.among(std::slice::from_ref(member));
                        parts.push(self.atom(Node::Field(name.clone(), equal)));
                    }
                }
            }
            forms.push(self.all(parts));
        }
        self.any(forms)
    }
}
