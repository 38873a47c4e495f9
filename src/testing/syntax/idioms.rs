//! Recognises what a statement does, by the habits that tests have in every language.
//!
//! These only decide whether new code may pass in silence. What they do not recognise is shown.

use super::language::Calls;
use super::names::Names;
use super::node::{Form, Node};

/// Methods that change a collection.
const MUTATING: &[&str] = &[
    "clear",
    "next",
    "append",
    "extend",
    "push",
    "insert",
    "sort",
    "pop",
    "popitem",
    "remove",
    "discard",
    "update",
    "shift",
    "splice",
    "truncate",
    "drain",
    "retain",
    "__setitem__",
    "__setattr__",
];

/// Calls that report a failure.
const FAILING: &[&str] = &[
    "Error",
    "Errorf",
    "Fatal",
    "Fatalf",
    "Fail",
    "FailNow",
    "fail",
    "panic",
    "unreachable",
];

/// A label with one of these in it expects the code that it is given to fail, or hides that.
const EXPECTING_FAILURE: &[&str] = &[
    "raise", "throw", "panic", "reject", "catch", "suppress", "fail", "warns",
];

/// With these, a test passes or fails by how its last statement ends, or by a count.
const JUDGING_THE_END: &[&str] = &[
    "recover",
    "expect.assertions",
    "expect.hasAssertions",
    "t.plan",
];

const MARKS_OF_FAILURE: &[&str] = &[
    "xfail",
    "expectedFailure",
    "should_panic",
    "failing",
    "fails",
];

const SUBTESTS: &[&str] = &["t.Run", "s.Run", "suite.Run", "t.test", "t.step", "f.Add"];

pub fn is_call_of(node: &Node, names: &[&str]) -> bool {
    node.form == Form::Call && has_name(node, names)
}

/// Whether a chain ends in one of these dotted names.
fn has_name(node: &Node, names: &[&str]) -> bool {
    let dotted = node.dotted();
    let is_end = |name: &&str| {
        let before = dotted.strip_suffix(*name);
        before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
    };
    names.iter().any(is_end)
}

pub fn is_subtest(node: &Node) -> bool {
    has_name(node, SUBTESTS)
}

/// Whether some code checks anything, or declares tests.
pub fn checks(code: &Node) -> bool {
    let is_checking = |label: &str| {
        let label = label.trim_start_matches('_').to_ascii_lowercase();
        let starts = ["check", "verify", "test", "describe", "subtest"];
        label == "it" || label == "equal" || starts.iter().any(|start| label.starts_with(start))
    };
    // A helper in Go is known by being handed the test.
    let is_given_the_test = |arguments: &Node| {
        let first = arguments.children().first();
        first.is_some_and(|first| first.text() == "t")
    };
    code.walk().any(|node| match node.form {
        Form::Assert => true,
        Form::Call if is_asserting_call(node) || is_failure(node) || is_subtest(node) => true,
        Form::Call => (node.chain().iter())
            .any(|link| is_checking(link.label) || link.arguments.is_some_and(is_given_the_test)),
        _ => false,
    })
}

/// Whether a loop adds something up that outlives it, so that its rows are an input too.
pub fn accumulates(turns: &Node) -> bool {
    let names = Names::of([turns]);
    let is_outer = |place: &Node| {
        place
            .chain()
            .first()
            .is_some_and(|root| names.is_free(root.label))
    };
    let is_adding = |sign: &Node| matches!(sign.text(), "+=" | "-=" | "*=" | "++");
    turns.walk().any(|node| match (node.form, node.children()) {
        (Form::Assignment, [place, sign, ..]) => is_adding(sign) && is_outer(place),
        _ => false,
    })
}

/// Whether a failure in the code that this node runs may count as a success.
pub fn expects_failure(node: &Node) -> bool {
    let has_word = |call: &Node| {
        let dotted = call.dotted().to_ascii_lowercase();
        EXPECTING_FAILURE.iter().any(|word| dotted.contains(word))
    };
    match node.form {
        Form::Try => true,
        Form::Call => has_word(node),
        Form::Branch if node.kind == "with_statement" => head_of(node).any(has_word),
        _ => false,
    }
}

/// Whether a mark makes a failure count as a success.
pub fn is_mark_of_failure(mark: &Node) -> bool {
    let is_name = |node: &&Node| matches!(node.form, Form::Name | Form::Label);
    mark.walk()
        .filter(is_name)
        .any(|name| MARKS_OF_FAILURE.contains(&name.text()))
}

/// Whether even a statement after the last could make a failing test pass.
pub fn is_judged_at_its_end(test: &Node) -> bool {
    let is_expected_output = |node: &Node| node.kind == "comment";
    test.walk()
        .any(|node| is_expected_output(node) || is_call_of(node, JUDGING_THE_END))
}

/// Returns the chain that a call such as supertest's `.expect(200)` adds an assertion to.
pub fn before_chained_assertion(call: &Node) -> Option<&Node> {
    match (call.form, call.child("function")?.children()) {
        (Form::Call, [chain, .., label])
            if label.field == "property" && label.text() == "expect" =>
        {
            Some(chain)
        }
        _ => None,
    }
}

/// Whether a statement only ends its test, such as `done()` or `Ok(())`.
pub fn is_closing(statement: &Node) -> bool {
    matches!(statement.words().as_str(), "done" | "Ok" | "t.end")
}

/// Whether some code may return from its function, or leave its loop, without a failure.
pub fn jumps(code: &Node) -> bool {
    match code.form {
        Form::Jump => true,
        Form::Function => false,
        Form::Block => until_failure(code).iter().any(jumps),
        _ => code.children().iter().any(jumps),
    }
}

/// The part of some code that runs at once: all but the bodies of the functions that it only makes.
pub fn run_at_once(code: &Node) -> Vec<&Node> {
    let mut nodes = Vec::from_iter(
        code.walk_where(|node| node.form != Form::Function && node.kind != "decorator"),
    );
    let calls = nodes.iter().filter(|node| node.form == Form::Call);
    let callees = calls.filter_map(|call| call.children().first());
    let called = Vec::from_iter(callees.filter(|callee| callee.form == Form::Function));
    nodes.extend(called.into_iter().flat_map(Node::walk));
    nodes
}

impl Calls {
    /// Whether a statement is there to check something, and has no other part.
    pub fn is_assertion(&self, statement: &Node) -> bool {
        match statement.form {
            Form::Assert => true,
            Form::Branch if expects_failure(statement) => head_of(statement).any(is_asserting_call),
            Form::Branch | Form::Loop | Form::Block => {
                let blocks = statement.walk_where(|node| node.form != Form::Block);
                let inner = blocks.filter(|node| node.form == Form::Block);
                let inner = Vec::from_iter(inner.flat_map(until_failure));
                let is_part = |node: &&Node| self.is_assertion(node) || node.form == Form::Binding;
                inner.iter().all(is_part) && inner.iter().any(|node| node.form != Form::Binding)
            }
            _ => {
                is_asserting_call(statement)
                    || is_failure(statement)
                    || is_subtest(statement)
                    || is_call_of(statement, self.asserting)
            }
        }
    }

    /// The names that some code gives to iterators, which looking at them uses up.
    pub fn iterators_in<'a>(&self, code: &'a Node) -> Vec<&'a str> {
        let is_iterator = |value: &Node| {
            value.kind == "generator_expression" || is_call_of(value, self.iterating)
        };
        let bindings = code
            .walk()
            .filter(|node| node.form == Form::Binding && node.value().is_some_and(is_iterator));
        bindings
            .filter_map(|binding| Some(binding.target()?.text()))
            .collect()
    }

    pub fn skips(&self, code: &Node) -> bool {
        code.walk().any(|node| self.is_skip(node))
    }

    pub fn is_skip(&self, node: &Node) -> bool {
        // `pytest.mark.skip()` only makes a mark.
        is_call_of(node, self.skipping) && !node.dotted().contains("mark.")
    }

    /// Whether a statement does nothing but skip its test, with or without a condition.
    pub fn only_skips(&self, statement: &Node) -> bool {
        let mut blocks = statement
            .children()
            .iter()
            .filter(|node| node.form == Form::Block);
        match (statement.form, blocks.next(), blocks.next()) {
            (Form::Branch, Some(block), None) => {
                statement.child("alternative").is_none()
                    && matches!(block.children(), [only] if self.only_skips(only))
            }
            _ => is_call_of(statement, self.skipping),
        }
    }

    /// Whether one node changes something that `is_own` does not name.
    pub fn changes_others(&self, node: &Node, is_own: impl Fn(&str) -> bool) -> bool {
        let is_foreign =
            |place: &Node| !place.chain().first().is_some_and(|root| is_own(root.label));
        match node.form {
            Form::Assignment => {
                let operand = || node.children().iter().find(|part| !part.chain().is_empty());
                node.target()
                    .or_else(operand)
                    .is_none_or(|target| match target.form {
                        Form::List => target.children().iter().any(is_foreign),
                        _ => is_foreign(target),
                    })
            }
            Form::Call => {
                let links = node.chain();
                let first_argument = links
                    .last()
                    .and_then(|last| last.arguments?.children().first());
                let is_made_here = |object: &Node| {
                    object.form == Form::List
                        || object.kind == "new_expression"
                        || !is_foreign(object)
                };
                // `jest.fn()` makes a mock, where `spyOn` replaces something with one.
                let is_on_own_object = first_argument.is_some_and(is_made_here)
                    || links.iter().any(|link| link.label == "fn");
                is_call_of(node, self.patching) && !is_on_own_object
                    || links.len() > 1
                        && is_call_of(node, MUTATING)
                        && is_foreign(node)
                        && !node.dotted().starts_with("sys.path.")
            }
            _ => false,
        }
    }

    /// Like [`Self::disturbs`], but without the functions that the code only makes.
    pub fn disturbs_at_once(&self, code: &Node) -> bool {
        let disturbs = |node: &&Node| self.is_skip(node) || self.changes_others(node, |_| false);
        run_at_once(code).iter().any(disturbs)
    }

    /// Whether some code may skip its test, or change anything that it did not make itself.
    pub fn disturbs(&self, code: &Node) -> bool {
        let names = Names::of([code]);
        let is_own = |name: &str| names.bound.contains(name) || name == "this";
        self.skips(code) || code.walk().any(|node| self.changes_others(node, is_own))
    }
}

fn is_asserting_call(node: &Node) -> bool {
    let links = node.chain();
    let is_asserting = |label: &str| {
        let label = label.trim_start_matches('_');
        let starts = [
            "assert",
            "Assert",
            "debug_assert",
            "expect",
            "Expect",
            "should",
        ];
        starts.iter().any(|start| label.starts_with(start))
            || matches!(label, "raises" | "warns")
            || matches!(label, "require" | "Require") && links.len() > 1
    };
    // `expect.extend(matchers)` and `chai.should()` set a library up.
    let is_set_up = match links.as_slice() {
        [root, _] if root.label == "expect" => root.arguments.is_none(),
        [.., last] => last.label == "should",
        [] => false,
    };
    !is_set_up && links.iter().any(|link| is_asserting(link.label))
}

fn is_failure(statement: &Node) -> bool {
    let links = statement.chain();
    // A logger has methods of these names too.
    let is_on_test = links.len() == 1
        || links
            .first()
            .is_some_and(|root| !root.label.contains("log"));
    is_call_of(statement, FAILING) && is_on_test
}

/// What follows a reported failure cannot make the test pass.
fn until_failure(block: &Node) -> &[Node] {
    let statements = block.children();
    let failure = statements.iter().position(is_failure);
    &statements[..failure.map_or(statements.len(), |index| index + 1)]
}

/// The calls in a compound statement that are outside its blocks.
fn head_of(statement: &Node) -> impl Iterator<Item = &Node> {
    let head = statement.walk_where(|node| node.form != Form::Block);
    head.filter(|node| node.form == Form::Call)
}
