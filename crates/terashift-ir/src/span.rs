//! Positions in a source file, and the comments found there.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Byte offsets into a file's decoded text. A node that the compiler made up has an empty span.
///
/// All spans compare equal, so that `==` on nodes compares meaning and not position.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// Offsets fit, because files past the size limit are refused before they are scanned.
    #[inline]
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    /// From the start of `self` to the end of `last`.
    #[inline]
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl PartialEq for Span {
    #[inline]
    fn eq(&self, _: &Span) -> bool {
        true
    }
}

/// A source comment. The printer puts it back beside the node that it stood next to, by position.
#[derive(Clone, Debug, PartialEq)]
pub struct Comment {
    /// Without `--`, `/*` or `*/`.
    pub text: String,
    pub block: bool,
    /// Code stands before it on its line.
    pub trailing: bool,
    pub span: Span,
}
