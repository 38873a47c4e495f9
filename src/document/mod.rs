//! Turns bytes into JSON, YAML, TOML or Markdown sections, with the position of each part.

pub mod accents;
mod comments;
mod encoding;
mod front_matter;
mod limits;
pub mod numbers;
mod outline;
mod parse;
pub mod sections;
mod selection;
mod source;
mod store;
mod stream;
mod strict;
mod syntax;
mod syntax_error;
pub mod toml;
mod values;
mod yaml;
mod yaml_events;
mod yaml_numbers;
mod yaml_stream;
mod yaml_weight;

pub use comments::without_comments;
pub use encoding::{line_at, non_blank_lines, plain_text, position_at, without_bom};
pub use front_matter::front_matter;
pub use limits::{Limits, MAX_MARKUP};
pub use outline::Outline;
pub use parse::{
    ParsedDocument, first_key, is_empty_yaml, parse, parse_documents, parse_each_line, parse_lines,
    parse_selected,
};
pub use selection::Selection;
pub use source::Source;
pub use store::{Disk, Store, StoreEntry};
pub use stream::{Sink, parse_stream};
pub use syntax::{Syntax, lowercase_extension};
pub use values::{VALUE_BYTES, copied_bytes, items, members, strings};

#[cfg(test)]
mod tests;
