//! The words that the grammars know, read from the grammars themselves.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Functions with a syntax of their own, which are reserved only before a parenthesis.
const FUNCTIONS: [&str; 9] = [
    "CASE_N",
    "CAST",
    "EXTRACT",
    "POSITION",
    "RANGE_N",
    "SUBSTRING",
    "TRANSLATE",
    "TRIM",
    "TRYCAST",
];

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

/// Bytes in a word's key, and so more than in any keyword.
const KEY_BYTES: usize = 32;

type Key = (u128, u128);

/// A word's spellings.
#[derive(Clone, Copy, Default)]
pub(super) struct Keyword {
    pub reserved: Option<&'static str>,
    pub unreserved: Option<&'static str>,
    pub is_function: bool,
}

static KEYWORDS: LazyLock<FxHashMap<Key, Keyword>> = LazyLock::new(|| {
    let mut keywords = FxHashMap::<_, Keyword>::default();
    let synonyms = SYNONYMS.into_iter().map(|(word, spelling)| (word, spelling, true));
    let own = grammar_tokens()
        .filter(|token| token.starts_with(|first: char| first.is_ascii_alphabetic()))
        .filter(|&token| token != super::spelling::UNFINISHED_NAME)
        .map(|token| (token, token, token.starts_with(char::is_uppercase)));
    for (word, spelling, is_reserved) in own.chain(synonyms) {
        let keyword = keywords.entry(key(word)).or_default();
        if is_reserved {
            keyword.reserved = Some(spelling);
            keyword.is_function = FUNCTIONS.contains(&spelling);
        } else {
            keyword.unreserved = Some(spelling);
        }
    }
    keywords
});

#[inline]
pub(super) fn find(word: &str) -> Option<&'static Keyword> {
    (word.len() < KEY_BYTES).then(|| KEYWORDS.get(&key(word)))?
}

/// Setting bit 5 folds the letters, and merges no other bytes that a word can hold.
#[inline]
fn key(word: &str) -> Key {
    let mut halves = [[0; KEY_BYTES / 2]; 2];
    halves.as_flattened_mut()[..word.len()].copy_from_slice(word.as_bytes());
    let folded = |half| u128::from_ne_bytes(half) | u128::from_ne_bytes([0x20; 16]);
    (folded(halves[0]), folded(halves[1]))
}

fn grammar_literals() -> impl Iterator<Item = &'static str> {
    let lines = super::_PEST_GRAMMAR_Grammar.into_iter().flat_map(str::lines);
    lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| line.split('"').skip(1).step_by(2))
}

fn grammar_tokens() -> impl Iterator<Item = &'static str> {
    grammar_literals().flat_map(str::split_ascii_whitespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_grammar_literal_can_occur_in_token_text() {
        assert_eq!(grammar_literals().find(|literal| !literal.ends_with(' ')), None);
        for word in grammar_tokens() {
            let is_possible = match find(word) {
                Some(Keyword { reserved: Some(reserved), is_function, .. }) => {
                    word == *reserved || *is_function && word == word.to_ascii_lowercase()
                }
                _ => word == word.to_ascii_lowercase(),
            };
            assert!(is_possible, "no token is spelled {word:?}");
        }
    }

    #[test]
    fn every_synonym_and_function_is_in_a_grammar() {
        for spelling in SYNONYMS.map(|(_, spelling)| spelling).into_iter().chain(FUNCTIONS) {
            assert!(grammar_tokens().any(|token| token == spelling), "{spelling}");
        }
    }
}
