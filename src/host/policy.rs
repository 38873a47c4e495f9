//! Decides whether a hand-off that fails is refused or only warned about, and words the line that
//! says so.

use crate::ecl::Verdict;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    Warn,
    /// Refuses a hand-off that fails, or whose trace cannot be written. An advisory still only
    /// warns.
    Block,
}

impl Policy {
    pub fn refuses(self, verdict: &Verdict) -> bool {
        self == Self::Block && (verdict.code.is_some() || verdict.trace_problem.is_some())
    }

    /// The line of a failure or an advisory, if there is one.
    pub fn headline(self, verdict: &Verdict) -> Option<String> {
        let (policy, code) = match verdict.code {
            Some(code) => (self, code),
            None => (Self::Warn, *verdict.advisories.first()?),
        };
        Some(format!(
            "{} {code} from {}",
            policy.prefix(verdict),
            verdict.sender_name
        ))
    }

    pub fn trace_headline(self, verdict: &Verdict) -> String {
        format!("{} the trace was not written", self.prefix(verdict))
    }

    fn prefix(self, verdict: &Verdict) -> String {
        let word = match self {
            Self::Warn => "WARN",
            Self::Block => "REFUSE",
        };
        format!("[{}-verify-incoming] {word}:", verdict.receiver)
    }
}
