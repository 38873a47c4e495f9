//! What keeps the meaning of a suite is never a change, and what alters any test always is.

use fastrand::Rng;

use super::generator::{DIALECTS, Dialect, Test};
use crate::testing::in_memory::Trees;
use crate::testing::{Change, Subject};

fn compare(
    dialect: &Dialect,
    old: &[Test],
    new: &[Test],
    random: &mut Rng,
) -> (Vec<Change>, String) {
    let mut trees = Trees::default();
    (trees.old, trees.new) = (dialect.print(old, random), dialect.print(new, random));
    let texts = trees.old.values().chain(trees.new.values()).cloned();
    let shown = Vec::from_iter(texts).join("----\n");
    (trees.compare().listed, shown)
}

#[test]
fn layout_comments_order_names_and_moves_are_no_change() {
    for dialect in DIALECTS {
        for seed in 0..30 {
            let random = &mut Rng::with_seed(seed);
            let old = dialect.suite(random);
            let mut new = old.clone();
            random.shuffle(&mut new);
            for test in &mut new {
                test.file = random.usize(..3);
                test.number += 10 * random.usize(..2);
            }
            let (changes, shown) = compare(dialect, &old, &new, random);
            assert!(changes.is_empty(), "seed {seed}: {changes:?}\n{shown}");
        }
    }
}

#[test]
fn changing_or_deleting_any_token_of_a_test_is_a_change() {
    for dialect in DIALECTS {
        let mut edits_that_parse = 0;
        for seed in 0..2 {
            let random = &mut Rng::with_seed(seed);
            let old = dialect.suite(random);
            for (test, line, token) in meaningful_tokens(&old) {
                for replacement in ["", another(&old[test].lines[line][token])] {
                    let mut new = old.clone();
                    new[test].lines[line][token] = replacement.into();
                    let (changes, shown) = compare(dialect, &old, &new, random);
                    let is_of_test = |change: &Change| change.subject == Subject::Test;
                    assert!(
                        changes.iter().any(is_of_test),
                        "seed {seed}, test {test}\n{shown}"
                    );
                    edits_that_parse +=
                        usize::from(changes.iter().all(|change| change.cause.is_none()));
                }
            }
        }
        assert!(
            edits_that_parse > 100,
            "{}: {edits_that_parse}",
            dialect.path
        );
    }
}

fn meaningful_tokens(tests: &[Test]) -> Vec<(usize, usize, usize)> {
    let mut places = Vec::new();
    for (test, Test { lines, .. }) in tests.iter().enumerate() {
        for (line, tokens) in lines.iter().enumerate() {
            let is_meaningful =
                |token: &usize| !["~", ",?", ";", "<", ">"].contains(&tokens[*token].as_str());
            places.extend(
                (0..tokens.len())
                    .filter(is_meaningful)
                    .map(|token| (test, line, token)),
            );
        }
    }
    places
}

/// Returns another token of the same kind, so that the test still parses if it can.
fn another(token: &str) -> &'static str {
    match token {
        "==" | "===" | ">=" => "!=",
        "!=" => "==",
        "and" => "or",
        "||" => "&&",
        "-" => "+",
        "*" => "/",
        "&" | "!" => "-",
        "/bad/" => "/./",
        _ if token.starts_with('\'') => "'other'",
        _ if token.starts_with(|first: char| first.is_ascii_digit()) => "7",
        _ => "other",
    }
}
