//! Holds the files against the manifest: opened in order, then hashed side by side.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::DeliveryFailure;
use crate::fs::{self, Confined, ConfinedRoot, Keep, Measurement, parallel};
use crate::json::Fault;
use crate::wire::Valid;
use crate::wire::common::{Code, Id};
use crate::wire::task::{Artifact, MAX_EVIDENCE_BYTES, MAX_FILE_BYTES, MAX_TOTAL_BYTES, Task};

/// Hashing this much takes several times as long as starting a thread.
const BYTES_PER_THREAD: u64 = 512 << 10;

/// What became of one artifact. Only [`check`] makes one.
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

    /// The very bytes that were hashed, if a criterion parses them and they are few enough.
    pub fn bytes(self) -> Option<&'a [u8]> {
        self.kept
    }
}

impl CheckedArtifact {
    pub fn actual(&self) -> Option<&Actual> {
        self.actual.as_ref()
    }

    pub fn failure(&self) -> Option<&DeliveryFailure> {
        self.failure.as_ref()
    }

    pub fn verified<'a>(&'a self, entry: &'a Artifact) -> Option<Verified<'a>> {
        self.failure.is_none().then_some(Verified { entry, kept: self.kept.as_deref() })
    }

    /// The failure, if it is one after which nothing more may be read.
    pub fn block(&self) -> Option<&DeliveryFailure> {
        self.failure().filter(|finding| blocks(finding.code()))
    }
}

fn blocks(code: Code) -> bool {
    !matches!(
        code,
        Code::ArtifactMissing | Code::ArtifactUnreadable | Code::BytesMismatch | Code::Sha256Mismatch
    )
}

/// One result for each artifact, up to the first that blocks. Keeps the bytes of those in `parsed`.
pub fn check(root: &ConfinedRoot<'_>, task: &Valid<Task>, parsed: &[&Id]) -> Vec<CheckedArtifact> {
    hash(&task.artifacts, &open(root, &task.artifacts), parsed)
}

type Opened<'a> = Result<Confined<'a>, DeliveryFailure>;

fn open<'a>(root: &ConfinedRoot<'a>, manifest: &'a [Artifact]) -> Vec<Opened<'a>> {
    let (mut opened, mut total) = (Vec::new(), 0);
    for (index, entry) in manifest.iter().enumerate() {
        let file = root.inspect(&entry.path).map_err(|error| unusable(&error).into()).and_then(|found| {
            let size = found.stat.at_most(MAX_FILE_BYTES).map_err(|error| unusable(&error))?.size;
            if total + size > MAX_TOTAL_BYTES {
                let message = format!("takes the files past the limit of {MAX_TOTAL_BYTES} bytes in all");
                return Err(Fault::new("", message)
                    .code(Code::ArtifactTotalSize)
                    .hint("split the delivery")
                    .into());
            }
            // A file that cannot be opened is never read, so it leaves its room to the later ones.
            let file = found.open().map_err(|error| unusable(&error))?;
            total += size;
            Ok(file)
        });
        let file = file.map_err(|fault: Box<Fault<Code>>| about(index, entry, *fault));
        let blocked = file.as_ref().is_err_and(|finding| blocks(finding.code()));
        opened.push(file);
        if blocked {
            break;
        }
    }
    opened
}

fn hash(manifest: &[Artifact], opened: &[Opened<'_>], parsed: &[&Id]) -> Vec<CheckedArtifact> {
    let total: u64 = opened.iter().flatten().map(Confined::size).sum();
    let first_block = AtomicUsize::new(usize::MAX);
    let results = parallel::map(opened, (total / BYTES_PER_THREAD) as usize, |index, file| {
        let entry = manifest.get(index).filter(|_| index < first_block.load(Ordering::Relaxed))?;
        let read = file.as_ref().map_err(DeliveryFailure::clone).and_then(|file| {
            read(index, entry, file, parsed.contains(&&entry.id))
                .map_err(|error| about(index, entry, unusable(&error)))
        });
        let checked = read.unwrap_or_else(|finding| CheckedArtifact {
            actual: None,
            failure: Some(finding),
            kept: None,
        });
        if checked.block().is_some() {
            first_block.fetch_min(index, Ordering::Relaxed);
        }
        Some(checked)
    });
    results.into_iter().take(first_block.into_inner().saturating_add(1)).flatten().collect()
}

fn read(
    index: usize,
    entry: &Artifact,
    file: &Confined<'_>,
    parsed: bool,
) -> Result<CheckedArtifact, fs::Error> {
    let Artifact { id: _, path: _, bytes, sha256 } = entry;
    let keep = if parsed { Keep::UpTo(MAX_EVIDENCE_BYTES) } else { Keep::Nothing };
    let Measurement { size, sha256: digest, bytes: kept } = file.measure(keep, |_| {})?;
    let digest = digest.to_string();
    let mismatch = |code: Code, what: &str, expected: String, found: String| {
        let fault =
            Fault::new("", format!("has another {what} than the manifest gives")).code(code).found(found);
        let hint = "deliver the promised file (line-end conversion changes one too), or correct the manifest";
        Some(about(index, entry, fault.hint(hint)).expected(expected))
    };
    let failure = if size != *bytes {
        mismatch(Code::BytesMismatch, "size", format!("{bytes} bytes"), format!("{size} bytes"))
    } else if digest != **sha256 {
        mismatch(Code::Sha256Mismatch, "SHA-256", sha256.to_string(), digest.clone())
    } else {
        None
    };
    Ok(CheckedArtifact { actual: Some(Actual { bytes: size, sha256: digest }), failure, kept })
}

fn about(index: usize, entry: &Artifact, fault: Fault<Code>) -> DeliveryFailure {
    DeliveryFailure::in_file(format!("/artifacts/{index}"), &entry.path, fault)
}

/// The protocol's code for a file or root that cannot be read, and the way out.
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
            let fault =
                Fault::new("", "could not be read").code(Code::LocalReadFailed).found(error.to_string());
            return fault.hint("fix what the system reports, then try again");
        }
    };
    Fault::new("", error.to_string()).code(code).hint(error.remedy())
}

#[cfg(test)]
mod tests;
