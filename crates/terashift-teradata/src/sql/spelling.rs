//! Writes the token text that the grammars read; `grammars/tokens.pest` describes it.

use terashift_ir::Finding;

use super::{errors, keywords};
use crate::scanner::{Token, TokenKind};

const NAME: &str = "#";
pub(super) const UNFINISHED_NAME: &str = "x";

const MAX_PARENTHESES: usize = 200;

pub(super) struct TokenText {
    pub text: String,
    /// Where each token starts in the text, and lastly the text's length.
    pub starts: Vec<u32>,
    /// Each token's own spelling.
    pub spellings: Vec<&'static str>,
}

impl TokenText {
    /// Fails on what no grammar could accept: a stray character, or unbalanced parentheses.
    pub fn new(source: &str, tokens: &[Token]) -> Result<TokenText, Finding> {
        let mut spellings = spellings(source, tokens)?;
        let mut text = Vec::with_capacity(tokens.len() * 5);
        let mut starts = Vec::with_capacity(tokens.len() + 1);
        while let Some(&spelling) = spellings.get(starts.len()) {
            let (index, start) = (starts.len(), text.len() as u32);
            starts.push(start);
            match spelling.as_bytes() {
                _ if is_dotted_name(&spellings, tokens, index) => {
                    starts.extend([start; 2]);
                    spellings[index + 2] = NAME;
                    text.extend_from_slice(b"#.# ");
                }
                &[only] => text.extend_from_slice(&[only, b' ']),
                word => {
                    text.extend_from_slice(word);
                    text.push(b' ');
                }
            }
        }
        starts.push(text.len() as u32);
        let text = String::from_utf8(text).expect("every spelling is ASCII");
        Ok(TokenText { text, starts, spellings })
    }
}

fn spellings(source: &str, tokens: &[Token]) -> Result<Vec<&'static str>, Finding> {
    let mut spellings = Vec::with_capacity(tokens.len());
    let mut open_parentheses = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let spelling = match token.kind {
            TokenKind::Word | TokenKind::QuotedName { .. } => word(source, tokens, index),
            kind => symbol(kind).ok_or_else(|| errors::unreadable(source, *token))?,
        };
        match token.kind {
            TokenKind::LeftParen if open_parentheses.len() == MAX_PARENTHESES => {
                return Err(errors::past_limit(token.span, MAX_PARENTHESES, "parentheses"));
            }
            TokenKind::LeftParen => open_parentheses.push(index),
            TokenKind::RightParen if open_parentheses.pop().is_none() => {
                return Err(errors::syntax(token.span, "This parenthesis closes nothing."));
            }
            TokenKind::Word
                if matches!(spelling, "SELECT" | "UNION" | "INTERSECT" | "EXCEPT")
                    && let Some(&open) = open_parentheses.last() =>
            {
                spellings[open] = "{";
            }
            _ => {}
        }
        spellings.push(spelling);
    }
    match open_parentheses.pop() {
        Some(open) => Err(errors::syntax(tokens[open].span, "This parenthesis is never closed.")),
        None => Ok(spellings),
    }
}

fn word(source: &str, tokens: &[Token], index: usize) -> &'static str {
    let (token, next) = (tokens[index], tokens.get(index + 1));
    let name = if continues_a_name(next) { UNFINISHED_NAME } else { NAME };
    let Some(keyword) = keywords::find(token.text(source)) else { return name };
    let follows_dot = index > 0 && tokens[index - 1].kind == TokenKind::Dot;
    let touches_dot =
        next.is_some_and(|next| next.kind == TokenKind::Dot && next.span.start == token.span.end);
    let is_called = next.is_some_and(|next| next.kind == TokenKind::LeftParen);
    let is_reserved = !follows_dot && !touches_dot && (is_called || !keyword.is_function);
    keyword.reserved.filter(|_| is_reserved).or(keyword.unreserved).unwrap_or(name)
}

fn continues_a_name(next: Option<&Token>) -> bool {
    next.is_some_and(|next| {
        matches!(next.kind, TokenKind::LeftParen | TokenKind::Dot | TokenKind::At)
    })
}

/// Whether a whole path of two names starts at `index`.
fn is_dotted_name(spellings: &[&str], tokens: &[Token], index: usize) -> bool {
    let kind = |index: usize| tokens.get(index).map(|token| token.kind);
    spellings[index] == UNFINISHED_NAME
        && kind(index + 1) == Some(TokenKind::Dot)
        && matches!(kind(index + 2), Some(TokenKind::Word | TokenKind::QuotedName { .. }))
        && !continues_a_name(tokens.get(index + 3))
        && !matches!(kind(index.wrapping_sub(1)), Some(TokenKind::Dot | TokenKind::Colon))
}

fn symbol(kind: TokenKind) -> Option<&'static str> {
    Some(match kind {
        TokenKind::Word | TokenKind::QuotedName { .. } => NAME,
        TokenKind::Unclosed | TokenKind::Stray => return None,
        TokenKind::Templated => "$",
        TokenKind::Number => "0",
        TokenKind::String => "'",
        TokenKind::Hex => "%",
        TokenKind::LeftParen => "(",
        TokenKind::RightParen => ")",
        TokenKind::LeftBracket => "[",
        TokenKind::RightBracket => "]",
        TokenKind::Comma => ",",
        TokenKind::Dot => ".",
        TokenKind::Colon => ":",
        TokenKind::Semicolon => ";",
        TokenKind::At => "@",
        TokenKind::Plus => "+",
        TokenKind::Minus => "-",
        TokenKind::Star => "*",
        TokenKind::Slash => "/",
        TokenKind::Power => "**",
        TokenKind::Concat => "||",
        TokenKind::Equal => "=",
        TokenKind::NotEqual => "<>",
        TokenKind::Less => "<",
        TokenKind::LessOrEqual => "<=",
        TokenKind::Greater => ">",
        TokenKind::GreaterOrEqual => ">=",
        TokenKind::Caret => "^",
    })
}
