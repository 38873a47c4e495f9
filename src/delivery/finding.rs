//! One reason why a delivery is not complete.

use crate::json::Fault;
use crate::render::sentence::{self, Topic};
use crate::wire::common::Code;

#[derive(Clone, Debug)]
pub struct DeliveryFailure {
    /// The part of the task that is not met. Empty if `fault` is about the task itself.
    pub demand: String,
    /// The manifest path of the file that `fault` is about, if it is about one.
    pub file: Option<String>,
    pub fault: Box<Fault<Code>>,
    /// The value that was wanted, escaped and shortened. Like `fault.found`, never for the report.
    pub expected: Option<String>,
}

impl DeliveryFailure {
    /// A fault of the task or of the run as a whole.
    pub fn new(fault: Fault<Code>) -> Self {
        Self { demand: String::new(), file: None, fault: Box::new(fault), expected: None }
    }

    /// A fault in a delivered file, which leaves `demand` unmet.
    pub fn in_file(demand: impl Into<String>, file: &str, fault: Fault<Code>) -> Self {
        Self { demand: demand.into(), file: Some(file.into()), ..Self::new(fault) }
    }

    pub fn expected(self, expected: impl Into<String>) -> Self {
        Self { expected: Some(expected.into()), ..self }
    }

    pub fn code(&self) -> Code {
        self.fault.code
    }

    /// Where, which rule and what to do, without file contents, compared values or unknown keys.
    pub fn next_action(&self) -> String {
        let Self { demand, file, fault, expected: _ } = self;
        let is_whole = fault.pointer.is_empty() && fault.unexpected_key.is_none();
        let subject = match file {
            Some(path) => Topic::File { demand, path },
            None if is_whole && fault.position.is_some() || fault.code == Code::InputSize => Topic::Task,
            None => Topic::Unnamed,
        };
        let shown_elsewhere = match fault.code {
            Code::JsonAssertionMismatch | Code::ReceiptAssertionMismatch if fault.found.is_some() => {
                "both values"
            }
            Code::LocalReadFailed => "the system's reason",
            _ => return sentence::next_action(subject, fault),
        };
        let hint =
            format!("{} (--explain shows {shown_elsewhere})", fault.hint.as_deref().unwrap_or_default());
        sentence::next_action(subject, &Fault::clone(fault).hint(hint))
    }
}
