//! Reads, writes and removes a criterion's record under `.handoff/receipts`, together with its
//! signature.

use std::io::{self, Write};
use std::path::Path;

use super::read::Record;
use super::write::RecordDraft;
use crate::check::record;
use crate::check::tree::{Root, receipt_path};
use crate::diagnostic::{Fault, Problem, sentence};
use crate::document::Source;
use crate::os::fs::{self, Dir, Staged};
use crate::sign::{Hasher, PublicKey, SignatureFile, SigningKey, signature_path};
use crate::wire::common::Id;

pub struct Receipt {
    pub content: StoredRecord,
    pub signed: Signed,
}

pub enum StoredRecord {
    Valid(Box<Record>),
    Missing,
    /// The reason follows the receipt's path, as in "is damaged".
    Invalid(String),
}

/// Who signed exactly the bytes that the record was parsed from.
pub enum Signed {
    /// There is none, or it was not looked for.
    No,
    By(Box<PublicKey>),
    /// The fault's message follows the signature's path.
    Invalid(Box<Fault>),
}

impl Receipt {
    /// The signature is looked at only if the criterion has signers.
    pub fn load(root: &Root, criterion: &Id, has_signers: bool) -> Self {
        let path = receipt_path(criterion);
        if !has_signers {
            return Self {
                content: read(root, &path, None),
                signed: Signed::No,
            };
        }
        let signature = match root.folder_of(&path) {
            Ok(folder) => SignatureFile::beside(&folder, name_of(&path)),
            Err(fs::Error::Missing) => SignatureFile::Missing,
            Err(error) => SignatureFile::Unusable(Fault::new("", error.to_string()).into()),
        };
        match signature {
            SignatureFile::Missing => Self {
                content: read(root, &path, None),
                signed: Signed::No,
            },
            SignatureFile::Unusable(fault) => Self {
                content: read(root, &path, None),
                signed: Signed::Invalid(fault),
            },
            SignatureFile::WellFormed(signature) => {
                let mut hasher = signature.hasher();
                let content = read(root, &path, Some(&mut hasher));
                let signed = match signature.signer_of_hashed(hasher) {
                    Ok(key) => Signed::By(key.into()),
                    Err(fault) => Signed::Invalid(fault),
                };
                Self { content, signed }
            }
        }
    }
}

/// Parses a record, and feeds its bytes to `hasher`. If it is valid, it has been read to its last
/// byte.
fn read(root: &Root, path: &Path, hasher: Option<&mut Hasher>) -> StoredRecord {
    let mut file = match root.open_record(path) {
        Ok(file) => file.into_reader(),
        Err(fs::Error::Missing) => return StoredRecord::Missing,
        Err(error) => return StoredRecord::Invalid(error.to_string()),
    };
    let parsed = match hasher {
        Some(hasher) => record::read(&mut hasher.tee(file)),
        None => record::read(&mut file),
    };
    match parsed {
        Ok(record) => StoredRecord::Valid(record.into()),
        Err(faults) => StoredRecord::Invalid(format!(
            "is damaged: {}",
            faults.first().map(sentence::full).unwrap_or_default()
        )),
    }
}

/// Replaces the criterion's record and its signature. A kill on the way can leave a record without
/// a signature, but never beside that of another.
pub fn write(
    root: &Root,
    criterion: &Id,
    draft: &RecordDraft<'_>,
    key: Option<&SigningKey>,
) -> Result<(), Problem> {
    let path = receipt_path(criterion);
    let sig_path = signature_path(receipt_path(criterion));
    let unwritable = |error: io::Error| Source::unwritable(&path, &error);
    let sig_unwritable = |error: io::Error| Source::unwritable(&sig_path, &error);
    // A command may have removed the folder, as `git clean -x` does.
    let folder = root
        .make_folder_of(&path)
        .map_err(|error| unwritable(error.into()))?;
    let copy_of_folder = || folder.duplicate().map_err(|error| unwritable(error.into()));

    let (record, signature) = match key {
        None => (
            draft.stage(copy_of_folder()?, &path).map_err(unwritable)?,
            None,
        ),
        Some(key) => {
            // What is signed is never read back, since somebody else could swap the file first.
            let mut hasher = Hasher::for_signing();
            let record = draft
                .stage_hashed(copy_of_folder()?, &path, &mut hasher)
                .map_err(unwritable)?;
            let text = key.sign_hashed(hasher)?;
            let signature = Staged::within(copy_of_folder()?, name_of(&sig_path), |file| {
                file.write_all(text.as_bytes())
            });
            (record, Some(signature.map_err(sig_unwritable)?))
        }
    };
    folder
        .remove(name_of(&sig_path))
        .map_err(|error| sig_unwritable(error.into()))?;
    record.replace().map_err(unwritable)?;
    if let Some(signature) = signature {
        signature.replace().map_err(sig_unwritable)?;
    }
    Ok(())
}

pub fn has_signature(folder: &Dir, criterion: &Id) -> bool {
    folder
        .inspect(name_of(&signature_path(receipt_path(criterion))))
        .is_ok()
}

/// Removes the signature first, so that it is never left without its record.
pub fn remove(folder: &Dir, criterion: &Id) -> Result<(), Problem> {
    let record = receipt_path(criterion);
    for path in [signature_path(&record), record] {
        folder
            .remove(name_of(&path))
            .map_err(|error| Problem::with(&path, &error).hint(error.remedy()))?;
    }
    Ok(())
}

fn name_of(path: &Path) -> &std::ffi::OsStr {
    path.file_name().unwrap_or_default()
}
