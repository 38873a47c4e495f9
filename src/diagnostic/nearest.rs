//! Picks, from very many names, the few that are most like a wanted one.

/// More suggestions than this would hide the likely one.
const MAX_NAMES: usize = 3;

pub struct Nearest<'a> {
    wanted: &'a str,
    /// The most alike first.
    best: Vec<(f64, String)>,
}

impl<'a> Nearest<'a> {
    pub fn to(wanted: &'a str) -> Self {
        Self {
            wanted,
            best: Vec::new(),
        }
    }

    /// Takes the nearest of one thing's spellings, if it is among the best so far.
    pub fn consider(&mut self, spellings: &[String]) {
        let scored = spellings
            .iter()
            .filter(|name| !name.is_empty())
            .map(|name| (likeness(self.wanted, name), name));
        let Some((score, name)) = scored.max_by(|(one, _), (other, _)| one.total_cmp(other)) else {
            return;
        };
        let place = self.best.partition_point(|(better, _)| *better >= score);
        if place < MAX_NAMES && self.best.iter().all(|(_, known)| known != name) {
            self.best.insert(
                place,
                (score, name[..name.floor_char_boundary(1000)].into()),
            );
            self.best.truncate(MAX_NAMES);
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.best.iter().map(|(_, name)| name.as_str())
    }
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
        let mut nearest = Nearest::to("test_add");
        let names = [
            "other",
            "test_add_to_a_very_long_list",
            "test_adds",
            "test_adds",
            "test_sub",
            "test_odd",
        ];
        for name in names {
            nearest.consider(&[name.into()]);
        }
        assert_eq!(
            Vec::from_iter(nearest.names()),
            ["test_adds", "test_odd", "test_sub"]
        );
    }
}
