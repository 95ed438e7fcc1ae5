//! Divides a script into SQL and meta-commands, as psql's scanner does.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item<'a> {
    /// Some or all of a statement: a meta-command may stand in the middle of one.
    Sql { text: &'a str, end: End },
    /// `text` is all of it, from the backslash on.
    Command { text: &'a str, name: &'a str, arguments: &'a str },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// `;` sends the request.
    Request,
    /// `\;` ends a statement and keeps the request open.
    Statement,
    Open,
}

/// Each item with the line on which it starts. Comments before a statement are no part of it.
pub fn items(script: &str) -> Vec<(usize, Item<'_>)> {
    let mut scanner = Scanner { script, items: Vec::new(), line: 1, counted: 0, sql: None };
    let (mut at, mut depth) = (0, 0_usize);
    while at < script.len() {
        let rest = &script[at..];
        let (kind, mut length) = lexeme(rest);
        match (kind, rest.as_bytes()) {
            (Lexeme::Blank, _) => {}
            (_, [b';', ..]) if depth == 0 => scanner.finish_sql(at, End::Request),
            (_, [b'\\', b';', ..]) => {
                scanner.finish_sql(at, End::Statement);
                length = 2;
            }
            (_, [b'\\', b'\\', ..]) if scanner.sql.is_none() => length = 2,
            (_, [b'\\', ..]) => length = scanner.command(at),
            (_, bytes) => {
                depth = depth.saturating_add_signed(
                    isize::from(bytes[0] == b'(') - isize::from(bytes[0] == b')'),
                );
                scanner.sql = Some(scanner.sql.map_or(at, |sql| sql.start)..at + length);
            }
        }
        at += length;
    }
    if scanner.sql.is_some() {
        scanner.finish_sql(at, End::Open);
    }
    scanner.items
}

struct Scanner<'a> {
    script: &'a str,
    items: Vec<(usize, Item<'a>)>,
    /// The line of the offset `counted`.
    line: usize,
    counted: usize,
    sql: Option<Range<usize>>,
}

impl<'a> Scanner<'a> {
    fn push(&mut self, at: usize, item: Item<'a>) {
        self.line += self.script[self.counted..at].matches('\n').count();
        self.counted = at;
        self.items.push((self.line, item));
    }

    fn finish_sql(&mut self, at: usize, end: End) {
        let span = self.sql.take().unwrap_or(at..at);
        self.push(span.start, Item::Sql { text: &self.script[span], end });
    }

    /// Takes the meta-command at `at`, and returns its length.
    fn command(&mut self, at: usize) -> usize {
        if self.sql.is_some() {
            self.finish_sql(at, End::Open);
        }
        let line = self.script[at + 1..].split('\n').next().unwrap_or("");
        let name_length = if line.starts_with('!') {
            Some(1)
        } else {
            line.find(|c: char| c.is_whitespace() || matches!(c, '\\' | ';'))
        };
        let (name, rest) = line.split_at(name_length.unwrap_or(line.len()));
        let takes_whole_line =
            ["!", "os", "copy"].iter().any(|whole| whole.eq_ignore_ascii_case(name));
        let arguments = if takes_whole_line { rest } else { before_next_command(rest) };
        let length = 1 + name.len() + arguments.len();
        self.push(
            at,
            Item::Command {
                text: self.script[at..at + length].trim_end(),
                name,
                arguments: arguments.trim(),
            },
        );
        length
    }
}

fn before_next_command(line: &str) -> &str {
    let mut at = 0;
    while let Some(next) = line[at..].chars().next().filter(|next| *next != '\\') {
        at += if matches!(next, '\'' | '"' | '`') {
            quoted_length(&line[at..])
        } else {
            next.len_utf8()
        };
    }
    &line[..at]
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lexeme {
    /// White space or a comment.
    Blank,
    /// `:name`, `:'name'` or `:"name"`.
    Variable,
    Other,
}

/// The kind and length of what starts `text`, which is not empty. What is never closed runs to the end.
pub fn lexeme(text: &str) -> (Lexeme, usize) {
    let word_length = |text: &str, extra: &str| {
        text.find(|c: char| !c.is_alphanumeric() && !extra.contains(c)).unwrap_or(text.len())
    };
    match text.as_bytes() {
        [b'-', b'-', ..] => (Lexeme::Blank, text.find('\n').unwrap_or(text.len())),
        [b'/', b'*', ..] => (Lexeme::Blank, comment_length(text.as_bytes())),
        [first, ..] if first.is_ascii_whitespace() => (Lexeme::Blank, 1),
        [b'\'' | b'"', ..] => (Lexeme::Other, quoted_length(text)),
        [b':', b':', ..] => (Lexeme::Other, 2),
        [b':', b'\'' | b'"', ..] => (Lexeme::Variable, 1 + quoted_length(&text[1..])),
        [b':', ..] => (Lexeme::Variable, 1 + word_length(&text[1..], "_")),
        [b'$', after @ ..] if !after.first().is_some_and(u8::is_ascii_digit) => {
            let tag = text.get(..word_length(&text[1..], "_") + 2).filter(|tag| tag.ends_with('$'));
            (
                Lexeme::Other,
                tag.map_or(1, |tag| {
                    text[tag.len()..].find(tag).map_or(text.len(), |body| body + 2 * tag.len())
                }),
            )
        }
        _ => (Lexeme::Other, word_length(text, "_$").max(text.ceil_char_boundary(1))),
    }
}

/// Only single quotes know backslash escapes. A doubled quote reads as two quoted pieces in a row.
pub fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 1;
    while let Some(byte) = bytes.get(at) {
        if *byte == bytes[0] {
            return at + 1;
        }
        at += if *byte == b'\\' && bytes[0] == b'\'' { 2 } else { 1 };
    }
    text.len()
}

fn comment_length(bytes: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < bytes.len() {
        (depth, at) = match &bytes[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}
