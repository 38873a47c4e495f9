//! Unicode writes `é` as one character (NFC) or as a letter and a mark (NFD). The two look alike,
//! so a failure that comes from this must say so.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc, is_nfd};

pub const HELP: &str = "the accents here look like the task's, but are encoded in another way \
                        (Unicode NFC and NFD); encode them as the task does";

/// Each word costs a search of the whole text.
const MAX_WORDS: usize = 16;

/// Returns the other ways to write a text. There are none unless it has accents.
pub fn other_forms(text: &str) -> Vec<String> {
    let mut forms = Vec::new();
    if !is_nfc(text) {
        forms.push(text.nfc().collect());
    }
    if !is_nfd(text) {
        forms.push(text.nfd().collect());
    }
    forms
}

/// Whether `text` has a word of `wanted` in another form.
pub fn has_other_form(text: &str, wanted: &str) -> bool {
    let is_separator = |character: char| character.is_ascii() && !character.is_alphanumeric();
    let forms = wanted.split(is_separator).flat_map(other_forms);
    forms.take(MAX_WORDS).any(|form| text.contains(&form))
}

/// Writes each accent with its letter as one character, where Unicode has one.
pub fn composed(text: &str) -> Cow<'_, str> {
    if is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect()
    }
}
