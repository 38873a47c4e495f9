//! Adds the names of flags and variables to the library's hints, which describe a setting only in
//! words.

use crate::diagnostic::{Fault, Problem, Setting};

pub const HMAC_KEY_VARIABLE: &str = "ECL_HMAC_KEY";

pub fn name_setting(fault: &mut Fault) {
    let Some(setting) = fault.setting.take() else {
        return;
    };
    if setting == Setting::MissingHmacKey {
        // Some outputs have no hint, and ECL requires the cause to name the variable.
        fault.message += &format!(": {HMAC_KEY_VARIABLE} is unset or empty");
    }
    if let Some(hint) = &mut fault.hint {
        *hint += &format!(" ({})", name_of(setting));
    }
}

pub fn name_settings<'a>(problems: impl IntoIterator<Item = &'a mut Problem>) {
    for problem in problems {
        name_setting(&mut problem.fault);
    }
}

fn name_of(setting: Setting) -> &'static str {
    match setting {
        Setting::AllDefinitions => "--definitions",
        Setting::AllowNewProperties => "--allow-new-properties",
        Setting::BaselineToWrite => "--write-baseline FILE",
        Setting::Contracts => "--contracts DIR",
        Setting::Exclude => "--exclude",
        Setting::ExcludeOrIgnore => "--exclude or --ignore",
        Setting::HmacKey | Setting::MissingHmacKey => HMAC_KEY_VARIABLE,
        Setting::Kind => "--kind",
        Setting::KindOrContracts => "--from and --to, --contracts DIR, or --kind",
        Setting::KindOrSchema => "--kind or --schema",
        Setting::OutputIds => "handoff receipt --output ID=FILE",
        Setting::ProjectRoot => "--project-root DIR",
        Setting::Receiver => "--receiver or --any-receiver",
        Setting::Refresh => "handoff seal --refresh",
        Setting::RefreshOrReplace => "--refresh or --force",
        Setting::ReplaceStartRecord => "handoff start --force",
        Setting::ReplyTo => "--reply-to",
        Setting::Schema => "--schema FILE",
        Setting::SealWithHandle => "handoff seal --input-handle",
        Setting::SealWithHmac => "handoff seal --hmac, with ECL_HMAC_KEY set",
        Setting::SealWithHmacOrSignature => {
            "handoff seal --hmac; or seal --sign KEY, and --signers FILE here"
        }
        Setting::SealWithSignature => "handoff seal --sign KEY",
        Setting::StartRecord => "--start FILE",
        Setting::StateDirectory => "XDG_STATE_HOME, or else HOME",
        Setting::TaskId => "--task-id",
        Setting::Trace => "--project-root DIR or --no-trace",
    }
}
