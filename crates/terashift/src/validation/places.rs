//! Tells code from strings and comments in Redshift text that may not yet be legal.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Code,
    Command,
    String,
    QuotedName,
    LineComment,
    BlockComment,
}

impl Place {
    /// Where the text is after the start of `rest`, and the length of that start.
    pub fn after(self, rest: &[u8]) -> (Place, usize) {
        match (self, rest) {
            (Place::Code, [b'-', b'-', ..]) => (Place::LineComment, 2),
            (Place::Code, [b'/', b'*', ..]) => (Place::BlockComment, 2),
            (Place::Code, [b'\\', b';', ..]) | (Place::BlockComment, [b'*', b'/', ..]) => {
                (Place::Code, 2)
            }
            (Place::Code, [b'\\', ..]) => (Place::Command, 1),
            (Place::Code, [b'\'', ..]) => (Place::String, 1),
            (Place::Code, [b'"', ..]) => (Place::QuotedName, 1),
            (Place::String, [b'\\', ..]) => (Place::String, 2),
            (Place::String, [b'\'', ..])
            | (Place::QuotedName, [b'"', ..])
            | (Place::LineComment | Place::Command, [b'\n', ..]) => (Place::Code, 1),
            _ => (self, 1),
        }
    }
}
