//! Respells an ECMAScript pattern so that the validator's engine gives it ECMAScript's meaning.
//!
//! A pattern is read as with the `u` flag. What only a pattern without the flag may contain, such
//! as `\<` or a plain brace, has the meaning that it has there. Anything else is left as written,
//! for the engine to take or refuse.

use std::ops::RangeInclusive;

use super::go_pattern::{self, Form};

/// What `\b` is respelt as, since the engine would count every letter of Unicode as part of a word.
pub const WORD_BOUNDARY: &str =
    "(?:(?<=[0-9A-Z_a-z])(?![0-9A-Z_a-z])|(?<![0-9A-Z_a-z])(?=[0-9A-Z_a-z]))";
const NO_WORD_BOUNDARY: &str =
    "(?:(?<=[0-9A-Z_a-z])(?=[0-9A-Z_a-z])|(?<![0-9A-Z_a-z])(?![0-9A-Z_a-z]))";

const NOTHING: &str = r"[^\s\S]";
const ANYTHING: &str = r"[\s\S]";

/// No JSON text that we read has one of these by itself.
const SURROGATES: RangeInclusive<u32> = 0xD800..=0xDFFF;

pub struct Respelt {
    /// An ECMAScript pattern that matches the same texts.
    pub pattern: String,
    /// The first sign that its author had another dialect in mind.
    pub foreign: Option<Foreign>,
}

/// What is plain text in ECMAScript, and means more in other dialects.
pub enum Foreign {
    /// The letter of an escape such as `\A`.
    Escape(char),
    /// The name of a class such as `[[:alpha:]]`.
    PosixClass(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    EcmaScript,
    /// As in Kubernetes: `\A`, `\z`, `\pL` and `[[:alpha:]]` mean what they do in Go.
    Go,
}

pub fn respell(pattern: &str, dialect: Dialect) -> Respelt {
    let mut reader = Reader::new(pattern, dialect, Groups::default());
    let mut respelt = reader.pattern();
    // Whether `\1` is a back-reference depends on the groups after it too.
    if reader.seen != reader.groups {
        reader = Reader::new(pattern, dialect, reader.seen);
        respelt = reader.pattern();
    }
    Respelt {
        pattern: respelt,
        foreign: reader.foreign,
    }
}

/// Shortens a respelt pattern for a message.
pub fn shown(respelt: &str) -> String {
    respelt
        .replace(WORD_BOUNDARY, r"\b")
        .replace(NO_WORD_BOUNDARY, r"\B")
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Groups {
    count: usize,
    has_names: bool,
}

/// What an escape or a character stands for.
enum Atom<'a> {
    Character {
        code: u32,
        /// The author's spelling, if the engine reads it rightly.
        written: Option<&'a str>,
    },
    /// Such as `\d`.
    Class(&'a str),
}

struct Reader<'a> {
    rest: &'a str,
    dialect: Dialect,
    /// Those of the whole pattern.
    groups: Groups,
    seen: Groups,
    foreign: Option<Foreign>,
}

impl<'a> Reader<'a> {
    fn new(pattern: &'a str, dialect: Dialect, groups: Groups) -> Self {
        Self {
            rest: pattern,
            dialect,
            groups,
            seen: Groups::default(),
            foreign: None,
        }
    }

    fn pattern(&mut self) -> String {
        let mut respelt = String::new();
        while let Some(first) = self.rest.chars().next() {
            if let Some(length) = quantifier(self.rest).or_else(|| self.back_reference()) {
                respelt += self.take(length);
            } else if self.skip(r"\b") {
                respelt += WORD_BOUNDARY;
            } else if self.skip(r"\B") {
                respelt += NO_WORD_BOUNDARY;
            } else if let Some(spelt) = self.go_form(go_pattern::escape) {
                respelt += &spelt;
            } else if self.skip("[") {
                respelt += &self.class();
            } else if first == '\\' {
                let atom = self.escape(false).spelt();
                respelt += atom.as_deref().unwrap_or(NOTHING);
            } else {
                self.count_group();
                if matches!(first, '{' | '}' | ']') {
                    respelt.push('\\');
                }
                respelt += self.take(first.len_utf8());
            }
        }
        respelt
    }

    fn count_group(&mut self) {
        let Some(inside) = self.rest.strip_prefix('(') else {
            return;
        };
        let is_named = inside
            .strip_prefix("?<")
            .is_some_and(|name| !name.starts_with(['=', '!']));
        self.seen.has_names |= is_named;
        self.seen.count += usize::from(is_named || !inside.starts_with('?'));
    }

    /// Returns the length of the `\1` or `\k` that comes next, if it refers to a group.
    fn back_reference(&self) -> Option<usize> {
        let escaped = self.rest.strip_prefix('\\')?;
        if escaped.starts_with('k') {
            return self.groups.has_names.then_some(2);
        }
        let number = leading(escaped, |character| character.is_ascii_digit());
        let is_group =
            !number.starts_with('0') && number.parse::<usize>().ok()? <= self.groups.count;
        is_group.then_some(1 + number.len())
    }

    /// Reads a class, after its `[`.
    fn class(&mut self) -> String {
        let is_negated = self.skip("^");
        let mut members = String::new();
        let mut is_closed = self.skip("]");
        while !is_closed && let Some(mut part) = self.class_part() {
            // What stood before it may be gone, and then it would negate the class.
            if members.is_empty() && !is_negated && part.starts_with('^') {
                part.insert(0, '\\');
            }
            members += &part;
            is_closed = self.skip("]");
        }
        match (is_closed, is_negated, members.is_empty()) {
            (false, ..) => format!("[{members}"),
            (true, false, true) => NOTHING.into(),
            (true, true, true) => ANYTHING.into(),
            (true, false, false) => format!("[{members}]"),
            (true, true, false) => format!("[^{members}]"),
        }
    }

    /// Reads one member of a class, or a range of them.
    fn class_part(&mut self) -> Option<String> {
        if let Some(spelt) = self.go_form(go_pattern::class_member) {
            return Some(spelt);
        }
        let first = self.member()?;
        let is_range = !self.rest.starts_with("-]") && self.skip("-");
        Some(match is_range.then(|| self.member()).flatten() {
            Some(last) => range(&first, &last),
            None => first.spelt().unwrap_or_default(),
        })
    }

    /// Takes and respells what comes next, if the dialect is Go's and `read` knows it.
    fn go_form(&mut self, read: fn(&str) -> Option<Form>) -> Option<String> {
        if self.dialect != Dialect::Go {
            return None;
        }
        let form = read(self.rest)?;
        self.take(form.length);
        Some(form.spelt)
    }

    fn member(&mut self) -> Option<Atom<'a>> {
        let first = self.rest.chars().next()?;
        if first == '\\' {
            return Some(self.escape(true));
        }
        if let Some(name) = go_pattern::posix_class(self.rest) {
            self.foreign.get_or_insert(Foreign::PosixClass(name.into()));
        }
        let written = self.take(first.len_utf8());
        let is_clear = first != '-' || self.rest.starts_with(']');
        Some(Atom::Character {
            code: first.into(),
            written: is_clear.then_some(written),
        })
    }

    /// Reads the escape that comes next.
    fn escape(&mut self, is_in_class: bool) -> Atom<'a> {
        let start = self.rest;
        self.take(1);
        let Some(letter) = self.rest.chars().next() else {
            return Atom::Class(start);
        };
        let after = &self.rest[letter.len_utf8()..];
        let (code, length, is_clear) = match letter {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => return self.class_escape(start, 1),
            'p' | 'P' if let Some(name) = braced(after) => {
                return self.class_escape(start, name.len() + 3);
            }
            't' => (0x09, 1, true),
            'n' => (0x0A, 1, true),
            'v' => (0x0B, 1, true),
            'f' => (0x0C, 1, true),
            'r' => (0x0D, 1, true),
            'b' => (0x08, 1, false),
            'c' => match after.bytes().next() {
                Some(name @ (b'A'..=b'Z' | b'a'..=b'z')) => (u32::from(name % 32), 2, false),
                Some(name @ (b'0'..=b'9' | b'_')) if is_in_class => {
                    (u32::from(name % 32), 2, false)
                }
                _ => ('\\'.into(), 0, false),
            },
            'x' if let Some(code) = after.get(..2).and_then(hex) => (code, 3, true),
            'u' if let Some(escape) = unicode_escape(after) => escape,
            '0'..='7' => {
                let longest = if letter <= '3' { 3 } else { 2 };
                let digits = leading(self.rest, |digit| digit.is_digit(8));
                let digits = &digits[..digits.len().min(longest)];
                let code = u32::from_str_radix(digits, 8).unwrap_or_default();
                (code, digits.len(), false)
            }
            _ => {
                if letter.is_ascii_alphabetic() {
                    self.foreign.get_or_insert(Foreign::Escape(letter));
                }
                let is_clear = regex_syntax::is_escapeable_character(letter);
                (letter.into(), letter.len_utf8(), is_clear)
            }
        };
        self.take(length);
        let written = is_clear.then(|| &start[..1 + length]);
        Atom::Character { code, written }
    }

    /// `length` counts from after the backslash, with which `start` begins.
    fn class_escape(&mut self, start: &'a str, length: usize) -> Atom<'a> {
        self.take(length);
        Atom::Class(&start[..1 + length])
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// Takes a text if it comes next.
    fn skip(&mut self, text: &str) -> bool {
        let rest = self.rest.strip_prefix(text);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }
}

impl Atom<'_> {
    /// Returns None for a surrogate, which matches nothing.
    fn spelt(&self) -> Option<String> {
        let (code, written) = match *self {
            Self::Class(written) => return Some(written.into()),
            Self::Character { code, written } => (code, written),
        };
        let character = char::from_u32(code)?;
        Some(match written {
            Some(written) => written.into(),
            None if regex_syntax::is_meta_character(character) => format!(r"\{character}"),
            // Written plainly, a digit could join a back-reference before it.
            None if character.is_ascii_control() || character.is_ascii_digit() => {
                format!(r"\x{code:02X}")
            }
            None => character.into(),
        })
    }
}

/// Spells `first-last` in a class.
fn range(first: &Atom<'_>, last: &Atom<'_>) -> String {
    let [from, to] = [first, last].map(Atom::spelt);
    let (Atom::Character { code: low, .. }, Atom::Character { code: high, .. }) = (first, last)
    else {
        return format!(r"{}\-{}", from.unwrap_or_default(), to.unwrap_or_default());
    };
    if SURROGATES.contains(low) && SURROGATES.contains(high) {
        return String::new();
    }
    let to = to.map(|to| if to == "-" { r"\-".into() } else { to });
    format!(
        "{}-{}",
        from.as_deref().unwrap_or(r"\uE000"),
        to.as_deref().unwrap_or(r"\uD7FF")
    )
}

/// Reads what follows `\u`. Returns the code, the length with the `u`, and whether the engine reads
/// it rightly.
fn unicode_escape(text: &str) -> Option<(u32, usize, bool)> {
    if let Some(digits) = braced(text) {
        let code = hex(digits).filter(|code| *code <= char::MAX.into())?;
        return Some((code, digits.len() + 3, true));
    }
    let code = hex(text.get(..4)?)?;
    let next = text[4..]
        .strip_prefix(r"\u")
        .and_then(|rest| hex(rest.get(..4)?));
    let pair = next.map(|next| char::decode_utf16([code as u16, next as u16]).next());
    match pair.flatten() {
        Some(Ok(whole)) if SURROGATES.contains(&code) => Some((whole.into(), 11, false)),
        _ => Some((code, 5, true)),
    }
}

/// Returns the length of the `{2}`, `{2,}` or `{2,5}` that a text starts with.
fn quantifier(text: &str) -> Option<usize> {
    let inside = braced(text)?;
    let (least, most) = inside.split_once(',').unwrap_or((inside, ""));
    let is_count = |count: &str| count.bytes().all(|byte| byte.is_ascii_digit());
    (!least.is_empty() && is_count(least) && is_count(most)).then_some(inside.len() + 2)
}

/// Returns what is between the braces that a text starts with.
fn braced(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('{')?;
    let inside = leading(rest, |character| !matches!(character, '{' | '}'));
    rest[inside.len()..].starts_with('}').then_some(inside)
}

fn hex(digits: &str) -> Option<u32> {
    let code = u32::from_str_radix(digits, 16).ok();
    code.filter(|_| !digits.starts_with('+'))
}

fn leading(text: &str, is_wanted: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(is_wanted).len()]
}
