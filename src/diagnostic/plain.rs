//! One finding with its place, as the commands print it.

use std::fmt;

use anstyle::{AnsiColor, Style};
use schemars::JsonSchema;
use serde::Serialize;

use super::problem::Problem;
use super::text;

/// A longer path or pointer would push the message off the screen.
const MAX_PATH_CHARACTERS: usize = 1000;
const MAX_POINTER_LENGTH: usize = 200;

/// How serious a finding is. Sorting puts the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Error,
    Warning,
    Notice,
}

/// One finding, with its place.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Diagnostic {
    pub level: Level,
    pub file: String,
    /// Counts from 1. Null if the finding is about the whole file.
    pub line: Option<usize>,
    /// Counts characters, from 1.
    pub column: Option<usize>,
    /// The JSON pointer into the file.
    pub pointer: String,
    /// The failure code, or the direction of a schema's break.
    pub code: Option<String>,
    /// The schema keyword that was broken.
    pub rule: Option<String>,
    pub message: String,
    pub hint: Option<String>,
    /// Further lines for people.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Diagnostic {
    /// Converts a problem. The caller fills in `code`.
    pub fn new(level: Level, Problem { file, fault, .. }: &Problem) -> Self {
        let keyword = fault.rule.as_ref().map(|rule| rule.keyword.clone());
        Self {
            level,
            file: file.iter().map(|file| file.to_string_lossy()).collect(),
            line: fault.position.map(|position| position.line),
            column: fault.position.map(|position| position.column),
            pointer: fault.full_pointer(),
            message: fault.reason(),
            code: None,
            rule: keyword.filter(|keyword| !keyword.is_empty()),
            hint: fault.hint.clone(),
            notes: Vec::new(),
        }
    }

    /// Formats it as `file:line:column: pointer: message [code]`, followed by a line for each note
    /// and the hint.
    pub fn human(&self, coloured: bool) -> String {
        let (label, colour) = match self.level {
            Level::Error => ("", AnsiColor::Red),
            Level::Warning => ("warning:", AnsiColor::Yellow),
            Level::Notice => ("note:", AnsiColor::Cyan),
        };
        let lead = match self.place() {
            place if place.is_empty() => label.into(),
            place => format!("{place} {label}"),
        };
        if lead.is_empty() {
            return format!("{}\n", self.body());
        }
        let style = style(colour, coloured);
        format!("{style}{}{style:#} {}\n", lead.trim_end(), self.body())
    }

    /// `file:line:column:`, as far as that is known.
    fn place(&self) -> String {
        if self.file.is_empty() {
            return String::new();
        }
        let guard = text::line_start_guard(&self.file);
        let mut place = format!("{guard}{}:", text::clip(&self.file, MAX_PATH_CHARACTERS));
        for number in [self.line, self.column].into_iter().flatten() {
            place += &format!("{number}:");
        }
        place
    }

    /// Formats everything but the place and the level.
    pub(super) fn body(&self) -> String {
        let mut body = String::new();
        if !self.pointer.is_empty() {
            body += &format!("{}: ", text::clip(&self.pointer, MAX_POINTER_LENGTH));
        }
        body += &text::escape(&self.message);
        if let Some(code) = &self.code {
            body += &format!(" [{}]", text::brief(code));
        }
        for note in &self.notes {
            body += &format!("\n  {}", text::escape(note));
        }
        if let Some(hint) = &self.hint {
            body += &format!("\n  help: {}", text::escape(hint));
        }
        body
    }
}

pub(super) fn style(colour: AnsiColor, coloured: bool) -> Style {
    if coloured {
        colour.on_default().bold()
    } else {
        Style::new()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            Diagnostic::new(Level::Error, self)
                .human(false)
                .trim_end_matches('\n'),
        )
    }
}
