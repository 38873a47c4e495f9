//! What a definition and a result must agree on to be the same test.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashSet;

use crate::testing::files::{Side, Versions};
use crate::testing::results::TestResult;
use crate::testing::syntax::{Declared, DeclaredTest, Language, Leeway, WILDCARD};
use crate::wire::task_2::ResultsFormat;

pub type Files<'a> = BTreeMap<&'a str, Rc<Declared>>;

pub struct Naming {
    pub language: &'static Language,
    pub homes: for<'a> fn(&Run<'_>, Side, &Files<'a>) -> Vec<(&'a str, Home)>,
    pub keys_of_test: fn(&Run<'_>, &Home, &DeclaredTest) -> Vec<Key>,
    /// The most exact comes first. It is given the scopes that definitions have.
    pub keys_of_result: fn(&TestResult, &HashSet<&str>) -> Vec<Key>,
}

/// What names depend on, apart from the tests themselves.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub versions: &'a Versions<'a>,
    pub directory: &'a str,
    pub format: ResultsFormat,
}

/// Where the tests of one file are, to their runner.
#[derive(Clone)]
pub struct Home {
    /// As the results name it.
    pub suite: String,
    /// The modules that their names start with.
    pub modules: Vec<String>,
    /// The path that a runner's search must find, for them to be run.
    pub searched_as: String,
    pub leeway: Leeway,
    /// False if nothing is known to make the file part of a program.
    pub is_built: bool,
}

impl Home {
    pub fn new(path: &str, suite: String) -> Self {
        Self {
            suite,
            modules: Vec::new(),
            searched_as: path.into(),
            leeway: Leeway::None,
            is_built: true,
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    /// A suite, or one of the two scopes below.
    pub scope: String,
    /// That of a definition may have wildcards.
    pub name: String,
}

/// For results that name no suite, or none that is known.
pub const ANY_SUITE: &str = "\0any suite";

/// For definitions of which only the last name is known.
pub const ANY_GROUP: &str = "\0any group";

impl Key {
    pub fn new(scope: &str, name: impl Into<String>) -> Self {
        Self {
            scope: scope.into(),
            name: name.into(),
        }
    }

    /// How many bytes of its name are not computed.
    pub fn fixed_length(&self) -> usize {
        self.name.split(WILDCARD).map(str::len).sum()
    }
}

/// Returns the suite if a definition has it, and otherwise the scope of all.
pub fn scope_of<'a>(suite: &'a str, known: &HashSet<&str>) -> &'a str {
    if known.contains(suite) {
        suite
    } else {
        ANY_SUITE
    }
}
