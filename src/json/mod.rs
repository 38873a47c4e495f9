//! Strict parsing, pointers and positions. Also compiled into the build script.

mod fault;
mod limits;
mod outline;
mod parse;
pub mod pointer;
mod selection;
mod source;
mod stream;
mod strict;
pub mod text;
mod values;
mod yaml;
mod yaml_stream;
mod yaml_weight;

pub use fault::{Fault, Label, ParseError, Position, Problem, Rule};
pub use limits::Limits;
pub use outline::Outline;
pub use parse::{
    ParsedDocument, line_at, non_blank_lines, parse, parse_documents, parse_lines, parse_selected,
    plain_text, position_at, without_bom,
};
pub use selection::Selection;
pub use source::{Source, Syntax};
pub use stream::{Sink, parse_stream};
pub use values::{VALUE_BYTES, copied_bytes, items, members, strings};
