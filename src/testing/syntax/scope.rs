//! Finds what a name means in one version, and what acts on the tests of a group.

use super::file::File;
use super::lines::{self, Code};
use super::names;
use super::node::Node;
use super::outline::{Effect, Group, GroupId, Import, Item, ROOT, Role, Taken};
use super::sources::Sources;
use crate::testing::change::{Change, ChangeKind, Subject};
use crate::testing::files::Side;
use crate::testing::limits::MAX_HOPS;

/// A group of a file, in one version of the tree.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub sources: &'a Sources<'a>,
    pub side: Side,
    pub file: &'a File,
    pub group: GroupId,
}

/// An item, and where it is.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub scope: Scope<'a>,
    pub item: &'a Item,
}

/// The file that an import leads to.
pub struct Target {
    pub path: String,
    /// The import takes this file itself, and not a name from it.
    pub is_taken_whole: bool,
}

impl<'a> Scope<'a> {
    pub fn root(sources: &'a Sources<'a>, side: Side, path: &str) -> Option<Self> {
        Some(Self {
            sources,
            side,
            file: sources.file(side, path)?,
            group: ROOT,
        })
    }

    pub fn at(self, group: GroupId) -> Self {
        Self { group, ..self }
    }

    pub fn own(self) -> &'a Group {
        &self.file.outline.groups[self.group]
    }

    /// This scope and those around it, from the inside out.
    pub fn around(self) -> impl Iterator<Item = Self> {
        let groups = self.file.outline.around(self.group);
        groups.map(move |group| self.at(group))
    }

    /// Every item of the file.
    pub fn items(self) -> impl Iterator<Item = Found<'a>> {
        self.file
            .outline
            .items
            .iter()
            .map(move |item| self.found(item))
    }

    /// Returns the definitions of a name in the nearest scope that has any.
    pub fn look_up(self, name: &str) -> Vec<Found<'a>> {
        let inner = self.around().map(|scope| scope.members(name));
        let shared = self.seen().map(|scope| {
            let mut members = scope.members(name);
            members.retain(|found| (self.file.language.is_shared)(found.item));
            members
        });
        inner
            .chain(shared)
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// Returns the definitions of a name in this very scope. An import of test code is replaced by
    /// what it imports.
    pub fn members(self, name: &str) -> Vec<Found<'a>> {
        self.members_within(name, MAX_HOPS)
    }

    /// Returns all that acts on the tests of this scope without being asked to.
    pub fn effects(self) -> Vec<Found<'a>> {
        let shared = self.seen().flat_map(|scope| {
            let effects = scope.effects_of_own_file().into_iter();
            effects.filter(move |found| (self.file.language.is_shared)(found.item))
        });
        let mut effects = Vec::from_iter(shared.chain(self.effects_of_own_file()));
        self.sources.budget.spend(effects.len());
        // Only statements run in an order that matters.
        effects.sort_by_key(|found| match found.item.as_effect() {
            Some(Effect::Statement) => None,
            _ => Some((found.item.code.digest(), std::ptr::from_ref(found.item))),
        });
        effects.dedup_by(|one, other| std::ptr::eq(one.item, other.item));
        effects
    }

    pub fn imports(self) -> impl Iterator<Item = (Found<'a>, &'a Import)> {
        let items = self.listed(&self.own().imports);
        items.filter_map(|found| Some((found, found.item.as_import()?)))
    }

    /// Returns None for an import of something outside the tree.
    pub fn target(self, import: &Import) -> Option<Target> {
        let find = |source: &str, is_taken_whole| {
            let paths = (self.file.language.resolve)(&self.file.path, source);
            self.sources.budget.spend(paths.len());
            let mut paths = paths.into_iter().filter(|path| *path != self.file.path);
            let path = paths.find(|path| self.sources.versions.has(self.side, path))?;
            Some(Target {
                path,
                is_taken_whole,
            })
        };
        let source = import.source.as_str();
        match &import.taken {
            Taken::Member(member) if source.is_empty() => find(member, true),
            Taken::Member(member) => {
                let dot = if source.ends_with('.') { "" } else { "." };
                find(&format!("{source}{dot}{member}"), true).or_else(|| find(source, false))
            }
            Taken::Whole | Taken::Everything => find(source, true),
        }
    }

    fn found(self, item: &'a Item) -> Found<'a> {
        Found {
            scope: self.at(item.group),
            item,
        }
    }

    fn listed(self, indexes: &'a [usize]) -> impl Iterator<Item = Found<'a>> {
        indexes
            .iter()
            .map(move |index| self.found(&self.file.outline.items[*index]))
    }

    fn seen(self) -> impl Iterator<Item = Self> {
        let paths = self.sources.seen_from(&self.file.path).iter();
        paths.filter_map(move |path| Self::root(self.sources, self.side, path))
    }

    fn members_within(self, name: &str, hops: usize) -> Vec<Found<'a>> {
        if hops == 0 || !self.sources.budget.spend(1 + self.own().imports.len()) {
            return Vec::new();
        }
        let mut members = Vec::new();
        for item in self.file.outline.definitions(self.group, name) {
            let imported = item.as_import().and_then(|import| match &import.taken {
                Taken::Member(member) => Some(self.source_of(import)?.exported(member, hops - 1)),
                Taken::Whole | Taken::Everything => None,
            });
            members.extend(
                imported
                    .filter(|found| !found.is_empty())
                    .unwrap_or_else(|| vec![self.found(item)]),
            );
        }
        for (_, import) in self
            .imports()
            .filter(|(_, import)| import.taken == Taken::Everything)
        {
            members.extend(
                self.source_of(import)
                    .into_iter()
                    .flat_map(|source| source.members_within(name, hops - 1)),
            );
        }
        self.sources.budget.spend(members.len());
        members
    }

    /// An export under a name comes before a definition of that name.
    fn exported(self, name: &str, hops: usize) -> Vec<Found<'a>> {
        let mut exports = self.members_within(&names::member(name), hops);
        exports.retain(|found| matches!(found.item.role, Role::Helper { owner: None }));
        match exports.is_empty() {
            true => self.members_within(name, hops),
            false => exports,
        }
    }

    /// The scope that an import takes names from, if that is in the tests' code.
    fn source_of(self, import: &Import) -> Option<Self> {
        let last = import.source.rsplit('.').next().unwrap_or_default();
        let mut nearby = self
            .around()
            .flat_map(|scope| self.file.outline.definitions(scope.group, last));
        let inline = nearby.find_map(|item| match item.role {
            Role::Group(group) if self.file.language.marks_test_code => Some(self.at(group)),
            _ => None,
        });
        inline.or_else(|| {
            let target = self.target(import)?;
            let is_module = target.is_taken_whole && matches!(import.taken, Taken::Member(_));
            Self::root(self.sources, self.side, &target.path).filter(|_| !is_module)
        })
    }

    fn effects_of_own_file(self) -> Vec<Found<'a>> {
        let mut effects = Vec::from_iter(self.listed(&self.file.patches));
        for scope in Vec::from_iter(self.around()).into_iter().rev() {
            for (found, import) in scope.imports() {
                effects.extend(scope.effects_of_import(found.item, import));
            }
            effects.extend(self.listed(&scope.own().effects));
        }
        effects.retain(|found| {
            found
                .item
                .as_effect()
                .is_some_and(|effect| effect != Effect::Focus)
        });
        effects
    }

    fn effects_of_import(self, item: &Item, import: &Import) -> Vec<Found<'a>> {
        let target = self
            .target(import)
            .filter(|target| self.sources.is_test_code(self.side, &target.path));
        let Some(source) =
            target.and_then(|target| Self::root(self.sources, self.side, &target.path))
        else {
            return Vec::new();
        };
        let taken = match import.taken {
            Taken::Everything => source.listed(&source.own().effects).collect(),
            Taken::Member(_) | Taken::Whole => self.members(&item.name),
        };
        source.listed(&source.file.patches).chain(taken).collect()
    }
}

impl<'a> Found<'a> {
    pub fn path(self) -> &'a str {
        &self.scope.file.path
    }

    /// Its name, after those of the groups around it.
    pub fn full_name(self) -> String {
        self.scope.file.full_name(self.item)
    }

    pub fn code(self) -> Code<'a> {
        self.showing(vec![&self.item.whole])
    }

    /// Its code, with the marks of the groups around it.
    pub fn code_with_marks(self) -> Code<'a> {
        let marks = self
            .scope
            .file
            .outline
            .marks_of(self.item)
            .into_iter()
            .map(|mark| &mark.code);
        let span = self.item.whole.span;
        let outside = marks.filter(|mark| {
            mark.span.first < span.first || mark.span.last > span.last || mark.kind == "condition"
        });
        self.showing(outside.chain([&self.item.whole]).collect())
    }

    /// Returns these nodes of its file, or none if there are no steps left to compare them.
    fn showing(self, mut nodes: Vec<&'a Node>) -> Code<'a> {
        nodes.retain(|node| {
            let budget = &self.scope.sources.budget;
            !budget.is_spent() && budget.spend(5 * node.walk().count())
        });
        Code {
            lines: &self.scope.file.lines,
            nodes,
        }
    }

    /// A change to this piece of support.
    pub fn change(self, kind: ChangeKind) -> Change {
        Change::new(Subject::Support, kind, self.path())
            .named(&self.item.name, Some(self.item.line))
    }

    /// The same for a piece that only one version has, with all its lines.
    pub fn one_sided_change(self, kind: ChangeKind) -> Change {
        let lines = match kind {
            ChangeKind::Removed => lines::differing(&self.code(), &Code::default()),
            _ => lines::differing(&Code::default(), &self.code()),
        };
        self.change(kind).showing(lines)
    }
}
