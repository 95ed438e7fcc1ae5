//! Writes the token text that the grammars read; `grammars/tokens.pest` describes it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use terashift_ir::Finding;

use super::errors;
use crate::scanner::{Token, TokenKind};

/// The words that would be taken for a name or an alias if they were not set apart.
const RESERVED: &str = "ABORT ALL AND ANY AS BEGIN BETWEEN BT CASE COMMIT CROSS DATE DEFAULT \
    DELETE DISTINCT DO ELSE END ESCAPE ET EXCEPT EXISTS EXPAND FOR FROM FULL GROUP HAVING IN INNER \
    INSERT INTERSECT INTERVAL INTO IS JOIN LEFT LIKE LOCKING MOD NOT NULL ON OR ORDER OUTER PRIMARY \
    QUALIFY RIGHT ROLLBACK SAMPLE SELECT SET TABLE THEN TIME TIMESTAMP TOP UNION UNIQUE UPDATE USING \
    VALUES WHEN WHERE WITH";

/// Functions with a syntax of their own, which are reserved only before a parenthesis.
const FUNCTIONS: &str = "CASE_N CAST EXTRACT POSITION RANGE_N SUBSTRING TRANSLATE TRIM TRYCAST";

const SYNONYMS: [(&str, &str); 15] = [
    ("sel", "SELECT"),
    ("ins", "INSERT"),
    ("upd", "UPDATE"),
    ("del", "DELETE"),
    ("lock", "LOCKING"),
    ("some", "ANY"),
    ("minus", "EXCEPT"),
    ("substr", "SUBSTRING"),
    ("translate_chk", "TRANSLATE"),
    ("eq", "="),
    ("ne", "<>"),
    ("lt", "<"),
    ("le", "<="),
    ("gt", ">"),
    ("ge", ">="),
];

const MAX_PARENTHESES: usize = 200;

#[derive(Clone, Copy)]
struct Keyword {
    spelling: &'static str,
    is_function: bool,
}

/// By their lower-case form.
static KEYWORDS: LazyLock<FxHashMap<String, Keyword>> = LazyLock::new(|| {
    let own = RESERVED.split(' ').chain(FUNCTIONS.split(' ')).map(|word| (word, word));
    let entry = |(word, spelling): (&str, &'static str)| {
        let is_function = FUNCTIONS.split(' ').any(|function| function == spelling);
        (word.to_ascii_lowercase(), Keyword { spelling, is_function })
    };
    own.chain(SYNONYMS).map(entry).collect()
});

pub(super) struct TokenText {
    pub text: String,
    /// Where each token starts in the text, and lastly the text's length.
    pub starts: Vec<u32>,
}

impl TokenText {
    /// Fails on what no grammar could accept: a stray character, or unbalanced parentheses.
    pub fn new(source: &str, tokens: &[Token]) -> Result<TokenText, Finding> {
        let mut text = String::with_capacity(tokens.len() * 8);
        let mut starts = Vec::with_capacity(tokens.len() + 1);
        let mut open_parentheses = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let start = text.len();
            starts.push(start as u32);
            match token.kind {
                TokenKind::Word => spell_word(&mut text, source, tokens, index),
                kind => {
                    text.push_str(symbol(kind).ok_or_else(|| errors::unreadable(source, *token))?)
                }
            }
            match &text[start..] {
                "(" if open_parentheses.len() == MAX_PARENTHESES => {
                    return Err(errors::past_limit(token.span, MAX_PARENTHESES, "parentheses"));
                }
                "(" => open_parentheses.push((start, token.span)),
                ")" if open_parentheses.pop().is_none() => {
                    return Err(errors::syntax(token.span, "This parenthesis closes nothing."));
                }
                "SELECT" | "UNION" | "INTERSECT" | "EXCEPT" => {
                    if let Some(&(open, _)) = open_parentheses.last() {
                        text.replace_range(open..=open, "{");
                    }
                }
                _ => {}
            }
            text.push(' ');
        }
        starts.push(text.len() as u32);
        match open_parentheses.pop() {
            Some((_, span)) => Err(errors::syntax(span, "This parenthesis is never closed.")),
            None => Ok(TokenText { text, starts }),
        }
    }

    /// The spelling of a token without its blank; empty past the last one.
    pub fn spelling(&self, token: usize) -> &str {
        match self.starts.get(token..token + 2) {
            Some(&[start, end]) => &self.text[start as usize..end as usize - 1],
            _ => "",
        }
    }
}

fn spell_word(text: &mut String, source: &str, tokens: &[Token], index: usize) {
    let (start, token) = (text.len(), tokens[index]);
    let word = token.text(source);
    if !word.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return text.push('"');
    }
    text.push_str(word);
    text[start..].make_ascii_lowercase();
    let Some(keyword) = KEYWORDS.get(&text[start..]) else { return };
    let next = tokens.get(index + 1);
    let follows_dot = index > 0 && tokens[index - 1].kind == TokenKind::Dot;
    let touches_dot =
        next.is_some_and(|next| next.kind == TokenKind::Dot && next.span.start == token.span.end);
    let is_called = next.is_some_and(|next| next.kind == TokenKind::LeftParen);
    if !follows_dot && !touches_dot && (is_called || !keyword.is_function) {
        text.truncate(start);
        text.push_str(keyword.spelling);
    }
}

fn symbol(kind: TokenKind) -> Option<&'static str> {
    Some(match kind {
        TokenKind::Word | TokenKind::Unclosed | TokenKind::Stray => return None,
        TokenKind::QuotedName { .. } => "\"",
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The string literals of the SQL grammars, apart from the lone blank that ends a name.
    fn grammar_literals() -> Vec<String> {
        let paths =
            include_str!("mod.rs").lines().filter_map(|line| line.strip_prefix("#[grammar = \""));
        let mut literals = Vec::new();
        for path in paths.map(|path| path.trim_end_matches("\"]")) {
            let grammar =
                std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            for line in grammar.lines().filter(|line| !line.trim_start().starts_with("//")) {
                let line = line.replace(r#"\""#, "$");
                literals.extend(line.split('"').skip(1).step_by(2).map(str::to_owned));
            }
        }
        literals.retain(|literal| literal != " ");
        literals
    }

    #[test]
    fn every_grammar_literal_can_occur_in_token_text() {
        for literal in grammar_literals() {
            let word = literal.strip_suffix(' ').unwrap_or_else(|| panic!("no blank: {literal}"));
            let lower = word.to_ascii_lowercase();
            let spelling =
                KEYWORDS.get(&lower).map(|keyword| (keyword.spelling, keyword.is_function));
            let is_possible = match spelling {
                Some((spelling, is_function)) => word == spelling || is_function && word == lower,
                None => word == lower && !word.contains(' '),
            };
            assert!(is_possible, "no token is spelled {literal:?}");
        }
    }

    #[test]
    fn every_reserved_word_is_needed() {
        let literals = grammar_literals();
        for keyword in KEYWORDS.values() {
            assert!(literals.contains(&format!("{} ", keyword.spelling)), "{}", keyword.spelling);
        }
    }
}
