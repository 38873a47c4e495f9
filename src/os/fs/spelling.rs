//! Spells a path of any bytes as text, without loss.
//!
//! A byte that is not part of UTF-8 becomes a NUL and two hex digits. No name contains a NUL, so
//! every other path is spelt as it is.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

const ESCAPE: char = '\0';

/// `bytes` must have no NUL.
pub fn of(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        for byte in chunk.invalid() {
            text += &format!("{ESCAPE}{byte:02x}");
        }
    }
    text.into()
}

pub fn bytes(spelt: &str) -> Cow<'_, [u8]> {
    let Some((plain, escaped)) = spelt.split_once(ESCAPE) else {
        return spelt.as_bytes().into();
    };
    let mut bytes = Vec::from(plain);
    for part in escaped.split(ESCAPE) {
        let (digits, plain) = part.split_at_checked(2).unwrap_or(("", part));
        bytes.extend(u8::from_str_radix(digits, 16));
        bytes.extend(plain.as_bytes());
    }
    bytes.into()
}

/// Returns the name or path that the system knows it by.
pub fn for_system(spelt: &str) -> Cow<'_, OsStr> {
    match bytes(spelt) {
        Cow::Borrowed(bytes) => OsStr::from_bytes(bytes).into(),
        Cow::Owned(bytes) => OsString::from_vec(bytes).into(),
    }
}

/// Returns the form that reports have, in which such a byte is written like `\xe9`.
pub fn for_people(spelt: &str) -> String {
    spelt.replace(ESCAPE, "\\x")
}
