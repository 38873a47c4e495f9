//! Spells in ECMAScript the forms that a pattern in Go has and one in ECMAScript lacks.

use regex_syntax::hir::{Class, ClassUnicodeRange, HirKind};

/// A form that a text starts with.
pub struct Form {
    pub length: usize,
    pub spelt: String,
}

/// Reads `\A`, `\z` or `\pL`, outside a class.
pub fn escape(text: &str) -> Option<Form> {
    let anchor = match text.get(..2)? {
        r"\A" => "^",
        r"\z" => "$",
        _ => return category(text),
    };
    Some(Form {
        length: 2,
        spelt: anchor.into(),
    })
}

/// Reads `[:alpha:]` or `\pL`, in a class.
pub fn class_member(text: &str) -> Option<Form> {
    let Some(name) = posix_class(text) else {
        return category(text);
    };
    let parsed = regex_syntax::parse(&format!("[[:{name}:]]")).ok()?;
    let HirKind::Class(Class::Unicode(class)) = parsed.kind() else {
        return None;
    };
    let spell = |range: &ClassUnicodeRange| {
        let [first, last] = [range.start(), range.end()].map(char::escape_unicode);
        format!("{first}-{last}")
    };
    Some(Form {
        length: name.len() + "[::]".len(),
        spelt: class.iter().map(spell).collect(),
    })
}

/// Returns the name in the `[:alpha:]` or `[:^alpha:]` that a text starts with.
pub fn posix_class(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("[:")?;
    let end = rest.find(|letter| !matches!(letter, 'a'..='z' | '^'))?;
    (end > 0 && rest[end..].starts_with(":]")).then(|| &rest[..end])
}

/// Reads a category of Unicode that has no braces.
fn category(text: &str) -> Option<Form> {
    let [b'\\', sign @ (b'p' | b'P'), name @ b'A'..=b'Z', ..] = *text.as_bytes() else {
        return None;
    };
    Some(Form {
        length: 3,
        spelt: format!(r"\{}{{{}}}", char::from(sign), char::from(name)),
    })
}
