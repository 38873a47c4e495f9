//! Checks a file that an agent reads against its envelope.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::answer::ReadAnswer;
use super::event::{self, ReadEvent, ReadMoment};
use super::policy::Policy;
use crate::diagnostic::{Error, Fault, Problem, sentence, text};
use crate::document::Source;
use crate::ecl::{
    Contracts, Pairing, Receiver, Verdict, envelope_signed_by, is_envelope, is_usable_name,
};
use crate::glob::PathFilter;
use crate::os::fs;
use crate::sign::AllowedSigners;

/// This keeps the answer under Claude Code's limit of 10,000 characters.
const MAX_CAUSES: usize = 8;

const NO_PATH: &str = "its `tool_input` has neither `file_path` nor `path`";

pub struct ReadHook<'a> {
    /// The hook adds the trace, the contracts and the signers to it.
    pub receiver: Receiver,
    pub policy: Policy,
    /// Loaded only for a file that has an envelope.
    pub contracts: Option<&'a Path>,
    /// Also loaded only then. If this is set, the receiver already requires an envelope.
    pub signers: Option<&'a Path>,
    /// The files to check. Empty for all.
    pub only: PathFilter,
    /// It is None for the event's `cwd`.
    pub project_root: Option<PathBuf>,
    pub is_traced: bool,
    /// What `~` stands for.
    pub home: Option<PathBuf>,
    /// Adds the names of flags and variables to a fault.
    pub reword: fn(&mut Fault),
}

impl ReadHook<'_> {
    /// Returns None if there is nothing to say.
    pub fn answer(self, event: &Source, now: SystemTime) -> Result<Option<ReadAnswer>, Error> {
        let Some(ReadEvent { moment, cwd, paths }) = ReadEvent::parse(event)? else {
            return Ok(None);
        };
        // Gemini sends two events for each read. The one that can carry out the policy writes the
        // trace.
        let (policy, is_traced) = match (moment, self.policy) {
            (ReadMoment::BeforeTool, Policy::Warn) => return Ok(None),
            (ReadMoment::AfterTool, Policy::Block) => (Policy::Warn, false),
            _ => (self.policy, self.is_traced),
        };
        if paths.is_empty() {
            return match policy {
                Policy::Block => Err(event::broken(event, NO_PATH).into()),
                // Copilot would deny the read if we failed.
                Policy::Warn => {
                    let text = format!("handoff did not check this read: {NO_PATH}.");
                    Ok(Some(ReadAnswer::warning(moment, text)))
                }
            };
        }

        let project_root = fs::or_here(self.project_root.as_deref().unwrap_or(&cwd));
        let mut receiver = self.receiver.in_project(project_root, is_traced);
        let mut seen = HashSet::new();
        let mut warning = None;
        for path in paths
            .iter()
            .flat_map(|typed| interpretations(typed, &cwd, self.home.as_deref()))
        {
            let is_envelope_or_signature =
                is_envelope(&path) || self.signers.is_some() && envelope_signed_by(&path).is_some();
            if is_envelope_or_signature || !is_chosen(&self.only, &path, project_root)? {
                continue;
            }
            // Each file is checked and traced once, however many spellings lead to it.
            if !seen.insert(fs::in_real_directory(&path).unwrap_or_else(|_| path.clone())) {
                continue;
            }
            let Some(pairing) = receiver.pair(&path)?.filter(|pairing| pairing.is_file) else {
                continue;
            };
            if pairing.pair.is_some() {
                if let Some(directory) = self.contracts {
                    receiver = receiver.contracts(Contracts::load(directory)?);
                }
                if let Some(file) = self.signers {
                    receiver = receiver.signers(AllowedSigners::load(file)?);
                }
            }
            let mut verdict = receiver.judge(&pairing, now);
            verdict.reword(self.reword);
            let Some(text) = describe(policy, &pairing, &verdict) else {
                continue;
            };
            if policy.refuses(&verdict) {
                return Ok(Some(ReadAnswer::denial(moment, text)));
            }
            if warning.is_none() && moment != ReadMoment::BeforeTool {
                warning = Some(ReadAnswer::warning(moment, text));
            }
        }
        Ok(warning)
    }
}

/// Returns the files that a host may open for a path. The system resolves `a/../b` through `a`, but
/// a host may shorten it to `b` first, and may expand `~`.
fn interpretations(typed: &Path, cwd: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    let mut spellings = vec![cwd.join(typed)];
    if let (Ok(below), Some(home)) = (typed.strip_prefix("~"), home) {
        spellings.push(home.join(below));
    }
    let mut interpretations = Vec::new();
    for path in spellings {
        interpretations.extend([fs::normalise(&path), path]);
    }
    interpretations.dedup();
    interpretations
}

/// Whether a path matches, either as it is spelt or with its directory's symlinks resolved.
fn is_chosen(only: &PathFilter, path: &Path, project_root: &Path) -> Result<bool, Problem> {
    if only.is_empty() {
        return Ok(true);
    }
    let real_root = Source::real(project_root)?;
    let as_spelt = |path| {
        std::path::absolute(path)
            .map(|path| fs::normalise(&path))
            .unwrap_or_default()
    };
    let matches = |path: &Path, root: &Path| {
        // A path outside the project is matched from `/`.
        let inside = path.starts_with(root).then_some(root);
        only.matches(path, inside.unwrap_or(Path::new("/")))
    };
    let real_path = fs::in_real_directory(path).unwrap_or_default();
    Ok(matches(&as_spelt(path), &as_spelt(project_root)) || matches(&real_path, &real_root))
}

/// Says what is wrong, without any text from the envelope or the payload. Returns None if nothing
/// is.
fn describe(policy: Policy, pairing: &Pairing, verdict: &Verdict) -> Option<String> {
    let name = pairing.path.file_name().and_then(|name| name.to_str());
    let name = name
        .filter(|name| is_usable_name(name))
        .unwrap_or("The file");
    let mut lines = Vec::new();
    if let Some(headline) = policy.headline(verdict) {
        let result = if verdict.code.is_some() {
            "failed its hand-off check"
        } else {
            "passed, with an advisory"
        };
        lines.extend([headline, format!("{name} {result}.")]);
        for Problem { file, fault, .. } in verdict.problems.iter().take(MAX_CAUSES) {
            let subject = if file.as_ref() == Some(&pairing.path) {
                "payload"
            } else {
                "envelope"
            };
            lines.push(format!("{subject}: {}", sentence::redacted(fault)));
        }
        let more = verdict.problems.len().saturating_sub(MAX_CAUSES) + verdict.unlisted;
        if more > 0 {
            lines.push(format!(
                "The envelope has {}.",
                text::count(more, "more fault")
            ));
        }
    }
    if let Some(problem) = &verdict.trace_problem {
        lines.push(policy.trace_headline(verdict));
        lines.push(format!(
            "The place for .eidolons/.trace {}.",
            sentence::redacted(&problem.fault)
        ));
    }
    if lines.is_empty() {
        return None;
    }
    lines.push("`handoff incoming` on this file prints the details.".into());
    Some(text::lines(lines))
}
