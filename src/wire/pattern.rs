//! Runs a schema's pattern from the tables that `codegen/automaton.rs` generated.

pub struct Pattern {
    /// The column of each byte in `next`.
    pub classes: &'static [u8; 256],
    pub width: usize,
    /// A row of `width` successors for each state. The start is state 0.
    pub next: &'static [u16],
    pub accepts: &'static [bool],
}

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        let mut state = 0;
        for byte in text.bytes() {
            let column = usize::from(self.classes[usize::from(byte)]);
            state = usize::from(self.next[state * self.width + column]);
        }
        self.accepts[state]
    }
}
