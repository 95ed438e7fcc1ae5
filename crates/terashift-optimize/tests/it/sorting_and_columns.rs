use serde_json::json;

use crate::support::*;

const BY_SHIP_DATE: &str =
    "SEL total FROM orders WHERE ship_dt BETWEEN DATE '2024-01-01' AND DATE '2024-01-31';";
const PARTITIONED: &str = "CREATE TABLE sales (id BIGINT, sold DATE, paid DATE, flag CHAR(1)) PRIMARY INDEX (id)
    PARTITION BY RANGE_N(sold BETWEEN DATE '2020-01-01' AND DATE '2029-12-31' EACH INTERVAL '1' MONTH);";

#[test]
fn the_commonest_range_filter_leads_and_the_rest_follow_by_cardinality() {
    let shop = Warehouse::shop()
        .logged(100, BY_SHIP_DATE)
        .logged(1, "SEL total FROM orders WHERE order_dt > DATE - 7;");
    assert_eq!(shop.optimize().sort("orders"), ["ship_dt"]);
    let shop = shop
        .logged(60, "SEL total FROM orders WHERE customer_id = 1;")
        .logged(40, "SEL total FROM orders WHERE store_id IN (1, 2);");
    let shop = shop.column("orders", json!({"name": "store_id", "distinct": 4000}));
    assert_eq!(shop.optimize().sort("orders"), ["ship_dt", "store_id", "customer_id"]);
}

#[test]
fn a_filter_on_a_view_reaches_its_table() {
    let shop = Warehouse::shop()
        .with("REPLACE VIEW v (d, t) AS SEL order_dt, SUM(total) FROM orders GROUP BY 1;");
    assert_eq!(
        shop.logged(5, "SEL t FROM v WHERE d >= DATE - 30;").optimize().sort("orders"),
        ["order_dt"]
    );
}

#[test]
fn the_partitioning_yields_only_to_a_clearly_commoner_filter_that_is_no_flag() {
    let sort = |count, filter: &str| {
        let sales =
            Warehouse::of(PARTITIONED).logged(10, "SEL id FROM sales WHERE sold > DATE - 30;");
        sales.logged(count, &format!("SEL id FROM sales WHERE {filter};")).optimize().sort("sales")
    };
    assert_eq!(sort(11, "paid > DATE - 30"), ["sold", "paid"]);
    assert_eq!(sort(500, "paid > DATE - 30"), ["paid", "sold"]);
    assert_eq!(sort(500, "flag = 'Y'"), ["sold", "flag"]);
}

#[test]
fn a_code_stands_before_the_date_only_where_that_is_nearly_free_and_saves_much() {
    let sales = |rows, channel| {
        Warehouse::of(&PARTITIONED.replace("flag CHAR(1)", "channel CHAR(4)"))
            .sized("sales", rows * MILLION)
            .column("sales", channel)
            .logged(100, "SEL id FROM sales WHERE sold > DATE - 300;")
    };
    let by_channel = "SEL id FROM sales WHERE channel = 'WEB';";
    let six = json!({"name": "channel", "distinct": 6});
    let large = sales(5000, six.clone());
    let outcome = large.clone().logged(10, by_channel).optimize();
    assert_eq!(outcome.sort("sales"), ["channel", "sold"]);
    assert_has(&outcome.reasons("sales"), "behind the few values of channel, whose filters skip 3");

    let corrected =
        large.clone().logged(20, by_channel).logged(8, "DELETE FROM sales WHERE id = 1;");
    let corrected = corrected.column("sales", json!({"name": "id", "distinct": 5000 * MILLION}));
    assert_eq!(corrected.optimize().sort("sales")[0], "channel");

    let skewed = json!({"name": "channel", "distinct": 6, "top_frequency": 4900 * MILLION});
    let load = "INSERT INTO sales SEL * FROM sales WHERE sold > DATE - 300;";
    let near_misses = [
        large.clone().logged(1, by_channel),
        large.clone().logged(10, &by_channel.replace(';', " AND sold > DATE - 300;")),
        large.logged(10, by_channel).logged(30, load),
        sales(100, six).logged(10, by_channel),
        sales(5000, skewed).logged(300, by_channel),
        sales(5000, json!({"name": "channel"})).logged(10, by_channel),
    ];
    for (number, warehouse) in near_misses.iter().enumerate() {
        assert_eq!(warehouse.optimize().sort("sales")[0], "sold", "{number}");
    }
}

#[test]
fn a_filter_on_the_date_of_a_timestamp_sorts_by_it_with_a_warning() {
    let events = Warehouse::of("CREATE TABLE events (id BIGINT, seen TIMESTAMP(0));");
    let query = "SEL id FROM events WHERE CAST(seen AS DATE) = DATE '2024-01-01';";
    let outcome = events.sized("events", 900 * MILLION).logged(5, query).optimize();
    assert_eq!(outcome.sort("events"), ["seen"]);
    assert_has(&outcome.reasons("events"), "casts it to a date may skip nothing");
}

#[test]
fn merge_joins_are_promised_only_if_both_sides_are_sorted_on_the_key() {
    let merges = |shop: &Warehouse| shop.optimize().reasons("lines").contains("merge joins");
    let shop = Warehouse::shop().logged(9, ORDERS_TO_LINES);
    assert!(merges(&shop) && !merges(&shop.logged(9, BY_SHIP_DATE)));
}

#[test]
fn encodings_follow_types_and_cardinality() {
    let shop = Warehouse::shop().column("orders", json!({"name": "status", "distinct": 4}));
    let ddl = shop.logged(1, BY_SHIP_DATE).optimize().ddl("orders");
    for column in [
        "ship_dt DATE ENCODE raw",
        "order_dt DATE ENCODE az64",
        "VARCHAR(3) ENCODE bytedict",
        "VARCHAR(6000) ENCODE zstd",
    ] {
        assert_has(&ddl, column);
    }
}

#[test]
fn a_compressed_zero_is_no_evidence_of_few_values() {
    let table = "CREATE TABLE t (id INTEGER, amount DECIMAL(9,2) COMPRESS (0), kind CHAR(1) COMPRESS ('A', 'B'));";
    let ddl = Warehouse::of(table).optimize().ddl("t");
    assert_has(&ddl, "DECIMAL(9,2) ENCODE az64");
    assert_has(&ddl, "VARCHAR(3) ENCODE bytedict");
}

#[test]
fn text_narrows_only_when_asked_and_as_far_as_is_proven() {
    let width = |narrows, statistics| {
        let mut shop = Warehouse::shop().column("orders", statistics);
        shop.settings.narrow_varchars = narrows;
        let ddl = shop.optimize().ddl("orders");
        ddl.split("note VARCHAR(")
            .nth(1)
            .unwrap()
            .split(')')
            .next()
            .unwrap()
            .parse::<u32>()
            .unwrap()
    };
    let short_ascii = json!({"name": "note", "max_bytes": 40, "ascii_only": true});
    assert_eq!(width(false, short_ascii.clone()), 6000);
    assert_eq!(width(true, short_ascii), 56);
    assert_eq!(width(true, json!({"name": "note", "max_bytes": 40})), 168);
    assert_eq!(width(true, json!({"name": "note", "ascii_only": true})), 2000);
    assert_eq!(width(true, json!({"name": "note", "distinct": 5})), 6000);
}
