//! Wherever a join is written, it is traced to its base columns and counted as often as it runs.

use crate::support::*;

#[test]
fn every_form_of_join_is_found() {
    let forms = [
        "SEL total FROM orders o, lines l WHERE l.order_id = o.order_id;",
        "SEL total FROM orders WHERE order_id IN (SEL order_id FROM lines);",
        "SEL total FROM orders o WHERE NOT EXISTS (SEL 1 FROM lines l WHERE l.order_id = o.order_id);",
        "SEL (SEL SUM(amount) FROM lines l WHERE l.order_id = o.order_id) FROM orders o;",
        "SEL total, s FROM orders JOIN (SEL order_id, SUM(amount) FROM lines GROUP BY 1) d (k, s) ON k = order_id;",
        "WITH c (k) AS (SEL order_id FROM lines) SEL total FROM orders JOIN c ON k = order_id;",
        "SEL order_id AS k, total FROM orders, (SEL order_id AS j FROM lines) d WHERE j = k;",
        "SEL total FROM orders JOIN (SEL order_id k FROM lines UNION ALL SEL order_id FROM lines) u ON k = order_id;",
        "SEL total FROM orders o, lines l WHERE o.order_id = l.order_id AND amount > 1 OR o.order_id = l.order_id AND total > 1;",
        "UPDATE o FROM orders o, lines l SET total = amount WHERE l.order_id = o.order_id;",
        "DELETE FROM lines WHERE lines.order_id = orders.order_id;",
        "MERGE INTO orders o USING lines l ON l.order_id = o.order_id WHEN MATCHED THEN UPDATE SET total = amount;",
        "CREATE VOLATILE TABLE t AS (SEL total FROM orders o JOIN lines l ON l.order_id = o.order_id) WITH DATA;",
        "REPLACE VIEW renamed (k, t) AS SEL order_id, total FROM orders; REPLACE VIEW layered AS SEL * FROM renamed;
         REPLACE VIEW joined AS SEL t FROM layered JOIN lines ON order_id = k;",
        "REPLACE MACRO m AS (SEL total FROM orders o JOIN lines l ON l.order_id = o.order_id;);",
        "REPLACE PROCEDURE p() BEGIN IF 1 = 1 THEN
             DELETE FROM lines WHERE order_id IN (SEL order_id FROM orders); END IF; END;",
    ];
    for form in forms {
        let outcome = Warehouse::shop().with(form).optimize();
        assert_eq!(
            [outcome.dist("orders"), outcome.dist("lines")],
            ["order_id", "order_id"],
            "{form}"
        );
    }
}

#[test]
fn equalities_are_transitive() {
    let refunds = "CREATE TABLE refunds (id BIGINT, order_id BIGINT) PRIMARY INDEX (id);";
    let through_unknown = "SEL amount FROM lines l, elsewhere e, refunds r WHERE l.order_id = e.k AND e.k = r.order_id;";
    let outcome = Warehouse::shop()
        .with(refunds)
        .sized("refunds", 90 * MILLION)
        .logged(1, through_unknown)
        .optimize();
    assert_has(&outcome.reasons("refunds"), "on order_id: it joins dw.lines");
}

#[test]
fn a_view_or_macro_counts_as_often_as_it_is_used() {
    let views =
        format!("REPLACE VIEW a AS {ORDERS_TO_LINES} REPLACE VIEW b AS {ORDERS_TO_CUSTOMERS}");
    let macros = format!(
        "REPLACE MACRO a AS ({ORDERS_TO_LINES}); REPLACE MACRO b AS ({ORDERS_TO_CUSTOMERS});"
    );
    for (objects, verb) in [(views, "SEL * FROM"), (macros, "EXEC")] {
        let using = |name: &str| {
            Warehouse::shop().with(&objects).logged(50, &format!("{verb} {name};")).optimize()
        };
        assert_eq!(
            [using("a").dist("orders"), using("b").dist("orders")],
            ["order_id", "customer_id"],
            "{verb}"
        );
    }
}

#[test]
fn groupings_and_windows_count_too() {
    let statistics = serde_json::json!({"name": "customer_id", "distinct": 100 * MILLION});
    for query in [
        "SEL customer_id, SUM(total) FROM orders GROUP BY 1;",
        "SEL total FROM orders QUALIFY ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY order_dt) = 1;",
    ] {
        let outcome =
            Warehouse::shop().column("orders", statistics.clone()).logged(5, query).optimize();
        assert_eq!(outcome.dist("orders"), "customer_id", "{query}");
    }
}

#[test]
fn logged_queries_that_cannot_be_used_are_counted_and_cost_nothing_else() {
    let shop = Warehouse::shop()
        .logged(9, "SEL FROM WHERE (")
        .logged(9, "SEL * FROM other.t;")
        .logged(9, "");
    let outcome = shop.logged(1, ORDERS_TO_LINES).optimize();
    assert_eq!((outcome.tuning().logged_queries, outcome.tuning().unused_queries), (4, 3));
    assert_eq!(outcome.dist("orders"), "order_id");
}

#[test]
fn views_that_double_at_each_level_are_followed_only_so_far() {
    let level = |n: usize| {
        format!("REPLACE VIEW v{n} AS SEL a.k FROM v{m} a JOIN v{m} b ON a.k = b.k;", m = n - 1)
    };
    let views: String = (1..40).map(level).collect();
    let outcome = Warehouse::shop()
        .with("REPLACE VIEW v0 AS SEL order_id k FROM lines;")
        .with(&views)
        .optimize();
    assert_eq!(outcome.dist("lines"), "order_id");
}
