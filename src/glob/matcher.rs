//! The one matcher behind git's ignore rules, a task's patterns, and the patterns that a caller
//! excludes or selects files with.
//!
//! Trying every rule on every path would cost the product of their numbers. So each rule is filed
//! under a piece of its plain text, and is tried only on the paths that contain that piece.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashMap;

use super::Rule;

/// So few rules are quicker to try than to file.
const MAX_UNFILED_RULES: usize = 8;

/// Longer pieces would tell few more rules apart, and each of their bytes takes memory.
const MAX_PIECE_BYTES: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Matcher {
    rules: Vec<Rule>,
    /// The numbers of the rules that are tried on every path.
    unfiled: Vec<usize>,
    pieces: Option<AhoCorasick>,
    /// The numbers of the rules that are filed under each of the pieces.
    filed: Vec<Vec<usize>>,
}

impl Matcher {
    pub fn new(rules: Vec<Rule>) -> Self {
        let mut matcher = Self {
            unfiled: Vec::from_iter(0..rules.len()),
            rules,
            ..Self::default()
        };
        if matcher.rules.len() > MAX_UNFILED_RULES {
            matcher.file_rules();
        }
        matcher
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The rules that may match a path or a directory above it, each with its number. They come in
    /// no order, and may repeat.
    pub fn candidates(&self, path: &[u8]) -> impl Iterator<Item = (usize, &Rule)> {
        let found = self
            .pieces
            .iter()
            .flat_map(move |pieces| pieces.find_overlapping_iter(path));
        let filed = found.flat_map(|piece| &self.filed[piece.pattern().as_usize()]);
        filed
            .chain(&self.unfiled)
            .map(|number| (*number, &self.rules[*number]))
    }

    /// The last rule that matches the path itself decides: true, or false if it is a negation. There
    /// is no verdict if none matches.
    pub fn verdict(&self, path: &[u8], is_directory: bool) -> Option<bool> {
        let mut last = None;
        for (number, rule) in self.candidates(path) {
            if Some(number) > last && rule.matches(path, is_directory) {
                last = Some(number);
            }
        }
        last.map(|number| !self.rules[number].is_negation())
    }

    /// Whether a rule matches an entry, or a directory above it. Negations are not told apart.
    pub fn covers(&self, path: &[u8]) -> bool {
        self.candidates(path).any(|(_, rule)| rule.covers(path))
    }

    /// Files each rule under the piece that it shares with the fewest others.
    fn file_rules(&mut self) {
        let mut counts = HashMap::<Box<[u8]>, usize>::default();
        for piece in self.rules.iter().flat_map(pieces_of) {
            *counts.entry(piece).or_default() += 1;
        }
        let mut unfiled = Vec::new();
        let mut filed = HashMap::<Box<[u8]>, Vec<usize>>::default();
        for (number, rule) in self.rules.iter().enumerate() {
            let rank = |piece: &[u8]| (counts[piece], std::cmp::Reverse(piece.len()));
            match pieces_of(rule).into_iter().min_by_key(|piece| rank(piece)) {
                Some(piece) => filed.entry(piece).or_default().push(number),
                None => unfiled.push(number),
            }
        }
        drop(counts);
        let (pieces, filed): (Vec<_>, Vec<_>) = filed.into_iter().unzip();
        // Some rules ignore case, and the others are only tried in vain.
        let pieces = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .ascii_case_insensitive(true)
            .build(pieces);
        // This fails only for far more rules than any caller allows. They would all stay unfiled.
        if let Ok(pieces) = pieces {
            (self.pieces, self.filed, self.unfiled) = (Some(pieces), filed, unfiled);
        }
    }
}

fn pieces_of(rule: &Rule) -> Vec<Box<[u8]>> {
    let literals = rule.literals();
    let pieces = literals
        .iter()
        .flat_map(|literal| literal.chunks(MAX_PIECE_BYTES));
    pieces.map(Box::from).collect()
}
