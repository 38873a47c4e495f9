//! Builds a value with no repeated key, no inexact number, and bounded depth and count.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{Fault, Limits, ParseError, Selection, text};

/// From here on, doubles no longer hold every whole number.
const INEXACT: u64 = 1 << 53;

/// Past this many values, the spare room in each array and object is worth the time to give back.
const MANY_VALUES: usize = 100_000;

/// Why the visitor stopped a parser that saw nothing wrong.
pub enum StrictError {
    RepeatedKey(String),
    Number,
    NotFinite,
    Depth,
    Count,
    KeptCount,
}

impl StrictError {
    pub fn fault(self, limits: Limits) -> Fault<ParseError> {
        let (code, message, hint) = match &self {
            Self::RepeatedKey(_) => {
                (ParseError::RepeatedKey, "repeats a key within one object".into(), "keep one of the two")
            }
            Self::NotFinite => (
                ParseError::Number,
                "holds NaN or an infinity, which is no JSON number".into(),
                "write null or a string instead",
            ),
            Self::Number if limits.large_numbers => (
                ParseError::Number,
                "holds a number that is too large for a double".into(),
                "write it as a string",
            ),
            Self::Number => (
                ParseError::Number,
                "holds a number of 2^53 or more, which cannot be compared exactly".into(),
                "write it as a string, or in a unit that makes it smaller",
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
            Self::KeptCount => (
                ParseError::TooComplex,
                format!(
                    "holds more than the limit of {} values in the parts that are checked",
                    limits.kept_values
                ),
                "point at smaller parts of it",
            ),
        };
        let found = if let Self::RepeatedKey(key) = self { Some(text::value(&key.into())) } else { None };
        Fault { found, ..Fault::new("", message).code(code).hint(hint) }
    }
}

pub struct ParseState {
    limits: Limits,
    values: Cell<usize>,
    kept_values: Cell<usize>,
    pub refusal: Cell<Option<StrictError>>,
}

impl ParseState {
    pub fn new(limits: Limits) -> Self {
        Self { limits, values: Cell::new(0), kept_values: Cell::new(0), refusal: Cell::new(None) }
    }

    pub fn root<'a>(&'a self, selection: &'a Selection) -> Strict<'a> {
        Strict { state: self, depth: 0, selected: Some(selection) }
    }
}

#[derive(Clone, Copy)]
pub struct Strict<'a> {
    state: &'a ParseState,
    depth: usize,
    selected: Option<&'a Selection>,
}

impl<'a> Strict<'a> {
    fn refuse<T, E: de::Error>(self, refusal: StrictError) -> Result<T, E> {
        self.state.refusal.set(Some(refusal));
        Err(E::custom("refused"))
    }

    fn deeper(self, step: impl FnOnce(&'a Selection) -> Option<&'a Selection>) -> Self {
        Self { depth: self.depth + 1, selected: self.selected.and_then(step), ..self }
    }

    fn is_whole(self) -> bool {
        self.selected.is_some_and(Selection::is_whole)
    }

    fn is_crowded(self) -> bool {
        self.state.kept_values.get() > MANY_VALUES
    }

    /// Builds an array from what `next` parses. If only some items are selected, it becomes an object with
    /// their indices as keys, which a pointer reads alike.
    pub fn array<E>(self, mut next: impl FnMut(Self) -> Result<Option<Value>, E>) -> Result<Value, E> {
        let (mut whole, mut sparse) = (Vec::new(), Map::new());
        for index in 0.. {
            let seed = self.deeper(|selection| selection.item(index));
            let Some(item) = next(seed)? else { break };
            if self.is_whole() {
                whole.push(item);
            } else if seed.selected.is_some() {
                sparse.insert(index.to_string(), item);
            }
        }
        if self.is_crowded() {
            whole.shrink_to_fit();
        }
        Ok(if self.is_whole() { Value::Array(whole) } else { Value::Object(sparse) })
    }

    fn number<E: de::Error>(self, number: impl Into<Value>, exact: bool) -> Result<Value, E> {
        if exact || self.state.limits.large_numbers {
            Ok(number.into())
        } else {
            self.refuse(StrictError::Number)
        }
    }
}

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        let ParseState { limits, values, kept_values, .. } = self.state;
        values.set(values.get() + 1);
        kept_values.set(kept_values.get() + usize::from(self.is_whole()));
        if self.depth > limits.depth {
            self.refuse(StrictError::Depth)
        } else if values.get() > limits.values {
            self.refuse(StrictError::Count)
        } else if kept_values.get() > limits.kept_values {
            self.refuse(StrictError::KeptCount)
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

    // YAML gives these where JSON gives a double.
    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Value, E> {
        u64::try_from(value).map_or_else(|_| self.visit_f64(value as f64), |value| self.visit_u64(value))
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Value, E> {
        i64::try_from(value).map_or_else(|_| self.visit_f64(value as f64), |value| self.visit_i64(value))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        let exact = value.abs() < INEXACT as f64;
        if !value.is_finite() {
            self.refuse(StrictError::NotFinite)
        } else if exact && value.fract() == 0.0 {
            Ok((value as i64).into())
        } else if !exact && value > i64::MIN as f64 && value < 0.0 {
            self.number(value as i64, false)
        } else if !exact && value > 0.0 && value < u64::MAX as f64 {
            self.number(value as u64, false)
        } else {
            self.number(value, exact)
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        self.array(|seed| items.next_element_seed(seed))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let (mut object, mut passed_over) = (Map::new(), BTreeSet::<Box<str>>::new());
        while let Some(key) = members.next_key::<String>()? {
            let seed = self.deeper(|selection| selection.member(&key));
            if object.contains_key(&key) || passed_over.contains(key.as_str()) {
                return self.refuse(StrictError::RepeatedKey(key));
            }
            let value = members.next_value_seed(seed)?;
            if seed.selected.is_some() {
                object.insert(key, value);
            } else {
                passed_over.insert(key.into());
            }
        }
        if self.is_crowded() && object.len() < MANY_VALUES {
            object = object.into_iter().collect();
        }
        Ok(Value::Object(object))
    }
}
