//! Finds the `x-code`, `x-gate`, `x-rule` and `x-hint` annotations that apply to a broken keyword.

use serde_json::Value;

use crate::diagnostic::{Fault, Label, Rule, pointer, text};
use crate::json_schema::keywords::{self, AppliesTo, Holds};

/// The subschemas that validation passed through on its way to one keyword.
pub struct Trail<'a> {
    root: &'a Value,
    passed: Vec<&'a Value>,
    /// The pointer of each of `passed`.
    places: Vec<String>,
    /// How many of `passed` are about an enclosing value, not the one at fault.
    enclosing: usize,
    pub rule: Rule,
}

impl<'a> Trail<'a> {
    /// Follows an evaluation path, which has a `$ref` step for each reference taken.
    pub fn follow(root: &'a Value, path: &str) -> Self {
        let mut passed = vec![root];
        let mut places = vec![String::new()];
        let mut enclosing = 0;
        let mut holder = String::new();
        let mut keyword = String::new();
        let mut steps = pointer::steps(path).peekable();
        while let Some(step) = steps.next() {
            let (holds, scope) =
                keywords::describe(&step).unwrap_or((Holds::Nothing, AppliesTo::Nothing));
            let inside = pointer::child(&holder, &step);
            holder = match (holds, steps.peek()) {
                _ if step == "$ref" => passed
                    .last()
                    .and_then(|node| keywords::referent(node))
                    .unwrap_or(inside),
                (Holds::Many, Some(_)) => pointer::child(&inside, steps.next().unwrap_or_default()),
                (Holds::One, Some(_)) => inside,
                _ => {
                    keyword = step;
                    break;
                }
            };
            if matches!(scope, AppliesTo::Only(_)) {
                enclosing = passed.len();
            }
            passed.push(root.pointer(&holder).unwrap_or(&Value::Null));
            places.push(holder.clone());
        }
        let rule = Rule {
            holder,
            keyword,
            code_at: None,
            gate_at: None,
        };
        Self {
            root,
            passed,
            places,
            enclosing,
            rule,
        }
    }

    /// The subschema that holds the keyword.
    pub fn holder(&self) -> &'a Value {
        self.passed.last().copied().unwrap_or(self.root)
    }

    pub fn depth(&self) -> usize {
        self.passed.len()
    }

    /// Returns the `x-rule` beside the keyword, which states the rule in the schema author's words.
    pub fn wording(&self) -> Option<String> {
        self.holder()["x-rule"]
            .as_str()
            .map(|words| text::shortened(words).into())
    }

    /// Returns the nearest `x-hint` that is about the same value.
    pub fn hint(&self) -> Option<String> {
        let mut about_this_value = self.passed.iter().skip(self.enclosing).rev();
        about_this_value
            .find_map(|node| node["x-hint"].as_str())
            .map(|words| text::shortened(words).into())
    }

    /// Gives the fault its rule, code and gate. If it is about the `absent` field, that field's own
    /// gate applies.
    pub fn label(&self, fault: Fault, absent: Option<&str>) -> Fault {
        let code_at = self.nearest("x-code", None);
        let gate_at = self.nearest("x-gate", absent);
        let code = match code_at
            .as_ref()
            .and_then(|at| self.root.pointer(at)?.as_str())
        {
            Some(code) => Label::Text(text::shortened(code).into()),
            None => Label::None,
        };
        Fault {
            code,
            rule: Some(Rule {
                code_at,
                gate_at,
                ..self.rule.clone()
            }),
            ..fault
        }
    }

    /// Returns the pointer of the annotation that applies. An annotation is either a string, which
    /// covers everything below it, or an object with a string for each keyword beside it.
    fn nearest(&self, annotation: &str, field: Option<&str>) -> Option<String> {
        let Rule {
            holder, keyword, ..
        } = &self.rule;
        if self.holder()[annotation][keyword].is_string() {
            return Some(pointer::child(&pointer::child(holder, annotation), keyword));
        }
        if let Some(name) = field
            && self.holder()["properties"][name][annotation].is_string()
        {
            return Some(pointer::child(
                &pointer::child(&format!("{holder}/properties"), name),
                annotation,
            ));
        }
        let nearest = self
            .passed
            .iter()
            .rposition(|node| node[annotation].is_string())?;
        Some(pointer::child(self.places.get(nearest)?, annotation))
    }
}
