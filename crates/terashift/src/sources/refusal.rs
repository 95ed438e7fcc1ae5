//! What stands for a file that cannot be converted at all.

use std::io;

use encoding_rs::Encoding;
use terashift_ir::{Finding, Shell, ShellPiece, Span, Statement, StatementKind};
use terashift_teradata::{ParseOptions, parse_script};

use super::{HEAD_BYTES, MAX_FILE_BYTES};
use crate::{Config, text};

pub(super) enum Refusal {
    Unreadable(io::Error),
    TooLarge,
    NotIn(&'static Encoding),
}

impl Refusal {
    /// One unparsed statement, whose output stops whatever runs the file.
    pub fn stand_in(self, path: &str, seen: &str) -> Statement {
        let finding = self.finding(seen);
        let statement = if is_shell_script(path, seen) {
            Statement::new(shell_stop(&finding), Span::NONE)
        } else {
            Statement { may_write: true, ..Statement::new(StatementKind::Unparsed, Span::NONE) }
        };
        Statement { findings: vec![finding], ..statement }
    }

    /// It quotes nothing of the file, and so holds nothing that a shell would expand.
    fn finding(self, seen: &str) -> Finding {
        let (rule, consequence) = match self {
            Refusal::Unreadable(cause) => {
                ("unreadable-file", format!("it cannot be read: {cause}"))
            }
            Refusal::TooLarge => (
                "file-size",
                format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20),
            ),
            Refusal::NotIn(encoding) => {
                let (line, name) = (text::first_malformed_line(seen), encoding.name());
                let why =
                    if seen.contains(char::REPLACEMENT_CHARACTER) { "" } else { " (it has a NUL)" };
                let consequence = format!(
                    "line {line} is not {name} text{why}, so nothing in the file was converted. \
                     Check the encoding setting in {}",
                    Config::FILE_NAME
                );
                ("file-encoding", consequence)
            }
        };
        Finding::error(rule, Span::NONE, consequence)
    }
}

pub(super) fn has_shell_extension(path: &str) -> bool {
    [".sh", ".ksh", ".bash"].iter().any(|extension| path.ends_with(extension))
}

fn is_shell_script(path: &str, seen: &str) -> bool {
    let head = &seen[..seen.floor_char_boundary(HEAD_BYTES as usize)];
    match parse_script(head, &ParseOptions::default()).first() {
        Some(first) => matches!(first.kind, StatementKind::Shell(_)),
        None => has_shell_extension(path),
    }
}

/// Ends with the code of a stopped RSQL job.
fn shell_stop(Finding { rule, consequence, .. }: &Finding) -> StatementKind {
    let script = format!(
        "#!/bin/sh\n# terashift error [{rule}]: {consequence}\n\
         echo 'terashift: nothing was run, because this script was not converted.' >&2\nexit 12\n"
    );
    let pieces = vec![ShellPiece::Text(script)];
    StatementKind::Shell(Box::new(Shell { pieces, opens: None, is_backquoted: false }))
}
