//! Agent hosts: their events and answers, the read hook, the stop gate and their settings.

mod answer;
mod event;
mod gate;
mod policy;
mod read_hook;

pub use answer::{GateAnswer, ReadAnswer};
pub use event::MAX_EVENT_BYTES;
pub use gate::{Gate, cannot_work};
pub use policy::Policy;
pub use read_hook::ReadHook;
