//! Finds where each value of a document is in its text. This is needed only to report a fault or to
//! edit a file.

use std::fmt;
use std::ops::Range;

use jsonc_parser::Scanner;
use jsonc_parser::tokens::Token;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::limits::MAX_YAML_NODES;
use super::{Limits, Selection, Syntax, without_bom, yaml};
use crate::diagnostic::{Fault, Position, pointer, text};

/// The positions of one value and of those inside it. The text must already have been parsed within
/// its limits.
pub struct Outline {
    value: Position,
    key: Option<Position>,
    /// The value's bytes; known for JSON only.
    span: Range<usize>,
    children: Children,
}

impl Outline {
    pub fn new(bytes: &[u8], syntax: Syntax) -> Option<Self> {
        Self::of_parts(bytes, syntax, &Selection::ALL)
    }

    /// Like [`Self::new`], but may leave out what is not selected.
    fn of_parts(bytes: &[u8], syntax: Syntax, selection: &Selection) -> Option<Self> {
        let text = std::str::from_utf8(without_bom(bytes)).ok()?;
        match syntax {
            Syntax::Json => {
                let mut cursor = Cursor {
                    scanner: Scanner::new(text, &Default::default()),
                    bom_length: bytes.len() - text.len(),
                    offset: 0,
                    position: Position { line: 1, column: 1 },
                };
                let first = cursor.next_token()?;
                cursor.outline(&first, None, Some(selection))
            }
            Syntax::Yaml => {
                // No text that has been parsed is deeper than a schema may be.
                let root = serde_saphyr::from_str_with_options(
                    text,
                    yaml::options(Limits::SCHEMA, MAX_YAML_NODES),
                );
                Some(Self::of_yaml(root.ok()?, None))
            }
        }
    }

    /// Fills in the position of each fault that has none.
    pub fn locate<'a, C: 'a>(
        bytes: &[u8],
        syntax: Syntax,
        faults: impl IntoIterator<Item = &'a mut Fault<C>>,
    ) {
        let unplaced = Vec::from_iter(faults.into_iter().filter(|fault| fault.position.is_none()));
        if unplaced.is_empty() {
            return;
        }
        let pointers = Vec::from_iter(unplaced.iter().map(|fault| fault.full_pointer()));
        let selection = Selection::without_contents(pointers.iter().map(String::as_str));
        let Some(outline) = Self::of_parts(bytes, syntax, &selection) else {
            return;
        };
        for (fault, pointer) in unplaced.into_iter().zip(&pointers) {
            let node = outline.nearest(pointer);
            fault.position = match node.key {
                Some(key) if fault.unexpected_key.is_some() => Some(key),
                _ => Some(node.value),
            };
        }
    }

    /// Returns the position of the value at `pointer`, or else of the nearest one above it.
    pub fn position(&self, pointer: &str) -> Position {
        self.nearest(pointer).value
    }

    /// Replaces the values at some pointers in a JSON text, and keeps every other byte. A pointer
    /// that leads nowhere is skipped.
    pub fn replace(&self, bytes: &[u8], edits: &[(impl AsRef<str>, Value)]) -> Vec<u8> {
        let mut replacements = Vec::new();
        for (pointer, value) in edits {
            if let Some(node) = self.exact(pointer.as_ref()) {
                replacements.push((node.span.clone(), value));
            }
        }
        // Editing from the end keeps the earlier spans valid.
        replacements.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut edited = bytes.to_vec();
        for (span, value) in replacements {
            edited.splice(span, value.to_string().into_bytes());
        }
        edited
    }

    fn exact(&self, pointer: &str) -> Option<&Self> {
        let mut node = self;
        for step in pointer::steps(pointer) {
            node = node.children.get(&step)?;
        }
        Some(node)
    }

    fn nearest(&self, pointer: &str) -> &Self {
        let mut node = self;
        for step in pointer::steps(pointer) {
            match node.children.get(&step) {
                Some(child) => node = child,
                None => break,
            }
        }
        node
    }

    fn of_yaml(node: Spanned<Children>, key: Option<Position>) -> Self {
        Self {
            value: yaml::position(node.referenced),
            key,
            span: 0..0,
            children: node.value,
        }
    }
}

/// Goes through JSON that is known to be well formed, and keeps count of lines and columns.
struct Cursor<'a> {
    scanner: Scanner<'a>,
    /// The length of the byte order mark before the text.
    bom_length: usize,
    /// Where the last token starts.
    offset: usize,
    position: Position,
}

impl<'a> Cursor<'a> {
    /// Returns the next token that is not a comma or a colon.
    fn next_token(&mut self) -> Option<Token<'a>> {
        let mut token = self.scanner.scan().ok()??;
        while matches!(token, Token::Comma | Token::Colon) {
            token = self.scanner.scan().ok()??;
        }
        let offset = self.scanner.token_start();
        for character in self.scanner.file_text().get(self.offset..offset)?.chars() {
            self.position.column += 1;
            if character == '\n' {
                self.position = Position {
                    line: self.position.line + 1,
                    column: 1,
                };
            }
        }
        self.offset = offset;
        Some(token)
    }

    /// Reads the value that starts with `first`, the token that was read last.
    fn outline(
        &mut self,
        first: &Token<'_>,
        key: Option<Position>,
        selected: Option<&Selection>,
    ) -> Option<Outline> {
        let value = self.position;
        let start = self.offset;
        let mut children = Vec::new();
        match first {
            Token::OpenBrace => {
                while let Token::String(name) = self.next_token()? {
                    let inner = selected.and_then(|parts| {
                        parts
                            .member(&name)
                            .or_else(|| parts.member(&text::shortened(&name)))
                    });
                    let key = self.position;
                    let token = self.next_token()?;
                    let member = self.outline(&token, Some(key), inner)?;
                    if inner.is_some() {
                        children.push((name.into_owned(), member));
                    }
                }
            }
            Token::OpenBracket => {
                for index in 0.. {
                    let token = self.next_token()?;
                    if token == Token::CloseBracket {
                        break;
                    }
                    let inner = selected.and_then(|parts| parts.item(index));
                    let item = self.outline(&token, None, inner)?;
                    if inner.is_some() {
                        children.push((index.to_string(), item));
                    }
                }
            }
            _ => {}
        }
        let span = start + self.bom_length..self.scanner.token_end() + self.bom_length;
        Some(Outline {
            value,
            key,
            span,
            children: Children::new(children),
        })
    }
}

/// The members or items of one value, sorted by key or index. A map would double the outline's
/// size.
#[derive(Default)]
struct Children(Box<[(String, Outline)]>);

impl Children {
    fn new(mut children: Vec<(String, Outline)>) -> Self {
        children.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Self(children.into())
    }

    /// A key that was [shortened](text::shortened) finds the first one that starts with it.
    fn get(&self, step: &str) -> Option<&Outline> {
        let first_from = |start: &str| {
            self.0
                .get(self.0.partition_point(|(key, _)| key.as_str() < start))
        };
        if let Some((key, child)) = first_from(step)
            && key == step
        {
            return Some(child);
        }
        let (key, child) = first_from(step.strip_suffix(text::CUT)?)?;
        (text::shortened(key) == step).then_some(child)
    }
}

impl<'de> Deserialize<'de> for Children {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(Self::default())
    }
}

macro_rules! scalars {
    ($($visit:ident($($kind:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $kind)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Children {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML node")
    }

    scalars! {
        visit_unit(), visit_none(), visit_bool(bool), visit_str(&str),
        visit_u64(u64), visit_i64(i64), visit_u128(u128), visit_i128(i128), visit_f64(f64)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let mut children = Vec::new();
        while let Some(item) = items.next_element()? {
            children.push((children.len().to_string(), Outline::of_yaml(item, None)));
        }
        Ok(Self::new(children))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        let mut children = Vec::new();
        while let Some((key, value)) = members.next_entry::<Spanned<String>, _>()? {
            let position = yaml::position(key.referenced);
            children.push((key.value, Outline::of_yaml(value, Some(position))));
        }
        Ok(Self::new(children))
    }
}
