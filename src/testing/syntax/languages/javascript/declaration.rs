//! Reads the calls that declare a test or a group.

use crate::testing::syntax::node::{Form, Link, Node};
use crate::testing::syntax::outline::{Mark, MarkKind};

const TESTS: &[&str] = &["it", "test", "specify"];

const GROUPS: &[&str] = &["describe", "suite", "context"];

pub const HOOKS: &[&str] = &[
    "before",
    "after",
    "beforeEach",
    "afterEach",
    "beforeAll",
    "afterAll",
    "aroundEach",
    "setup",
    "teardown",
    "suiteSetup",
    "suiteTeardown",
];

const SKIP_MARKS: &[&str] = &["skip", "skipIf", "runIf", "todo", "failing", "fails"];

/// A call such as `it.skip('name', () => {})`.
pub struct Declaration<'a> {
    pub links: Vec<Link<'a>>,
    /// The link that has the title and the function.
    declaring: usize,
    pub is_group: bool,
}

impl<'a> Declaration<'a> {
    pub fn of(statement: &'a Node) -> Option<Self> {
        let links = statement.chain();
        let root = links.first()?.label;
        let is_one_of = |names: &[&str]| {
            names.contains(&root)
                || root
                    .strip_prefix(['x', 'f'])
                    .is_some_and(|rest| names.contains(&rest))
        };
        let is_hook = links.iter().any(|link| HOOKS.contains(&link.label));
        // `test.extend` makes a function that has a name of its own.
        let has_test_mark = links.len() == 2
            && matches!(links[1].label, "only" | "skip")
            && links[1]
                .arguments
                .is_some_and(|given| given.children().len() > 1);
        if is_hook || !(is_one_of(TESTS) || is_one_of(GROUPS) || has_test_mark) {
            return None;
        }
        let has = |form: Form| {
            let is_given = |link: &Link<'_>| {
                link.arguments.is_some_and(|given| {
                    given
                        .children()
                        .iter()
                        .any(|argument| argument.form == form)
                })
            };
            links.iter().rposition(is_given)
        };
        Some(Self {
            declaring: has(Form::Function).or_else(|| has(Form::Text))?,
            is_group: is_one_of(GROUPS) || links.iter().any(|link| link.label == "describe"),
            links,
        })
    }

    fn arguments(&self) -> &'a [Node] {
        self.links[self.declaring]
            .arguments
            .map(Node::children)
            .unwrap_or_default()
    }

    pub fn title(&self) -> Option<&'a Node> {
        let first = self.arguments().first();
        first.filter(|first| first.form != Form::Function && first.kind != "object")
    }

    pub fn function(&self) -> Option<&'a Node> {
        self.arguments()
            .iter()
            .rfind(|argument| argument.form == Form::Function)
    }

    /// The arguments that are neither the title nor the function.
    fn options(&self) -> impl Iterator<Item = &'a Node> {
        let function = self.function();
        let others = self
            .arguments()
            .iter()
            .skip(usize::from(self.title().is_some()));
        others.filter(move |argument| {
            function.is_none_or(|function| !std::ptr::eq(*argument, function))
        })
    }

    pub fn is_focused(&self) -> bool {
        let options = self.options().filter(|option| option.kind == "object");
        self.links.iter().any(|link| {
            matches!(
                link.label,
                "only" | "fit" | "ftest" | "fdescribe" | "fcontext"
            )
        }) || options
            .flat_map(Node::children)
            .any(|option| option.words() == "only:true")
    }

    pub fn marks(&self, statement: &Node) -> Vec<Mark> {
        let span = self.title().unwrap_or(statement).span;
        let word = |label: &str| Node::leaf("mark", Form::Label, label, span);
        let mut marks = Vec::new();
        for (index, link) in self.links.iter().enumerate() {
            let arguments = link.arguments.filter(|_| index != self.declaring);
            let label = match link.label {
                root if index == 0 && root.starts_with('x') => "skip",
                _ if index == 0 && arguments.is_none() => continue,
                "" | "only" | "describe" if arguments.is_none() => continue,
                label => label,
            };
            let parts = [word(label)]
                .into_iter()
                .chain(arguments.cloned())
                .collect();
            let kind = if SKIP_MARKS.contains(&label) {
                MarkKind::Skip
            } else {
                MarkKind::Other
            };
            marks.push(Mark::new(Node::around("mark", Form::Call, parts), kind));
        }
        for option in self.options().filter(|_| self.function().is_some()) {
            let settings = if option.kind == "object" {
                option.children()
            } else {
                std::slice::from_ref(option)
            };
            for setting in settings
                .iter()
                .filter(|setting| setting.words() != "only:true")
            {
                let key = setting.child("key").unwrap_or(setting).words();
                let kind = if SKIP_MARKS.contains(&key.as_str()) {
                    MarkKind::Skip
                } else {
                    MarkKind::Other
                };
                marks.push(Mark::new(setting.clone(), kind));
            }
        }
        marks
    }

    /// The parameters and the body. Whether it is an arrow or a `function` makes no difference.
    pub fn parts(&self) -> Vec<Node> {
        match self.function() {
            Some(function) => {
                let is_part =
                    |part: &&Node| matches!(part.field, "parameters" | "body") || part.kind == "*";
                function
                    .children()
                    .iter()
                    .filter(is_part)
                    .cloned()
                    .collect()
            }
            None => self.options().cloned().collect(),
        }
    }
}

pub fn has_tests(code: &Node) -> bool {
    code.walk()
        .any(|node| node.form == Form::Call && Declaration::of(node).is_some())
}
