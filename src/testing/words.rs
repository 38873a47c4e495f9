//! Searches a text without parsing it.

/// Whether `words` stand in the text, and are not part of a longer name there.
pub fn contains_whole(text: &str, words: &str) -> bool {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(words).any(|(start, _)| {
        !text[..start].ends_with(is_in_word) && !text[start + words.len()..].starts_with(is_in_word)
    })
}
