//! Parses the XML of a report as it is read.

use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::events::Event;

use super::elements::{Item, ReportReader, is_suite};
use super::syntax::{Malformed, resolve};
use crate::testing::limits::MAX_XML_PART_BYTES;

pub enum RootElement {
    Junit,
    Other(String),
}

pub struct NotWellFormed {
    pub why: Malformed,
    pub offset: usize,
}

/// Shows `visit` each item of a whole file. What it saw counts only if this succeeds.
pub fn parse(input: impl BufRead, visit: impl FnMut(Item)) -> Result<RootElement, NotWellFormed> {
    read_items(input, Ending::WithInput, visit)
}

#[derive(PartialEq, Eq)]
pub enum Ending {
    WithInput,
    WithRoot,
}

pub fn read_items(
    input: impl BufRead,
    ending: Ending,
    visit: impl FnMut(Item),
) -> Result<RootElement, NotWellFormed> {
    let mut reader = Reader::from_reader(input.take(0));
    let mut buffer = Vec::new();
    let mut report = ReportReader::new(visit);
    while !(ending == Ending::WithRoot && report.is_over()) {
        let offset = reader.buffer_position() as usize;
        buffer.clear();
        reader.get_mut().set_limit(MAX_XML_PART_BYTES + 1);
        let event = reader.read_event_into(&mut buffer);
        let event = match (event, reader.get_ref().limit()) {
            (_, 0) => Err((Malformed::TooLong, offset)),
            (event, _) => {
                event.map_err(|error| (Malformed::Xml(error), reader.error_position() as usize))
            }
        };
        let step = match event.map_err(|(why, offset)| NotWellFormed { why, offset })? {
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
            Event::Eof if !report.is_over() => Err(Malformed::CutShort),
            Event::Eof => break,
        };
        step.map_err(|why| NotWellFormed { why, offset })?;
    }
    Ok(RootElement::Junit)
}
