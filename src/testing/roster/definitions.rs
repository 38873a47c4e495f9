//! The tests that one version of the tree defines, and what a run is expected to do with each.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::naming::{Files, Home, Key, Naming, Run};
use super::subject::Subject;
use crate::testing::files::Side;
use crate::testing::limits::MAX_HOPS;
use crate::testing::syntax::{self, Allowance, DeclaredTest, Leeway, Standing};

pub struct Definition<'a> {
    pub file: Rc<FileOfTests<'a>>,
    pub test: &'a DeclaredTest,
    pub expected: Expected,
    pub leeway: Leeway,
}

pub struct FileOfTests<'a> {
    pub path: &'a str,
    home: Home,
    naming: &'static Naming,
}

/// Whether a test is within the run's reach. The surest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expected {
    Surely,
    /// It is if another test of its file was reported.
    WithItsFile,
    WithItsGroup,
    IfReported,
    /// The command leaves it out on purpose, or may.
    Never,
}

impl<'a> Definition<'a> {
    /// What a result may know it by.
    pub fn keys(&self, run: &Run<'_>) -> Vec<Key> {
        (self.file.naming.keys_of_test)(run, &self.file.home, self.test)
    }

    /// The titles of its groups.
    pub fn group(&self) -> &'a [String] {
        self.test
            .running
            .titles
            .split_last()
            .map_or(&[], |(_, groups)| groups)
    }
}

pub fn of<'a>(
    subject: &Subject<'_>,
    naming: &'static Naming,
    side: Side,
    files: &'a Files<'a>,
) -> Vec<Definition<'a>> {
    let (reaches, sure_reach) = (subject.reaches(), subject.sure_reach());
    let skipping = skipping_helpers(files);
    let shared = Vec::from_iter(files.iter().filter(|(path, file)| {
        file.allowed_to_others != Allowance::default() && syntax::is_shared(path)
    }));
    let mut definitions = Vec::new();
    for (path, home) in (naming.homes)(&subject.run(), side, files) {
        let of_hooks = shared
            .iter()
            .filter(|(other, _)| syntax::is_seen_by(other, path));
        let of_hooks = of_hooks.fold(Allowance::default(), |all, (_, file)| {
            all.with(file.allowed_to_others)
        });
        let is_sure = sure_reach.is_some_and(|sure| sure.finds(&home.searched_as));
        let file = Rc::new(FileOfTests { path, home, naming });
        let (home, declared) = (&file.home, &files[path]);
        for test in &declared.tests {
            let running = &test.running;
            let is_left_out = reaches.iter().any(|reach| {
                reach.is_filtered
                    || running
                        .labels
                        .iter()
                        .any(|label| reach.unwanted_labels.contains(label))
            });
            let has_skipping_helper = test.uses.split(' ').any(|name| skipping.contains(name));
            let of_helpers = if has_skipping_helper {
                Leeway::Skip
            } else {
                Leeway::None
            };
            let leeway = running
                .leeway
                .max(home.leeway)
                .max(of_hooks.leeway_of(running));
            definitions.push(Definition {
                file: file.clone(),
                test,
                expected: match running.standing {
                    _ if is_left_out => Expected::Never,
                    _ if !home.is_built => Expected::IfReported,
                    Standing::Unknown => Expected::IfReported,
                    Standing::WithItsGroup => Expected::WithItsGroup,
                    Standing::Run if is_sure => Expected::Surely,
                    Standing::Run => Expected::WithItsFile,
                },
                leeway: leeway.max(of_helpers),
            });
        }
    }
    definitions
}

/// The names of the helpers and fixtures that may skip a test, in whichever file they are.
fn skipping_helpers<'a>(files: &'a Files<'_>) -> HashSet<&'a str> {
    let helpers = || files.values().flat_map(|file| &file.helpers);
    let mut users = HashMap::<&str, Vec<&[String]>>::default();
    for helper in helpers() {
        for name in &helper.uses {
            users.entry(name).or_default().push(&helper.defines);
        }
    }
    let mut skipping = HashSet::default();
    let direct = helpers().filter(|helper| helper.may_skip);
    let mut found = Vec::from_iter(direct.flat_map(|helper| &helper.defines));
    for _ in 0..MAX_HOPS {
        found.retain(|name| skipping.insert(name.as_str()));
        let further = found.iter().filter_map(|name| users.get(name.as_str()));
        found = further.flatten().copied().flatten().collect();
    }
    skipping
}
