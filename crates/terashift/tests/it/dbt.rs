//! `convert --emit dbt`, and the real dbt's opinion of what it writes.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Scratch, is_installed, skip};

const MART: &str = "\
CREATE MULTISET TABLE stg.sale (id INTEGER NOT NULL, shop VARCHAR(10), amount DECIMAL(9,2));
CREATE SET TABLE mart.seen (shop VARCHAR(10), since DATE DEFAULT DATE '2024-01-01') PRIMARY INDEX (shop);
CREATE MULTISET TABLE mart.total (shop VARCHAR(10), amount DECIMAL(18,2)) UNIQUE PRIMARY INDEX (shop);
CREATE MULTISET TABLE mart.sale (id INTEGER NOT NULL, amount DECIMAL(9,2)) UNIQUE PRIMARY INDEX (id);
CREATE MULTISET TABLE mart.running (id INTEGER NOT NULL, amount DECIMAL(9,2)) UNIQUE PRIMARY INDEX (id);
CREATE MULTISET TABLE mart.circle (id INTEGER);
CREATE MULTISET TABLE mart.patched (id INTEGER);
CREATE TABLE mart.big AS (SELECT id FROM mart.sale WHERE amount > 100) WITH DATA PRIMARY INDEX (id);
REPLACE VIEW rpt.total (store, note) AS
  SELECT mart.total.shop, '{{ 6 * 7 }} {% if x %} {# c' FROM mart.total;
REPLACE VIEW rpt.circle AS SELECT id FROM mart.circle;
GRANT SELECT ON rpt.total TO analyst;
GRANT SELECT ON mart.total TO PUBLIC;

INSERT INTO mart.seen (shop) SELECT shop FROM stg.sale;
DELETE FROM mart.total ALL;
INSERT INTO mart.total SELECT shop, SUM(amount) FROM stg.sale GROUP BY 1;
MERGE INTO mart.sale t USING stg.sale s ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET amount = s.amount
  WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.amount);
MERGE INTO mart.running t USING stg.sale s ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET amount = t.amount + s.amount
  WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.amount);
INSERT INTO mart.circle SELECT id + 1 FROM rpt.circle;
INSERT INTO mart.patched SELECT id FROM stg.sale;
UPDATE mart.patched SET id = 0;
";

#[track_caller]
fn assert_holds(scratch: &Scratch, path: &str, parts: &[&str]) {
    let text = scratch.read(&format!("out/dbt/{path}"));
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[test]
fn a_load_is_a_model_only_where_dbt_would_store_the_same_rows() {
    let scratch = Scratch::with(&[("src/mart.sql", MART)]);
    scratch.run("convert src -o out --emit dbt --no-optimize").exits(0);
    let replaced = ["materialized='table'", "dist='shop'", "{{ source('stg', 'sale') }}"];
    assert_holds(&scratch, "models/mart/total.sql", &replaced);
    assert_holds(&scratch, "models/mart/big.sql", &["materialized='table'", "{{ ref('sale') }}"]);
    let merged = ["strategy='merge'", "unique_key=['id']", "merge_update_columns=['amount']"];
    assert_holds(&scratch, "models/mart/sale.sql", &merged);
    let as_a_set = ["strategy='append'", "SELECT DISTINCT", "EXCEPT", "2024-01-01", "insensitive"];
    assert_holds(&scratch, "models/mart/seen.sql", &as_a_set);
    let reasons = [
        "mart.running: its MERGE is not an upsert",
        "mart.circle: its load depends on itself",
        "mart.patched: other statements write to it",
    ];
    assert_holds(&scratch, "README.md", &reasons);
}

#[test]
fn dbt_parses_the_project() {
    if !is_installed("dbt") {
        return skip("the dbt project", "dbt");
    }
    let scratch = Scratch::with_example("bank");
    scratch.write("src/mart.sql", MART);
    let twice = "CREATE TABLE t (n INTEGER); REPLACE VIEW rpt.t AS SELECT n FROM \"public\".t;";
    scratch.write("src/twice.sql", twice);
    scratch.run("convert src -o out --emit dbt").exits(0);
    let parsed = Command::new("dbt")
        .args(["--warn-error", "parse", "--target", "prod"])
        .current_dir(scratch.path("out/dbt"))
        .output()
        .unwrap();
    assert!(parsed.status.success(), "{}", String::from_utf8_lossy(&parsed.stdout));

    let manifest: Value =
        serde_json::from_str(&scratch.read("out/dbt/target/manifest.json")).unwrap();
    let view = &manifest["nodes"]["model.warehouse.rpt_total"];
    assert_eq!(view["relation_name"], r#""dev"."rpt"."total""#);
    assert_eq!(view["depends_on"]["nodes"], json!(["model.warehouse.total"]));
    assert_eq!(view["config"]["grants"], json!({"select": ["analyst"]}));
    let hook = &manifest["nodes"]["model.warehouse.total"]["config"]["post-hook"][0]["sql"];
    assert_eq!(hook, "GRANT SELECT ON {{ this }} TO PUBLIC");
    let tests = manifest["nodes"].as_object().unwrap().keys().collect::<Vec<_>>();
    for test in ["unique_sale_id", "unique_together_total", "source_relationships_bank_dw_account"]
    {
        assert!(tests.iter().any(|name| name.contains(test)), "no {test} in {tests:?}");
    }
    // What dbt leaves in the project does not stop the next conversion.
    scratch.run("convert src -o out --emit dbt").exits(0);
}
