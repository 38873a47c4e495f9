//! How Python and pytest are started in a project's environment.

use crate::os::fs::tree_path::{self, upwards};
use crate::testing::discovery::plan::way_up;
use crate::testing::discovery::site::Site;
use crate::testing::settings::{self, Keys};

/// Each lock file, with the program that runs a command in its environment.
const MANAGERS: &[(&str, &str)] = &[
    ("uv.lock", "uv"),
    ("poetry.lock", "poetry"),
    ("pdm.lock", "pdm"),
    ("Pipfile.lock", "pipenv"),
];

/// What starts a program in a project's environment.
pub enum Launcher {
    Manager(&'static str),
    /// The path of a virtual environment from the project, and that from the root.
    Environment(String, String),
    System(&'static str),
}

pub fn launcher(site: &Site<'_>, project: &str, notes: &mut Vec<String>) -> Launcher {
    let locked = upwards(project)
        .find_map(|directory| MANAGERS.iter().find(|(lock, _)| site.has(directory, lock)));
    match locked {
        Some((_, manager)) if (site.machine.has_program)(manager) => {
            return Launcher::Manager(manager);
        }
        Some((lock, manager)) => notes.push(format!(
            "there is a {lock} and no `{manager}` on the path, so pytest is run without it"
        )),
        None => {}
    }
    for (directory, name) in
        upwards(project).flat_map(|directory| [(directory, ".venv"), (directory, "venv")])
    {
        let from_root = tree_path::join(directory, name);
        if (site.machine.has_file)(&format!("{from_root}/bin/python")) {
            return Launcher::Environment(way_up(project, directory) + name, from_root);
        }
    }
    Launcher::System(if (site.machine.has_program)("python") {
        "python"
    } else {
        "python3"
    })
}

impl Launcher {
    pub fn python(&self) -> Vec<String> {
        match self {
            Self::Manager(manager) => [manager, "run", "python"].map(String::from).into(),
            Self::Environment(path, _) => vec![format!("{path}/bin/python")],
            Self::System(python) => vec![python.to_string()],
        }
    }

    pub fn pytest(&self, site: &Site<'_>, project: &str) -> Vec<String> {
        let Self::Manager(manager) = *self else {
            return [self.python(), vec!["-m".into(), "pytest".into()]].concat();
        };
        let flags = match manager {
            "uv" => flags_for_uv(&site.keys(project, "pyproject.toml", settings::toml)),
            _ => Vec::new(),
        };
        [
            vec![manager.into(), "run".into()],
            flags,
            vec!["pytest".into()],
        ]
        .concat()
    }

    pub fn lacks_pytest(&self, site: &Site<'_>) -> bool {
        match self {
            Self::Manager(_) => false,
            Self::Environment(_, path) => !(site.machine.has_file)(&format!("{path}/bin/pytest")),
            Self::System(_) => !(site.machine.has_program)("pytest"),
        }
    }
}

/// uv installs only a project's dependencies and its default groups, unless it is told otherwise.
fn flags_for_uv(keys: &Keys) -> Vec<String> {
    let is_pytest = |requirement: &&str| {
        let mut names =
            requirement.split(|character: char| !character.is_alphanumeric() && character != '-');
        names.next() == Some("pytest")
    };
    let with_pytest = Vec::from_iter(
        keys.0
            .keys()
            .filter(|key| keys.strings(key).iter().any(is_pytest)),
    );
    let named =
        |table: &str| Vec::from_iter(with_pytest.iter().filter_map(|key| key.strip_prefix(table)));
    let (groups, extras) = (
        named("dependency-groups."),
        named("project.optional-dependencies."),
    );
    let mut default_groups = keys.strings("tool.uv.default-groups");
    if !keys.0.contains_key("tool.uv.default-groups") {
        default_groups.push("dev");
    }
    let is_installed = !named("project.dependencies").is_empty()
        || !named("tool.uv.dev-dependencies").is_empty()
        || groups
            .iter()
            .any(|group| default_groups.contains(group) || default_groups == ["all"]);
    match (groups.first(), extras.first()) {
        _ if is_installed => Vec::new(),
        (Some(group), _) => vec![format!("--group={group}")],
        (None, Some(extra)) => vec![format!("--extra={extra}")],
        (None, None) => vec!["--with=pytest".into()],
    }
}
