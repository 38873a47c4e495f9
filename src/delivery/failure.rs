//! One reason why a delivery is not complete.

use crate::diagnostic::Fault;
use crate::diagnostic::sentence::{self, Topic};
use crate::wire::common::Code;

#[derive(Clone, Debug)]
pub struct DeliveryFailure {
    /// The pointer of the part of the task that is not met. It is empty if `fault` is about the
    /// task itself.
    pub task_pointer: String,
    /// The manifest's path of the file that `fault` is about, if it is about one.
    pub file: Option<String>,
    pub fault: Box<Fault<Code>>,
    /// The value that was expected, escaped and shortened. Like `fault.found`, it never goes into
    /// the report.
    pub expected: Option<String>,
}

impl DeliveryFailure {
    /// A fault of the task, or of the run as a whole.
    pub fn new(fault: Fault<Code>) -> Self {
        Self {
            task_pointer: String::new(),
            file: None,
            fault: Box::new(fault),
            expected: None,
        }
    }

    /// A fault in a delivered file, which fails the part of the task at `task_pointer`.
    pub fn in_file(task_pointer: impl Into<String>, file: &str, fault: Fault<Code>) -> Self {
        Self {
            task_pointer: task_pointer.into(),
            file: Some(file.into()),
            ..Self::new(fault)
        }
    }

    pub fn expected(self, expected: impl Into<String>) -> Self {
        Self {
            expected: Some(expected.into()),
            ..self
        }
    }

    pub fn code(&self) -> Code {
        self.fault.code
    }

    /// Says where, which rule and what to do, without file contents, compared values or unknown
    /// keys.
    ///
    /// `details_option` names the caller's way to see what is left out, if there is one.
    pub fn next_action(&self, details_option: Option<&str>) -> String {
        let mut fault = Fault::clone(&self.fault);
        if let (Some(option), Some(details), Some(hint)) =
            (details_option, self.hidden_details(), &mut fault.hint)
        {
            *hint += &format!(" ({option} shows {details})");
        }
        let is_about_whole_task =
            fault.pointer.is_empty() && fault.unexpected_key.is_none() && fault.position.is_some();
        let topic = match &self.file {
            Some(path) => Topic::File {
                task_pointer: &self.task_pointer,
                path,
            },
            None if is_about_whole_task || fault.code == Code::InputSize => Topic::Task,
            None => Topic::Unnamed,
        };
        sentence::next_action(topic, &fault)
    }

    /// Names what the report leaves out, and the reader would need to fix the fault.
    fn hidden_details(&self) -> Option<&'static str> {
        match self.code() {
            Code::JsonAssertionMismatch | Code::ReceiptAssertionMismatch
                if self.fault.found.is_some() =>
            {
                Some("both values")
            }
            Code::LocalReadFailed => Some("the system's reason"),
            _ => None,
        }
    }
}
