//! The command line's contract: exit codes, streams, JSON and settings.

use serde_json::json;

use crate::support::Scratch;

const TABLE: &str = "CREATE MULTISET TABLE t (id INTEGER, label VARCHAR(5));";

#[test]
fn standard_input_converts_to_a_script_that_runs_on_an_empty_database() {
    let scratch = Scratch::with(&[]);
    let teradata = "CREATE TABLE dw.t (id INTEGER NOT NULL) UNIQUE PRIMARY INDEX (id); INS dw.t (7); SEL id FROM dw.t;";
    let json = scratch.pipe("convert - --format json", teradata).exits(0).json();
    assert_eq!(
        json["statements"],
        json!({"total": 3, "ready": 3, "review": 0, "manual": 0, "unparsed": 0})
    );
    let ran = scratch.pipe("run - --format json", json["sql"].as_str().unwrap()).exits(0);
    assert_eq!(ran.json(), json!({"columns": ["id"], "rows": [["7"]]}));
}

#[test]
fn run_goes_on_after_an_error_and_exits_1() {
    let ran = Scratch::with(&[])
        .pipe("run - --format json", "SELECT * FROM absent; SELECT NULL::INT AS n, TRUE AS b;")
        .exits(1);
    let lines: Vec<serde_json::Value> =
        ran.stdout.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(
        (&lines[0]["error"]["kind"], &lines[0]["error"]["sqlstate"]),
        (&json!("rejected"), &json!("42P01"))
    );
    assert_eq!(lines[1], json!({"columns": ["n", "b"], "rows": [[null, "true"]]}));
}

#[test]
fn run_prints_tables_and_csv_and_keeps_a_scripts_exit_code() {
    let scratch = Scratch::with(&[("q.sql", "SELECT 'a,b' AS text, 10 AS n;\n\\exit 8\n")]);
    assert_eq!(scratch.run("run q.sql --format csv").exits(8).stdout, "text,n\n\"a,b\",10\n");
    assert!(scratch.run("run q.sql").stdout.contains("| a,b  | 10 |"));
}

#[test]
fn a_malformed_configuration_is_located_and_nothing_is_written() {
    for (config, line, key) in [
        ("mode = 'ansi'\n[cluster]\nnodes = 'many'\n", 3, "cluster.nodes"),
        ("\nexcludes = []\n", 2, "excludes"),
        ("encoding = 'klingon'\n", 1, "encoding"),
        ("\n\nmode = ansi\n", 3, "mode"),
        ("include = ['a[']\n", 1, "include"),
    ] {
        let scratch = Scratch::with(&[("src/t.sql", TABLE), ("src/terashift.toml", config)]);
        scratch
            .run("convert src -o out")
            .exits(2)
            .says(&format!("terashift.toml:{line}:"))
            .says(key);
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn every_setting_of_the_starter_configuration_is_valid() {
    let scratch = Scratch::with(&[("src/ddl/t.sql", TABLE)]);
    scratch.run("init src").exits(0);
    scratch.run("init src").exits(2);
    let starter = scratch.read("src/terashift.toml");
    let settings: Vec<_> =
        starter.lines().skip(1).map(|line| line.strip_prefix("# ").unwrap_or(line)).collect();
    scratch.write("src/terashift.toml", settings.join("\n"));
    assert_eq!(scratch.run("convert src -o out --format json").json()["files"], 1);
}

#[test]
fn settings_choose_files_databases_and_mode() {
    let config =
        "mode = 'ansi'\nexclude = ['old']\n[default_database]\n'.' = 'edw'\n'ddl/stage/' = 'stg'\n";
    let files = [
        ("src/terashift.toml", config),
        ("src/ddl/t.sql", TABLE),
        ("src/ddl/stage/t.sql", TABLE),
        ("src/ddl/old/t.sql", "?!"),
    ];
    let scratch = Scratch::with(&files);
    scratch.run("convert src -o out").exits(0);
    let deploy = scratch.read("out/deploy.sql");
    assert!(
        deploy.contains("CREATE TABLE edw.t") && deploy.contains("CREATE TABLE stg.t"),
        "{deploy}"
    );
    assert!(!deploy.contains("CASE_INSENSITIVE"));
}

#[test]
fn two_databases_cannot_share_a_schema() {
    let ddl = "CREATE TABLE dw_a.t (id INTEGER); CREATE TABLE dw_b.t (id INTEGER);";
    let scratch =
        Scratch::with(&[("src/t.sql", ddl), ("src/terashift.toml", "[schemas]\n'dw_*' = 'dw'\n")]);
    scratch.run("convert src -o out").exits(2).says("dw_a and dw_b collide");
}

#[test]
fn what_cannot_be_done_exits_2() {
    let scratch = Scratch::with(&[("a/t.sql", TABLE), ("b/t.sql", TABLE)]);
    scratch.run("convert absent -o out").exits(2).says("absent");
    scratch.run("convert a").exits(2).says("-o OUT");
    scratch.run("convert a/t.sql b/t.sql -o out").exits(2).says("both be written");
    scratch.run("validate a").exits(2).says("manifest.json");
    scratch.run("explain mising-object").exits(2).says("`missing-object`");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child =
        Scratch::with(&[]).command("explain --markdown").current_dir(".").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
