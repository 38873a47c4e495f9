//! Why a command could not do its job.

use super::settings::name_setting;
use crate::diagnostic::Problem;

/// Each line is printed after `error:`.
pub struct CommandError(pub Vec<String>);

/// The exit status, or why the command has no verdict.
pub type CommandResult = Result<u8, CommandError>;

impl CommandError {
    pub fn new(why: impl ToString) -> Self {
        Self(vec![why.to_string()])
    }
}

impl From<Vec<Problem>> for CommandError {
    fn from(problems: Vec<Problem>) -> Self {
        let mut lines = Vec::new();
        for mut problem in problems {
            name_setting(&mut problem.fault);
            lines.push(problem.to_string());
        }
        Self(lines)
    }
}

impl From<Problem> for CommandError {
    fn from(problem: Problem) -> Self {
        vec![problem].into()
    }
}

impl From<crate::Error> for CommandError {
    fn from(error: crate::Error) -> Self {
        error.0.into()
    }
}
