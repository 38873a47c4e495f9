//! Random trees, rules and indexes, against what git itself says. `SEEDS` sets how many.

// Case and Unicode forms must be told apart, which other systems' disks may not do.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{CHECK, not_allowed};
use crate::support::{Project, column};

const NAMES: [&str; 10] = [
    "a", "b", "ab", "C.LOG", "a.log", "b.c", ".e", "a b", "é", "[a]",
];

const GLOBS: [&str; 19] = [
    "a",
    "b",
    "ab",
    "A",
    ".e",
    "a b",
    "é",
    "*",
    "**",
    "*.log",
    "a*",
    "*b*",
    "?",
    "??",
    "[ab]",
    "[!a]",
    "[a-c].[[:alpha:]]",
    r"\[a]",
    "[a",
];

/// The task is outside the repository, and the root may be below its top.
const TASK: &str = "put ../t.json '{\"schemaVersion\": 2, \"taskId\": \"t\", \"gitignore\": true,
    \"criteria\": [{\"id\": \"c\", \"type\": \"changes\", \"allow\": []}]}'
    task=$PWD/../t.json";

struct Script {
    random: Rng,
    /// It is empty, or ends with a slash.
    root: &'static str,
}

impl Script {
    fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            root: if seed.is_multiple_of(3) { "r/" } else { "" },
        }
    }

    fn path(&mut self, names: &[&str], most: usize) -> String {
        let length = self.random.usize(1..=most);
        Vec::from_iter((0..length).map(|_| *self.random.choice(names).unwrap())).join("/")
    }

    fn directory(&mut self) -> String {
        [self.root, &self.path(&NAMES[..3], 2)].concat()
    }

    fn repeat(&mut self, most: usize, line: fn(&mut Self) -> String) -> String {
        let count = self.random.usize(most / 2..=most);
        // A step may fail, as when a file is in the way of a directory.
        String::from_iter(
            (0..count).map(|_| format!("{{ {}; }} 2> /dev/null || true\n", line(self))),
        )
    }

    fn rule(&mut self) -> String {
        let start = self
            .random
            .choice(["", "", "", "!", "!", "/", "!/", "r/"])
            .unwrap();
        let end = self.random.choice(["", "", "", "/", " "]).unwrap();
        let most = self.random.choice([1, 1, 3]).unwrap();
        let rule = format!("{start}{}{end}", self.path(&GLOBS, most));
        let file = match self.random.u8(..8) {
            0 => "~/.config/git/ignore".into(),
            1 => ".git/info/exclude".into(),
            2..5 => ".gitignore".into(),
            _ => format!("{}/.gitignore", self.directory()),
        };
        format!("echo '{rule}' >> {file}")
    }

    fn file(&mut self) -> String {
        let path = match self.random.u8(..4) {
            0 => [self.root, &self.path(&NAMES[3..], 1)].concat(),
            _ => format!("{}/{}", self.directory(), self.path(&NAMES, 1)),
        };
        let content = self.random.u8(..3);
        format!("put '{path}' {content}")
    }

    /// Does something to one of the files that are there.
    fn change(&mut self) -> String {
        let actions = [
            "git add -f",
            "git add -f",
            "git rm -qf --cached",
            "rm",
            "chmod +x",
            "ln -sf target",
            "sed -i s/$/x/",
            r"sed -i 's/$/\r/'",
        ];
        let action = self.random.choice(actions).unwrap();
        let pick = self.random.u32(..1000);
        format!(
            "mapfile -t all < <(find . -name .git -prune -o -type f ! -name '.git*' ! -name fixed -print | sort)
             ((${{#all[@]}})) && {action} \"${{all[{pick} % ${{#all[@]}}]}}\""
        )
    }

    fn tree(&mut self) -> String {
        let setting = self
            .random
            .choice([
                "core.autocrlf input",
                "core.ignoreCase true",
                "a.b c",
                "a.b c",
            ])
            .unwrap();
        let root = self.root;
        format!(
            "export GIT_LITERAL_PATHSPECS=1; mkdir -p ~/.config/git; git config {setting}\n{}{}{}
             put {root}fixed; git add -f {root}fixed; git config core.ignoreCase {}",
            self.repeat(30, Self::file),
            self.repeat(24, Self::rule),
            self.repeat(6, Self::change),
            setting.contains("Case"),
        )
    }

    /// Git hides what is untracked in a root that is ignored as a whole, and we do not.
    fn ignores_root(&self, project: &Project) -> bool {
        !self.root.is_empty()
            && project
                .in_repository("git check-ignore -q --no-index r")
                .code
                == Some(0)
    }
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(30, |seeds| seeds.parse().unwrap())
}

fn listed(project: &Project, script: &str) -> BTreeSet<String> {
    let out = project.in_repository(script).exits(0).out;
    out.split_terminator('\0').map(str::to_owned).collect()
}

#[test]
fn the_tree_is_what_git_lists_less_what_is_missing() {
    let (mut ignored, mut forced) = (0, 0);
    for seed in seeds() {
        let mut script = Script::new(seed);
        let project = Project::new();
        project.git(&format!("git init -q\n{}", script.tree()));
        if script.ignores_root(&project) {
            continue;
        }
        let root = script.root;
        let git = |flags: &str| {
            listed(
                &project,
                &format!("cd ./{root}; git ls-files -z --exclude-standard {flags}"),
            )
        };
        let mut expected = git("--cached --others");
        expected.retain(|path| project.has(&format!("repo/{root}{path}")));
        ignored += git("--others --ignored").len();
        forced += git("--cached --ignored").len();

        project.git(&format!(
            "{TASK}; handoff start --task $task --root ./{root} --start ../start.json"
        ));
        let record = project.json("start.json");
        let ours = BTreeSet::from_iter(
            column(&record["entries"], "path")
                .into_iter()
                .map(str::to_owned),
        );
        assert_eq!(ours, expected, "seed {seed}");
    }
    assert!(
        ignored > 50 && forced > 5,
        "{ignored} ignored, {forced} tracked all the same"
    );
}

#[test]
fn the_changes_since_a_base_are_those_of_git_diff() {
    let mut differences = 0;
    for seed in seeds() {
        let mut script = Script::new(seed);
        let project = Project::repository(&script.tree());
        if script.ignores_root(&project) {
            continue;
        }
        // A rule that the base lacks hides nothing, so all of them are committed.
        project.git("find . -name .gitignore -exec git add -f {} +; commit; git switch -qc work");
        for then in ["commit", "true"] {
            let work = script.repeat(6, Script::file) + &script.repeat(8, Script::change);
            project.git(&format!("export GIT_LITERAL_PATHSPECS=1\n{work}{then}"));
        }
        let root = script.root;
        let ran = project.in_repository(&format!(
            "{TASK}; {CHECK} --base main --task $task --root ./{root}"
        ));
        let ours = BTreeSet::from_iter(not_allowed(&ran.findings()));

        // Git compares only what its index has, so that gets the new files and all of the base's.
        let expected = listed(
            &project,
            &format!(
                "export GIT_LITERAL_PATHSPECS=1; cd ./{root}; git add -A
                 git ls-tree -rz --name-only main | while read -rd '' f; do
                     if [ -f \"$f\" ] || [ -L \"$f\" ]; then git add -f \"$f\"; fi
                 done
                 git diff -z --name-only --no-renames --relative main"
            ),
        );
        assert_eq!(ours, expected, "seed {seed}");
        differences += expected.len();
    }
    assert!(differences > 100, "only {differences} entries differed");
}
