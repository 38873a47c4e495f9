//! One broken rule, with its place in a document.

use std::fmt;
use std::path::PathBuf;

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

/// The schema keyword that a fault broke. Its pointers lead into the bundled schema.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rule {
    /// The subschema that holds the keyword.
    pub holder: String,
    /// Empty if the subschema is `false`.
    pub keyword: String,
    /// The `x-code` that applies, if one does.
    pub code_at: Option<String>,
    /// The `x-gate` that applies, if one does.
    pub gate_at: Option<String>,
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

/// Why bytes could not be parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ParseError {
    TooLarge,
    NotUtf8,
    NotJson,
    NotYaml,
    RepeatedKey,
    Number,
    TooComplex,
}

/// The code of a fault that is only shown. Whatever decides by a code holds a generated enum instead.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Label {
    #[default]
    None,
    Parse(ParseError),
    /// Any text, since a user's schema can give it.
    Text(String),
}

impl From<ParseError> for Label {
    fn from(error: ParseError) -> Self {
        Self::Parse(error)
    }
}

/// What is wrong, where, and how to fix it. `C` is the list that its code comes from.
///
/// The document's own text is confined to `unexpected_key` and `found`, so that outputs which must not
/// echo it (the report, the hook) can use every other field.
#[derive(Clone, Debug, Default)]
pub struct Fault<C = Label> {
    pub pointer: String,
    /// A key, of the object at `pointer`, that does not belong there.
    pub unexpected_key: Option<String>,
    pub message: String,
    /// What stands there instead, escaped and shortened.
    pub found: Option<String>,
    pub hint: Option<String>,
    pub code: C,
    pub rule: Option<Rule>,
    /// Whether the value is the tag of a union, and selects no branch.
    pub is_tag: bool,
    pub position: Option<Position>,
    /// Set on the note that ends a list which was cut short: how many faults are known to be left out.
    pub unlisted: Option<usize>,
}

impl Fault {
    pub fn new(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { pointer: pointer.into(), message: message.into(), ..Self::default() }
    }
}

impl<C> Fault<C> {
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn found(mut self, found: impl Into<String>) -> Self {
        self.found = Some(found.into());
        self
    }

    pub fn code<D>(self, code: D) -> Fault<D> {
        self.map_code(|_| code)
    }

    /// The same fault, with its code as another type has it.
    pub fn convert<D>(self) -> Fault<D>
    where
        C: Into<D>,
    {
        self.map_code(C::into)
    }

    fn map_code<D>(self, map: impl FnOnce(C) -> D) -> Fault<D> {
        let Self { pointer, unexpected_key, message, found, hint, code, rule, is_tag, position, unlisted } =
            self;
        Fault {
            pointer,
            unexpected_key,
            message,
            found,
            hint,
            code: map(code),
            rule,
            is_tag,
            position,
            unlisted,
        }
    }

    /// The fault of a part, as one of the whole document. Very long keys are shortened.
    pub fn moved_under(mut self, part: &str) -> Self {
        self.pointer = format!("{part}{}", pointer::shortened(&self.pointer));
        self.unexpected_key = self.unexpected_key.map(|key| text::shortened(&key).into());
        self
    }

    /// How many faults this stands for.
    pub fn count(&self) -> usize {
        self.unlisted.unwrap_or(1)
    }

    /// The order of the text.
    pub fn order(&self) -> (bool, Option<Position>) {
        (self.unlisted.is_some(), self.position)
    }

    /// The pointer down to the stray key, if there is one.
    pub fn full_pointer(&self) -> String {
        match &self.unexpected_key {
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
}

/// A fault in a named file.
#[derive(Clone, Debug)]
pub struct Problem {
    pub file: PathBuf,
    pub fault: Box<Fault>,
}

impl Problem {
    pub fn new(file: impl Into<PathBuf>, fault: Fault<impl Into<Label>>) -> Self {
        Self { file: file.into(), fault: Box::new(fault.convert()) }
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
