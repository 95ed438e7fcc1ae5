//! Files as people really save them give the same result as clean ones, or a message that says why not.

#[cfg(unix)]
use std::process::Command;

use crate::support::Scratch;

const CLEAN: &str = "-- Größe\nCREATE TABLE dw.t (id INTEGER, size_nm VARCHAR(9) DEFAULT 'größer');\n-- next\nSELECT id FROM dw.t;\n";

fn output_of(bytes: impl AsRef<[u8]>, config: &str) -> String {
    let scratch = Scratch::with(&[("src/terashift.toml", config)]);
    scratch.write("src/café au lait.sql", &bytes);
    scratch.run("convert src -o out").exits(0);
    let output = scratch.read("out/sql/café au lait.sql");
    assert!(scratch.pipe("convert - --config src/terashift.toml", bytes).stdout.ends_with(&output));
    output
}

#[test]
fn marks_line_ends_and_case_make_no_difference() {
    let expected = output_of(CLEAN, "");
    let marked = format!("\u{feff}{CLEAN}");
    for variant in [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.replace('\n', "\r\r\n").into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        CLEAN.trim_end_matches([';', '\n']).into(),
        format!("{CLEAN}\u{1a}").into_bytes(),
        CLEAN.replace("CREATE TABLE", "create Table").replace("SELECT", "sEl").into_bytes(),
    ] {
        assert_eq!(output_of(variant, ""), expected);
    }
}

#[test]
fn another_encoding_needs_its_setting_and_is_never_garbled() {
    let western = encoding_rs::WINDOWS_1252.encode(CLEAN).0;
    assert_eq!(output_of(&western, "encoding = 'windows-1252'"), output_of(CLEAN, ""));

    let scratch = Scratch::with(&[("src/good.sql", "SELECT 1;")]);
    scratch.write("src/western.sql", &western);
    let json = scratch
        .run("convert src -o out --format json")
        .exits(1)
        .says("western.sql")
        .says("encoding setting")
        .json();
    assert_eq!(
        (&json["statements"]["ready"], &json["statements"]["unparsed"]),
        (&1.into(), &1.into())
    );
    assert!(!scratch.read("out/sql/western.sql").contains(char::REPLACEMENT_CHARACTER));
    assert!(scratch.read("out/sql/western.sql").contains("\\exit 12"));
}

#[test]
fn other_files_are_skipped_and_counted_and_ignored_ones_not_seen() {
    let scratch = Scratch::with(&[
        ("src/query.txt", "SEL 1;"),
        ("src/notes.txt", "Remember to select a date for the cut-over."),
        ("src/tool.py", "import os\n"),
        ("src/.gitignore", "build/\n"),
        ("src/build/junk.sql", "?!"),
    ]);
    scratch.write("src/logo", [0x89, b'P', b'N', b'G', 0, 0xff]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", scratch.path("src/build/../loop")).unwrap();
    let json = scratch.run("convert src -o out --format json").exits(0).json();
    assert_eq!(
        (&json["files"], &json["skipped_files"]),
        (&1.into(), &(3 + i32::from(cfg!(unix))).into())
    );
}

#[test]
fn a_file_past_the_size_limit_is_refused_and_the_rest_converts() {
    let scratch = Scratch::with(&[("src/good.sql", "SELECT 1;"), ("src/huge.sql", "SELECT 1;")]);
    std::fs::File::options()
        .write(true)
        .open(scratch.path("src/huge.sql"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    let json = scratch.run("convert src -o out --format json").exits(1).says("file-size").json();
    assert_eq!(json["statements"]["ready"], 1);
}

#[cfg(unix)]
#[test]
fn a_refused_shell_script_is_still_one_and_fails() {
    let scratch = Scratch::with(&[]);
    scratch.write("src/declared", b"#!/bin/ksh\n# caf\xe9\nbteq <<EOF\nDELETE FROM t;\nEOF\n");
    scratch.write("src/bare.txt", b"# caf\xe9\nbteq <<EOF\nDELETE FROM t;\nEOF\n");
    std::os::unix::fs::symlink("gone", scratch.path("src/unreadable.sh")).unwrap();
    let json = scratch.run("convert src -o out --validate --format json").exits(1).json();
    assert_eq!(json["statements"]["unparsed"], 3);
    assert_eq!(json["validation"]["statements"]["blocked"], 3);
    assert_eq!(json["validation"]["failures"], serde_json::json!([]));
    for name in ["declared", "bare.txt", "unreadable.sh"] {
        let ran = Command::new("sh").arg(scratch.path("out/sql").join(name)).output().unwrap();
        let said = "terashift: nothing was run, because this script was not converted.\n";
        assert_eq!((ran.status.code(), &*String::from_utf8_lossy(&ran.stderr)), (Some(12), said));
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_read_or_reported() {
    let scratch = Scratch::with(&[("elsewhere/q.sql", "SEL 1;"), ("src/empty.sql", "")]);
    for (link, to) in
        [("good.sql", "../elsewhere/q.sql"), ("broken.sql", "gone"), ("circle.sql", "circle.sql")]
    {
        std::os::unix::fs::symlink(to, scratch.path("src").join(link)).unwrap();
    }
    let ran = scratch.run("convert src -o out --format json").exits(1);
    let json = ran.says("broken.sql:1:1: error [unreadable-file]").says("circle.sql").json();
    assert_eq!((&json["statements"]["ready"], &json["files"]), (&1.into(), &4.into()));
}

#[cfg(unix)]
#[test]
fn a_pipe_that_is_named_is_read() {
    let scratch = Scratch::with(&[]);
    scratch.pipe("convert /dev/stdin -o out", "SEL 1;").exits(0);
    assert_eq!(scratch.read("out/sql/stdin"), "SELECT 1;\n");
}

#[test]
fn a_nul_is_named_as_the_cause() {
    Scratch::with(&[]).pipe("convert -", "SEL 1;\nSEL 'a\0';").exits(1).says("line 2").says("NUL");
}

#[test]
fn a_finding_shows_its_own_lines() {
    let script = format!("{}SEL 'é';\nSEL \u{1b} FROM;\nSEL 3;", "SEL 1;\n".repeat(998));
    let ran = Scratch::with(&[]).pipe("convert -", script).exits(1);
    ran.says("[stdin:1000:").says(" 999 │ SEL 'é';\n").says("1000 │ SEL   FROM;\n");
}
