//! Reads JUnit XML. Only `testcase` elements count, never a suite's totals.

use std::error::Error;
use std::fmt;

use quick_xml::escape::{EscapeError, resolve_xml_entity};
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::limits::MAX_XML_LEVELS;
use crate::diagnostic::{Fault, text};
use crate::document;

/// This much of a failure's text holds its first line.
const MESSAGE_BYTES: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CaseOutcome {
    Passed,
    Skipped,
    Failed,
}

pub struct Case {
    pub classname: String,
    pub name: String,
    pub outcome: CaseOutcome,
    /// The first line of its first failure's message. It may be empty.
    pub message: String,
    /// Where its element starts in the text.
    pub offset: usize,
}

impl Case {
    pub fn full_name(&self) -> String {
        if self.classname.is_empty() {
            self.name.clone()
        } else {
            format!("{}.{}", self.classname, self.name)
        }
    }
}

pub enum Item {
    Case(Case),
    /// A failure that no case shows.
    BrokenSuite {
        name: String,
        message: String,
        offset: usize,
    },
}

pub enum RootElement {
    Junit,
    Other(String),
}

/// Shows `visit` each item. What it saw counts only if this succeeds.
pub fn read(text: &str, visit: impl FnMut(Item)) -> Result<RootElement, Box<Fault>> {
    let mut reader = Reader::from_str(text);
    let mut report = ReportReader {
        open: Vec::new(),
        has_root: false,
        failures: 0,
        visit,
    };
    loop {
        let offset = reader.buffer_position() as usize;
        let refuse = |offset: usize, why: Malformed| {
            let why = text::clip(&why.to_string(), 200);
            let fault = Fault::new("", format!("is not well-formed XML: {why}"));
            Box::new(fault.at(document::position_at(text.as_bytes(), offset)))
        };
        let event = reader
            .read_event()
            .map_err(|error| refuse(reader.error_position() as usize, Malformed::Xml(error)))?;
        let step = match event {
            Event::Start(tag) | Event::Empty(tag) if !report.has_root && !is_suite(&tag) => {
                return Ok(RootElement::Other(tag.name().as_ref().into()));
            }
            Event::Start(tag) => report.start(&tag, offset),
            Event::Empty(tag) => report.start(&tag, offset).map(|()| report.end()),
            Event::End(_) => {
                report.end();
                Ok(())
            }
            Event::Text(content) => report.text(&content),
            Event::CData(content) => report.text(&content),
            Event::GeneralRef(reference) => {
                resolve(&reference).and_then(|content| report.text(&content))
            }
            Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) => Ok(()),
            Event::Eof if !report.has_root => Err(Malformed::NoElement),
            Event::Eof if !report.open.is_empty() => Err(Malformed::CutShort),
            Event::Eof => return Ok(RootElement::Junit),
        };
        step.map_err(|why| refuse(offset, why))?;
    }
}

enum Malformed {
    Xml(quick_xml::Error),
    NoElement,
    CutShort,
    SecondRoot,
    TextOutsideRoot,
    TooDeep,
    Entity(String),
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // The parser's own message gives only the kind of error.
            Self::Xml(error) => write!(f, "{}", error.source().unwrap_or(error)),
            Self::NoElement => write!(f, "it contains no element"),
            Self::CutShort => write!(f, "it ends before its elements are closed"),
            Self::SecondRoot => write!(f, "it has a second root element"),
            Self::TextOutsideRoot => write!(f, "it has text outside its root element"),
            Self::TooDeep => write!(
                f,
                "it nests deeper than the limit of {MAX_XML_LEVELS} levels"
            ),
            Self::Entity(name) => write!(f, "it uses `&{name};`, and no DTD entity is expanded"),
        }
    }
}

fn is_suite(tag: &BytesStart<'_>) -> bool {
    matches!(tag.local_name().as_ref(), "testsuites" | "testsuite")
}

/// A DTD's entity could stand for a failure, so it cannot be passed over.
fn resolve(reference: &BytesRef<'_>) -> Result<String, Malformed> {
    let name: &str = reference;
    match resolve_xml_entity(name) {
        Some(content) => Ok(content.into()),
        // Test runners write references to characters that XML forbids, such as NUL.
        None if reference.is_char_ref() => Ok(reference
            .resolve_char_ref()
            .ok()
            .flatten()
            .unwrap_or('\u{fffd}')
            .into()),
        None => Err(Malformed::Entity(name.into())),
    }
}

enum Element {
    Suite {
        name: String,
        claims_failures: bool,
        failures_before: u64,
        offset: usize,
    },
    Case(Case),
    /// A `failure` or an `error` directly in a case or a suite.
    Failure {
        message: String,
        content: String,
        offset: usize,
    },
    Other,
}

struct ReportReader<V> {
    open: Vec<Element>,
    has_root: bool,
    /// How many failures have been shown so far.
    failures: u64,
    visit: V,
}

impl<V: FnMut(Item)> ReportReader<V> {
    fn start(&mut self, tag: &BytesStart<'_>, offset: usize) -> Result<(), Malformed> {
        if self.has_root && self.open.is_empty() {
            return Err(Malformed::SecondRoot);
        }
        if self.open.len() >= MAX_XML_LEVELS {
            return Err(Malformed::TooDeep);
        }
        self.has_root = true;
        let element = match (tag.local_name().as_ref(), self.open.last_mut()) {
            _ if is_suite(tag) => {
                let [name, failures, errors] = attributes(tag, ["name", "failures", "errors"])?;
                let is_some =
                    |count: &str| count.trim().parse::<f64>().is_ok_and(|count| count > 0.0);
                let claims_failures = is_some(&failures) || is_some(&errors);
                Element::Suite {
                    name,
                    claims_failures,
                    failures_before: self.failures,
                    offset,
                }
            }
            ("testcase", _) => {
                let [classname, name, status] = attributes(tag, ["classname", "name", "status"])?;
                Element::Case(Case {
                    classname,
                    name,
                    outcome: outcome_of(&status),
                    message: String::new(),
                    offset,
                })
            }
            ("failure" | "error", Some(Element::Case(_) | Element::Suite { .. })) => {
                let [message] = attributes(tag, ["message"])?;
                Element::Failure {
                    message,
                    content: String::new(),
                    offset,
                }
            }
            ("skipped", Some(Element::Case(case))) => {
                case.outcome = case.outcome.max(CaseOutcome::Skipped);
                Element::Other
            }
            _ => Element::Other,
        };
        self.open.push(element);
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<(), Malformed> {
        match self.open.last_mut() {
            None if !text.trim().is_empty() => return Err(Malformed::TextOutsideRoot),
            Some(Element::Failure { content, .. }) if content.len() < MESSAGE_BYTES => {
                content.push_str(&text[..text.floor_char_boundary(MESSAGE_BYTES)]);
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self) {
        match self.open.pop() {
            Some(Element::Case(case)) => {
                self.failures += u64::from(case.outcome == CaseOutcome::Failed);
                (self.visit)(Item::Case(case));
            }
            Some(Element::Failure {
                message,
                content,
                offset,
            }) => {
                let message = first_line(&message)
                    .or(first_line(&content))
                    .unwrap_or_default()
                    .to_owned();
                match self.open.last_mut() {
                    Some(Element::Case(case)) => {
                        case.outcome = CaseOutcome::Failed;
                        if case.message.is_empty() {
                            case.message = message;
                        }
                    }
                    Some(Element::Suite { name, .. }) => {
                        let name = name[..name.floor_char_boundary(MESSAGE_BYTES)].to_owned();
                        self.broken_suite(name, message, offset);
                    }
                    _ => {}
                }
            }
            Some(Element::Suite {
                name,
                claims_failures: true,
                failures_before,
                offset,
            }) if failures_before == self.failures => {
                self.broken_suite(
                    name,
                    "it counts failures or errors that no test case shows".into(),
                    offset,
                );
            }
            Some(Element::Suite { .. } | Element::Other) | None => {}
        }
    }

    fn broken_suite(&mut self, name: String, message: String, offset: usize) {
        self.failures += 1;
        (self.visit)(Item::BrokenSuite {
            name,
            message,
            offset,
        });
    }
}

fn outcome_of(status: &str) -> CaseOutcome {
    match status.trim().to_ascii_lowercase().as_str() {
        status if status.starts_with("fail") || status.starts_with("error") => CaseOutcome::Failed,
        "skipped" | "disabled" | "notrun" => CaseOutcome::Skipped,
        _ => CaseOutcome::Passed,
    }
}

fn first_line(text: &str) -> Option<&str> {
    text.lines().map(str::trim).find(|line| !line.is_empty())
}

/// The value of each attribute, which is empty if it is absent.
fn attributes<const N: usize>(
    tag: &BytesStart<'_>,
    names: [&str; N],
) -> Result<[String; N], Malformed> {
    let mut values = [const { String::new() }; N];
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|error| Malformed::Xml(error.into()))?;
        if let Some(index) = names
            .iter()
            .position(|name| *name == attribute.key.as_ref())
        {
            values[index] = match attribute.normalized_value(XmlVersion::Implicit1_0) {
                Ok(value) => value.into_owned(),
                // As in text, a reference to a character that XML forbids does not cost the whole
                // report.
                Err(quick_xml::Error::Escape(EscapeError::InvalidCharRef(_))) => {
                    attribute.value.into_owned()
                }
                Err(error) => return Err(Malformed::Xml(error)),
            };
        }
    }
    Ok(values)
}
