//! What reaches outside the database: files in S3, and other Redshift databases.

use serde_json::{Value, json};

use crate::support::{Scratch, convert};

#[test]
fn a_foreign_table_reads_its_files_under_its_own_name_and_case_rule() {
    let source = "
CREATE FOREIGN TABLE web.clicks (Location VARCHAR(2048), id INTEGER, page VARCHAR(9))
USING (LOCATION ('/s3/lake.s3.amazonaws.com/clicks/') STOREDAS ('PARQUET'));
REPLACE VIEW web.home AS SELECT id FROM web.clicks WHERE page = 'home';";
    let fill = "UNLOAD ('SELECT ''HOME'' AS page, 1 AS id UNION ALL SELECT ''shop'', 2')
        TO 's3://lake/clicks/' IAM_ROLE default FORMAT AS PARQUET; SELECT * FROM web.home;";
    let scratch = Scratch::with(&[("src/web.sql", source), ("fill.sql", fill)]);
    scratch.run("convert src -o out").exits(1).says("foreign-table");
    let ran = scratch.run("run --format json --bucket bucket out/deploy.sql fill.sql").exits(0);
    assert_eq!(ran.json()["rows"], json!([["1"]]));
    let validated: Value = scratch.run("validate out --format json").json();
    assert_eq!(validated["statements"]["rejected"], 0, "{validated}");
}

#[test]
fn read_nos_is_told_where_its_spectrum_table_would_be() {
    let query = "SELECT * FROM READ_NOS (USING LOCATION ('/s3/lake.s3.amazonaws.com/x/')) AS d;";
    let manifest = convert(query).conversion.manifest;
    let mut remedies = manifest.findings().map(|(_, finding)| manifest.remedy(finding));
    assert!(remedies.any(|remedy| remedy.contains("LOCATION 's3://lake/x/'")));
}

#[test]
fn a_database_mapped_to_another_redshift_database_has_three_part_names() {
    let scratch = Scratch::with(&[
        ("src/terashift.toml", "[schemas]\nsales = 'shared.sales'"),
        ("src/bi.sql", "REPLACE VIEW bi.ids AS SELECT id FROM sales.orders;"),
    ]);
    assert!(scratch.run("convert src -o out").code < 2);
    let deploy = scratch.read("out/deploy.sql");
    assert!(
        deploy.contains("FROM shared.sales.orders") && !deploy.contains("EXISTS shared"),
        "{deploy}"
    );
    scratch.run("run out/deploy.sql").exits(0);

    scratch.write("src/sales.sql", "CREATE TABLE sales.orders (id INTEGER);");
    scratch.run("convert src -o out").exits(2).says("in another Redshift database");
}
