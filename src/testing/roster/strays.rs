//! Finds the new tests that no run of the task reaches, as in a new package or a misnamed file.

use foldhash::HashMap;

use super::definitions::Expected;
use super::files::Extent;
use super::neighbours::Neighbour;
use super::roll::{Parsed, Roll};
use super::subject::Subject;
use crate::os::fs::tree_path::{parent, upwards};
use crate::testing::files::Side;
use crate::testing::globs::Globs;
use crate::testing::layout::SET_ASIDE;
use crate::testing::results::TestResult;
use crate::testing::syntax::Standing;

/// In any other file of Python, `test_client` is as likely a helper as a test.
const PYTHON_TESTS: &[&str] = &["test{s,_*}.py", "*_test{,s}.py"];

/// Returns those of the `newcomers` of the roll that this run should report as unreached.
/// `extent` says which files the roll has.
pub fn among(
    newcomers: impl Iterator<Item = usize>,
    roll: &Roll<'_>,
    extent: Extent,
    subject: &Subject<'_>,
    neighbours: &[Neighbour<'_>],
    now: &[TestResult],
) -> Vec<usize> {
    let mut strays = Vec::from_iter(newcomers.filter(|index| {
        let definition = &roll.definitions[*index];
        subject.versions.is_added(definition.file.path)
            && definition.test.running.standing == Standing::Run
            && !matches!(definition.expected, Expected::Surely | Expected::Never)
            && !roll.tally_of_file(*index).is_reported()
            && !roll.tally(*index).is_reported()
            && !roll.tally(*index).may_have_run
    }));
    if strays.is_empty() || subject.sure_reach().is_none() || subject.names_paths() {
        return Vec::new();
    }
    let (set_aside, python_tests) = (Globs::new(SET_ASIDE), Globs::new(PYTHON_TESTS));
    strays.retain(|index| {
        let id @ (path, _) = roll.id(*index);
        let is_of_another = |other: &Neighbour<'_>| {
            other.answers_for(subject, path) || other.expects(subject.versions, id)
        };
        (!path.ends_with(".py") || python_tests.covers(path))
            && !set_aside.covers(path)
            && !neighbours.iter().any(is_of_another)
    });
    if strays.is_empty() {
        return strays;
    }
    let entered = match extent {
        Extent::All => entered_directories(roll, subject),
        Extent::Changed => {
            let parsed = Parsed::of(subject, Extent::All);
            entered_directories(&Roll::call(subject, &parsed, Side::New, now), subject)
        }
    };
    // Beside or below tests that the run leaves out, a new one is left out on purpose too.
    strays.retain(|index| {
        let mut above = upwards(parent(roll.place(*index).path));
        let nearest = above.find_map(|directory| entered.get(directory));
        nearest.is_none_or(|was_entered| *was_entered)
    });
    strays
}

/// Says for each directory with old files of tests whether the run reported any of those.
fn entered_directories(roll: &Roll<'_>, subject: &Subject<'_>) -> HashMap<String, bool> {
    let mut entered = HashMap::default();
    for (index, definition) in roll.definitions.iter().enumerate() {
        let path = definition.file.path;
        if definition.test.running.standing == Standing::Run && !subject.versions.is_added(path) {
            *entered.entry(parent(path).into()).or_default() |= roll.tally(index).is_reported();
        }
    }
    entered
}
