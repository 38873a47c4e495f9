//! Compiles a pattern to the tables that `wire::Pattern` runs.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use regex_automata::dfa::{Automaton, dense};
use regex_automata::util::start;

const SIZE_LIMIT: Option<usize> = Some(1 << 20);

/// Returns None if the pattern has a look-around or a back-reference, or its table would be too
/// large. The validator then compiles it at run time.
pub fn table(pattern: &str) -> Option<TokenStream> {
    let config = dense::Config::new()
        .dfa_size_limit(SIZE_LIMIT)
        .determinize_size_limit(SIZE_LIMIT);
    let translated = jsonschema_regex::to_rust_regex(pattern).ok()?;
    let dfa = dense::Builder::new()
        .configure(config)
        .build(&translated)
        .ok()?;
    let classes: Vec<u8> = (0..=u8::MAX)
        .map(|byte| dfa.byte_classes().get(byte))
        .collect();
    let mut samples: Vec<u8> = (0..=u8::MAX).collect();
    samples.dedup_by_key(|byte| dfa.byte_classes().get(*byte));

    let mut states = vec![dfa.start_state(&start::Config::new()).ok()?];
    let mut next = Vec::new();
    let mut accepts = Vec::new();
    while let Some(&state) = states.get(accepts.len()) {
        // A match anywhere is a match, so a state that has seen one is never left.
        let matched = dfa.is_match_state(state);
        accepts.push(matched || dfa.is_match_state(dfa.next_eoi_state(state)));
        for &byte in &samples {
            let target = if matched {
                state
            } else {
                dfa.next_state(state, byte)
            };
            let index = states
                .iter()
                .position(|known| *known == target)
                .unwrap_or_else(|| {
                    states.push(target);
                    states.len() - 1
                });
            next.push(Literal::u16_unsuffixed(index.try_into().ok()?));
        }
    }
    let classes = Literal::byte_string(&classes);
    let width = samples.len();
    Some(quote! {
        Pattern { classes: #classes, width: #width, next: &[#(#next),*], accepts: &[#(#accepts),*] }
    })
}
