//! A broken rule and its place in a document. Every command reports its errors with these types.

use std::fmt;

use super::{Setting, pointer, text};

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
    /// The pointer of the subschema that has the keyword.
    pub holder: String,
    /// It is empty if the subschema is `false`.
    pub keyword: String,
    /// The pointer of the `x-code` annotation that applies, if any.
    pub code_at: Option<String>,
    /// The pointer of the `x-gate` annotation that applies, if any.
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

/// A fault's code in a form that is only for printing. Code that branches on a code uses a
/// generated enum.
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

/// What is wrong, where, and how to fix it. `C` is the enum that its code comes from.
/// Only `unexpected_key` and `found` may contain text from the document. Outputs that a model
/// reads, such as the delivery report and the hook's answer, leave those two out.
#[derive(Clone, Debug, Default)]
pub struct Fault<C = Label> {
    /// The JSON pointer of the value at fault. It is empty for the whole document.
    pub pointer: String,
    /// It is set if the fault is that the object at `pointer` has this key.
    pub unexpected_key: Option<String>,
    /// Follows the file's name or the pointer, as in "is missing".
    pub message: String,
    /// The value that was found, escaped and shortened.
    pub found: Option<String>,
    /// How to fix it.
    pub hint: Option<String>,
    /// The caller's setting that the hint is about, if any.
    pub setting: Option<Setting>,
    pub code: C,
    pub rule: Option<Rule>,
    pub position: Option<Position>,
    /// Set only on the last fault of a list that was cut short. It counts the faults that were
    /// left out.
    pub unlisted: Option<usize>,
}

impl Fault {
    pub fn new(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            pointer: pointer.into(),
            message: message.into(),
            ..Self::default()
        }
    }
}

impl<C> Fault<C> {
    /// Sets the hint to a guess such as "did you mean", if there is one.
    pub fn suggest(self, hint: Option<String>) -> Self {
        Self { hint, ..self }
    }

    /// Replaces the hint, and so forgets the setting that the old one was about.
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self.setting = None;
        self
    }

    /// Says which setting the hint is about. Call it after [`Self::hint`].
    pub fn setting(mut self, setting: Setting) -> Self {
        self.setting = Some(setting);
        self
    }

    pub fn found(mut self, found: impl Into<String>) -> Self {
        self.found = Some(found.into());
        self
    }

    /// Makes it the fault of a key that the object should not have.
    pub fn of_key(mut self, key: impl Into<String>) -> Self {
        self.unexpected_key = Some(key.into());
        self
    }

    /// Sets or clears the position in the text.
    pub fn at(mut self, position: impl Into<Option<Position>>) -> Self {
        self.position = position.into();
        self
    }

    /// Makes it the fault of another value, or of the same one in another document.
    pub fn moved_to(mut self, pointer: impl Into<String>) -> Self {
        self.pointer = pointer.into();
        self
    }

    pub fn code<D>(self, code: D) -> Fault<D> {
        self.map_code(|_| code)
    }

    /// Converts the code to another type.
    pub fn convert<D>(self) -> Fault<D>
    where
        C: Into<D>,
    {
        self.map_code(C::into)
    }

    fn map_code<D>(self, map: impl FnOnce(C) -> D) -> Fault<D> {
        Fault {
            code: map(self.code),
            pointer: self.pointer,
            unexpected_key: self.unexpected_key,
            message: self.message,
            found: self.found,
            hint: self.hint,
            setting: self.setting,
            rule: self.rule,
            position: self.position,
            unlisted: self.unlisted,
        }
    }

    /// Turns the fault of a part of a document into one of the whole document. Very long keys are
    /// shortened.
    pub fn moved_under(mut self, part: &str) -> Self {
        self.pointer = format!("{part}{}", pointer::shortened(&self.pointer));
        self.unexpected_key = self.unexpected_key.map(|key| text::shortened(&key).into());
        self
    }

    /// How many faults this stands for.
    pub fn count(&self) -> usize {
        self.unlisted.unwrap_or(1)
    }

    /// A key that sorts faults by position, with the note about unlisted faults last.
    pub fn order(&self) -> (bool, Option<Position>) {
        (self.unlisted.is_some(), self.position)
    }

    /// Returns the pointer, extended by the unexpected key if there is one.
    pub fn full_pointer(&self) -> String {
        match &self.unexpected_key {
            Some(key) => pointer::child(&self.pointer, key),
            None => self.pointer.clone(),
        }
    }

    /// Returns the message, followed by what was found.
    pub fn reason(&self) -> String {
        match &self.found {
            Some(found) => format!("{} (found {found})", self.message),
            None => self.message.clone(),
        }
    }
}
