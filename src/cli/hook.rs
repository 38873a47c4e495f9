//! `handoff hook`

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::incoming::Terms;
use super::{Outcome, flags, streams};
use crate::ecl::{Pairing, Verdict, is_envelope, usable};
use crate::fs::{self, Globs};
use crate::json::{self, Limits, Problem, Source, text};
use crate::render::sentence;

/// Events of other tools carry whole files.
const EVENT_BYTES: u64 = 64 << 20;

/// Keeps the answer under the host's limit of 10,000 characters.
const MOST_CAUSES: usize = 8;

const PRE_TOOL_USE: &str = "PreToolUse";

#[derive(clap::Args)]
#[command(after_help = "\
Reads one event on stdin. For a Read of a payload that fails, it prints the host's JSON: a warning,
or with --block a denial. Otherwise it prints nothing. The project root is --project-root, else
CLAUDE_PROJECT_DIR, else the event's cwd.

Example, as the command of a PreToolUse hook whose matcher is Read:
  handoff hook --block --require-envelope --only '**/handoffs/*.md'

Exit codes:
  0  the event was answered, or needs no answer
  1  wrong arguments, an unreadable event or unusable contracts; the host goes on
  2  the same with --block; the host blocks the read")]
pub struct Args {
    /// Check only the files that match, much as in .gitignore, from the project root. May be repeated
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    #[command(flatten)]
    terms: Terms,
}

/// What every event has. The rest is read only for a Read, as other tools give it other shapes.
#[derive(Deserialize)]
struct Event {
    hook_event_name: String,
}

#[derive(Deserialize)]
struct ToolUse {
    tool_name: String,
}

#[derive(Deserialize)]
struct Read {
    cwd: Option<PathBuf>,
    tool_input: ReadInput,
}

#[derive(Deserialize)]
struct ReadInput {
    file_path: Option<PathBuf>,
    /// Copilot CLI's name for it. That host loads Claude's settings too.
    #[serde(default)]
    path: serde_json::Value,
}

/// The hook's answer to its host. It holds no free text from the envelope or the payload.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    /// Shown to the user.
    system_message: String,
    hook_specific_output: Specific,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Specific {
    hook_event_name: &'static str,
    /// A warning for the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<Decision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<String>,
}

/// There is no `allow`, which would skip the user's own permission prompt.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Decision {
    Deny,
}

/// The host blocks on 2, and ignores any other failure.
pub fn could_not_run(arguments: &[OsString]) -> u8 {
    let blocks =
        |argument: &OsString| argument == "--block" || argument.as_encoded_bytes().starts_with(b"--block=");
    if arguments.iter().any(blocks) { 2 } else { 1 }
}

pub fn run(Args { only, terms }: &Args) -> Outcome {
    let (only, receiver) = (flags::globs("--only", only)?, terms.receiver()?);
    let event = streams::read(Path::new("-"), EVENT_BYTES)?;
    if parse::<Event>(&event)?.hook_event_name != PRE_TOOL_USE
        || parse::<ToolUse>(&event)?.tool_name != "Read"
    {
        return Ok(0);
    }
    let Read { cwd, tool_input } = parse(&event)?;
    let cwd = cwd.unwrap_or_default();
    let from_host = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|folder| !folder.is_empty());
    let project_root =
        terms.project_root.clone().or(from_host.map(PathBuf::from)).unwrap_or_else(|| cwd.clone());
    let project_root = fs::or_here(&project_root);
    let mut receiver = terms.with_trace(receiver, project_root);
    let typed = Vec::from_iter(
        [tool_input.file_path, tool_input.path.as_str().map(PathBuf::from)].into_iter().flatten(),
    );
    if typed.is_empty() {
        let message = "is not a hook event: its `tool_input` has neither `file_path` nor `path`";
        return Err(Problem::with(&event.name, message).into());
    }

    let (mut seen, mut warning) = (HashSet::new(), None);
    for path in typed.iter().flat_map(|typed| readings(typed, &cwd)) {
        if is_envelope(&path) || !only.is_empty() && !is_chosen(&only, &path, project_root)? {
            continue;
        }
        // Each file is checked and traced once, however many readings lead to it.
        if !seen.insert(fs::in_real_folder(&path).unwrap_or_else(|_| path.clone())) {
            continue;
        }
        let Some(pairing) = receiver.pair(&path)?.filter(|pairing| pairing.is_file) else { continue };
        if pairing.pair.is_some() {
            receiver = terms.with_contracts(receiver)?;
        }
        let verdict = receiver.judge(&pairing, SystemTime::now());
        match answer(terms, &pairing, &verdict) {
            Some(denial) if terms.refuses(&verdict) => return streams::print_json(&denial).map(|()| 0),
            answer => warning = warning.or(answer),
        }
    }
    warning.map_or(Ok(()), |warning| streams::print_json(&warning)).map(|()| 0)
}

/// The files that a host may open for a path. The system resolves `a/../b` through `a`, but a host may
/// shorten it to `b` first, and may expand `~`.
fn readings(typed: &Path, cwd: &Path) -> Vec<PathBuf> {
    let mut spellings = vec![cwd.join(typed)];
    if let (Ok(below), Some(home)) = (typed.strip_prefix("~"), std::env::var_os("HOME")) {
        spellings.push(Path::new(&home).join(below));
    }
    let mut readings = Vec::new();
    for path in spellings {
        readings.extend([fs::normalise(&path), path]);
    }
    readings.dedup();
    readings
}

fn parse<T: DeserializeOwned>(event: &Source) -> Result<T, Problem> {
    if event.bytes.len() as u64 > EVENT_BYTES {
        return Err(Problem::new(&event.name, Limits::strict(EVENT_BYTES).too_large()));
    }
    let bytes = json::without_mark(&event.bytes);
    let broken = |why: &str| Problem::with(&event.name, format!("is not a hook event: {}", text::brief(why)));
    // serde would take an array for a struct.
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(broken("it is no JSON object"));
    }
    serde_json::from_slice(bytes).map_err(|error| broken(&error.to_string()))
}

/// The path is tried as it is spelt and as it really is. One outside the project is matched from `/`.
fn is_chosen(only: &Globs, path: &Path, project_root: &Path) -> Result<bool, Problem> {
    let real_root = Source::real(project_root)?;
    let spelt = |path| std::path::absolute(path).map(|path| fs::normalise(&path)).unwrap_or_default();
    let readings =
        [(spelt(path), spelt(project_root)), (fs::in_real_folder(path).unwrap_or_default(), real_root)];
    Ok(readings
        .iter()
        .any(|(path, root)| only.matches(path, if path.starts_with(root) { root } else { Path::new("/") })))
}

fn answer(terms: &Terms, pairing: &Pairing, verdict: &Verdict) -> Option<Answer> {
    let name = pairing.path.file_name().and_then(|name| name.to_str());
    let name = name.filter(|name| usable(name)).unwrap_or("The file");
    let mut facts = Vec::new();
    if let Some(headline) = terms.headline(verdict) {
        let result =
            if verdict.code.is_some() { "failed its hand-off check" } else { "passed, with an advisory" };
        facts.extend([headline, format!("{name} {result}.")]);
        facts.extend(verdict.problems.iter().take(MOST_CAUSES).map(|Problem { file, fault }| {
            let subject = if *file == pairing.path { "payload" } else { "envelope" };
            format!("{subject}: {}", sentence::discreet(fault))
        }));
        let more = verdict.problems.len().saturating_sub(MOST_CAUSES) + verdict.unlisted;
        facts.extend((more > 0).then(|| format!("The envelope has {}.", text::count(more, "more fault"))));
    }
    if let Some(problem) = &verdict.untraced {
        facts.extend([
            terms.trace_headline(verdict),
            format!("The place for .eidolons/.trace {}.", sentence::discreet(&problem.fault)),
        ]);
    }
    facts.extend((!facts.is_empty()).then(|| "`handoff incoming` on this file prints the details.".into()));
    let (facts, refused) =
        (Some(text::lines(facts)).filter(|facts| !facts.is_empty())?, terms.refuses(verdict));
    let hook_specific_output = Specific {
        hook_event_name: PRE_TOOL_USE,
        additional_context: (!refused).then(|| facts.clone()),
        permission_decision: refused.then_some(Decision::Deny),
        permission_decision_reason: refused.then(|| facts.clone()),
    };
    Some(Answer { system_message: facts, hook_specific_output })
}
