//! Judges the tests whose definitions are not known, by their results and by the text of the tree.

use foldhash::HashMap;

use super::names::Named;
use super::remark::{Remark, RemarkKind};
use super::subject::Subject;
use crate::testing::files::Side;
use crate::testing::limits::MAX_SEARCHED_NAMES;
use crate::testing::results::{GROUP_SEPARATOR, TestResult};
use crate::testing::words;

/// A doc test is named after an item that one of these declares.
const ITEM_KEYWORDS: &[&str] = &[
    "fn",
    "struct",
    "enum",
    "trait",
    "type",
    "mod",
    "const",
    "static",
    "macro_rules!",
];

/// mocha and JUnit report a failure outside any test under a name with one of these.
const SIGNS_OF_A_HOOK: &[&str] = &[
    "\" hook",
    "outside test suite",
    "initializationError",
    "classMethod",
];

/// Where a name is written in the files of the tests.
#[derive(Clone, Copy, Default)]
struct Mentions {
    in_changed_before: bool,
    in_changed_now: bool,
    in_unchanged: bool,
}

/// `differing` has the names whose results are not those of the baseline.
pub fn account_for<'a>(
    subject: &Subject<'_>,
    now: &[TestResult],
    differing: &[Named<'a>],
    remark: &mut impl FnMut(Remark<'a>),
) {
    let mut say = |kind, named: &Named<'a>| {
        remark(Remark {
            kind,
            suite: named.suite,
            name: named.name,
            place: None,
        });
    };
    let mut gained = HashMap::<&str, usize>::default();
    let mut renamed_skips = 0;
    for named in differing {
        *gained.entry(own_name(named.name)).or_default() += named.gained();
        renamed_skips +=
            usize::from(named.before.tally.skipped > 0 && !named.now.tally.is_reported());
    }
    let mut absent = Vec::new();
    for named in differing {
        let is_new_skip = named.now.tally.skipped > named.before.tally.skipped;
        // An example that is marked `ignore` was never meant to be a test.
        if is_new_skip && (named.lost() > 0 || !named.is_doc_test() && !take(&mut renamed_skips, 1))
        {
            say(RemarkKind::Skipped, named);
        } else if named.lost() > 0
            && !take(
                gained.entry(own_name(named.name)).or_default(),
                named.lost(),
            )
        {
            absent.push(named);
        }
    }

    let mut newcomers = gained.values().sum();
    let searched = Vec::from_iter(
        absent
            .iter()
            .take(MAX_SEARCHED_NAMES)
            .map(|named| spellings(named)),
    );
    let mut mentions = mentions_of(subject, &searched).into_iter();
    for named in absent {
        let mentions = mentions.next().unwrap_or_default();
        let is_removed = mentions.in_changed_before && !mentions.in_changed_now;
        // A name that is written nowhere is computed, and may differ from run to run.
        let is_computed = !mentions.in_changed_now && !mentions.in_unchanged;
        // A new test must not stand in for one that failed.
        let may_be_replaced = is_computed && named.before.tally.failed == 0;
        if !(is_removed
            || was_no_test(subject, now, named)
            || may_be_replaced && take(&mut newcomers, named.lost()))
        {
            let (now, before) = (named.now.tally.ran(), named.before.tally.ran());
            say(
                if now == 0 {
                    RemarkKind::Absent
                } else {
                    RemarkKind::RanLess { now, before }
                },
                named,
            );
        }
    }
}

/// A hook, a group or a file that failed is not reported once it works.
fn was_no_test(subject: &Subject<'_>, now: &[TestResult], named: &Named<'_>) -> bool {
    let is_container = || {
        SIGNS_OF_A_HOOK
            .iter()
            .any(|words| named.name.contains(words))
            || named.name == named.suite
            || named.suite.is_empty() && subject.had_file_or_module(named.name)
            || named.has_subtests(now)
    };
    subject.has_changed_file(named.name) || named.before.tally.passed == 0 && is_container()
}

fn take(stock: &mut usize, wanted: usize) -> bool {
    let is_enough = *stock >= wanted;
    if is_enough {
        *stock -= wanted;
    }
    is_enough
}

/// Returns a test's name without its groups and its parameters.
fn own_name(name: &str) -> &str {
    let name = name.split(['[', '(']).next().unwrap_or(name);
    let own = [GROUP_SEPARATOR, "::", ".rs - "]
        .iter()
        .fold(name, |name, separator| {
            name.rsplit(separator).next().unwrap_or(name)
        });
    own.trim()
}

/// Returns what the code of a test would have.
fn spellings(named: &Named<'_>) -> Vec<String> {
    let name = own_name(named.name);
    let item = name.split(' ').next().unwrap_or(name);
    match named.is_doc_test() {
        true => ITEM_KEYWORDS
            .iter()
            .map(|keyword| format!("{keyword} {item}"))
            .collect(),
        false => vec![name.into()],
    }
}

fn mentions_of(subject: &Subject<'_>, names: &[Vec<String>]) -> Vec<Mentions> {
    let versions = subject.versions;
    let mut all = vec![Mentions::default(); names.len()];
    if names.is_empty() {
        return all;
    }
    let old = versions.changed.iter().map(|path| (Side::Old, path));
    for (side, path) in old.chain(versions.new.iter().map(|path| (Side::New, path))) {
        let text = subject
            .is_of_tests(path)
            .then(|| versions.readable_text(side, path));
        let Some(text) = text.flatten() else { continue };
        for (spellings, mentions) in names.iter().zip(&mut all) {
            let is_mentioned = match side {
                Side::Old => &mut mentions.in_changed_before,
                Side::New if versions.changed.contains(path) => &mut mentions.in_changed_now,
                Side::New => &mut mentions.in_unchanged,
            };
            *is_mentioned |= spellings
                .iter()
                .any(|words| words::contains_whole(&text, words));
        }
    }
    all
}
