//! Finds the names that some code binds, and those that it takes from outside.
//!
//! The scopes within the code are not told apart: a name that it binds anywhere is its own.

use foldhash::HashSet;

use super::node::{Form, Node, TARGET_FIELDS};

#[derive(Default)]
pub struct Names<'a> {
    pub bound: HashSet<&'a str>,
    mentioned: HashSet<&'a str>,
    members: HashSet<&'a str>,
    own_members: HashSet<&'a str>,
}

/// Returns the name under which a member is defined and looked up.
pub fn member(label: &str) -> String {
    format!(".{label}")
}

/// The same for a member of the class that the code is in.
pub fn own_member(label: &str) -> String {
    format!("self.{label}")
}

pub fn is_member(name: &str) -> bool {
    name.contains('.')
}

/// Returns the names that a declaration itself introduces, without those inside it.
pub fn declared_by(declaration: &Node) -> Vec<&str> {
    let mut names = Names::default();
    for child in declaration.children() {
        if child.form == Form::Binding && child.field != "value" {
            names.bound.extend(declared_by(child));
        } else if TARGET_FIELDS.contains(&child.field) && child.field != "parameters" {
            names.add(child, true);
        }
    }
    let mut declared = Vec::from_iter(names.bound);
    declared.sort_unstable();
    declared
}

impl<'a> Names<'a> {
    pub fn of(nodes: impl IntoIterator<Item = &'a Node>) -> Self {
        let mut names = Self::default();
        for node in nodes {
            names.add(node, false);
        }
        names
    }

    pub fn is_free(&self, name: &str) -> bool {
        self.mentioned.contains(name) && !self.bound.contains(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.mentioned.contains(name) || self.bound.contains(name)
    }

    /// The names that come from outside, and the members that are used.
    pub fn used(&self) -> impl Iterator<Item = String> {
        let free = self.mentioned.difference(&self.bound);
        let members = self.members.iter().map(|label| member(label));
        let own = self.own_members.iter().map(|label| own_member(label));
        free.map(|name| name.to_string()).chain(members).chain(own)
    }

    fn add(&mut self, node: &'a Node, is_target: bool) {
        match (node.form, node.children()) {
            (Form::Name, _) if is_target => {
                self.bound.insert(node.text());
            }
            (Form::Name, _) => {
                self.mentioned.insert(node.text());
            }
            (Form::Member, [object @ .., label]) => {
                object.iter().for_each(|part| self.add(part, false));
                self.members.insert(label.text());
                // The object may also be `type(self)` or `self.__class__`.
                let is_own = |object: &Node| {
                    object.height() < 3
                        && object
                            .walk()
                            .any(|part| matches!(part.text(), "self" | "cls"))
                };
                if object.first().is_some_and(is_own) {
                    self.own_members.insert(label.text());
                }
            }
            (Form::Binding | Form::Function | Form::Loop, children) => {
                for child in children {
                    self.add(child, TARGET_FIELDS.contains(&child.field));
                }
            }
            (_, children) => {
                for child in children {
                    let is_read = matches!(child.field, "type" | "right")
                        || child.field == "value" && node.kind != "pair_pattern";
                    self.add(child, is_target && !is_read);
                }
            }
        }
    }
}
