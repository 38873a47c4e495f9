//! Lays out edits for a reviewer: by file, and with those that are alike shown once.

use std::collections::HashMap;

use anstyle::{AnsiColor, Style};

use super::edit::{Edit, Replacements, Sign};
use super::text;

/// Lists of names are wrapped at this column.
const WIDTH: usize = 100;

pub struct Review {
    /// They are sorted by file.
    pub edits: Vec<Edit>,
    pub help: String,
    pub room: Room,
}

/// How much is shown.
#[derive(Clone, Copy)]
pub struct Room {
    pub lines_of_one_edit: usize,
    /// After this many lines in all, edits are only named.
    pub lines: usize,
    /// After this many edits, they are only counted.
    pub edits: usize,
}

impl Room {
    pub const REPORT: Self = Self {
        lines_of_one_edit: 12,
        lines: 400,
        edits: 1000,
    };

    /// Whoever signs must see everything, since a limit would let a worker bury a change.
    pub const UNLIMITED: Self = Self {
        lines_of_one_edit: usize::MAX,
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
        let omitted = self.edits.len().saturating_sub(self.room.edits);
        let omitted = (omitted > 0).then(|| format!("and {omitted} more"));
        omitted
            .into_iter()
            .chain([format!("help: {}", text::escape(&self.help))])
            .collect()
    }

    pub(super) fn sections(&self) -> Vec<Section> {
        let mut layout = Layout {
            room: self.room,
            shown: HashMap::new(),
        };
        let listed = &self.edits[..self.edits.len().min(self.room.edits)];
        let files = listed.chunk_by(|one, next| one.file == next.file);
        files.map(|edits| layout.section(edits)).collect()
    }
}

struct Layout<'a> {
    room: Room,
    /// The first edit of each kind whose lines were shown.
    shown: HashMap<Likeness<'a>, &'a Edit>,
}

impl<'a> Layout<'a> {
    fn section(&mut self, edits: &'a [Edit]) -> Section {
        let mut places = HashMap::new();
        let mut groups = Vec::<(Likeness<'a>, Vec<&'a Edit>)>::new();
        for edit in edits {
            let likeness = (
                edit.code.as_str(),
                edit.predicate.as_str(),
                edit.replacements(),
            );
            let place = *places.entry(likeness.clone()).or_insert(groups.len());
            match groups.get_mut(place) {
                Some((_, alike)) => alike.push(edit),
                None => groups.push((likeness, vec![edit])),
            }
        }
        let mut lines = Vec::new();
        for (likeness, alike) in groups {
            lines.extend(self.group(likeness, &alike));
        }
        let file = edits.first().map_or("", |edit| &edit.file);
        Section {
            file: text::path(text::shortened(file).as_ref()),
            lines,
        }
    }

    fn group(&mut self, likeness: Likeness<'a>, alike: &[&'a Edit]) -> Vec<Line> {
        let [first, others @ ..] = alike else {
            return Vec::new();
        };
        if let Some(earlier) = self.shown.get(&likeness).filter(|_| first.name.is_some()) {
            let lead = format!(
                "the same as {} in {}:",
                label(earlier),
                text::path(&earlier.file)
            );
            return wrapped(&lead, alike);
        }
        let place = first
            .line
            .map(|line| format!("line {line}: "))
            .unwrap_or_default();
        let name = first
            .name
            .as_ref()
            .map(|name| text::quoted(name) + " ")
            .unwrap_or_default();
        let mut lines = vec![Line::Prose(format!(
            "{place}{name}{} [{}]",
            text::escape(&first.predicate),
            first.code
        ))];
        if self.room.lines > 0 && !first.lines.is_empty() {
            let differing = first.shown_lines(self.room.lines_of_one_edit);
            self.room.lines = self.room.lines.saturating_sub(differing.len());
            lines.extend(
                differing
                    .into_iter()
                    .map(|(sign, line)| Line::Differing(sign, line)),
            );
            self.shown.insert(likeness, first);
        }
        if !others.is_empty() {
            lines.extend(wrapped(
                &format!("the same for {} more:", others.len()),
                others,
            ));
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
