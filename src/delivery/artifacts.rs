//! Checks the delivered files against the manifest. They are opened in order, then hashed in
//! parallel.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::DeliveryFailure;
use crate::diagnostic::{Fault, pointer};
use crate::os::fs::{self, Confined, ConfinedRoot, Keep, Measurement};
use crate::os::parallel;
use crate::wire::Valid;
use crate::wire::common::{Code, Id};
use crate::wire::task::{Artifact, MAX_EVIDENCE_BYTES, MAX_FILE_BYTES, MAX_TOTAL_BYTES, Task, at};

/// Hashing this much takes several times as long as starting a thread.
const BYTES_PER_THREAD: u64 = 512 << 10;

/// The result for one artifact. Only [`check`] makes one.
#[derive(Debug)]
pub struct CheckedArtifact {
    actual: Option<Actual>,
    failure: Option<DeliveryFailure>,
    kept: Option<Vec<u8>>,
}

#[derive(Debug)]
pub struct Actual {
    pub bytes: u64,
    pub sha256: String,
}

/// A file that has the size and digest of its manifest entry.
#[derive(Clone, Copy)]
pub struct Verified<'a> {
    entry: &'a Artifact,
    kept: Option<&'a [u8]>,
}

impl<'a> Verified<'a> {
    pub fn entry(self) -> &'a Artifact {
        self.entry
    }

    /// Returns exactly the bytes that were hashed. They are kept only if a criterion parses them
    /// and they are within the limit.
    pub fn bytes(self) -> Option<&'a [u8]> {
        self.kept
    }
}

impl CheckedArtifact {
    fn unread(failure: DeliveryFailure) -> Self {
        Self {
            actual: None,
            failure: Some(failure),
            kept: None,
        }
    }

    pub fn actual(&self) -> Option<&Actual> {
        self.actual.as_ref()
    }

    pub fn failure(&self) -> Option<&DeliveryFailure> {
        self.failure.as_ref()
    }

    pub fn verified<'a>(&'a self, entry: &'a Artifact) -> Option<Verified<'a>> {
        self.failure.is_none().then_some(Verified {
            entry,
            kept: self.kept.as_deref(),
        })
    }

    /// Returns the failure if it is one that stops the run, so that no later file may be read.
    pub fn block(&self) -> Option<&DeliveryFailure> {
        self.failure()
            .filter(|failure| !failure.code().lets_run_continue())
    }
}

/// Returns a result for each artifact, up to the first that stops the run. Keeps the bytes of those
/// in `parsed`.
pub fn check(root: &ConfinedRoot<'_>, task: &Valid<Task>, parsed: &[&Id]) -> Vec<CheckedArtifact> {
    hash(&task.artifacts, &open(root, &task.artifacts), parsed)
}

type Opened<'a> = Result<Confined<'a>, DeliveryFailure>;

fn open<'a>(root: &ConfinedRoot<'a>, manifest: &'a [Artifact]) -> Vec<Opened<'a>> {
    let mut opened = Vec::new();
    let mut total_bytes = 0;
    for (index, entry) in manifest.iter().enumerate() {
        match open_one(root, entry, MAX_TOTAL_BYTES - total_bytes) {
            // A file that cannot be opened is never read, so only this case counts towards the
            // total.
            Ok(file) => {
                total_bytes += file.size();
                opened.push(Ok(file));
            }
            Err(fault) => {
                let may_continue = fault.code.lets_run_continue();
                opened.push(Err(about(index, entry, *fault)));
                if !may_continue {
                    break;
                }
            }
        }
    }
    opened
}

fn open_one<'a>(
    root: &ConfinedRoot<'a>,
    entry: &'a Artifact,
    bytes_left: u64,
) -> Result<Confined<'a>, Box<Fault<Code>>> {
    let found = root
        .inspect(&entry.path)
        .map_err(|error| unusable(&error))?;
    found
        .stat
        .at_most(MAX_FILE_BYTES)
        .map_err(|error| unusable(&error))?;
    if found.stat.size > bytes_left {
        let message = format!("takes the files past the limit of {MAX_TOTAL_BYTES} bytes in all");
        return Err(Fault::new("", message)
            .code(Code::ArtifactTotalSize)
            .hint("split the delivery")
            .into());
    }
    Ok(found.open().map_err(|error| unusable(&error))?)
}

fn hash(manifest: &[Artifact], opened: &[Opened<'_>], parsed: &[&Id]) -> Vec<CheckedArtifact> {
    let total_bytes: u64 = opened.iter().flatten().map(Confined::size).sum();
    // The index of the first artifact that stops the run. Later ones are skipped, or their results
    // dropped.
    let first_block = AtomicUsize::new(usize::MAX);
    let results = parallel::map(
        opened,
        (total_bytes / BYTES_PER_THREAD) as usize,
        |index, file| {
            if index >= first_block.load(Ordering::Relaxed) {
                return None;
            }
            let entry = manifest.get(index)?;
            let checked = match file {
                Ok(file) => read(index, entry, file, parsed.contains(&&entry.id)),
                Err(failure) => CheckedArtifact::unread(failure.clone()),
            };
            if checked.block().is_some() {
                first_block.fetch_min(index, Ordering::Relaxed);
            }
            Some(checked)
        },
    );
    results
        .into_iter()
        .take(first_block.into_inner().saturating_add(1))
        .flatten()
        .collect()
}

fn read(index: usize, entry: &Artifact, file: &Confined<'_>, is_parsed: bool) -> CheckedArtifact {
    let Artifact {
        id: _,
        path: _,
        bytes,
        sha256,
    } = entry;
    let keep = if is_parsed {
        Keep::UpTo(MAX_EVIDENCE_BYTES)
    } else {
        Keep::Nothing
    };
    let Measurement {
        size,
        sha256: digest,
        bytes: kept,
    } = match file.measure(keep, |_| {}) {
        Ok(measurement) => measurement,
        Err(error) => return CheckedArtifact::unread(about(index, entry, unusable(&error))),
    };
    let digest = digest.to_string();
    let mismatch = |code: Code, what: &str, expected: String, found: String| {
        let fault = Fault::new("", format!("has a {what} that does not match the manifest"))
            .code(code)
            .found(found);
        let hint = "deliver the promised file (line-end conversion changes one too), or correct \
                    the manifest";
        Some(about(index, entry, fault.hint(hint)).expected(expected))
    };
    let failure = if size != *bytes {
        mismatch(
            Code::BytesMismatch,
            "size",
            format!("{bytes} bytes"),
            format!("{size} bytes"),
        )
    } else if digest != **sha256 {
        mismatch(
            Code::Sha256Mismatch,
            "SHA-256",
            sha256.to_string(),
            digest.clone(),
        )
    } else {
        None
    };
    CheckedArtifact {
        actual: Some(Actual {
            bytes: size,
            sha256: digest,
        }),
        failure,
        kept,
    }
}

fn about(index: usize, entry: &Artifact, fault: Fault<Code>) -> DeliveryFailure {
    DeliveryFailure::in_file(pointer::child(at::ARTIFACTS, index), &entry.path, fault)
}

/// Returns the fault, with the protocol's code, for a file or a root that cannot be read.
pub fn unusable(error: &fs::Error) -> Fault<Code> {
    use fs::Error::*;
    let code = match error {
        Missing => Code::ArtifactMissing,
        Denied => Code::ArtifactUnreadable,
        Symlink | NotRegular | HardLinked => Code::UnsafeFile,
        NotDirectory => Code::UnsafeScope,
        TooLarge { .. } => Code::ArtifactSize,
        Changed | Locked => Code::ArtifactChanged,
        DirectoryChanged => Code::ScopeChanged,
        Unsupported => Code::SafeOpenUnavailable,
        Other(error) => {
            let fault = Fault::new("", "could not be read")
                .code(Code::LocalReadFailed)
                .found(error.to_string());
            return fault.hint("fix what the system reports, then try again");
        }
    };
    Fault::new("", error.to_string())
        .code(code)
        .hint(error.remedy())
}

#[cfg(test)]
mod tests;
