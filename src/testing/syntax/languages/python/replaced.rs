//! In Python, a later definition of a name takes the place of an earlier one.

use foldhash::HashMap;

use crate::testing::syntax::node::{Form, Node, Span};
use crate::testing::syntax::outline::{GroupId, Mark, MarkKind, Outline, ROOT, Role};

/// Gives a skip mark to each test whose name, or whose class's name, is defined again after it.
pub fn mark_replaced_tests(outline: &mut Outline) {
    // The last definition of each name in each scope: its index, and its group.
    let mut last = HashMap::<(GroupId, &str), (usize, GroupId)>::default();
    for (index, item) in outline.items.iter().enumerate() {
        let scope = scope_of(outline, item.group);
        let is_local_import = item.as_import().is_some() && item.group != scope;
        let names = item
            .defines
            .iter()
            .chain(item.is_test().then_some(&item.name));
        for name in names.filter(|_| !is_local_import) {
            last.insert((scope, name), (index, item.group));
        }
    }
    let is_defined_again = |name: &str, group: GroupId, index: usize| {
        let found = last.get(&(scope_of(outline, group), name));
        found.is_some_and(|(later, other)| {
            let are_alternatives =
                is_conditional(outline, group) && is_conditional(outline, *other);
            *later > index && !are_alternatives
        })
    };
    let is_replaced = |index: &usize| {
        let item = &outline.items[*index];
        let class = &outline.groups[scope_of(outline, item.group)];
        is_defined_again(&item.name, item.group, *index)
            || class
                .parent
                .is_some_and(|parent| is_defined_again(&class.name, parent, *index))
    };
    for index in Vec::from_iter((0..outline.items.len()).filter(is_replaced)) {
        if let Role::Test { marks } = &mut outline.items[index].role {
            let code = Node::leaf("replaced", Form::Other, "", Span::NOWHERE);
            marks.push(Mark::new(code, MarkKind::Skip));
        }
    }
}

/// A condition or a test's own imports make groups that have no name, and are no scopes.
fn scope_of(outline: &Outline, group: GroupId) -> GroupId {
    let mut around = outline.around(group);
    around
        .find(|group| !outline.groups[*group].name.is_empty())
        .unwrap_or(ROOT)
}

fn is_conditional(outline: &Outline, group: GroupId) -> bool {
    let around = outline.around(group).map(|group| &outline.groups[group]);
    around
        .take_while(|group| group.name.is_empty())
        .any(|group| !group.marks.is_empty())
}
