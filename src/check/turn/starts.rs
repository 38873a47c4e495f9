//! Takes the start of a turn: the tree as it is now, but with some paths as they were earlier.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::edits::Edits;
use super::kept_start::KeptStart;
use super::subject::Subject;
use crate::check::origin::{Origin, OriginChoice};
use crate::check::reading::WithoutStart;
use crate::check::record::{Purpose, RecordDraft, Shelf, Start, copies};
use crate::check::suite;
use crate::check::task::Task;
use crate::check::tree::{Extent, Root, entries, receipt_path};
use crate::diagnostic::{Error, Problem};
use crate::git::{GITIGNORE, ObjectId, RuleFile};
use crate::os::fs::{self, Dir, EntryState, Sha256, Stat, spelling, tree_path};
use crate::testing::limits::MAX_FILE_BYTES;
use crate::wire::record;

/// A file system's clock may lag this far behind the system's.
const CLOCK_LAG: Duration = Duration::from_secs(2);

/// Work that is not done with, and so stays a change under the next start.
pub struct Carried<'a> {
    pub start: &'a KeptStart,
    pub edits: &'a Edits,
}

pub struct Taken {
    pub start: KeptStart,
    /// Those of the carried edits that are still as they were left.
    pub edits: Edits,
    /// Whether somebody has edited one of the others further, which makes it theirs.
    pub was_taken_over: bool,
    /// `handoff start` refuses a `keep` that matches nothing. Here earlier work may have removed its
    /// files, and that must not switch the other criteria off.
    pub warnings: Vec<Problem>,
}

/// What a start has otherwise than the tree.
struct Earlier<'a> {
    states: BTreeMap<String, Option<EntryState>>,
    rules: &'a [RuleFile],
    baselines: Vec<record::Baseline>,
}

/// A start that is yet to be written.
struct Draft<'a> {
    root: &'a Root,
    task: &'a Task,
    present: Start<'a>,
    record: &'a Path,
    now: SystemTime,
}

impl Subject {
    /// `inner_checkout` is a repository under the root in which the agent is.
    pub fn take_start(
        &self,
        record: &Path,
        inner_checkout: Option<&Path>,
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
        let earlier = Earlier {
            states: BTreeMap::new(),
            rules: &draft.present.tree.rules,
            baselines: draft.present.baselines(),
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
        for path in carried.edits.paths() {
            let before = entries::state_at(old.entries(), path);
            let present = entries::state_at(&draft.present.tree.entries, path);
            if carried.edits.has(path, present) {
                states.insert(path.to_owned(), before);
            } else {
                was_taken_over |= present != before;
            }
        }
        let shelf = draft.shelf()?;
        let stocked = shelf.add_those_of(&carried.start.path);
        stocked.map_err(|error| draft.unwritable(&error))?;
        if !old.is_for_task(task.id(), task.sha256) {
            draft.drop_those_without_copy(&mut states, &shelf)?;
        }
        let mut edits = carried.edits.clone();
        for path in carried
            .edits
            .paths()
            .filter(|path| !states.contains_key(*path))
        {
            edits.remove(path);
        }
        let start = draft.write(Earlier {
            states,
            rules: old_rules.unwrap_or(&draft.present.tree.rules),
            baselines: old.baselines().to_vec(),
        })?;
        Ok(Taken {
            start,
            edits,
            was_taken_over,
            warnings: Vec::new(),
        })
    }

    /// Takes the start of a checkout that was entered only after `began`. What may have changed
    /// since then is as in `commit`. A run that has no older receipt there takes its baseline from
    /// `sibling`, the start of another checkout of the repository.
    pub fn take_late_start(
        &self,
        commit: ObjectId,
        began: SystemTime,
        sibling: Option<&KeptStart>,
        record: &Path,
    ) -> Result<KeptStart, Error> {
        let (root, task) = self.open()?;
        let base = OriginChoice::Base {
            revision: commit.to_string(),
            is_task_new: false,
        };
        let compared =
            (self.request(base)).compare(&root, &task, WithoutStart::Block, Extent::Whole, None)?;
        let (Some(Origin::Base(snapshot)), Some(comparison)) =
            (compared.origin, compared.comparison)
        else {
            return Err(Problem::with(&self.root, "has no commit to compare with").into());
        };
        let draft = Draft::new(&root, &task, Some(&snapshot.rules), record, began)?;
        let shelf = draft.shelf()?;
        let is_recent = |path: &Path| may_have_changed_since(&root.path.join(path), began);

        let mut states = BTreeMap::new();
        for difference in comparison.differences {
            if !is_recent(spelling::for_system(&difference.path).as_ref()) {
                continue;
            }
            if let Some(EntryState::File { sha256, .. }) = difference.before {
                let stored = snapshot.file_at(&difference.path);
                let bytes = stored.and_then(|file| snapshot.read(file, MAX_FILE_BYTES).ok()?);
                let kept = shelf.put(sha256, bytes.as_deref());
                kept.map_err(|error| draft.unwritable(&error))?;
            }
            states.insert(difference.path, difference.before);
        }
        let mut baselines = draft.present.baselines();
        baselines.retain(|baseline| !is_recent(&receipt_path(&baseline.criterion)));
        if let Some(sibling) = sibling.filter(|start| start.confirm_intact().is_ok()) {
            let stocked = shelf.add_those_of(&sibling.real_path());
            stocked.map_err(|error| draft.unwritable(&error))?;
            for baseline in sibling.read(&root)?.baselines() {
                if !baselines
                    .iter()
                    .any(|own| own.criterion == baseline.criterion)
                {
                    baselines.push(baseline.clone());
                }
            }
        }
        draft.write(Earlier {
            states,
            rules: &snapshot.rules,
            baselines,
        })
    }
}

impl<'a> Draft<'a> {
    fn new(
        root: &'a Root,
        task: &'a Task,
        earlier_rules: Option<&[RuleFile]>,
        record: &'a Path,
        now: SystemTime,
    ) -> Result<Self, Error> {
        Ok(Self {
            root,
            task,
            present: Start::take_under(earlier_rules, root, task, None)?,
            record,
            now,
        })
    }

    fn shelf(&self) -> Result<Shelf, Problem> {
        Shelf::beside(self.record).map_err(|error| self.unwritable(&error))
    }

    /// A file that only the new task takes for a test has no copy, and is taken as it is now.
    fn drop_those_without_copy(
        &self,
        states: &mut BTreeMap<String, Option<EntryState>>,
        shelf: &Shelf,
    ) -> Result<(), Error> {
        let Some(task) = self.task.version_2().filter(|task| task.reads_tests()) else {
            return Ok(());
        };
        let tree = &self.present.tree;
        let earlier = entries::overlaid(&tree.entries, states);
        for file in suite::paths_to_copy(task, &self.root.dir, tree, &earlier)? {
            if states.contains_key(file.path) && shelf.get(file.sha256).is_none() {
                states.remove(file.path);
            }
        }
        Ok(())
    }

    /// The copies of the earlier states and baselines must be on the shelf already.
    fn write(&self, earlier: Earlier<'_>) -> Result<KeptStart, Error> {
        let wanted = self.present.files_to_copy()?;
        let of_files = earlier.states.values().filter_map(|state| match state {
            Some(EntryState::File { sha256, .. }) => Some(*sha256),
            _ => None,
        });
        let of_baselines =
            (earlier.baselines.iter()).filter_map(|run| Sha256::from_hex(&run.sha256));
        let kept = (wanted.iter().map(|file| file.sha256)).chain(of_files.chain(of_baselines));

        let present = &self.present.tree.entries;
        let overlaid =
            (!earlier.states.is_empty()).then(|| entries::overlaid(present, &earlier.states));
        let write = || {
            let parent = Dir::following_links(fs::directory_of(self.record))?;
            copies::write(&self.root.dir, &wanted, &parent, self.record)?;
            copies::remove_others(kept, &parent, self.record);
            let draft = RecordDraft {
                task: self.task,
                time: self.now,
                purpose: Purpose::Start {
                    rules: earlier.rules,
                    baselines: earlier.baselines.clone(),
                },
                entries: overlaid.as_ref().unwrap_or(present),
            };
            KeptStart::write(self.record, &draft)
        };
        Ok(write().map_err(|error| self.unwritable(&error))?)
    }

    fn unwritable(&self, error: &io::Error) -> Problem {
        Problem::unwritable(self.record, error)
    }
}

/// Goes by the ctime, which no program can set. Removing a file moves that of its directory.
pub fn may_have_changed_since(path: &Path, moment: SystemTime) -> bool {
    let nearest = path.ancestors().find_map(Stat::at);
    nearest
        .and_then(Stat::changed)
        .and_then(|changed| moment.duration_since(changed).ok())
        .is_none_or(|age| age <= CLOCK_LAG)
}
