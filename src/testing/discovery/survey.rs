//! Asks each kind of project for its runs.

use super::plan::Plan;
use super::site::{Machine, Site};
use super::{cargo, go, javascript, make, prose, python};
use crate::testing::files::Versions;
use crate::testing::globs::Globs;
use crate::testing::layout::{Choices, Layout, Part};

/// make comes last, since it is for what the others leave.
const KINDS: &[fn(&Site<'_>, &mut Plan)] = &[
    python::plan,
    javascript::plan,
    cargo::plan,
    go::plan,
    make::plan,
];

/// Both versions are the tree as it is.
pub fn survey(versions: &Versions<'_>, machine: &Machine<'_>) -> Plan {
    let choices = Choices {
        is_added: &|_| false,
        is_left_out: &|_| false,
        commands: Vec::new(),
        has_usual_commands: true,
    };
    let layout = Layout::new(versions, choices);
    let site = Site::new(versions, &layout, machine);
    let files = || versions.new.iter().copied();
    let scripts = Globs::new(["{ci,scripts,tools,.*}/"]);
    let is_in_other_language =
        |path: &&str| layout.part(path) == Part::TestInOtherLanguage && !scripts.covers(path);
    let mut plan = Plan {
        has_tests: files().any(|path| layout.part(path) != Part::Nothing),
        uncovered: files()
            .filter(is_in_other_language)
            .map(String::from)
            .collect(),
        ..Plan::default()
    };
    for add_runs in KINDS {
        add_runs(&site, &mut plan);
    }
    plan.prose = prose::unread(&site, &plan.runs);
    plan
}
