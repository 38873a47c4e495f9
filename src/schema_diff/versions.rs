//! A pair of values, one for each version of a schema.

use super::logic::Side;
use crate::os::parallel;

/// One thing in its two versions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Versions<T> {
    pub old: T,
    pub new: T,
}

impl<T> Versions<T> {
    pub fn of(self, side: Side) -> T {
        match side {
            Side::Old => self.old,
            Side::New => self.new,
        }
    }

    /// Replaces one of the two versions.
    pub fn with(self, side: Side, version: T) -> Self {
        match side {
            Side::Old => Self {
                old: version,
                ..self
            },
            Side::New => Self {
                new: version,
                ..self
            },
        }
    }

    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Versions<U> {
        Versions {
            old: convert(self.old),
            new: convert(self.new),
        }
    }

    pub fn zip<U>(self, other: Versions<U>) -> Versions<(T, U)> {
        Versions {
            old: (self.old, other.old),
            new: (self.new, other.new),
        }
    }

    pub fn as_ref(&self) -> Versions<&T> {
        Versions {
            old: &self.old,
            new: &self.new,
        }
    }
}

impl<T: Send> Versions<T> {
    /// Makes the two versions at the same time, on two threads.
    pub fn for_each_side(make: impl Fn(Side) -> T + Sync) -> Self {
        let (old, new) = parallel::join(|| make(Side::Old), || make(Side::New));
        Self { old, new }
    }
}

impl Versions<String> {
    pub fn as_deref(&self) -> Versions<&str> {
        self.as_ref().map(String::as_str)
    }
}
