//! Makes up the start of a checkout that the gate did not see at the prompt.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::draft::{Draft, Earlier};
use super::kept_start::KeptStart;
use super::subject::Subject;
use super::unsettled::Unsettled;
use crate::check::origin::{Origin, OriginChoice};
use crate::check::reading::WithoutStart;
use crate::check::tree::{Extent, receipt_path};
use crate::diagnostic::{Error, Problem};
use crate::git::ObjectId;
use crate::os::fs::{EntryState, Stat, spelling};
use crate::testing::limits::MAX_FILE_BYTES;

/// A file system's clock may lag this far behind the system's.
const CLOCK_LAG: Duration = Duration::from_secs(2);

impl Subject {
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
        if let Some(sibling) = sibling {
            let stocked = shelf.add_those_of(&sibling.real_path());
            stocked.map_err(|error| draft.unwritable(&error))?;
            for baseline in &sibling.baselines {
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
            unsettled: &Unsettled::default(),
        })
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
