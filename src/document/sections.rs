//! Finds Markdown headings, and whether each has content under it.

use std::collections::HashMap;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
use unicode_normalization::UnicodeNormalization;

use super::limits::MAX_MARKUP;
use super::{Limits, Syntax, front_matter, parse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Absent,
    /// It holds the offset of its heading.
    Empty(usize),
    Filled,
}

impl Section {
    /// Says what is wrong, in words that follow the file's name. Returns None if the section has
    /// content.
    pub fn complaint(self, shown_name: &str) -> Option<String> {
        match self {
            Self::Absent => Some(format!("has no heading {shown_name}")),
            Self::Empty(_) => Some(format!("has nothing under the heading {shown_name}")),
            Self::Filled => None,
        }
    }
}

/// Looks for a section with each name. Returns None if the text has too much markup to parse.
pub fn find(markdown: &str, names: &[String]) -> Option<Vec<Section>> {
    if markup_in(markdown) > MAX_MARKUP {
        return None;
    }
    let mut search = SectionSearch::default();
    for name in names {
        search
            .found
            .insert(HeadingKey::wanted(name), Section::Absent);
    }
    let mut heading = None::<String>;
    let mut in_html = InHtml::Text;
    // A comment in front matter would pass for a heading.
    let is_mapping = |yaml: &&str| {
        parse(yaml.as_bytes(), Syntax::Yaml, Limits::SCHEMA).is_ok_and(|fields| fields.is_object())
    };
    let start = front_matter(markdown)
        .filter(is_mapping)
        .map_or(0, str::len);
    for (event, span) in Parser::new(&markdown[start..]).into_offset_iter() {
        let has_content = match (event, &mut heading) {
            (Event::Start(Tag::Heading { .. }), _) => {
                heading = Some(String::new());
                false
            }
            (Event::End(TagEnd::Heading(level)), _) => {
                search.heading(
                    &heading.take().unwrap_or_default(),
                    level,
                    start + span.start,
                );
                false
            }
            (Event::Text(text) | Event::Code(text), Some(heading)) => {
                heading.push_str(&text);
                false
            }
            (Event::Text(text) | Event::Code(text), None) => has_letters(&text),
            (Event::Start(Tag::Image { dest_url, .. } | Tag::Link { dest_url, .. }), None) => {
                has_letters(&dest_url)
            }
            (Event::Html(html) | Event::InlineHtml(html), None) => {
                shows_content(&html, &mut in_html)
            }
            (Event::End(TagEnd::HtmlBlock), _) => {
                in_html = InHtml::Text;
                false
            }
            _ => false,
        };
        if has_content {
            search.fill();
        }
    }
    Some(
        names
            .iter()
            .map(|name| {
                search
                    .found
                    .get(&HeadingKey::wanted(name))
                    .copied()
                    .unwrap_or(Section::Absent)
            })
            .collect(),
    )
}

/// Whether two names ask for the same section.
pub fn is_same_name(one: &str, other: &str) -> bool {
    HeadingKey::wanted(one) == HeadingKey::wanted(other)
}

/// A heading's letters and digits, in lower case.
#[derive(Clone, PartialEq, Eq, Hash)]
enum HeadingKey {
    /// Compared with a heading whose leading number was left out.
    WithoutNumber(String),
    WithNumber(String),
}

impl HeadingKey {
    fn wanted(name: &str) -> Self {
        if without_number(name) == name {
            Self::WithoutNumber(letters(name))
        } else {
            Self::WithNumber(letters(name))
        }
    }
}

#[derive(Default)]
struct SectionSearch {
    found: HashMap<HeadingKey, Section>,
    /// The wanted sections that have begun, and have no content yet.
    waiting: Vec<(HeadingKey, HeadingLevel)>,
}

impl SectionSearch {
    fn heading(&mut self, title: &str, level: HeadingLevel, offset: usize) {
        self.waiting.retain(|(_, outer)| *outer < level);
        for key in [
            HeadingKey::WithoutNumber(letters(without_number(title))),
            HeadingKey::WithNumber(letters(title)),
        ] {
            if let Some(section) = self.found.get_mut(&key) {
                if *section == Section::Absent {
                    *section = Section::Empty(offset);
                }
                self.waiting.push((key, level));
            }
        }
    }

    fn fill(&mut self) {
        for (key, _) in self.waiting.drain(..) {
            self.found.insert(key, Section::Filled);
        }
    }
}

fn letters(title: &str) -> String {
    title
        .nfc()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// `Cause` for `2.1 Cause`, but `2FA` for `2FA`.
fn without_number(title: &str) -> &str {
    let mut rest = title.trim_start_matches(|character: char| !character.is_alphanumeric());
    let mut shortest = title;
    while rest.starts_with(|character: char| character.is_ascii_digit()) {
        rest = rest.trim_start_matches(|character: char| character.is_ascii_digit());
        if rest.starts_with(|character: char| character.is_ascii_alphabetic()) {
            break;
        }
        shortest = rest;
        rest = rest.strip_prefix('.').unwrap_or_default();
    }
    shortest
}

fn has_letters(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

/// A tag or a comment may go on from one piece of HTML to the next.
#[derive(Clone, Copy)]
enum InHtml {
    Text,
    Tag,
    Comment,
}

/// Whether some HTML has a letter or digit outside its tags and comments, or shows an image.
fn shows_content(mut html: &str, place: &mut InHtml) -> bool {
    let mut found = false;
    loop {
        let end = match place {
            InHtml::Text => "<",
            InHtml::Tag => ">",
            InHtml::Comment => "-->",
        };
        let split = html.split_once(end);
        let before = split.map_or(html, |(before, _)| before);
        found |= match place {
            InHtml::Text => has_letters(&without_entities(before)),
            InHtml::Tag => before.contains("src="),
            InHtml::Comment => false,
        };
        let Some((_, rest)) = split else { return found };
        html = rest;
        *place = match place {
            InHtml::Text if rest.starts_with("!--") => InHtml::Comment,
            InHtml::Text => InHtml::Tag,
            InHtml::Tag | InHtml::Comment => InHtml::Text,
        };
    }
}

/// The name of an entity such as `&nbsp;` is no text.
fn without_entities(html: &str) -> String {
    let mut pieces = html.split('&');
    let first = pieces.next();
    let rest = pieces.map(|piece| match piece.split_once(';') {
        Some((name, after)) if !name.contains(' ') => after,
        _ => piece,
    });
    first.into_iter().chain(rest).collect()
}

fn markup_in(markdown: &str) -> usize {
    let is_markup = |pair: &&[u8]| match pair {
        [b'\r', b'\n'] => false,
        [b'-' | b'+' | b'.' | b')', next] => next.is_ascii_whitespace(),
        [byte, _] => b"\n\r*_[]<>&\\`".contains(byte),
        _ => false,
    };
    markdown.as_bytes().windows(2).filter(is_markup).count()
}
