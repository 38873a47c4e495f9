//! Runs an audit: finds the envelopes, checks each on all cores, and then checks their threads.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::search::{self, EnvelopeDirectory};
use super::{Audit, AuditReport, AuditedEnvelope, BASELINE_LIMITS, KnownFindings, gates, threads};
use crate::diagnostic::{Error, Problem};
use crate::document::Source;
use crate::ecl::integrity::Condition;
use crate::os::fs::Dir;
use crate::os::parallel;

/// A thread takes this many envelopes at a time, so that it need not open their directory for each
/// one.
const BATCH_SIZE: usize = 32;

struct Batch<'a> {
    directory: &'a EnvelopeDirectory,
    names: &'a [OsString],
}

impl Audit {
    /// Audits the envelopes under some paths. A path may be a directory, an envelope or a payload.
    /// A relative one starts at the project root, as does that of the baseline.
    ///
    /// A gate that fails is a result in the report. This returns an error if a path, the project
    /// root or the baseline cannot be used, or if there is no envelope at all.
    pub fn run(&self, paths: &[impl AsRef<Path>]) -> Result<AuditReport, Error> {
        if paths.is_empty() {
            return Err(Problem::general("there is no path to audit").into());
        }
        let paths: Vec<_> = paths
            .iter()
            .map(|path| self.project_root.join(path))
            .collect();
        let mut audited = self.check_all(&paths, |_, _| {})?;
        if let Some(path) = &self.baseline {
            let baseline = Source::read(&self.project_root.join(path), BASELINE_LIMITS.bytes)?;
            KnownFindings::read(&baseline, &self.project_root)?.subtract(&mut audited);
        }
        Ok(AuditReport::new(&audited))
    }

    /// Returns the envelopes in the same order on every run. `progress` gets how many are done, and
    /// the total.
    pub(crate) fn check_all(
        &self,
        paths: &[PathBuf],
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Vec<AuditedEnvelope>, Problem> {
        let project = self.open_project()?;
        let found = search::search(paths, self)?;
        let mut batches = Vec::new();
        for directory in &found.directories {
            batches.extend(
                directory
                    .envelopes
                    .chunks(BATCH_SIZE)
                    .map(|names| Batch { directory, names }),
            );
        }

        let total = batches.iter().map(|batch| batch.names.len()).sum();
        let done = AtomicUsize::new(0);
        let results = parallel::map(&batches, batches.len(), |_, Batch { directory, names }| {
            let dir = Dir::following_links(&directory.path);
            let mut audited = Vec::with_capacity(names.len());
            for name in *names {
                audited.push(match &dir {
                    Ok(dir) => gates::check(self, &project, directory, dir, name),
                    Err(error) => AuditedEnvelope::unreadable(
                        directory.path.join(name),
                        error,
                        Some(Condition::Unchecked),
                    ),
                });
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            }
            audited
        });

        let mut audited: Vec<_> = results
            .into_iter()
            .flatten()
            .chain(found.unreadable_directories)
            .collect();
        threads::check(&mut audited, found.has_directory);
        for envelope in &mut audited {
            envelope
                .findings
                .retain(|finding| !self.ignore.contains(&finding.gate));
            envelope.findings.sort_by_key(|finding| finding.gate);
        }
        Ok(audited)
    }
}
