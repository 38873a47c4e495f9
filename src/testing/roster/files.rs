//! Parses the files in which tests may be defined. One that did not change is parsed once.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::naming::Files;
use crate::os::parallel;
use crate::testing::files::{Side, Versions};
use crate::testing::layout::{Layout, Part};
use crate::testing::limits::MAX_FILE_BYTES;
use crate::testing::syntax::{self, Context, Declared, Language};

/// Which files to parse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    All,
    /// Those that changed, and those that make them part of the program.
    Changed,
}

struct Job<'a> {
    side: Side,
    context: Context<'a>,
    text: Option<String>,
}

/// Returns the files of the start, and those of now. One that does not parse in either version is
/// in neither, so that its tests count as ones whose definitions are not known.
pub fn parse<'a>(
    versions: &'a Versions<'a>,
    layout: &'a Layout<'a>,
    language: &'static Language,
    extent: Extent,
) -> [Files<'a>; 2] {
    let [mut old, mut new] = [Files::new(), Files::new()];
    let mut unreadable = Vec::new();
    let mut jobs = paths(versions, language, extent)
        .into_iter()
        .flat_map(|path| jobs_for(versions, layout, language, path))
        .peekable();
    while jobs.peek().is_some() {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while let Some(job) = jobs.next_if(|_| bytes < MAX_FILE_BYTES) {
            bytes += job.text.as_ref().map_or(0, String::len) as u64;
            batch.push(job);
        }
        let parsed = parallel::map(&batch, usize::MAX, |_, job| {
            Declared::read(language, &job.context, job.text.as_ref()?)
        });
        for (Job { side, context, .. }, declared) in batch.into_iter().zip(parsed) {
            let Some(declared) = declared.map(Rc::new) else {
                unreadable.push(context.path);
                continue;
            };
            if side == Side::Old || !versions.changed.contains(context.path) {
                old.insert(context.path, declared.clone());
            }
            if side == Side::New {
                new.insert(context.path, declared);
            }
        }
    }
    for path in unreadable {
        old.remove(path);
        new.remove(path);
    }
    [old, new]
}

/// Returns the files in one language that define tests.
pub fn files_with_tests<'a>(
    versions: &'a Versions<'a>,
    layout: &'a Layout<'a>,
    language: &'static Language,
) -> Vec<&'a str> {
    let [_, files] = parse(versions, layout, language, Extent::All);
    let with_tests = files.into_iter().filter(|(_, file)| !file.tests.is_empty());
    with_tests.map(|(path, _)| path).collect()
}

fn paths<'a>(
    versions: &Versions<'a>,
    language: &'static Language,
    extent: Extent,
) -> BTreeSet<&'a str> {
    let is_in_language = |path: &&str| syntax::is_written_in(path, language);
    let mut paths = BTreeSet::from_iter(versions.changed.iter().copied().filter(is_in_language));
    if extent == Extent::All {
        paths.extend(versions.new.iter().copied().filter(is_in_language));
        return paths;
    }
    let mut pending = Vec::from_iter(paths.iter().copied());
    while let Some(path) = pending.pop() {
        for parent in (language.parents)(path) {
            let found = versions
                .new
                .binary_search(&parent.as_str())
                .map(|index| versions.new[index]);
            pending.extend(found.ok().filter(|parent| paths.insert(parent)));
        }
    }
    paths
}

fn jobs_for<'a>(
    versions: &Versions<'_>,
    layout: &'a Layout<'a>,
    language: &Language,
    path: &'a str,
) -> Vec<Job<'a>> {
    let Part::Code { is_in_test_place } = layout.part(path) else {
        return Vec::new();
    };
    let sides = [Side::Old, Side::New].into_iter();
    let sides = sides.filter(|side| *side == Side::New || versions.changed.contains(path));
    let job = |side| {
        let text = versions.text(side, path)?.ok();
        let is_idle = |text: &String| !is_in_test_place && language.is_plain_source(text);
        Some(Job {
            side,
            text: text.map(|text| if is_idle(&text) { String::new() } else { text }),
            context: Context {
                path,
                is_test_code: is_in_test_place,
                is_run_as_script: false,
                names: layout.test_names(),
            },
        })
    };
    sides.filter_map(job).collect()
}
