//! Reads the attributes that say how git converts a file when it stores it.

use std::collections::HashMap;
use std::rc::Rc;

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix_attributes::StateRef;
use gix_attributes::parse::Kind;

use super::anchor::Anchor;
use crate::glob::{Matcher, Rule};
use crate::os::fs::spelling;

/// The attributes that change more than line ends.
pub const FILTERS: [&str; 3] = ["filter", "ident", "working-tree-encoding"];

/// The first of these that a path has decides on its line ends. `crlf` is an old name for `text`.
pub const LINE_ENDS: [&str; 3] = ["text", "crlf", "eol"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    On,
    Auto,
    Off,
    /// A line takes back what an earlier one said.
    Unspecified,
}

/// What each macro stands for. The key is its name.
pub struct Macros(HashMap<String, Vec<(&'static str, Setting)>>);

impl Default for Macros {
    fn default() -> Self {
        Self([("binary".into(), vec![("text", Setting::Off)])].into())
    }
}

/// The lines of one file that set one of those attributes.
pub struct AttributeFile {
    anchor: Anchor,
    /// For each attribute, the patterns that set it and what each sets it to.
    attributes: HashMap<&'static str, (Matcher, Vec<Setting>)>,
}

impl AttributeFile {
    /// `directory` is from the repository's top. As in git, a malformed line is passed over.
    pub fn new(directory: &str, content: &[u8], case: Case, macros: &mut Macros) -> Rc<Self> {
        let mut lists = HashMap::<_, (Vec<Rule>, Vec<Setting>)>::new();
        for (kind, assignments, _) in gix_attributes::parse(content).flatten() {
            let mut settings = Vec::new();
            for assignment in assignments.flatten() {
                settings.extend(macros.expand(assignment.name.as_str(), setting(assignment.state)));
            }
            match kind {
                Kind::Macro(name) => {
                    macros
                        .0
                        .insert(name.as_str().into(), last_of_each(settings));
                }
                Kind::Pattern(pattern) => {
                    for (name, setting) in last_of_each(settings) {
                        let (rules, settings) = lists.entry(name).or_default();
                        rules.push(Rule::new(&pattern, case));
                        settings.push(setting);
                    }
                }
            }
        }
        let compile = |(name, (rules, settings))| (name, (Matcher::new(rules), settings));
        Rc::new(Self {
            anchor: Anchor::below_root(directory),
            attributes: lists.into_iter().map(compile).collect(),
        })
    }

    /// `path` is from the repository's top. Returns None if no line sets the attribute for it.
    pub fn setting(&self, name: &str, path: &str) -> Option<Setting> {
        let (matcher, settings) = self.attributes.get(name)?;
        let path = self.anchor.path_from_here(path)?;
        Some(settings[matcher.last_match(&spelling::bytes(&path), false)?])
    }
}

impl Macros {
    fn expand(&self, name: &str, setting: Setting) -> Vec<(&'static str, Setting)> {
        match (
            FILTERS
                .into_iter()
                .chain(LINE_ENDS)
                .find(|known| *known == name),
            setting,
        ) {
            (Some(known), _) => vec![(known, setting)],
            (None, Setting::On) => self.0.get(name).cloned().unwrap_or_default(),
            (None, _) => Vec::new(),
        }
    }
}

fn setting(state: StateRef<'_>) -> Setting {
    match state {
        StateRef::Value(value) if value.as_bstr().as_bytes() == b"auto" => Setting::Auto,
        StateRef::Set | StateRef::Value(_) => Setting::On,
        StateRef::Unset => Setting::Off,
        StateRef::Unspecified => Setting::Unspecified,
    }
}

fn last_of_each(settings: Vec<(&'static str, Setting)>) -> Vec<(&'static str, Setting)> {
    HashMap::<_, _>::from_iter(settings).into_iter().collect()
}
