use serde_json::json;

use crate::support::*;

#[test]
fn without_evidence_the_mechanical_choice_stands_unexplained() {
    let outcome = Warehouse::bare_shop().optimize();
    assert_eq!([outcome.dist("orders"), outcome.dist("stores")], ["row_id", "store_id"]);
    assert_eq!(outcome.reasons("orders"), "");
}

#[test]
fn both_sides_of_the_heaviest_join_leave_their_primary_indexes() {
    let mostly_lines =
        Warehouse::shop().logged(100, ORDERS_TO_LINES).logged(1, ORDERS_TO_CUSTOMERS).optimize();
    assert_eq!([mostly_lines.dist("orders"), mostly_lines.dist("lines")], ["order_id", "order_id"]);
    assert_eq!(
        mostly_lines.reasons("lines"),
        "Distributed on order_id: it joins dw.orders without moving rows. Sorted by order_id: with no filter to serve, the key of its joins allows merge joins."
    );
    let runner_up = mostly_lines.table("orders").runner_up.as_ref().unwrap();
    assert!(
        runner_up.distribution == "DISTKEY(customer_id)" && runner_up.extra_bytes > 0,
        "{runner_up:?}"
    );

    let mostly_customers =
        Warehouse::shop().logged(1, ORDERS_TO_LINES).logged(100, ORDERS_TO_CUSTOMERS).optimize();
    assert_eq!(
        [mostly_customers.dist("orders"), mostly_customers.dist("customers")],
        ["customer_id", "customer_id"]
    );
}

#[test]
fn a_filter_makes_a_common_join_a_light_one() {
    let one_order = "SEL total, amount FROM orders o JOIN lines l ON l.order_id = o.order_id WHERE o.order_id = 7;";
    let shop =
        Warehouse::shop().column("orders", json!({"name": "order_id", "distinct": 500 * MILLION}));
    let shop = shop.column("lines", json!({"name": "order_id", "distinct": 500 * MILLION}));
    assert_eq!(
        shop.logged(1000, one_order).logged(1, ORDERS_TO_CUSTOMERS).optimize().dist("orders"),
        "customer_id"
    );
}

#[test]
fn a_small_dimension_is_replicated_only_if_its_size_is_known() {
    let outcome = Warehouse::shop().logged(10, ORDERS_TO_STORES).optimize();
    assert_eq!([outcome.dist("stores"), outcome.dist("orders")], ["ALL", "row_id"]);
    assert_eq!(outcome.tuning().bytes_moved.optimized, 0);
    assert_ne!(
        Warehouse::bare_shop().logged(10, ORDERS_TO_STORES).optimize().dist("stores"),
        "ALL"
    );
}

#[test]
fn a_key_that_already_collocates_a_small_table_is_preferred() {
    let sales = "CREATE TABLE sales (store_id INTEGER, amount INTEGER) PRIMARY INDEX (store_id);";
    let shop = Warehouse::shop().with(sales).sized("sales", 900 * MILLION);
    let outcome = shop
        .logged(10, "SEL city, amount FROM sales JOIN stores s ON s.store_id = sales.store_id;")
        .optimize();
    assert_eq!([outcome.dist("sales"), outcome.dist("stores")], ["store_id", "store_id"]);
}

#[test]
fn a_table_that_is_written_all_day_is_not_replicated() {
    let shop = Warehouse::shop().logged(10, ORDERS_TO_STORES);
    let outcome =
        shop.clone().logged(5000, "UPDATE stores SET city = 'x' WHERE store_id = 1;").optimize();
    assert_ne!(outcome.dist("stores"), "ALL");
    assert_eq!(
        outcome.table("stores").ruled_out,
        ["ALL: it is written more often than it is joined"]
    );
    let nightly = shop
        .with("DELETE FROM stores; INSERT INTO stores SEL store_id, order_dt, note FROM orders;");
    assert_eq!(nightly.optimize().dist("stores"), "ALL");
}

#[test]
fn a_larger_dimension_is_replicated_within_the_budget_and_never_past_the_limit() {
    let shop = |rows| {
        Warehouse::shop()
            .sized("customers", rows)
            .logged(500, ORDERS_TO_LINES)
            .logged(100, ORDERS_TO_CUSTOMERS)
    };
    assert_eq!(shop(10 * MILLION).optimize().dist("customers"), "ALL");
    assert_ne!(shop(20 * MILLION).optimize().dist("customers"), "ALL");
    let mut thrifty = shop(10 * MILLION);
    thrifty.settings.replica_budget_percent = 1;
    assert_eq!(
        thrifty.optimize().table("customers").ruled_out,
        ["ALL: its copies would pass the storage budget"]
    );
}

#[test]
fn the_preserved_side_of_an_outer_join_gains_nothing_from_copies() {
    let outer = "SEL city, total FROM stores s LEFT JOIN orders o ON o.store_id = s.store_id;";
    let outcome = Warehouse::shop().logged(10, outer).optimize();
    assert_eq!([outcome.dist("stores"), outcome.dist("orders")], ["store_id", "store_id"]);
}

#[test]
fn a_skewed_column_is_no_key_however_often_it_is_joined() {
    let skews = [
        (json!({"name": "customer_id", "nulls": 150 * MILLION}), "30% of its rows are NULL"),
        (
            json!({"name": "customer_id", "top_frequency": 50 * MILLION}),
            "10% of its rows share one value",
        ),
        (json!({"name": "customer_id", "distinct": 12}), "it has only 12 values for 16 slices"),
    ];
    for (statistics, why) in skews {
        let outcome = Warehouse::shop()
            .column("orders", statistics)
            .logged(1000, ORDERS_TO_CUSTOMERS)
            .optimize();
        assert_eq!(outcome.dist("orders"), "row_id");
        assert_eq!(outcome.table("orders").ruled_out, [format!("customer_id is skewed: {why}")]);
    }
}

#[test]
fn a_dated_or_skewed_primary_index_goes_even_without_a_join() {
    let daily = Warehouse::of("CREATE TABLE daily (as_of DATE, n INTEGER) PRIMARY INDEX (as_of);");
    assert_eq!(daily.optimize().dist("daily"), "AUTO");
    assert_eq!(daily.sized("daily", 50 * MILLION).optimize().dist("daily"), "EVEN");
    let outcome =
        Warehouse::shop().column("orders", json!({"name": "ROW_ID", "distinct": 3})).optimize();
    assert_eq!(
        outcome.reasons("orders"),
        "Spread evenly: the primary index row_id is skewed: it has only 3 values for 16 slices."
    );
}

#[test]
fn a_calendars_surrogate_key_counts_as_a_date() {
    let sql = "CREATE TABLE days (k INTEGER NOT NULL, d DATE NOT NULL) UNIQUE PRIMARY INDEX (k) UNIQUE INDEX (d);
        CREATE TABLE facts (k INTEGER, n INTEGER) PRIMARY INDEX (k);
        REPLACE VIEW v AS SEL d, n FROM facts JOIN days ON days.k = facts.k;";
    let outcome = Warehouse::of(sql).sized("days", 70_000).sized("facts", 900 * MILLION).optimize();
    assert_eq!([outcome.dist("facts"), outcome.dist("days")], ["EVEN", "ALL"]);
}

#[test]
fn an_index_of_several_columns_becomes_the_one_that_is_joined() {
    let sql = "CREATE TABLE heads (id BIGINT NOT NULL, d DATE) UNIQUE PRIMARY INDEX (id);
        CREATE TABLE parts (n INTEGER, id BIGINT) PRIMARY INDEX (n, id);
        REPLACE VIEW v AS SEL d, n FROM heads h JOIN parts p ON p.id = h.id;";
    let outcome = Warehouse::of(sql).optimize();
    assert_eq!(outcome.dist("parts"), "id");
    assert_eq!(outcome.table("parts").missing, ["its size", "statistics on id", "a query log"]);
}

#[test]
fn without_statistics_a_code_is_no_key() {
    let sql =
        "CREATE TABLE kinds (kind INTEGER NOT NULL, label VARCHAR(20)) UNIQUE PRIMARY INDEX (kind);
        CREATE TABLE events (id BIGINT, kind INTEGER) PRIMARY INDEX (id);
        REPLACE VIEW v AS SEL id, label FROM events e JOIN kinds k ON k.kind = e.kind;";
    assert_eq!(Warehouse::of(sql).optimize().dist("events"), "id");
}

#[test]
fn without_any_inventory_a_name_or_a_grouping_column_is_no_key() {
    let notes = "CREATE TABLE notes (id BIGINT, full_name VARCHAR(60)) PRIMARY INDEX (id);
        SEL id FROM notes n JOIN customers c ON c.full_name = n.full_name;
        SEL segment, COUNT(*) FROM customers GROUP BY 1;";
    let outcome = Warehouse::bare_shop().with(notes).optimize();
    assert_eq!([outcome.dist("notes"), outcome.dist("customers")], ["id", "account_no"]);
}

#[test]
fn columns_that_hash_differently_are_not_taken_to_collocate() {
    let feed = "CREATE TABLE feed (id BIGINT, order_ref VARCHAR(20)) PRIMARY INDEX (id);";
    let shop = Warehouse::shop().with(feed).sized("feed", 500 * MILLION);
    let outcome =
        shop.logged(100, "SEL total FROM orders JOIN feed ON order_ref = order_id;").optimize();
    assert_eq!([outcome.dist("orders"), outcome.dist("feed")], ["row_id", "id"]);
}
