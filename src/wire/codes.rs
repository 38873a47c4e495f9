//! Gives a fault its code or gate as a generated enum.

use super::types::common::{Code, Gate};
use crate::diagnostic::{Diagnostic, Fault, Label, Level, ParseError, Problem};

/// The `x-code` annotations of one schema, as a table that the build generates.
pub struct Codes<C: 'static> {
    /// The code at the schema's root, which covers whatever has no nearer one.
    pub root: C,
    /// Each annotation's place in the bundled schema, and its code.
    pub places: &'static [(&'static str, C)],
}

/// The `x-gate` annotations of one schema, each with its pointer in the bundled schema.
pub struct Gates(pub &'static [(&'static str, Gate)]);

impl Codes<Code> {
    /// Gives a fault its code. The fault must come from parsing, or from this schema.
    pub fn apply(&self, fault: Fault) -> Fault<Code> {
        let annotation = fault.rule.as_ref().and_then(|rule| rule.code_at.as_deref());
        let code = match fault.code {
            Label::Parse(error) => error.into(),
            Label::None | Label::Text(_) => look_up(self.places, annotation).unwrap_or(self.root),
        };
        fault.code(code)
    }
}

impl Gates {
    /// Returns the gate that a fault of this schema belongs to, if an annotation covers it.
    pub fn of(&self, fault: &Fault) -> Option<Gate> {
        look_up(self.0, fault.rule.as_ref()?.gate_at.as_deref())
    }
}

fn look_up<C: Copy>(places: &[(&str, C)], annotation: Option<&str>) -> Option<C> {
    places
        .iter()
        .find(|(place, _)| Some(*place) == annotation)
        .map(|(_, code)| *code)
}

impl From<ParseError> for Code {
    fn from(error: ParseError) -> Self {
        match error {
            ParseError::TooLarge => Self::InputSize,
            ParseError::NotUtf8 => Self::InvalidUtf8,
            ParseError::NotJson | ParseError::NotYaml => Self::InvalidJson,
            ParseError::RepeatedKey => Self::DuplicateJsonKey,
            ParseError::Number => Self::InvalidNumber,
            ParseError::TooComplex => Self::JsonComplexity,
        }
    }
}

impl Label {
    /// Returns the code as it is printed.
    pub fn name(&self) -> Option<String> {
        match self {
            Self::None | Self::Parse(ParseError::NotYaml) => None,
            Self::Parse(error) => Some(Code::from(*error).to_string()),
            Self::Text(text) => Some(text.clone()),
        }
    }
}

impl Problem {
    /// Converts the problem for printing, with its code.
    pub fn diagnostic(&self, level: Level) -> Diagnostic {
        Diagnostic {
            code: self.fault.code.name(),
            ..Diagnostic::new(level, self)
        }
    }
}
