//! What the code of a test says about how its runner will report it.

use super::node::{Form, Node};
use super::outline::{Item, MarkKind, Outline};

/// It stands for a part of a title that is computed.
pub const WILDCARD: char = '\0';

pub struct Running {
    /// Those of its groups, and then its own.
    pub titles: Vec<String>,
    pub standing: Standing,
    pub leeway: Leeway,
    /// The marks by which it may be chosen, such as `slow`.
    pub labels: Vec<String>,
}

/// Whether a runner that loads its file takes it for a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Run,
    /// It does if it takes any test of the same group, as of a class whose base is elsewhere.
    WithItsGroup,
    Unknown,
}

/// What the marks and conditions of a test allow. Each allows all that the ones before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leeway {
    #[default]
    None,
    /// It may be reported as skipped.
    Skip,
    /// It may be absent, if the other tests of its file are too.
    AbsenceOfItsFile,
    Absence,
}

/// What hooks allow the tests that they act on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Allowance {
    pub for_all: Leeway,
    pub for_labelled: Leeway,
}

impl Allowance {
    pub fn for_all(leeway: Leeway) -> Self {
        Self {
            for_all: leeway,
            for_labelled: leeway,
        }
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            for_all: self.for_all.max(other.for_all),
            for_labelled: self.for_labelled.max(other.for_labelled),
        }
    }

    pub fn leeway_of(self, test: &Running) -> Leeway {
        if test.labels.is_empty() {
            self.for_all
        } else {
            self.for_labelled
        }
    }
}

/// Whether some code names a skip. A helper from outside the tests is known only by its name, such
/// as `skip_without_network`.
pub fn names_a_skip(code: &Node) -> bool {
    const STARTS: &[&str] = &["skipif", "skipunless", "skipwithout", "skipwhen", "skipon"];
    let is_named_so = |label: &str| {
        let label = label.to_ascii_lowercase().replace('_', "");
        matches!(label.as_str(), "skip" | "xfail" | "maybeskip")
            || label.ends_with("orskip")
            || STARTS.iter().any(|start| label.starts_with(start))
    };
    let mut named = code
        .walk()
        .filter(|node| matches!(node.form, Form::Call | Form::Member));
    named.any(|node| {
        node.chain()
            .last()
            .is_some_and(|last| is_named_so(last.label))
    })
}

impl Running {
    /// Describes a test whose names are as they are written.
    pub fn plain(outline: &Outline, test: &Item) -> Self {
        let names = outline.names_of(test.group).into_iter();
        let marks = outline.marks_of(test);
        Self {
            titles: names
                .chain([test.name.as_str()])
                .map(String::from)
                .collect(),
            standing: Standing::Run,
            leeway: match marks.iter().any(|mark| mark.kind == MarkKind::Skip) {
                true => Leeway::Absence,
                false => Leeway::None,
            },
            labels: Vec::new(),
        }
    }

    pub fn with_at_least(self, leeway: Leeway) -> Self {
        Self {
            leeway: self.leeway.max(leeway),
            ..self
        }
    }
}
