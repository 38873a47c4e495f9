//! Decides whether git would store a file with other bytes than it has on disk.
//!
//! The `.gitattributes` files are those of the base. With its own, the work could have a file
//! checked out with other line ends, and so change what a script does.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use gix::ObjectId;
use gix::bstr::ByteSlice;

use super::attributes::{AttributeFile, FILTERS, LINE_ENDS, Macros, Setting};
use super::error::Error;
use super::repository::Repository;
use super::rule_sources;
use crate::os::fs::tree_path;

/// What `git add` does with a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    None,
    /// CRLF becomes LF.
    LineEnds {
        skips_binary: bool,
    },
    /// Something happens that we do not repeat, such as running a program.
    Filter,
}

/// Returns the content with LF for CRLF, or None if it is binary and that is to be left alone.
pub fn with_lf(content: &[u8], skips_binary: bool) -> Option<Vec<u8>> {
    let converted = content.replace("\r\n", "\n");
    let is_binary = converted.find_byteset(b"\r\0").is_some();
    (!(skips_binary && is_binary)).then_some(converted)
}

/// The attributes of one repository. Each file of them is read when it is first needed.
pub struct Conversions {
    base: ObjectId,
    macros: Macros,
    of_user: Rc<AttributeFile>,
    /// The key is the directory, from the repository's top.
    of_base: HashMap<String, Rc<AttributeFile>>,
    of_clone: Rc<AttributeFile>,
    /// What `core.autocrlf` makes of a file without attributes.
    default: Setting,
}

impl Conversions {
    /// `base` is the repository's tree there.
    pub fn new(repository: &Repository, base: ObjectId) -> Result<Self, Error> {
        let autocrlf = repository.git.config_snapshot().string("core.autocrlf");
        let converts = repository.setting("core.autocrlf") == Some(true)
            || autocrlf.is_some_and(|value| value.eq_ignore_ascii_case(b"input"));
        let mut macros = Macros::default();
        let mut read = |path: Option<&Path>| {
            let content = path
                .map(rule_sources::outer_file)
                .transpose()?
                .unwrap_or_default();
            Ok::<_, Error>(AttributeFile::new(
                "",
                &content,
                repository.case(),
                &mut macros,
            ))
        };
        Ok(Self {
            base,
            of_user: read(
                repository
                    .user_file("core.attributesFile", "attributes")
                    .as_deref(),
            )?,
            of_base: HashMap::new(),
            of_clone: read(Some(&repository.clone_file("attributes")))?,
            macros,
            default: if converts {
                Setting::Auto
            } else {
                Setting::Off
            },
        })
    }

    /// `path` is from the repository's top.
    pub fn of(&mut self, repository: &Repository, path: &str) -> Result<Conversion, Error> {
        let mut files = vec![Rc::clone(&self.of_user)];
        for directory in std::iter::once("").chain(tree_path::directories_above(path)) {
            files.push(self.file_in(repository, directory)?);
        }
        files.push(Rc::clone(&self.of_clone));
        let stated = |name: &str| {
            let last = files.iter().rev().find_map(|file| file.setting(name, path));
            last.filter(|setting| *setting != Setting::Unspecified)
        };
        if FILTERS
            .into_iter()
            .filter_map(stated)
            .any(|setting| setting != Setting::Off)
        {
            return Ok(Conversion::Filter);
        }
        Ok(
            match LINE_ENDS
                .into_iter()
                .find_map(stated)
                .unwrap_or(self.default)
            {
                Setting::On => Conversion::LineEnds {
                    skips_binary: false,
                },
                Setting::Auto => Conversion::LineEnds { skips_binary: true },
                Setting::Off | Setting::Unspecified => Conversion::None,
            },
        )
    }

    fn file_in(
        &mut self,
        repository: &Repository,
        directory: &str,
    ) -> Result<Rc<AttributeFile>, Error> {
        if let Some(file) = self.of_base.get(directory) {
            return Ok(Rc::clone(file));
        }
        let path = tree_path::join(directory, ".gitattributes");
        let content = rule_sources::stored_file(repository, self.base, &path)?;
        let file = AttributeFile::new(directory, &content, repository.case(), &mut self.macros);
        self.of_base.insert(directory.into(), Rc::clone(&file));
        Ok(file)
    }
}
