//! What the scanner finds.

use terashift_ir::Span;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// A keyword or an unquoted name.
    Word,
    QuotedName {
        templated: bool,
    },
    /// A placeholder, with any name fragments that are glued to it.
    Templated,
    Number,
    /// With any prefix, such as `_UNICODE` or `U&`.
    String,
    /// `'…'XB`, `'…'XC`, `'…'XI` and their kin.
    Hex,
    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    Comma,
    Dot,
    Colon,
    Semicolon,
    At,
    Plus,
    Minus,
    Star,
    Slash,
    Power,
    Concat,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// `^` before an operator, which negates it.
    Caret,
    /// A quote that is never closed, or such a comment with the rest of the text.
    Unclosed,
    /// A character that means nothing in SQL.
    Stray,
}

impl Token {
    pub fn text(self, source: &str) -> &str {
        &source[self.span.range()]
    }

    /// Whether this is the unquoted `word`, in any case.
    pub fn is_word(self, source: &str, word: &str) -> bool {
        self.kind == TokenKind::Word && self.text(source).eq_ignore_ascii_case(word)
    }
}
