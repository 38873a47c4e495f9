//! Regular expressions as automata that are built only as far as they are run.

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::formula::{Formula, Node};
use super::{Doubt, Solver};

const NFA_BYTES: usize = 8 << 20;
const CACHE_BYTES: usize = 32 << 20;

pub const AUTOMATON_TOO_LARGE: &str = "the pattern's automaton is too large";

/// Characters that an expression treats alike, as inclusive ranges.
pub type Set = Vec<(char, char)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatchState {
    /// Whatever follows, the text has a match.
    Matched,
    /// Whatever follows, it has none.
    Dead,
    /// `\b` met a character outside ASCII, on which validators disagree.
    Unsure,
    Live(LazyStateID),
}

pub struct Automaton {
    dfa: DFA,
    cache: Cache,
    pub sets: Vec<Set>,
}

impl Automaton {
    fn new(expression: &str) -> Option<Self> {
        let hir = regex_syntax::parse(expression).ok()?;
        let config = thompson::Config::new()
            .nfa_size_limit(Some(NFA_BYTES))
            .which_captures(thompson::WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(&hir).ok()?;
        // Clearing the cache would void the states that a search holds, so a full one is an error.
        let config = DFA::config()
            .cache_capacity(CACHE_BYTES)
            .minimum_cache_clear_count(Some(0))
            .unicode_word_boundary(true);
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let mut sets = Vec::new();
        collect_sets(&hir, &mut sets);
        sets.sort_unstable();
        sets.dedup();
        Some(Self { cache: dfa.create_cache(), dfa, sets })
    }

    pub fn start(&mut self) -> Option<MatchState> {
        self.dfa.start_state(&mut self.cache, &start::Config::new()).ok().map(classify)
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
            MatchState::Live(id) => Some(self.dfa.next_eoi_state(&mut self.cache, id).ok()?.is_match()),
            MatchState::Unsure => None,
            _ => Some(state == MatchState::Matched),
        }
    }

    pub fn memory(&self) -> usize {
        self.cache.memory_usage()
    }
}

fn classify(id: LazyStateID) -> MatchState {
    match id {
        _ if id.is_match() => MatchState::Matched,
        _ if id.is_dead() => MatchState::Dead,
        _ if id.is_quit() => MatchState::Unsure,
        _ => MatchState::Live(id),
    }
}

fn collect_sets(hir: &Hir, sets: &mut Vec<Set>) {
    match hir.kind() {
        HirKind::Literal(literal) => {
            sets.extend(String::from_utf8_lossy(&literal.0).chars().map(|own| vec![(own, own)]))
        }
        HirKind::Class(Class::Unicode(class)) => {
            sets.push(class.iter().map(|own| (own.start(), own.end())).collect())
        }
        HirKind::Class(Class::Bytes(class)) => {
            sets.push(class.iter().map(|own| (own.start().into(), own.end().into())).collect())
        }
        HirKind::Look(look)
            if !matches!(look, regex_syntax::hir::Look::Start | regex_syntax::hir::Look::End) =>
        {
            let word = vec![('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
            sets.extend([word, vec![('\n', '\n')], vec![('\r', '\r')], vec![('\0', '\x7f')]]);
        }
        kind => kind.subs().iter().for_each(|sub| collect_sets(sub, sets)),
    }
}

/// One character for each group that none of the sets tells apart, the most readable first.
pub fn alphabet(sets: &[&Set]) -> Vec<char> {
    let ends = sets
        .iter()
        .copied()
        .flatten()
        .flat_map(|&(first, last)| [first, (last..=char::MAX).nth(1).unwrap_or(last)]);
    let mut starts: Vec<char> = "\0 !-01Aa\x7f¡é".chars().chain(ends).collect();
    starts.sort_unstable();
    starts.dedup();
    let (mut groups, mut count) = (vec![0; starts.len()], 0);
    for set in sets {
        let mut split = std::collections::HashMap::new();
        for (first, last) in *set {
            let inside = starts.partition_point(|own| own < first)..starts.partition_point(|own| own <= last);
            for group in &mut groups[inside] {
                *group = *split.entry(*group).or_insert_with(|| {
                    count += 1;
                    count
                });
            }
        }
    }
    // `1` before `0`, since some validators refuse the year 0000.
    let rank = |own: char| {
        let classes = [
            own.is_ascii_lowercase(),
            own != '0' && own.is_ascii_digit(),
            own.is_ascii_alphanumeric(),
            own == '-',
        ];
        let rest = [own.is_ascii_graphic(), own == ' ', own.is_alphabetic(), !own.is_control()];
        (classes.iter().chain(&rest).take_while(|within| !**within).count(), own)
    };
    let mut ranked: Vec<_> = starts.into_iter().zip(groups).collect();
    ranked.sort_unstable_by_key(|(own, _)| rank(*own));
    let mut seen = std::collections::HashSet::new();
    ranked.into_iter().filter_map(|(own, group)| seen.insert(group).then_some(own)).collect()
}

impl Solver {
    /// Takes out the automaton of a `Matches` atom. It is put back unless it has exploded.
    pub(super) fn automaton(&mut self, atom: Formula) -> Result<Automaton, Doubt> {
        if let Some(known) = self.automata.remove(&atom) {
            return Ok(known);
        }
        self.spend(1)?;
        let built = match &*self.formulas.node(atom) {
            Node::Matches(expression) => Automaton::new(expression),
            _ => None,
        };
        self.spend(
            built.as_ref().map_or(NFA_BYTES, |own| own.dfa.get_nfa().memory_usage() + own.memory()) / 8,
        )?;
        built.ok_or_else(|| self.doubt(AUTOMATON_TOO_LARGE, atom))
    }

    pub(super) fn matches(&mut self, atom: Formula, text: &str) -> Result<bool, Doubt> {
        let mut automaton = self.automaton(atom)?;
        let before = automaton.memory();
        let end = automaton
            .start()
            .and_then(|start| text.chars().try_fold(start, |state, own| automaton.step(state, own)));
        let accepts = end.and_then(|end| automaton.accepts(end));
        self.spend((text.len() + automaton.memory().saturating_sub(before)) / 4)?;
        let accepts =
            accepts.ok_or_else(|| self.doubt("the pattern cannot be decided for a string", atom))?;
        self.automata.insert(atom, automaton);
        Ok(accepts)
    }
}
