//! Compiles a bundled schema to a formula.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use num_rational::BigRational;
use num_traits::One;
use serde_json::Value;

use super::formula::{FALSE, Formula, Formulas, Node, Origin, Side, TRUE, Type};
use super::{Doubt, Solver, formats, fractions, patterns};
use crate::diagnostic::pointer;
use crate::document::{items, members, strings};
use crate::json_schema::keywords;

/// A subschema deeper than this is compiled later, so that a long chain of references needs no deep
/// stack.
const MAX_DEPTH: usize = 64;

#[derive(Clone)]
pub enum CompileState {
    /// It is being compiled. If something refers to it meanwhile, it gets a slot in
    /// `Formulas::later`.
    Unfinished(Option<usize>),
    Finished {
        formula: Formula,
        /// The formula of each keyword that constrains anything.
        keywords: Rc<[(String, Formula)]>,
    },
}

pub struct Compiler<'a> {
    solver: &'a mut Solver,
    pub root: &'a Value,
    /// It is None for a schema that is in no file, so that no doubt can be placed in it.
    side: Option<Side>,
    /// The subschemas whose `oneOf` is read as an `anyOf`.
    overlapping: &'a HashSet<String>,
    states: &'a mut HashMap<String, CompileState>,
    /// Gives the state of a subschema that is not to be compiled from this schema.
    borrow: &'a mut dyn FnMut(&str) -> Option<CompileState>,
    deferred: Vec<String>,
    /// The subschemas that this compiler has finished.
    pub finished: Vec<String>,
    depth: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(
        solver: &'a mut Solver,
        root: &'a Value,
        side: Option<Side>,
        overlapping: &'a HashSet<String>,
        states: &'a mut HashMap<String, CompileState>,
        borrow: &'a mut dyn FnMut(&str) -> Option<CompileState>,
    ) -> Self {
        Self {
            solver,
            root,
            side,
            overlapping,
            states,
            borrow,
            deferred: Vec::new(),
            finished: Vec::new(),
            depth: 0,
        }
    }

    /// Compiles the subschema at a pointer, and everything that it applies.
    pub fn whole(&mut self, at: &str) -> Result<Formula, Doubt> {
        let formula = self.schema(at)?;
        while let Some(at) = self.deferred.pop() {
            self.finish(&at)?;
        }
        Ok(formula)
    }

    pub fn formulas(&mut self) -> &mut Formulas {
        &mut self.solver.formulas
    }

    pub fn doubt(&self, why: &'static str, pointer: &str) -> Doubt {
        Doubt {
            why,
            origin: self.side.map(|side| Origin {
                side,
                pointer: pointer.into(),
            }),
        }
    }

    pub fn spend(&mut self, steps: usize, at: &str) -> Result<(), Doubt> {
        self.solver
            .spend(steps)
            .map_err(|doubt| self.doubt(doubt.why, at))
    }

    /// The formula of the subschema at a pointer. An absent one holds for everything.
    pub fn schema(&mut self, at: &str) -> Result<Formula, Doubt> {
        if !self.states.contains_key(at)
            && let Some(state) = (self.borrow)(at)
        {
            self.states.insert(at.into(), state);
        }
        if !self.states.contains_key(at) {
            self.states
                .insert(at.into(), CompileState::Unfinished(None));
            if self.depth < MAX_DEPTH {
                return self.finish(at);
            }
            self.deferred.push(at.into());
        }
        let formulas = &mut self.solver.formulas;
        Ok(match self.states.get_mut(at) {
            Some(CompileState::Unfinished(slot)) => {
                let slot = *slot.get_or_insert_with(|| {
                    formulas.later.push(TRUE);
                    formulas.later.len() - 1
                });
                formulas.atom(Node::Later(slot))
            }
            Some(CompileState::Finished { formula, .. }) => *formula,
            None => TRUE,
        })
    }

    fn finish(&mut self, at: &str) -> Result<Formula, Doubt> {
        let node = pointer::get(self.root, at).unwrap_or(&Value::Null);
        let mut keywords = Vec::new();
        self.depth += 1;
        for (keyword, value) in members(node) {
            let pointer = pointer::child(at, keyword);
            let formula = self.keyword(at, node, keyword, value, &pointer)?;
            self.spend(16, &pointer)?;
            self.note(formula, &pointer);
            if formula != TRUE {
                keywords.push((keyword.clone(), formula));
            }
        }
        self.depth -= 1;
        let formula = match node {
            Value::Bool(false) => FALSE,
            _ => self
                .formulas()
                .all(keywords.iter().map(|(_, formula)| *formula)),
        };
        self.note(formula, at);
        self.finished.push(at.into());
        let finished = CompileState::Finished {
            formula,
            keywords: keywords.into(),
        };
        if let Some(CompileState::Unfinished(Some(slot))) = self.states.insert(at.into(), finished)
        {
            self.formulas().later[slot] = formula;
        }
        Ok(formula)
    }

    fn note(&mut self, formula: Formula, pointer: &str) {
        let Some(side) = self.side else { return };
        self.formulas()
            .origins
            .entry(formula.positive())
            .or_insert_with(|| Origin {
                side,
                pointer: pointer.into(),
            });
    }

    /// The formulas of the subschemas in a list.
    fn listed(&mut self, here: &str, list: &Value) -> Result<Vec<Formula>, Doubt> {
        (0..items(list).len())
            .map(|index| self.schema(&pointer::child(here, index)))
            .collect()
    }

    /// Compiles one keyword. `at` is the pointer of the subschema `node`, and `here` that of the
    /// keyword in it.
    fn keyword(
        &mut self,
        at: &str,
        node: &Value,
        keyword: &str,
        value: &Value,
        here: &str,
    ) -> Result<Formula, Doubt> {
        Ok(match keyword {
            "$ref" => match keywords::referent(node) {
                Some(target) => self.schema(&target)?,
                None => return Err(self.doubt("the reference cannot be followed", here)),
            },
            "$recursiveRef" => {
                return Err(self.doubt(
                    "validators disagree on this keyword of an earlier draft",
                    here,
                ));
            }
            "type" => {
                let types: Vec<_> = strings(value).map(|name| self.of_type(name)).collect();
                self.formulas().any(types)
            }
            "enum" => self.formulas().among(items(value)),
            "const" => self.formulas().among(std::slice::from_ref(value)),
            "not" => !self.schema(here)?,
            "allOf" => self
                .listed(here, value)
                .map(|parts| self.formulas().all(parts))?,
            "anyOf" => self
                .listed(here, value)
                .map(|parts| self.formulas().any(parts))?,
            "oneOf" if self.overlapping.contains(at) => self
                .listed(here, value)
                .map(|parts| self.formulas().any(parts))?,
            "oneOf" => self.exactly_one(here, value)?,
            "if" => {
                let condition = self.schema(here)?;
                let then = self.schema(&format!("{at}/then"))?;
                let otherwise = self.schema(&format!("{at}/else"))?;
                let cases = [
                    self.formulas().implies(condition, then),
                    self.formulas().implies(!condition, otherwise),
                ];
                self.formulas().all(cases)
            }
            _ => {
                let (subject, rule) = if let Some(rule) = self.of_number(keyword, value) {
                    (Type::Number, rule)
                } else if let Some(rule) = self.of_string(keyword, value, here) {
                    (Type::String, rule)
                } else if let Some(rule) = self.of_array(at, node, keyword, value, here)? {
                    (Type::Array, rule)
                } else if let Some(rule) = self.of_object(at, node, keyword, value, here)? {
                    (Type::Object, rule)
                } else {
                    return Ok(TRUE);
                };
                self.note(rule, here);
                let subject = self.formulas().atom(Node::Is(subject));
                self.formulas().implies(subject, rule)
            }
        })
    }

    fn of_type(&mut self, name: &str) -> Formula {
        self.formulas().atom(match name {
            "null" => Node::Is(Type::Null),
            "boolean" => Node::Is(Type::Boolean),
            "integer" => Node::MultipleOf(BigRational::one()),
            "number" => Node::Is(Type::Number),
            "string" => Node::Is(Type::String),
            "array" => Node::Is(Type::Array),
            _ => Node::Is(Type::Object),
        })
    }

    fn exactly_one(&mut self, here: &str, branches: &Value) -> Result<Formula, Doubt> {
        let formulas = self.listed(here, branches)?;
        let mut earlier = FALSE;
        let mut overlaps = Vec::new();
        for branch in formulas {
            overlaps.push(self.formulas().all([earlier, branch]));
            earlier = self.formulas().any([earlier, branch]);
            self.spend(1, here)?;
        }
        let mut overlap = self.formulas().any(overlaps);
        // Branches with different tags cannot overlap where the tag is present. Saying so spares
        // trying each pair.
        if let Some((tag, values)) = keywords::tag_of(self.root, items(branches)) {
            let distinct: HashSet<_> = values.iter().filter_map(|value| value.as_str()).collect();
            if distinct.len() == values.len() {
                let untagged = !self.formulas().has(tag);
                overlap = self.formulas().all([untagged, overlap]);
            }
        }
        Ok(self.formulas().all([earlier, !overlap]))
    }

    fn of_number(&mut self, keyword: &str, value: &Value) -> Option<Formula> {
        let bound = fractions::exact(value)?;
        let (or_equal, holds) = match keyword {
            "multipleOf" => return Some(self.formulas().atom(Node::MultipleOf(bound))),
            "minimum" => (true, true),
            "exclusiveMinimum" => (false, true),
            "maximum" => (false, false),
            "exclusiveMaximum" => (true, false),
            _ => return None,
        };
        Some(
            self.formulas()
                .atom(Node::Above { bound, or_equal })
                .is(holds),
        )
    }

    fn of_string(&mut self, keyword: &str, value: &Value, here: &str) -> Option<Formula> {
        Some(match keyword {
            "minLength" => self.formulas().atom(Node::Length(count(value)?)),
            "maxLength" => !self.formulas().atom(Node::Length(count(value)? + 1)),
            "pattern" => self.pattern(value.as_str()?, here),
            "format" => self.noting_atoms(here, |formulas| {
                formats::formula(formulas, value.as_str().unwrap_or_default())
            }),
            _ => return None,
        })
    }

    pub fn pattern(&mut self, pattern: &str, here: &str) -> Formula {
        self.noting_atoms(here, |formulas| patterns::formula(formulas, pattern))
    }

    /// Makes a formula, and records the keyword as the origin of its atoms, so that a doubt about
    /// one can name it.
    fn noting_atoms(&mut self, here: &str, make: impl FnOnce(&mut Formulas) -> Formula) -> Formula {
        let formula = make(self.formulas());
        let mut pending = vec![formula];
        while let Some(part) = pending.pop() {
            self.note(part, here);
            if let Node::All(inner) = &*self.formulas().node(part) {
                pending.extend(inner);
            }
        }
        formula
    }

    fn of_array(
        &mut self,
        at: &str,
        node: &Value,
        keyword: &str,
        value: &Value,
        here: &str,
    ) -> Result<Option<Formula>, Doubt> {
        let at_least = |formulas: &mut Formulas, each, min| {
            formulas.atom(Node::Items {
                from: 0,
                each,
                least: min,
            })
        };
        Ok(match keyword {
            "minItems" => count(value).map(|min| at_least(self.formulas(), TRUE, min)),
            "maxItems" => count(value).map(|max| !at_least(self.formulas(), TRUE, max + 1)),
            "uniqueItems" if *value == true => Some(!self.formulas().atom(Node::Repeats)),
            "prefixItems" => {
                let formulas = (0..).zip(self.listed(here, value)?);
                let rules: Vec<_> = formulas
                    .map(|(index, item)| !self.formulas().atom(Node::Item(index, !item)))
                    .collect();
                Some(self.formulas().all(rules))
            }
            "items" => {
                let from = items(&node["prefixItems"]).len() as u64;
                let each = !self.schema(here)?;
                Some(!self.formulas().atom(Node::Items {
                    from,
                    each,
                    least: 1,
                }))
            }
            "contains" => {
                let each = self.schema(here)?;
                let enough = at_least(
                    self.formulas(),
                    each,
                    count(&node["minContains"]).unwrap_or(1),
                );
                let excess = count(&node["maxContains"])
                    .map_or(FALSE, |max| at_least(self.formulas(), each, max + 1));
                Some(self.formulas().all([enough, !excess]))
            }
            "unevaluatedItems" => Some(self.unevaluated(at, Type::Array, here)?),
            _ => None,
        })
    }

    fn of_object(
        &mut self,
        at: &str,
        node: &Value,
        keyword: &str,
        value: &Value,
        here: &str,
    ) -> Result<Option<Formula>, Doubt> {
        let mut rules = Vec::new();
        match keyword {
            "minProperties" => {
                rules.extend(count(value).map(|min| self.formulas().atom(Node::Members(min))))
            }
            "maxProperties" => {
                rules.extend(count(value).map(|max| !self.formulas().atom(Node::Members(max + 1))))
            }
            "required" => rules.extend(strings(value).map(|name| self.formulas().has(name))),
            "properties" | "patternProperties" | "dependentSchemas" | "dependentRequired" => {
                for (name, member) in members(value) {
                    let here = pointer::child(here, name);
                    let rule = self.of_named(keyword, name, member, &here)?;
                    self.note(rule, &here);
                    rules.push(rule);
                }
            }
            "additionalProperties" => {
                let named = self
                    .formulas()
                    .words(members(&node["properties"]).map(|(name, _)| name.as_str()));
                let patterned = self.patterned(at, node);
                let value = !self.schema(here)?;
                let key = self.formulas().all([!named, !patterned]);
                rules.push(!self.formulas().atom(Node::Member { key, value }));
            }
            "propertyNames" => {
                let key = !self.schema(here)?;
                rules.push(!self.formulas().atom(Node::Member { key, value: TRUE }));
            }
            "unevaluatedProperties" => rules.push(self.unevaluated(at, Type::Object, here)?),
            _ => return Ok(None),
        }
        Ok(Some(self.formulas().all(rules)))
    }

    /// One entry of a keyword that maps names.
    fn of_named(
        &mut self,
        keyword: &str,
        name: &str,
        member: &Value,
        here: &str,
    ) -> Result<Formula, Doubt> {
        let rule = match keyword {
            "dependentRequired" => {
                let needed: Vec<_> = strings(member)
                    .map(|other| self.formulas().has(other))
                    .collect();
                self.formulas().all(needed)
            }
            _ => self.schema(here)?,
        };
        Ok(match keyword {
            "properties" => !self.formulas().atom(Node::Field(name.into(), !rule)),
            "patternProperties" => {
                let key = self.pattern(name, here);
                !self.formulas().atom(Node::Member { key, value: !rule })
            }
            _ => {
                let present = self.formulas().has(name);
                self.formulas().implies(present, rule)
            }
        })
    }

    /// The keys that `patternProperties` covers.
    pub fn patterned(&mut self, at: &str, node: &Value) -> Formula {
        let mut keys = Vec::new();
        for (pattern, _) in members(&node["patternProperties"]) {
            keys.push(self.pattern(
                pattern,
                &pointer::child(&format!("{at}/patternProperties"), pattern),
            ));
        }
        self.formulas().any(keys)
    }
}

/// Reads a count. It is capped at 2^62, since no document is large enough to tell larger counts
/// apart.
fn count(value: &Value) -> Option<u64> {
    value
        .as_u64()
        .or(value.as_f64().map(|large| large as u64))
        .map(|count| count.min(1 << 62))
}
