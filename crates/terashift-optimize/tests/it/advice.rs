use terashift_ir::tuning::AdviceKind;

use crate::support::*;

#[test]
fn a_repeated_aggregate_becomes_one_view_whatever_its_filters_values() {
    let report = |city| {
        format!(
            "SEL status, SUM(total) FROM orders o JOIN stores s ON s.store_id = o.store_id WHERE city <> '{city}' GROUP BY 1 ORDER BY 2;"
        )
    };
    let outcome =
        Warehouse::shop().logged(8, &report("Oslo")).logged(8, &report("Lima")).optimize();
    let [view] = outcome.advice(AdviceKind::MaterializedView)[..] else { panic!("not one view") };
    insta::assert_snapshot!(format!("{}\n{}", view.text, view.sql.as_ref().unwrap()));
}

#[test]
fn a_view_with_an_outer_join_is_said_to_refresh_in_full() {
    let query = "SEL city, SUM(total) FROM orders o LEFT JOIN stores s ON s.store_id = o.store_id GROUP BY 1;";
    let outcome = Warehouse::shop().logged(20, query).optimize();
    assert_has(&outcome.advice(AdviceKind::MaterializedView)[0].text, "compute it all again");
}

#[test]
fn no_view_is_proposed_where_it_would_not_help() {
    let queries = [
        (2, "SEL status, SUM(total) FROM orders GROUP BY 1;"),
        (99, "SEL status, COUNT(DISTINCT customer_id) FROM orders GROUP BY 1;"),
        (99, "SEL city, COUNT(*) FROM stores GROUP BY 1;"),
        (99, ORDERS_TO_LINES),
    ];
    for (count, query) in queries {
        let outcome = Warehouse::shop().logged(count, query).optimize();
        assert!(outcome.advice(AdviceKind::MaterializedView).is_empty(), "{query}");
    }
}

#[test]
fn product_joins_are_named_unless_one_side_is_a_single_row() {
    let products = |query: &str| {
        let outcome = Warehouse::shop().with(&format!("REPLACE VIEW v AS {query};")).optimize();
        outcome
            .advice(AdviceKind::ProductJoin)
            .iter()
            .map(|advice| advice.text.clone())
            .collect::<String>()
    };
    assert_has(
        &products("SEL total FROM orders JOIN stores ON order_dt > opened"),
        "dw.v joins dw.orders and dw.stores",
    );
    assert_eq!(products("SEL total, m FROM orders, (SEL MAX(opened) m FROM stores) d"), "");
    assert_eq!(products(ORDERS_TO_STORES.trim_end_matches(';')), "");
}

#[test]
fn row_at_a_time_writes_are_named() {
    let shop = Warehouse::shop().logged(20_000, "INSERT INTO lines VALUES (1, 2, 3, 4);");
    let outcome = shop
        .logged(20_000, "INSERT INTO stores SEL store_id, order_dt, note FROM orders;")
        .optimize();
    let [advice] = outcome.advice(AdviceKind::RowAtATime)[..] else {
        panic!("not one piece of advice")
    };
    assert_has(&advice.text, "dw.lines is written one row at a time, 20 thousand times");
}
