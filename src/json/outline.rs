//! Where each value of a document stands in its text. Built only to report a fault or to edit.

use std::fmt;
use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::{Fault, Limits, Position, Syntax, parse, pointer};

/// As wide as any that the text can have passed.
const YAML_LIMITS: Limits = Limits { bytes: 64 << 20, aliases: 10_000, ..Limits::SCHEMA };

/// One value and those inside it. The text must have passed [`parse::parse`], which bounds it.
pub struct Outline {
    value: Position,
    key: Option<Position>,
    /// The value's bytes; known for JSON only.
    span: Range<usize>,
    children: Children,
}

impl Outline {
    pub fn new(bytes: &[u8], syntax: Syntax) -> Option<Self> {
        let text = std::str::from_utf8(parse::without_mark(bytes)).ok()?;
        match syntax {
            Syntax::Json => {
                let tree = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
                let mut cursor = Cursor {
                    text,
                    mark: bytes.len() - text.len(),
                    offset: 0,
                    position: Position { line: 1, column: 1 },
                };
                Some(cursor.outline(tree.ok()?.value?, None))
            }
            Syntax::Yaml => {
                let root = serde_saphyr::from_str_with_options(text, parse::yaml_options(YAML_LIMITS));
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
        let mut unplaced = faults.into_iter().filter(|fault| fault.position.is_none()).peekable();
        if unplaced.peek().is_some()
            && let Some(outline) = Self::new(bytes, syntax)
        {
            for fault in unplaced {
                let node = outline.nearest(&fault.full_pointer());
                let key = fault.stray.as_ref().and(node.key);
                fault.position = Some(key.unwrap_or(node.value));
            }
        }
    }

    /// The position of the value at `pointer`, or else of the nearest one above it.
    pub fn position(&self, pointer: &str) -> Position {
        self.nearest(pointer).value
    }

    /// The JSON text with new values at some pointers and every other byte kept.
    /// A pointer that leads nowhere is passed over.
    pub fn replace(&self, bytes: &[u8], edits: &[(String, Value)]) -> Vec<u8> {
        let span = |pointer| {
            let node = pointer::steps(pointer).try_fold(self, |node, step| node.children.get(&step));
            node.map(|node| node.span.clone())
        };
        let edits = edits.iter().filter_map(|(pointer, value)| Some((span(pointer)?, value)));
        let mut edits: Vec<_> = edits.collect();
        edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut edited = bytes.to_vec();
        for (span, value) in edits {
            edited.splice(span, value.to_string().into_bytes());
        }
        edited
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
        Self { value: parse::yaml_position(node.referenced), key, span: 0..0, children: node.value }
    }
}

/// Turns rising byte offsets into positions, in one pass over the text.
struct Cursor<'a> {
    text: &'a str,
    /// The length of the byte order mark before `text`.
    mark: usize,
    offset: usize,
    position: Position,
}

impl Cursor<'_> {
    fn advance(&mut self, offset: usize) -> Position {
        for character in self.text.get(self.offset..offset).unwrap_or_default().chars() {
            self.position.column += 1;
            if character == '\n' {
                self.position.line += 1;
                self.position.column = 1;
            }
        }
        self.offset = offset;
        self.position
    }

    /// Takes the tree apart as it goes, so that the two are never both whole in memory.
    fn outline(&mut self, node: ast::Value<'_>, key: Option<Position>) -> Outline {
        let (value, span) = (self.advance(node.start()), node.start() + self.mark..node.end() + self.mark);
        let mut children = Vec::new();
        match node {
            ast::Value::Object(object) => {
                for member in object.properties {
                    let key = self.advance(member.start());
                    children.push((member.name.into_string(), self.outline(member.value, Some(key))));
                }
            }
            ast::Value::Array(array) => {
                for item in array.elements {
                    children.push((children.len().to_string(), self.outline(item, None)));
                }
            }
            _ => {}
        }
        Outline { value, key, span, children: Children::new(children) }
    }
}

/// What lies inside one value, sorted by key or index. A map for each would double the outline's size.
#[derive(Default)]
struct Children(Box<[(String, Outline)]>);

impl Children {
    fn new(mut children: Vec<(String, Outline)>) -> Self {
        children.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Self(children.into())
    }

    fn get(&self, step: &str) -> Option<&Outline> {
        let index = self.0.binary_search_by_key(&step, |(own, _)| own).ok()?;
        Some(&self.0[index].1)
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
            let position = parse::yaml_position(key.referenced);
            children.push((key.value, Outline::of_yaml(value, Some(position))));
        }
        Ok(Self::new(children))
    }
}
