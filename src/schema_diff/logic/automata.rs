//! Turns regular expressions into automata, whose states are built only when they are reached.
//! A method returns None if the automaton has run out of memory.

use std::collections::{HashMap, HashSet};

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::limits::{MAX_CACHE_BYTES, MAX_NFA_BYTES};

/// An interval always starts at each of these, so that most groups have a readable character.
const FIXED_STARTS: [char; 11] = ['\0', ' ', '!', '-', '0', '1', 'A', 'a', '\x7f', '¡', 'é'];

pub const AUTOMATON_TOO_LARGE: &str = "the pattern's automaton is too large";

/// Characters that an expression treats alike, as inclusive ranges.
pub type CharacterSet = Vec<(char, char)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatchState {
    /// Whatever follows, the text has a match.
    Matched,
    /// Whatever follows, it has none.
    Dead,
    Live(LazyStateID),
}

pub struct Automaton {
    dfa: DFA,
    cache: Cache,
    pub sets: Vec<CharacterSet>,
}

impl Automaton {
    pub fn new(expression: &str) -> Option<Self> {
        let hir = regex_syntax::parse(expression).ok()?;
        let config = thompson::Config::new()
            .nfa_size_limit(Some(MAX_NFA_BYTES))
            .which_captures(thompson::WhichCaptures::None);
        let nfa = thompson::Compiler::new()
            .configure(config)
            .build_from_hir(&hir)
            .ok()?;
        // Clearing the cache would void the states that a search holds, so a full one is an error.
        let config = DFA::config()
            .cache_capacity(MAX_CACHE_BYTES)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let mut sets = Vec::new();
        collect_sets(&hir, &mut sets);
        sets.sort_unstable();
        sets.dedup();
        Some(Self {
            cache: dfa.create_cache(),
            dfa,
            sets,
        })
    }

    pub fn start(&mut self) -> Option<MatchState> {
        self.dfa
            .start_state(&mut self.cache, &start::Config::new())
            .ok()
            .map(classify)
    }

    pub fn step(&mut self, mut state: MatchState, character: char) -> Option<MatchState> {
        for byte in character.encode_utf8(&mut [0; 4]).bytes() {
            if let MatchState::Live(id) = state {
                state = classify(self.dfa.next_state(&mut self.cache, id, byte).ok()?);
            }
        }
        Some(state)
    }

    /// Whether a text that ends in this state has a match.
    pub fn accepts(&mut self, state: MatchState) -> Option<bool> {
        match state {
            MatchState::Live(id) => Some(
                self.dfa
                    .next_eoi_state(&mut self.cache, id)
                    .ok()?
                    .is_match(),
            ),
            _ => Some(state == MatchState::Matched),
        }
    }

    pub fn is_match(&mut self, text: &str) -> Option<bool> {
        let mut state = self.start()?;
        for character in text.chars() {
            state = self.step(state, character)?;
        }
        self.accepts(state)
    }

    pub fn nfa_memory(&self) -> usize {
        self.dfa.get_nfa().memory_usage()
    }

    /// The memory of the states that have been built so far.
    pub fn cache_memory(&self) -> usize {
        self.cache.memory_usage()
    }
}

fn classify(id: LazyStateID) -> MatchState {
    match id {
        _ if id.is_match() => MatchState::Matched,
        _ if id.is_dead() => MatchState::Dead,
        _ => MatchState::Live(id),
    }
}

fn collect_sets(hir: &Hir, sets: &mut Vec<CharacterSet>) {
    match hir.kind() {
        HirKind::Literal(literal) => sets.extend(
            String::from_utf8_lossy(&literal.0)
                .chars()
                .map(|character| vec![(character, character)]),
        ),
        HirKind::Class(Class::Unicode(class)) => sets.push(
            class
                .iter()
                .map(|range| (range.start(), range.end()))
                .collect(),
        ),
        HirKind::Class(Class::Bytes(class)) => sets.push(
            class
                .iter()
                .map(|range| (range.start().into(), range.end().into()))
                .collect(),
        ),
        HirKind::Look(look)
            if !matches!(
                look,
                regex_syntax::hir::Look::Start | regex_syntax::hir::Look::End
            ) =>
        {
            // `\b` and the line anchors tell these characters apart.
            let word = vec![('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
            sets.extend([word, vec![('\n', '\n')], vec![('\r', '\r')]]);
        }
        kind => {
            for sub in kind.subs() {
                collect_sets(sub, sets);
            }
        }
    }
}

/// Divides all characters into groups that none of the sets tells apart, and returns one character
/// from each. The most readable come first.
pub fn alphabet(sets: &[&CharacterSet]) -> Vec<char> {
    // Cut the characters into intervals at each end of a range.
    let mut starts = Vec::from(FIXED_STARTS);
    for &(first, last) in sets.iter().copied().flatten() {
        // This skips the surrogates, which are not characters.
        let after_last = (last..=char::MAX).nth(1).unwrap_or(last);
        starts.extend([first, after_last]);
    }
    starts.sort_unstable();
    starts.dedup();

    // All intervals start in group 0. Each set moves those that it contains into new groups.
    let mut groups = vec![0; starts.len()];
    let mut last_group = 0;
    for set in sets {
        let mut new_group_for = HashMap::new();
        for (first, last) in *set {
            let inside = starts.partition_point(|start| start < first)
                ..starts.partition_point(|start| start <= last);
            for group in &mut groups[inside] {
                *group = *new_group_for.entry(*group).or_insert_with(|| {
                    last_group += 1;
                    last_group
                });
            }
        }
    }

    let mut ranked: Vec<_> = starts.into_iter().zip(groups).collect();
    ranked.sort_unstable_by_key(|&(character, _)| (unreadability(character), character));
    let mut alphabet = Vec::new();
    let mut seen_groups = HashSet::new();
    for (character, group) in ranked {
        if seen_groups.insert(group) {
            alphabet.push(character);
        }
    }
    alphabet
}

fn unreadability(character: char) -> u8 {
    match character {
        'a'..='z' => 0,
        // These come before `0`, since some validators refuse the year 0000.
        '1'..='9' => 1,
        '0' | 'A'..='Z' => 2,
        '-' => 3,
        '!'..='~' => 4,
        ' ' => 5,
        _ if character.is_alphabetic() => 6,
        _ if !character.is_control() => 7,
        _ => 8,
    }
}
