//! The schema that a contract names for a kind of payload.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::diagnostic::{Error, Problem};
use crate::document::{Store, Syntax, lowercase_extension};
use crate::json_schema::load::limits::COLLECTION;
use crate::json_schema::load::{Bundle, SchemaOptions};

/// A `schema_ref` that names a JSON or YAML file, as `FILE` or `FILE#/pointer`. Any other only
/// tells people where the payload's form is described.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SchemaRef<'a> {
    pub written: &'a str,
    file: &'a str,
    pointer: &'a str,
}

impl<'a> SchemaRef<'a> {
    pub fn parse(written: &'a str) -> Option<Self> {
        let (file, pointer) = written.split_once('#').unwrap_or((written, ""));
        // `s.json?v=1`, `s.json ` and `s.jsonc` are meant as schemas, so they must be enforced or
        // fail to load.
        let name = Path::new(file.split_once('?').map_or(file, |(name, _)| name).trim());
        let is_schema = Syntax::is_named_by(name)
            || Syntax::is_named_by(file.as_ref())
            || lowercase_extension(name) == "jsonc";
        is_schema.then_some(Self {
            written,
            file,
            pointer,
        })
    }

    /// The file that it names, given that of its contract.
    pub fn path(self, contract: &Path) -> PathBuf {
        contract.with_file_name(self.file)
    }

    pub fn load(self, store: &dyn Store, contract: &Path) -> Result<Bundle, Error> {
        if self.file.contains("://") {
            let hint = "nothing is fetched: save it, and name it by its path from the contract";
            return Err(Problem::with(self.file, "is remote").hint(hint).into());
        }
        let path = self.path(contract);
        let source = store.read(&path, COLLECTION.bytes)?;
        let pointer = percent_decode_str(self.pointer).decode_utf8_lossy();
        Bundle::in_store(source, &pointer, SchemaOptions::default(), store)
    }
}
