//! The `file` criterion: a regular file exists, and has a certain size, digest or text.

use std::collections::HashMap;

use super::context::Context;
use super::judgement::Judgement;
use crate::check::report::{Blocked, Finding, Findings};
use crate::check::task::expression;
use crate::check::tree::Unusable;
use crate::diagnostic::text::{self, quoted};
use crate::document::sections::{self, Section};
use crate::document::{self, MAX_MARKUP, accents};
use crate::os::fs::Sha256;
use crate::wire::common::CheckCode;
use crate::wire::task_2::{Expression, File};

pub fn judge(criterion: &File, context: &Context<'_>) -> Result<Judgement, Unusable> {
    let File {
        id: _,
        type_: _,
        description: _,
        path,
        min_bytes,
        max_bytes,
        sha256,
        sections,
        match_,
        forbid,
    } = criterion;
    let path = path.normal();
    let file = context.evidence.open(path)?;
    let mut findings = Findings::default();
    let size = file.size();
    let size_in_words = text::count(size as usize, "byte");
    let mut wrong_size = |message: String, help: &str| {
        findings.add(
            Finding::new(CheckCode::FileMismatch, &message, help)
                .with_safe_message(message)
                .about(path),
        )
    };
    if size < *min_bytes {
        wrong_size(
            format!("has {size_in_words}, and must have at least {min_bytes}"),
            "write its content",
        );
    }
    if let Some(max) = max_bytes.filter(|max| size > *max) {
        wrong_size(
            format!("has {size_in_words}, and may have at most {max}"),
            "make it smaller",
        );
    }

    let needs_text = sections.is_some() || match_.is_some() || forbid.is_some();
    let content = needs_text.then(|| file.bytes()).transpose()?;
    if let Some(wanted) = sha256 {
        let actual = file.sha256()?;
        if Sha256::from_hex(wanted) != Some(actual) {
            let help =
                "deliver the file that the task names; converting its line ends changes it too";
            let message = format!(
                "has the SHA-256 {actual}, and must have {}",
                wanted.to_lowercase()
            );
            findings.add(Finding::new(CheckCode::FileMismatch, message, help).about(path));
        }
    }
    match content.map(document::plain_text) {
        Some(Ok(content)) => {
            let mut text = Text {
                path,
                content,
                tidy: HashMap::new(),
                findings: &mut findings,
            };
            text.require_sections(sections.as_deref().unwrap_or_default());
            for source in match_.iter().flatten() {
                text.require_match(source)?;
            }
            for source in forbid.iter().flatten() {
                text.forbid(source)?;
            }
        }
        Some(Err(fault)) => findings.add(file.invalid(&fault)),
        None => {}
    }
    let summary = match findings.count() {
        0 => size_in_words,
        count => format!("{size_in_words}, {}", text::count(count, "finding")),
    };
    Ok(Judgement::on(&*file, summary, findings))
}

struct Text<'a> {
    path: &'a str,
    content: &'a str,
    /// The content after [`tidied`], with and without CRLF.
    tidy: HashMap<bool, String>,
    findings: &'a mut Findings,
}

impl Text<'_> {
    fn require_sections(&mut self, names: &[String]) {
        if names.is_empty() {
            return;
        }
        let Some(found) = sections::find(self.content, names) else {
            let message =
                format!("has more than the limit of {MAX_MARKUP} lines and markup characters");
            self.findings.add(
                Finding::new(CheckCode::EvidenceInvalid, message, "split it").about(self.path),
            );
            return;
        };
        for (name, section) in names.iter().zip(found) {
            let Some(message) = section.complaint(&quoted(name)) else {
                continue;
            };
            let offset = match section {
                Section::Empty(offset) => Some(offset),
                Section::Absent | Section::Filled => None,
            };
            self.findings.add_with(CheckCode::SectionMissing, || {
                let finding = Finding::new(
                    CheckCode::SectionMissing,
                    message,
                    "write that section: a Markdown heading, with content under it",
                );
                finding
                    .about(self.path)
                    .on_line(offset.map(|offset| document::line_at(self.content, offset)))
            });
        }
    }

    fn require_match(&mut self, source: &Expression) -> Result<(), Blocked> {
        let wanted = expression::compile(source)?;
        if !wanted.is_match(self.content) {
            let message = format!("has no text that matches {}", quoted(source));
            let help = if matches_when_composed(source, self.content) {
                accents::HELP
            } else if wanted.is_match(&self.content.replace("\r\n", "\n")) {
                "it would match with LF at the ends of its lines, and has CRLF; save it with LF"
            } else {
                "add what the task requires"
            };
            let finding = Finding::new(CheckCode::TextMismatch, &message, help);
            self.findings
                .add(finding.with_safe_message(message).about(self.path));
        }
        Ok(())
    }

    /// Adds a finding for each line on which a match starts. The match is not shown, since it may
    /// be a secret.
    fn forbid(&mut self, source: &Expression) -> Result<(), Blocked> {
        // Text is no less forbidden for the way in which it was saved. An expression that names CR
        // is about line ends, so those stay.
        let keeps_crlf = expression::names_cr(source);
        let tidy = self.tidy.entry(keeps_crlf);
        let tidy = tidy.or_insert_with(|| tidied(self.content, keeps_crlf));
        let (forbidden, content) = match expression::compile(&accents::composed(source)) {
            Ok(composed) if composed.is_match(tidy) => (composed, &**tidy),
            _ => (expression::compile(source)?, self.content),
        };
        let mut from = 0;
        while let Some(found) = forbidden.find_at(content, from) {
            self.findings.add_with(CheckCode::TextMismatch, || {
                let message = format!("has text that the task forbids with {}", quoted(source));
                let help = "finish or remove that part";
                Finding::new(CheckCode::TextMismatch, &message, help)
                    .with_safe_message(message)
                    .about(self.path)
                    .on_line(Some(document::line_at(content, found.start())))
            });
            let Some(line_length) = content[found.start()..].find('\n') else {
                break;
            };
            from = found.end().max(found.start() + line_length + 1);
        }
        Ok(())
    }
}

/// Composes accents, and takes out byte order marks. Lines keep their numbers.
fn tidied(content: &str, keeps_crlf: bool) -> String {
    let tidy = accents::composed(content).replace('\u{feff}', "");
    if keeps_crlf {
        tidy
    } else {
        tidy.replace("\r\n", "\n")
    }
}

fn matches_when_composed(source: &str, content: &str) -> bool {
    expression::compile(&accents::composed(source))
        .is_ok_and(|composed| composed.is_match(&accents::composed(content)))
}
