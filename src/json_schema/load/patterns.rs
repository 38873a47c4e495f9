//! Gives the patterns of a bundle the spelling in which the validator reads them as ECMAScript
//! does.

use std::sync::Arc;

use serde_json::Value;

use super::Bundle;
use super::collection::Collection;
use super::references::Place;
use crate::diagnostic::{Fault, pointer, text};
use crate::json_schema::pattern::{self, Dialect, Foreign, Respelt};

impl Bundle {
    /// Respells the `pattern` and the `patternProperties` of a subschema that is written at
    /// `place`.
    pub(super) fn respell_patterns(&mut self, at: &str, place: &Place) {
        let has_patterns = |node: &Value| {
            node.get("pattern")
                .or(node.get("patternProperties"))
                .is_some()
        };
        if !has_patterns(self.node(at)) {
            return;
        }
        let dialect = match self.files.files[place.file].collection {
            Some(Collection::Crd) => Dialect::Go,
            _ => Dialect::EcmaScript,
        };
        let Some(node) = Arc::make_mut(&mut self.schema).pointer_mut(at) else {
            return;
        };
        if let Some(Value::String(written)) = node.get_mut("pattern") {
            let respelt = pattern::respell(written, dialect);
            self.foreign_patterns
                .extend(foreign(&respelt, format!("{at}/pattern")));
            *written = respelt.pattern;
        }
        let Some(Value::Object(rules)) = node.get_mut("patternProperties") else {
            return;
        };
        let key_at = |holder, key| pointer::child(&format!("{holder}/patternProperties"), key);
        for (written, rule) in std::mem::take(rules) {
            let mut respelt = pattern::respell(&written, dialect);
            // Two spellings of one pattern each keep their rule.
            while rules.contains_key(&respelt.pattern) {
                respelt.pattern += "(?:)";
            }
            let rule_at = key_at(at, respelt.pattern.clone());
            if respelt.pattern != written {
                let origin = Place::new(place.file, key_at(&place.pointer, written));
                self.moves.insert(rule_at.clone(), origin);
            }
            self.foreign_patterns.extend(foreign(&respelt, rule_at));
            rules.insert(respelt.pattern, rule);
        }
    }
}

fn foreign(respelt: &Respelt, at: String) -> Option<Fault> {
    let (written, meaning, hint) = match respelt.foreign.as_ref()? {
        Foreign::Escape(letter) => {
            let hint = match letter {
                'A' => "write `^` for the start",
                'z' | 'Z' => "write `$` for the end",
                _ => "write it as ECMAScript does, or remove the backslash",
            };
            (format!(r"\{letter}"), format!("the letter {letter}"), hint)
        }
        Foreign::PosixClass(name) => (
            format!("[:{}:]", text::brief(name)),
            "those characters".into(),
            "list what it stands for, as in `[A-Za-z]`",
        ),
    };
    let message = format!("has `{written}`, which in ECMAScript is only {meaning}");
    Some(Fault::new(at, message).hint(hint))
}
