//! Reads Redshift text only as far as to tell code from strings and comments. The text may hold
//! placeholders or hand edits, and so need not be legal.

use std::ops::Range;

use terashift_ir::Name;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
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

/// The text in runs of one place each. A run ends with the mark that ends its place.
pub fn runs(sql: &str) -> impl Iterator<Item = (Place, Range<usize>)> {
    let (mut at, mut place) = (0, Place::Code);
    std::iter::from_fn(move || {
        let (start, own) = (at, place);
        while at < sql.len() && place == own {
            let step;
            (place, step) = place.after(&sql.as_bytes()[at..]);
            at = (at + step).min(sql.len());
        }
        (start < at).then_some((own, start..at))
    })
}

/// The text without comments, white space or the case of its names.
pub fn code_of(sql: &str) -> String {
    let mut code = String::with_capacity(sql.len());
    for (place, run) in runs(sql) {
        match place {
            Place::LineComment | Place::BlockComment => code.truncate(code.len().saturating_sub(2)),
            Place::String => code.push_str(&sql[run]),
            _ => code.extend(
                sql[run]
                    .chars()
                    .filter(|c| !c.is_whitespace() || place == Place::QuotedName)
                    .map(|c| c.to_ascii_lowercase()),
            ),
        }
    }
    code
}

pub fn is_same_code(a: &str, b: &str) -> bool {
    a == b || code_of(a) == code_of(b)
}

/// Each statement with its semicolon, and with the comments before it. Meta-commands are left out.
pub fn statements(sql: &str) -> Vec<&str> {
    let (mut found, mut start, mut in_body) = (Vec::new(), 0, false);
    for (place, run) in runs(sql) {
        if place == Place::Command && !in_body {
            start = run.end;
        }
        for (offset, mark) in
            sql[run.clone()].match_indices([';', '$']).filter(|_| place == Place::Code)
        {
            let end = run.start + offset + 1;
            let tag =
                sql[..end - 1].trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
            if mark == "$" {
                in_body ^= tag.ends_with('$');
            } else if !in_body {
                found.push(sql[start..end].trim());
                start = end;
            }
        }
    }
    found.extend(Some(sql[start..].trim()).filter(|rest| !code_of(rest).is_empty()));
    found
}

/// Each word and quoted name outside strings and comments, in lower case.
pub fn names(sql: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    runs(sql).flat_map(move |(place, run)| match place {
        Place::QuotedName => {
            vec![(run.start - 1..run.end, sql[run].trim_end_matches('"').to_lowercase())]
        }
        Place::Code => {
            let words = sql[run]
                .split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_')
                .filter(|word| !word.is_empty());
            words
                .map(|word| (word.as_ptr().addr() - sql.as_ptr().addr(), word))
                .map(|(start, word)| (start..start + word.len(), word.to_lowercase()))
                .collect()
        }
        _ => Vec::new(),
    })
}

/// A column's name from the manifest, as it is written in Redshift SQL.
pub fn column_name(name: &str) -> String {
    terashift_redshift::print_name(&Name::new(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_and_strings_count() {
        assert!(is_same_code("-- why\nSELECT a /* x */ FROM T", "select A\nfrom t"));
        assert!(!is_same_code("SELECT 'a b'", "SELECT 'A b'"));
    }

    #[test]
    fn a_routines_body_is_one_statement() {
        let routine = "CREATE PROCEDURE p() AS $body$ BEGIN SELECT $1, ';'; END; $body$;";
        assert_eq!(
            statements(&format!("\\set a 1\nDROP TABLE t;\n{routine} -- end\n")),
            ["DROP TABLE t;", routine]
        );
    }
}
