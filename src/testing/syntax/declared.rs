//! The little of a file that is needed to find its tests among a run's results. It holds no syntax
//! tree, so that of every file fits in memory.

use std::time::Instant;

use super::file::File;
use super::language::{Context, Language};
use super::node::{Form, Node};
use super::outline::{Effect, GroupId, Item, MarkKind, ROOT, Role};
use super::running::{Allowance, Leeway, Running, names_a_skip};
use crate::testing::limits::MAX_PARSE_TIME;

/// Each test has a copy of the names that its hooks use.
const MAX_HOOK_NAMES: usize = 100;

#[derive(Default)]
pub struct Declared {
    pub tests: Vec<DeclaredTest>,
    pub helpers: Vec<DeclaredHelper>,
    pub modules: Vec<DeclaredModule>,
    /// What its hooks allow the tests of other files that see it.
    pub allowed_to_others: Allowance,
}

pub struct DeclaredTest {
    /// With the names of its groups.
    pub name: String,
    pub line: usize,
    pub running: Running,
    /// The names that it and its hooks use, with spaces between them. `db.connect` is `connect`.
    pub uses: Box<str>,
}

pub struct DeclaredHelper {
    pub defines: Vec<String>,
    pub uses: Vec<String>,
    pub may_skip: bool,
}

pub struct DeclaredModule {
    /// Those of the inline modules around it, and then its own.
    pub names: Vec<String>,
    /// The file, if it is not the one that the name stands for.
    pub path: Option<String>,
    pub has_condition: bool,
}

impl Declared {
    /// Returns None if the text does not parse.
    pub fn read(language: &'static Language, context: &Context<'_>, text: &str) -> Option<Self> {
        let file = File::read(language, context, text, Instant::now() + MAX_PARSE_TIME).ok()?;
        let hooks =
            Vec::from_iter((0..file.outline.groups.len()).map(|group| Hooks::of(&file, group)));
        let mut declared = Self {
            allowed_to_others: hooks[ROOT].allowed_to_others,
            ..Self::default()
        };
        for item in &file.outline.items {
            match &item.role {
                Role::Test { .. } => declared.tests.push(test(&file, item, &hooks)),
                Role::Module { path, .. } => declared.modules.push(DeclaredModule {
                    names: Running::plain(&file.outline, item).titles,
                    path: path.clone(),
                    has_condition: (file.outline.marks_of(item).iter())
                        .any(|mark| mark.kind == MarkKind::Skip),
                }),
                Role::Helper { .. } | Role::Group(_) | Role::Effect(_) => {
                    declared.helpers.push(DeclaredHelper {
                        defines: bare(&item.defines),
                        uses: bare(&item.uses),
                        may_skip: may_skip(language, &item.code),
                    });
                }
                Role::StandIn | Role::Import(_) => {}
            }
        }
        declared.tests.shrink_to_fit();
        Some(declared)
    }
}

/// What acts on the tests of one group without being asked to.
#[derive(Default)]
struct Hooks {
    allowed: Allowance,
    allowed_to_others: Allowance,
    uses: Vec<String>,
}

impl Hooks {
    fn of(file: &File, group: GroupId) -> Self {
        let group = &file.outline.groups[group];
        let mut hooks = Self {
            uses: bare(group.bases.iter().chain(&group.uses)),
            ..Self::default()
        };
        for item in group
            .effects
            .iter()
            .map(|index| &file.outline.items[*index])
        {
            let is_skip = item.as_effect() == Some(Effect::Skip) && item.code.form != Form::Import;
            let skips = || is_skip || may_skip(file.language, &item.code);
            let of_any_effect = || skips().then_some(Allowance::for_all(Leeway::AbsenceOfItsFile));
            let allowed = (file.language.hook)(item)
                .or_else(of_any_effect)
                .unwrap_or_default();
            hooks.allowed = hooks.allowed.with(allowed);
            if (file.language.is_shared)(item) {
                hooks.allowed_to_others = hooks.allowed_to_others.with(allowed);
            }
            hooks.uses.extend(bare(&item.uses));
        }
        hooks.uses.sort_unstable();
        hooks.uses.dedup();
        hooks
    }
}

fn test(file: &File, test: &Item, hooks: &[Hooks]) -> DeclaredTest {
    let mut running = (file.language.running)(&file.outline, test);
    let mut uses = bare(&test.uses);
    for around in file.outline.around(test.group).map(|group| &hooks[group]) {
        running.leeway = running.leeway.max(around.allowed.leeway_of(&running));
        uses.extend(around.uses.iter().take(MAX_HOOK_NAMES).cloned());
    }
    if may_skip(file.language, &test.whole) {
        running = running.with_at_least(Leeway::Skip);
    }
    running.titles.shrink_to_fit();
    DeclaredTest {
        name: file.full_name(test),
        line: test.line,
        running,
        uses: uses.join(" ").into(),
    }
}

fn may_skip(language: &Language, code: &Node) -> bool {
    language.calls.skips(code) || names_a_skip(code)
}

fn bare<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let last_part = |name: &String| name.rsplit('.').next().unwrap_or_default().to_owned();
    names.into_iter().map(last_part).collect()
}
