//! Agent hosts: their events and answers, the read hook, the stop gate and their settings.

mod answer;
mod event;
mod policy;
mod read_hook;

pub use answer::ReadAnswer;
pub use event::MAX_EVENT_BYTES;
pub use policy::Policy;
pub use read_hook::ReadHook;
