//! Writes users' text into SQL so that it stays text: names, strings and comments.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use terashift_ir::{Comment, Name, ObjectName};

static RESERVED: LazyLock<FxHashSet<Name>> = LazyLock::new(|| {
    include_str!("../conversion-rules/reserved-words.txt").lines().map(Name::new).collect()
});

fn needs_quotes(name: &Name) -> bool {
    let bytes = name.text.as_bytes();
    bytes.first().is_none_or(u8::is_ascii_digit)
        || !bytes.iter().fold(true, |all, &byte| all & terashift_ir::is_name_byte(byte))
        || RESERVED.contains(name)
}

pub(crate) fn write_name(out: &mut String, name: &Name) {
    if name.quoted || (!name.templated && needs_quotes(name)) {
        out.push('"');
        write_doubling(out, &name.text, &['"']);
        out.push('"');
    } else {
        out.push_str(&name.text);
    }
}

pub(crate) fn write_object_name(out: &mut String, name: &ObjectName) {
    if let Some(schema) = &name.database {
        write_name(out, schema);
        out.push('.');
    }
    write_name(out, &name.name);
}

/// Redshift reads a backslash in a string as an escape, which Teradata does not.
pub(crate) fn write_string(out: &mut String, value: &str) {
    out.push('\'');
    // Editors and git would take a bare carriage return for part of a line's end.
    for (index, part) in value.split('\r').enumerate() {
        out.push_str(if index > 0 { "\\r" } else { "" });
        write_doubling(out, part, &['\'', '\\']);
    }
    out.push('\'');
}

pub fn string_literal(value: &str) -> String {
    let mut out = String::new();
    write_string(&mut out, value);
    out
}

fn write_doubling(out: &mut String, text: &str, special: &[char]) {
    for piece in text.split_inclusive(special) {
        out.push_str(piece);
        out.extend(piece.chars().next_back().filter(|last| special.contains(last)));
    }
}

/// Redshift's block comments nest and Teradata's do not, so an inner opening must not stay one.
pub(crate) fn write_comment(out: &mut String, comment: &Comment) {
    if comment.block {
        out.push_str("/*");
        out.push_str(&comment.text.replace("/*", "/ *").replace("*/", "* /"));
        out.push_str(if comment.text.ends_with('/') { " */" } else { "*/" });
    } else {
        out.push_str("--");
        out.push_str(comment.text.trim_end());
    }
}

/// Each line of `text` as a line comment, with its line break.
pub fn commented(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 16);
    for line in text.split(['\n', '\r']).map(str::trim_end) {
        out.extend([if line.is_empty() { "--" } else { "-- " }, line, "\n"]);
    }
    out
}
