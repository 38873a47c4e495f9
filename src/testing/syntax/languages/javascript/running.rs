//! The title under which a test is reported, and whether it is sure to be declared.

use std::sync::LazyLock;

use regex::Regex;

use super::declaration::Declaration;
use crate::testing::syntax::node::{Form, Node};
use crate::testing::syntax::outline::{Group, Item, MarkKind, Outline};
use crate::testing::syntax::running::{Leeway, Running, Standing, WILDCARD};

pub fn running(outline: &Outline, test: &Item) -> Running {
    let mut running = Running::plain(outline, test);
    let has_table = outline.marks_of(test).iter().any(|mark| {
        let word = mark.code.children().first().map_or("", Node::text);
        matches!(word, "each" | "for")
    });
    let mut titles = Vec::new();
    match Declaration::of(&test.whole) {
        Some(declaration) => {
            titles.push(
                declaration
                    .title()
                    .map_or(WILDCARD.into(), |title| pattern(title, has_table)),
            );
            // A test without a function is one that is still to be written.
            if test.code.children().is_empty() {
                running.leeway = Leeway::Absence;
            }
            if declaration.is_group {
                titles.insert(0, WILDCARD.into());
                running.standing = Standing::Unknown;
            }
        }
        None => {
            titles.push(test.name.clone());
            running.standing = Standing::Unknown;
        }
    }
    for group in outline
        .around(test.group)
        .map(|group| &outline.groups[group])
    {
        if let Some(title) = &group.title {
            titles.push(pattern(title, has_table));
        } else if is_function(group) {
            // Whoever calls it may do that inside further groups, or not at all.
            titles.push(WILDCARD.into());
            running.leeway = Leeway::Absence;
        }
    }
    titles.reverse();
    Running { titles, ..running }
}

/// Whether a group without a title is neither a condition nor a loop.
fn is_function(group: &Group) -> bool {
    let others = group
        .marks
        .iter()
        .filter(|mark| mark.kind == MarkKind::Other);
    let mut heads = others.filter_map(|mark| mark.code.children().first());
    heads.any(|head| {
        let is_for_each = head
            .chain()
            .last()
            .is_some_and(|last| last.label == "forEach");
        head.form != Form::Loop && !is_for_each
    })
}

/// Returns a title with a wildcard for each part that is computed, or spelt with an escape.
fn pattern(title: &Node, has_table: bool) -> String {
    static ESCAPE: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
        Regex::new(
            r"\\\\|\\u\{[0-9a-fA-F]*\}|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|\\(?s:.)|[\x00-\x1f]",
        )
    });
    static PLACEHOLDER: LazyLock<Result<Regex, regex::Error>> =
        LazyLock::new(|| Regex::new(r"%[a-zA-Z#$%]|\$[#.0-9A-Z_a-z]+"));
    let wildcard = WILDCARD.to_string();
    let replaced = |text: &str, parts: &Result<Regex, regex::Error>| match parts {
        Ok(parts) => parts.replace_all(text, &wildcard).into_owned(),
        Err(_) => wildcard.clone(),
    };
    let of_children = || {
        title
            .children()
            .iter()
            .map(|part| pattern(part, has_table))
            .collect()
    };
    match title.kind {
        "fragment" if has_table => replaced(&replaced(title.text(), &ESCAPE), &PLACEHOLDER),
        "fragment" => replaced(title.text(), &ESCAPE),
        "+" => String::new(),
        "binary_expression" if title.child_of_kind("+").is_some() => of_children(),
        _ if title.form == Form::Text => of_children(),
        _ => wildcard,
    }
}
