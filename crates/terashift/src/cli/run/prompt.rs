//! The interactive prompt.

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use terashift::{Error, Result};
use terashift_engine::Rsql;

use super::Ending;
use crate::cli::{Exit, say};

/// Hands each complete statement or meta-command to `execute`. History lasts for the session only,
/// since statements may hold passwords.
pub(super) fn run(mut execute: impl FnMut(&str) -> Result<Ending>) -> Result<Exit> {
    let failed =
        |error: ReadlineError| Error::Refused(format!("cannot read the terminal: {error}"));
    let mut editor = DefaultEditor::new().map_err(failed)?;
    say("Redshift SQL on an empty engine. End a statement with a semicolon; \\q quits.\n");
    let mut pending = String::new();
    loop {
        match editor.readline(if pending.is_empty() { "dev=# " } else { "dev-# " }) {
            Err(ReadlineError::Eof) => return Ok(Exit::CLEAN),
            Err(ReadlineError::Interrupted) => pending.clear(),
            Err(error) => return Err(failed(error)),
            Ok(line) if pending.is_empty() && line.trim().is_empty() => {}
            Ok(line) => pending += &format!("{line}\n"),
        }
        if !pending.is_empty() && Rsql::is_complete(&pending) {
            editor.add_history_entry(pending.trim_end()).map_err(failed)?;
            let ending = execute(&std::mem::take(&mut pending))?;
            if ending.code.is_some() {
                return Ok(ending.exit());
            }
        }
    }
}
