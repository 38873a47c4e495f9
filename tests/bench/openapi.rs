//! Times `schema diff` on two versions of a large OpenAPI description. None is in the repository,
//! so `OPENAPI_OLD` and `OPENAPI_NEW` give their absolute paths.

use std::env;
use std::fs::File;

use super::{binary, command, median, mib, time_to_exit, words};

const ROUNDS: usize = 5;
const MOST_SECONDS: f64 = 10.0;
const MOST_MIB: f64 = 1024.0;

/// Whether it meets the targets.
pub fn measure() -> bool {
    let name = "two OpenAPI descriptions";
    let (Ok(old), Ok(new)) = (env::var("OPENAPI_OLD"), env::var("OPENAPI_NEW")) else {
        println!("{name:<36} not measured: set OPENAPI_OLD and OPENAPI_NEW");
        return true;
    };
    let folder = tempfile::tempdir().unwrap();
    env::set_current_dir(&folder).unwrap();
    File::create("stdin").unwrap();
    let line = [vec![binary()], words("schema diff"), vec![old, new]].concat();
    // This run also warms the caches.
    let code = command(&line).status().unwrap().code().unwrap();
    assert_ne!(code, 2, "{line:?} compared nothing");
    let seconds = median((0..ROUNDS).map(|_| time_to_exit(&line, code))) / 1000.0;
    let mib = mib(line, code);
    println!("{name:<36} {seconds:>7.2} s (under {MOST_SECONDS})  {mib:.0} MiB (under {MOST_MIB})");
    seconds < MOST_SECONDS && mib < MOST_MIB
}
