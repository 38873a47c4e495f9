//! The theory of strings. It finds the shortest path through a product of automata, within the
//! bounds on its length.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use foldhash::{HashMap, HashMapExt};
use serde_json::Value;

use super::answer::Answer;
use super::answer::Decision::{Found, Impossible};
use super::formula::{Formula, Node};
use super::limits::MAX_CHARACTERS;
use super::product::Product;
use super::solver::Literal;
use super::{Doubt, Solver, formats};

/// How many strings from the automata are tried against the opaque rules, each with its variations.
const TRIES: usize = 4;

#[derive(Default)]
struct StringDemands<'a> {
    least: u64,
    /// The length must be below this.
    under: Option<u64>,
    patterns: Vec<Formula>,
    excluded: Vec<&'a str>,
    opaque: Vec<(Formula, &'a str)>,
}

/// For each state that texts of one length reach, the state before it and the character between.
type Layer = BTreeMap<usize, (usize, char)>;

/// The layers for all lengths. Once one has the states of an earlier one, they repeat.
struct Layers {
    layers: Vec<Layer>,
    period: Option<u64>,
}

impl Layers {
    fn up_to(product: &mut Product<'_>, length: u64) -> Result<Self, Doubt> {
        let mut layers = vec![Layer::from([(0, (0, '\0'))])];
        let mut seen = HashMap::new();
        for reached in 0..length {
            let states: Vec<_> = layers[reached as usize].keys().copied().collect();
            if let Some(earlier) = seen.insert(states.clone(), reached) {
                return Ok(Self {
                    layers,
                    period: Some(reached - earlier),
                });
            }
            let mut layer = Layer::new();
            for state in states {
                let successors = product.successors(state)?;
                product.spend(4 + 2 * successors.len())?;
                for &(next, character) in successors.iter() {
                    layer.entry(next).or_insert((state, character));
                }
            }
            layers.push(layer);
        }
        Ok(Self {
            layers,
            period: None,
        })
    }

    fn at(&self, length: u64) -> &Layer {
        let last = self.layers.len() as u64 - 1;
        let back = match self.period {
            Some(period) if length > last => (length - last).div_ceil(period) * period,
            _ => 0,
        };
        &self.layers[(length - back) as usize]
    }
}

impl Solver {
    pub(super) fn string(&mut self, literals: &[Literal]) -> Answer {
        let mut demands = StringDemands::default();
        for literal in literals {
            match (&*literal.node, literal.holds) {
                (Node::Words(words), true) => {
                    return self.first_fit(literals, words.iter().map(|word| word.as_str().into()));
                }
                (Node::Words(words), false) => {
                    demands.excluded.extend(words.iter().map(String::as_str))
                }
                (Node::Length(least), true) => demands.least = demands.least.max(*least),
                (Node::Length(under), false) => {
                    demands.under = Some(demands.under.map_or(*under, |known| known.min(*under)))
                }
                (Node::Matches(_), _) => demands.patterns.push(literal.formula),
                (Node::Opaque { text, .. }, _) => demands.opaque.push((literal.formula, text)),
                _ => {}
            }
        }
        if demands.under.is_some_and(|under| demands.least >= under) {
            return Ok(Impossible);
        }
        self.spend(demands.excluded.len() / 4)?;
        // Without a pattern, a guess spares building a trie of all the excluded words.
        if demands.patterns.is_empty() && demands.least < 64 {
            let plain = "a".repeat(demands.least as usize);
            let numbered = format!("a{}", demands.excluded.len());
            if let Ok(Found(found)) = self.first_fit(literals, [plain, numbered].map(Value::from)) {
                return Ok(Found(found));
            }
        }
        let (texts, alphabet) = self.shortest(literals, &demands)?;
        match (demands.opaque.first(), texts.first()) {
            (_, None) => Ok(Impossible),
            (None, Some(text)) => Ok(Found(Rc::new(text.as_str().into()))),
            (Some((atom, _)), Some(_)) => {
                let why = "this rule cannot be compared exactly, and no sample string tells the two apart";
                let samples = variations(&texts, alphabet, &demands).map(Value::from);
                match self.first_fit(literals, samples)? {
                    Impossible => Err(self.doubt(why, *atom)),
                    found => Ok(found),
                }
            }
        }
    }

    /// Finds the shortest strings that meet all but the opaque rules. Also returns the alphabet
    /// that they are made of.
    fn shortest(
        &mut self,
        literals: &[Literal],
        demands: &StringDemands<'_>,
    ) -> Result<(Vec<String>, Vec<char>), Doubt> {
        let mut product = Product::new(self, &demands.patterns, &demands.excluded)?;
        let layers = Layers::up_to(&mut product, demands.least)?;
        let mut before: HashMap<_, _> = layers
            .at(demands.least)
            .keys()
            .map(|state| (*state, None))
            .collect();
        let mut queue: VecDeque<_> = layers
            .at(demands.least)
            .keys()
            .map(|state| (*state, demands.least))
            .collect();
        let wanted = if demands.opaque.is_empty() { 1 } else { TRIES };
        let mut texts = Vec::new();
        while let Some((state, length)) = queue.pop_front() {
            if product.accepts(state) {
                if length > MAX_CHARACTERS {
                    let long = literals
                        .iter()
                        .rfind(|literal| literal.holds && matches!(*literal.node, Node::Length(_)));
                    let why = "a witness would be a string of more than two million characters";
                    return Err(match long {
                        Some(literal) => product.solver.doubt(why, literal.formula),
                        None => Doubt::anywhere(why),
                    });
                }
                product.solver.spend(length as usize / 4)?;
                texts.push(spell(state, &before, &layers, demands.least));
            }
            if texts.len() == wanted {
                break;
            }
            if demands.under.is_none_or(|under| length + 1 < under) {
                for &(next, character) in product.successors(state)?.iter() {
                    before.entry(next).or_insert_with(|| {
                        queue.push_back((next, length + 1));
                        Some((state, character))
                    });
                }
            }
        }
        match product.unsure.take() {
            Some(doubt) if texts.is_empty() => Err(doubt),
            _ => Ok((texts, product.alphabet.clone())),
        }
    }
}

/// Returns the text that leads to a state, by going back through the search and then through the
/// layers.
fn spell(
    mut state: usize,
    before: &HashMap<usize, Option<(usize, char)>>,
    layers: &Layers,
    least: u64,
) -> String {
    let mut reversed = Vec::new();
    while let Some(&Some((earlier, character))) = before.get(&state) {
        reversed.push(character);
        state = earlier;
    }
    for length in (1..=least).rev() {
        if let Some(&(earlier, character)) = layers.at(length).get(&state) {
            reversed.push(character);
            state = earlier;
        }
    }
    reversed.into_iter().rev().collect()
}

/// Returns strings to try against the opaque rules: the texts, some samples, and small edits of the
/// texts.
fn variations(
    texts: &[String],
    mut alphabet: Vec<char>,
    demands: &StringDemands<'_>,
) -> impl Iterator<Item = String> {
    let sources = || demands.opaque.iter().map(|(_, text)| *text);
    alphabet.truncate(8);
    for character in sources().flat_map(str::chars).chain(" %[".chars()) {
        if !alphabet.contains(&character) && alphabet.len() < 32 {
            alphabet.push(character);
        }
    }
    let samples = sources()
        .filter_map(jsonschema_regex::pattern_witness)
        .chain(formats::SAMPLES.iter().map(|sample| sample.to_string()));
    let varied = texts.iter().flat_map(move |text| {
        let mut shorter = text.clone();
        shorter.pop();
        let vary = move |character| {
            [
                format!("{text}{character}"),
                format!("{character}{text}"),
                format!("{text}{character}{character}{text}"),
                format!("{shorter}{character}"),
            ]
        };
        alphabet.clone().into_iter().flat_map(vary)
    });
    texts.iter().cloned().chain(samples).chain(varied)
}
