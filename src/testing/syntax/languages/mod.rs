//! The languages whose tests are read.

mod go;
mod javascript;
mod python;
mod rust;

pub use go::GO;
pub use javascript::JAVASCRIPT;
pub use python::PYTHON;
pub use rust::RUST;

use super::language::Language;

static LANGUAGES: &[&Language] = &[&PYTHON, &JAVASCRIPT, &GO, &RUST];

pub fn language_of(path: &str) -> Option<&'static Language> {
    let (_, extension) = path.rsplit_once('.')?;
    let mut languages = LANGUAGES.iter().copied();
    languages.find(|language| language.extensions.contains(&extension))
}
