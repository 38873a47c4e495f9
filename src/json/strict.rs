//! Bytes to a value: no repeated key, no inexact number, and bounded size, depth and count.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{Fault, Position, Selection, Syntax, text};

/// From here on, doubles no longer hold every whole number.
const INEXACT: u64 = 1 << 53;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bytes: u64,
    /// The root is at depth 0.
    pub depth: usize,
    /// Keys are not counted.
    pub values: usize,
    /// Whether whole numbers of 2^53 and more are taken.
    pub large_numbers: bool,
}

impl Limits {
    /// Schemas nest deeper than the documents they describe, and state bounds such as 2^63.
    pub const SCHEMA: Self = Self { bytes: 4 << 20, depth: 100, values: 100_000, large_numbers: true };

    /// The protocols' strict JSON, in at most so many bytes.
    pub const fn strict(bytes: u64) -> Self {
        Self { bytes, depth: 32, values: 50_000, large_numbers: false }
    }

    /// The fault of a document that is larger than this allows.
    pub fn too_large(self) -> Fault {
        let message = format!("is larger than the limit of {} bytes", self.bytes);
        let hint = "make it smaller, or split it";
        Fault::new("", message).code("input_size").hint(hint)
    }
}

/// Whole numbers come out as integers however they were spelt, so `==` is the protocol's equality.
pub fn parse(bytes: &[u8], syntax: Syntax, limits: Limits) -> Result<Value, Box<Fault>> {
    parse_selected(bytes, syntax, limits, &Selection::ALL)
}

/// Checks the whole text, but leaves null in place of what is not selected, which spares the memory.
pub fn parse_selected(
    bytes: &[u8],
    syntax: Syntax,
    limits: Limits,
    selection: &Selection,
) -> Result<Value, Box<Fault>> {
    if bytes.len() as u64 > limits.bytes {
        return Err(limits.too_large().into());
    }
    let bytes = without_mark(bytes);
    let text = std::str::from_utf8(bytes).map_err(|error| Fault {
        position: Some(position_at(bytes, error.valid_up_to())),
        ..Fault::new("", "is not UTF-8").code("invalid_utf8").hint(SAVE_AS_UTF8)
    })?;
    let progress = Progress { limits, values: Cell::new(0), refusal: Cell::new(None) };
    let seed = Strict { progress: &progress, depth: 0, selected: Some(selection) };
    match syntax {
        Syntax::Json => json(text, seed),
        Syntax::Yaml => yaml(text, seed),
    }
    .map_err(|mut fault| {
        if let Some(refusal) = progress.refusal.take() {
            *fault = Fault { position: fault.position, ..refusal.fault(limits) };
        } else if text.trim_start().starts_with("```") {
            fault.hint = Some("remove the Markdown code fence around it".into());
        } else if text.contains('\0') {
            fault.hint = Some(format!("it holds NUL bytes; {SAVE_AS_UTF8}"));
        }
        fault
    })
}

const SAVE_AS_UTF8: &str = "save it as UTF-8, not as UTF-16 or in a legacy code page";

/// The bytes after a leading byte order mark.
pub fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

fn position_at(bytes: &[u8], offset: usize) -> Position {
    let before = String::from_utf8_lossy(bytes.get(..offset).unwrap_or(bytes));
    let line = before.rsplit('\n').next().unwrap_or_default();
    Position { line: before.matches('\n').count() + 1, column: line.chars().count() + 1 }
}

fn json(text: &str, seed: Strict<'_>) -> Result<Value, Box<Fault>> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = seed.deserialize(&mut parser);
    let value = value.and_then(|value| parser.end().map(|()| value));
    value.map_err(|error| {
        // The parser's messages are fixed phrases that quote nothing.
        let said = error.to_string();
        let phrase = said.split(" at line ").next().unwrap_or_default();
        let mut fault = match phrase {
            "number out of range" => Refusal::Number.fault(seed.progress.limits),
            "unexpected end of hex escape" | "lone leading surrogate in hex escape" => {
                let fault = Fault::new("", "holds a `\\u` escape that is half of a surrogate pair");
                fault.code("invalid_json").hint("write the whole character, or leave it out")
            }
            _ if text.trim().is_empty() => {
                Fault::new("", "is empty").code("invalid_json").hint("write one JSON value")
            }
            _ => Fault::new("", format!("is not JSON: {phrase}"))
                .code("invalid_json")
                .hint("write exactly one JSON value, without comments or trailing commas"),
        };
        let earlier = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = earlier.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        fault.position = Some(position_at(text.as_bytes(), offset));
        fault.into()
    })
}

/// `yes` and `no` stay words, and aliases cannot multiply a small file.
pub(super) fn yaml_options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 10_000 },
        budget: serde_saphyr::budget! { max_aliases: 100, max_total_scalar_bytes: 4 << 20 },
    }
}

pub(super) fn yaml_position(location: serde_saphyr::Location) -> Position {
    Position { line: location.line().max(1) as usize, column: location.column().max(1) as usize }
}

fn yaml(text: &str, seed: Strict<'_>) -> Result<Value, Box<Fault>> {
    serde_saphyr::with_deserializer_from_str_with_options(text, yaml_options(), |parser| {
        seed.deserialize(parser)
    })
    .map_err(|error| {
        let said = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let phrase = said.split(" at line ").next().unwrap_or_default();
        Box::new(Fault {
            position: error.location().map(yaml_position),
            ..Fault::new("", "is not valid YAML")
                .found(text::brief(phrase))
                .hint("write one YAML document, indented with spaces, with each key once")
        })
    })
}

/// Why the visitor stopped a parser that saw nothing wrong.
enum Refusal {
    RepeatedKey(String),
    Number,
    Depth,
    Count,
}

impl Refusal {
    fn fault(self, limits: Limits) -> Fault {
        let (code, message, hint) = match &self {
            Self::RepeatedKey(_) => {
                ("duplicate_json_key", "repeats a key within one object".into(), "keep one of the two")
            }
            Self::Number => (
                "invalid_number",
                "holds a number of 2^53 or more, which cannot be compared exactly".into(),
                "write large ids and nanosecond timestamps as strings",
            ),
            Self::Depth => (
                "json_complexity",
                format!("nests deeper than the limit of {} levels", limits.depth),
                "flatten it",
            ),
            Self::Count => (
                "json_complexity",
                format!("holds more than the limit of {} values", limits.values),
                "split it, or put what is checked in a smaller file",
            ),
        };
        let found = if let Self::RepeatedKey(key) = self { Some(text::value(&key.into())) } else { None };
        Fault { found, ..Fault::new("", message).code(code).hint(hint) }
    }
}

struct Progress {
    limits: Limits,
    values: Cell<usize>,
    refusal: Cell<Option<Refusal>>,
}

#[derive(Clone, Copy)]
struct Strict<'a> {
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
