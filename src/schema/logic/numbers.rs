//! Numbers, as exact fractions.

use std::rc::Rc;

use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};
use serde_json::Value;

use super::Solver;
use super::formula::Node;
use super::solver::{Answer, Literal};

/// Points tried on each grid, beyond as many as are excluded by name.
const TRIES: usize = 64;

/// A number as it was written, so that 0.1 is a tenth. A double past 2^53 is the whole number that it holds.
pub fn exact(value: &Value) -> Option<BigRational> {
    let number = value.as_number()?;
    if let Some(whole) = number.as_i128() {
        return Some(BigRational::from_integer(whole.into()));
    }
    let double = number.as_f64()?;
    match double.to_string().split_once('.') {
        Some((whole, decimals)) => format!("{whole}{decimals}/1{}", "0".repeat(decimals.len())).parse().ok(),
        None => BigRational::from_float(double),
    }
}

/// The JSON number that is exactly this, if there is one.
fn written(number: &BigRational) -> Option<Value> {
    let whole = number.is_integer().then(|| serde_json::Number::from_i128(number.to_i128()?)).flatten();
    let value = Value::Number(whole.or_else(|| serde_json::Number::from_f64(number.to_f64()?))?);
    (exact(&value)? == *number).then_some(value)
}

pub fn holds(atom: &Node, number: &BigRational) -> bool {
    match atom {
        Node::Numbers(numbers) => numbers.contains(number),
        Node::Above { bound, or_equal } => number > bound || *or_equal && number == bound,
        Node::MultipleOf(step) => (number / step).is_integer(),
        _ => false,
    }
}

/// The closed interval that the bounds leave. Whether its ends belong is left to the literals.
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
        let (mut up, mut down) = (start.clone(), start - &step);
        let pairs = std::iter::from_fn(move || {
            let pair: Vec<_> = [up.clone(), down.clone()].into_iter().filter(inside).collect();
            up += &step;
            down -= &step;
            Some(pair).filter(|pair| !pair.is_empty())
        });
        pairs.flatten()
    }
}

impl Solver {
    pub(super) fn number(&mut self, literals: &[Literal]) -> Answer {
        let (mut range, mut step, mut tries) = (Range::default(), None::<BigRational>, TRIES);
        let (mut listed, mut avoided) = (None, Vec::new());
        for literal in literals {
            match (&*literal.node, literal.holds) {
                (Node::Numbers(numbers), true) => listed = Some(numbers),
                (Node::Numbers(numbers), false) => tries += numbers.len(),
                (Node::Above { bound, .. }, true) => range.low = range.low.max(Some(bound)),
                (Node::Above { bound, .. }, false) => {
                    range.high = Some(range.high.map_or(bound, |high| high.min(bound)))
                }
                (Node::MultipleOf(own), true) => {
                    // The least common multiple.
                    step = Some(step.map_or_else(|| own.clone(), |step| &step * (&step / own).denom()));
                }
                (Node::MultipleOf(own), false) => avoided.push(own),
                _ => {}
            }
        }
        if step.as_ref().is_some_and(|step| avoided.iter().any(|own| (step / *own).is_integer())) {
            return Ok(None);
        }
        let (candidates, complete): (Box<dyn Iterator<Item = BigRational>>, bool) =
            match (listed, step, range.low.zip(range.high)) {
                (Some(numbers), ..) => (Box::new(numbers.iter().cloned()), true),
                (_, _, Some((low, high))) if low >= high => (Box::new([low.clone()].into_iter()), true),
                (_, Some(step), ends) => {
                    let few = ends.is_some_and(|(low, high)| {
                        ((high - low) / &step).to_usize().is_some_and(|count| count < tries)
                    });
                    // Whole numbers first: validators that divide doubles agree on those.
                    let whole = range.grid(&step * step.denom()).take(tries);
                    (Box::new(whole.chain(range.grid(step).take(tries))), few)
                }
                (_, None, _) => {
                    // Halves for the same reason, and tenths to get between bounds that are close.
                    let finer = |by: u8| {
                        std::iter::successors(Some(BigRational::one()), move |step| {
                            Some(step / BigRational::from_integer(by.into()))
                        })
                    };
                    let steps = finer(2).take(24).chain(finer(10).take(18));
                    (Box::new(steps.flat_map(|step| range.grid(step).take(tries))), false)
                }
            };
        // Far from zero, only the doubles beside a bound can be written.
        let ends = [range.low, range.high].into_iter().flatten().filter_map(ToPrimitive::to_f64);
        let beside =
            ends.flat_map(|end| [end, end.next_up(), end.next_down()]).filter_map(|own| exact(&own.into()));
        let (mut unwritable, mut disputed) = (false, None);
        for candidate in candidates.chain(beside) {
            self.spend(
                (16 + candidate.numer().bits() + candidate.denom().bits()) as usize / 2 * literals.len(),
            )?;
            if literals.iter().all(|literal| holds(&literal.node, &candidate) == literal.holds) {
                match written(&candidate) {
                    Some(value) if doubles_agree(literals, &value) => return Ok(Some(Rc::new(value))),
                    Some(value) => _ = disputed.get_or_insert(value),
                    None => unwritable = true,
                }
            }
        }
        match literals.last().filter(|_| unwritable || !complete) {
            _ if disputed.is_some() => Ok(disputed.map(Rc::new)),
            Some(last) => Err(self.doubt("no number that a double can hold was found", last.formula)),
            None => Ok(None),
        }
    }
}

/// Whether a validator that divides doubles would also find the number a multiple where it is one.
fn doubles_agree(literals: &[Literal], number: &Value) -> bool {
    literals.iter().all(|literal| match (&*literal.node, number.as_f64()) {
        (Node::MultipleOf(step), Some(number)) => {
            step.to_f64().is_none_or(|step| ((number / step).fract() == 0.0) == literal.holds)
        }
        _ => true,
    })
}
