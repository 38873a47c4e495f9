//! Prints diagnostics in the form that `--format` asks for.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::settings::name_settings;
use super::streams;
use crate::diagnostic::{Diagnostic, Error, Level};
use crate::os::fs;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Github,
}

/// The formats of the commands that can also print a job summary.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ReportFormat {
    #[default]
    Human,
    Json,
    Github,
    Markdown,
}

pub fn is_coloured() -> bool {
    std::io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Formats a diagnostic as an annotation. Its file is relative to the working directory, and the
/// annotation's is relative to the workspace.
pub fn annotation(diagnostic: &Diagnostic) -> String {
    let mut diagnostic = diagnostic.clone();
    if !diagnostic.file.is_empty() {
        let workspace = PathBuf::from(std::env::var_os("GITHUB_WORKSPACE").unwrap_or_default());
        diagnostic.file = fs::relative(Path::new(&diagnostic.file), &workspace)
            .to_string_lossy()
            .into();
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
    ) -> Result<(), Error> {
        if self == Self::Json {
            return streams::print_json(json);
        }
        let mut diagnostics = Vec::from_iter(diagnostics);
        diagnostics.sort_by_key(|diagnostic| diagnostic.level);
        if self == Self::Github {
            streams::print_commands(&String::from_iter(diagnostics.into_iter().map(annotation)))?;
        } else {
            let coloured = is_coloured();
            streams::print(&String::from_iter(
                diagnostics.into_iter().map(|found| found.human(coloured)),
            ))?;
        }
        streams::print(summary)
    }

    /// Turns problems that leave no verdict into an error. In a workflow, they are also printed as
    /// annotations.
    pub fn refuse(self, error: impl Into<Error>) -> Error {
        let mut problems = error.into().problems;
        name_settings(&mut problems);
        if self == Self::Github {
            let diagnostics = Vec::from_iter(
                problems
                    .iter()
                    .map(|problem| problem.diagnostic(Level::Error)),
            );
            // They go to stderr whether or not this works.
            let _ = self.print(&diagnostics, "", &());
        }
        problems.into()
    }
}
