//! Takes the start of a turn at its prompt.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

use super::draft::{Draft, Earlier};
use super::edits::Edits;
use super::kept_start::KeptStart;
use super::subject::Subject;
use super::unsettled::Unsettled;
use crate::check::tree::entries;
use crate::diagnostic::{Error, Problem};
use crate::git::GITIGNORE;
use crate::os::fs::{Sha256, tree_path};
use crate::wire::record::Baseline;

/// The receipts that were out of date when the last turn ended. Their runs may have been made on
/// work that was then undone, so the baselines of that turn's start stay.
pub struct Outdated<'a> {
    pub start: &'a KeptStart,
    pub receipts: &'a BTreeSet<Sha256>,
}

impl Outdated<'_> {
    /// Returns the baseline that counts for a run, given the receipt that is in place.
    fn correct(&self, in_place: Baseline) -> Option<Baseline> {
        let digest = Sha256::from_hex(&in_place.sha256);
        if digest.is_some_and(|digest| self.receipts.contains(&digest)) {
            self.start.baseline_of(&in_place.criterion).cloned()
        } else {
            Some(in_place)
        }
    }
}

/// Work that is not done with, and so stays a change under the next start.
pub struct Carried<'a> {
    /// The latest one, which has the copies.
    pub start: &'a KeptStart,
    pub edits: &'a Edits,
    pub unsettled: &'a Unsettled,
    /// Whether the edits are unsettled ones that have come back, and so are older than that start.
    pub has_returned: bool,
}

pub struct Taken {
    pub start: KeptStart,
    /// Those of the carried edits that are still as they were left.
    pub edits: Edits,
    /// Whether somebody has edited one of the others further, which makes it theirs.
    pub was_taken_over: bool,
    /// `handoff start` refuses a `keep` that matches nothing. Here earlier work may have removed
    /// its files, and that must not switch the other criteria off.
    pub warnings: Vec<Problem>,
}

impl Subject {
    /// `inner_checkout` is a repository under the root in which the agent is.
    pub fn take_start(
        &self,
        record: &Path,
        inner_checkout: Option<&Path>,
        outdated: Option<Outdated<'_>>,
        unsettled: &Unsettled,
        now: SystemTime,
    ) -> Result<Taken, Error> {
        let (root, task) = self.open()?;
        let draft = Draft::new(&root, &task, None, record, now)?;
        let mut warnings = draft.present.idle_keeps()?;
        let is_seen =
            |top: &Path| (draft.present.paths()).any(|path| Path::new(path).starts_with(top));
        if let Some(unseen) = inner_checkout.filter(|top| !is_seen(top)) {
            let message =
                "has no task, and the one above ignores it, so work there is NOT verified";
            warnings.push(
                Problem::with(root.path.join(unseen), message).hint("run `handoff init` there"),
            );
        }
        let mut baselines = draft.present.baselines();
        if let Some(outdated) = outdated {
            baselines = Vec::from_iter(baselines.into_iter().filter_map(|it| outdated.correct(it)));
        }
        let earlier = Earlier {
            states: BTreeMap::new(),
            rules: &draft.present.tree.rules,
            baselines,
            unsettled,
        };
        Ok(Taken {
            start: draft.write(earlier)?,
            edits: Edits::default(),
            was_taken_over: false,
            warnings,
        })
    }

    /// The baselines stay those of the earlier start, since the later runs were made on that work.
    /// That start may have been taken with another task.
    pub fn take_start_before(
        &self,
        carried: &Carried<'_>,
        record: &Path,
        now: SystemTime,
    ) -> Result<Taken, Error> {
        let (root, task) = self.open()?;
        carried.start.confirm_intact()?;
        let old = carried.start.read(&root)?;
        let has_edited_rules =
            (carried.edits.paths()).any(|path| tree_path::name(path) == GITIGNORE);
        let old_rules = has_edited_rules.then(|| old.rules());
        let draft = Draft::new(&root, &task, old_rules, record, now)?;

        let mut states = BTreeMap::new();
        let mut was_taken_over = false;
        for (path, edit) in carried.edits.iter() {
            let present = entries::state_at(&draft.present.tree.entries, path);
            if present == edit.after {
                states.insert(path.to_owned(), edit.before);
            } else {
                was_taken_over |= present != edit.before;
            }
        }
        let shelf = draft.shelf()?;
        let stocked = shelf.add_those_of(&carried.start.path);
        stocked.map_err(|error| draft.unwritable(&error))?;
        if !old.is_for_task(task.id(), task.sha256) {
            draft.drop_those_without_copy(&mut states, &shelf)?;
        }
        let mut edits = carried.edits.clone();
        edits.0.retain(|path, _| states.contains_key(path));
        let start = draft.write(Earlier {
            states,
            rules: old_rules.unwrap_or(&draft.present.tree.rules),
            baselines: match carried.has_returned {
                true => carried.unsettled.baselines.clone(),
                false => old.baselines().to_vec(),
            },
            unsettled: carried.unsettled,
        })?;
        Ok(Taken {
            start,
            edits,
            was_taken_over,
            warnings: Vec::new(),
        })
    }
}
