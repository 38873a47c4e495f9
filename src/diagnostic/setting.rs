//! The settings that a hint can ask the caller to change.

/// Something that the caller controls, and that would fix a fault.
///
/// The library describes the fix in words. The command line adds the name of its flag or variable,
/// which would mean nothing to a program that calls the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    AllDefinitions,
    AllowNewProperties,
    BaselineToWrite,
    Contracts,
    Exclude,
    ExcludeOrIgnore,
    HmacKey,
    /// Like `HmacKey`, when there is no key at all.
    MissingHmacKey,
    Kind,
    KindOrContracts,
    KindOrSchema,
    OutputIds,
    ProjectRoot,
    Receiver,
    Refresh,
    RefreshOrReplace,
    ReplaceStartRecord,
    ReplyTo,
    Schema,
    SealWithHandle,
    SealWithHmac,
    SealWithHmacOrSignature,
    SealWithSignature,
    StartRecord,
    StateDirectory,
    TaskId,
    Trace,
}
