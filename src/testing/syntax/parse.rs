//! Parses a text within the budgets, and lowers its tree to [`Node`]s.

use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{ParseOptions, ParseState, Parser, TreeCursor};

use super::language::{Grammar, Language};
use super::node::{Form, Node, Span};
use crate::document;
use crate::testing::change::Unreadable;
use crate::testing::limits::{MAX_DEPTH, MAX_PARSE_TIME, MAX_PARSER_STEPS};

/// The parser asks this often whether to go on.
const STEPS_PER_CALLBACK: usize = 100;

/// The shape of the tree says all that these do.
const PUNCTUATION: &[&str] = &["(", ")", "[", "]", "{", "}", ",", ";", "\"", "`"];

/// `text` has LF as its line end. Parsing ends at the `deadline`, if not before.
pub fn parse(
    language: &Language,
    path: &str,
    text: &str,
    deadline: Instant,
) -> Result<Node, Unreadable> {
    if text.contains('\r') {
        return Err(Unreadable::LoneCarriageReturn);
    } else if (language.declares_other_encoding)(text) {
        return Err(Unreadable::NotUtf8);
    }
    let grammar = (language.grammar)(path);
    let tree = syntax_tree(
        grammar,
        &(language.for_parser)(text),
        deadline.min(Instant::now() + MAX_PARSE_TIME),
    )?;
    let mut lowering = Lowering {
        language,
        grammar,
        text,
        ancestors: Vec::new(),
    };
    let root = lowering.lower(&mut tree.walk())?;
    root.ok_or(Unreadable::Syntax { line: None })
}

fn syntax_tree(
    grammar: &Grammar,
    text: &str,
    deadline: Instant,
) -> Result<tree_sitter::Tree, Unreadable> {
    let mut parser = Parser::new();
    let set = parser.set_language(grammar);
    set.map_err(|_| Unreadable::Syntax { line: None })?;
    let mut why_stopped = Unreadable::TooMuchWork;
    // Recovering from an error is what makes the parser slow, and its result would not be used.
    let mut steps = 0;
    let mut go_on = |state: &ParseState| {
        steps += STEPS_PER_CALLBACK;
        if state.has_error() {
            let line = Some(document::line_at(text, state.current_byte_offset()));
            why_stopped = Unreadable::Syntax { line };
            ControlFlow::Break(())
        } else if steps > MAX_PARSER_STEPS || Instant::now() > deadline {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut go_on);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    let tree = tree.ok_or(why_stopped)?;
    if !tree.root_node().has_error() {
        return Ok(tree);
    }
    let mut cursor = tree.walk();
    while cursor.goto_first_child() {
        while !cursor.node().has_error() && cursor.goto_next_sibling() {}
    }
    let line = Some(cursor.node().start_position().row + 1);
    Err(Unreadable::Syntax { line })
}

struct Lowering<'a> {
    language: &'a Language,
    grammar: &'static Grammar,
    text: &'a str,
    ancestors: Vec<&'static str>,
}

impl Lowering<'_> {
    fn lower(&mut self, cursor: &mut TreeCursor<'_>) -> Result<Option<Node>, Unreadable> {
        let raw = cursor.node();
        let kind = self.grammar.node_kind_for_id(raw.kind_id()).unwrap_or("");
        let field = cursor.field_id().map(|id| id.get());
        let field = field.and_then(|id| self.grammar.field_name_for_id(id));
        // A keyword may be spelt like a kind of node.
        let form = match raw.is_named() {
            true => (self.language.form)(kind),
            false => Form::Other,
        };
        let span = span_of(raw);
        let is_atom = raw.is_extra() || self.language.atoms.contains(&kind);
        let node = if raw.child_count() == 0 && !self.ancestors.is_empty() || is_atom {
            Node::leaf(
                kind,
                form,
                self.between(raw.start_byte(), raw.end_byte()),
                span,
            )
        } else {
            Node::branch(kind, form, self.children(cursor, kind)?, span)
        };
        let field = field.unwrap_or("");
        let rewritten = (self.language.rewrite)(node.in_field(field), &self.ancestors);
        match rewritten {
            Some(node) if node.height() > MAX_DEPTH => Err(Unreadable::TooDeep),
            node => Ok(node.map(|node| node.in_field(field))),
        }
    }

    fn children(
        &mut self,
        cursor: &mut TreeCursor<'_>,
        kind: &'static str,
    ) -> Result<Vec<Node>, Unreadable> {
        if self.ancestors.len() == MAX_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        let parent = cursor.node();
        let keeps_punctuation = self.language.punctuated.contains(&kind);
        let mut children = Vec::new();
        if !cursor.goto_first_child() {
            return Ok(children);
        }
        self.ancestors.push(kind);
        let mut end = parent.start_byte();
        loop {
            let raw = cursor.node();
            children.extend(self.hidden_token(end, raw.start_byte(), raw));
            end = raw.end_byte();
            let is_layout = !raw.is_named()
                && (raw.kind().trim().is_empty()
                    || !keeps_punctuation && PUNCTUATION.contains(&raw.kind()));
            if !is_layout {
                children.extend(self.lower(cursor)?);
            }
            if !cursor.goto_next_sibling() {
                children.extend(self.hidden_token(end, parent.end_byte(), raw));
                break;
            }
        }
        self.ancestors.pop();
        cursor.goto_parent();
        Ok(children)
    }

    /// A grammar may give a token no node, and its text must count all the same.
    fn hidden_token(&self, start: usize, end: usize, near: tree_sitter::Node<'_>) -> Option<Node> {
        let is_layout = |character: char| character.is_whitespace() || "\\;".contains(character);
        let token = self.between(start, end).trim_matches(is_layout);
        (!token.is_empty()).then(|| Node::leaf("token", Form::Other, token, span_of(near)))
    }

    fn between(&self, start: usize, end: usize) -> &str {
        self.text.get(start..end).unwrap_or_default()
    }
}

fn span_of(raw: tree_sitter::Node<'_>) -> Span {
    let line = |row: usize| u32::try_from(row + 1).unwrap_or(u32::MAX);
    Span {
        first: line(raw.start_position().row),
        last: line(raw.end_position().row),
    }
}
