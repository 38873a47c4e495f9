//! Finds the documents of a YAML file that holds several.

use serde_saphyr::granit_parser::{self, Event, Parser};

/// The text of one document, which starts at the start of a line.
pub struct Part<'a> {
    pub text: &'a str,
    pub lines_before: usize,
}

/// Each document that is not empty, or else the first. A syntax error ends the search, and the last part then
/// holds all that is left.
pub fn documents(text: &str) -> Vec<Part<'_>> {
    let options = granit_parser::options! { strict_indentation: false, flow_nesting_limit: 4096 };
    let (mut parts, mut first_empty) = (Vec::new(), None);
    let (mut start, mut lines_before, mut has_content) = (0, 0, false);
    for parsed in Parser::new_from_str_with_options(text, options) {
        let Ok((event, span)) = parsed else {
            parts.push(Part { text: text.get(start..).unwrap_or(text), lines_before });
            break;
        };
        match event {
            Event::DocumentEnd { .. } => {
                // The event is at the document's own `...`, or else at what follows the document.
                let mut end = span.start.byte_offset().unwrap_or(text.len());
                if let Some(rest) = text.get(end..).filter(|rest| rest.starts_with("...")) {
                    end += rest.split_inclusive('\n').next().map_or(0, str::len);
                }
                let part = Part { text: text.get(start..end).unwrap_or(text), lines_before };
                (start, lines_before) = (end, lines_before + line_ends(part.text));
                if std::mem::take(&mut has_content) {
                    parts.push(part);
                } else {
                    first_empty.get_or_insert(part);
                }
            }
            Event::Scalar { value, tag, .. } => {
                has_content |= tag.is_some() || !span.is_empty() && !is_implied(text, &value, span)
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. } | Event::Alias { .. } => {
                has_content = true
            }
            _ => {}
        }
    }
    if parts.is_empty() {
        parts.push(first_empty.unwrap_or(Part { text, lines_before: 0 }));
    }
    parts
}

/// Whether the scalar is the null that the parser puts where nothing is written.
fn is_implied(text: &str, value: &str, span: granit_parser::Span) -> bool {
    matches!(value, "" | "~") && span.slice(text).is_none_or(|written| written.starts_with(['-', '.', '%']))
}

/// YAML also ends a line at a lone carriage return.
fn line_ends(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}
