//! The formats in which a document can be validated under a user's schema.

use std::path::Path;

use crate::diagnostic::{Fault, Problem};
use crate::document::{self, Limits, Outline, ParsedDocument, Source, toml};

/// A file that is ready to be parsed.
pub struct DataFile {
    /// It has no JSON comments any more.
    pub source: Source,
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// The source says which.
    JsonOrYaml,
    JsonWithComments,
    JsonLines,
    Toml,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        match document::lowercase_extension(path).as_str() {
            "jsonc" => Self::JsonWithComments,
            "jsonl" | "ndjson" => Self::JsonLines,
            "toml" => Self::Toml,
            _ => Self::JsonOrYaml,
        }
    }
}

impl DataFile {
    pub fn new(source: Source) -> Self {
        let format = Format::of(&source.name);
        let mut source = source.with_syntax_of_text();
        // A text that was cut short must stay too long.
        if format == Format::JsonWithComments && source.bytes.len() as u64 <= Limits::DOCUMENT.bytes
        {
            source.bytes = document::without_comments(&source.bytes);
        }
        Self { source, format }
    }

    pub fn documents(&self) -> Result<Vec<ParsedDocument<'_>>, Problem> {
        let Source {
            name,
            bytes,
            syntax,
        } = &self.source;
        let parsed = match self.format {
            Format::JsonLines => document::parse_each_line(bytes, Limits::DOCUMENT),
            Format::JsonOrYaml | Format::JsonWithComments => {
                document::parse_documents(bytes, *syntax, Limits::DOCUMENT)
            }
            Format::Toml => {
                let value = toml::parse(bytes).map_err(|fault| Problem::new(name, *fault))?;
                Ok(vec![ParsedDocument {
                    value,
                    bytes,
                    lines_before: 0,
                }])
            }
        };
        parsed.map_err(|fault| Problem::new(name, *fault))
    }

    /// Gives the faults of one of its documents their positions in that document's text.
    pub fn locate(&self, bytes: &[u8], faults: &mut [Fault]) {
        if self.format != Format::Toml {
            Outline::locate(bytes, self.source.syntax, faults);
        } else if !faults.is_empty() {
            toml::locate(bytes, faults);
        }
    }
}
