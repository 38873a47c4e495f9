//! Picks the lines that differ between two versions of a text.

use std::cell::Cell;
use std::time::Instant;

use similar::{Algorithm, DiffTag};

use super::change::DiffLine;
use super::limits::{MAX_DIFF_TIME, MAX_SHOWN_BYTES};

/// A line, and what of it carries meaning.
pub struct Line<'a> {
    pub text: &'a str,
    pub meaning: String,
}

/// Compares whole files, until so much has been compared that nobody would read more.
pub struct Excerpts(Cell<usize>);

impl Excerpts {
    pub fn new() -> Self {
        Self(MAX_SHOWN_BYTES.into())
    }

    pub fn of(&self, old: &str, new: &str) -> Vec<DiffLine> {
        let room = self
            .0
            .replace(self.0.get().saturating_sub(old.len() + new.len()));
        if room == 0 {
            Vec::new()
        } else {
            of_texts(old, new)
        }
    }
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
        if tag != DiffTag::Equal {
            let [removed, added] = without_rewrapped_ends(&old[before], &new[after]);
            shown.extend(removed.into_iter().map(DiffLine::Removed));
            shown.extend(added.into_iter().map(DiffLine::Added));
        }
    }
    unindented(shown)
}

/// Leaves out the first and the last lines of a hunk, as far as they say the same on both sides.
fn without_rewrapped_ends(old: &[Line<'_>], new: &[Line<'_>]) -> [Vec<String>; 2] {
    let [before, after] =
        [old, new].map(|lines| String::from_iter(lines.iter().map(|line| line.meaning.as_str())));
    if before == after {
        return Default::default();
    }
    let [old_ends, new_ends] = [old, new].map(|lines| {
        let lengths = lines.iter().map(|line| line.meaning.len());
        Vec::from_iter(lengths.scan(0, |end, length| {
            *end += length;
            Some(*end)
        }))
    });
    let same_start = before
        .bytes()
        .zip(after.bytes())
        .take_while(|(one, other)| one == other)
        .count();
    let is_shared_end = |end: &&usize| **end <= same_start && new_ends.binary_search(end).is_ok();
    let head = old_ends.iter().rfind(is_shared_end).copied().unwrap_or(0);

    let backwards = before[head..]
        .bytes()
        .rev()
        .zip(after[head..].bytes().rev());
    let same_end = backwards.take_while(|(one, other)| one == other).count();
    let is_shared_tail =
        |tail: &usize| *tail <= same_end && new_ends.binary_search(&(after.len() - tail)).is_ok();
    let tail = old_ends
        .iter()
        .map(|end| before.len() - end)
        .find(is_shared_tail)
        .unwrap_or(0);

    [(old, old_ends, before.len()), (new, new_ends, after.len())].map(|(lines, ends, length)| {
        let is_kept = |end: usize| (head == 0 || end > head) && end <= length - tail;
        let kept = lines.iter().zip(ends).filter(|(_, end)| is_kept(*end));
        kept.map(|(line, _)| line.text.to_owned()).collect()
    })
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
