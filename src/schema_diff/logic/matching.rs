//! Runs the automaton of a pattern for the solver, within its budget.

use super::automata::{AUTOMATON_TOO_LARGE, Automaton};
use super::formula::{Formula, Node};
use super::limits::MAX_NFA_BYTES;
use super::{Doubt, Solver};

impl Solver {
    /// Takes the automaton of a `Matches` atom out of the cache, or builds it. The caller puts it
    /// back, unless it has grown too large.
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
            built.as_ref().map_or(MAX_NFA_BYTES, |automaton| {
                automaton.nfa_memory() + automaton.cache_memory()
            }) / 8,
        )?;
        built.ok_or_else(|| self.doubt(AUTOMATON_TOO_LARGE, atom))
    }

    pub(super) fn matches(&mut self, atom: Formula, text: &str) -> Result<bool, Doubt> {
        let mut automaton = self.automaton(atom)?;
        let memory_before = automaton.cache_memory();
        let is_match = automaton.is_match(text);
        self.spend((text.len() + automaton.cache_memory().saturating_sub(memory_before)) / 4)?;
        let is_match = is_match
            .ok_or_else(|| self.doubt("the pattern cannot be decided for a string", atom))?;
        self.automata.insert(atom, automaton);
        Ok(is_match)
    }
}
