//! Gives a string one spelling, whichever quotes and escapes it was written with.
//!
//! In that spelling a backslash always starts an escape, and a quote is never escaped.

use super::node::{Form, Node, Span};

const FRAGMENT: &str = "fragment";

/// A piece of a string in which backslashes start escapes.
pub fn escaped(text: &str, span: Span) -> Node {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let escape = if character == '\\' {
            characters.next()
        } else {
            None
        };
        match escape {
            None => plain.push(character),
            Some(quote @ ('\'' | '"' | '`')) => plain.push(quote),
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some(other) => plain.extend(['\\', other]),
        }
    }
    Node::leaf(FRAGMENT, Form::Other, &plain, span)
}

/// A piece of a string in which a backslash stands for itself.
pub fn raw(text: &str, span: Span) -> Node {
    Node::leaf(FRAGMENT, Form::Other, &text.replace('\\', "\\\\"), span)
}

/// Makes a string from its pieces and the code between them.
pub fn join(parts: impl IntoIterator<Item = Node>, span: Span) -> Node {
    let parts = Vec::from_iter(parts);
    let are_pieces = |one: &Node, next: &Node| one.kind == FRAGMENT && next.kind == FRAGMENT;
    let merged = parts.chunk_by(are_pieces).filter_map(|run| match run {
        [code] if code.kind != FRAGMENT => Some(code.clone()),
        pieces => {
            let text = String::from_iter(pieces.iter().map(Node::text));
            let span = Span {
                first: pieces.first()?.span.first,
                last: pieces.last()?.span.last,
            };
            (!text.is_empty()).then(|| Node::leaf(FRAGMENT, Form::Other, &text, span))
        }
    });
    Node::branch("string", Form::Text, merged.collect(), span)
}

/// Returns the text between the first and the last `quote`.
pub fn inside(literal: &str, quote: char) -> &str {
    let after = literal.split_once(quote).map_or("", |(_, after)| after);
    after.rsplit_once(quote).map_or(after, |(inside, _)| inside)
}
