//! Names each difference between two schemas that no verdict covers: an annotation, a keyword that
//! validators do not know, or a property or definition that only one version has.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::alignment::{Aligned, Group, Step};
use super::limits::{MAX_ALIGNED, MAX_NOTES_PER_KEYWORD};
use super::subjects::Subject;
use super::written::WrittenKeywords;
use super::{Comparison, Versions, listing};
use crate::diagnostic::{Fault, Problem, pointer, text};
use crate::document::members;
use crate::json_schema::keywords;
use crate::json_schema::load::Bundle;

/// These are only for people, so their changes are counted and not listed.
#[rustfmt::skip]
const PROSE: [&str; 9] = [
    "title", "description", "markdownDescription", "$comment", "example", "examples", "externalDocs",
    "x-hint", "x-rule",
];

/// Returns the notes. `judged` has the findings, whose changes are not named again.
pub fn notes(
    bundles: Versions<&Bundle>,
    subjects: &[Subject],
    judged: &Comparison,
) -> Vec<Problem> {
    let mut walk = Walk {
        bundles,
        is_equivalent: judged.backward.is_empty() && judged.forward.is_empty(),
        found: Differences::default(),
    };
    let starts = subjects
        .iter()
        .map(|subject| subject.at.as_ref().map(|at| vec![at.clone()]));
    let is_whole = walk.run(starts.collect());
    walk.add_unheeded();
    let mut notes = walk.found.into_notes(bundles, judged);
    if !is_whole {
        let message = "has too many paths to compare the annotations on each";
        notes.push(Problem::with(bundles.new.file(), message));
    }
    notes
}

#[derive(Default)]
struct Differences {
    /// Each change by its keyword, and then by its pointer, which leads into NEW unless the keyword
    /// was removed. A change in a definition is met once for each use.
    keywords: BTreeMap<String, BTreeMap<String, Fault>>,
    /// By the property's pointer in the version that has it.
    properties: BTreeMap<String, PropertyChange>,
    /// The pointers of the definitions that only one version has.
    definitions: Versions<BTreeSet<String>>,
    /// The subschemas that have a counterpart.
    aligned: Versions<HashSet<String>>,
}

struct PropertyChange {
    /// NEW's subschema that has it, or had.
    holder: String,
    message: String,
    is_added: bool,
}

struct Walk<'a> {
    bundles: Versions<&'a Bundle>,
    /// Whether the two versions accept the same documents.
    is_equivalent: bool,
    found: Differences,
}

impl Walk<'_> {
    /// Returns false if it stopped at its limit.
    fn run(&mut self, mut pending: Vec<Versions<Group>>) -> bool {
        let mut seen = HashSet::new();
        let mut visits = 0;
        while let Some(starts) = pending.pop() {
            if !seen.insert(starts.clone()) {
                continue;
            }
            let aligned = Aligned::new(self.bundles, starts.as_ref());
            let groups = aligned.groups.as_ref();
            self.compare_keywords(groups);
            let inner = aligned.inner(self.bundles);
            visits += groups.old.len() + groups.new.len() + inner.len();
            if visits > MAX_ALIGNED {
                return false;
            }
            for (step, starts) in inner {
                let has_both = !starts.old.is_empty() && !starts.new.is_empty();
                if has_both || self.note_one_sided(groups, &step, starts.as_ref()) {
                    pending.push(starts);
                }
            }
            self.found.aligned.old.extend(aligned.groups.old);
            self.found.aligned.new.extend(aligned.groups.new);
        }
        true
    }

    /// Notes a subschema that only one version has. Returns whether its annotations must be named
    /// too, because no verdict says that it came or went.
    fn note_one_sided(
        &mut self,
        holders: Versions<&Group>,
        step: &Step,
        starts: Versions<&Group>,
    ) -> bool {
        let Versions { old, new } = self.bundles;
        let mut nodes = (starts.old.iter().map(|at| old.node(at)))
            .chain(starts.new.iter().map(|at| new.node(at)));
        let has_rules = nodes
            .any(|node| *node == false || members(node).any(|(key, _)| keywords::constrains(key)));
        let is_unjudged = self.is_equivalent || !has_rules;
        match step {
            Step::Other(_) => return is_unjudged,
            Step::Definition(_) => {
                self.found
                    .definitions
                    .old
                    .extend(starts.old.iter().cloned());
                self.found
                    .definitions
                    .new
                    .extend(starts.new.iter().cloned());
            }
            Step::Property(name) => {
                let (at, verb) = match (starts.old.first(), starts.new.first()) {
                    (Some(at), _) => (at, "removed"),
                    (None, Some(at)) if is_unjudged => (at, "added"),
                    _ => return false,
                };
                // The holder at the same place is the likeliest, and then one that has properties.
                let holder = holders.new.iter().max_by_key(|holder| {
                    let is_same = pointer::below(at, &format!("{holder}/properties")).is_some();
                    (
                        is_same,
                        new.node(holder).get("properties").is_some(),
                        holder.len(),
                    )
                });
                let change = PropertyChange {
                    holder: holder.cloned().unwrap_or_default(),
                    message: format!("property `{}` was {verb}", text::brief(name)),
                    is_added: starts.old.is_empty(),
                };
                self.found.properties.entry(at.clone()).or_insert(change);
            }
        }
        false
    }

    fn compare_keywords(&mut self, groups: Versions<&Group>) {
        let written = self
            .bundles
            .zip(groups)
            .map(|(bundle, group)| WrittenKeywords::of(bundle, group));
        let mut lost = written.old.unjudged_and_not_in(&written.new);
        for gained in written.new.unjudged_and_not_in(&written.old) {
            let replaced = lost.iter().position(|old| old.keyword == gained.keyword);
            let keyword = text::brief(gained.keyword);
            let message = match (
                replaced.map(|index| lost.remove(index).quoted()),
                gained.quoted(),
            ) {
                (Some(Some(old)), Some(new)) => format!("`{keyword}` changed from {old} to {new}"),
                (Some(_), _) => format!("`{keyword}` changed"),
                (None, _) => format!("{} was added", gained.shown()),
            };
            self.found.add(
                gained.keyword,
                gained.at(),
                Fault::new(gained.at(), message),
            );
        }
        for removed in lost {
            let holder = groups
                .new
                .iter()
                .find(|at| *at == removed.holder)
                .or(groups.new.first());
            let message = format!("{} was removed", removed.shown());
            let fault = Fault::new(holder.cloned().unwrap_or_default(), message);
            self.found.add(removed.keyword, removed.at(), fault);
        }
    }

    /// Says what is wrong with each new keyword that has no effect, also in a new subschema.
    fn add_unheeded(&mut self) {
        let Versions { old, new } = self.bundles;
        for fault in new.unheeded() {
            let at = fault.pointer.clone();
            if old.written(&at) != new.written(&at) {
                let keyword = self.found.keywords.entry(pointer::last_step(&at));
                keyword.or_default().insert(at, fault);
            }
        }
    }
}

impl Differences {
    fn add(&mut self, keyword: &str, at: String, mut fault: Fault) {
        fault.message.insert_str(0, "not judged: ");
        self.keywords
            .entry(keyword.into())
            .or_default()
            .entry(at)
            .or_insert(fault);
    }

    fn into_notes(
        self,
        Versions { old, new }: Versions<&Bundle>,
        judged: &Comparison,
    ) -> Vec<Problem> {
        let reported = Reported::in_findings(judged);
        let mut faults = Vec::new();
        let mut summaries = Vec::new();
        let mut prose = 0;
        for (keyword, mut changes) in self.keywords {
            if PROSE.contains(&keyword.as_str()) {
                prose += changes.len();
                continue;
            }
            changes.retain(|at, _| !reported.has(new, at, ""));
            if changes.len() > MAX_NOTES_PER_KEYWORD {
                let more = text::count(changes.len() - MAX_NOTES_PER_KEYWORD, "more place");
                summaries.push(format!("`{}` changed in {more}", text::brief(&keyword)));
            }
            faults.extend(changes.into_values().take(MAX_NOTES_PER_KEYWORD));
        }
        let mut properties = Vec::from_iter(self.properties.into_values());
        properties.retain(|change| !reported.has(new, &change.holder, &change.message));
        let (mut added, removed): (Vec<_>, _) =
            properties.into_iter().partition(|change| change.is_added);
        if added.len() > MAX_NOTES_PER_KEYWORD {
            summaries.push(format!(
                "{} more properties added",
                added.len() - MAX_NOTES_PER_KEYWORD
            ));
            added.truncate(MAX_NOTES_PER_KEYWORD);
        }
        faults.extend(
            removed
                .into_iter()
                .chain(added)
                .map(|change| Fault::new(change.holder, change.message)),
        );
        // A definition that has a counterpart was only moved. A removed one that has none is unused,
        // and is named or judged as such.
        let added = self
            .definitions
            .new
            .iter()
            .filter(|at| !self.aligned.new.contains(*at));
        summaries.extend(definitions(added, "added"));
        let removed = self
            .definitions
            .old
            .iter()
            .filter(|at| self.aligned.old.contains(*at));
        summaries.extend(definitions(
            removed.filter(|at| !reported.has(old, at, "definition")),
            "renamed or written out",
        ));
        if prose > 0 {
            summaries.push(format!(
                "descriptions or examples changed in {}",
                text::count(prose, "place")
            ));
        }
        let mut notes = Vec::from_iter(faults.into_iter().map(|fault| new.problem(fault)));
        notes.sort_by_key(|note| (note.file.clone(), note.fault.position));
        notes.extend(
            summaries
                .into_iter()
                .map(|summary| Problem::with(new.file(), summary)),
        );
        notes
    }
}

fn definitions<'a>(pointers: impl Iterator<Item = &'a String>, what: &str) -> Option<String> {
    let names =
        Vec::from_iter(pointers.map(|at| format!("`{}`", text::brief(&pointer::last_step(at)))));
    let count = text::count(names.len(), "definition");
    (!names.is_empty()).then(|| format!("{count} {what}: {}", listing::of(&names)))
}

/// The messages of the findings, by each place at or above theirs.
struct Reported<'a>(HashMap<(&'a Path, &'a str), Vec<&'a str>>);

impl<'a> Reported<'a> {
    fn in_findings(judged: &'a Comparison) -> Self {
        let mut messages = HashMap::<_, Vec<_>>::new();
        // A removed property is named in any case, since few people read the forward findings.
        let forward = judged
            .forward
            .iter()
            .filter(|finding| !finding.problem.fault.message.contains("` was removed"));
        for Problem { file, fault, .. } in judged
            .backward
            .iter()
            .chain(forward)
            .map(|finding| &finding.problem)
        {
            for place in file
                .iter()
                .flat_map(|file| pointer::ancestors(&fault.pointer).map(move |at| (&**file, at)))
            {
                messages
                    .entry(place)
                    .or_default()
                    .push(fault.message.as_str());
            }
        }
        Self(messages)
    }

    /// Whether a finding at or under a pointer of the bundle has a message that starts so.
    fn has(&self, bundle: &Bundle, at: &str, start: &str) -> bool {
        let (source, at) = bundle.origin(at);
        let mut messages = self.0.get(&(&*source.name, &*at)).into_iter().flatten();
        messages.any(|message| message.starts_with(start))
    }
}
