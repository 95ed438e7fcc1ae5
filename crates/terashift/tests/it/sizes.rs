//! Large and deep input converts, and past a limit only that statement is refused.

use itertools::Itertools;

use crate::support::{Scratch, convert};

/// Of `sql`, after a table and before one more statement: how many are ready, and unparsed.
fn ready_and_unparsed(sql: &str) -> (usize, usize) {
    let script = format!("CREATE MULTISET TABLE t (a INTEGER);\n{sql};\nSELECT 1;");
    let counts = convert(&script).conversion.summary().statements;
    (counts.ready - 2, counts.unparsed)
}

fn each(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).join(separator)
}

#[test]
fn long_lists_convert() {
    let doubling = each(40, ", ", |n| format!("x{n} + x{n} AS x{}", n + 1));
    for sql in [
        format!("SELECT a FROM t WHERE {}", each(5_000, " OR ", |n| format!("a = {n}"))),
        format!("SELECT a FROM t WHERE a IN ({})", (0..100_000).join(", ")),
        format!("CREATE TABLE w ({})", each(1_600, ", ", |n| format!("c{n} INTEGER"))),
        each(500, " UNION ", |n| format!("SELECT a + {n} FROM t")),
        format!("SELECT a AS x0, {doubling} FROM t WHERE x40 > 0"),
    ] {
        assert_eq!(ready_and_unparsed(&sql), (1, 0), "{sql:.60}");
    }
}

#[test]
fn views_200_deep_convert_though_each_reads_the_last_twice() {
    let view = |n| format!("CREATE VIEW v{} AS SELECT x.a FROM v{n} x, v{n} y", n + 1);
    for first in ["SELECT a FROM t", "SELECT 1 AS a"] {
        let views = format!("CREATE VIEW v0 AS {first}; {}", each(200, ";\n", view));
        assert_eq!(ready_and_unparsed(&views), (201, 0));
    }
}

#[test]
fn stars_that_double_at_each_level_are_refused() {
    let level = |n| format!("c{} AS (SELECT * FROM c{n} x, c{n} y)", n + 1);
    let sql = format!("WITH c0 AS (SELECT 1 AS a), {} SELECT * FROM c40", each(40, ", ", level));
    assert!(convert(&sql).sql.contains("[too-many-columns]"));
}

#[test]
fn nesting_converts_at_60_and_is_refused_when_open_or_past_the_limit() {
    for (open, close) in [
        ("(", ")"),
        ("COALESCE(", ", 1)"),
        ("CAST(", " AS INTEGER)"),
        ("CASE WHEN a = 1 THEN ", " END"),
        ("(SELECT ", ")"),
    ] {
        let nested = |opened, closed| {
            let (opening, closing) = (open.repeat(opened), close.repeat(closed));
            ready_and_unparsed(&format!("SELECT {opening}1{closing} FROM t"))
        };
        assert_eq!(
            [nested(60, 60), nested(60, 0), nested(5_000, 5_000)],
            [(1, 0), (0, 1), (0, 1)],
            "{open}"
        );
    }
}

#[test]
fn the_longest_length_that_parses_has_a_cut_over_kit() {
    let scratch = Scratch::with(&[("src/t.sql", "CREATE TABLE dw.t (s VARCHAR(4294967295));")]);
    scratch.run("convert src -o out").exits(1);
    scratch.run("cutover out").exits(0);
    assert!(scratch.read("out/cutover/export/dw.t.tpt").contains("VARCHAR(8000)"));
}
