//! The commands in the docs run, and the help is complete.

use std::fs;

use crate::support::{CHECKOUT, Project};

fn page(name: &str) -> String {
    fs::read_to_string(format!("{CHECKOUT}/{name}")).unwrap().replace("\r\n", "\n")
}

/// The fenced blocks of a language, as one script.
fn blocks(name: &str, language: &str) -> String {
    let text = page(name);
    let fenced = text.split("```").skip(1).step_by(2);
    let script: String =
        fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect();
    assert!(!script.is_empty(), "{name}");
    script
}

#[test]
fn the_readme_verifies_the_example() {
    let project = Project::new();
    let cargo = r#"cargo() { [ "$1" = run ] || return 0; while [ "$1" != -- ]; do shift; done; shift; handoff "$@"; }"#;
    let script = format!(
        "set -e; mkdir docs; cp -R \"$CHECKOUT/docs/examples\" docs; {cargo}\n{}",
        blocks("README.md", "sh")
    );
    project.sh(&script).exits(0).says("\"status\":\"completed\"");
}

#[test]
fn the_walk_throughs_end_as_they_say() {
    for name in ["docs/deliver.md", "docs/hand-over.md"] {
        let ran = Project::new().sh(&format!("set -e; exec 2>&1\n{}", blocks(name, "sh"))).exits(0);
        blocks(name, "text")
            .lines()
            .fold(ran, |ran, line| line.split('…').fold(ran, |ran, part| ran.says(part)));
    }
}

#[test]
fn every_command_has_an_example_exit_codes_and_a_row_in_the_docs() {
    let (project, table) = (Project::new(), page("docs/commands.md"));
    let commands = |parent: &str| {
        let help = project.sh(&format!("handoff {parent} --help")).exits(0).out;
        let rows = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .map_while(|row| row.split_whitespace().next());
        Vec::from_iter(
            rows.filter(|name| !["help", "schema"].contains(name))
                .map(|name| format!("{parent} {name}").trim().to_owned()),
        )
    };
    let all = [commands(""), commands("schema")].concat();
    assert_eq!(all.len(), 12);
    for command in all {
        project
            .sh(&format!("handoff {command} --help"))
            .exits(0)
            .says("\nExample")
            .says("\nExit codes:\n  0");
        assert!(table.contains(&format!("| `{command}")), "{command}");
    }
}

#[test]
fn completions_know_the_flags_of_subcommands() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish"] {
        project.sh(&format!("handoff completions {shell}")).exits(0).says("write-baseline").says("require");
    }
    let script = "source <(handoff completions bash); COMP_WORDS=(handoff schema diff --req) COMP_CWORD=3; _handoff handoff --req diff; echo $COMPREPLY";
    assert_eq!(project.sh(script).out, "--require\n");
}
