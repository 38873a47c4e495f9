//! A fault together with its file, and the kind of error that it is.

use std::io;
use std::path::PathBuf;

use super::{Fault, Label, ParseError, Setting};

/// What went wrong, for a program to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is malformed, or names something that the call cannot be used on.
    InvalidArgument,
    /// A task, schema, contract, envelope, baseline or list of signers breaks a rule, or the
    /// envelope that was to be written would.
    InvalidDocument,
    /// A key is damaged or of another kind, or may not sign this.
    InvalidKey,
    /// A key's passphrase is missing or wrong.
    Passphrase,
    /// A signature is malformed, does not match, or is by somebody else.
    InvalidSignature,
    /// An input is past a limit of size or complexity.
    LimitExceeded,
    /// A file is missing, or there is no envelope to work on.
    NotFound,
    /// A file would have been overwritten.
    AlreadyExists,
    /// This user may not read or write a file.
    PermissionDenied,
    /// A file changed while it was read, or the task has changed since the start.
    Changed,
    /// A file cannot be used for another reason, such as a full disk or its being a symlink.
    Io,
}

impl From<&io::Error> for ErrorKind {
    fn from(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotFound,
            io::ErrorKind::AlreadyExists => Self::AlreadyExists,
            io::ErrorKind::PermissionDenied => Self::PermissionDenied,
            _ => Self::Io,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ErrorKind,
    /// The file or the argument that it is about. The fault's message follows this name.
    pub file: Option<PathBuf>,
    pub fault: Box<Fault>,
}

impl Problem {
    /// A fault in the content of a file.
    pub fn new(file: impl Into<PathBuf>, fault: Fault<impl Into<Label>>) -> Self {
        Self {
            file: Some(file.into()),
            ..Self::in_draft(fault)
        }
    }

    /// A fault in a document that we are putting together, which has no file yet.
    pub fn in_draft(fault: Fault<impl Into<Label>>) -> Self {
        let fault = Box::new(fault.convert::<Label>());
        let kind = match fault.code {
            Label::Parse(ParseError::TooLarge | ParseError::TooComplex) => ErrorKind::LimitExceeded,
            _ => ErrorKind::InvalidDocument,
        };
        Self {
            kind,
            file: None,
            fault,
        }
    }

    /// What the caller named will not do. The message follows the name, as in "is an envelope".
    pub fn with(file: impl Into<PathBuf>, message: impl ToString) -> Self {
        Self::new(file, Fault::new("", message.to_string())).kind(ErrorKind::InvalidArgument)
    }

    /// The call as a whole will not do. The message names its own subject.
    pub fn general(message: impl Into<String>) -> Self {
        Self::in_draft(Fault::new("", message)).kind(ErrorKind::InvalidArgument)
    }

    pub fn unreadable(file: impl Into<PathBuf>, error: &io::Error) -> Self {
        Self::with(file, format!("cannot be read: {error}")).kind(error.into())
    }

    pub fn unwritable(file: impl Into<PathBuf>, error: &io::Error) -> Self {
        Self::with(file, format!("cannot be written: {error}")).kind(error.into())
    }

    pub fn kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        *self.fault = self.fault.hint(hint);
        self
    }

    pub fn setting(mut self, setting: Setting) -> Self {
        self.fault.setting = Some(setting);
        self
    }
}
