//! Runs the automata that the build made of the schemas' patterns.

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
        let step = |state: usize, byte: u8| {
            usize::from(self.next[state * self.width + usize::from(self.classes[usize::from(byte)])])
        };
        self.accepts[text.bytes().fold(0, step)]
    }
}
