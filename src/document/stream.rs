//! Parses a JSON object with very long lists, and passes their items on one at a time to save
//! memory.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::strict::{ParseState, StrictError};
use super::{Limits, Selection, plain_text, without_bom};
use crate::diagnostic::{Fault, ParseError, Position};

const BUFFER_BYTES: usize = 64 << 10;

/// Receives the items of the long lists.
pub trait Sink {
    /// Whether the items of this top-level field should be passed to [`Self::take`].
    fn is_list(&self, field: &str) -> bool;

    /// Returns whether to go on.
    fn take(&mut self, field: &str, index: usize, item: Value) -> bool;
}

/// Returns the object with the long lists left empty, or None if the sink stopped the parser.
/// `limits` applies to each item separately, and to the rest of the object.
pub fn parse_stream(
    reader: impl Read,
    limits: Limits,
    sink: &mut impl Sink,
) -> Result<Option<Value>, Box<Fault<ParseError>>> {
    let shared = Shared {
        limits,
        allowance: Cell::new(limits.bytes),
        refusal: Cell::new(None),
        is_stopped: Cell::new(false),
    };
    let mut reader = BufReader::with_capacity(
        BUFFER_BYTES,
        LimitedReader {
            reader,
            allowance: &shared.allowance,
        },
    );
    let start = reader.fill_buf().map_err(|error| unreadable(&error))?;
    let bom_length = start.len() - without_bom(start).len();
    // UTF-16 shows in the first two bytes.
    plain_text(without_bom(start).get(..2).unwrap_or_default())?;
    reader.consume(bom_length);

    let mut parser = serde_json::Deserializer::from_reader(reader);
    let parsed = parser.deserialize_map(ObjectVisitor {
        shared: &shared,
        sink,
    });
    let error = match parsed.and_then(|object| parser.end().map(|()| object)) {
        Ok(object) => return Ok(Some(object)),
        Err(_) if shared.is_stopped.get() => return Ok(None),
        Err(error) => error,
    };
    let position = Some(Position {
        line: error.line().max(1),
        column: error.column().max(1),
    });
    let not_json = |message: &str| Fault::new("", message).code(ParseError::NotJson);
    let fault = match shared.refusal.take() {
        Some(refusal) => refusal.fault(limits),
        None if shared.allowance.get() == 0 => Fault {
            message: format!("has a part of more than {} bytes", limits.bytes),
            ..limits.too_large()
        },
        None if error.is_io() => unreadable(&error),
        None if error.is_eof() => not_json("ends too early"),
        None if error.is_data() => not_json("has something else where an object or a list belongs"),
        None => not_json("is not JSON"),
    };
    Err(Box::new(fault.at(position)))
}

fn unreadable(error: &impl fmt::Display) -> Fault<ParseError> {
    Fault::new("", format!("cannot be read: {error}")).code(ParseError::NotJson)
}

struct Shared {
    limits: Limits,
    /// The bytes that may still be read before the next item ends.
    allowance: Cell<u64>,
    refusal: Cell<Option<StrictError>>,
    is_stopped: Cell<bool>,
}

/// Fails once the allowance is used up, so that one endless string cannot fill the memory.
struct LimitedReader<'a, R> {
    reader: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for LimitedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.allowance.get() == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let read = self.reader.read(buffer)?;
        self.allowance
            .set(self.allowance.get().saturating_sub(read as u64));
        Ok(read)
    }
}

struct ObjectVisitor<'a, S> {
    shared: &'a Shared,
    sink: &'a mut S,
}

impl<'de, S: Sink> Visitor<'de> for ObjectVisitor<'_, S> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        let state = ParseState::new(self.shared.limits);
        while let Some(key) = members.next_key::<String>()? {
            if object.contains_key(&key) {
                self.shared.refusal.set(Some(StrictError::RepeatedKey(key)));
                return Err(de::Error::custom("refused"));
            }
            let value = if self.sink.is_list(&key) {
                members.next_value_seed(ListVisitor {
                    shared: self.shared,
                    sink: &mut *self.sink,
                    field: &key,
                })?;
                Value::Array(Vec::new())
            } else {
                let value = members.next_value_seed(state.root(&Selection::ALL));
                value.inspect_err(|_| self.shared.refusal.set(state.refusal.take()))?
            };
            object.insert(key, value);
        }
        Ok(Value::Object(object))
    }
}

struct ListVisitor<'a, S> {
    shared: &'a Shared,
    sink: &'a mut S,
    field: &'a str,
}

impl<'de, S: Sink> DeserializeSeed<'de> for ListVisitor<'_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_seq(self)
    }
}

impl<'de, S: Sink> Visitor<'de> for ListVisitor<'_, S> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Shared {
            limits,
            allowance,
            refusal,
            is_stopped,
        } = self.shared;
        let everything = Selection::ALL;
        for index in 0.. {
            let state = ParseState::new(*limits);
            let item = items.next_element_seed(state.root(&everything));
            let Some(item) = item.inspect_err(|_| refusal.set(state.refusal.take()))? else {
                break;
            };
            allowance.set(limits.bytes);
            if !self.sink.take(self.field, index, item) {
                is_stopped.set(true);
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}
