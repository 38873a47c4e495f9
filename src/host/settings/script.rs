//! Splits a hook's shell script into its commands, and keeps their text as it is.

/// What follows one of these is part of a larger construct.
const KEYWORDS: [&str; 10] = [
    "!", "{", "case", "do", "elif", "else", "for", "if", "then", "while",
];

const SEPARATORS: [&str; 6] = ["&&", ";", "\n", "||", "|", "&"];

/// One command of a list, with what parts it from the one before.
pub struct Part<'a> {
    pub separator: &'a str,
    pub text: &'a str,
    pub words: Vec<String>,
}

/// Splits a script at each separator that is outside quotes and parentheses.
pub fn split(script: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let (mut separator, mut start) = ("", 0);
    let (mut quote, mut depth, mut is_escaped) = (None, 0_usize, false);
    for (index, character) in script.char_indices() {
        match (character, quote) {
            _ if std::mem::take(&mut is_escaped) || index < start => {}
            ('\\', None | Some('"')) => is_escaped = true,
            (_, Some(open)) => quote = quote.filter(|_| character != open),
            ('"' | '\'', None) => quote = Some(character),
            // As in `2>&1` and `&>log`.
            ('&', None)
                if script[..index].ends_with(['<', '>']) || script[index..].starts_with("&>") => {}
            ('(', None) => depth += 1,
            (')', None) => depth = depth.saturating_sub(1),
            _ => {
                let mut separators = SEPARATORS.into_iter().filter(|_| depth == 0);
                if let Some(next) = separators.find(|next| script[index..].starts_with(next)) {
                    parts.push(Part::new(separator, &script[start..index]));
                    (separator, start) = (next, index + next.len());
                }
            }
        }
    }
    parts.push(Part::new(separator, &script[start..]));
    parts
}

impl<'a> Part<'a> {
    fn new(separator: &'a str, text: &'a str) -> Self {
        let mut part = Self {
            separator,
            text,
            words: Vec::new(),
        };
        part.words = shlex::split(part.command()).unwrap_or_default();
        part
    }

    /// Its text without a keyword in front.
    pub fn command(&self) -> &'a str {
        match self.text.trim().split_once(char::is_whitespace) {
            Some((first, rest)) if KEYWORDS.contains(&first) => rest.trim(),
            _ => self.text.trim(),
        }
    }

    pub fn is_in_construct(&self) -> bool {
        self.command() != self.text.trim()
    }

    /// Whether it simply comes after the command before, and is no fallback, pipe or background job.
    pub fn is_in_sequence(&self) -> bool {
        !["||", "|", "&"].contains(&self.separator)
    }
}
