//! Reads, writes and removes a criterion's record under `.handoff/receipts`, together with its
//! signature.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::read::{Record, RecordError};
use super::write::RecordDraft;
use crate::check::record;
use crate::check::tree::{Root, receipt_path};
use crate::diagnostic::{Fault, Problem};
use crate::os::fs::{self, Dir, Keep, Sha256, Staged};
use crate::sign::{Hasher, PublicKey, SignatureFile, SigningKey, signature_path};
use crate::wire::common::Id;
use crate::wire::task_2::Signer;

pub struct Receipt {
    pub content: Result<Record, RecordError>,
    pub signed: Signed,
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
    pub fn load(root: &Root, criterion: &Id, signers: Option<&[Signer]>) -> Self {
        Self::load_from(root, &receipt_path(criterion), signers)
    }

    pub fn load_from(root: &Root, path: &Path, signers: Option<&[Signer]>) -> Self {
        let signature = match signers.map(|_| root.directory_of(path)) {
            Some(Ok(directory)) => SignatureFile::beside(&directory, name_of(path)),
            None | Some(Err(fs::Error::Missing)) => SignatureFile::Missing,
            Some(Err(error)) => SignatureFile::Unusable(Fault::new("", error.to_string()).into()),
        };
        let (content, signed) = match signature {
            SignatureFile::Missing => (read(root, path, None), Signed::No),
            SignatureFile::Unusable(fault) => (read(root, path, None), Signed::Invalid(fault)),
            SignatureFile::WellFormed(signature) => {
                let mut hasher = signature.hasher();
                let content = read(root, path, Some(&mut hasher));
                match signature.signer_of_hashed(hasher) {
                    Ok(key) => (content, Signed::By(key.into())),
                    Err(fault) => (content, Signed::Invalid(fault)),
                }
            }
        };
        Self { content, signed }
    }
}

/// Parses a record, and feeds its bytes to `hasher`. If it is valid, it has been read to its last
/// byte.
fn read(root: &Root, path: &Path, hasher: Option<&mut Hasher>) -> Result<Record, RecordError> {
    let file = root.open_record(path).map_err(RecordError::File)?;
    match hasher {
        Some(hasher) => Ok(record::read(&mut hasher.tee(file.into_reader()))?),
        None => Ok(record::read(&mut file.into_reader())?),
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
    let unwritable = |error: io::Error| Problem::unwritable(&path, &error);
    let sig_unwritable = |error: io::Error| Problem::unwritable(&sig_path, &error);
    // A command may have removed the directory, as `git clean -x` does.
    let directory = root
        .make_directory_of(&path)
        .map_err(|error| unwritable(error.into()))?;
    let copy_of_directory = || {
        directory
            .duplicate()
            .map_err(|error| unwritable(error.into()))
    };

    // What is signed is never read back, since somebody else could swap the file first.
    let mut hasher = key.map(|_| Hasher::for_signing());
    let record = draft.stage(copy_of_directory()?, &path, hasher.as_mut());
    let record = record.map_err(unwritable)?;
    let mut signature = None;
    if let Some((key, hasher)) = key.zip(hasher) {
        let text = key.sign_hashed(hasher)?;
        let write = |file: &mut File| file.write_all(text.as_bytes());
        let staged = Staged::within(copy_of_directory()?, name_of(&sig_path), write);
        signature = Some(staged.map_err(sig_unwritable)?);
    }
    directory
        .remove(name_of(&sig_path))
        .map_err(|error| sig_unwritable(error.into()))?;
    record.replace().map_err(unwritable)?;
    if let Some(signature) = signature {
        signature.replace().map_err(sig_unwritable)?;
    }
    Ok(())
}

/// Returns None unless the criterion has a record that can be read.
pub fn digest(root: &Root, criterion: &Id) -> Option<Sha256> {
    let file = root.open_record(&receipt_path(criterion)).ok()?;
    Some(file.measure(Keep::Nothing).ok()?.sha256)
}

pub fn has_signature(directory: &Dir, criterion: &Id) -> bool {
    directory
        .inspect(name_of(&signature_path(receipt_path(criterion))))
        .is_ok()
}

/// Removes the signature first, so that it is never left without its record.
pub fn remove(directory: &Dir, criterion: &Id) -> Result<(), Problem> {
    let record = receipt_path(criterion);
    for path in [signature_path(&record), record] {
        directory
            .remove(name_of(&path))
            .map_err(|error| Problem::unusable(&path, &error))?;
    }
    Ok(())
}

fn name_of(path: &Path) -> &std::ffi::OsStr {
    path.file_name().unwrap_or_default()
}
