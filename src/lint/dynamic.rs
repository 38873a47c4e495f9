//! Finds every subschema that a `$dynamicRef` or a `$recursiveRef` can lead to.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::draft::written_subschemas;
use super::references::{Files, Place};

/// Subschemas visited, each once for every set of anchors under which it can be reached.
const MOST_VISITS: usize = 200_000;

/// For each name, the dynamic anchor of the outermost resource that was entered and has one.
type Scope = BTreeMap<String, Place>;

/// By the subschema that holds the reference.
pub type Targets = HashMap<Place, BTreeSet<Place>>;

/// Follows every path from `entry`. If there are too many, no reference gets a target.
pub fn targets(files: &mut Files, entry: &Place) -> Targets {
    let (mut targets, mut seen) = (Targets::new(), HashSet::new());
    let mut pending = vec![(entry.clone(), Scope::new())];
    while let Some((place, mut scope)) = pending.pop() {
        enter(files, &place, &mut scope);
        if !seen.insert((place.clone(), scope.clone())) {
            continue;
        }
        if seen.len() * (1 + scope.len()) > MOST_VISITS {
            return Targets::new();
        }
        let Some(node) = files.get(&place) else { continue };
        for (pointer, _) in written_subschemas(node, &place.pointer) {
            pending.push((Place { file: place.file, pointer }, scope.clone()));
        }
        if let Some(target) = referent(files, &place, "$ref") {
            pending.push((target, scope.clone()));
        }
        if let Some(target) = dynamic_referent(files, &place, &scope) {
            targets.entry(place).or_default().insert(target.clone());
            pending.push((target, scope));
        }
    }
    targets
}

fn enter(files: &Files, place: &Place, scope: &mut Scope) {
    let file = &files.files[place.file];
    let resource = file.resource_at(&place.pointer);
    for anchor in file.anchors.iter().filter(|anchor| anchor.is_dynamic && anchor.resource == resource) {
        scope.entry(anchor.name.clone()).or_insert(Place { file: place.file, pointer: anchor.at.clone() });
    }
}

/// A reference that leads nowhere is the bundler's to report.
fn referent(files: &mut Files, place: &Place, keyword: &str) -> Option<Place> {
    let reference = files.get(place)?[keyword].as_str()?.to_owned();
    files.resolve(place, keyword, &reference).ok()
}

/// It is dynamic only if the subschema that it names has a dynamic anchor of the name in its fragment.
fn dynamic_referent(files: &mut Files, place: &Place, scope: &Scope) -> Option<Place> {
    let keyword = files.draft_at(place).dynamic_keyword()?;
    let named = referent(files, place, keyword)?;
    let reference = files.get(place)?[keyword].as_str()?;
    let name = reference.split_once('#').map_or("", |(_, fragment)| fragment);
    let mut anchors = files.files[named.file].anchors.iter();
    let is_dynamic =
        anchors.any(|anchor| anchor.is_dynamic && anchor.name == name && anchor.at == named.pointer);
    Some(scope.get(name).filter(|_| is_dynamic).cloned().unwrap_or(named))
}
