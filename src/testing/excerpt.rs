//! Picks the lines that differ between two versions of a text.

use std::time::Instant;

use similar::{Algorithm, DiffTag};

use super::change::DiffLine;
use super::limits::MAX_DIFF_TIME;

/// A line, and what of it carries meaning.
pub struct Line<'a> {
    pub text: &'a str,
    pub meaning: String,
}

/// Compares two texts in which every character counts.
pub fn of_texts(old: &str, new: &str) -> Vec<DiffLine> {
    let lines = |text| {
        Vec::from_iter(str::lines(text).map(|text| Line {
            text,
            meaning: format!("{text}\n"),
        }))
    };
    of_lines(&lines(old), &lines(new))
}

/// Lines that were only wrapped in another way are left out.
pub fn of_lines(old: &[Line<'_>], new: &[Line<'_>]) -> Vec<DiffLine> {
    fn meanings<'a>(lines: &'a [Line<'_>]) -> Vec<&'a str> {
        lines.iter().map(|line| line.meaning.as_str()).collect()
    }
    let (old_meanings, new_meanings) = (meanings(old), meanings(new));
    let deadline = Some(Instant::now() + MAX_DIFF_TIME);
    let hunks = similar::capture_diff_slices_deadline(
        Algorithm::Patience,
        &old_meanings,
        &new_meanings,
        deadline,
    );
    let mut shown = Vec::new();
    for (tag, before, after) in hunks.iter().map(|hunk| hunk.as_tag_tuple()) {
        let is_rewrapped =
            old_meanings[before.clone()].concat() == new_meanings[after.clone()].concat();
        if tag != DiffTag::Equal && !is_rewrapped {
            shown.extend(
                old[before]
                    .iter()
                    .map(|line| DiffLine::Removed(line.text.into())),
            );
            shown.extend(
                new[after]
                    .iter()
                    .map(|line| DiffLine::Added(line.text.into())),
            );
        }
    }
    unindented(shown)
}

fn unindented(mut lines: Vec<DiffLine>) -> Vec<DiffLine> {
    let indentation = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
    let filled = lines
        .iter()
        .map(DiffLine::text)
        .filter(|text| !text.trim().is_empty());
    let shared = filled.map(indentation).min().unwrap_or(0);
    for DiffLine::Removed(text) | DiffLine::Added(text) in &mut lines {
        text.drain(..shared.min(indentation(text)));
    }
    lines
}
