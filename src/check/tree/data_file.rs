//! The parts of a JSON, JSON Lines or YAML file that assertions point at.

use std::cell::OnceCell;

use serde_json::Value;

use crate::check::limits::{DATA_LIMITS, MAX_OUTLINED_BYTES};
use crate::diagnostic::{Fault, ParseError, pointer};
use crate::document::{self, Outline, Selection, Syntax, accents};
use crate::wire::task_2::{Data, DataFormat};

pub struct DataFile {
    pub value: Value,
    /// It is None for JSON Lines.
    syntax: Option<Syntax>,
    outline: OnceCell<Option<Outline>>,
}

pub fn format_of(criterion: &Data) -> DataFormat {
    let path = criterion.path.normal().to_ascii_lowercase();
    criterion.format.unwrap_or(match path.rsplit_once('.') {
        Some((_, "jsonl" | "ndjson")) => DataFormat::Jsonl,
        Some((_, "yaml" | "yml")) => DataFormat::Yaml,
        _ => DataFormat::Json,
    })
}

impl DataFile {
    pub fn parse(
        bytes: &[u8],
        format: DataFormat,
        criteria: &[&Data],
    ) -> Result<Self, Box<Fault<ParseError>>> {
        let mut pointers = Vec::new();
        for assertion in criteria.iter().flat_map(|criterion| &criterion.assertions) {
            let at = assertion.pointer.as_deref().unwrap_or_default();
            pointers.push(at.to_owned());
            // These are kept only to explain why a value is missing.
            pointers.extend(accents::other_forms(at));
        }
        let selection = Selection::of(pointers.iter().map(String::as_str));
        let syntax = match format {
            DataFormat::Json => Some(Syntax::Json),
            DataFormat::Yaml => Some(Syntax::Yaml),
            DataFormat::Jsonl => None,
        };
        let value = match syntax {
            Some(syntax) => document::parse_selected(bytes, syntax, DATA_LIMITS, &selection)?,
            None => document::parse_lines(bytes, DATA_LIMITS, &selection)?,
        };
        // YAML would take a file that was never filled for null.
        if value.is_null() && document::is_empty_yaml(bytes) {
            return Err(Fault::new("", "is empty").code(ParseError::NotYaml).into());
        }
        Ok(Self {
            value,
            syntax,
            outline: OnceCell::new(),
        })
    }

    /// Finds the line of the value at a pointer. `bytes` are those that were parsed.
    pub fn line_of(&self, at: &str, bytes: &[u8]) -> Option<usize> {
        let Some(syntax) = self.syntax else {
            let index = pointer::steps(at).next()?.parse().ok()?;
            let mut lines = document::non_blank_lines(document::plain_text(bytes).ok()?);
            return lines.nth(index).map(|(number, _)| number);
        };
        if bytes.len() > MAX_OUTLINED_BYTES {
            return None;
        }
        let outline = self.outline.get_or_init(|| Outline::new(bytes, syntax));
        Some(outline.as_ref()?.position(at).line)
    }
}
