//! Splits the output of many SHOW statements into one definition for each object.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use terashift_ir::{Name, ObjectName, StatementKind};
use terashift_teradata::{ParseOptions, parse_script, redact_secrets};

/// The collector writes this above each object.
const MARKER: &str = "\n-- object: ";
const MAX_FILE_NAME_BYTES: usize = 200;

pub struct Definition {
    /// With forward slashes, such as `dw/sales.sql`. No two are equal, even apart from case.
    pub path: String,
    pub sql: String,
}

#[derive(Default)]
pub(super) struct Definitions {
    objects: BTreeMap<ObjectName, String>,
}

impl Definitions {
    /// Returns whether the text defines anything.
    pub fn add(&mut self, text: &str) -> bool {
        let is_noise = |line: &&str| {
            let line = line.trim();
            line.starts_with("*** ") && !line.contains("*/")
                || line.len() > 60 && line.bytes().all(|byte| byte == b'-')
        };
        let text = redact_secrets(text);
        let text = format!(
            "\n{}",
            text.lines().filter(|line| !is_noise(line)).map(str::trim_end).join("\n")
        );
        let mut parts = text.split(MARKER);
        let mut found = unmarked(parts.next().unwrap_or_default());
        found.extend(parts.filter_map(marked));
        let is_dump = !found.is_empty();
        self.objects.extend(found);
        is_dump
    }

    pub fn finish(self) -> Vec<Definition> {
        let mut taken = FxHashSet::default();
        let define = |(name, sql): (ObjectName, String)| {
            let stem = name.database.iter().chain([&name.name]).map(file_name).join("/");
            let mut stems =
                std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
            let stem = stems.find(|stem| taken.insert(stem.clone())).unwrap_or_default();
            Definition { path: format!("{stem}.sql"), sql }
        };
        self.objects.into_iter().map(define).collect()
    }
}

/// SHOW prints a view or routine as its author typed it: perhaps unqualified, or with no semicolon.
fn marked(part: &str) -> Option<(ObjectName, String)> {
    let (name, sql) = part.split_once('\n')?;
    let (database, name) = name.split_once('.')?;
    let sql = Some(sql.trim()).filter(|sql| !sql.is_empty())?;
    let statements = parse_script(sql, &ParseOptions::default());
    let is_qualified = statements.iter().any(|statement| {
        matches!(&statement.kind, StatementKind::CreateTable(create) if create.name.name.database.is_some())
    });
    let context = if is_qualified { String::new() } else { use_database(database) };
    Some((ObjectName::qualified(database, name), context + &ended(sql)))
}

/// What does not parse cannot be named, and goes into a file of its own so that it is not lost.
fn unmarked(text: &str) -> Vec<(ObjectName, String)> {
    let (mut found, mut rest, mut database) = (Vec::new(), String::new(), None::<Name>);
    for statement in parse_script(text, &ParseOptions::default()) {
        let context =
            database.as_ref().map_or(String::new(), |database| use_database(database.as_str()));
        let sql = context + &ended(text[statement.span.range()].trim());
        match (statement.defined_object(), statement.kind) {
            (Some((_, mut name)), _) => {
                name.database = name.database.or_else(|| database.clone());
                found.push((name, sql));
            }
            (None, StatementKind::UseDatabase(name)) => database = Some(name),
            (
                None,
                StatementKind::Empty | StatementKind::Command(_) | StatementKind::Administration(_),
            ) => {}
            (None, _) => rest += &sql,
        }
    }
    if let Some((first, _)) = found.first().filter(|_| !rest.is_empty()) {
        found.push((
            ObjectName { name: first.name.with_suffix(" other statements"), ..first.clone() },
            rest,
        ));
    }
    found
}

fn use_database(name: &str) -> String {
    match name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        true => format!("DATABASE {name};\n\n"),
        false => format!("DATABASE \"{}\";\n\n", name.replace('"', "\"\"")),
    }
}

fn ended(sql: &str) -> String {
    let in_comment = sql.lines().last().is_some_and(|line| line.contains("--"));
    let end = if in_comment { "\n;" } else { ";" };
    format!("{sql}{}\n", if sql.ends_with(';') { "" } else { end })
}

/// Nothing in a name can lead out of its folder.
fn file_name(name: &Name) -> String {
    let safe =
        name.as_str().to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let safe = &safe[..safe.floor_char_boundary(MAX_FILE_NAME_BYTES)];
    if safe.is_empty() { "_".to_owned() } else { safe.to_owned() }
}
