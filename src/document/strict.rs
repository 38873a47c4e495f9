//! A serde visitor that builds a value, and refuses repeated keys, inexact numbers and values past
//! the limits.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{Limits, Selection};
use crate::diagnostic::{Fault, ParseError, text};

/// From here on, doubles no longer hold every whole number.
const INEXACT: u64 = 1 << 53;

/// Above this many values, it is worth the time to free the spare capacity of each array and
/// object.
const MANY_VALUES: usize = 100_000;

/// Why the visitor refused something that the parser accepted. Serde's errors can carry only text,
/// so this is stored in [`ParseState`].
pub enum StrictError {
    RepeatedKey(String),
    Number,
    /// TOML has no whole number past 64 bits.
    WholeNumber,
    NotFinite,
    Depth,
    Count,
    KeptCount,
}

impl StrictError {
    pub fn fault(self, limits: Limits) -> Fault<ParseError> {
        let (code, message, hint) = match &self {
            Self::RepeatedKey(_) => (
                ParseError::RepeatedKey,
                "repeats a key within one object".into(),
                "keep one of the two",
            ),
            Self::NotFinite => (
                ParseError::Number,
                "contains NaN or an infinity, which is not a JSON number".into(),
                "write null or a string instead",
            ),
            Self::WholeNumber => (
                ParseError::Number,
                "contains a whole number past 64 bits".into(),
                "write it as a string",
            ),
            Self::Number if limits.allows_large_numbers => (
                ParseError::Number,
                "contains a number that is too large for a double".into(),
                "write it as a string",
            ),
            Self::Number => (
                ParseError::Number,
                "contains a number of 2^53 or more, which cannot be compared exactly".into(),
                "write it as a string, or in a unit that makes it smaller",
            ),
            Self::Depth => (
                ParseError::TooComplex,
                format!("nests deeper than the limit of {} levels", limits.depth),
                "flatten it",
            ),
            Self::Count => (
                ParseError::TooComplex,
                format!("contains more than the limit of {} values", limits.values),
                "split it, or put what is checked in a smaller file",
            ),
            Self::KeptCount => (
                ParseError::TooComplex,
                format!(
                    "contains more than the limit of {} values in the parts that are checked",
                    limits.kept_values
                ),
                "point at smaller parts of it",
            ),
        };
        let found = if let Self::RepeatedKey(key) = self {
            Some(text::value(&key.into()))
        } else {
            None
        };
        Fault {
            found,
            ..Fault::new("", message).code(code).hint(hint)
        }
    }
}

/// The counts for one document, shared by all its visitors.
pub struct ParseState {
    limits: Limits,
    values: Cell<usize>,
    kept_values: Cell<usize>,
    /// Why the document was refused. It is kept here because a serde error can only carry text.
    pub refusal: Cell<Option<StrictError>>,
}

impl ParseState {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            values: Cell::new(0),
            kept_values: Cell::new(0),
            refusal: Cell::new(None),
        }
    }

    pub fn root<'a>(&'a self, selection: &'a Selection) -> Strict<'a> {
        Strict {
            state: self,
            depth: 0,
            selected: Some(selection),
        }
    }
}

/// The visitor for one value.
#[derive(Clone, Copy)]
pub struct Strict<'a> {
    state: &'a ParseState,
    depth: usize,
    /// It is None if the value is only checked, and not kept.
    selected: Option<&'a Selection>,
}

impl<'a> Strict<'a> {
    fn refuse<T, E: de::Error>(self, refusal: StrictError) -> Result<T, E> {
        self.state.refusal.set(Some(refusal));
        Err(E::custom("refused"))
    }

    fn deeper(self, step: impl FnOnce(&'a Selection) -> Option<&'a Selection>) -> Self {
        Self {
            depth: self.depth + 1,
            selected: self.selected.and_then(step),
            ..self
        }
    }

    fn is_whole(self) -> bool {
        self.selected.is_some_and(Selection::is_whole)
    }

    fn has_many_values(self) -> bool {
        self.state.kept_values.get() > MANY_VALUES
    }

    /// Builds an array from what `next` parses. If only some items are selected, it builds an
    /// object with their indices as keys instead. The same pointers work on both.
    pub fn array<E>(
        self,
        mut next: impl FnMut(Self) -> Result<Option<Value>, E>,
    ) -> Result<Value, E> {
        let mut whole = Vec::new();
        let mut sparse = Map::new();
        for index in 0.. {
            let seed = self.deeper(|selection| selection.item(index));
            let Some(item) = next(seed)? else { break };
            if self.is_whole() {
                whole.push(item);
            } else if seed.selected.is_some() {
                sparse.insert(index.to_string(), item);
            }
        }
        if self.has_many_values() {
            whole.shrink_to_fit();
        }
        Ok(if self.is_whole() {
            Value::Array(whole)
        } else {
            Value::Object(sparse)
        })
    }

    fn number<E: de::Error>(self, number: impl Into<Value>, exact: bool) -> Result<Value, E> {
        if exact || self.state.limits.allows_large_numbers {
            Ok(number.into())
        } else {
            self.refuse(StrictError::Number)
        }
    }
}

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        let ParseState {
            limits,
            values,
            kept_values,
            ..
        } = self.state;
        values.set(values.get() + 1);
        kept_values.set(kept_values.get() + usize::from(self.is_whole()));
        if self.depth > limits.depth {
            self.refuse(StrictError::Depth)
        } else if values.get() > limits.values {
            self.refuse(StrictError::Count)
        } else if kept_values.get() > limits.kept_values {
            self.refuse(StrictError::KeptCount)
        } else {
            let value = parser.deserialize_any(self)?;
            Ok(if self.selected.is_some() {
                value
            } else {
                Value::Null
            })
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
        Ok(if self.selected.is_some() {
            value.into()
        } else {
            Value::Null
        })
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        self.number(value, value < INEXACT)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Value, E> {
        self.number(value, value.unsigned_abs() < INEXACT)
    }

    // YAML gives these where JSON gives a double.
    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Value, E> {
        match u64::try_from(value) {
            Ok(value) => self.visit_u64(value),
            Err(_) => self.visit_f64(value as f64),
        }
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Value, E> {
        match i64::try_from(value) {
            Ok(value) => self.visit_i64(value),
            Err(_) => self.visit_f64(value as f64),
        }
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
        let mut object = Map::new();
        let mut skipped_keys = BTreeSet::<Box<str>>::new();
        while let Some(key) = members.next_key::<String>()? {
            let seed = self.deeper(|selection| selection.member(&key));
            if object.contains_key(&key) || skipped_keys.contains(key.as_str()) {
                return self.refuse(StrictError::RepeatedKey(key));
            }
            let value = members.next_value_seed(seed)?;
            if seed.selected.is_some() {
                object.insert(key, value);
            } else {
                skipped_keys.insert(key.into());
            }
        }
        if self.has_many_values() && object.len() < MANY_VALUES {
            // `Map` has no `shrink_to_fit`.
            object = object.into_iter().collect();
        }
        Ok(Value::Object(object))
    }
}
