//! Reads the events of a YAML text, for the stages that look at it before it is parsed.

use serde_saphyr::granit_parser::{self, Event, Parser, ScanError, Span};

pub fn of(text: &str) -> impl Iterator<Item = Result<(Event<'_>, Span), ScanError>> {
    // The scanner looks ahead, and would stop at deep brackets before their first event.
    let options = granit_parser::options! { strict_indentation: false, flow_nesting_limit: 4096 };
    Parser::new_from_str_with_options(text, options)
}
