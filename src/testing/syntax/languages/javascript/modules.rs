//! Reads imports and exports, those of CommonJS too.

use crate::testing::syntax::names;
use crate::testing::syntax::node::{Form, Node};
use crate::testing::syntax::outline::{Effect, Import, Item, Taken};

pub fn import(source: &Node, taken: Taken) -> Import {
    let source = source.children().first().map_or("", Node::text);
    let is_own = source.starts_with(['.', '/', '~', '#']) || source.starts_with("@/");
    let package = if is_own {
        ""
    } else {
        source.trim_start_matches("node:")
    };
    Import::new(source, package, taken)
}

pub fn imports_in(statement: &Node) -> Vec<Item> {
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
pub fn definitions_in(declaration: &Node) -> Vec<Item> {
    let declared = names::declared_by(declaration);
    let links = declaration.value().map(Node::chain).unwrap_or_default();
    let source = links
        .first()
        .filter(|root| root.label == "require")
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

pub fn is_export(target: &Node) -> bool {
    let dotted = target.dotted();
    dotted == "module.exports"
        || dotted.starts_with("exports.")
        || dotted.starts_with("module.exports.")
}

/// Each export is a member of its module, so that a new one changes no other. One that only passes a
/// name on needs no item.
pub fn exports_in(statement: &Node) -> Vec<Item> {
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
