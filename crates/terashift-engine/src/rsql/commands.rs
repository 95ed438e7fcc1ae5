//! The meta-commands that do not steer a script.

use std::path::Path;

use super::{Exit, Run, condition};
use crate::ScriptEvent;
use crate::error::{EngineError, Result};
use crate::transfer::Files;

const MAX_INCLUDE_DEPTH: usize = 32;

/// They change only how a terminal shows results.
const COSMETIC: [&str; 9] = ["a", "c", "encoding", "f", "h", "timing", "x", "conninfo", "p"];
const NOT_MODELLED: [&str; 14] = [
    "?", "cd", "connect", "copy", "e", "gexec", "l", "logon", "password", "prompt", "setenv", "sf",
    "sv", "z",
];

impl Run<'_> {
    pub(super) fn command(&mut self, name: &str, arguments: &str) -> Result<Exit> {
        if matches!(name, "!" | "os") {
            // It holds no SQL to check.
            if self.client.is_checking {
                return Ok(Exit::Continue(()));
            }
            return Err(EngineError::unsupported("a shell command is never run"));
        }
        let words = self.client.variables.words(arguments)?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match (name, words.as_slice()) {
            ("q" | "quit" | "exit", []) => return Ok(self.exit(0)),
            ("q" | "quit" | "exit", [code]) => return Ok(self.exit(number(code)?)),
            ("g", []) => return Ok(self.send(None)),
            ("gset", [] | [_]) => return Ok(self.send(Some(words.first().unwrap_or(&"")))),
            ("r" | "reset", []) => self.request.clear(),
            ("i" | "include" | "ir", [file]) => return self.include(file, 0),
            ("run", _) => {
                let words = words.join(" ");
                let (file, skip) = match words.to_ascii_lowercase().rfind(" skip") {
                    Some(at) => (&words[..at], number(setting(&words[at..], "skip")?)?),
                    None => (words.as_str(), 0),
                };
                return self.include(setting(file, "file")?, skip);
            }
            ("echo" | "qecho" | "warn", _) => {
                (self.on_event)(ScriptEvent::Output(&words.join(" ")))
            }
            ("remark", _) => {
                (self.on_event)(ScriptEvent::Output(&words.join(" ").replace("//", "\n")));
            }
            ("set", [variable, value @ ..]) => self.client.variables.set(variable, value.concat()),
            ("unset", [variable]) => self.client.variables.unset(variable),
            ("rset", [name, values @ ..]) => self.rset(&name.to_ascii_lowercase(), values)?,
            ("pset", [name, values @ ..]) => self.client.report.set(name, values.first().copied()),
            ("t", [] | [_]) => self.client.report.set("tuples_only", words.first().copied()),
            ("o" | "out", []) => self.client.report.file = None,
            ("o" | "out", [file]) => self.export_to(file)?,
            ("export", [reset]) if reset.eq_ignore_ascii_case("reset") => {
                self.client.report.file = None
            }
            ("export", [report, file @ ..]) if report.eq_ignore_ascii_case("report") => {
                self.export_to(setting(&file.join(" "), "file")?)?;
            }
            _ if NOT_MODELLED.contains(&name)
                || name.starts_with('d')
                || (name == "c" && !words.is_empty()) =>
            {
                return Err(EngineError::not_modelled(format!("the command \\{name}")));
            }
            _ if COSMETIC.contains(&name) => {}
            _ => return Err(EngineError::syntax(format!("invalid command \\{name}"))),
        }
        Ok(Exit::Continue(()))
    }

    fn rset(&mut self, name: &str, values: &[&str]) -> Result<()> {
        let client = &mut *self.client;
        match (name, values) {
            ("maxerror", [limit]) => {
                client.max_error = Some(number(limit)?).filter(|limit| *limit > 0)
            }
            ("errorlevel", [switch]) if let Some(is_on) = condition::boolean(switch) => {
                client.ignores_severities = !is_on;
            }
            ("errorlevel", [codes @ .., word, severity])
                if word.eq_ignore_ascii_case("severity") =>
            {
                let (codes, severity) = (codes.join(",").to_ascii_uppercase(), number(severity)?);
                let codes = codes.split([',', '(', ')']).filter(|code| !code.is_empty());
                client.severities.extend(codes.map(|code| (code.to_owned(), severity)));
            }
            ("width", [width]) => _ = number::<u32>(width)?,
            ("titledashes" | "rformat", [] | [_]) => {
                client.report.set(name, values.first().copied())
            }
            ("heading" | "rtitle", _) | ("width" | "maxerror" | "errorlevel", []) => {}
            _ => {
                return Err(EngineError::syntax(format!(
                    "\\rset: invalid option or value: {name}"
                )));
            }
        }
        Ok(())
    }

    fn export_to(&mut self, file: &str) -> Result<()> {
        if file.starts_with('|') {
            return Err(EngineError::unsupported("a shell command is never run"));
        }
        if !self.client.is_checking {
            self.client.report.file = Some(Files(self.session.options()).create(Path::new(file))?);
        }
        Ok(())
    }

    /// A check leaves the other file to be checked by itself.
    fn include(&mut self, file: &str, skipped_lines: usize) -> Result<Exit> {
        if self.client.is_checking {
            return Ok(Exit::Continue(()));
        }
        if self.depth == MAX_INCLUDE_DEPTH {
            return Err(EngineError::not_modelled(format!(
                "scripts included over {MAX_INCLUDE_DEPTH} deep"
            )));
        }
        let bytes = Files(self.session.options()).read(Path::new(file))?;
        let text = String::from_utf8(bytes)
            .map_err(|_| EngineError::syntax(format!("{file} is not UTF-8")))?;
        let blanked = |(index, line)| if index < skipped_lines { "\n" } else { line };
        self.depth += 1;
        let exit =
            self.script(&text.split_inclusive('\n').enumerate().map(blanked).collect::<String>());
        self.depth -= 1;
        Ok(exit)
    }
}

fn number<T: std::str::FromStr>(word: &str) -> Result<T> {
    let invalid = |_| EngineError::syntax(format!("\"{word}\" is not a valid number"));
    word.trim_end_matches(';').parse().map_err(invalid)
}

/// The value in `name=value`.
fn setting<'a>(text: &'a str, name: &str) -> Result<&'a str> {
    match text.split_once('=') {
        Some((written, value)) if written.trim().eq_ignore_ascii_case(name) => Ok(value.trim()),
        _ => Err(EngineError::syntax(format!("{name}= is missing"))),
    }
}
