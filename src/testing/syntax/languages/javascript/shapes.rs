//! Gives one shape to the ways in which a piece of JavaScript can be written, and takes the types
//! out of TypeScript.

use crate::testing::syntax::node::{Form, Node};
use crate::testing::syntax::strings;

pub fn form(kind: &str) -> Form {
    match kind {
        "identifier"
        | "type_identifier"
        | "this"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern" => Form::Name,
        "property_identifier" => Form::Label,
        "statement_block" => Form::Block,
        "array" | "object" => Form::List,
        "call_expression" => Form::Call,
        "member_expression" => Form::Member,
        "lexical_declaration"
        | "variable_declaration"
        | "variable_declarator"
        | "class_declaration"
        | "abstract_class_declaration"
        | "enum_declaration"
        | "type_alias_declaration"
        | "catch_clause" => Form::Binding,
        "assignment_expression" | "augmented_assignment_expression" | "update_expression" => {
            Form::Assignment
        }
        "arrow_function"
        | "function_expression"
        | "function_declaration"
        | "method_definition"
        | "generator_function"
        | "generator_function_declaration" => Form::Function,
        "for_statement" | "for_in_statement" | "while_statement" | "do_statement" => Form::Loop,
        "if_statement" | "try_statement" => Form::Branch,
        "return_statement" | "break_statement" | "continue_statement" => Form::Jump,
        _ => Form::Other,
    }
}

pub fn rewrite(node: Node, ancestors: &[&str]) -> Option<Node> {
    let span = node.span;
    Some(match node.kind {
        "comment" => return pragma(&node).filter(|_| ancestors.len() == 1),
        // In a function, a type alias may be an assertion about types.
        "type_alias_declaration" if ancestors.contains(&"statement_block") => node,
        "type_alias_declaration"
        | "interface_declaration"
        | "ambient_declaration"
        | "function_signature"
        | "type_annotation"
        | "type_predicate_annotation"
        | "asserts_annotation"
        | "type_parameters"
        | "implements_clause"
        | "hash_bang_line"
        | "html_comment" => {
            let is_in_type = ancestors.contains(&"type_arguments")
                || ancestors.contains(&"type_alias_declaration");
            return is_in_type.then_some(node);
        }
        "empty_statement" if node.field.is_empty() => return None,
        "expression_statement" if node.words() == "use strict" => return None,
        "expression_statement" | "parenthesized_expression" => node.unwrapped(),
        "as_expression" | "satisfies_expression" | "non_null_expression" => {
            node.children().first()?.clone()
        }
        "type_assertion" => node.children().last()?.clone(),
        "call_expression" if asserts_types(&node) => node,
        "call_expression" if node.dotted().ends_with(".each") => node
            .without(|child| child.kind == "type_arguments")
            .replacing(|child| (child.form == Form::Text).then(|| table(child))),
        "call_expression" if node.dotted() == "require" => node.replacing(|child| {
            let module = child
                .children()
                .first()
                .filter(|only| only.children().len() == 1)?
                .words();
            let name = strings::raw(module.strip_prefix("node:")?, span);
            Some(child.with_children([strings::join([name], span)]))
        }),
        "call_expression" | "extends_clause" => {
            node.without(|child| child.kind == "type_arguments")
        }
        "new_expression" => node.without(|child| {
            child.kind == "type_arguments"
                || child.kind == "arguments" && child.children().is_empty()
        }),
        "required_parameter" | "optional_parameter" => node
            .without(|child| child.kind == "?")
            .into_kind("parameter")
            .unwrapped(),
        "arrow_function" => arrow_function(&node),
        "lexical_declaration" | "variable_declaration" => declaration(&node, ancestors),
        "if_statement" | "for_statement" | "for_in_statement" | "while_statement" => node
            .replacing(|child| {
                matches!(child.field, "consequence" | "body").then(|| as_block(child))
            }),
        "else_clause" => node.replacing(|child| (child.kind != "else").then(|| as_block(child))),
        "try_statement" if node.child("handler").is_some() => node.into_form(Form::Try),
        "unary_expression" if node.child_of_kind("delete").is_some() => {
            node.into_form(Form::Assignment)
        }
        "array" | "array_pattern" => with_holes_only(&node),
        "string" => {
            let quote = node.text().chars().next()?;
            strings::join(
                [strings::escaped(strings::inside(node.text(), quote), span)],
                span,
            )
        }
        "template_string" => {
            let parts = node.children().iter().map(|part| match part.kind {
                "string_fragment" | "escape_sequence" => strings::escaped(part.text(), part.span),
                _ => part.clone(),
            });
            strings::join(parts, span)
        }
        "property_identifier" if node.field == "key" => {
            strings::join([strings::raw(node.text(), span)], span)
        }
        "number" => node.with_text(&node.text().to_lowercase().replace('_', "")),
        "union_type" => node.without(|part| part.kind == "|").unwrapped(),
        "jsx_text" => return jsx_text(&node),
        _ => node,
    })
}

/// A comment that chooses the environment of its file's tests.
fn pragma(comment: &Node) -> Option<Node> {
    let is_pragma = |line: &&str| {
        ["@jest-environment", "@vitest-environment", "@jsx"]
            .iter()
            .any(|name| line.contains(name))
    };
    let lines = comment.text().lines().filter(is_pragma);
    let lines = String::from_iter(lines.map(|line| line.trim_matches(['/', '*', ' '])));
    (!lines.is_empty()).then(|| comment.with_text(&lines).into_kind("pragma"))
}

/// In `expectTypeOf(a).toEqualTypeOf<B>()`, the type is the expectation.
fn asserts_types(call: &Node) -> bool {
    let is_asserting = |label: &str| label.starts_with("expect") || label.starts_with("assert");
    call.child("type_arguments").is_some()
        && call.chain().iter().any(|link| is_asserting(link.label))
}

/// Makes rows of a table that is written as a template, with the names of its columns last.
fn table(template: &Node) -> Node {
    let is_text = |part: &Node| part.children().is_empty();
    let lines = template
        .children()
        .split(|part| is_text(part) && part.text().contains('\n'));
    let cells =
        lines.map(|line| Vec::from_iter(line.iter().filter(|part| !is_text(part)).cloned()));
    let rows = cells
        .filter(|cells| !cells.is_empty())
        .map(|cells| Node::around("row", Form::Other, cells));
    let rows = Node::branch("array", Form::List, rows.collect(), template.span);
    let heading = template.children().first().filter(|part| is_text(part));
    let heading = heading
        .map(|heading| heading.with_text(&String::from_iter(heading.text().split_whitespace())));
    template
        .with_children([rows].into_iter().chain(heading))
        .into_form(Form::Other)
}

fn arrow_function(function: &Node) -> Node {
    function.with_children(function.children().iter().map(|part| match part.field {
        "parameter" => {
            let only = vec![part.clone().in_field("")];
            Node::around("formal_parameters", Form::Other, only).in_field("parameters")
        }
        "body" if part.form != Form::Block => {
            let keyword = Node::leaf("return", Form::Other, "return", part.span);
            let value = part.clone().in_field("");
            let result = Node::around("return_statement", Form::Jump, vec![keyword, value]);
            as_block(&result).in_field("body")
        }
        _ => part.clone(),
    }))
}

/// `var`, `let` and `const` differ only in a loop, where closures share a `var`.
fn declaration(node: &Node, ancestors: &[&str]) -> Node {
    let is_in_loop = ancestors.iter().any(|kind| form(kind) == Form::Loop);
    let declarators = node.without(|child| matches!(child.kind, "var" | "let" | "const"));
    match node.kind {
        "variable_declaration" if is_in_loop => declarators,
        _ => declarators.into_kind("lexical_declaration"),
    }
}

fn as_block(statement: &Node) -> Node {
    match statement.form {
        Form::Block => statement.clone(),
        _ => Node::around(
            "statement_block",
            Form::Block,
            vec![statement.clone().in_field("")],
        ),
    }
}

/// A comma that follows no element leaves a hole.
fn with_holes_only(array: &Node) -> Node {
    let kept = array.children().windows(2).filter_map(|pair| match pair {
        [before, comma] if comma.kind == "," => matches!(before.kind, "[" | ",").then_some(comma),
        [_, element] => (element.kind != "]").then_some(element),
        _ => None,
    });
    array.with_children(kept.cloned())
}

/// JSX drops the white space around a line end.
fn jsx_text(node: &Node) -> Option<Node> {
    let last = node.text().matches('\n').count();
    let lines = node.text().split('\n').enumerate().map(|(number, line)| {
        let line = if number > 0 { line.trim_start() } else { line };
        if number < last { line.trim_end() } else { line }
    });
    let text = Vec::from_iter(lines.filter(|line| !line.is_empty())).join(" ");
    (!text.is_empty()).then(|| node.with_text(&text))
}
