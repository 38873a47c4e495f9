//! The limits of the lists. A whole record at these limits would take too long to read.

use serde_json::json;

use super::*;

#[test]
fn the_lists_of_a_record_take_entries_and_paths_up_to_their_limits() {
    let entry = json!({ "path": "ab", "type": "special" });
    for (index, earlier_path_bytes, is_taken) in [
        (MAX_ENTRIES - 1, 0, true),
        (MAX_ENTRIES, 0, false),
        (0, MAX_PATH_BYTES - 2, true),
        (0, MAX_PATH_BYTES - 1, false),
        (0, MAX_PATH_BYTES, false),
    ] {
        let mut lists = Lists {
            path_bytes: earlier_path_bytes,
            ..Lists::default()
        };
        let goes_on = lists.take(record::field::ENTRIES, index as usize, entry.clone());
        assert_eq!((goes_on, lists.faults.is_empty()), (is_taken, is_taken));
    }
}
