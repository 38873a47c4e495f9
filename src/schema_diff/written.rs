//! The keywords of some subschemas as their author wrote them, before any was lowered or left out.

use std::collections::HashMap;

use serde_json::Value;

use super::alignment::Group;
use crate::diagnostic::{pointer, text};
use crate::document::members;
use crate::json_schema::load::Bundle;

/// Values longer than this are not quoted.
const MAX_QUOTED_CHARACTERS: usize = 80;

pub struct WrittenKeywords<'a> {
    bundle: &'a Bundle,
    all: Vec<Written<'a>>,
}

#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub holder: &'a str,
    pub keyword: &'a str,
    value: &'a Value,
}

impl<'a> WrittenKeywords<'a> {
    pub fn of(bundle: &'a Bundle, group: &'a Group) -> Self {
        let mut all = Vec::new();
        // What surrounds the schemas of a collection is compared apart from them.
        for holder in group
            .iter()
            .filter(|at| bundle.collection.is_none() || !at.is_empty())
        {
            let node = bundle.written(holder).unwrap_or(&Value::Null);
            all.extend(members(node).map(|(keyword, value)| Written {
                holder,
                keyword,
                value,
            }));
        }
        Self { bundle, all }
    }

    pub fn unjudged_and_not_in(&self, other: &Self) -> Vec<Written<'a>> {
        let mut others = HashMap::<&str, Vec<&Value>>::new();
        for twin in &other.all {
            others.entry(twin.keyword).or_default().push(twin.value);
        }
        let is_different = |own: &Written<'_>| {
            !self.bundle.is_judged(own.holder, own.keyword)
                && others
                    .get(own.keyword)
                    .is_none_or(|values| !values.contains(&own.value))
        };
        self.all.iter().copied().filter(is_different).collect()
    }
}

impl Written<'_> {
    pub fn at(self) -> String {
        pointer::child(self.holder, self.keyword)
    }

    pub fn quoted(self) -> Option<String> {
        let start = text::start_of(self.value, 2 * MAX_QUOTED_CHARACTERS);
        (start.len() <= MAX_QUOTED_CHARACTERS).then(|| text::escape(&start))
    }

    /// Returns `keyword: value`, or only the keyword if the value is long.
    pub fn shown(self) -> String {
        let value = self.quoted().map(|value| format!(": {value}"));
        format!(
            "`{}{}`",
            text::brief(self.keyword),
            value.unwrap_or_default()
        )
    }
}
