//! Names: case folding, the length limit and reserved words.

use std::borrow::Cow;
use std::sync::LazyLock;

use datafusion::sql::sqlparser::ast::{Ident, ObjectName};
use rustc_hash::FxHashSet;

use itertools::Itertools;

use crate::error::{EngineError, Result};

const MAX_NAME_BYTES: usize = 127;

static RESERVED: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    include_str!("reserved-words.txt").lines().map(str::to_ascii_lowercase).collect()
});

/// Whether a lower-case word needs quotes to be a name.
pub fn is_reserved(word: &str) -> bool {
    RESERVED.contains(word)
}

/// The name that Redshift stores: ASCII letters fold even inside quotes, and the tail is cut.
pub fn fold_name(written: &str) -> String {
    written[..written.floor_char_boundary(MAX_NAME_BYTES)].to_ascii_lowercase()
}

/// The text of a name, refusing a bare reserved word and a string that sqlparser took for a name.
pub fn name(ident: &Ident) -> Result<&str> {
    match ident.quote_style {
        Some('"') => Ok(&ident.value),
        None if !is_reserved(&ident.value) => Ok(&ident.value),
        _ => Err(EngineError::syntax(format!("syntax error at or near \"{}\"", ident.value))),
    }
}

/// The parts of a dotted name, each checked by [`name`].
pub fn name_parts(object: &ObjectName) -> Result<Vec<&str>> {
    let malformed = || EngineError::syntax(format!("improper name: {object}"));
    object.0.iter().map(|part| name(part.as_ident().ok_or_else(malformed)?)).collect()
}

pub fn quoted_name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A name as SQL spells it, in quotes only where it needs them.
pub fn written_name(name: &str) -> Cow<'_, str> {
    let is_plain = !is_reserved(name)
        && name.starts_with(|c: char| c.is_ascii_lowercase() || c == '_')
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    if is_plain { name.into() } else { quoted_name(name).into() }
}

pub fn written_path<'a>(parts: impl IntoIterator<Item = &'a String>) -> String {
    parts.into_iter().map(|part| written_name(part)).join(".")
}
