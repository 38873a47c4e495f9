//! Reads attributes and references, and says why XML is not well-formed.

use std::error::Error;
use std::fmt;

use quick_xml::XmlVersion;
use quick_xml::escape::{EscapeError, resolve_xml_entity};
use quick_xml::events::{BytesRef, BytesStart};

use crate::testing::limits::{MAX_XML_LEVELS, MAX_XML_PART_BYTES};

pub enum Malformed {
    Xml(quick_xml::Error),
    NoElement,
    CutShort,
    SecondRoot,
    TextOutsideRoot,
    TooDeep,
    Entity(String),
    TooLong,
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
            Self::TooLong => write!(
                f,
                "it has a tag or a text of more than {MAX_XML_PART_BYTES} bytes"
            ),
            Self::Entity(name) => write!(f, "it uses `&{name};`, and no DTD entity is expanded"),
        }
    }
}

/// A DTD's entity could stand for a failure, so it cannot be passed over.
pub fn resolve(reference: &BytesRef<'_>) -> Result<String, Malformed> {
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

/// The value of each attribute, which is empty if it is absent.
pub fn attributes<const N: usize>(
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
