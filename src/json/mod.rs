//! Strict parsing of JSON and YAML, pointers, positions and faults. Also compiled into the build
//! script.

mod contrast;
mod encoding;
mod fault;
mod limits;
mod outline;
mod parse;
pub mod pointer;
mod selection;
mod setting;
mod source;
mod stream;
mod strict;
mod syntax;
mod syntax_error;
pub mod text;
mod values;
mod yaml;
mod yaml_stream;
mod yaml_weight;

pub use contrast::contrast;
pub use encoding::{line_at, non_blank_lines, plain_text, position_at, without_bom};
pub use fault::{Fault, Label, ParseError, Position, Problem, Rule};
pub use limits::Limits;
pub use outline::Outline;
pub use parse::{ParsedDocument, parse, parse_documents, parse_lines, parse_selected};
pub use selection::Selection;
pub use setting::Setting;
pub use source::Source;
pub use stream::{Sink, parse_stream};
pub use syntax::Syntax;
pub use values::{VALUE_BYTES, copied_bytes, items, members, strings};
