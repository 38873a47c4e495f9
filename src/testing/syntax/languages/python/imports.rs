//! Reads Python's imports.

use crate::testing::syntax::node::Node;
use crate::testing::syntax::outline::{Import, Item, Taken};

pub fn imports_in(statement: &Node) -> Vec<Item> {
    let from = statement.child("module_name").map(Node::words);
    let import = |name: &str, source: &str, taken| {
        Item::import(name, Import::new(source, "", taken), statement)
    };
    let taken = statement
        .children()
        .iter()
        .filter(|child| child.field == "name");
    let named = taken.map(|taken| {
        let path = taken.child("name").unwrap_or(taken).words();
        let alias = taken.child("alias").map(Node::text);
        let item = match (&from, alias) {
            (Some(from), _) => import(alias.unwrap_or(&path), from, Taken::Member(path.clone())),
            (None, None) => {
                let top = path.split('.').next().unwrap_or_default();
                import(top, "", Taken::Member(top.into()))
            }
            (None, Some(alias)) => {
                let (package, module) = path.rsplit_once('.').unwrap_or(("", &path));
                import(alias, package, Taken::Member(module.into()))
            }
        };
        item.at(taken)
    });
    let star = statement
        .child_of_kind("wildcard_import")
        .and(from.as_deref());
    named
        .chain(star.map(|from| import("", from, Taken::Everything)))
        .collect()
}
