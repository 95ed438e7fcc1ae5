use serde_json::json;
use terashift_ir::tuning::AdviceKind;

use crate::support::*;

fn busy_shop() -> Warehouse {
    Warehouse::shop().logged(100, ORDERS_TO_LINES).logged(10, ORDERS_TO_CUSTOMERS)
}

#[test]
fn the_rest_of_the_schema_is_optimized_around_a_pin() {
    let visits = "CREATE TABLE visits (id BIGINT, customer_id INTEGER, store_id INTEGER) PRIMARY INDEX (id);";
    let shop = busy_shop().with(visits).sized("visits", 100 * MILLION);
    let shop = shop.logged(10, "SEL id FROM visits v JOIN orders o ON o.customer_id = v.customer_id AND o.store_id = v.store_id;");
    for key in ["customer_id", "store_id"] {
        let outcome =
            shop.clone().pinned("DW.Orders", json!({"dist": key.to_uppercase()})).optimize();
        assert_eq!([outcome.dist("orders"), outcome.dist("visits")], [key, key]);
    }
}

#[test]
fn a_tables_own_pin_wins_over_a_pattern() {
    let shop = busy_shop().pinned("dw.*", json!({"dist": "even", "backup": false}));
    let outcome = shop
        .pinned(
            "stores",
            json!({"dist": "all", "sort": ["city", "opened"], "sort_type": "interleaved"}),
        )
        .optimize();
    assert_eq!(outcome.dist("orders"), "EVEN");
    let ddl = outcome.ddl("stores");
    ["BACKUP NO", "DISTSTYLE ALL", "INTERLEAVED SORTKEY(city, opened)"]
        .iter()
        .for_each(|part| assert_has(&ddl, part));
    assert_has(
        &outcome.advice(AdviceKind::ConcurrencyScaling)[0].text,
        "dw.customers and dw.stores",
    );
}

#[test]
fn a_pin_that_cannot_be_followed_is_refused() {
    let faults = [
        ("dw.order", json!({"dist": "all"}), "the source defines no table of this name"),
        ("orders", json!({"dist": "nope"}), "dist: dw.orders has no column nope"),
        ("orders", json!({"sort": ["total", "TOTAL"]}), "sort: TOTAL is listed twice"),
        (
            "orders",
            json!({"sort_type": "interleaved"}),
            "sort_type: an interleaved key needs its columns under sort",
        ),
        (
            "orders",
            json!({"encode": {"note": "az64"}}),
            "encode: Redshift does not allow az64 on note",
        ),
    ];
    for (table, pin, message) in faults {
        assert_eq!(busy_shop().pinned(table, pin).try_optimize().err().unwrap().message, message);
    }
}

#[test]
fn a_frozen_table_keeps_its_design_and_the_better_one_is_advised() {
    let mut shop = busy_shop()
        .pinned("dw.orders", json!({"dist": "row_id", "sort": []}))
        .pinned("dw.dropped", json!({"dist": "x"}));
    shop.frozen = std::mem::take(&mut shop.pins);
    let outcome = shop.optimize();
    assert_eq!(outcome.reasons("orders"), "Distributed on row_id: frozen.");
    let [better] = outcome.advice(AdviceKind::BetterDesign)[..] else {
        panic!("not one piece of advice")
    };
    assert_has(
        &better.text,
        "dw.orders is frozen as DISTKEY(row_id), and would now get DISTKEY(order_id)",
    );
    assert_has(
        better.sql.as_ref().unwrap(),
        "ALTER TABLE dw.orders ALTER DISTSTYLE KEY DISTKEY order_id;",
    );
}
