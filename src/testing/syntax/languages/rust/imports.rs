//! Reads Rust's `use` items.

use crate::diagnostic::text;
use crate::testing::syntax::node::Node;
use crate::testing::syntax::outline::{Import, Item, Taken};

pub fn imports_in(declaration: &Node) -> Vec<Item> {
    fn add(tree: &Node, prefix: &str, declaration: &Node, items: &mut Vec<Item>) {
        let below = |path: Option<&Node>| {
            let steps = path.into_iter().flat_map(Node::walk).map(Node::text);
            let steps = [prefix]
                .into_iter()
                .chain(steps)
                .filter(|step| !matches!(*step, "" | "::" | "*" | "self"));
            Vec::from_iter(steps).join(".")
        };
        let import = |source: &str, taken| Import::new(source, "", taken);
        match tree.kind {
            "use_list" => tree
                .children()
                .iter()
                .for_each(|tree| add(tree, prefix, declaration, items)),
            "scoped_use_list" => {
                if let Some(list) = tree.child("list") {
                    add(
                        list,
                        &text::shortened(&below(tree.child("path"))),
                        declaration,
                        items,
                    );
                }
            }
            "use_wildcard" => items.push(Item::import(
                "",
                import(&below(Some(tree)), Taken::Everything),
                declaration,
            )),
            _ => {
                let path = below(
                    tree.child("path")
                        .filter(|_| tree.kind == "use_as_clause")
                        .or(Some(tree)),
                );
                let (source, member) = path.rsplit_once('.').unwrap_or(("", &path));
                let name = tree.child("alias").map_or(member, Node::text);
                items.push(
                    Item::import(
                        name,
                        import(source, Taken::Member(member.into())),
                        declaration,
                    )
                    .at(tree),
                );
            }
        }
    }
    let mut items = Vec::new();
    if let Some(tree) = declaration.child("argument") {
        add(tree, "", declaration, &mut items);
    }
    items
}
