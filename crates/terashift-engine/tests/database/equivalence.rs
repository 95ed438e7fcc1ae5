//! Random queries give the same rows across the slices as they do in one stream, whatever the tables' keys.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use terashift_engine::{Engine, Options, Session};

use super::{fill, run, text};

/// Sizes far enough apart that every kind of movement is worth choosing.
const TABLES: [(&str, usize); 3] = [("tiny", 4), ("some", 60), ("many", 300)];
const COLUMNS: [&str; 2] = ["a", "b"];
const KEYS: [&str; 6] = [
    "DISTSTYLE EVEN",
    "DISTSTYLE ALL",
    "DISTKEY (a)",
    "DISTKEY (a) SORTKEY (a)",
    "DISTKEY (b) SORTKEY (s)",
    "DISTKEY (s)",
];

struct Generator(StdRng);

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.0).unwrap()
    }

    fn table(&mut self) -> String {
        let (table, _) = self.pick(&TABLES);
        match self.0.random_range(0..8) {
            0 => format!("(SELECT a, MAX(b) AS b, MIN(LOWER(s)) AS s FROM \"{table}\" GROUP BY a)"),
            1 => format!("(SELECT * FROM \"{table}\" UNION ALL SELECT * FROM {})", self.table()),
            2 => format!("(SELECT * FROM \"{table}\" WHERE a BETWEEN 3 AND 9 OR b IS NULL)"),
            3 => format!(
                "(SELECT l.b AS a, r.a AS b, l.s FROM \"{table}\" l JOIN tiny r ON l.a = r.a)"
            ),
            _ => format!("\"{table}\""),
        }
    }

    fn equality(&mut self, left: &str, right: &str) -> String {
        let numbers = format!("{left}.{} = {right}.{}", self.pick(&COLUMNS), self.pick(&COLUMNS));
        match self.0.random_range(0..6) {
            0 => format!("{left}.s = {right}.s"),
            1 => format!("{numbers} AND {left}.b <= {right}.a"),
            _ => numbers,
        }
    }

    fn query(&mut self) -> String {
        let mut from = format!("{} x", self.table());
        for (alias, earlier) in [("y", "x"), ("z", self.pick(&["x", "y"]))] {
            let kind = self.pick(&["", "", "", "LEFT", "RIGHT", "FULL"]);
            from += &format!(
                " {kind} JOIN {} {alias} ON {}",
                self.table(),
                self.equality(earlier, alias)
            );
        }
        let (tested, inner) = (self.pick(&["x", "y", "z"]), self.table());
        let filter = match self.0.random_range(0..5) {
            0 => format!("{tested}.a IN (SELECT b FROM {inner} i)"),
            1 => format!(
                "{} EXISTS (SELECT 1 FROM {inner} i WHERE {})",
                self.pick(&["", "NOT"]),
                self.equality("i", tested)
            ),
            2 => format!("{tested}.b < (SELECT AVG(b) FROM {inner} i WHERE i.a = {tested}.a)"),
            _ => "TRUE".to_owned(),
        };
        let key = format!("{}.{}", self.pick(&["x", "y", "z"]), self.pick(&COLUMNS));
        let rank = "SUM(COUNT(*)) OVER (ORDER BY k ROWS UNBOUNDED PRECEDING)";
        format!(
            "SELECT {key} AS k, COUNT(y.s), SUM(x.a), COUNT(DISTINCT z.b), {rank} FROM {from} WHERE {filter} GROUP BY 1 ORDER BY 1"
        )
    }
}

/// Keys repeat and are sometimes NULL, and strings differ in case and trailing blanks.
fn database(keys: [&str; 3], measure: bool) -> Session {
    let mut session =
        Engine::new(Options { measure, block_rows: 8, ..Options::default() }).session();
    for ((table, rows), keys) in TABLES.into_iter().zip(keys) {
        run(
            &mut session,
            &format!(
                "CREATE TABLE \"{table}\" (a SMALLINT, b BIGINT, s VARCHAR(8) COLLATE CI) {keys}"
            ),
        );
        fill(&mut session, &format!("\"{table}\""), rows, |row| {
            [
                (row * 7 % 101).to_string(),
                (row * 3 % 89).to_string(),
                format!("{}{}{}", ["k", "K"][row % 2], row % 67, [" ", "", ""][row % 3]),
            ]
        });
        run(
            &mut session,
            &format!(
                "UPDATE \"{table}\" SET b = NULL WHERE a % 10 = 1; UPDATE \"{table}\" SET a = NULL WHERE b = 6"
            ),
        );
    }
    session
}

#[test]
fn placement_never_changes_a_result() {
    let mut one_stream = database([""; 3], false);
    let seeds = std::env::var("SEEDS").map_or(6, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut generator = Generator(StdRng::seed_from_u64(seed));
        let keys = [(); 3].map(|()| generator.pick(&KEYS));
        let mut sliced = database(keys, true);
        for query in (0..8).map(|_| generator.query()) {
            assert_eq!(
                text(&mut sliced, &query),
                text(&mut one_stream, &query),
                "{keys:?}: {query}"
            );
        }
    }
}

#[test]
fn an_aggregate_skips_the_groups_that_no_row_asks_for() {
    let query = "SELECT a, (SELECT SUM(b) FROM many WHERE many.a = tiny.a) FROM tiny ORDER BY 1";
    let mut sliced = database(["DISTSTYLE EVEN"; 3], true);
    let plan = text(&mut sliced, &format!("EXPLAIN {query}"));
    assert!(
        plan.contains("IN Join") && plan.find("HashAggregate") < plan.find("IN Join"),
        "{plan}"
    );
    assert_eq!(text(&mut sliced, query), text(&mut database([""; 3], false), query));
}
