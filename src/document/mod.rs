//! Turns bytes into JSON, YAML or Markdown sections, with the position of each part.

pub mod accents;
mod encoding;
mod limits;
pub mod numbers;
mod outline;
mod parse;
pub mod sections;
mod selection;
mod source;
mod stream;
mod strict;
mod syntax;
mod syntax_error;
mod values;
mod yaml;
mod yaml_stream;
mod yaml_weight;

pub use encoding::{line_at, non_blank_lines, plain_text, position_at, without_bom};
pub use limits::{Limits, MAX_MARKUP};
pub use outline::Outline;
pub use parse::{
    ParsedDocument, first_key, is_empty_yaml, parse, parse_documents, parse_lines, parse_selected,
};
pub use selection::Selection;
pub use source::Source;
pub use stream::{Sink, parse_stream};
pub use syntax::Syntax;
pub use values::{VALUE_BYTES, copied_bytes, items, members, strings};

#[cfg(test)]
mod tests;
