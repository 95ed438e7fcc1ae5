//! An override's file: a header of comments, a blank line, and Redshift SQL.

use std::path::Path;

use itertools::Itertools;
use terashift_ir::Status;

use super::{Override, Subject};
use crate::{Error, Result};

const FIRST_LINE: &str = "-- An override for terashift, format 1";

impl Override {
    pub(super) fn to_text(&self) -> String {
        let subject = match &self.subject {
            Subject::Object(name) => format!("object: {name}"),
            Subject::Statement { path, repeat: 0 } => format!("file: {path}"),
            Subject::Statement { path, repeat } => format!("file: {path}\n-- repeat: {repeat}"),
        };
        let source: String = self.source.lines().map(|line| format!("-- | {line}\n")).collect();
        format!(
            "{FIRST_LINE}\n-- {subject}\n-- status: {}\n-- source hash: {:08x}\n{source}\n{}",
            self.status, self.source_hash, self.sql
        )
    }

    pub(super) fn parse(text: &str, path: &Path) -> Result<Override> {
        let malformed = |message: &str| Error::Malformed {
            path: path.to_owned(),
            line: 1,
            message: message.to_owned(),
        };
        let header =
            text.split_inclusive('\n').take_while(|line| line.starts_with("--")).collect_vec();
        if header.first().map(|line| line.trim_end()) != Some(FIRST_LINE) {
            return Err(malformed(&format!(
                "an override starts with `{FIRST_LINE}`; `terashift adopt` writes one"
            )));
        }
        let field = |name: &str| {
            header.iter().find_map(|line| {
                Some(line.strip_prefix("-- ")?.strip_prefix(name)?.strip_prefix(':')?.trim())
            })
        };
        let subject = match (field("object"), field("file")) {
            (Some(name), _) => Subject::Object(name.to_lowercase()),
            (None, Some(file)) => Subject::Statement {
                path: file.to_owned(),
                repeat: field("repeat").and_then(|count| count.parse().ok()).unwrap_or(0),
            },
            (None, None) => {
                return Err(malformed("the header has no `-- object:` or `-- file:` line"));
            }
        };
        let hash = field("source hash").and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let source = header
            .iter()
            .filter_map(|line| line.trim_end_matches('\n').strip_prefix("-- |"))
            .map(|line| line.strip_prefix(' ').unwrap_or(line));
        let sql = text[header.iter().map(|line| line.len()).sum()..].trim_matches('\n');
        Ok(Override {
            file_name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            subject,
            source_hash: hash.ok_or_else(|| {
                malformed("the header has no `-- source hash:` of eight hexadecimal digits")
            })?,
            source: source.format("\n").to_string(),
            status: field("status")
                .and_then(|status| serde_json::from_value(status.into()).ok())
                .unwrap_or(Status::Ready),
            sql: if sql.is_empty() { String::new() } else { format!("{sql}\n") },
        })
    }
}
