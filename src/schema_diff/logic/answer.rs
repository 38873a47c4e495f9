//! The three outcomes of a search: a value, a proof that there is none, or a doubt.

use std::rc::Rc;

use serde_json::Value;

use super::formula::Origin;

/// A doubt is the error, since it ends most steps that depend on the answer.
pub type Answer<T = Rc<Value>> = Result<Decision<T>, Doubt>;

#[derive(Clone)]
pub enum Decision<T> {
    Found(T),
    /// It is proved that there is none.
    Impossible,
}

/// Why a question could not be decided.
#[derive(Clone, Debug)]
pub struct Doubt {
    pub why: &'static str,
    /// The keyword that it is about, if that is known.
    pub origin: Option<Origin>,
}

impl Doubt {
    /// A doubt without a place.
    pub fn anywhere(why: &'static str) -> Self {
        Self { why, origin: None }
    }

    pub fn spent() -> Self {
        Self::anywhere("the budget of work ran out")
    }
}

/// Keeps track of alternatives that are tried in turn. A doubt about one matters only if no other
/// gives a value.
#[derive(Default)]
pub struct Attempts {
    first_doubt: Option<Doubt>,
}

impl Attempts {
    /// Returns the value of an answer, if it has one, and remembers its doubt.
    pub fn value_of(&mut self, answer: Answer) -> Option<Rc<Value>> {
        match answer {
            Ok(Decision::Found(value)) => Some(value),
            Ok(Decision::Impossible) => None,
            Err(doubt) => {
                self.add_doubt(doubt);
                None
            }
        }
    }

    pub fn add_doubt(&mut self, doubt: Doubt) {
        self.first_doubt.get_or_insert(doubt);
    }

    /// The answer once every alternative has failed. It is a proof only if none of them was in
    /// doubt.
    pub fn give_up<T>(self) -> Answer<T> {
        self.first_doubt.map_or(Ok(Decision::Impossible), Err)
    }
}
