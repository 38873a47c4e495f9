//! Reads the private key that `--sign` names.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use zeroize::Zeroizing;

use super::streams;
use crate::diagnostic::{Problem, text};
use crate::os::{self, Withheld};
use crate::sign::{KeyFile, MAX_KEY_BYTES, SigningKey, holds_private_key};

/// A longer argument may be the key itself, pasted by mistake, and must not be printed in an error.
const MAX_SHOWN_PATH_BYTES: usize = 200;

const NAME_A_FILE: &str =
    "name its file, or pass a variable through a pipe: --sign <(printenv SIGNING_KEY)";

/// A key that has been read, and may still need its passphrase.
pub struct NamedKey<'a> {
    path: &'a Path,
    pub file: KeyFile,
}

impl<'a> NamedKey<'a> {
    /// `path` is a file, a pipe, or `-` for stdin.
    pub fn read(path: &'a Path) -> Result<Self, Problem> {
        if path.as_os_str().len() > MAX_SHOWN_PATH_BYTES && !path.exists() {
            return Err(
                Problem::with("--sign", "names no file, and may be the key itself")
                    .hint(NAME_A_FILE),
            );
        }
        os::hide_memory();
        let source = streams::read(path, MAX_KEY_BYTES)?;
        let text = Zeroizing::new(source.bytes);
        Ok(Self {
            path,
            file: KeyFile::parse(&source.name, &text)?,
        })
    }

    /// The variables and descriptors that a command must not inherit, since they hold the key.
    pub fn to_withhold(&self) -> Withheld {
        let mut variables = Vec::new();
        for (name, value) in std::env::vars_os() {
            if self.file.is_held_by(value.as_bytes()) {
                variables.push(name);
            }
        }
        let path = if self.path == "-" {
            Path::new("/dev/stdin")
        } else {
            self.path
        };
        Withheld {
            variables,
            descriptors: os::descriptors_of(path),
        }
    }

    /// Asks on the terminal if the key has a passphrase, whatever stdin and stdout are.
    pub fn unlock(self) -> Result<SigningKey, Problem> {
        if !self.file.needs_passphrase() {
            return self.file.unlock(b"");
        }
        let name = streams::name_of(self.path);
        let passphrase =
            rpassword::prompt_password(format!("Enter passphrase for {}: ", text::path(name)));
        let passphrase = Zeroizing::new(passphrase.map_err(|error| {
            if error.kind() == ErrorKind::UnexpectedEof {
                return Problem::with(name, "has a passphrase, and none was typed");
            }
            Problem::with(
                name,
                format!("has a passphrase, which could not be asked for on a terminal: {error}"),
            )
            .hint("type it on a terminal, or use a key without one")
        })?);
        self.file.unlock(passphrase.as_bytes())
    }
}

/// Finds a private key among the arguments, which an error of their parser would quote.
pub fn pasted_into(arguments: &[OsString]) -> Option<Problem> {
    let is_key = |argument: &OsString| holds_private_key(&argument.to_string_lossy());
    let problem = Problem::general("an argument is a private key itself").hint(NAME_A_FILE);
    arguments.iter().any(is_key).then_some(problem)
}
