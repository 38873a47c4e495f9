//! The definitions of one version of the tree, each with what became of it in one run.

use std::collections::{BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};

use super::definitions::{self, Definition, Expected};
use super::files::{self, Extent};
use super::index::{self, Attribution, Tally};
use super::names::Occurrences;
use super::naming::{Files, Naming};
use super::remark::Place;
use super::subject::Subject;
use crate::testing::change::{Changes, Renamed};
use crate::testing::files::Side;
use crate::testing::results::{Outcome, TestResult};
use crate::testing::syntax::WILDCARD;

/// Both versions of the files, in each language that the results may be in.
pub struct Parsed<'a> {
    namings: Vec<&'static Naming>,
    files: Vec<[Files<'a>; 2]>,
}

impl<'a> Parsed<'a> {
    pub fn of(subject: &'a Subject<'a>, extent: Extent) -> Self {
        let namings = subject.namings();
        let files = namings
            .iter()
            .map(|naming| files::parse(subject.versions, &subject.layout, naming.language, extent));
        Self {
            files: files.collect(),
            namings,
        }
    }

    pub fn has_changed_tests(&self, subject: &Subject<'_>) -> bool {
        let mut old = self.files.iter().flat_map(|[old, _]| old);
        old.any(|(path, file)| !file.tests.is_empty() && subject.versions.changed.contains(path))
    }

    fn definitions(&self, subject: &Subject<'_>, side: Side) -> Vec<Definition<'_>> {
        let of_each = self
            .namings
            .iter()
            .zip(&self.files)
            .flat_map(|(naming, [old, new])| {
                definitions::of(
                    subject,
                    naming,
                    side,
                    if side == Side::Old { old } else { new },
                )
            });
        of_each.collect()
    }
}

pub struct Roll<'a> {
    pub definitions: Vec<Definition<'a>>,
    attribution: Attribution,
    /// What became of the tests of each file together.
    files: HashMap<&'a str, Tally>,
    reported_groups: HashSet<(&'a str, &'a [String])>,
    has_failure: bool,
    /// For each file, the line of the last test that was reported.
    last_lines: HashMap<&'a str, usize>,
}

impl<'a> Roll<'a> {
    pub fn call(
        subject: &Subject<'_>,
        parsed: &'a Parsed<'_>,
        side: Side,
        results: &[TestResult],
    ) -> Self {
        let definitions = parsed.definitions(subject, side);
        let attribution = index::attribute(results, &definitions, &parsed.namings, &subject.run());
        let mut files = HashMap::<&str, Tally>::default();
        let mut reported_groups = HashSet::default();
        let mut last_lines = HashMap::default();
        for (definition, tally) in definitions.iter().zip(&attribution.tallies) {
            // A computed title may fit the result of any file.
            let is_guess = definition.expected != Expected::Surely
                && definition
                    .test
                    .running
                    .titles
                    .iter()
                    .any(|title| title.contains(WILDCARD));
            if tally.is_reported() && !is_guess {
                let of_file = files.entry(definition.file.path).or_default();
                of_file.passed += tally.passed;
                of_file.skipped += tally.skipped;
                of_file.failed += tally.failed;
                last_lines.insert(definition.file.path, definition.test.line);
                reported_groups.insert((definition.file.path, definition.group()));
            }
        }
        Self {
            has_failure: results
                .iter()
                .any(|result| result.outcome == Outcome::Failed),
            definitions,
            attribution,
            files,
            reported_groups,
            last_lines,
        }
    }

    pub fn tally(&self, index: usize) -> Tally {
        self.attribution.tallies[index]
    }

    pub fn tally_of_file(&self, index: usize) -> Tally {
        self.files
            .get(self.definitions[index].file.path)
            .copied()
            .unwrap_or_default()
    }

    /// Whether the run surely came to a test. After a failure, it may have stopped.
    pub fn has_come_to(&self, index: usize) -> bool {
        let Definition { file, test, .. } = &self.definitions[index];
        let (path, line) = (file.path, test.line);
        let is_past = |last: &usize| *last > line || self.tally_of_file(index).failed == 0;
        !self.has_failure || self.last_lines.get(path).is_some_and(is_past)
    }

    /// Whether a definition is within the reach of the run, as far as its results show.
    pub fn is_in_reach(&self, index: usize) -> bool {
        let definition = &self.definitions[index];
        let is_reported = self.tally(index).is_reported();
        match definition.expected {
            Expected::Surely => true,
            Expected::WithItsFile => is_reported || self.tally_of_file(index).is_reported(),
            Expected::WithItsGroup => self
                .reported_groups
                .contains(&(definition.file.path, definition.group())),
            Expected::IfReported => is_reported,
            Expected::Never => false,
        }
    }

    /// The definition of the last result of one name. That is a failure, if there is one.
    pub fn owner_in(&self, occurrences: &Occurrences) -> Option<usize> {
        let last = occurrences.indexes.clone().next_back()?;
        Some(self.attribution.owners[last]? as usize)
    }

    pub fn id(&self, index: usize) -> (&'a str, &'a str) {
        id_of(&self.definitions[index])
    }

    pub fn place(&self, index: usize) -> Place<'a> {
        let Definition { file, test, .. } = &self.definitions[index];
        Place {
            path: file.path,
            line: Some(test.line),
        }
    }
}

/// Returns for each new definition the old one that it stands for, if there is one.
pub fn origins(
    old: &[Definition<'_>],
    new: &[Definition<'_>],
    changes: &Changes,
    changed: &BTreeSet<&str>,
) -> Vec<Option<usize>> {
    let is_changed = |definition: &Definition<'_>| changed.contains(definition.file.path);
    // Both versions have the other files, and in the same order.
    let mut unchanged = (0..old.len()).filter(|index| !is_changed(&old[*index]));
    let mut unpaired = HashMap::<(&str, &str), VecDeque<usize>>::default();
    for (index, definition) in old
        .iter()
        .enumerate()
        .filter(|(_, definition)| is_changed(definition))
    {
        unpaired
            .entry(id_of(definition))
            .or_default()
            .push_back(index);
    }
    let mut renamed = HashMap::<(&str, &str), VecDeque<usize>>::default();
    for Renamed { from, to, .. } in &changes.renamed {
        let origin = unpaired
            .get_mut(&(from.path.as_str(), from.name.as_str()))
            .and_then(VecDeque::pop_back);
        renamed
            .entry((&to.path, &to.name))
            .or_default()
            .extend(origin);
    }
    let origin_of = |definition| {
        if !is_changed(definition) {
            return unchanged.next();
        }
        let id = id_of(definition);
        [&mut unpaired, &mut renamed]
            .into_iter()
            .find_map(|indexes| indexes.get_mut(&id)?.pop_front())
    };
    new.iter().map(origin_of).collect()
}

fn id_of<'a>(definition: &Definition<'a>) -> (&'a str, &'a str) {
    (definition.file.path, &definition.test.name)
}
