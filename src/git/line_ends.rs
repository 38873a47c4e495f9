//! Decides whether git would store a file with other line ends than it has on disk.

use std::collections::HashSet;
use std::path::Path;

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};

use super::limits::MAX_ATTRIBUTE_BYTES;
use super::repository::{self, Repository};
use crate::os::fs::{Dir, spelling, tree_path};

const GITATTRIBUTES: &str = ".gitattributes";

/// What `git add` does with CRLF in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    Never,
    UnlessBinary,
    Always,
}

impl Conversion {
    /// Returns the content as git would store it.
    pub fn apply(self, content: &[u8]) -> Vec<u8> {
        let converted = content.replace("\r\n", "\n");
        let is_binary = converted.find_byteset(b"\r\0").is_some();
        match self {
            Self::Always => converted,
            Self::UnlessBinary if !is_binary => converted,
            Self::UnlessBinary | Self::Never => content.into(),
        }
    }
}

/// The attributes of one repository. A directory's are read when they are first needed.
pub struct LineEnds {
    /// Those of the clone, which override all others.
    of_clone: Search,
    others: Search,
    names: MetadataCollection,
    directories_read: HashSet<String>,
    /// It holds for a file without attributes.
    default: Conversion,
    case: Case,
}

impl LineEnds {
    pub fn of(repository: &Repository) -> Self {
        let autocrlf = repository.git.config_snapshot().string("core.autocrlf");
        let converts = repository.setting("core.autocrlf") == Some(true)
            || autocrlf.is_some_and(|value| value.eq_ignore_ascii_case(b"input"));
        let mut names = MetadataCollection::default();
        let mut search = |built_in: &[u8], path: Option<&Path>| {
            let content = path.map(|path| repository::read_outer_rules(path, MAX_ATTRIBUTE_BYTES));
            let content = [built_in, &content.and_then(Result::ok).unwrap_or_default()].concat();
            let mut search = Search::default();
            add(&mut search, &mut names, "", &content);
            search
        };
        let of_user = repository.user_file("core.attributesFile", "attributes");
        Self {
            others: search(b"[attr]binary -text\n", of_user.as_deref()),
            of_clone: search(b"", Some(&repository.clone_file("attributes"))),
            names,
            directories_read: HashSet::new(),
            default: if converts {
                Conversion::UnlessBinary
            } else {
                Conversion::Never
            },
            case: repository.case(),
        }
    }

    /// `path` is from `top`, which is the repository's.
    pub fn conversion(&mut self, top: &Path, path: &str) -> Conversion {
        for directory in std::iter::once("").chain(tree_path::directories_above(path)) {
            if self.directories_read.insert(directory.into()) {
                let dir = Dir::following_links(top).and_then(|top| top.below(directory));
                let read =
                    |dir| repository::read_rules(&dir, GITATTRIBUTES.as_ref(), MAX_ATTRIBUTE_BYTES);
                let content = dir.and_then(read).unwrap_or_default();
                add(&mut self.others, &mut self.names, directory, &content);
            }
        }
        let mut found = Outcome::default();
        // `crlf` is an old name for `text`.
        found.initialize_with_selection(&self.names, ["text", "crlf", "eol"]);
        for search in [&self.of_clone, &self.others] {
            let path = spelling::bytes(path);
            search.pattern_matching_relative_path(
                path.as_bstr(),
                self.case,
                Some(false),
                &mut found,
            );
        }
        let stated = found
            .iter_selected()
            .find_map(|found| match found.assignment.state {
                StateRef::Unspecified => None,
                StateRef::Unset => Some(Conversion::Never),
                StateRef::Value(value) if value.as_bstr() == "auto" => {
                    Some(Conversion::UnlessBinary)
                }
                StateRef::Set | StateRef::Value(_) => Some(Conversion::Always),
            });
        stated.unwrap_or(self.default)
    }
}

fn add(search: &mut Search, names: &mut MetadataCollection, directory: &str, content: &[u8]) {
    if content.is_empty() {
        return;
    }
    let source = Path::new(&spelling::for_system(directory)).join(GITATTRIBUTES);
    let allows_macros = directory.is_empty();
    // This fails only for a path that Windows cannot spell.
    let _ = search.add_patterns_buffer(content, source, Some(Path::new("")), names, allows_macros);
}
