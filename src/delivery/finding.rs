//! One reason why a delivery is not complete.

use crate::json::Fault;
use crate::wire::common::Code;

#[derive(Clone, Debug)]
pub struct Finding {
    pub code: Code,
    /// The part of the task that is not met. Empty if `fault` is about the task itself.
    pub demand: String,
    /// The manifest path of the file that `fault` is about, if it is about one.
    pub file: Option<String>,
    pub fault: Box<Fault>,
    /// The value that was wanted, escaped and shortened. Like `fault.found`, never for the report.
    pub expected: Option<String>,
}

impl Finding {
    /// A fault of the task or of the run as a whole.
    pub fn new(fault: Fault) -> Self {
        let code = fault.code.as_deref().and_then(|code| code.parse().ok());
        Self {
            code: code.unwrap_or(Code::InvalidInput),
            demand: String::new(),
            file: None,
            fault: Box::new(fault),
            expected: None,
        }
    }

    /// A fault in a delivered file, which leaves `demand` unmet.
    pub fn in_file(demand: impl Into<String>, file: &str, fault: Fault) -> Self {
        Self { demand: demand.into(), file: Some(file.into()), ..Self::new(fault) }
    }

    pub fn expected(self, expected: impl Into<String>) -> Self {
        Self { expected: Some(expected.into()), ..self }
    }

    /// Where, which rule and what to do, without file contents, compared values or unknown keys.
    pub fn next_action(&self) -> String {
        let Self { code, demand, file, fault, .. } = self;
        let whole = fault.pointer.is_empty() && fault.stray.is_none();
        let place = match file {
            Some(file) if whole => format!("{demand}: {file} "),
            Some(file) => format!("{demand}: in {file}, "),
            None if whole && fault.position.is_some() || *code == Code::InputSize => "the task ".into(),
            None => String::new(),
        };
        let hint = fault.hint.as_deref().unwrap_or("correct it");
        let stop = if hint.ends_with('?') { "" } else { "." };
        format!("{place}{}{} [{code}]; {hint}{stop}", fault.discreet(), fault.coordinates())
    }
}
