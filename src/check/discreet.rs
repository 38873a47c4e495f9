//! Findings as a model may be told them. What a file holds could pass for an instruction, so they have only
//! counts, the task's own words, and quoted names.

use super::finding::{Code, Finding};
use crate::wire::common::CheckCode;

pub struct Discreet<'a> {
    /// It reads on from the finding's path.
    pub message: &'a str,
    pub help: &'a str,
}

impl Finding {
    pub(crate) fn discreet(&self) -> Discreet<'_> {
        let whole = Discreet { message: self.message(), help: self.help() };
        // A message that may quote a file is replaced, by a fixed one if the finding has no gist.
        let gist_or = |fixed| Discreet { message: self.safe_message().unwrap_or(fixed), help: self.help() };
        let Code::Check(code) = self.code() else { return gist_or("is not as the task demands") };
        match code {
            CheckCode::InvalidArguments
            | CheckCode::StartMissing
            | CheckCode::TaskChanged
            | CheckCode::TreeUnreadable
            | CheckCode::TreeChanged
            | CheckCode::TreeTooLarge
            | CheckCode::ChangeNotAllowed
            | CheckCode::ChangeMissing
            | CheckCode::ReceiptMissing
            | CheckCode::ReceiptMismatch
            | CheckCode::RunFailed
            | CheckCode::ReceiptStale
            | CheckCode::OutputMissing
            | CheckCode::OutputChanged
            | CheckCode::SignatureMissing
            | CheckCode::ApprovalMissing
            | CheckCode::ApprovalStale
            | CheckCode::EvidenceMissing
            | CheckCode::TooFewTests
            | CheckCode::TooManySkipped
            | CheckCode::SectionMissing => whole,
            CheckCode::StartInvalid => gist_or("is not a usable start record"),
            CheckCode::ReceiptInvalid => gist_or("the receipt is damaged"),
            CheckCode::SignatureInvalid => gist_or("the signature is not valid"),
            CheckCode::TestsFailed => gist_or("a test failed"),
            CheckCode::AssertionFailed => gist_or("does not meet an assertion"),
            CheckCode::FileMismatch => gist_or("does not have the SHA-256 that the task gives"),
            CheckCode::TextMismatch => gist_or("does not have the text that the task demands"),
            // The help of these can quote a file too.
            CheckCode::InvalidTask => Discreet { message: "is not a valid task", help: "restore the task" },
            CheckCode::TestMissing => Discreet { help: "see that it exists, runs and passes", ..whole },
            CheckCode::EvidenceInvalid => Discreet {
                message: "is not a regular file, or cannot be parsed or checked",
                help: "`handoff check` gives the cause; correct the file",
            },
        }
    }
}
