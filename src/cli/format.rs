//! Chooses a form of the renderer by `--format` and the environment, and prints it.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{CommandError, streams};
use crate::fs;
use crate::json::Problem;
use crate::render::{Diagnostic, Level};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Github,
}

/// The problem with its code.
pub fn diagnostic(level: Level, problem: Problem) -> Diagnostic {
    Diagnostic { code: problem.fault.code.name(), ..Diagnostic::new(level, &problem) }
}

pub fn error(problem: Problem) -> Diagnostic {
    diagnostic(Level::Error, problem)
}

pub fn is_coloured() -> bool {
    std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// The annotation of a diagnostic whose file is named from the working directory.
pub fn annotation(diagnostic: &Diagnostic) -> String {
    let mut diagnostic = diagnostic.clone();
    if !diagnostic.file.is_empty() {
        let workspace = PathBuf::from(std::env::var_os("GITHUB_WORKSPACE").unwrap_or_default());
        diagnostic.file = fs::relative(Path::new(&diagnostic.file), &workspace).to_string_lossy().into();
    }
    diagnostic.annotation()
}

impl Format {
    /// Prints `json`, or else the diagnostics, the worst first, and then `summary`.
    pub fn print<'a>(
        self,
        diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
        summary: &str,
        json: &impl Serialize,
    ) -> Result<(), CommandError> {
        if self == Self::Json {
            return streams::print_json(json);
        }
        let mut diagnostics = Vec::from_iter(diagnostics);
        diagnostics.sort_by_key(|diagnostic| diagnostic.level);
        if self == Self::Github {
            streams::print_commands(&String::from_iter(diagnostics.into_iter().map(annotation)))?;
        } else {
            let coloured = is_coloured();
            streams::print(&String::from_iter(diagnostics.into_iter().map(|found| found.human(coloured))))?;
        }
        streams::print(summary)
    }

    /// Problems that leave no verdict. A workflow gets them as annotations too.
    pub fn refuse(self, problems: impl Into<Vec<Problem>>) -> CommandError {
        let problems = problems.into();
        if self == Self::Github {
            // They go to stderr whether or not this works.
            let _ = self.print(&Vec::from_iter(problems.iter().cloned().map(error)), "", &());
        }
        problems.into()
    }
}
