//! Lays out edits for a reviewer: by file, and with only the first few of those that are alike.

use std::collections::HashMap;

use anstyle::{AnsiColor, Style};

use super::edit::{Edit, Extent, Replacements, Sign};
use super::text;

/// Lists of names are wrapped at this column.
const WIDTH: usize = 100;

pub struct Review {
    /// Those of one file are shown together if they follow each other.
    pub edits: Vec<Edit>,
    pub help: String,
    pub allowance: Allowance,
}

/// How much is shown.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub of_one_edit: Extent,
    /// After this many edits that replace the same words, further ones are only named.
    pub alike: usize,
    /// After this many lines in all, edits are only named.
    pub lines: usize,
    /// After this many edits, they are only counted.
    pub edits: usize,
}

impl Allowance {
    pub const REPORT: Self = Self {
        of_one_edit: Extent {
            lines: 12,
            columns: 160,
        },
        alike: 3,
        lines: 400,
        edits: 1000,
    };

    /// Whoever signs must see everything, since a limit would let a worker bury a change.
    pub const UNLIMITED: Self = Self {
        of_one_edit: Extent {
            lines: usize::MAX,
            columns: usize::MAX,
        },
        alike: usize::MAX,
        lines: usize::MAX,
        edits: usize::MAX,
    };
}

/// The lines about one file. They are escaped, and have no colour yet.
pub(super) struct Section {
    pub file: String,
    pub lines: Vec<Line>,
}

pub(super) enum Line {
    Prose(String),
    Differing(Sign, String),
}

type Likeness<'a> = (&'a str, &'a str, Replacements);

impl Review {
    pub(super) fn human(&self, coloured: bool) -> String {
        let paint = |style: Style| if coloured { style } else { Style::new() };
        let mut lines = String::new();
        for section in self.sections() {
            let bold = paint(Style::new().bold());
            lines += &format!("{bold}{}{bold:#}\n", section.file);
            for line in section.lines {
                lines += &match line {
                    Line::Prose(prose) => format!("  {prose}\n"),
                    Line::Differing(sign, line) => {
                        let style = paint(match sign {
                            Sign::Removed => AnsiColor::Red.on_default(),
                            Sign::Added => AnsiColor::Green.on_default(),
                            Sign::Omitted => Style::new(),
                        });
                        format!("    {style}{line}{style:#}\n")
                    }
                };
            }
        }
        lines + &text::lines(self.closing_lines()) + "\n"
    }

    pub(super) fn closing_lines(&self) -> Vec<String> {
        let omitted = self.edits.len().saturating_sub(self.allowance.edits);
        let omitted = (omitted > 0).then(|| format!("and {omitted} more"));
        omitted
            .into_iter()
            .chain([format!("help: {}", text::escape(&self.help))])
            .collect()
    }

    pub(super) fn sections(&self) -> Vec<Section> {
        let mut writer = Writer {
            allowance: self.allowance,
            shown: HashMap::new(),
        };
        let listed = &self.edits[..self.edits.len().min(self.allowance.edits)];
        let files = listed.chunk_by(|one, next| one.file == next.file);
        files.map(|edits| writer.section(edits)).collect()
    }
}

struct Writer<'a> {
    allowance: Allowance,
    /// For each kind of edit, the first whose lines were shown, and how many were.
    shown: HashMap<Likeness<'a>, (&'a Edit, usize)>,
}

impl<'a> Writer<'a> {
    /// The edits that are only named come after the others, in a list for each kind.
    fn section(&mut self, edits: &'a [Edit]) -> Section {
        let mut lines = Vec::new();
        let mut places = HashMap::new();
        let mut lists = Vec::<(String, Vec<&'a Edit>)>::new();
        for edit in edits {
            let Some(lead) = self.lead_of_list(edit) else {
                lines.extend(self.in_full(edit));
                continue;
            };
            let place = *places.entry(lead.clone()).or_insert(lists.len());
            match lists.get_mut(place) {
                Some((_, listed)) => listed.push(edit),
                None => lists.push((lead, vec![edit])),
            }
        }
        for (lead, listed) in lists {
            lines.extend(wrapped(&format!("{} {lead}:", listed.len()), &listed));
        }
        let file = edits.first().map_or("", |edit| &edit.file);
        Section {
            file: text::path(text::shortened(file).as_ref()),
            lines,
        }
    }

    /// Returns None for an edit that is shown in full, and otherwise what its list is about.
    fn lead_of_list(&mut self, edit: &'a Edit) -> Option<String> {
        edit.name.as_ref()?;
        let plain = || {
            format!(
                "more of which each {} [{}]",
                text::escape(&edit.predicate),
                edit.code
            )
        };
        if self.allowance.lines == 0 {
            return Some(plain());
        }
        let likeness = (
            edit.code.as_str(),
            edit.predicate.as_str(),
            edit.replacements(),
        );
        let (first, count) = self.shown.entry(likeness).or_insert((edit, 0));
        *count += 1;
        (*count > self.allowance.alike).then(|| {
            match (edit.lines.is_empty(), first.file == edit.file) {
                (true, _) => plain(),
                (false, true) => format!("more with the same edit as {}", label(first)),
                (false, false) => format!(
                    "with the same edit as {} in {}",
                    label(first),
                    text::path(&first.file)
                ),
            }
        })
    }

    fn in_full(&mut self, edit: &Edit) -> Vec<Line> {
        let place = edit
            .line
            .map(|line| format!("line {line}: "))
            .unwrap_or_default();
        let name = edit
            .name
            .as_ref()
            .map(|name| text::quoted(name) + " ")
            .unwrap_or_default();
        let mut lines = vec![Line::Prose(format!(
            "{place}{name}{} [{}]",
            text::escape(&edit.predicate),
            edit.code
        ))];
        if self.allowance.lines > 0 {
            let differing = edit.shown_lines(self.allowance.of_one_edit);
            self.allowance.lines = self.allowance.lines.saturating_sub(differing.len());
            lines.extend(
                differing
                    .into_iter()
                    .map(|(sign, line)| Line::Differing(sign, line)),
            );
        }
        lines
    }
}

fn label(edit: &Edit) -> String {
    match (&edit.name, edit.line) {
        (Some(name), Some(line)) => format!("{} (line {line})", text::quoted(name)),
        (Some(name), None) => text::quoted(name),
        (None, Some(line)) => format!("line {line}"),
        (None, None) => "the file".into(),
    }
}

fn wrapped(lead: &str, edits: &[&Edit]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut line = lead.to_owned();
    for (index, edit) in edits.iter().enumerate() {
        let item = label(edit) + if index + 1 < edits.len() { "," } else { "" };
        if line.chars().count() + item.chars().count() >= WIDTH {
            lines.push(Line::Prose(std::mem::replace(&mut line, " ".into())));
        }
        line += &format!(" {item}");
    }
    lines.push(Line::Prose(line));
    lines
}
