//! Finds the parts of SQL text that can hold data: its literals and its comments.

use std::ops::Range;

use crate::ParseOptions;
use crate::scanner::{Scanner, TokenKind};

/// Ranges are byte offsets.
#[derive(Clone, Debug, PartialEq)]
pub enum WrittenValue {
    /// What is `inside` the quotes, and the token that it comes `after`.
    String {
        inside: Range<usize>,
        after: Range<usize>,
    },
    /// The digits inside the quotes.
    Hex(Range<usize>),
    Number(Range<usize>),
    /// With its delimiters.
    Comment(Range<usize>),
}

impl WrittenValue {
    pub fn range(&self) -> Range<usize> {
        match self {
            Self::String { inside: range, .. }
            | Self::Hex(range)
            | Self::Number(range)
            | Self::Comment(range) => range.clone(),
        }
    }
}

/// In order.
pub fn written_values(source: &str) -> Vec<WrittenValue> {
    let options = ParseOptions::default();
    let mut scanner = Scanner::new(source, &options);
    let (mut values, mut previous) = (Vec::new(), 0..0);
    for token in scanner.by_ref() {
        let (range, text) = (token.span.range(), token.text(source));
        let quotes = || text.find('\'').zip(text.rfind('\'')).filter(|(open, close)| open < close);
        let inside = || quotes().map(|(open, close)| range.start + open + 1..range.start + close);
        values.extend(match token.kind {
            TokenKind::String => {
                inside().map(|inside| WrittenValue::String { inside, after: previous })
            }
            TokenKind::Hex => inside().map(WrittenValue::Hex),
            TokenKind::Number => Some(WrittenValue::Number(range.clone())),
            _ => None,
        });
        previous = range;
    }
    values
        .extend(scanner.comments.iter().map(|comment| WrittenValue::Comment(comment.span.range())));
    values.sort_by_key(|value| value.range().start);
    values
}
