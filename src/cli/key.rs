//! The private key that `--sign` names.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use zeroize::Zeroizing;

use super::streams;
use crate::fs::{self, Withheld};
use crate::json::{Problem, text};
use crate::sign::{KeyFile, MAX_KEY_BYTES, SigningKey, holds_private_key};

/// A key's text is longer, even on one line or encoded.
const LONGEST_SHOWN_PATH: usize = 200;

const NAME_A_FILE: &str = "name its file, or pass a variable through a pipe: --sign <(printenv SIGNING_KEY)";

/// A key that has been read, and may still need its passphrase.
pub struct NamedKey<'a> {
    path: &'a Path,
    pub file: KeyFile,
    text: Zeroizing<Vec<u8>>,
}

impl<'a> NamedKey<'a> {
    /// `path` is a file, a pipe, or `-` for stdin.
    pub fn read(path: &'a Path) -> Result<Self, Problem> {
        if path.as_os_str().len() > LONGEST_SHOWN_PATH && !path.exists() {
            return Err(Problem::with("--sign", "names no file, and may be the key itself").hint(NAME_A_FILE));
        }
        fs::hide_memory();
        let source = streams::read(path, MAX_KEY_BYTES)?;
        let text = Zeroizing::new(source.bytes);
        Ok(Self { path, file: KeyFile::parse(&source.name, &text)?, text })
    }

    /// The variables and descriptors through which a command would inherit the key.
    pub fn ways_in(&self) -> Withheld {
        let key = self.text.trim_ascii();
        let mut variables = Vec::new();
        for (name, value) in std::env::vars_os() {
            if value.as_bytes().windows(key.len()).any(|part| part == key) {
                variables.push(name);
            }
        }
        let path = if self.path == "-" { Path::new("/dev/stdin") } else { self.path };
        Withheld { variables, descriptors: fs::descriptors_of(path) }
    }

    /// Asks on the terminal if the key has a passphrase, whatever stdin and stdout are.
    pub fn unlock(self) -> Result<SigningKey, Problem> {
        if !self.file.needs_passphrase() {
            return self.file.unlock(b"");
        }
        let name = streams::name_of(self.path);
        let passphrase = rpassword::prompt_password(format!("Enter passphrase for {}: ", text::path(name)));
        let passphrase = Zeroizing::new(passphrase.map_err(|error| {
            Problem::with(
                name,
                format!("has a passphrase, which could not be asked for on a terminal: {error}"),
            )
            .hint("type it on a terminal, or use a key without one")
        })?);
        self.file.unlock(passphrase.as_bytes())
    }
}

/// Any message about such an argument would print the key, so it is refused before all else.
pub fn refuse_key_in_arguments(arguments: &[OsString]) -> Result<(), Problem> {
    // What follows `--` belongs to the command that `run` starts.
    let ours = Vec::from_iter(arguments.iter().take_while(|argument| *argument != "--"));
    for pair in ours.windows(2) {
        let value = pair[1].to_string_lossy();
        let is_for_signing = pair[0] == "--sign" || pair[0] == "--signers" || value.starts_with("--sign");
        if is_for_signing && holds_private_key(&value) {
            return Err(Problem::with("", "an argument is a private key itself").hint(NAME_A_FILE));
        }
    }
    Ok(())
}
