//! A baseline accepts a random edit of a random schema, and then another edit follows.

use std::path::Path;

use fastrand::Rng;

use super::random::{documents, seeds, validator};
use super::{compare, generator};
use crate::json_schema::load::Draft;
use crate::schema_diff::{AcceptedChanges, DiffOptions, Required};

#[test]
fn a_baseline_accepts_no_loss_of_a_further_document() {
    let documents = documents();
    let options = DiffOptions {
        takes_fingerprints: true,
        ..DiffOptions::default()
    };
    let mut still_accepted = 0;
    for seed in 0..seeds(600) {
        let mut random = Rng::with_seed(seed);
        let old = generator::root(&mut random);
        let accepted = generator::edit(generator::edit(old.clone(), &mut random), &mut random);
        let further = generator::edit(accepted.clone(), &mut random);
        let schemas =
            [old, accepted, further].map(|schema| generator::in_draft(schema, Draft::V2020));
        let [old, accepted, further] = &schemas;

        let baseline = AcceptedChanges::of(&compare(old, accepted, options), Required::Backward);
        if baseline.count() == 0 {
            continue;
        }
        let mut comparison = compare(old, further, options);
        baseline.mark(&mut comparison, Path::new("baseline"));
        if comparison
            .backward
            .iter()
            .all(|finding| finding.is_accepted)
        {
            still_accepted += 1;
            let validators = schemas.each_ref().map(|schema| validator(schema, None));
            let is_lost = |document: &&_| {
                validators
                    .each_ref()
                    .map(|validator| validator.is_valid(document))
                    == [true, true, false]
            };
            assert_eq!(
                documents.iter().find(is_lost),
                None,
                "seed {seed}: {old} to {accepted} to {further}"
            );
        }
    }
    assert!(still_accepted > 30, "{still_accepted}");
}
