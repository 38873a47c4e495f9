//! Runs several automata and a list of excluded words at the same time, as one automaton.

use std::rc::Rc;

use foldhash::{HashMap, HashMapExt};

use super::automata::{self, AUTOMATON_TOO_LARGE, Automaton, MatchState};
use super::formula::Formula;
use super::limits::MAX_STEPS_OF_SEARCH;
use super::{Doubt, Solver};

/// A state of the product.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Joint {
    /// The state of each automaton.
    states: Vec<MatchState>,
    /// The node in the trie of excluded words, or None once the text has left the trie.
    trie_node: Option<usize>,
}

/// States are numbered from 0, the start.
pub struct Product<'a> {
    pub solver: &'a mut Solver,
    /// Each with its atom, negated if it must not match.
    automata: Vec<(Formula, Automaton)>,
    trie: HashMap<(usize, char), usize>,
    /// Whether an excluded word ends at each node of the trie.
    excluded: Vec<bool>,
    pub alphabet: Vec<char>,
    joints: Vec<Joint>,
    numbers: HashMap<Joint, usize>,
    successors: HashMap<usize, Rc<[(usize, char)]>>,
    spent: usize,
    /// Set once a state was passed over because an automaton could not judge it.
    pub unsure: Option<Doubt>,
}

impl<'a> Product<'a> {
    pub fn new(solver: &'a mut Solver, atoms: &[Formula], words: &[&str]) -> Result<Self, Doubt> {
        let mut automata = Vec::new();
        let mut start = Vec::new();
        for &atom in atoms {
            let mut automaton = solver.automaton(atom.positive())?;
            start.push(
                automaton
                    .start()
                    .ok_or_else(|| solver.doubt(AUTOMATON_TOO_LARGE, atom))?,
            );
            automata.push((atom, automaton));
        }
        let mut trie = HashMap::new();
        let mut excluded = vec![false];
        for word in words {
            solver.spend(4 * word.len())?;
            let mut node = 0;
            for character in word.chars() {
                let new_node = excluded.len();
                node = *trie.entry((node, character)).or_insert(new_node);
                if node == new_node {
                    excluded.push(false);
                }
            }
            excluded[node] = true;
        }
        let letters: std::collections::BTreeSet<_> = trie
            .keys()
            .map(|&(_, letter)| vec![(letter, letter)])
            .collect();
        let sets: Vec<_> = automata
            .iter()
            .flat_map(|(_, automaton)| &automaton.sets)
            .chain(&letters)
            .collect();
        let ranges: usize = sets.iter().map(|set| set.len()).sum();
        solver.spend(ranges * (8 + sets.len() / 16))?;
        let alphabet = automata::alphabet(&sets);
        let start = Joint {
            states: start,
            trie_node: Some(0),
        };
        let joints = vec![start.clone()];
        let numbers = HashMap::from_iter([(start, 0)]);
        Ok(Self {
            solver,
            automata,
            trie,
            excluded,
            alphabet,
            joints,
            numbers,
            successors: HashMap::new(),
            spent: 0,
            unsure: None,
        })
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Doubt> {
        self.spent += steps;
        if self.solver.spend(steps).is_err() || self.spent > MAX_STEPS_OF_SEARCH {
            return Err(self.exploded());
        }
        Ok(())
    }

    /// Drops all the automata, and returns a doubt about the largest.
    fn exploded(&mut self) -> Doubt {
        let largest = self
            .automata
            .drain(..)
            .max_by_key(|(_, automaton)| automaton.cache_memory());
        match largest {
            Some((atom, _)) => self.solver.doubt(AUTOMATON_TOO_LARGE, atom),
            None => Doubt::spent(),
        }
    }

    /// Returns the states that one more character leads to, each with such a character. Dead ends
    /// are left out.
    pub fn successors(&mut self, state: usize) -> Result<Rc<[(usize, char)]>, Doubt> {
        if let Some(known) = self.successors.get(&state) {
            return Ok(Rc::clone(known));
        }
        let memory_before = self.memory();
        let Joint { states, trie_node } = self.joints[state].clone();
        let mut found = Vec::new();
        let mut joint = Joint::default();
        'characters: for index in 0..self.alphabet.len() {
            let character = self.alphabet[index];
            joint.states.clear();
            for ((atom, automaton), state) in self.automata.iter_mut().zip(&states) {
                match automaton.step(*state, character) {
                    None => return Err(self.exploded()),
                    Some(MatchState::Dead) if atom.is_positive() => continue 'characters,
                    Some(MatchState::Matched) if !atom.is_positive() => continue 'characters,
                    Some(next) => joint.states.push(next),
                }
            }
            joint.trie_node = trie_node.and_then(|node| self.trie.get(&(node, character)).copied());
            let number = self
                .numbers
                .get(&joint)
                .copied()
                .unwrap_or(self.joints.len());
            if number == self.joints.len() {
                self.numbers.insert(joint.clone(), number);
                self.joints.push(joint.clone());
            }
            if found.iter().all(|(known, _)| *known != number) {
                found.push((number, character));
            }
        }
        // A new state of an automaton costs about its size for each character tried on it.
        let grown = self.memory().saturating_sub(memory_before);
        self.spend(
            16 + self.alphabet.len() * (2 + states.len() + found.len() / 16 + grown / 64)
                + grown / 8,
        )?;
        let found = Rc::from(found);
        self.successors.insert(state, Rc::clone(&found));
        Ok(found)
    }

    fn memory(&self) -> usize {
        self.automata
            .iter()
            .map(|(_, automaton)| automaton.cache_memory())
            .sum()
    }

    /// Whether a text that ends in this state certainly meets every rule.
    pub fn accepts(&mut self, state: usize) -> bool {
        let Joint { states, trie_node } = &self.joints[state];
        if trie_node.is_some_and(|node| self.excluded[node]) {
            return false;
        }
        let mut undecided = None;
        for ((atom, automaton), state) in self.automata.iter_mut().zip(states) {
            match automaton.accepts(*state) {
                Some(is_match) if is_match == atom.is_positive() => {}
                Some(_) => return false,
                None => undecided = undecided.or(Some(*atom)),
            }
        }
        if let Some(atom) = undecided {
            self.unsure = Some(
                self.solver
                    .doubt("the pattern cannot be decided for a string", atom),
            );
        }
        undecided.is_none()
    }
}

impl Drop for Product<'_> {
    fn drop(&mut self) {
        self.solver.automata.extend(
            self.automata
                .drain(..)
                .map(|(atom, automaton)| (atom.positive(), automaton)),
        );
    }
}
