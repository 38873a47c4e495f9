//! An OpenSSH allowed-signers file: which keys speak for which agents.

use std::path::Path;

use wildmatch::WildMatch;

use super::format::NAMESPACE;
use super::limits::{MAX_FAULTS, MAX_SIGNERS_BYTES};
use super::public_key::another_kind;
use super::{PublicKey, SignatureFile, holds_private_key};
use crate::diagnostic::{Error, ErrorKind, Fault, Position, Problem, text};
use crate::document::{self, Limits, Source};
use crate::os;

const LINE_FORM: &str = "write the agent's name, a space, and the line of its `.pub` file";

/// The keys of agents, in the format that `ssh-keygen -Y verify -f` and git's `allowedSignersFile`
/// read.
///
/// Each line has names, an optional `namespaces="…"`, and a public key. A line with another option,
/// or with a key that is not Ed25519, lets nobody in.
#[derive(Clone, Debug)]
pub struct AllowedSigners(Vec<SignerLine>);

#[derive(Clone, Debug)]
struct SignerLine {
    /// A pattern list.
    principals: String,
    number: usize,
    /// The fault says why a well-formed line lets nobody in.
    grant: Result<Grant, Box<Fault>>,
}

#[derive(Clone, Debug)]
struct Grant {
    allows_our_namespace: bool,
    key: PublicKey,
}

impl AllowedSigners {
    /// Reads a file or a pipe. One malformed line fails all of it.
    pub fn load(path: &Path) -> Result<Self, Error> {
        if holds_private_key(&path.to_string_lossy()) {
            return Err(
                Problem::general("a private key was given in place of the signers file").into(),
            );
        }
        let source = Source::from_reader(path, os::open_named(path), MAX_SIGNERS_BYTES)?;
        Self::read(path, &source.bytes)
    }

    /// The same, from the file's bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(Path::new("allowed signers"), bytes)
    }

    /// Succeeds if `signature`, the text of a `.sig` file, covers `bytes` and is by a key of
    /// `agent`.
    pub fn verify(&self, agent: &str, bytes: &[u8], signature: &[u8]) -> Result<(), Error> {
        let checked = self.check(agent, bytes, &SignatureFile::parse(signature));
        let invalid = |fault: Box<_>| Problem::new("signature", *fault);
        Ok(checked.map_err(|fault| invalid(fault).kind(ErrorKind::InvalidSignature))?)
    }

    /// `name` is for messages.
    fn read(name: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let limits = Limits::strict(MAX_SIGNERS_BYTES);
        if bytes.len() as u64 > limits.bytes {
            return Err(Problem::new(name, limits.too_large()).into());
        }
        let invalid = |message, hint| Problem::new(name, Fault::new("", message).hint(hint));
        let text = document::plain_text(bytes).map_err(|fault| Problem::new(name, *fault))?;
        if holds_private_key(text) {
            let message = "contains a private key, and must list public ones";
            return Err(invalid(message, LINE_FORM).into());
        }
        if text.lines().any(|line| line.trim_end().contains('\r')) {
            let message = "has a line that ends with CR alone";
            return Err(invalid(message, "save it with LF or CRLF").into());
        }
        let mut lines = Vec::new();
        let mut problems = Vec::new();
        for (number, line) in document::non_blank_lines(text) {
            if line.trim_start().starts_with('#') {
                continue;
            }
            match SignerLine::parse(line, number) {
                Ok(line) => lines.push(line),
                Err(mut fault) if problems.len() < MAX_FAULTS => {
                    fault.position = Some(Position {
                        line: number,
                        column: 1,
                    });
                    problems.push(Problem::new(name, *fault));
                }
                Err(_) => break,
            }
        }
        if lines.is_empty() && problems.is_empty() {
            problems.push(invalid("lists no signer", LINE_FORM));
        }
        Error::if_any(problems)?;
        Ok(Self(lines))
    }

    /// Like [`Self::verify`]. The fault's message follows the signature's name, as in "is missing".
    pub(crate) fn check(
        &self,
        agent: &str,
        bytes: &[u8],
        signature: &SignatureFile,
    ) -> Result<(), Box<Fault>> {
        self.check_usable(agent, bytes, signature)
            .map_err(|fault| self.with_unusable_line(agent, fault))
    }

    /// Adds to a refusal that a line for this agent lets nobody in, if one does.
    fn with_unusable_line(&self, agent: &str, mut fault: Box<Fault>) -> Box<Fault> {
        for line in &self.0 {
            if let Err(why) = &line.grant
                && list_matches(&line.principals, agent)
            {
                fault.message += &format!(
                    ", and line {} of the signers file, which is for the sender, lets nobody in: \
                     it {}",
                    line.number,
                    why.reason()
                );
                fault.found = None;
                fault.hint = why.hint.clone();
                break;
            }
        }
        fault
    }

    fn check_usable(
        &self,
        agent: &str,
        bytes: &[u8],
        signature: &SignatureFile,
    ) -> Result<(), Box<Fault>> {
        let key = match signature {
            SignatureFile::Missing => return Err(Fault::new("", "is missing").into()),
            SignatureFile::Unusable(fault) => return Err(fault.clone()),
            SignatureFile::WellFormed(signature) => signature.signer_of(bytes)?,
        };
        let grants = self
            .0
            .iter()
            .filter_map(|line| Some((&line.principals, line.grant.as_ref().ok()?)));
        let with_key = Vec::from_iter(grants.filter(|(_, grant)| grant.key == key));
        let of_agent = Vec::from_iter(
            with_key
                .iter()
                .filter(|(principals, _)| list_matches(principals, agent)),
        );
        if of_agent.iter().any(|(_, grant)| grant.allows_our_namespace) {
            return Ok(());
        }

        let refusal = |message: &str, hint: String| {
            Box::new(Fault::new("", message).found(key.fingerprint()).hint(hint))
        };
        if !of_agent.is_empty() {
            let message = format!(
                "was made with a key whose `namespaces` in the signers file do not include \
                 `{NAMESPACE}`"
            );
            let hint = format!("add `{NAMESPACE}` to that list, which takes commas and no spaces");
            return Err(refusal(&message, hint));
        }
        let sender = text::brief(agent);
        if let Some((principals, _)) = with_key.first() {
            let hint = format!(
                "that key is listed for {}, and the sender is {sender}",
                text::brief(principals)
            );
            return Err(refusal("was made with another agent's key", hint));
        }
        let hint = format!("if you know that it is the key of {sender}, add it there");
        Err(refusal(
            "was made with a key that is not in the signers file",
            hint,
        ))
    }
}

impl SignerLine {
    fn parse(line: &str, number: usize) -> Result<Self, Box<Fault>> {
        let malformed = |message: &str| Box::new(Fault::new("", message).hint(LINE_FORM));
        let fields = split_outside_quotes(line, char::is_whitespace);
        // Every key's Base64 starts so. The first field is a name, however it starts.
        let Some(key_at) = (1..fields.len()).find(|&index| fields[index].starts_with("AAAA"))
        else {
            return Err(malformed(match line.matches('"').count() % 2 {
                0 => "has no public key",
                _ => "has a quote that is not closed",
            }));
        };
        let kind = fields[key_at - 1];
        let key = fields[key_at];
        let (principals, options) = match fields[..key_at - 1] {
            [] => return Err(malformed("needs a name, then `ssh-ed25519`, then the key")),
            [principals] => (principals, ""),
            [principals, options] if !principals.ends_with(',') => (principals, options),
            _ => {
                return Err(malformed(
                    "has too many fields before the key: a list takes commas, and no spaces",
                ));
            }
        };
        let Options {
            namespaces,
            unsupported,
        } = Options::parse(options)?;
        let grant = if let Some(name) = unsupported {
            // Passing over a limit such as `valid-before` would lift it.
            let message = format!(
                "has the option `{}`, which is not supported",
                text::brief(name)
            );
            let hint = "only `namespaces=\"…\"` may stand between the names and the key";
            Err(Fault::new("", message).hint(hint).into())
        } else if kind != ssh_key::Algorithm::Ed25519.as_str() {
            Err(another_kind(kind))
        } else {
            Ok(Grant {
                allows_our_namespace: namespaces.is_none_or(|list| list_matches(list, NAMESPACE)),
                key: PublicKey::parse(&format!("{kind} {key}"))?,
            })
        };
        Ok(Self {
            principals: unquoted(principals)?.into(),
            number,
            grant,
        })
    }
}

#[derive(Default)]
struct Options<'a> {
    namespaces: Option<&'a str>,
    /// The name of the first other option.
    unsupported: Option<&'a str>,
}

impl<'a> Options<'a> {
    fn parse(field: &'a str) -> Result<Self, Box<Fault>> {
        let mut options = Self::default();
        for option in split_outside_quotes(field, |character| character == ',') {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            if !name.eq_ignore_ascii_case("namespaces") {
                options.unsupported.get_or_insert(name);
            } else if options.namespaces.replace(unquoted(value)?).is_some() {
                let fault = Fault::new("", "has the option `namespaces` twice");
                return Err(fault
                    .hint("write one list, as in namespaces=\"git,handoff\"")
                    .into());
            }
        }
        Ok(options)
    }
}

/// Removes the quotes around a list of patterns. A quote inside it is refused, as it would keep an
/// exclusion from matching.
fn unquoted(field: &str) -> Result<&str, Box<Fault>> {
    let list = field
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(field);
    if list.contains('"') {
        let fault = Fault::new("", "has a quote inside a list");
        return Err(fault
            .hint("put one pair of quotes around the whole list, or none")
            .into());
    }
    Ok(list)
}

/// Splits a text, but not inside quotes. The quotes are kept, and empty parts are dropped.
fn split_outside_quotes(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = text.split(|character| {
        is_quoted ^= character == '"';
        !is_quoted && is_separator(character)
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// OpenSSH's pattern lists: `*` and `?` are wildcards, and a match after `!` overrules every other.
fn list_matches(list: &str, name: &str) -> bool {
    let mut is_match = false;
    for pattern in list.split(',') {
        match pattern.strip_prefix('!') {
            Some(excluded) if WildMatch::new(excluded).matches(name) => return false,
            Some(_) => {}
            None => is_match |= WildMatch::new(pattern).matches(name),
        }
    }
    is_match
}
