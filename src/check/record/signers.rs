//! The keys that a criterion accepts, and what their owners are called.

use super::receipt::Signed;
use crate::check::report::Finding;
use crate::check::tree::receipt_path;
use crate::diagnostic::{ErrorKind, Fault, Problem, text};
use crate::sign::{PublicKey, signature_path};
use crate::wire::common::{CheckCode, Id};
use crate::wire::task_2;

/// The signers' names go into one line of the report.
const MAX_NAMED: usize = 4;
const MAX_NAME_CHARACTERS: usize = 60;

pub struct Signers<'a> {
    criterion: &'a Id,
    all: Vec<Signer>,
}

struct Signer {
    key: PublicKey,
    /// The comment that the task gives the key, or else its fingerprint.
    name: String,
}

/// Whether a criterion accepts its receipt's signature.
pub enum SignatureStatus<'a> {
    Unsigned,
    /// It holds the signer's name.
    Accepted(&'a str),
    Refused(Finding),
}

impl<'a> Signers<'a> {
    pub fn new(criterion: &'a Id, lines: &[task_2::Signer]) -> Self {
        let mut all = Vec::new();
        for line in lines {
            // The schema takes only lines that parse.
            let Ok(key) = PublicKey::parse(line) else {
                continue;
            };
            let comment = Vec::from_iter(line.split_whitespace().skip(2)).join(" ");
            let name = if comment.is_empty() {
                key.fingerprint()
            } else {
                text::clip(&comment, MAX_NAME_CHARACTERS)
            };
            all.push(Signer { key, name });
        }
        Self { criterion, all }
    }

    /// Returns the signers' names for a message, as in `ana or ben`.
    pub fn names(&self) -> String {
        let mut names = Vec::new();
        for signer in &self.all {
            // While a key is being replaced, its owner has two.
            if !names.contains(&signer.name) {
                names.push(signer.name.clone());
            }
        }
        if names.len() > MAX_NAMED + 1 {
            let others = names.split_off(MAX_NAMED).len();
            names.push(format!("one of {others} others"));
        }
        names.join(" or ")
    }

    /// Fails unless the key is one of them. Returns the name of its owner.
    pub fn admit(&self, key: &PublicKey) -> Result<&str, Problem> {
        self.name_of(key).ok_or_else(|| {
            let message = format!(
                "the key {} is not among the `signers` of `{}`",
                key.fingerprint(),
                self.criterion
            );
            let problem = Problem::general(message).kind(ErrorKind::InvalidKey);
            problem.hint(format!("use the key of {}", self.names()))
        })
    }

    /// Decides whether a record's signature is acceptable. `signing_line` is the command that a
    /// signer runs.
    pub fn judge(&self, signed: &Signed, signing_line: &str) -> SignatureStatus<'_> {
        let fault = match signed {
            Signed::No => return SignatureStatus::Unsigned,
            Signed::By(key) => match self.name_of(key) {
                Some(name) => return SignatureStatus::Accepted(name),
                None => Fault::new("", "was made with a key that is not among the `signers`")
                    .found(key.fingerprint()),
            },
            Signed::Invalid(fault) => Fault::clone(fault),
        };
        let subject = format!(
            "the signature {}",
            text::path(signature_path(receipt_path(self.criterion)))
        );
        let remedy = fault.hint.as_deref().unwrap_or("delete it");
        let help = format!(
            "{remedy}; only {} can sign this, with: {signing_line}",
            self.names()
        );
        let finding = Finding::new(
            CheckCode::SignatureInvalid,
            format!("{subject} {}", fault.reason()),
            help,
        );
        SignatureStatus::Refused(finding.with_safe_message(format!("{subject} {}", fault.message)))
    }

    /// Whether a record is signed as a criterion with these `signers`, or with none, demands.
    pub fn accept(criterion: &'a Id, lines: Option<&[task_2::Signer]>, signed: &Signed) -> bool {
        lines.is_none_or(|lines| {
            matches!(signed, Signed::By(key) if Self::new(criterion, lines).name_of(key).is_some())
        })
    }

    fn name_of(&self, key: &PublicKey) -> Option<&str> {
        self.all
            .iter()
            .find(|signer| signer.key == *key)
            .map(|signer| signer.name.as_str())
    }
}
