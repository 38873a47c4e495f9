//! Finds the documents of a YAML file that holds several.

use serde_saphyr::granit_parser::{Event, ScalarStyle};

use super::yaml_events;

/// The text of one document.
pub struct DocumentText<'a> {
    pub text: &'a str,
    pub lines_before: usize,
}

/// Returns each document that is not empty. A syntax error ends the search, and the rest of the
/// text then goes into the last document.
pub fn documents(text: &str) -> Vec<DocumentText<'_>> {
    let mut parts = Vec::new();

    let (mut start, mut lines_before) = (0, 0);
    let mut is_open = false;
    let mut has_content = false;
    for parsed in yaml_events::of(text) {
        let Ok((event, span)) = parsed else {
            has_content = true;
            break;
        };
        // Only `---` or `...` separates two documents. The parser also ends a document where the
        // text is malformed, and the two halves must not be accepted separately.
        let mut end = None;
        match event {
            Event::DocumentStart { explicit, .. } => {
                if is_open && explicit {
                    end = span.start.byte_offset();
                }
                is_open = true;
            }
            Event::DocumentEnd { .. } if span.slice(text) == Some("...") => {
                end = span
                    .end
                    .byte_offset()
                    .map(|offset| end_of_line(text, offset));
                is_open = false;
            }
            // Where nothing is written, the parser puts a null.
            Event::Scalar {
                style: ScalarStyle::Plain { implicit: true, .. },
                tag: None,
                ..
            } => {}
            Event::Scalar { .. }
            | Event::SequenceStart { .. }
            | Event::MappingStart { .. }
            | Event::Alias { .. } => has_content = true,
            _ => {}
        }
        let Some(end) = end else { continue };
        let part = DocumentText {
            text: text.get(start..end).unwrap_or(text),
            lines_before,
        };
        (start, lines_before) = (end, lines_before + count_line_breaks(part.text));
        if std::mem::take(&mut has_content) {
            parts.push(part);
        }
    }
    if has_content {
        let text = text.get(start..).unwrap_or(text);
        parts.push(DocumentText { text, lines_before });
    }
    parts
}

/// Returns the offset of the end of the line that contains `offset`.
fn end_of_line(text: &str, offset: usize) -> usize {
    let length = text.get(offset..).and_then(|rest| rest.find(['\n', '\r']));
    length.map_or(text.len(), |length| offset + length)
}

/// YAML also ends a line at a lone carriage return.
fn count_line_breaks(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}
