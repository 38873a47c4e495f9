//! Parses TOML into a value, and finds the positions of its parts. A date or time becomes a string.

use serde_json::{Map, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use super::encoding::utf8;
use super::strict::StrictError;
use super::{Limits, position_at};
use crate::diagnostic::{Fault, Position, pointer, text};

/// The parser holds up to 1.6 kB for each table, and has no limit of its own but on depth.
const LIMITS: Limits = Limits {
    values: 400_000,
    ..Limits::SCHEMA
};

pub fn parse(bytes: &[u8]) -> Result<Value, Box<Fault>> {
    if bytes.len() as u64 > LIMITS.bytes {
        return Err(LIMITS.too_large().convert().into());
    }
    let text = utf8(bytes).map_err(|fault| fault.convert())?;
    if value_bound(text) > LIMITS.values {
        return Err(StrictError::Count.fault(LIMITS).convert().into());
    }
    let position = |offset| position_at(text.as_bytes(), offset);
    let root = root(text).map_err(|error| {
        let fault = Fault::new("", "is not valid TOML").found(text::brief(error.message()));
        fault.at(error.span().map(|span| position(span.start)))
    })?;
    value_of(&root, 0)
        .map_err(|(error, offset)| Box::new(error.fault(LIMITS).at(position(offset)).convert()))
}

/// Gives each fault the position of its value, or else of the nearest one above it.
pub fn locate(bytes: &[u8], faults: &mut [Fault]) {
    let Some((text, root)) = utf8(bytes)
        .ok()
        .and_then(|text| Some((text, root(text).ok()?)))
    else {
        return;
    };
    let line_starts = Vec::from_iter(
        [0].into_iter()
            .chain(text.match_indices('\n').map(|(end, _)| end + 1)),
    );
    for fault in faults {
        let mut node = &root;
        for step in pointer::steps(&fault.full_pointer()) {
            let inner = match node.get_ref() {
                DeValue::Array(items) => {
                    step.parse().ok().and_then(|index: usize| items.get(index))
                }
                other => other.get(step.as_str()),
            };
            let Some(inner) = inner else { break };
            node = inner;
        }
        let offset = node.span().start;
        let line = line_starts.partition_point(|start| *start <= offset);
        let before = text.get(line_starts[line - 1]..offset).unwrap_or_default();
        fault.position = Some(Position {
            line,
            column: before.chars().count() + 1,
        });
    }
}

/// Returns an upper bound on the number of values, without the memory that parsing takes. Each
/// value or table is brought in by one of these marks.
fn value_bound(text: &str) -> usize {
    use TokenKind::{Comma, Dot, Equals, LeftSquareBracket};
    let tokens = toml_parser::Source::new(text).lex();
    let marks =
        tokens.filter(|token| matches!(token.kind(), Comma | Dot | Equals | LeftSquareBracket));
    marks.count()
}

fn root(text: &str) -> Result<Spanned<DeValue<'_>>, toml::de::Error> {
    let table = DeTable::parse(text)?;
    Ok(Spanned::new(
        table.span(),
        DeValue::Table(table.into_inner()),
    ))
}

/// A refusal comes with the offset of its value.
fn value_of(node: &Spanned<DeValue<'_>>, depth: usize) -> Result<Value, (StrictError, usize)> {
    let refuse = |error| (error, node.span().start);
    if depth > LIMITS.depth {
        return Err(refuse(StrictError::Depth));
    }
    Ok(match node.get_ref() {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Boolean(truth) => (*truth).into(),
        DeValue::Datetime(moment) => moment.to_string().into(),
        DeValue::Integer(whole) => {
            let whole = i64::from_str_radix(whole.as_str(), whole.radix());
            whole.map_err(|_| refuse(StrictError::WholeNumber))?.into()
        }
        DeValue::Float(number) => {
            let finite = number
                .as_str()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite());
            finite.ok_or(refuse(StrictError::NotFinite))?.into()
        }
        DeValue::Array(items) => items
            .iter()
            .map(|item| value_of(item, depth + 1))
            .collect::<Result<_, _>>()?,
        DeValue::Table(table) => {
            let mut object = Map::new();
            for (key, member) in table {
                object.insert(key.get_ref().to_string(), value_of(member, depth + 1)?);
            }
            object.into()
        }
    })
}
