//! Finds the tests, groups and hooks that a file of JavaScript declares.

use foldhash::HashSet;

use super::declaration::{Declaration, HOOKS, has_tests};
use super::modules::{definitions_in, exports_in, import, imports_in, is_export};
use crate::testing::limits::MAX_HOPS;
use crate::testing::syntax::idioms;
use crate::testing::syntax::language::Context;
use crate::testing::syntax::names;
use crate::testing::syntax::node::{Form, Node};
use crate::testing::syntax::outline::{
    Effect, GroupId, Item, Mark, MarkKind, Outline, ROOT, Taken,
};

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
        let title = declaration.title().map(written).unwrap_or_default();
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
                self.outline.groups[inner].title = declaration.title().cloned();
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
            _ => Item::statement(statement),
        }
    }
}

/// A syntax tree has no closing brackets.
fn written(title: &Node) -> String {
    let part = |part: &Node| match part.kind {
        "template_substitution" => part.words() + "}",
        _ => part.words(),
    };
    match title.form {
        Form::Text => title.children().iter().map(part).collect(),
        _ => title.words(),
    }
}
