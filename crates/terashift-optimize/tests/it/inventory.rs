use serde_json::json;
use terashift_optimize::Inventory;

use crate::support::*;

#[test]
fn awss_file_is_read_as_it_is() {
    let aws = json!({
        "collection_meta": {"td_version": "20.00"},
        "system": {"amp_count": 24, "node_count": null},
        "storage": {"by_database": [], "top_tables": [{"database": "DW", "table": "Sales", "current_perm_bytes": 8.0e10}]},
        "skew": {"system_skew_pct": 1.5},
        "objects": {"by_database": [{"database": "dw", "tables": 2}]},
        "workload": {"query_log": {"status": "unavailable", "row_count": 0}, "query_stats": null},
    });
    let inventory = Inventory::parse(&aws.to_string()).unwrap();
    assert_eq!(inventory.storage.unwrap().top_tables[0].current_perm_bytes, Some(80_000_000_000));
    assert_eq!(
        Inventory::parse(r#"{"tables": null, "workload": null}"#).unwrap(),
        Inventory::default()
    );
}

#[test]
fn a_size_alone_is_enough_under_any_spelling_of_the_name() {
    let stores = |database: &str| {
        let size =
            json!({"database": database, "table": "STORES  ", "current_perm_bytes": 400_000});
        Warehouse::bare_shop().described(size).logged(1, ORDERS_TO_STORES).optimize().dist("stores")
    };
    assert_eq!([stores("Dw"), stores("other")], ["ALL", "store_id"]);
}

#[test]
fn names_that_match_nothing_are_listed_once() {
    let shop = Warehouse::shop()
        .column("Orders ", json!({"name": "STORE_ID "}))
        .column("orders", json!({"name": "stor_id"}))
        .described(json!({"database": "other", "table": "lines"}))
        .sized("ordres", 5)
        .sized("Ordres", 5);
    assert_eq!(shop.optimize().tuning().unmatched, ["Ordres", "other.lines", "orders.stor_id"]);
}

#[test]
fn a_malformed_one_names_line_and_key() {
    let faults = [
        (
            "{\"tables\": [\n{\"table\": \"t\",\n\"row_count\": \"many\"}]}",
            3,
            "tables[0].row_count: invalid type: string \"many\", expected a number that is not negative",
        ),
        (
            "{\"tables\": [{\"table\": \"t\", \"columns\": [{\"name\": \"c\", \"nulls\": -1}]}]}",
            1,
            "tables[0].columns[0].nulls: invalid type: integer `-1`, expected a number that is not negative",
        ),
        (
            "{\"workload\": {\"queries\": [\n{\"count\": 1}]}}",
            2,
            "workload.queries[0]: missing field `sql`",
        ),
        ("{\"tables\": [\n{\"table\": \"t\"},\n]}", 3, "tables: trailing comma"),
        ("[]", 1, "expected an object, not a list"),
        ("", 1, "EOF while parsing a value"),
    ];
    for (text, line, message) in faults {
        let error = Inventory::parse(text).unwrap_err();
        assert_eq!((error.line, error.to_string().as_str()), (line, message));
    }
}

#[test]
fn the_published_schema_is_fresh() {
    let published: serde_json::Value =
        serde_json::from_str(include_str!("../../../../docs/inventory.schema.json")).unwrap();
    assert!(
        published == Inventory::json_schema(),
        "run: terashift discover --schema > docs/inventory.schema.json"
    );
}
