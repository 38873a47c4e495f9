//! Builds a value with no repeated key, no inexact number, and bounded depth and count.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{Fault, Limits, ParseError, Selection, text};

/// From here on, doubles no longer hold every whole number.
const INEXACT: u64 = 1 << 53;

/// Why the visitor stopped a parser that saw nothing wrong.
pub enum Refusal {
    RepeatedKey(String),
    Number,
    Depth,
    Count,
}

impl Refusal {
    pub fn fault(self, limits: Limits) -> Fault<ParseError> {
        let (code, message, hint) = match &self {
            Self::RepeatedKey(_) => {
                (ParseError::RepeatedKey, "repeats a key within one object".into(), "keep one of the two")
            }
            Self::Number => (
                ParseError::Number,
                "holds a number of 2^53 or more, which cannot be compared exactly".into(),
                "write large ids and nanosecond timestamps as strings",
            ),
            Self::Depth => (
                ParseError::TooComplex,
                format!("nests deeper than the limit of {} levels", limits.depth),
                "flatten it",
            ),
            Self::Count => (
                ParseError::TooComplex,
                format!("holds more than the limit of {} values", limits.values),
                "split it, or put what is checked in a smaller file",
            ),
        };
        let found = if let Self::RepeatedKey(key) = self { Some(text::value(&key.into())) } else { None };
        Fault { found, ..Fault::new("", message).code(code).hint(hint) }
    }
}

pub struct Progress {
    limits: Limits,
    values: Cell<usize>,
    pub refusal: Cell<Option<Refusal>>,
}

impl Progress {
    pub fn new(limits: Limits) -> Self {
        Self { limits, values: Cell::new(0), refusal: Cell::new(None) }
    }

    pub fn root<'a>(&'a self, selection: &'a Selection) -> Strict<'a> {
        Strict { progress: self, depth: 0, selected: Some(selection) }
    }
}

#[derive(Clone, Copy)]
pub struct Strict<'a> {
    progress: &'a Progress,
    depth: usize,
    selected: Option<&'a Selection>,
}

impl<'a> Strict<'a> {
    fn refuse<T, E: de::Error>(self, refusal: Refusal) -> Result<T, E> {
        self.progress.refusal.set(Some(refusal));
        Err(E::custom("refused"))
    }

    fn deeper(self, step: impl FnOnce(&'a Selection) -> Option<&'a Selection>) -> Self {
        Self { depth: self.depth + 1, selected: self.selected.and_then(step), ..self }
    }

    fn number<E: de::Error>(self, number: impl Into<Value>, exact: bool) -> Result<Value, E> {
        if exact || self.progress.limits.large_numbers {
            Ok(number.into())
        } else {
            self.refuse(Refusal::Number)
        }
    }
}

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        let Progress { limits, values, .. } = self.progress;
        values.set(values.get() + 1);
        if self.depth > limits.depth {
            self.refuse(Refusal::Depth)
        } else if values.get() > limits.values {
            self.refuse(Refusal::Count)
        } else {
            parser.deserialize_any(self).map(|value| self.selected.map_or(Value::Null, |_| value))
        }
    }
}

impl<'de> Visitor<'de> for Strict<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(self.selected.map_or(Value::Null, |_| value.into()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        self.number(value, value < INEXACT)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Value, E> {
        self.number(value, value.unsigned_abs() < INEXACT)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        let exact = value.abs() < INEXACT as f64;
        if !value.is_finite() {
            self.refuse(Refusal::Number)
        } else if exact && value.fract() == 0.0 {
            Ok((value as i64).into())
        } else {
            self.number(value, exact)
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut array = Vec::new();
        while let Some(item) = items.next_element_seed(self.deeper(|own| own.item(array.len())))? {
            array.push(item);
        }
        Ok(Value::Array(array))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(key) = members.next_key::<String>()? {
            match object.entry(key) {
                serde_json::map::Entry::Occupied(slot) => {
                    return self.refuse(Refusal::RepeatedKey(slot.key().clone()));
                }
                serde_json::map::Entry::Vacant(slot) => {
                    let seed = self.deeper(|own| own.member(slot.key()));
                    slot.insert(members.next_value_seed(seed)?);
                }
            }
        }
        Ok(Value::Object(object))
    }
}
