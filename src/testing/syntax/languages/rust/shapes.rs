//! Gives one shape to the ways in which a piece of Rust can be written, inside macros too.

use crate::testing::limits::MAX_DEPTH;
use crate::testing::syntax::node::{Form, Node};
use crate::testing::syntax::strings;

/// These attributes speak to the compiler's tools, and change nothing that runs.
const IDLE_ATTRIBUTES: &[&str] = &[
    "allow",
    "expect",
    "warn",
    "deny",
    "forbid",
    "doc",
    "inline",
    "must_use",
    "track_caller",
    "rustfmt",
    "clippy",
];

pub fn form(kind: &str) -> Form {
    match kind {
        "identifier" | "type_identifier" | "self" => Form::Name,
        "field_identifier" => Form::Label,
        "block" => Form::Block,
        "array_expression" => Form::List,
        "call_expression" | "macro_invocation" => Form::Call,
        "field_expression" | "scoped_identifier" | "scoped_type_identifier" => Form::Member,
        "let_declaration" | "let_condition" | "match_arm" | "const_item" | "static_item"
        | "struct_item" | "enum_item" | "type_item" | "trait_item" | "mod_item" => Form::Binding,
        "assignment_expression" | "compound_assignment_expr" => Form::Assignment,
        "function_item" | "closure_expression" | "macro_definition" => Form::Function,
        "for_expression" | "while_expression" | "loop_expression" => Form::Loop,
        "if_expression" => Form::Branch,
        "return_expression" | "break_expression" | "continue_expression" => Form::Jump,
        "use_declaration" | "impl_item" => Form::Import,
        _ => Form::Other,
    }
}

pub fn rewrite(node: Node, _: &[&str]) -> Option<Node> {
    let span = node.span;
    Some(match node.kind {
        "line_comment"
        | "block_comment"
        | "empty_statement"
        | "visibility_modifier"
        | "shebang" => return None,
        "attribute_item" | "inner_attribute_item" if is_idle(&node) => return None,
        "parenthesized_expression" => node.unwrapped(),
        "block" => block(&node),
        "function_item" if node.child("return_type").is_none() => node.replacing(|part| {
            let is_result = |statement: &Node| statement.kind == "result";
            (part.field == "body")
                .then(|| part.replacing(|last| is_result(last).then(|| last.clone().unwrapped())))
        }),
        // rustfmt adds and removes these braces.
        "closure_expression" | "match_arm" => node.replacing(|part| match part.children() {
            [only] if part.form == Form::Block && only.kind == "result" => {
                Some(only.clone().unwrapped())
            }
            [only] if part.form == Form::Block && only.kind == "macro_invocation" => {
                Some(only.clone())
            }
            _ => None,
        }),
        "let_declaration" => node.without(|part| part.kind == ":").replacing(|part| {
            (part.field == "type").then(|| part.clone().into_form(Form::Annotation))
        }),
        "array_expression" if node.child("length").is_some() => {
            node.into_kind("repetition").into_form(Form::Other)
        }
        "token_tree" => token_tree(&node),
        "string_literal" | "raw_string_literal" => {
            let kind = node
                .text()
                .chars()
                .next()
                .filter(|first| matches!(first, 'b' | 'c'));
            let kind = kind.map(|kind| Node::leaf("prefix", Form::Other, &kind.to_string(), span));
            let piece = if node.kind == "string_literal" {
                strings::escaped
            } else {
                strings::raw
            };
            strings::join(
                kind.into_iter()
                    .chain([piece(strings::inside(node.text(), '"'), span)]),
                span,
            )
        }
        "integer_literal" | "float_literal" => {
            node.with_text(&node.text().to_lowercase().replace('_', ""))
        }
        _ => node,
    })
}

fn is_idle(item: &Node) -> bool {
    let mut names = item.walk().filter(|node| node.form == Form::Name);
    names
        .next()
        .is_some_and(|name| IDLE_ATTRIBUTES.contains(&name.text()))
}

/// A last expression without a semicolon is the block's result, and a semicolon would discard it.
fn block(block: &Node) -> Node {
    block.with_children(block.children().iter().map(|statement| {
        let is_no_value = matches!(
            statement.form,
            Form::Binding
                | Form::Function
                | Form::Import
                | Form::Loop
                | Form::Jump
                | Form::Assignment
        ) || matches!(statement.kind, "attribute_item" | "label")
            || statement.kind == "macro_invocation" && statement.dotted().contains("assert");
        match statement.kind {
            "expression_statement" => statement.clone().unwrapped(),
            _ if is_no_value => statement.clone(),
            _ => Node::around("result", Form::Other, vec![statement.clone()]),
        }
    }))
}

/// Splits the tokens of a macro at their commas, so that a last comma makes no difference.
fn token_tree(tree: &Node) -> Node {
    let [open, tokens @ .., _] = tree.children() else {
        return tree.clone();
    };
    let (kind, form) = match open.kind {
        "[" => ("brackets", Form::List),
        "{" => ("braces", Form::Other),
        _ => ("parentheses", Form::Other),
    };
    let mut parts = Vec::from_iter(tokens.split(|token| token.kind == ",").map(expression));
    let has_last_comma = parts
        .last()
        .is_some_and(|last| last.kind == "tokens" && last.children().is_empty());
    if has_last_comma {
        parts.pop();
    }
    let is_single_tuple = has_last_comma && parts.len() == 1 && open.kind == "(";
    Node::branch(
        if is_single_tuple { "single" } else { kind },
        form,
        parts,
        tree.span,
    )
}

/// Puts members and calls back together, so that they are known inside macros too.
fn expression(tokens: &[Node]) -> Node {
    let mut parts: Vec<Node> = Vec::new();
    for token in tokens {
        // A longer chain stays in pieces, so that the tree cannot grow without bound.
        let is_operand = |node: &Node| {
            matches!(node.form, Form::Name | Form::Member | Form::Call) && node.height() < MAX_DEPTH
        };
        let (taken, kind, form, last) = match (parts.as_slice(), token.kind) {
            ([.., object, dot], "identifier")
                if matches!(dot.kind, "." | "::") && is_operand(object) =>
            {
                (
                    2,
                    "member",
                    Form::Member,
                    token.clone().into_form(Form::Label),
                )
            }
            ([.., callee], "parentheses" | "single") if is_operand(callee) => (
                1,
                "call",
                Form::Call,
                token.clone().into_kind("parentheses"),
            ),
            (before, kind) => {
                let form = match kind {
                    "identifier" if before.last().is_some_and(|dot| dot.kind == ".") => Form::Label,
                    "return" | "break" | "continue" => Form::Jump,
                    "=" | "+=" | "-=" | "*=" => Form::Assignment,
                    _ => token.form,
                };
                let is_arguments = kind == "single"
                    && before.last().is_some_and(|last| {
                        last.kind == "!" || last.form == Form::Label || is_operand(last)
                    });
                let token = if is_arguments {
                    token.clone().into_kind("parentheses")
                } else {
                    token.clone()
                };
                parts.push(token.into_form(form));
                continue;
            }
        };
        let mut children = parts.split_off(parts.len() - taken);
        children.push(last);
        parts.push(Node::around(kind, form, children));
    }
    Node::around("tokens", Form::Other, parts).unwrapped()
}
