//! One edit of a file for a reviewer, with the lines that differ.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::text;

/// Finding the words that differ is quadratic. Edits that take longer are not found to be alike.
const MAX_COMPARING_TIME: Duration = Duration::from_millis(20);

/// Nothing in it is escaped.
pub struct Edit {
    pub file: String,
    pub line: Option<usize>,
    pub name: Option<String>,
    /// What happened, in words that follow the name.
    pub predicate: String,
    pub code: String,
    pub lines: Vec<(Sign, String)>,
    /// How many further lines differ.
    pub omitted_lines: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Removed,
    Added,
    /// The line counts those that are not shown.
    Omitted,
}

/// How much of an edit is shown.
#[derive(Clone, Copy)]
pub struct Extent {
    pub lines: usize,
    pub columns: usize,
}

/// Each run of words that an edit replaced, with what it put there.
pub(super) type Replacements = BTreeSet<(String, String)>;

impl Edit {
    /// Returns the lines that fit, escaped, with their signs. What was removed says more than
    /// what was only added, so it is kept first.
    pub fn shown_lines(&self, extent: Extent) -> Vec<(Sign, String)> {
        let hunks = Vec::from_iter(
            self.lines
                .chunk_by(|one, next| !(one.0 == Sign::Added && next.0 == Sign::Removed)),
        );
        let mut shown = Vec::new();
        let mut room = extent.lines;
        let replaced = hunks
            .iter()
            .filter(|hunk| hunk[0].0 == Sign::Removed)
            .map(|hunk| hunk.len())
            .sum::<usize>();
        for hunk in hunks {
            let (removed, added) =
                hunk.split_at(hunk.partition_point(|(sign, _)| *sign == Sign::Removed));
            let usable = if removed.is_empty() {
                room.saturating_sub(replaced)
            } else {
                room
            };
            // A long removal must leave room for what took its place.
            let of_removed = removed.len().min(usable - added.len().min(usable / 2));
            let of_added = added.len().min(usable - of_removed);
            room -= of_removed + of_added;
            for (lines, others, count) in [(removed, added, of_removed), (added, removed, of_added)]
            {
                let counterpart = |index: usize| others.get(index).map_or("", |(_, line)| line);
                let lines = lines.iter().take(count).enumerate();
                shown.extend(lines.map(|(index, (sign, line))| {
                    (
                        *sign,
                        formatted(*sign, line, counterpart(index), extent.columns),
                    )
                }));
            }
        }
        let omitted = self.omitted_lines + self.lines.len() - shown.len();
        if omitted > 0 {
            shown.push((
                Sign::Omitted,
                format!("and {}", text::count(omitted, "more line")),
            ));
        }
        shown
    }

    pub(super) fn replacements(&self) -> Replacements {
        let words = |wanted: Sign| {
            let lines = self.lines.iter().filter(|(sign, _)| *sign == wanted);
            Vec::from_iter(lines.flat_map(|(_, line)| words_of(line)))
        };
        let (old, new) = (words(Sign::Removed), words(Sign::Added));
        let deadline = Some(Instant::now() + MAX_COMPARING_TIME);
        let hunks = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
        let hunks = hunks
            .iter()
            .map(|hunk| hunk.as_tag_tuple())
            .filter(|(tag, ..)| *tag != DiffTag::Equal);
        let replacements = Replacements::from_iter(
            hunks.map(|(_, from, to)| (old[from].join(" "), new[to].join(" "))),
        );
        if !replacements.is_empty() {
            return replacements;
        }
        // Only white space differs, so it is like no edit but one of the same lines.
        self.lines
            .iter()
            .map(|(_, line)| (line.clone(), String::new()))
            .collect()
    }
}

/// A long line starts shortly before the place where it differs from its counterpart.
fn formatted(sign: Sign, line: &str, counterpart: &str, columns: usize) -> String {
    let shared = line
        .chars()
        .zip(counterpart.chars())
        .take_while(|(one, other)| one == other)
        .count();
    let is_long = line.chars().count().max(counterpart.chars().count()) > columns;
    let skipped = if is_long {
        shared.saturating_sub(columns / 2)
    } else {
        0
    };
    let rest = String::from_iter(line.chars().skip(skipped).take(columns.saturating_add(1)));
    let sign = if sign == Sign::Removed { '-' } else { '+' };
    let cut = if skipped > 0 { "…" } else { "" };
    let line = format!(
        "{sign} {cut}{}",
        text::clip(&rest.replace('\t', "    "), columns)
    );
    line.trim_end().into()
}

/// Splits a line into names, numbers and single signs.
fn words_of(line: &str) -> impl Iterator<Item = &str> {
    let is_sign = |character: char| !character.is_alphanumeric() && character != '_';
    let pieces = line.split_inclusive(is_sign).flat_map(move |piece| {
        let (word, sign) = piece.split_at(piece.trim_end_matches(is_sign).len());
        [word, sign]
    });
    pieces.filter(|piece| !piece.trim().is_empty())
}
