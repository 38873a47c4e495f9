//! Finds the test runner in a package's `test` script, and how further flags can reach it.

use crate::testing::limits::MAX_HOPS;
use crate::testing::runners::{npm, program_name};
use crate::testing::settings::Keys;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Node,
    Jest,
    Vitest,
    Mocha,
}

/// One call of a runner.
pub struct Call {
    pub runner: Runner,
    /// What follows the runner's name.
    pub arguments: Vec<String>,
    /// The offset in the script at which the command that leads to it ends.
    pub end: usize,
    /// How many `--` must come before flags that are put there, for them to be handed on to it.
    /// It is None if they would go elsewhere.
    pub dashes: Option<usize>,
}

#[derive(Default)]
pub struct Script {
    pub calls: Vec<Call>,
    /// It runs the scripts of the packages in its workspace.
    pub delegates: bool,
    /// It changes its directory, redirects its output or sets the options of Node.js.
    pub is_involved: bool,
}

/// Returns None if there is none, or only the one that `npm init` writes.
pub fn test_script(manifest: &Keys) -> Option<&str> {
    let script = manifest.strings("scripts.test").pop();
    script.filter(|script| !script.contains("no test specified") && !script.trim().is_empty())
}

impl Script {
    pub fn read(manifest: &Keys, text: &str) -> Self {
        Self::read_within(manifest, text, MAX_HOPS / 2)
    }

    fn read_within(manifest: &Keys, text: &str, hops: usize) -> Self {
        let mut script = Self::default();
        for (command, end) in simple_commands(text) {
            let words = shlex::split(command).unwrap_or_default();
            let words = Vec::from_iter(words.iter().map(String::as_str));
            let is_piped = text[end..].trim_start().starts_with('|')
                && !text[end..].trim_start().starts_with("||");
            script.is_involved |= words.first() == Some(&"cd");
            if let Some((runner, arguments)) = runner_in(&words) {
                script.is_involved |= runner == Runner::Mocha
                    && (is_piped || command.contains('>'))
                    || runner == Runner::Node && command.contains("NODE_OPTIONS");
                let arguments = arguments.iter().map(|word| word.to_string()).collect();
                script.calls.push(Call {
                    runner,
                    arguments,
                    end,
                    dashes: Some(0),
                });
            } else if delegates(&words) {
                script.delegates = true;
            } else if let Some((inner, dashes)) = script_in(manifest, &words).filter(|_| hops > 0) {
                let found = Self::read_within(manifest, inner, hops - 1);
                script.delegates |= found.delegates;
                script.is_involved |= found.is_involved;
                script.calls.extend(found.calls.into_iter().map(|call| {
                    Call {
                        dashes: call
                            .dashes
                            .filter(|_| call.is_last_in(inner))
                            .map(|further| further + dashes),
                        end,
                        ..call
                    }
                }));
            }
        }
        script
    }
}

impl Call {
    pub fn is_last_in(&self, script: &str) -> bool {
        self.end == script.trim_end().len()
    }
}

/// Splits a line of shell at its operators. Each command has the offset of its end.
fn simple_commands(line: &str) -> Vec<(&str, usize)> {
    let mut commands = Vec::new();
    let (mut start, mut quote, mut before) = (0, None, ' ');
    for (offset, character) in line.char_indices().chain([(line.len(), ';')]) {
        match (quote, character) {
            _ if before == '\\' => {}
            (Some(open), _) => quote = quote.filter(|_| open != character),
            (None, '\'' | '"') => quote = Some(character),
            (None, '&' | '|' | ';') if before != '>' => {
                let command = line[start..offset].trim_end();
                commands.extend((!command.is_empty()).then_some((command, start + command.len())));
                start = offset + 1;
            }
            _ => {}
        }
        before = character;
    }
    commands
}

fn runner_in<'a, 'w>(words: &'a [&'w str]) -> Option<(Runner, &'a [&'w str])> {
    if words
        .first()
        .is_some_and(|first| matches!(*first, "echo" | "rm" | "rimraf"))
    {
        return None;
    }
    words.iter().enumerate().find_map(|(index, word)| {
        let rest = &words[index + 1..];
        let runner = match program_name(word) {
            "jest" => Runner::Jest,
            "react-scripts" if rest.first() == Some(&"test") => Runner::Jest,
            "vitest" => Runner::Vitest,
            "mocha" => Runner::Mocha,
            "node" | "tsx" if rest.contains(&"--test") => Runner::Node,
            _ => return None,
        };
        // A script may have the name of a runner.
        let is_script = index > 0 && words[index - 1] == "run";
        (!is_script).then_some((runner, rest))
    })
}

fn delegates(words: &[&str]) -> bool {
    let is_for_members = |word: &&str| {
        word.split('=')
            .next()
            .is_some_and(|flag| npm::FOR_MEMBERS.contains(&flag))
    };
    words
        .iter()
        .any(|word| matches!(*word, "turbo" | "lerna" | "nx"))
        || matches!(words, ["npm" | "pnpm" | "yarn", rest @ ..] if rest.iter().any(is_for_members))
}

/// Returns the script that a command runs, and how many `--` its program takes for itself.
fn script_in<'a>(manifest: &'a Keys, words: &[&str]) -> Option<(&'a str, usize)> {
    let start = words
        .iter()
        .position(|word| matches!(*word, "npm" | "pnpm" | "yarn"))?;
    let mut rest = words[start + 1..].iter();
    let name =
        rest.find(|word| !word.starts_with('-') && !matches!(**word, "run" | "run-script"))?;
    let takes_dashes = words[start] == "npm" && !words.contains(&"--");
    Some((
        manifest.strings(&format!("scripts.{name}")).pop()?,
        takes_dashes.into(),
    ))
}
