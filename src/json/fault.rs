//! One broken rule, with its place in a document.

use std::fmt;
use std::path::{Path, PathBuf};

use super::{pointer, text};

/// A place in a text. Both count from 1, and a column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// The schema keyword that a fault broke.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// Points, in the bundled schema, to the subschema that holds the keyword.
    pub holder: String,
    /// Empty if the subschema is `false`.
    pub keyword: String,
}

impl Rule {
    pub fn pointer(&self) -> String {
        if self.keyword.is_empty() {
            self.holder.clone()
        } else {
            pointer::child(&self.holder, &self.keyword)
        }
    }
}

/// What is wrong, where, and how to mend it.
///
/// The document's own text is confined to `stray` and `found`, so that outputs which must not
/// echo it (the report, the hook) can use every other field.
#[derive(Clone, Debug, Default)]
pub struct Fault {
    pub pointer: String,
    /// A key, of the object at `pointer`, that does not belong there.
    pub stray: Option<String>,
    pub message: String,
    /// What stands there instead, escaped and shortened.
    pub found: Option<String>,
    pub hint: Option<String>,
    pub code: Option<String>,
    pub gate: Option<String>,
    pub rule: Option<Rule>,
    /// Whether the value is the tag of a union, and selects no branch.
    pub is_tag: bool,
    pub position: Option<Position>,
}

impl Fault {
    pub fn new(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { pointer: pointer.into(), message: message.into(), ..Self::default() }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn code(mut self, code: impl ToString) -> Self {
        self.code = Some(code.to_string());
        self
    }

    pub fn gate(mut self, gate: impl ToString) -> Self {
        self.gate = Some(gate.to_string());
        self
    }

    pub fn found(mut self, found: impl Into<String>) -> Self {
        self.found = Some(found.into());
        self
    }

    /// The pointer down to the stray key, if there is one.
    pub fn full_pointer(&self) -> String {
        match &self.stray {
            Some(key) => pointer::child(&self.pointer, key),
            None => self.pointer.clone(),
        }
    }

    /// The message, with what was found.
    pub fn reason(&self) -> String {
        match &self.found {
            Some(found) => format!("{} (found {found})", self.message),
            None => self.message.clone(),
        }
    }

    /// ` (line 3, column 7)`, where no pointer that may be shown says as much.
    pub fn coordinates(&self) -> String {
        let position = self.position.filter(|_| self.pointer.is_empty() || self.stray.is_some());
        position.map(|at| format!(" (line {}, column {})", at.line, at.column)).unwrap_or_default()
    }

    /// The reason, for an output that has a pointer and no position.
    pub fn placed_reason(&self) -> String {
        if self.stray.is_some() { self.reason() } else { self.reason() + &self.coordinates() }
    }

    /// Place and rule, without the stray key or the value.
    pub fn discreet(&self) -> String {
        match (text::brief(&self.pointer).as_str(), &self.stray) {
            ("", None) => self.message.clone(),
            ("", Some(_)) => format!("a key at the top level {}", self.message),
            (pointer, None) => format!("{pointer}: {}", self.message),
            (pointer, Some(_)) => format!("a key in {pointer} {}", self.message),
        }
    }
}

/// Place, rule and what was found, on one line.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.full_pointer().as_str() {
            "" => f.write_str(&self.reason()),
            pointer => write!(f, "{}: {}", text::brief(pointer), self.reason()),
        }
    }
}

/// A fault in a named file.
#[derive(Clone, Debug)]
pub struct Problem {
    pub file: PathBuf,
    pub fault: Box<Fault>,
}

impl Problem {
    pub fn new(file: impl Into<PathBuf>, fault: Fault) -> Self {
        Self { file: file.into(), fault: Box::new(fault) }
    }

    /// A problem with the file as a whole. The message reads on from its name.
    pub fn with(file: impl Into<PathBuf>, message: impl ToString) -> Self {
        Self::new(file, Fault::new("", message.to_string()))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.fault.hint = Some(hint.into());
        self
    }
}

impl From<Problem> for Vec<Problem> {
    fn from(problem: Problem) -> Self {
        vec![problem]
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::path(&self.file))?;
        if let Some(position) = self.fault.position {
            write!(f, ":{position}")?;
        }
        write!(f, "{}{}", if self.file == Path::new("") { "" } else { ": " }, self.fault)?;
        match &self.fault.hint {
            Some(hint) => write!(f, "\n  help: {hint}"),
            None => Ok(()),
        }
    }
}
