//! RSQL's variables, and their interpolation into SQL and into a meta-command's arguments.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::scanner::{Lexeme, lexeme, quoted_length};
use crate::ResultSet;
use crate::error::{EngineError, Result, reject, sqlstate};

pub struct Variables(FxHashMap<String, String>);

impl Default for Variables {
    fn default() -> Self {
        let mut variables = Self(FxHashMap::default());
        variables.set_status(sqlstate::SUCCESS, 0);
        variables.set("LAST_ERROR_SQLSTATE", sqlstate::SUCCESS);
        variables.set("LAST_ERROR_MESSAGE", "");
        variables.set("ERRORLEVEL", 0);
        variables
    }
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.insert(name.to_owned(), value.to_string());
    }

    pub fn unset(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// What the last statement did.
    pub fn set_status(&mut self, code: &str, rows: u64) {
        self.set("ERROR", code != sqlstate::SUCCESS);
        self.set("ERRORCODE", code);
        self.set("SQLSTATE", code);
        self.set("ACTIVITYCOUNT", rows);
        self.set("ROW_COUNT", rows);
    }

    /// `\gset`: a variable for each column of the only row. NULL unsets one.
    pub fn capture(&mut self, prefix: &str, result: ResultSet) -> Result<()> {
        let [row] = result.rows.as_slice() else {
            reject!(
                CARDINALITY_VIOLATION,
                "\\gset needs one row, and the query returned {}",
                result.rows.len()
            );
        };
        for (column, cell) in result.columns.iter().zip(row) {
            let name = format!("{prefix}{}", column.name);
            match cell {
                Some(value) => self.set(&name, value),
                None => self.unset(&name),
            }
        }
        Ok(())
    }

    /// A reference to a variable that is not set stays as it is written.
    fn reference<'a>(&'a self, written: &'a str) -> Cow<'a, str> {
        let Some(value) = self.get(written[1..].trim_matches(['\'', '"'])) else {
            return written.into();
        };
        match written.as_bytes().get(1) {
            Some(b'\'') => format!("'{}'", value.replace('\\', r"\\").replace('\'', "''")).into(),
            Some(b'"') => crate::syntax::quoted_name(value).into(),
            _ => value.into(),
        }
    }

    pub fn interpolate<'a>(&self, sql: &'a str) -> Cow<'a, str> {
        if !sql.contains(':') {
            return sql.into();
        }
        let (mut interpolated, mut rest) = (String::with_capacity(sql.len()), sql);
        while !rest.is_empty() {
            let (kind, length) = lexeme(rest);
            let (written, after) = rest.split_at(length);
            interpolated.push_str(&if kind == Lexeme::Variable {
                self.reference(written)
            } else {
                written.into()
            });
            rest = after;
        }
        interpolated.into()
    }

    /// The words of a meta-command. Single quotes are removed, and double quotes stay.
    pub fn words(&self, arguments: &str) -> Result<Vec<String>> {
        let (mut words, mut rest) = (Vec::new(), arguments.trim());
        let mut word: Option<String> = None;
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '`' => {
                    return Err(EngineError::unsupported(
                        "a shell command in backquotes is never run",
                    ));
                }
                '\'' | '"' => quoted_length(rest),
                ':' => lexeme(rest).1,
                _ => first.len_utf8(),
            };
            let (written, after) = rest.split_at(length);
            match first {
                _ if first.is_whitespace() => words.extend(word.take()),
                '\'' => {
                    word.get_or_insert_default().push_str(&unquote(written));
                    word.get_or_insert_default().extend(after.starts_with('\'').then_some('\''));
                }
                ':' => word.get_or_insert_default().push_str(&self.reference(written)),
                _ => word.get_or_insert_default().push_str(written),
            }
            rest = after;
        }
        words.extend(word);
        Ok(words)
    }
}

fn unquote(quoted: &str) -> String {
    let mut characters = quoted[1..].strip_suffix('\'').unwrap_or(&quoted[1..]).chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.extend(match character {
            '\\' => characters.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            }),
            other => Some(other),
        });
    }
    text
}
