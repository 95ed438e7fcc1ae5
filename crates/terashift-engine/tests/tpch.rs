//! TPC-H at a small scale gives the rows that stock DataFusion gives. The benchmark checks the published answers.

#[path = "../../../tests/tpch/stock.rs"]
mod stock;
#[path = "../../../tests/tpch/mod.rs"]
mod tpch;

use terashift_engine::{Engine, Options};

/// About the least at which every query finds rows.
const SCALE: f64 = 0.01;

#[test]
fn all_22_queries_agree_with_stock_datafusion() {
    let mut session =
        Engine::new(Options { measure: true, block_rows: 256, ..Options::default() }).session();
    tpch::create(&mut session);
    tpch::load(&mut session, SCALE);
    let stock = stock::Stock::load(SCALE);
    for number in 1..=22 {
        let rows = tpch::run(&mut session, number).result.unwrap().rows;
        assert!(!rows.is_empty(), "query {number} finds nothing");
        assert_eq!(tpch::difference(&rows, &stock.run(number)), None, "query {number}");
    }
}
