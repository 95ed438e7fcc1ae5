//! TPC-H's tables, rows and queries. Tests and the benchmark include it with `#[path]`.

use std::sync::LazyLock;

use itertools::Itertools;
use terashift_engine::{Outcome, Session};
use tpchgen::distribution::Distributions;
use tpchgen::generators::{
    CustomerGenerator, LineItemGenerator, NationGenerator, OrderGenerator, PartGenerator,
    PartSuppGenerator, RegionGenerator, SupplierGenerator,
};
use tpchgen::text::TextPool;

pub type Row = Vec<Option<String>>;

/// Each table with well-chosen keys, in the order of `schema.sql`.
pub const TABLES: [(&str, &str); 8] = [
    ("region", "DISTSTYLE ALL"),
    ("nation", "DISTSTYLE ALL"),
    ("supplier", "DISTSTYLE ALL"),
    ("customer", "DISTKEY (c_custkey)"),
    ("part", "DISTKEY (p_partkey)"),
    ("partsupp", "DISTKEY (ps_partkey)"),
    ("orders", "DISTKEY (o_orderkey) SORTKEY (o_orderdate)"),
    ("lineitem", "DISTKEY (l_orderkey) SORTKEY (l_shipdate)"),
];

/// The values of the specification's validation run, and the most rows that each query returns.
const PARAMETERS: [(&str, Option<usize>); 22] = [
    ("90", None),
    ("15,BRASS,EUROPE", Some(100)),
    ("BUILDING,1995-03-15", Some(10)),
    ("1993-07-01", None),
    ("ASIA,1994-01-01", None),
    ("1994-01-01,0.06,24", None),
    ("FRANCE,GERMANY", None),
    ("BRAZIL,AMERICA,ECONOMY ANODIZED STEEL", None),
    ("green", None),
    ("1993-10-01", Some(20)),
    ("GERMANY,0.0001", None),
    ("MAIL,SHIP,1994-01-01", None),
    ("special,requests", None),
    ("1995-09-01", None),
    ("1996-01-01", None),
    ("Brand#45,MEDIUM POLISHED,49,14,23,45,19,3,36,9", None),
    ("Brand#23,MED BOX", None),
    ("300", Some(100)),
    ("Brand#12,Brand#23,Brand#34,1,10,20", None),
    ("forest,1994-01-01,CANADA", None),
    ("SAUDI ARABIA", Some(100)),
    ("13,31,23,29,30,18,17", None),
];

/// Each CREATE TABLE, without keys.
pub fn definitions() -> impl Iterator<Item = &'static str> {
    include_str!("schema.sql").split_terminator(";\n")
}

/// The statements of query 1 to 22. Only the 15th has more than its SELECT.
pub fn statements(number: usize) -> Vec<String> {
    let (values, limit) = PARAMETERS[number - 1];
    let template = tpchgen::q_and_a::queries::query(number as i32)
        .unwrap()
        .replace("day (3)", "day")
        .replace(":s", "");
    let values = values.split(',').collect_vec();
    let text = values
        .iter()
        .enumerate()
        .rfold(template, |text, (at, value)| text.replace(&format!(":{}", at + 1), value));
    let limit = limit.map(|rows| format!(" limit {rows}")).unwrap_or_default();
    text.split_terminator(';').map(|statement| format!("{}{limit}", statement.trim())).collect()
}

/// A table's rows, each with a `|` after every value.
pub fn lines(table: &str, scale: f64) -> Box<dyn Iterator<Item = String>> {
    // The published answers need the full pool of text, which takes seconds to make.
    static SMALL_POOL: LazyLock<TextPool> =
        LazyLock::new(|| TextPool::new(1 << 20, Distributions::static_default()));
    let text = if scale < 1.0 { &SMALL_POOL } else { TextPool::get_or_init_default() };
    let words = Distributions::static_default();
    macro_rules! lines {
        ($generator:ident $(, $scale:expr)?) => {
            lines!($generator::new_with_distributions_and_text_pool($($scale, 1, 1,)? words, text))
        };
        ($generator:expr) => {
            Box::new($generator.into_iter().map(|row| row.to_string()))
        };
    }
    match table {
        "region" => lines!(RegionGenerator),
        "nation" => lines!(NationGenerator),
        "supplier" => lines!(SupplierGenerator, scale),
        "customer" => lines!(CustomerGenerator, scale),
        "part" => lines!(PartGenerator, scale),
        "partsupp" => lines!(PartSuppGenerator::new_with_text_pool(scale, 1, 1, text)),
        "orders" => lines!(OrderGenerator, scale),
        "lineitem" => lines!(LineItemGenerator, scale),
        other => panic!("TPC-H has no table {other}"),
    }
}

/// Creates the tables with the keys of [`TABLES`].
pub fn create(session: &mut Session) {
    for (definition, (_, keys)) in definitions().zip(TABLES) {
        session.execute(&format!("{definition} {keys}")).unwrap();
    }
}

/// Fills, sorts and analyzes the tables, whatever their keys.
pub fn load(session: &mut Session, scale: f64) {
    let row = |line: String| line.split_terminator('|').map(|cell| Some(cell.to_owned())).collect();
    for (table, _) in TABLES {
        for lines in &lines(table, scale).chunks(1 << 16) {
            session.load_rows(table, &lines.map(row).collect::<Vec<Row>>()).unwrap();
        }
    }
    session.execute("VACUUM").unwrap();
    session.execute("ANALYZE").unwrap();
}

/// The outcome of a query's SELECT.
pub fn run(session: &mut Session, number: usize) -> Outcome {
    let execute = |sql: &String| {
        session.execute(sql).unwrap_or_else(|error| panic!("query {number}: {error}"))
    };
    statements(number)
        .iter()
        .map(execute)
        .collect_vec()
        .into_iter()
        .find(|outcome| outcome.result.is_some())
        .unwrap()
}

/// The first row in which two results differ. The published answers round to cents, and Redshift's AVG truncates.
pub fn difference(ours: &[Row], theirs: &[Row]) -> Option<String> {
    let same = |(ours, theirs): (&Option<String>, &Option<String>)| {
        let [ours, theirs] = [ours, theirs].map(|cell| cell.as_deref().unwrap_or("NULL").trim());
        match (ours.parse::<f64>(), theirs.parse::<f64>()) {
            (Ok(ours), Ok(theirs)) => (ours - theirs).abs() < 0.0101,
            _ => ours == theirs,
        }
    };
    let agree =
        |ours: &Row, theirs: &Row| ours.len() == theirs.len() && ours.iter().zip(theirs).all(same);
    let differing =
        ours.iter().zip_longest(theirs).find(|pair| !pair.both().is_some_and(|(a, b)| agree(a, b)));
    differing.map(|pair| format!("{pair:?}"))
}
