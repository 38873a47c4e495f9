//! The settings of one directory at the start, and where a runner looks for tests by them.

use std::collections::BTreeSet;

use regex::Regex;

use super::watch::SettingsFile;
use crate::os::fs::tree_path;
use crate::testing::files::{Side, Versions};
use crate::testing::globs::{self, Globs};
use crate::testing::settings::{self, Keys};
use crate::testing::syntax::{Language, TestNames};

/// The programs that run the scripts which their arguments name.
pub const SCRIPT_RUNNERS: &[&str] = &[
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "npm-run-all",
    "run-s",
    "run-p",
    "concurrently",
];

pub struct Project {
    directory: String,
    /// The name of each file of settings, with its keys.
    files: Vec<(String, Keys)>,
    /// The simple commands that running its tests comes to.
    commands: Vec<Vec<String>>,
    /// The words of those that name a file or a directory.
    paths: BTreeSet<String>,
}

impl Project {
    pub fn at(directory: &str) -> Self {
        Self {
            directory: directory.into(),
            files: Vec::new(),
            commands: Vec::new(),
            paths: BTreeSet::new(),
        }
    }

    /// A file that cannot be read has no keys. It is a finding as a whole if it changes.
    pub fn read(&mut self, versions: &Versions<'_>, path: &str, file: &SettingsFile) {
        let name = tree_path::name(path);
        if !self.files.iter().any(|(known, _)| known == name) {
            let keys = file.keys_at_start(versions, path);
            self.files.push((name.into(), keys.unwrap_or_default()));
        }
    }

    pub fn set_commands(&mut self, commands: Vec<Vec<String>>, versions: &Versions<'_>) {
        let exists = |word: &&String| {
            let path = tree_path::join(
                &self.directory,
                word.trim_start_matches("./").trim_end_matches('/'),
            );
            versions.has(Side::Old, &path) || !versions.old_under(&path).is_empty()
        };
        self.paths = commands.iter().flatten().filter(exists).cloned().collect();
        self.commands = commands;
    }

    /// The files and directories that a program is told to look in.
    pub fn paths_given_to(&self, program: &str) -> Vec<&str> {
        let words = [vec![program], self.arguments(program).unwrap_or_default()].concat();
        // What follows a long flag may be its value.
        let may_take_value = |flag: &str| {
            flag.starts_with("--") && !flag.contains('=')
                || matches!(flag, "-c" | "-k" | "-m" | "-t")
        };
        let operands = words.windows(2).filter(|pair| !may_take_value(pair[0]));
        operands
            .filter_map(|pair| self.paths.get(pair[1]))
            .map(String::as_str)
            .collect()
    }

    /// Like [`Self::arguments`], with those that a script runner hands on, as in `npm test -- -t x`.
    pub fn all_arguments(&self, program: &str) -> Option<Vec<&str>> {
        let mut arguments = self.arguments(program)?;
        for words in &self.commands {
            let runs_script = |word: &String| SCRIPT_RUNNERS.contains(&word.as_str());
            let after = words.iter().skip_while(|word| !runs_script(word)).skip(1);
            let after_script = after.skip_while(|word| *word == "run").skip(1);
            if !words.iter().any(|word| word == "exec" || word == program) {
                arguments.extend(
                    after_script
                        .map(String::as_str)
                        .filter(|word| *word != "--"),
                );
            }
        }
        Some(arguments)
    }

    /// Whether each argument is a flag, the value of a `harmless` one, or a path that is known.
    pub fn are_clear(&self, program: &str, arguments: &[&str], harmless: &[&str]) -> bool {
        let paths = self.paths_given_to(program);
        let mut unknown = operands(arguments, harmless).into_iter();
        unknown.all(|word| paths.contains(&word))
    }

    pub fn directory(&self) -> &str {
        &self.directory
    }

    pub fn is_root(&self) -> bool {
        self.directory.is_empty()
    }

    /// Whether it has a file whose name starts so.
    pub fn has_file(&self, start: &str) -> bool {
        self.files.iter().any(|(name, _)| name.starts_with(start))
    }

    /// The strings under every key that is `ending` or ends with a dot and that, in any file.
    pub fn strings(&self, ending: &str) -> Vec<&str> {
        let has_ending = |key: &str| {
            key.strip_suffix(ending)
                .is_some_and(|start| start.is_empty() || start.ends_with('.'))
        };
        let entries = self.files.iter().flat_map(|(_, keys)| &keys.0);
        let values = entries
            .filter(|(key, _)| has_ending(key))
            .map(|(_, value)| value);
        values.flat_map(settings::strings_in).collect()
    }

    pub fn has_key(&self, ending: &str) -> bool {
        self.files
            .iter()
            .flat_map(|(_, keys)| keys.0.keys())
            .any(|key| key.rsplit('.').next() == Some(ending))
    }

    pub fn has_keys_under(&self, table: &str) -> bool {
        self.files.iter().any(|(_, keys)| keys.has_table(table))
    }

    /// What follows a program's name in each command that has it. None if no command does.
    pub fn arguments(&self, program: &str) -> Option<Vec<&str>> {
        let is_program = |word: &String| {
            // A Makefile has `$(GO)` for `go`.
            let variable = word
                .strip_prefix('$')
                .map(|name| name.trim_matches(['(', ')', '{', '}']));
            program_name(word) == program
                || variable.is_some_and(|name| name.eq_ignore_ascii_case(program))
        };
        let after = self
            .commands
            .iter()
            .filter_map(|words| words.get(words.iter().position(is_program)? + 1..));
        let after = Vec::from_iter(after);
        (!after.is_empty()).then(|| after.into_iter().flatten().map(String::as_str).collect())
    }

    /// Starts a search for files that match `patterns`, which start at this directory.
    pub fn search(&self, patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Search {
        Search {
            directory: self.directory.clone(),
            required: vec![Globs::new(patterns)],
            expressions: Vec::new(),
            excluded: Globs::default(),
            loads: Vec::new(),
            names: TestNames::default(),
        }
    }
}

/// Where one runner looks for tests.
pub struct Search {
    directory: String,
    /// A file must match each of these.
    required: Vec<Globs>,
    /// Its path must also match one of these, if there are any.
    expressions: Vec<Regex>,
    excluded: Globs,
    /// The modules that the settings make it load, as an import would name them.
    loads: Vec<String>,
    pub names: TestNames,
}

impl Search {
    /// Narrows it to these paths or globs, if there are any.
    pub fn within(mut self, places: &[&str]) -> Self {
        if !places.is_empty() {
            self.required.push(Globs::new(
                places.iter().map(|place| globs::anchored(place)),
            ));
        }
        self
    }

    pub fn matching(self, expressions: Vec<Regex>) -> Self {
        Self {
            expressions,
            ..self
        }
    }

    pub fn excluding(self, patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            excluded: Globs::new(patterns),
            ..self
        }
    }

    pub fn loading(self, modules: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            loads: modules.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    pub fn finds(&self, path: &str) -> bool {
        tree_path::below(path, &self.directory).is_some_and(|below| {
            let is_match = |expression: &Regex| expression.is_match(&format!("/{path}"));
            self.required.iter().all(|globs| globs.covers(below))
                && !self.excluded.covers(below)
                && (self.expressions.is_empty() || self.expressions.iter().any(is_match))
        })
    }

    /// The files of the start that the settings make it load.
    pub fn loaded_paths(&self, language: &Language, versions: &Versions<'_>) -> Vec<String> {
        let importer = tree_path::join(&self.directory, "settings");
        let resolved = self.loads.iter().filter_map(|module| {
            let mut paths = (language.resolve)(&importer, module).into_iter();
            paths.find(|path| versions.has(Side::Old, path))
        });
        resolved.collect()
    }
}

/// The values of some flags among a program's arguments, whether after a space or an `=`.
pub fn flag_values<'a>(arguments: &[&'a str], flags: &[&str]) -> Vec<&'a str> {
    let apart = arguments
        .windows(2)
        .filter(|pair| flags.contains(&pair[0]))
        .map(|pair| pair[1]);
    let joined = arguments
        .iter()
        .filter_map(|argument| argument.split_once('='));
    apart
        .chain(
            joined
                .filter(|(flag, _)| flags.contains(flag))
                .map(|(_, value)| value),
        )
        .collect()
}

/// The arguments that are neither flags nor the values of the flags that are `with_value`.
pub fn operands<'a>(arguments: &[&'a str], with_value: &[&str]) -> Vec<&'a str> {
    let values = flag_values(arguments, with_value);
    let is_operand = |argument: &&str| !argument.starts_with('-') && !values.contains(argument);
    arguments.iter().copied().filter(is_operand).collect()
}

/// Both `node_modules/.bin/_mocha` and `bin/mocha.js` are `mocha`.
pub fn program_name(word: &str) -> &str {
    tree_path::name(word)
        .trim_start_matches('_')
        .trim_end_matches(".js")
}
