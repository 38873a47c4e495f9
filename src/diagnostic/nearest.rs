//! Picks, from very many names, the few that are most like a wanted one.

/// More suggestions than this would hide the likely one.
const MAX_NAMES: usize = 3;

/// Each thing has two spellings, and the nearer one is taken. The most alike comes first.
pub fn nearest_names<'a>(wanted: &str, things: &'a [[String; 2]]) -> Vec<&'a str> {
    let mut best = Vec::<(f64, &str)>::new();
    for spellings in things {
        let names = spellings.iter().filter(|name| !name.is_empty());
        let scored = names.map(|name| (likeness(wanted, name), name));
        let Some((score, name)) = scored.max_by(|(one, _), (other, _)| one.total_cmp(other)) else {
            continue;
        };
        let place = best.partition_point(|(better, _)| *better >= score);
        if place < MAX_NAMES && best.iter().all(|(_, known)| known != name) {
            best.insert(place, (score, name));
            best.truncate(MAX_NAMES);
        }
    }
    best.into_iter().map(|(_, name)| name).collect()
}

/// The share that the two have in common at their starts and ends. An edit distance would take
/// minutes on a large report.
fn likeness(one: &str, other: &str) -> f64 {
    let same = |(one, other): &(u8, u8)| one.eq_ignore_ascii_case(other);
    let at_start = one.bytes().zip(other.bytes()).take_while(same).count();
    let at_end = one
        .bytes()
        .rev()
        .zip(other.bytes().rev())
        .take_while(same)
        .count();
    (at_start + at_end).min(one.len().min(other.len())) as f64 / one.len().max(other.len()) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_names_are_three_different_ones_with_the_most_in_common() {
        let names = [
            "other",
            "test_add_to_a_very_long_list",
            "test_adds",
            "test_adds",
            "test_sub",
            "test_odd",
        ];
        let things = names.map(|name| [name.into(), String::new()]);
        assert_eq!(
            nearest_names("test_add", &things),
            ["test_adds", "test_odd", "test_sub"]
        );
    }
}
