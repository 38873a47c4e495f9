//! What the comparison needs to know of a language.

use std::borrow::Cow;

use wildmatch::WildMatch;

use super::node::{Form, Node};
use super::outline::{Item, Outline};
use super::running::{Allowance, Running};

pub type Grammar = tree_sitter::Language;

pub struct Language {
    pub extensions: &'static [&'static str],
    /// Returns the grammar for a path.
    pub grammar: fn(&str) -> &'static Grammar,
    pub declares_other_encoding: fn(&str) -> bool,
    /// Rewrites what the grammar lacks into something that it has, byte for byte. The nodes still get
    /// the real text.
    pub for_parser: fn(&str) -> Cow<'_, str>,
    /// The kinds of node that are taken as one piece of text.
    pub atoms: &'static [&'static str],
    /// The kinds of node in which brackets and commas may carry meaning.
    pub punctuated: &'static [&'static str],
    pub form: fn(&str) -> Form,
    /// Gives one shape to what can be written in several ways, and drops what carries no meaning.
    /// It is called from the leaves up, with the kinds of the node's ancestors.
    pub rewrite: fn(Node, &[&str]) -> Option<Node>,
    /// Adds what a file declares, given its root.
    pub outline: fn(&mut Outline, &Node, &Context<'_>),
    pub running: fn(&Outline, &Item) -> Running,
    /// What one of the runner's own hooks allows the tests that see it. None for any other effect.
    pub hook: fn(&Item) -> Option<Allowance>,
    /// Returns the paths that an import's source may stand for, given the path that imports it.
    pub resolve: fn(&str, &str) -> Vec<String>,
    /// Whether the tests in the second path see the first without importing it.
    pub is_seen_by: fn(&str, &str) -> bool,
    /// Whether those tests see this item of it.
    pub is_shared: fn(&Item) -> bool,
    /// Returns the paths of which one must declare a file, for its tests to run. It is empty if the
    /// runner finds the file by itself.
    pub parents: fn(&str) -> Vec<String>,
    /// Whether a source file says which of its parts are there only for tests.
    pub marks_test_code: bool,
    /// Whether a name that is bound in a block is gone after it.
    pub has_block_scope: bool,
    pub calls: Calls,
    /// A source file that does not parse is taken to have tests if its text has one of these.
    pub signs_of_tests: &'static [&'static str],
    /// It stands between the names of a group and of its test.
    pub separator: &'static str,
}

impl Language {
    /// Whether a source file needs no parsing, since it has no test and declares no module.
    pub fn is_plain_source(&self, text: &str) -> bool {
        self.marks_test_code && !text.contains("test") && !text.contains("mod ")
    }

    pub fn may_have_tests(&self, text: &str) -> bool {
        self.signs_of_tests.iter().any(|sign| text.contains(sign))
    }
}

/// Each entry is the end of a dotted name, such as `mock.patch` of `unittest.mock.patch`.
#[derive(Clone, Copy)]
pub struct Calls {
    /// These end a test, or the whole run, without a failure.
    pub skipping: &'static [&'static str],
    /// These check something, though their names do not say so.
    pub asserting: &'static [&'static str],
    /// These give their items only once.
    pub iterating: &'static [&'static str],
    /// These change what other code sees.
    pub patching: &'static [&'static str],
}

pub struct Context<'a> {
    pub path: &'a str,
    /// If it is false, the file is a source file that may have tests in it.
    pub is_test_code: bool,
    /// Whether a test command runs the file itself.
    pub is_run_as_script: bool,
    pub names: &'a TestNames,
}

/// The names that a runner's settings add to the usual ones.
#[derive(Clone, Default)]
pub struct TestNames {
    pub functions: Vec<WildMatch>,
    pub classes: Vec<WildMatch>,
}
