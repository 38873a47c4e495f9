//! The one renderer of diagnostics: for people, as JSON, and as GitHub workflow annotations.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Failure, streams};
use crate::fs;
use crate::json::{Problem, text};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Github,
}

/// The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Error,
    Warning,
    Notice,
}

/// One finding, with its place.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Diagnostic {
    pub level: Level,
    pub file: String,
    /// Counts from 1. Null if the finding is about the whole file.
    line: Option<usize>,
    /// Counts characters, from 1.
    column: Option<usize>,
    /// The JSON pointer into the file.
    pointer: String,
    /// The failure code, or the direction of a schema's break.
    pub code: Option<String>,
    /// The schema keyword that was broken.
    rule: Option<String>,
    message: String,
    hint: Option<String>,
    /// Further lines for people, already escaped.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub fn new(level: Level, Problem { file, fault }: Problem) -> Self {
        Self {
            level,
            file: file.to_string_lossy().into(),
            line: fault.position.map(|position| position.line),
            column: fault.position.map(|position| position.column),
            pointer: fault.full_pointer(),
            message: fault.reason(),
            code: fault.code,
            rule: fault.rule.map(|rule| rule.keyword).filter(|keyword| !keyword.is_empty()),
            hint: fault.hint,
            notes: Vec::new(),
        }
    }

    pub fn error(problem: Problem) -> Self {
        Self::new(Level::Error, problem)
    }

    /// All but the place and the level.
    fn body(&self) -> String {
        let pointer =
            if self.pointer.is_empty() { String::new() } else { text::clip(&self.pointer, 200) + ": " };
        let code = self.code.as_ref().map(|code| format!(" [{}]", text::brief(code))).unwrap_or_default();
        let below = self.notes.iter().cloned().chain(self.hint.as_ref().map(|hint| format!("help: {hint}")));
        let below: String = below.map(|line| format!("\n  {}", text::escape(&line))).collect();
        format!("{pointer}{}{code}{below}", text::escape(&self.message))
    }

    fn human(&self, coloured: bool) -> String {
        let (label, colour) = match self.level {
            Level::Error => ("", AnsiColor::Red),
            Level::Warning => (" warning:", AnsiColor::Yellow),
            Level::Notice => (" note:", AnsiColor::Cyan),
        };
        // In a workflow's log, a line that starts with `::` is a command.
        let guard = if self.file.trim_start().starts_with("::") { "./" } else { "" };
        let style = if coloured { colour.on_default().bold() } else { Style::new() };
        let position = self.line.zip(self.column).map(|(line, column)| format!(":{line}:{column}"));
        format!(
            "{style}{guard}{}{}:{label}{style:#} {}\n",
            text::path(&self.file),
            position.unwrap_or_default(),
            self.body()
        )
    }

    fn annotation(&self, workspace: &Path) -> String {
        let data =
            |text: &str| text::escape(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let command = match self.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Notice => "notice",
        };
        let file = fs::relative(Path::new(&self.file), workspace);
        let position = self.line.zip(self.column).map(|(line, column)| format!(",line={line},col={column}"));
        let title = self.code.as_deref().map(|code| format!(",title={}", property(code)));
        let (position, title) = (position.unwrap_or_default(), title.unwrap_or_default());
        format!(
            "::{command} file={}{position}{title}::{}\n",
            property(&file.to_string_lossy()),
            data(&self.body())
        )
    }
}

impl Format {
    /// Prints `json`, or else the diagnostics, the worst first, and then `summary`.
    pub fn print<'a>(
        self,
        diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
        summary: &str,
        json: &impl Serialize,
    ) -> Result<(), Failure> {
        if self == Self::Json {
            return streams::print_json(json);
        }
        let mut diagnostics = Vec::from_iter(diagnostics);
        diagnostics.sort_by_key(|diagnostic| diagnostic.level);
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let coloured = std::io::stdout().is_terminal() && variable("NO_COLOR").is_none();
        let workspace = PathBuf::from(variable("GITHUB_WORKSPACE").unwrap_or_default());
        let render = |own: &Diagnostic| {
            if self == Self::Github { own.annotation(&workspace) } else { own.human(coloured) }
        };
        streams::print(&(diagnostics.into_iter().map(render).collect::<String>() + summary))
    }

    /// Problems that leave no verdict. A workflow gets them as annotations too.
    pub fn refuse(self, problems: impl Into<Vec<Problem>>) -> Failure {
        let problems = problems.into();
        if self == Self::Github {
            // They go to stderr whether or not this works.
            let _ = self.print(&Vec::from_iter(problems.iter().cloned().map(Diagnostic::error)), "", &());
        }
        problems.into()
    }
}
