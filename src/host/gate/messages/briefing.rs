//! What the agent is told before it begins, so that honest work costs no refusal.

use std::path::Path;

use super::findings;
use crate::check::report::shell::LOG_FLAG;
use crate::diagnostic::text;
use crate::os::fs::Sha256;

/// A monorepo may have hundreds of runs, and a refusal names those that a turn needs.
const RUN_LINES_BYTES: usize = 2000;

#[derive(Default)]
pub struct Briefing<'a> {
    pub run_lines: Vec<String>,
    pub protects_tests: bool,
    pub lacks_baseline: bool,
    /// Whether the agent has been told these commands already.
    pub is_known: bool,
    /// Whether a turn opens with work that was given up on.
    pub has_debt: bool,
    pub program: Option<&'a Path>,
}

impl Briefing<'_> {
    pub fn digest(&self) -> Sha256 {
        Sha256::of(text::lines(&self.run_lines).as_bytes())
    }

    /// Returns None if there is nothing to tell.
    pub fn text(&self) -> Option<String> {
        let mut paragraphs = Vec::new();
        let run_lines = Vec::from_iter(self.run_lines.iter().map(String::as_str));
        let opening = "handoff checks your work when you stop. If you edit the project, run exactly \
                       this after your last edit, since only such a run counts:";
        let runs = findings::commands(opening, &run_lines, RUN_LINES_BYTES);
        if let Some(runs) = runs.filter(|_| !self.is_known) {
            paragraphs.push(runs);
            if self.lacks_baseline {
                let advice =
                    "Run it once before your first edit too, to record what fails already.";
                paragraphs.push(advice.into());
            }
            if self.protects_tests {
                let advice = "New tests are welcome. Any other change to the tests is shown to the \
                              user, so say why it is right.";
                paragraphs.push(advice.into());
            }
            paragraphs.extend(findings::where_program_is(self.program));
        }
        if self.has_debt {
            // Codex and Copilot show the user no notice.
            paragraphs.push(format!(
                "handoff could not verify the work of an earlier turn. Unless that has been fixed, \
                 remind the user in your final message. `handoff gate {LOG_FLAG}` has the details."
            ));
        }
        (!paragraphs.is_empty()).then(|| text::lines(paragraphs))
    }
}
