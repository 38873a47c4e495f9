//! The list of commands in `handoff --help`, in groups. clap can only print one flat list.

use clap::Command;

/// The same groups as in docs/reference/commands.md.
const GROUPS: &[(&str, &[&str])] = &[
    (
        "Check work on a repository",
        &["init", "start", "run", "check", "approve", "gate"],
    ),
    ("Check a delivery of files", &["verify", "task", "receipt"]),
    (
        "Check hand-offs between agents",
        &["incoming", "hook", "seal", "audit"],
    ),
    ("Check documents and schemas", &["validate", "schema"]),
    ("Other commands", &["completions", "help"]),
];

pub fn with_groups(mut command: Command) -> Command {
    // Building adds the `help` subcommand.
    command.build();
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (heading, names) in GROUPS {
        template += &format!("\n{heading}:\n");
        for name in *names {
            if let Some(about) = command.find_subcommand(name).and_then(Command::get_about) {
                template += &format!("  {name:<12} {about}\n");
            }
        }
    }
    command.help_template(template + "\nOptions:\n{options}{after-help}")
}
