//! Reads one line of TAP.

use crate::testing::results::model::{Collector, Flaw, Outcome};

/// A line that starts with `ok` or `not ok`.
pub struct Point {
    pub number: Option<u32>,
    pub name: Box<str>,
    pub outcome: Outcome,
    /// Other text came before it on its line.
    pub is_buried: bool,
    pub is_group: bool,
    pub subtests: Box<[Point]>,
}

impl Point {
    /// `rest` is what follows the `ok`, such as `3 - adds # SKIP no time`.
    pub fn new(is_ok: bool, rest: &str, results: &mut Collector) -> Result<Self, Flaw> {
        let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
        let number = first.parse().ok();
        let described = if number.is_some() { after } else { rest };
        let (name, directive) =
            split_at_directive(described.strip_prefix("- ").unwrap_or(described));
        Ok(Self {
            number,
            name: results.name(name.trim())?,
            outcome: match (directive, is_ok) {
                (Some(Directive::Todo), _) | (Some(Directive::Skip), true) => Outcome::Skipped,
                (None, true) => Outcome::Passed,
                (_, false) => Outcome::Failed,
            },
            is_buried: false,
            is_group: false,
            subtests: Box::default(),
        })
    }
}

enum Directive {
    Skip,
    Todo,
}

/// Returns the description without its escapes, and the directive after it.
fn split_at_directive(text: &str) -> (String, Option<Directive>) {
    let mut name = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        let is_next = |word: &str| {
            let start = rest.trim_start().get(..word.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        match character {
            '\\' if rest.starts_with(['\\', '#']) => name.extend(characters.next()),
            '#' if !name.is_empty() && !name.ends_with(' ') => name.push(character),
            '#' if is_next("skip") => return (name, Some(Directive::Skip)),
            '#' if is_next("todo") => return (name, Some(Directive::Todo)),
            // It differs from run to run.
            '#' if is_next("time=") => break,
            _ => name.push(character),
        }
    }
    (name, None)
}

/// Returns whether a line starts with `ok` or with `not ok`, and what follows.
pub fn verdict_in(text: &str) -> Option<(bool, &str)> {
    let after_not = text.strip_prefix("not ");
    match after_not.unwrap_or(text).strip_prefix("ok")? {
        "" => Some((after_not.is_none(), "")),
        rest => Some((after_not.is_none(), rest.strip_prefix(' ')?)),
    }
}

/// Finds a point after what a test printed without a line end.
pub fn buried_verdict_in(line: &str) -> Option<(bool, &str)> {
    let is_number = |rest: &str| rest.starts_with(|first: char| first.is_ascii_digit());
    let mut places = line
        .match_indices("ok ")
        .filter(|_| !line.starts_with(['#', ' ']));
    let (start, word) = places.find(|(start, word)| is_number(&line[start + word.len()..]))?;
    Some((
        !line[..start].ends_with("not "),
        &line[start + word.len()..],
    ))
}

pub fn plan_in(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("1..")?;
    let count = rest.split_once('#').map_or(rest, |(count, _)| count);
    count.trim_end().parse().ok()
}
