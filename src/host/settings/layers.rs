//! All the files that a host takes settings from, for what they say of the gate.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::call::Call;
use super::parse::{SETTINGS_LIMITS, hooks_in, parse_as};
use crate::diagnostic::{Problem, text};
use crate::document::{self, Source};
use crate::host::event::TurnEvent;
use crate::host::known::Host;

/// A file that the host could not load is left out.
pub struct Layers<'a> {
    host: &'a Host,
    /// One overrides those after it.
    layers: Vec<Layer>,
}

struct Layer {
    path: PathBuf,
    is_of_project: bool,
    settings: Value,
}

impl<'a> Layers<'a> {
    pub fn read(host: &'a Host, projects: &[&Path], home: Option<&Path>) -> Self {
        let under = |top: &Path, names: &[&str], is_of_project| {
            let layer = |name: &&str| Layer::read(top.join(name), is_of_project, host);
            Vec::from_iter(names.iter().filter_map(layer))
        };
        let of_projects = projects
            .iter()
            .flat_map(|top| under(top, host.project_files, true));
        let of_user = home
            .into_iter()
            .flat_map(|top| under(top, host.user_files, false));
        Self {
            host,
            layers: of_projects.chain(of_user).collect(),
        }
    }

    /// Finds the gate for an event in one of the project's files.
    pub(super) fn gate_for(&self, event: &str) -> Option<(&Path, Call)> {
        let mut layers = self.layers.iter().filter(|layer| layer.is_of_project);
        layers.find_map(|layer| {
            let call = hooks_in(&layer.settings, event).find_map(Call::in_hook)?;
            Some((layer.path.as_path(), call))
        })
    }

    /// Lists the files that have the gate for any event.
    pub(super) fn files_with_gate(&self) -> impl Iterator<Item = &Path> {
        let has_gate = |layer: &&Layer| {
            let events = document::members(&layer.settings["hooks"]);
            let mut hooks = events.flat_map(|(event, _)| hooks_in(&layer.settings, event));
            hooks.any(|hook| Call::in_hook(hook).is_some())
        };
        self.layers
            .iter()
            .filter(has_gate)
            .map(|layer| layer.path.as_path())
    }

    /// Finds what keeps the host from running the gate. `is_installed` looks a program up.
    pub fn obstacles(&self, is_installed: impl Fn(&str) -> bool) -> Vec<Problem> {
        let switched_off = |layer: &Layer, pointer: &str| {
            let key = pointer.trim_start_matches('/').replace('/', ".");
            let message = format!("`{key}` switches the gate off in {}", self.host.name);
            Problem::with(&layer.path, message).hint("nothing is checked until you change that")
        };
        let mut problems = Vec::new();
        for &(pointer, off) in self.host.switches {
            let says = |layer: &&Layer| layer.settings.pointer(pointer).is_some();
            let deciding = self.layers.iter().find(says);
            let is_off = |layer: &&Layer| layer.settings.pointer(pointer) == Some(&off.into());
            problems.extend(
                deciding
                    .filter(is_off)
                    .map(|layer| switched_off(layer, pointer)),
            );
        }
        let call = self
            .gate_for(self.host.stop)
            .map_or_else(Call::plain, |(_, call)| call);
        // Gemini CLI can also switch single hooks off.
        let pointer = "/hooksConfig/disabled";
        let is_listed = |layer: &&Layer| {
            let listed = layer.settings.pointer(pointer).and_then(Value::as_array);
            listed.is_some_and(|listed| listed.contains(&call.command.as_str().into()))
        };
        problems.extend(
            self.layers
                .iter()
                .filter(is_listed)
                .map(|layer| switched_off(layer, pointer)),
        );

        // Only the host's shell knows what a variable stands for.
        if !call.program.contains(['$', '`', '~']) && !is_installed(&call.program) {
            let place = if call.program.contains('/') {
                "there"
            } else {
                "on PATH"
            };
            let message = format!(
                "{} is not {place}, so the hooks cannot run",
                text::quoted(&call.program)
            );
            problems.push(
                Problem::general(message)
                    .hint("put it on the host's PATH, or give the hooks its full path"),
            );
        }
        problems
    }
}

impl Layer {
    fn read(path: PathBuf, is_of_project: bool, host: &Host) -> Option<Self> {
        let file = Source::read(&path, SETTINGS_LIMITS.bytes).ok()?;
        let text = document::plain_text(&file.bytes).ok()?;
        let settings = match is_toml(&path) {
            true => toml::from_str(text).ok()?,
            false => parse_as(host, text).ok()?,
        };
        Some(Self {
            path,
            is_of_project,
            settings,
        })
    }
}

pub(super) fn is_toml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "toml")
}

/// Says how long the host waits for the gate's answer to this event. `projects` are the directories
/// that may have its settings.
pub fn timeout_of_gate(event: &TurnEvent, projects: &[&Path], home: Option<&Path>) -> Duration {
    let host = Host::of(event.sender);
    let Layers { layers, .. } = Layers::read(host, projects, home);
    let hooks = layers
        .iter()
        .flat_map(|layer| hooks_in(&layer.settings, &event.name));
    let timeout = |hook: &Value| {
        let seconds = hook["timeout"].as_f64()? / f64::from(host.timeout_units_per_second);
        Duration::try_from_secs_f64(seconds).ok()
    };
    let gates = hooks.filter(|hook| Call::in_hook(hook).is_some());
    let shortest = gates
        .map(|hook| timeout(hook).unwrap_or(host.default_timeout))
        .min();
    shortest.unwrap_or(host.default_timeout)
}
