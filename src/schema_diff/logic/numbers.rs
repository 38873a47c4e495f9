//! The theory of numbers: finds a number within bounds that is, or is not, a multiple of others.

use std::collections::BTreeSet;
use std::rc::Rc;

use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};
use serde_json::Value;

use super::Solver;
use super::answer::Answer;
use super::answer::Decision::{Found, Impossible};
use super::formula::Node;
use super::fractions::{exact, to_json};
use super::solver::Literal;

/// How many multiples of each step are tried, in addition to as many as are excluded by name.
const TRIES: usize = 64;

pub fn holds(atom: &Node, number: &BigRational) -> bool {
    match atom {
        Node::Numbers(numbers) => numbers.contains(number),
        Node::Above { bound, or_equal } => number > bound || *or_equal && number == bound,
        Node::MultipleOf(step) => (number / step).is_integer(),
        _ => false,
    }
}

/// The interval that the bounds leave, including its ends. The literals decide whether an end is
/// allowed.
#[derive(Default)]
struct Range<'a> {
    low: Option<&'a BigRational>,
    high: Option<&'a BigRational>,
}

impl Range<'_> {
    /// The multiples of `step` in the range, those nearest to zero first.
    fn grid(&self, step: BigRational) -> impl Iterator<Item = BigRational> {
        let inside = |point: &BigRational| {
            self.low.is_none_or(|low| point >= low) && self.high.is_none_or(|high| point <= high)
        };
        let start = match (self.low, self.high) {
            (Some(low), _) if low.is_positive() => (low / &step).ceil() * &step,
            (_, Some(high)) if high.is_negative() => (high / &step).floor() * &step,
            _ => BigRational::zero(),
        };
        let mut up = start.clone();
        let mut down = start - &step;
        let pairs = std::iter::from_fn(move || {
            let pair: Vec<_> = [up.clone(), down.clone()]
                .into_iter()
                .filter(inside)
                .collect();
            up += &step;
            down -= &step;
            Some(pair).filter(|pair| !pair.is_empty())
        });
        pairs.flatten()
    }
}

/// What the literals require of a number.
#[derive(Default)]
struct NumberDemands<'a> {
    range: Range<'a>,
    /// It must be one of these.
    listed: Option<&'a BTreeSet<BigRational>>,
    /// How many numbers are excluded by name.
    excluded: usize,
    /// It must be a multiple of this.
    step: Option<BigRational>,
    /// It must not be a multiple of any of these.
    avoided_steps: Vec<&'a BigRational>,
}

struct Candidates<'a> {
    numbers: Box<dyn Iterator<Item = BigRational> + 'a>,
    /// Whether every possible number is among them, so that finding none is a proof.
    is_complete: bool,
}

impl<'a> NumberDemands<'a> {
    fn new(literals: &'a [Literal]) -> Self {
        let mut demands = Self::default();
        let range = &mut demands.range;
        for literal in literals {
            match (&*literal.node, literal.holds) {
                (Node::Numbers(numbers), true) => demands.listed = Some(numbers),
                (Node::Numbers(numbers), false) => demands.excluded += numbers.len(),
                (Node::Above { bound, .. }, true) => range.low = range.low.max(Some(bound)),
                (Node::Above { bound, .. }, false) => {
                    range.high = Some(range.high.map_or(bound, |high| high.min(bound)))
                }
                (Node::MultipleOf(divisor), true) => {
                    demands.step = Some(match &demands.step {
                        // The least common multiple of the two.
                        Some(step) => step * (step / divisor).denom(),
                        None => divisor.clone(),
                    });
                }
                (Node::MultipleOf(divisor), false) => demands.avoided_steps.push(divisor),
                _ => {}
            }
        }
        demands
    }

    /// Whether every multiple of the step is also a multiple of one that must be avoided.
    fn is_contradictory(&self) -> bool {
        let Some(step) = &self.step else { return false };
        self.avoided_steps
            .iter()
            .any(|&avoided| (step / avoided).is_integer())
    }

    fn candidates(&self) -> Candidates<'_> {
        let range = &self.range;
        let tries = TRIES + self.excluded;
        let ends = range.low.zip(range.high);
        if let Some(numbers) = self.listed {
            return Candidates {
                numbers: Box::new(numbers.iter().cloned()),
                is_complete: true,
            };
        }
        if let Some((low, high)) = ends
            && low >= high
        {
            return Candidates {
                numbers: Box::new(std::iter::once(low.clone())),
                is_complete: true,
            };
        }
        if let Some(step) = &self.step {
            let count = ends.and_then(|(low, high)| ((high - low) / step).to_usize());
            // Whole numbers come first, because validators that divide doubles agree on those.
            let whole = range.grid(step * step.denom()).take(tries);
            let numbers = Box::new(whole.chain(range.grid(step.clone()).take(tries)));
            return Candidates {
                numbers,
                is_complete: count.is_some_and(|count| count < tries),
            };
        }
        // Halves come first for the same reason. Tenths get between bounds that are very close.
        let ever_finer = |factor: u8| {
            let factor = BigRational::from_integer(factor.into());
            std::iter::successors(Some(BigRational::one()), move |step| Some(step / &factor))
        };
        let steps = ever_finer(2).take(24).chain(ever_finer(10).take(18));
        Candidates {
            numbers: Box::new(steps.flat_map(move |step| range.grid(step).take(tries))),
            is_complete: false,
        }
    }
}

impl Solver {
    pub(super) fn number(&mut self, literals: &[Literal]) -> Answer {
        let demands = NumberDemands::new(literals);
        if demands.is_contradictory() {
            return Ok(Impossible);
        }
        let Candidates {
            numbers,
            mut is_complete,
        } = demands.candidates();
        // Far from zero, the only numbers that JSON can hold may be the doubles next to a bound.
        let ends = [demands.range.low, demands.range.high]
            .into_iter()
            .flatten()
            .filter_map(ToPrimitive::to_f64);
        let near_ends = ends
            .flat_map(|end| [end, end.next_up(), end.next_down()])
            .filter_map(|double| exact(&double.into()));

        // A number on which validators may disagree is used only if there is no better one.
        let mut disputed = None;
        for candidate in numbers.chain(near_ends) {
            let bits = candidate.numer().bits() + candidate.denom().bits();
            self.spend((16 + bits) as usize / 2 * literals.len())?;
            if !literals
                .iter()
                .all(|literal| holds(&literal.node, &candidate) == literal.holds)
            {
                continue;
            }
            match to_json(&candidate) {
                Some(value) if doubles_agree(literals, &value) => return Ok(Found(Rc::new(value))),
                Some(value) => disputed = disputed.or(Some(value)),
                None => is_complete = false,
            }
        }
        match (disputed, literals.last()) {
            (Some(value), _) => Ok(Found(Rc::new(value))),
            (None, Some(last)) if !is_complete => {
                Err(self.doubt("no number that a double can hold was found", last.formula))
            }
            (None, _) => Ok(Impossible),
        }
    }
}

/// Whether a validator that divides doubles would also find the number a multiple where it is one.
fn doubles_agree(literals: &[Literal], number: &Value) -> bool {
    literals
        .iter()
        .all(|literal| match (&*literal.node, number.as_f64()) {
            (Node::MultipleOf(step), Some(number)) => step
                .to_f64()
                .is_none_or(|step| ((number / step).fract() == 0.0) == literal.holds),
            _ => true,
        })
}
