//! Tells Teradata files from the rest of a repository.

use terashift_ir::{Command, Statement, StatementKind};

use crate::script::{first_word, is_among};
use crate::shell::ShellScript;
use crate::{ParseOptions, script};

/// A file of these kinds is Teradata's even when nothing in it parses.
#[rustfmt::skip]
const OWN_EXTENSIONS: [&str; 19] = [
    "sql", "ddl", "dml", "btq", "bteq", "tpt", "fl", "fld", "fload", "fastload", "mld", "mload",
    "multiload", "fexp", "fastexport", "tpump", "spl", "prc", "sproc",
];

/// A file of these kinds may quote SQL, but is something else.
#[rustfmt::skip]
const OTHER_EXTENSIONS: [&str; 32] = [
    "py", "ipynb", "r", "java", "scala", "js", "ts", "cs", "c", "h", "cpp", "go", "rs", "rb", "pl",
    "sas", "md", "rst", "adoc", "html", "xml", "json", "yaml", "yml", "toml", "ini", "properties",
    "csv", "tsv", "log", "out", "lock",
];

/// This much of a file shows what it is.
const SAMPLE_BYTES: usize = 32 * 1024;

/// Whether the file holds Teradata SQL, a utility's script, or a shell script that runs one.
pub fn is_teradata(file_name: &str, text: &str) -> bool {
    let extension = file_name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if is_among(extension, &OTHER_EXTENSIONS) {
        return false;
    }
    match ShellScript::read(text) {
        Some(shell) => shell.has_jobs(),
        None => is_among(extension, &OWN_EXTENSIONS) || reads_as_script(text),
    }
}

/// The file starts with a statement or a faulty definition, or is mostly made of statements.
fn reads_as_script(text: &str) -> bool {
    let sample = 0..text.floor_char_boundary(SAMPLE_BYTES);
    let statements = script::parse(text, sample, &ParseOptions::default());
    let is_understood = |statement: &&Statement| match &statement.kind {
        StatementKind::Empty | StatementKind::Unparsed => false,
        StatementKind::Command(command) => {
            !matches!(**command, Command::Supplied(_) | Command::Again(_))
        }
        _ => text[statement.span.range()].ends_with(';') || statements.len() == 1,
    };
    let length = |statement: &Statement| statement.span.range().len();
    let understood: usize = statements.iter().filter(is_understood).map(length).sum();
    statements
        .first()
        .is_some_and(|first| is_understood(&first) || is_definition(&text[first.span.range()]))
        || 2 * understood > statements.iter().map(length).sum()
}

fn is_definition(statement: &str) -> bool {
    const KINDS: [&str; 8] =
        ["TABLE", "SET", "MULTISET", "VOLATILE", "GLOBAL", "VIEW", "MACRO", "PROCEDURE"];
    let (verb, rest) = first_word(statement);
    is_among(verb, &["CREATE", "REPLACE"])
        && is_among(first_word(rest).0, &KINDS)
        && statement.ends_with(';')
}
