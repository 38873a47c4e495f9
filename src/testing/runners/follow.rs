//! Follows a test command through npm's scripts, make's recipes and shell scripts, to find all that
//! decides what it runs. Nothing is executed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use wildmatch::WildMatch;

use super::project;
use super::watch::{SettingsFile, Watch};
use super::{make, npm};
use crate::os::fs::{self, tree_path};
use crate::testing::files::{Side, Versions};
use crate::testing::limits::Budget;
use crate::testing::settings::{self, Keys};
use crate::testing::syntax;

/// These run the file that is their first operand.
const INTERPRETERS: &[&str] = &[
    "sh", "bash", "zsh", "source", ".", "node", "tsx", "ts-node", "bun", "python", "python3",
];

/// A file after one of these is loaded, or has settings.
const LOADING_FLAGS: &[&str] = &[
    "--config",
    "-c",
    "--require",
    "-r",
    "--import",
    "--loader",
    "--env-file",
    "--rcfile",
];

/// These programs take their commands from these files.
const LAUNCHERS: &[(&str, SettingsFile)] = &[
    (
        "tox",
        SettingsFile::by_key(
            &["tox.ini"],
            settings::ini,
            &["testenv*.commands*", "testenv*.set*env"],
        ),
    ),
    (
        "tox",
        in_pyproject(&["tool.tox.*.commands*", "tool.tox.*.set_env*"]),
    ),
    ("hatch", in_pyproject(&["tool.hatch.envs.*.scripts.*"])),
    ("pdm", in_pyproject(&["tool.pdm.scripts.*"])),
    ("poe", in_pyproject(&["tool.poe.tasks.*"])),
    ("nox", SettingsFile::whole(&["noxfile.py"])),
    ("just", SettingsFile::whole(&["justfile", "Justfile"])),
];

const fn in_pyproject(keys: &'static [&'static str]) -> SettingsFile {
    SettingsFile::by_key(&["pyproject.toml"], settings::toml, keys)
}

/// Following a command costs about as much as this many steps of a comparison.
const STEPS_PER_COMMAND: usize = 1000;

/// A program may come after others, as in `uv run --frozen python`, but not after this many words.
const MAX_WORDS_BEFORE_PROGRAM: usize = 32;

#[derive(Default)]
pub struct Followed {
    /// The key is a path, which may have no file yet.
    pub watches: BTreeMap<String, Vec<Watch>>,
    /// The simple commands that are run in each directory.
    pub commands: BTreeMap<String, Vec<Vec<String>>>,
    /// Every path that was read.
    pub read: BTreeSet<String>,
    /// The files of code that a runner's settings make it load.
    pub loaded: BTreeSet<String>,
}

pub struct Follower<'a> {
    versions: &'a Versions<'a>,
    is_looked_at: &'a dyn Fn(&str) -> bool,
    /// Each has its directory. A list keeps the stack flat, however long a chain of scripts is.
    pending: Vec<(String, Vec<String>)>,
    keys: BTreeMap<String, Rc<Keys>>,
    reached: BTreeMap<String, (SettingsFile, BTreeSet<String>)>,
    scripts: BTreeSet<String>,
    /// The key is a path and the program that reads it.
    launchers: BTreeMap<(String, &'static str), SettingsFile>,
    budget: Budget,
}

impl<'a> Follower<'a> {
    pub fn new(versions: &'a Versions<'a>, is_looked_at: &'a dyn Fn(&str) -> bool) -> Self {
        Self {
            versions,
            is_looked_at,
            pending: Vec::new(),
            keys: BTreeMap::new(),
            reached: BTreeMap::new(),
            scripts: BTreeSet::new(),
            launchers: BTreeMap::new(),
            budget: Budget::new(),
        }
    }

    pub fn follow(&mut self, directory: &str, command: &[String]) {
        self.pending.push((directory.into(), command.into()));
    }

    /// Follows `npm test` in each of these directories, and `make test` if no command is known.
    pub fn follow_usual<'d>(
        &mut self,
        directories: impl Iterator<Item = &'d str>,
        tries_make: bool,
    ) {
        for directory in directories {
            let manifest = self.keys_of(
                &tree_path::join(directory, npm::MANIFEST_NAME),
                &npm::MANIFEST,
            );
            // This is what `npm init` writes.
            if manifest
                .strings("scripts.test")
                .iter()
                .any(|script| !script.contains("no test specified"))
            {
                self.add_lines(directory, "npm test");
            }
        }
        if tries_make
            && make::NAMES
                .iter()
                .any(|name| self.keys_of(name, &make::MAKEFILE).0.contains_key("test"))
        {
            self.add_lines("", "make test");
        }
    }

    /// Watches the further settings that a file of settings imports.
    pub fn follow_imports(&mut self, path: &str) {
        let mut pending = vec![path.to_owned()];
        while let Some(path) = pending.pop() {
            let text = syntax::language_of(&path)
                .and_then(|_| self.versions.readable_text(Side::Old, &path));
            for candidates in syntax::imports(&path, &text.unwrap_or_default()) {
                let is_of_settings = |path: &String| {
                    let name = tree_path::name(path);
                    ["config", "base", "shared"]
                        .iter()
                        .chain(npm::RUNNERS)
                        .any(|word| name.contains(word))
                        && !name.starts_with("vite.")
                };
                let imported = candidates
                    .into_iter()
                    .find(|path| self.has(path))
                    .filter(is_of_settings);
                pending.extend(imported.filter(|path| self.scripts.insert(path.clone())));
            }
        }
    }

    pub fn into_followed(mut self) -> Followed {
        let mut followed = Followed::default();
        while self.budget.spend(STEPS_PER_COMMAND)
            && let Some((directory, words)) = self.pending.pop()
        {
            self.command(
                &directory,
                &Vec::from_iter(words.iter().map(String::as_str)),
            );
            followed.commands.entry(directory).or_default().push(words);
        }
        // What was not followed to its end may steer in any of its parts.
        if self.budget.is_spent() {
            self.scripts.extend(self.keys.keys().cloned());
        }
        followed.read = self
            .keys
            .into_keys()
            .chain(self.scripts.iter().cloned())
            .collect();
        followed
            .read
            .extend(self.launchers.keys().map(|(path, _)| path.clone()));
        let launchers = self
            .launchers
            .into_iter()
            .map(|((path, _), file)| (path, file.into()));
        let whole = self
            .scripts
            .into_iter()
            .map(|path| (path, SettingsFile::whole(&[]).into()));
        let by_key = self.reached.into_iter().map(|(path, (file, keys))| {
            (
                path,
                Watch {
                    file,
                    reached: keys,
                },
            )
        });
        for (path, watch) in whole.chain(by_key).chain(launchers) {
            followed.watches.entry(path).or_default().push(watch);
        }
        followed
    }

    /// Splits lines of shell into simple commands.
    fn add_lines(&mut self, directory: &str, lines: &str) {
        let mut directory = directory.to_owned();
        for line in lines.replace("\\\n", " ").lines() {
            let line = line.replace("&&", " && ").replace(';', " ; ");
            let line = line.trim_start_matches([' ', '\t', '@', '-', '+', '(']);
            let words = shlex::split(line)
                .unwrap_or_else(|| line.split_whitespace().map(String::from).collect());
            for command in words.split(|word| matches!(word.as_str(), "&&" | "||" | ";" | "|")) {
                match command {
                    [] => {}
                    [cd, to] if cd == "cd" => directory = joined(&directory, to),
                    _ => self.pending.push((directory.clone(), command.into())),
                }
            }
        }
    }

    fn command(&mut self, directory: &str, words: &[&str]) {
        let program = words
            .iter()
            .find(|word| !word.contains('=') && **word != "exec");
        let mut files = project::flag_values(words, LOADING_FLAGS);
        files.extend(program.filter(|program| program.contains('/')));
        for (index, word) in words.iter().enumerate().take(MAX_WORDS_BEFORE_PROGRAM) {
            let (name, arguments) = (tree_path::name(word), &words[index + 1..]);
            let in_other = |flags| {
                project::flag_values(arguments, flags)
                    .first()
                    .map_or(directory.into(), |to| joined(directory, to))
            };
            match arguments {
                ["exec", "-c", lines, ..] if name == "npm" => self.add_lines(directory, lines),
                _ if project::SCRIPT_RUNNERS.contains(&name) => {
                    self.npm(&in_other(&["--prefix", "-C", "--cwd", "--dir"]), arguments)
                }
                _ if matches!(name, "turbo" | "lerna") => {
                    self.npm(directory, &[arguments, &["--workspaces"]].concat())
                }
                ["--run", scripts @ ..] if name == "node" => self.npm(directory, scripts),
                _ if matches!(name, "make" | "gmake" | "$(MAKE)" | "${MAKE}") => {
                    self.make(&in_other(&["-C"]), arguments)
                }
                ["-c", lines, ..] if name.ends_with("sh") => self.add_lines(directory, lines),
                _ => {}
            }
            let runs_a_file = INTERPRETERS.contains(&name)
                && !arguments
                    .iter()
                    .any(|flag| matches!(*flag, "-m" | "--test"));
            files.extend(
                project::operands(arguments, LOADING_FLAGS)
                    .first()
                    .filter(|_| runs_a_file),
            );
            for (program, file) in LAUNCHERS.iter().filter(|(program, _)| *program == name) {
                self.launchers.extend(
                    file.names
                        .iter()
                        .map(|name| ((joined(directory, name), *program), *file)),
                );
            }
        }
        for file in files {
            self.script(directory, &joined(directory, file));
        }
    }

    fn script(&mut self, directory: &str, path: &str) {
        if !self.has(path) || !self.scripts.insert(path.into()) {
            return;
        }
        let text = self
            .versions
            .readable_text(Side::Old, path)
            .unwrap_or_default();
        let is_shell = |first: &str| first.starts_with("#!") && first.contains("sh");
        if path.ends_with(".sh") || text.lines().next().is_some_and(is_shell) {
            self.add_lines(directory, &text);
        }
    }

    fn npm(&mut self, directory: &str, arguments: &[&str]) {
        let is_for_members = |argument: &&str| {
            npm::FOR_MEMBERS.contains(&argument.split('=').next().unwrap_or_default())
        };
        if !arguments.iter().any(is_for_members) {
            return self.npm_scripts(directory, arguments);
        }
        let under = self.versions.old_under(directory);
        self.budget.spend(under.len());
        for manifest in under
            .iter()
            .filter(|path| tree_path::name(path) == npm::MANIFEST_NAME)
        {
            self.npm_scripts(tree_path::parent(manifest), arguments);
        }
    }

    fn npm_scripts(&mut self, directory: &str, arguments: &[&str]) {
        let path = tree_path::join(directory, npm::MANIFEST_NAME);
        let keys = self.keys_of(&path, &npm::MANIFEST);
        for argument in arguments {
            if !self.budget.spend(10 * keys.0.len()) {
                return;
            }
            let wanted = WildMatch::new(if *argument == "t" {
                "test"
            } else {
                argument.trim_start_matches("npm:")
            });
            let scripts = keys.0.keys().filter_map(|key| key.strip_prefix("scripts."));
            for script in scripts.filter(|script| wanted.matches(script)) {
                for key in ["pre", "", "post"].map(|when| format!("scripts.{when}{script}")) {
                    self.reach(directory, &path, &npm::MANIFEST, &key);
                }
            }
        }
    }

    fn make(&mut self, directory: &str, arguments: &[&str]) {
        let named = project::flag_values(arguments, &["-f", "--file"]);
        let names = if named.is_empty() {
            make::NAMES
        } else {
            &named
        };
        let mut paths = Vec::from_iter(names.iter().map(|name| joined(directory, name)));
        for path in paths.clone() {
            let keys = self.keys_of(&path, &make::MAKEFILE);
            let lines = ["include", "-include"]
                .into_iter()
                .flat_map(|key| keys.strings(key));
            paths.extend(
                lines
                    .flat_map(|line| line.split(' ').skip(1))
                    .map(|name| joined(directory, name)),
            );
        }
        let mut wanted = Vec::from_iter(
            project::operands(arguments, &["-C", "-f", "--file", "-j"])
                .into_iter()
                .filter(|target| !target.contains('='))
                .map(String::from),
        );
        if wanted.is_empty() {
            wanted.push(make::FIRST_TARGET.into());
        }
        while self.budget.spend(100 * paths.len())
            && let Some(key) = wanted.pop()
        {
            for path in &paths {
                let lines = self.reach(directory, path, &make::MAKEFILE, &key);
                let references = lines.iter().flat_map(|line| line.split(['(', '{']).skip(1));
                let names = references.filter_map(|reference| {
                    reference
                        .trim_start_matches("call ")
                        .split([')', '}', ':', ',', ' '])
                        .next()
                });
                wanted.extend(names.map(make::variable));
            }
        }
    }

    /// Watches a key, and follows its lines. Returns them, unless it was reached before.
    fn reach(
        &mut self,
        directory: &str,
        path: &str,
        file: &SettingsFile,
        key: &str,
    ) -> Vec<String> {
        let (_, reached) = self
            .reached
            .entry(path.into())
            .or_insert_with(|| (*file, BTreeSet::new()));
        if !reached.insert(key.into()) {
            return Vec::new();
        }
        let lines = Vec::from_iter(
            self.keys_of(path, file)
                .strings(key)
                .into_iter()
                .map(String::from),
        );
        lines
            .iter()
            .for_each(|line| self.add_lines(directory, line));
        lines
    }

    fn keys_of(&mut self, path: &str, file: &SettingsFile) -> Rc<Keys> {
        if let Some(keys) = self.keys.get(path) {
            return keys.clone();
        }
        let read = || file.keys_at_start(self.versions, path);
        let keys = match self.has(path).then(read) {
            Some(Some(keys)) => keys,
            Some(None) => {
                // Which of its parts steer is not known, so all of them do.
                self.scripts.insert(path.into());
                Keys::default()
            }
            None => Keys::default(),
        };
        self.keys.entry(path.into()).or_insert(keys.into()).clone()
    }

    fn has(&self, path: &str) -> bool {
        self.versions.has(Side::Old, path) && (self.is_looked_at)(path)
    }
}

fn joined(directory: &str, path: &str) -> String {
    let joined = fs::normalise(&Path::new(directory).join(path));
    match joined.to_string_lossy().as_ref() {
        "." => String::new(),
        joined => joined.into(),
    }
}
