//! Several automata and a list of excluded words, run side by side.

use std::rc::Rc;

use foldhash::{HashMap, HashMapExt};

use super::automata::{self, AUTOMATON_TOO_LARGE, Automaton, MatchState};
use super::formula::Formula;
use super::{Doubt, Solver};

/// One search may take only part of the budget, so that an explosive pattern leaves work for the rest.
const ALLOWANCE: usize = 4_000_000;

/// The state of each automaton, and the node in the trie of excluded words while the text is on one.
type Joint = (Vec<MatchState>, Option<usize>);

/// States are numbered from 0, the start.
pub struct Product<'a> {
    pub solver: &'a mut Solver,
    /// Each with its atom, negated if it must not match.
    automata: Vec<(Formula, Automaton)>,
    trie: HashMap<(usize, char), usize>,
    /// By node of the trie.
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
        let (mut automata, mut start) = (Vec::new(), Vec::new());
        for &atom in atoms {
            let mut automaton = solver.automaton(atom.positive())?;
            start.push(automaton.start().ok_or_else(|| solver.doubt(AUTOMATON_TOO_LARGE, atom))?);
            automata.push((atom, automaton));
        }
        let (mut trie, mut excluded) = (HashMap::new(), vec![false]);
        for word in words {
            solver.spend(4 * word.len())?;
            let end = word.chars().fold(0, |node, own| {
                *trie.entry((node, own)).or_insert_with(|| {
                    excluded.push(false);
                    excluded.len() - 1
                })
            });
            excluded[end] = true;
        }
        let letters: std::collections::BTreeSet<_> = trie.keys().map(|&(_, own)| vec![(own, own)]).collect();
        let sets: Vec<_> = automata.iter().flat_map(|(_, own)| &own.sets).chain(&letters).collect();
        let ranges: usize = sets.iter().map(|set| set.len()).sum();
        solver.spend(ranges * (8 + sets.len() / 16))?;
        let (alphabet, start) = (automata::alphabet(&sets), (start, Some(0)));
        let (joints, numbers) = (vec![start.clone()], HashMap::from_iter([(start, 0)]));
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
        self.solver.spend(steps).ok().filter(|()| self.spent <= ALLOWANCE).ok_or_else(|| self.exploded())
    }

    /// Blames the largest automaton, and drops them all.
    fn exploded(&mut self) -> Doubt {
        let largest = self.automata.drain(..).max_by_key(|(_, automaton)| automaton.memory());
        largest.map_or(Doubt { why: "the budget of work ran out", origin: None }, |(atom, _)| {
            self.solver.doubt(AUTOMATON_TOO_LARGE, atom)
        })
    }

    /// The states that one more character leads to, less those from which nothing can be accepted.
    pub fn successors(&mut self, state: usize) -> Result<Rc<[(usize, char)]>, Doubt> {
        if let Some(known) = self.successors.get(&state) {
            return Ok(Rc::clone(known));
        }
        let memory = |own: &Self| own.automata.iter().map(|(_, automaton)| automaton.memory()).sum::<usize>();
        let (before, (states, node), mut found) = (memory(self), self.joints[state].clone(), Vec::new());
        let mut joint = (Vec::new(), None);
        'characters: for index in 0..self.alphabet.len() {
            let character = self.alphabet[index];
            joint.0.clear();
            for ((atom, automaton), state) in self.automata.iter_mut().zip(&states) {
                match automaton.step(*state, character) {
                    None => return Err(self.exploded()),
                    Some(MatchState::Dead) if atom.is_positive() => continue 'characters,
                    Some(MatchState::Matched) if !atom.is_positive() => continue 'characters,
                    Some(next) => joint.0.push(next),
                }
            }
            joint.1 = node.and_then(|node| self.trie.get(&(node, character)).copied());
            let number = self.numbers.get(&joint).copied().unwrap_or(self.joints.len());
            if number == self.joints.len() {
                self.numbers.insert(joint.clone(), number);
                self.joints.push(joint.clone());
            }
            if found.iter().all(|(known, _)| *known != number) {
                found.push((number, character));
            }
        }
        // A new state of an automaton costs about its size for each character tried on it.
        let grown = memory(self).saturating_sub(before);
        self.spend(
            16 + self.alphabet.len() * (2 + states.len() + found.len() / 16 + grown / 64) + grown / 8,
        )?;
        let found = Rc::from(found);
        self.successors.insert(state, Rc::clone(&found));
        Ok(found)
    }

    pub fn accepts(&mut self, state: usize) -> bool {
        let (states, node) = &self.joints[state];
        let mut unsure = None;
        let mut agree = self.automata.iter_mut().zip(states).map(|((atom, automaton), state)| {
            let accepts = automaton.accepts(*state);
            unsure = unsure.or(accepts.is_none().then_some(*atom));
            accepts.is_none_or(|accepts| accepts == atom.is_positive())
        });
        let accepts = !node.is_some_and(|node| self.excluded[node]) && agree.all(|agrees| agrees);
        if let Some(atom) = unsure.filter(|_| accepts) {
            self.unsure = Some(self.solver.doubt("the pattern cannot be decided outside ASCII", atom));
        }
        accepts && unsure.is_none()
    }
}

impl Drop for Product<'_> {
    fn drop(&mut self) {
        self.solver
            .automata
            .extend(self.automata.drain(..).map(|(atom, automaton)| (atom.positive(), automaton)));
    }
}
