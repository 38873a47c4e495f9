//! Finds the tests, groups and hooks that a file of JavaScript declares.

use foldhash::HashSet;

use crate::testing::limits::MAX_HOPS;
use crate::testing::syntax::idioms;
use crate::testing::syntax::language::Context;
use crate::testing::syntax::names;
use crate::testing::syntax::node::{Form, Link, Node};
use crate::testing::syntax::outline::{
    Effect, GroupId, Import, Item, Mark, MarkKind, Outline, ROOT, Taken,
};

const TESTS: &[&str] = &["it", "test", "specify"];
const GROUPS: &[&str] = &["describe", "suite", "context"];
const HOOKS: &[&str] = &[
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

pub fn outline(outline: &mut Outline, root: &Node, _: &Context<'_>) {
    let declarations = root
        .walk()
        .filter(|node| matches!(node.kind, "function_declaration" | "variable_declarator"));
    let suites = declarations.filter(|declaration| has_tests(declaration));
    let mut reader = Reader {
        outline,
        suites: suites.map(Node::name).collect(),
        returns: Vec::new(),
    };
    reader.block(root, ROOT);
}

/// A call such as `it.skip('name', () => {})`.
struct Declaration<'a> {
    links: Vec<Link<'a>>,
    /// The link that has the title and the function.
    declaring: usize,
    is_group: bool,
}

impl<'a> Declaration<'a> {
    fn of(statement: &'a Node) -> Option<Self> {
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

    fn title(&self) -> Option<&'a Node> {
        let first = self.arguments().first();
        first.filter(|first| first.form != Form::Function && first.kind != "object")
    }

    fn function(&self) -> Option<&'a Node> {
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

    fn is_focused(&self) -> bool {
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

    fn marks(&self, statement: &Node) -> Vec<Mark> {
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
    fn parts(&self) -> Vec<Node> {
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

struct Reader<'a> {
    outline: &'a mut Outline,
    /// The functions of this file that declare tests.
    suites: HashSet<&'a str>,
    /// The statements so far that may leave the blocks which are being read.
    returns: Vec<Mark>,
}

impl Reader<'_> {
    fn block(&mut self, block: &Node, group: GroupId) {
        let outer = self.returns.len();
        for statement in block.children() {
            self.statement(statement, group);
            if idioms::jumps(statement) {
                let head = statement.child("condition").unwrap_or(statement);
                self.returns.push(Mark::new(head.clone(), MarkKind::Skip));
            }
        }
        self.returns.truncate(outer);
    }

    fn statement(&mut self, statement: &Node, group: GroupId) {
        if let Some(declaration) = Declaration::of(statement) {
            return self.declaration(statement, &declaration, group);
        }
        let items = match (statement.kind, statement.child("declaration")) {
            ("export_statement", Some(declaration)) => return self.statement(declaration, group),
            ("export_statement", None) => exports_in(statement),
            ("import_statement", _) => imports_in(statement),
            ("lexical_declaration" | "variable_declaration", _) => {
                return self.block(statement, group);
            }
            ("return_statement", _) if statement.children().last().is_some_and(has_tests) => {
                return statement
                    .children()
                    .iter()
                    .skip(1)
                    .for_each(|value| self.statement(value, group));
            }
            _ if has_tests(statement) && self.blocks(statement, group) => return,
            ("pragma", _) => vec![Item::effect(Effect::Hook, "", statement)],
            _ if matches!(statement.form, Form::Binding | Form::Function) => {
                definitions_in(statement)
            }
            _ if statement.target().is_some_and(is_export) => exports_in(statement),
            _ => vec![self.call(statement, group)],
        };
        items
            .into_iter()
            .for_each(|item| self.outline.add(group, item));
    }

    /// Reads the blocks with tests in a loop, a condition or a function. Returns false if there are
    /// none.
    fn blocks(&mut self, statement: &Node, group: GroupId) -> bool {
        let blocks = self.outline.add_blocks(group, statement, has_tests);
        for (inner, block) in &blocks {
            self.block(block, *inner);
        }
        if let Some((inner, _)) = blocks.first().filter(|_| statement.form != Form::Loop) {
            let head = self.outline.groups[*inner]
                .marks
                .first()
                .map(|mark| mark.code.clone());
            let declared = names::declared_by(statement);
            if let (Some(head), [name, ..]) = (head, declared.as_slice()) {
                self.outline
                    .add(group, Item::helper(name, &head).defining(declared.clone()));
            }
        }
        !blocks.is_empty()
    }

    fn declaration(&mut self, statement: &Node, declaration: &Declaration<'_>, group: GroupId) {
        let title = declaration.title().map(Node::words).unwrap_or_default();
        let runner = declaration.links.first().map(|root| root.label.to_owned());
        let mut marks = declaration.marks(statement);
        marks.extend(self.returns.iter().take(MAX_HOPS).cloned());
        if declaration.is_focused() {
            let head = Node::leaf(
                "only",
                Form::Other,
                &title,
                declaration.title().unwrap_or(statement).span,
            );
            self.outline
                .add(group, Item::effect(Effect::Focus, &title, &head));
        }
        match declaration
            .function()
            .and_then(|function| function.child("body"))
        {
            Some(body) if declaration.is_group => {
                let parameters = declaration
                    .parts()
                    .into_iter()
                    .filter(|part| part.field != "body" && !part.words().is_empty());
                let marks = marks
                    .into_iter()
                    .chain(parameters.map(|part| Mark::new(part, MarkKind::Other)));
                let inner = self.outline.add_group(group, &title, marks.collect());
                self.outline.groups[inner].uses.extend(runner);
                self.outline.add_stand_in(inner, statement);
                self.block(body, inner);
            }
            _ => {
                let test = Item::test(&title, statement, declaration.parts(), marks);
                self.outline.add(group, test.using(runner));
            }
        }
    }

    fn call(&self, statement: &Node, group: GroupId) -> Item {
        let links = statement.chain();
        let arguments = links
            .last()
            .and_then(|last| last.arguments)
            .map(Node::children);
        match (links.as_slice(), arguments.unwrap_or_default()) {
            ([.., last], _) if links.len() <= 2 && HOOKS.contains(&last.label) => {
                // mocha runs a hook that is in no group around the tests of every file.
                let effect = if group == ROOT {
                    Effect::Patch
                } else {
                    Effect::Hook
                };
                Item::effect(effect, last.label, statement)
            }
            ([only], [source]) if only.label == "require" && source.form == Form::Text => {
                Item::import("", import(source, Taken::Everything), statement)
            }
            ([only], [title, .., last])
                if title.form == Form::Text
                    && last.form == Form::Function
                    && only.label != "mock" =>
            {
                Item::test(
                    &title.words(),
                    statement,
                    vec![statement.clone()],
                    Vec::new(),
                )
            }
            ([only], _) if self.suites.contains(only.label) => {
                Item::test(only.label, statement, vec![statement.clone()], Vec::new())
            }
            _ => {
                let subject = statement
                    .target()
                    .filter(|_| statement.form == Form::Assignment);
                Item::effect(
                    Effect::Statement,
                    &subject.unwrap_or(statement).dotted(),
                    statement,
                )
            }
        }
    }
}

fn has_tests(code: &Node) -> bool {
    code.walk()
        .any(|node| node.form == Form::Call && Declaration::of(node).is_some())
}

fn import(source: &Node, taken: Taken) -> Import {
    let source = source.children().first().map_or("", Node::text);
    let is_own = source.starts_with(['.', '/', '~', '#']) || source.starts_with("@/");
    let package = if is_own {
        ""
    } else {
        source.trim_start_matches("node:")
    };
    Import::new(source, package, taken)
}

fn imports_in(statement: &Node) -> Vec<Item> {
    let Some(source) = statement.walk().find(|node| node.field == "source") else {
        return Vec::new();
    };
    let Some(clause) = statement
        .children()
        .iter()
        .find(|child| child.kind.ends_with("_clause"))
    else {
        return vec![Item::import(
            "",
            import(source, Taken::Everything),
            statement,
        )];
    };
    let is_specifier = |node: &Node| node.kind == "import_specifier";
    let items = clause
        .walk_where(|node| !is_specifier(node))
        .filter_map(|node| {
            let (name, taken) = match (node.form, node.child("name").map(Node::words)) {
                (Form::Name, _) => (node.text().into(), Taken::Whole),
                (_, Some(member)) => {
                    let alias = node.child("alias").map_or(member.clone(), Node::words);
                    (alias, Taken::Member(member))
                }
                (_, None) => return None,
            };
            Some(Item::import(&name, import(source, taken), statement).at(node))
        });
    items.collect()
}

/// A variable that is given a `require` is an import.
fn definitions_in(declaration: &Node) -> Vec<Item> {
    let declared = names::declared_by(declaration);
    let links = declaration.value().map(Node::chain).unwrap_or_default();
    let source = links
        .first()
        .filter(|root| matches!(root.label, "require"))
        .and_then(|root| root.arguments?.children().first());
    let is_plain = links.len() <= 2 && links.iter().skip(1).all(|link| link.arguments.is_none());
    let (Some(source), Some(target), true) = (source, declaration.target(), is_plain) else {
        let name = declared.first().copied().unwrap_or_default();
        return vec![Item::helper(name, declaration).defining(declared)];
    };
    let taken = |name: &str| match target.kind {
        "object_pattern" => {
            let mut pairs = target.children().iter();
            let pair = pairs.find(|pair| pair.value().is_some_and(|alias| alias.text() == name));
            Taken::Member(
                pair.and_then(|pair| pair.child("key"))
                    .map_or(name.into(), Node::words),
            )
        }
        _ => links
            .get(1)
            .map_or(Taken::Whole, |member| Taken::Member(member.label.into())),
    };
    declared
        .iter()
        .map(|name| Item::import(name, import(source, taken(name)), declaration))
        .collect()
}

fn is_export(target: &Node) -> bool {
    let dotted = target.dotted();
    dotted == "module.exports"
        || dotted.starts_with("exports.")
        || dotted.starts_with("module.exports.")
}

/// Each export is a member of its module, so that a new one changes no other. One that only passes a
/// name on needs no item.
fn exports_in(statement: &Node) -> Vec<Item> {
    let export = |name: &str, entry: &Node| {
        let value = entry.value().or(entry.child("name")).unwrap_or(entry);
        let mut item = match name {
            "mochaHooks" | "mochaGlobalSetup" => Item::effect(Effect::Hook, name, value),
            _ if value.text() == name => return None,
            _ => Item::helper(name, &value.clone().in_field("")).defining([names::member(name)]),
        };
        item.whole = entry.clone();
        Some(item)
    };
    let dotted = statement.target().map(Node::dotted).unwrap_or_default();
    let name = dotted
        .rsplit('.')
        .next()
        .filter(|name| !matches!(*name, "" | "exports"));
    let list = statement
        .child_of_kind("export_clause")
        .filter(|_| statement.child("source").is_none());
    match (
        name,
        list.or(statement.value().filter(|value| value.kind == "object")),
    ) {
        (Some(name), _) => Vec::from_iter(export(name, statement)),
        (None, Some(list)) => {
            let name_of = |entry: &Node| {
                ["key", "alias", "name"]
                    .iter()
                    .find_map(|field| entry.child(field))
                    .unwrap_or(entry)
                    .words()
            };
            list.children()
                .iter()
                .filter_map(|entry| export(&name_of(entry), entry))
                .collect()
        }
        (None, None) if statement.value().is_some() => Vec::from_iter(export("default", statement)),
        (None, None) if statement.child("source").is_some() => {
            vec![Item::effect(Effect::Statement, "export", statement)]
        }
        (None, None) => Vec::new(),
    }
}
