//! Files as people really save them give the same result as clean ones, or a message that says why not.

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
fn marks_and_line_ends_make_no_difference() {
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
    assert_eq!((&json["files"], &json["skipped_files"]), (&1.into(), &3.into()));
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
