//! The optimizer through the command line, and its claims measured on the engine.

use itertools::Itertools;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use terashift::{Project, Request};
use terashift_ir::tuning::Tuning;
use terashift_review::{Agreement, Measurement};

use crate::support::Scratch;

/// AWS's hand-tuned designs, from CloudDataWarehouseBenchmark in amazon-redshift-utils.
const AWS_TPCH: &str = r#"[tables]
lineitem = { dist = "l_orderkey", sort = ["l_shipdate", "l_orderkey"] }
orders = { dist = "o_orderkey", sort = ["o_orderdate", "o_orderkey"] }
partsupp = { dist = "ps_partkey", sort = "ps_partkey" }
customer = { dist = "c_custkey", sort = "c_custkey" }
part = { dist = "p_partkey", sort = "p_partkey" }
supplier = { dist = "s_suppkey", sort = "s_suppkey" }
nation = { dist = "n_nationkey", sort = "n_nationkey" }
region = { dist = "r_regionkey", sort = "r_regionkey" }
"#;
const AWS_TPCDS: &str = r#"[tables]
"*" = { dist = "all", sort = [] }
store_sales = { dist = "ss_item_sk", sort = "ss_sold_date_sk" }
catalog_sales = { dist = "cs_item_sk", sort = "cs_sold_date_sk" }
web_sales = { dist = "ws_order_number", sort = "ws_sold_date_sk" }
store_returns = { dist = "sr_item_sk", sort = "sr_returned_date_sk" }
catalog_returns = { dist = "cr_item_sk", sort = "cr_returned_date_sk" }
web_returns = { dist = "wr_order_number", sort = "wr_returned_date_sk" }
inventory = { dist = "inv_item_sk", sort = "inv_date_sk" }
item = { dist = "i_item_sk", sort = "i_category" }
customer = { dist = "c_customer_sk" }
customer_address = { dist = "ca_address_sk" }
customer_demographics = { dist = "cd_demo_sk" }
"#;

/// The estimate and the measurement for `src`, with `pins` added to its configuration.
fn assess(scratch: &Scratch, pins: &str) -> (Tuning, Measurement) {
    scratch.write("pinned.toml", format!("{}\n{pins}", scratch.read("src/terashift.toml")));
    let (sources, config) = (vec![scratch.path("src")], Some(scratch.path("pinned.toml")));
    let project = Project::open(Request { sources, config, ..Request::default() }).unwrap();
    let mut conversion = project.convert(&()).unwrap();
    conversion.write(&scratch.path("out"), &()).unwrap();
    let measurement =
        terashift::measure(&scratch.path("out"), &conversion.manifest, &()).unwrap().unwrap();
    let doubtful = measurement.queries.iter().find(|query| query.results != Agreement::Equal);
    assert_eq!((&measurement.failure, doubtful), (&None, None));
    (conversion.manifest.tuning.unwrap(), measurement)
}

/// Returns the optimized design's measurement.
fn assert_no_worse_than(example: &str, hand_tuned: &str) -> Measurement {
    let scratch = Scratch::with_example(example);
    let [ours, theirs] = ["", hand_tuned].map(|pins| assess(&scratch, pins));
    for (label, (estimate, measured)) in [("optimized", &ours), ("AWS", &theirs)] {
        let with_rows = measured.queries.iter().filter(|query| query.rows > 0).count();
        println!(
            "{example}, {label}: estimated {:?}, stored {:?}",
            estimate.bytes_moved, estimate.bytes_stored
        );
        println!(
            "  measured {:?}, blocks {:?}, {with_rows} queries with rows",
            measured.bytes_moved, measured.blocks_read
        );
    }
    assert_eq!((ours.0.unused_queries, ours.1.queries.len()), (0, ours.0.logged_queries));
    assert!(ours.0.bytes_moved.optimized <= theirs.0.bytes_moved.optimized);
    assert!(ours.1.bytes_moved.optimized <= theirs.1.bytes_moved.optimized);
    assert!(ours.0.bytes_stored.optimized * 10 <= theirs.0.bytes_stored.optimized * 11);
    ours.1
}

#[test]
fn tpch_moves_half_the_mechanical_bytes_and_no_more_than_awss_design() {
    let Measurement { bytes_moved, blocks_read, queries, .. } =
        assert_no_worse_than("tpch", AWS_TPCH);
    assert_eq!(queries.len(), 22);
    assert!(bytes_moved.optimized * 2 <= bytes_moved.mechanical);
    assert!(blocks_read.optimized * 100 <= blocks_read.mechanical * 97, "{blocks_read:?}");
}

#[test]
fn tpcds_moves_no_more_than_awss_design() {
    assert_no_worse_than("tpcds", AWS_TPCDS);
}

#[test]
fn a_schema_whose_indexes_and_partitioning_all_mislead_moves_and_reads_less() {
    let tables = "
        CREATE MULTISET TABLE care.claim (row_id BIGINT, claim_no BIGINT NOT NULL, loaded DATE, served DATE, billed INTEGER)
        PRIMARY INDEX (row_id) PARTITION BY RANGE_N(loaded BETWEEN DATE '2019-01-01' AND DATE '2025-12-31' EACH 30) UNIQUE INDEX (claim_no);
        CREATE MULTISET TABLE care.item (batch_no INTEGER, claim_no BIGINT, drug_no INTEGER, cost INTEGER) PRIMARY INDEX (batch_no);
        CREATE MULTISET TABLE care.payment (paid DATE, claim_no BIGINT, amount INTEGER) PRIMARY INDEX (paid);
        CREATE MULTISET TABLE care.drug (brand VARCHAR(30), drug_no INTEGER NOT NULL, maker INTEGER) PRIMARY INDEX (brand) UNIQUE INDEX (drug_no);";
    let quarter = "BETWEEN DATE '2024-01-01' AND DATE '2024-03-31'";
    let queries = [
        format!(
            "SEL maker, SUM(cost) FROM claim c JOIN item i ON i.claim_no = c.claim_no JOIN drug d ON d.drug_no = i.drug_no WHERE served {quarter} GROUP BY 1"
        ),
        format!(
            "SEL SUM(billed - amount) FROM claim c JOIN payment p ON p.claim_no = c.claim_no WHERE paid {quarter}"
        ),
    ];
    let sizes = [("claim", 2e9), ("item", 6e9), ("payment", 2e9), ("drug", 4e4)];
    let inventory = json!({
        "tables": sizes.map(|(table, rows)| json!({"table": table, "row_count": rows})),
        "workload": {"queries": queries.map(|sql| json!({"sql": sql, "default_database": "care"}))},
    });
    let inventory = inventory.to_string();
    let files =
        [("src/t.sql", tables), ("src/inventory.json", &inventory), ("src/terashift.toml", "")];
    let (_, Measurement { bytes_moved, blocks_read, .. }) = assess(&Scratch::with(&files), "");
    assert!(bytes_moved.optimized * 2 <= bytes_moved.mechanical, "{bytes_moved:?}");
    assert!(blocks_read.optimized * 10 <= blocks_read.mechanical * 9, "{blocks_read:?}");
}

/// Four tables whose primary index nothing uses. Each later one refers to two earlier ones.
fn random_schema(random: &mut StdRng) -> Scratch {
    let rows = [0; 4]
        .map(|_| random.random_range(1..=20_u64) * 50_000_000)
        .into_iter()
        .sorted()
        .collect_vec();
    let (mut ddl, mut tables, mut queries) = (String::new(), Vec::new(), Vec::new());
    for (table, &count) in rows.iter().enumerate() {
        ddl += &format!(
            "CREATE MULTISET TABLE dw.t{table} (seq BIGINT, id BIGINT NOT NULL, a BIGINT, b BIGINT, v INTEGER)
             PRIMARY INDEX (seq) UNIQUE INDEX (id);\n"
        );
        let mut columns = vec![json!({"name": "seq", "distinct": count})];
        for column in ["a", "b"].into_iter().take(table) {
            let parent = random.random_range(0..table);
            columns.push(json!({"name": column, "distinct": rows[parent]}));
            let sql = format!(
                "SEL SUM(c.v + p.v), MAX(c.seq + p.seq) FROM dw.t{table} c JOIN dw.t{parent} p ON p.id = c.{column};"
            );
            queries.push(json!({"sql": sql, "count": random.random_range(1..100)}));
        }
        tables.push(json!({"table": format!("t{table}"), "row_count": count, "columns": columns}));
    }
    let inventory = json!({"tables": tables, "workload": {"queries": queries}}).to_string();
    Scratch::with(&[
        ("src/tables.sql", &ddl),
        ("src/inventory.json", &inventory),
        ("src/terashift.toml", ""),
    ])
}

#[test]
fn the_estimate_ranks_designs_as_the_measurement_does() {
    for seed in 0..2 {
        let random = &mut StdRng::seed_from_u64(seed);
        let scratch = random_schema(random);
        let mut pins = |_| {
            let pin = |table| {
                format!(
                    "tables.t{table}.dist = '{}'\n",
                    ["id", "a", "b"][random.random_range(0..=usize::min(table, 2))]
                )
            };
            (0..4).map(pin).collect::<String>()
        };
        let designs = std::iter::once(String::new()).chain((0..3).map(&mut pins));
        let assessed =
            designs.map(|pins| assess(&scratch, &pins)).flat_map(|(estimate, measured)| {
                let (estimate, measured) = (estimate.bytes_moved, measured.bytes_moved);
                [
                    (estimate.optimized, measured.optimized),
                    (estimate.mechanical, measured.mechanical),
                ]
            });
        let figures = assessed.collect_vec();
        println!("seed {seed}: {figures:?}");
        // Designs within a tenth of one another are a tie.
        let ranked = figures
            .iter()
            .cartesian_product(&figures)
            .filter(|(a, b)| a.0 * 11 < b.0 * 10)
            .collect_vec();
        assert!(!ranked.is_empty() && ranked.iter().all(|(a, b)| a.1 < b.1), "{figures:?}");
    }
}

const TABLES: &str = "
    CREATE MULTISET TABLE dw.sales (sale_id BIGINT, customer_id INTEGER, sale_dt DATE, note VARCHAR(500)) PRIMARY INDEX (sale_id);
    CREATE MULTISET TABLE dw.customer (customer_id INTEGER NOT NULL, email VARCHAR(80)) UNIQUE PRIMARY INDEX (customer_id);";
const JOIN: &str =
    "SEL sale_dt, email FROM sales s JOIN customer c ON c.customer_id = s.customer_id";

fn inventory(customers: u64) -> String {
    let note = json!({"name": "note", "max_bytes": 20, "ascii_only": true});
    let tables = json!([{"table": "sales", "row_count": 9e8, "columns": [note]}, {"table": "customer", "row_count": customers}]);
    json!({"tables": tables, "workload": {"queries": [{"sql": JOIN, "default_database": "dw", "count": 50}]}}).to_string()
}

fn warehouse() -> Scratch {
    Scratch::with(&[("src/tables.sql", TABLES), ("src/inventory.json", &inventory(80_000_000))])
}

#[test]
fn the_inventory_changes_a_decision_and_explain_says_why() {
    let scratch = warehouse();
    scratch.run("convert src -o out").exits(0);
    insta::assert_snapshot!(
        scratch.read("out/sql/tables.sql") + &scratch.run("explain SALES -o out").exits(0).stdout
    );
    scratch.run("explain dw.sale -o out").exits(2).says("the nearest is `dw.sales`");

    scratch.write("src/inventory.json", inventory(4000));
    scratch.run("convert src -o out").exits(0);
    assert!(scratch.read("out/deploy.sql").contains("DISTSTYLE ALL"));
    scratch.run("convert src -o out --no-optimize").exits(0);
    assert!(!scratch.read("out/deploy.sql").contains("DISTSTYLE ALL"));
}

#[test]
fn an_inventory_name_that_matches_nothing_is_noted() {
    let scratch = warehouse();
    scratch.edit("src/inventory.json", "\"sales\"", "\"sails\"");
    scratch.run("convert src -o out").exits(0).says("the inventory describes sails, which");
}

#[test]
fn a_frozen_design_outlives_the_inventory() {
    let scratch = warehouse();
    scratch.write("src/terashift.toml", "optimize.narrow_varchars = true");
    let sql = || {
        scratch.run("convert src -o out").exits(0);
        scratch.read("out/deploy.sql").lines().filter(|line| !line.starts_with("--")).join("\n")
    };
    let loaded = sql();
    scratch.run("freeze src").exits(0);
    insta::assert_snapshot!(scratch.read("src/terashift.lock"));
    scratch.write("src/inventory.json", inventory(4000).replace("20", "400"));
    assert_eq!(sql(), loaded);
    assert!(
        scratch
            .run("explain customer -o out")
            .stdout
            .contains("ALTER TABLE dw.customer ALTER DISTSTYLE ALL;")
    );

    scratch.edit("src/terashift.lock", "version = 1", "version = 2");
    scratch.run("convert src -o out").exits(2).says("needs a newer terashift");
}

#[test]
fn a_bad_inventory_or_pin_names_its_line_and_writes_nothing() {
    let faults = [
        ("inventory.json", "{\"tables\": [\n{\"table\": 5}]}", "inventory.json:2: tables[0].table"),
        (
            "terashift.toml",
            "\n[tables.\"dw.sales\"]\ndist = \"nope\"",
            "terashift.toml:3: tables.\"dw.sales\": dist",
        ),
        (
            "terashift.toml",
            "# sales\n[tables]\nsale = { dist = 'all' }",
            "terashift.toml:3: tables.\"sale\"",
        ),
        (
            "terashift.toml",
            "[tables.sales]\nsort_type = \"zigzag\"",
            "terashift.toml:2: `tables.sales.sort_type`",
        ),
    ];
    for (file, text, message) in faults {
        let scratch = warehouse();
        scratch.write(&format!("src/{file}"), text);
        scratch.run("convert src -o out").exits(2).says(message);
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn dumps_become_a_repository_whose_masked_workload_returns_rows() {
    let lookup = format!(
        "{JOIN} WHERE email = 'ann.lee@example.com' AND sale_dt BETWEEN '2023-03-14' AND '2024-03-13'"
    );
    let scratch = Scratch::with(&[
        ("dumps/a.txt", TABLES),
        (
            "dumps/b.csv",
            "DatabaseName;TableName;RowCount\ndw;sales;900.000.000\ndw;customer;80.000.000\n",
        ),
        ("dumps/c.csv", &format!("DefaultDatabase,QueryText\ndw,\"{lookup}\"\n")),
    ]);
    scratch.run("discover -o dumps").exits(0);
    scratch.run("discover dumps -o src").exits(0);
    assert_eq!(
        scratch.files("src").keys().collect_vec(),
        ["ddl/dw/customer.sql", "ddl/dw/sales.sql", "inventory.json"]
    );
    assert!(!scratch.read("src/inventory.json").contains("ann.lee"));

    let json = scratch.run("convert src -o out --validate --format json").exits(0).json();
    let query: &Value = &json["validation"]["measurement"]["queries"][0];
    assert!(query["results"] == "equal" && query["rows"].as_u64() > Some(0), "{query}");

    scratch.write("src/ddl/dw/sales.sql", "-- mine");
    scratch.run("discover dumps -o src").exits(2).says("sales.sql exists and would change");
    assert_eq!(scratch.read("src/ddl/dw/sales.sql"), "-- mine");
}
