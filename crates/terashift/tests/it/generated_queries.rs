//! Generates well-typed Teradata queries from a seed, converts them and runs them on the engine.
//!
//! `QUERIES=5000 SEED=7` tries more of them, or others.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use terashift_engine::{Engine, Options, ScriptEvent, Session};

use crate::support::convert;

const TABLES: &str = "
    CREATE MULTISET TABLE t (
        id INTEGER NOT NULL, tiny BYTEINT, small SMALLINT, big BIGINT, price DECIMAL(9,2),
        rate DECIMAL(18,6), weight FLOAT, code CHAR(4), label VARCHAR(12),
        exact VARCHAR(8) CHARACTER SET UNICODE CASESPECIFIC, due DATE FORMAT 'YYYY-MM-DD',
        seen TIMESTAMP(0), term PERIOD(DATE)
    ) PRIMARY INDEX (id);
    CREATE MULTISET TABLE u (k INTEGER, amount DECIMAL(7,3), tag VARCHAR(6), since DATE) PRIMARY INDEX (k);";

const ROWS: &str = "
    INSERT INTO t VALUES (1, 3, 40, 500, 12.35, 0.125, 1.5, 'ab', 'Red mug', 'Ab', DATE '2024-01-31',
        TIMESTAMP '2024-03-01 10:15:30', PERIOD(DATE '2024-01-10', DATE '2024-02-03'));
    INSERT INTO t VALUES (2, -4, 7, -9, -0.50, 2.5, -0.25, 'AB  ', 'a,b', 'ab', DATE '2023-12-25',
        TIMESTAMP '2023-12-31 23:59:59', PERIOD(DATE '2024-02-03', DATE '2024-02-09'));
    INSERT INTO t (id) VALUES (3);
    INSERT INTO u VALUES (1, 2.125, 'ab', DATE '2024-02-29');
    INSERT INTO u VALUES (1, NULL, 'RED', NULL);
    INSERT INTO u VALUES (NULL, 7, NULL, DATE '2024-01-15');";

/// For each kind of phrase: its plain forms, and those that hold other phrases, as `{kind}`.
#[rustfmt::skip]
const GRAMMAR: &[(&str, &[&str], &[&str])] = &[
    ("int", &["t.id", "t.tiny", "t.small", "t.big", "2", "17"], &[
        "({int} + {int})", "({int} - {int})", "({int} * 3)", "({int} / 2)", "({int} MOD 5)", "(-{int})",
        "ABS({int})", "ZEROIFNULL({int})", "NULLIFZERO({int})", "COALESCE({int}, {int})",
        "CASE WHEN {test} THEN {int} ELSE {int} END", "CAST({decimal} AS INTEGER)",
        "CAST({float} AS BIGINT)", "CHARACTER_LENGTH({text})", "INDEX({text}, {text})",
        "POSITION('b' IN {text})", "INSTR({text}, 'a')", "({date} - {date})", "EXTRACT(MONTH FROM {date})",
        "EXTRACT(HOUR FROM {stamp})", "CAST({date} AS INTEGER)", "td_day_of_week({date})",
        "GREATEST({int}, {int})", "CASE_N({test}, {test}, NO CASE, UNKNOWN)",
        "RANGE_N({int} BETWEEN 0 AND 99 EACH 10, NO RANGE)", "CAST(({date} - {date}) MONTH(4) AS INTEGER)",
    ]),
    ("decimal", &["t.price", "t.rate", "2.50", "0.125"], &[
        "({decimal} + {int})", "({decimal} - {decimal})", "({decimal} * 1.5)", "({decimal} / 3)",
        "({int} / 1.25)", "({decimal} / NULLIFZERO({decimal}))", "CAST({number} AS DECIMAL(18,1))",
        "ROUND({decimal}, 1)", "TRUNC({decimal}, 1)", "ABS({decimal})", "COALESCE({decimal}, {int})",
        "CASE {text} WHEN 'ab' THEN {decimal} END", "LEAST({decimal}, {int})",
    ]),
    ("float", &["t.weight", "1.5E0"], &[
        "({float} * {number})", "({int} ** 2)", "SQRT(ABS({number}))", "CAST({number} AS FLOAT)",
        "('7' + {int})", "LN(ABS({float}) + 1)",
    ]),
    ("text", &["t.code", "t.label", "t.exact", "'ab'", "'Red '"], &[
        "({text} || {text})", "({text} || {int})", "TRIM({text})", "TRIM({decimal})",
        "TRIM(LEADING 'a' FROM {text})", "UPPER({text})", "LOWER({text})", "SUBSTR({text}, 2, 3)",
        "SUBSTRING({text} FROM 0)", "OREPLACE({text}, 'a', {text})", "OTRANSLATE({text}, 'ab', 'x')",
        "STRTOK({text}, ', ', 2)", "LPAD({text}, 6, '*')", "REGEXP_SUBSTR({text}, '[a-z]+')",
        "REGEXP_REPLACE({text}, 'b+', '-')", "CAST({text} AS CHAR(3))", "CAST({number} AS VARCHAR(30))",
        "({text} (CASESPECIFIC))", "({text} (NOT CASESPECIFIC))", "COALESCE({text}, {text})",
        "NULLIF({text}, {text})", "CASE WHEN {test} THEN {text} ELSE {text} END",
        "CAST(CAST({date} AS FORMAT 'DD/MM/YYYY') AS CHAR(10))", "({decimal} (FORMAT '-(12)9.99') (CHAR(16)))",
        "TO_CHAR({date}, 'YYYY-MM')",
    ]),
    ("date", &["t.due", "DATE '2024-02-01'"], &[
        "({date} + {int} MOD 100)", "({date} - INTERVAL '3' DAY)", "ADD_MONTHS({date}, 1)", "LAST_DAY({date})",
        "TRUNC({date}, 'MM')", "CAST({stamp} AS DATE)", "COALESCE({date}, {date})", "BEGIN({period})",
        "LAST({period})", "CASE WHEN {test} THEN {date} END",
    ]),
    ("stamp", &["t.seen", "TIMESTAMP '2024-01-01 00:00:01'"], &[
        "({stamp} + INTERVAL '90' MINUTE)", "CAST({date} AS TIMESTAMP(0))", "ADD_MONTHS({stamp}, -2)",
    ]),
    ("period", &["t.term", "PERIOD(DATE '2024-01-20', DATE '2024-02-05')"], &[
        "PERIOD(t.due, t.due + 9)", "({period} P_INTERSECT {period})", "({period} LDIFF t.term)",
        "CASE WHEN {test} THEN {period} ELSE {period} END",
    ]),
    ("test", &["t.id > 1", "t.label IS NULL", "t.code = 'ab'"], &[
        "{number} < {number}", "{text} = {text}", "{text} >= {text}", "{date} <= {date}", "{stamp} > {stamp}",
        "{date} > 1240101", "{int} IN (1, 2, {int})", "{text} NOT IN ('AB', 'x')", "{text} LIKE 'a%'",
        "{text} LIKE ANY ('%b', 'R_d%')", "{int} BETWEEN {int} AND {int}", "{int} > ALL (1, {int})",
        "{value} IS NOT NULL", "NOT ({test})", "({test} AND {test})", "({test} OR {test})",
        "{period} OVERLAPS {period}", "{period} CONTAINS {date}", "{period} < {period}",
        "({date}, {date}) OVERLAPS ({date}, {date})",
    ]),
    ("number", &["{int}", "{decimal}", "{float}"], &[]),
    ("value", &["{int}", "{decimal}", "{float}", "{text}", "{text}", "{date}", "{stamp}"], &[]),
    ("key", &["t.tiny", "t.code", "t.exact", "t.due", "t.price", "TRIM(t.label)", "t.term"], &[]),
    ("total", &[
        "COUNT(*)", "COUNT(DISTINCT {value})", "SUM({number})", "AVG({number})", "MIN({value})", "MAX({text})",
        "MEDIAN({number})", "STDDEV_POP({number})", "PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY t.price)",
    ], &[]),
    ("window", &[
        "ROW_NUMBER() OVER (PARTITION BY {key} ORDER BY {value} DESC)", "RANK() OVER (ORDER BY {key})",
        "SUM({number}) OVER (ORDER BY {key})", "AVG({number}) OVER (ORDER BY {value} ROWS 1 PRECEDING)",
        "COUNT({value}) OVER (ORDER BY {key} RESET WHEN {test} ROWS UNBOUNDED PRECEDING)",
        "LAG({int}, 1, {int}) OVER (ORDER BY {key})", "LAST_VALUE({number}) OVER (ORDER BY {key})",
        "CSUM({number}, t.id)", "MAVG({number}, 2, t.due DESC)", "MDIFF({int}, 1, t.id)", "RANK(t.price)",
        "QUANTILE(4, t.small)",
    ], &[]),
    ("subquery", &[
        "{int} IN (SELECT k FROM u)", "{text} NOT IN (SELECT tag FROM u WHERE u.k = t.id)",
        "({int}, {text}) IN (SELECT k, tag FROM u)", "{decimal} > ALL (SELECT amount FROM u)",
        "{text} LIKE ANY (SELECT tag || '%' FROM u)", "{date} < (SELECT MAX(since) FROM u WHERE tag = {text})",
        "EXISTS (SELECT * FROM u WHERE k = {int} AND {test})",
        "NOT EXISTS (SELECT 1 FROM u WHERE k NOT IN (SELECT v.k FROM u v WHERE v.tag = t.code))",
        "{decimal} IN (SELECT SUM(amount) FROM u WHERE k = t.id GROUP BY tag)",
    ], &[]),
    ("query", &[
        "SELECT {value}, {value}, {value} FROM t WHERE {test} ORDER BY 1",
        "SELECT DISTINCT {value}, {key} FROM t ORDER BY 1 DESC",
        "SELECT b * 2 AS a, {number} AS b, {text} AS c FROM t WHERE a > 0 OR c = 'AB' ORDER BY b + 1, c",
        "SELECT {key}, {total}, {total} FROM t WHERE {test} GROUP BY 1 HAVING COUNT(*) > 0 ORDER BY 1",
        "SELECT {text} AS g, {total} AS n, RANK() OVER (ORDER BY n) FROM t GROUP BY g ORDER BY g",
        "SELECT t.code, t.due, {total} FROM t WHERE {test} GROUP BY t.code, t.due",
        "SELECT t.code, SUM({number}) FROM t GROUP BY ROLLUP (t.code) ORDER BY 1",
        "SELECT t.id, {window}, {value} FROM t WHERE {test}",
        "SELECT {value}, {window} AS w FROM t QUALIFY w > 0 OR {test}",
        "SELECT DISTINCT {key} FROM t QUALIFY {window} <= (SELECT MAX(k) FROM u)",
        "SELECT {value} FROM t WHERE {subquery} AND {test}",
        "SELECT CASE WHEN {subquery} THEN {text} END FROM t WHERE NOT ({subquery})",
        "SELECT {value}, u.tag FROM t JOIN u ON u.tag = {text} OR u.k = {int}",
        "SELECT t.id, COALESCE(u.tag, {text}) FROM t LEFT JOIN u ON u.k = t.id AND {test}
            AND u.amount = (SELECT MAX(v.amount) FROM u v WHERE v.k = t.id)",
        "SELECT {value}, u.amount FROM t WHERE u.k = t.id",
        "SELECT TOP 2 WITH TIES {value}, {key} FROM t ORDER BY 2 DESC",
        "SELECT TOP 40 PERCENT {value} AS v FROM t ORDER BY v",
        "SELECT {value}, SAMPLEID FROM t WHERE {test} SAMPLE 1, 1",
        "SELECT {text}, {decimal} FROM t UNION SELECT {text}, {number} FROM t WHERE {test} ORDER BY 1",
        "SELECT tag, since FROM u EXCEPT ALL SELECT {text}, {date} FROM t",
        "SELECT {text} FROM t INTERSECT SELECT {text} FROM t UNION ALL SELECT tag FROM u",
        "SELECT MAX(a), MIN(b) FROM (SELECT {text}, {number} FROM t WHERE {test}) d (a, b) WHERE a <> 'x' GROUP BY a",
        "WITH c (a, p) AS (SELECT {text}, {period} FROM t) SELECT a, END(p) FROM c JOIN u ON a = tag",
        "WITH RECURSIVE r (n, s, x) AS (SELECT t.id, {text}, {decimal} FROM t
            UNION ALL SELECT n + 1, s || 'x', x / 2 FROM r WHERE n < 3) SELECT * FROM r",
        "SELECT NORMALIZE {text}, {period} FROM t",
        "SELECT {value}, BEGIN(slice) FROM t EXPAND ON {period} AS slice BY ANCHOR MONDAY",
        "SELECT * FROM (SELECT t.id, {text} AS g, {number} AS x FROM t) s PIVOT (AVG(x) FOR g IN ('ab' AS a, 'x' AS b)) p",
        "SELECT * FROM (SELECT t.id, {text} AS a, {text} AS b FROM t) s UNPIVOT (x FOR g IN (a, b)) p WHERE x > g",
    ], &[]),
];

/// How deeply operators nest.
const DEPTH: u32 = 3;

fn generate(kind: &str, depth: u32, random: &mut StdRng) -> String {
    let (_, plain, compound) = GRAMMAR.iter().find(|(name, ..)| *name == kind).unwrap();
    let nests = depth > 0 && !compound.is_empty() && random.random_bool(0.6);
    let mut pieces = (if nests { compound } else { plain }).choose(random).unwrap().split('{');
    let mut phrase = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (inner, rest) = piece.split_once('}').unwrap();
        phrase += &generate(inner, depth - u32::from(nests), random);
        phrase += rest;
    }
    phrase
}

enum Fault {
    /// It was not converted, or the engine would not plan the conversion.
    Refused(String),
    /// It failed on these rows, as an overflow may on Teradata too.
    Failed(String),
}

fn attempt(query: &str, session: &mut Session) -> Result<(), Fault> {
    let converted = convert(&format!("{TABLES}\n{query};")).sql;
    if let Some(finding) = converted.lines().find(|line| {
        ["-- terashift manual", "-- terashift error"].iter().any(|lead| line.starts_with(lead))
    }) {
        return Err(Fault::Refused(finding.to_owned()));
    }
    // The tables exist already; the support routines before the query may not.
    let mut last = String::new();
    session.run_script(&converted, |event| {
        if let ScriptEvent::Statement { sql, result, .. } = event {
            last = result.err().map(|_| sql.to_owned()).unwrap_or_default();
        }
    });
    if last.is_empty() {
        return Ok(());
    }
    session.check(&last).map_err(|error| Fault::Refused(format!("{error}\n{last}")))?;
    session.execute(&last).map(drop).map_err(|error| Fault::Failed(format!("{error}\n{last}")))
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn every_generated_query_is_planned_and_nearly_every_one_runs() {
    let mut session = Engine::new(Options::default()).session();
    session.run_script(&convert(&format!("{TABLES}{ROWS}")).sql, |event| {
        if let ScriptEvent::Statement { sql, result: Err(error), .. } = event {
            panic!("{error}\n{sql}");
        }
    });
    let count = setting("QUERIES", 200);
    let mut random = StdRng::seed_from_u64(setting("SEED", 1));
    let (mut refused, mut failed) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let query = generate("query", DEPTH, &mut random);
        match attempt(&query, &mut session) {
            Ok(()) => {}
            Err(Fault::Refused(why)) => refused.push(format!("REFUSED {query}\n=> {why}\n")),
            Err(Fault::Failed(why)) => failed.push(format!("FAILED {query}\n=> {why}\n")),
        }
    }
    println!(
        "{count} queries: {} refused, {} failed\n{}",
        refused.len(),
        failed.len(),
        failed.join("\n")
    );
    assert!(refused.is_empty(), "{}", refused.join("\n"));
    assert!(failed.len() as u64 * 20 <= count, "more than 5% failed");
}
