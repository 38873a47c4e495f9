//! Keeps a scalar such as `0b11` a string, as YAML 1.2 does. The parser has no option for that.

use std::borrow::Cow;

use serde_saphyr::granit_parser::Event;

use super::yaml_events;

/// How the whole numbers start that the parser has and YAML 1.2 lacks.
const FOREIGN_STARTS: [&str; 7] = ["0b", "+0b", "-0b", "+0o", "-0o", "+0x", "-0x"];

/// Puts quotes around each such scalar.
pub fn quote_foreign(text: &str) -> Cow<'_, str> {
    if !FOREIGN_STARTS.iter().any(|start| text.contains(start)) {
        return text.into();
    }
    let mut quoted = String::new();
    let mut copied = 0;
    // A syntax error is the parser's to report.
    for (event, span) in yaml_events::of(text).map_while(Result::ok) {
        if let Event::Scalar {
            value,
            style,
            tag: None,
            ..
        } = event
            && style.is_plain()
            && is_foreign(&value)
            && let Some(before) = span.start.byte_offset().and_then(|at| text.get(copied..at))
        {
            quoted.extend([before, "'", &value, "'"]);
            copied += before.len() + value.len();
        }
    }
    (quoted + text.get(copied..).unwrap_or_default()).into()
}

fn is_foreign(scalar: &str) -> bool {
    let mut digits = FOREIGN_STARTS
        .iter()
        .filter_map(|start| scalar.strip_prefix(start));
    digits.any(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
}
