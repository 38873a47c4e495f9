//! Checks every envelope under some paths, and the threads that they form.

mod baseline;
mod gates;
mod payload;
mod search;
mod threads;
mod tree;
mod verifications;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use baseline::{BASELINE_LIMITS, KnownFindings};
pub use gates::{GateFinding, Severity};
use search::EnvelopeFolder;
use threads::ThreadMessage;
pub use tree::draw;

pub use super::integrity::Condition;
use super::{Contracts, HmacKey};
use crate::fs::{Dir, Sha256, parallel};
use crate::json::Problem;
use crate::patterns::PathFilter;
use crate::sign::AllowedSigners;
use crate::wire::common::Gate;

/// Envelopes that one thread takes at a time: enough to repay opening their directory.
const BATCH: usize = 32;

pub struct Audit {
    pub contracts: Contracts,
    pub key: Option<HmacKey>,
    pub signers: Option<AllowedSigners>,
    pub needs_hmac: bool,
    pub is_strict: bool,
    pub project_root: PathBuf,
    pub exclude: PathFilter,
    pub ignore: HashSet<Gate>,
}

/// One envelope, or one directory that could not be listed.
#[derive(Debug)]
pub struct AuditedEnvelope {
    pub path: PathBuf,
    /// None for a directory.
    pub payload: Option<Condition>,
    /// In the order of the gates.
    pub findings: Vec<GateFinding>,
    /// The actual digests of the files that the findings rest on.
    digests: Vec<String>,
    /// The digest of an envelope whose signature is at fault, since that finding rests on its every byte.
    unsigned_sha256: Option<Box<Sha256>>,
    message: Option<ThreadMessage>,
}

impl Audit {
    /// The results come in the same order on every run. `progress` gets how many are done, of how many.
    pub fn run(
        &self,
        paths: &[PathBuf],
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Vec<AuditedEnvelope>, Problem> {
        let project = self.project()?;
        let found = search::search(paths, &self.exclude, &self.project_root, self.key.as_ref())?;
        let batches: Vec<(&EnvelopeFolder, &[OsString])> = (found.folders.iter())
            .flat_map(|folder| folder.envelopes.chunks(BATCH).map(move |names| (folder, names)))
            .collect();
        let (total, done) = (batches.iter().map(|(_, names)| names.len()).sum(), AtomicUsize::new(0));
        let audited = parallel::map(&batches, batches.len(), |_, (folder, names)| {
            let dir = Dir::following_links(&folder.path);
            let audit = |name: &OsString| {
                let audited = match &dir {
                    Ok(dir) => self.envelope(&project, folder, dir, name),
                    Err(error) => {
                        AuditedEnvelope::unreadable(folder.path.join(name), error, Some(Condition::Unchecked))
                    }
                };
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
                audited
            };
            names.iter().map(audit).collect::<Vec<_>>()
        });
        let mut audited: Vec<_> = audited.into_iter().flatten().chain(found.unlisted).collect();
        threads::check(&mut audited, found.whole);
        for own in &mut audited {
            own.findings.retain(|finding| !self.ignore.contains(&finding.gate));
            own.findings.sort_by_key(|finding| finding.gate);
        }
        Ok(audited)
    }

    fn project(&self) -> Result<Dir, Problem> {
        Dir::following_links(&self.project_root)
            .map_err(|error| Problem::with(&self.project_root, error).hint("give --project-root a directory"))
    }
}
