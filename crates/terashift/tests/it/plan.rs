//! `terashift plan`: each recommendation follows its evidence, and its scripts run.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::support::Scratch;

const TABLES: &str = "
CREATE MULTISET TABLE dw.sale (id BIGINT NOT NULL, note VARCHAR(200)) UNIQUE PRIMARY INDEX (id);
CREATE MULTISET TABLE dw.old_sale (id BIGINT, sold DATE, shop VARCHAR(9), code CHAR(3)) PRIMARY INDEX (id);
REPLACE VIEW bi.sales AS SELECT id FROM dw.sale;";
const LOOKUP: &str = "SEL note FROM dw.sale WHERE id = 1";
const SCAN: &str = "SEL note, COUNT(*) FROM dw.sale GROUP BY 1";
const OLD_SCAN: &str = "SEL COUNT(*) FROM dw.old_sale";

/// Both tables have `gb` gigabytes.
fn estate(gb: f64, log: &[(&str, u64)], files: &[(&str, &str)]) -> Scratch {
    let table = |name| json!({"database": "dw", "table": name, "row_count": gb * 1e7, "current_perm_bytes": gb * 1e9});
    let queries: Vec<_> =
        log.iter().map(|(sql, count)| json!({"sql": sql, "count": count})).collect();
    let inventory =
        json!({"tables": [table("sale"), table("old_sale")], "workload": {"queries": queries}});
    let scratch =
        Scratch::with(&[("src/dw.sql", TABLES), ("src/inventory.json", &inventory.to_string())]);
    files.iter().for_each(|(path, text)| scratch.write(path, text));
    scratch
}

fn plan(scratch: &Scratch, arguments: &str) -> Value {
    assert!(scratch.run("convert src -o out").code < 2);
    scratch.run(&format!("plan out --format json {arguments}")).exits(0).json()
}

fn figures(plan: &Value, section: &str, name: &str) -> Value {
    let items = plan[section]["items"].as_array().unwrap();
    items
        .iter()
        .find(|item| item["name"] == name)
        .map_or(Value::Null, |item| item["figures"].clone())
}

#[test]
fn the_example_has_every_part_with_its_evidence() {
    let scratch = Scratch::with_example("bank");
    let plan = plan(&scratch, "");
    let mut names = Vec::new();
    for section in ["capacity", "workload_management", "cold_data", "sharing"] {
        for item in plan[section]["items"].as_array().unwrap() {
            assert!(
                item["evidence"][0].is_string() && item["assumptions"][0].is_string(),
                "{item}"
            );
            names.push(item["name"].as_str().unwrap());
        }
    }
    let expected =
        "Storage, RA3 cluster, Serverless, Quotas, Automatic WLM, bank_dw.txn_archive, bank_vw";
    assert_eq!(names.join(", "), expected);
    let report: Value =
        serde_json::from_str(&scratch.read("out/report/migration_report.json")).unwrap();
    assert_eq!(report["plan"], plan);
    assert!(
        scratch.read("out/report/migration_report.md").contains("CREATE DATASHARE bank_vw_share;")
    );
}

#[test]
fn without_evidence_it_says_what_to_collect() {
    let plan = plan(&Scratch::with(&[("src/dw.sql", TABLES)]), "");
    for section in ["capacity", "workload_management", "cold_data"] {
        assert!(plan[section]["collect"][0].as_str().unwrap().contains("terashift discover"));
    }
    assert!(!plan.to_string().contains("monthly") && !plan.to_string().contains("auto_wlm"));
}

#[test]
fn the_shape_follows_the_sizes_and_the_rates() {
    let shape = |gb, settings: &str| {
        let plan = plan(&estate(gb, &[], &[("src/terashift.toml", settings)]), "");
        let [cluster, serverless] =
            ["RA3 cluster", "Serverless"].map(|name| figures(&plan, "capacity", name));
        json!([
            cluster["node_type"],
            cluster["nodes"],
            cluster["monthly_usd"]["high"],
            serverless["base_rpus"]
        ])
    };
    // 200 GB encoded, of which memory holds 50: four nodes of 16 GB at $0.543, and $4.80 for storage.
    assert_eq!(shape(300.0, ""), json!(["ra3.large", 4, 1590, 8]));
    assert_eq!(shape(12_000.0, ""), json!(["ra3.4xlarge", 21, 50168, 128]));
    assert_eq!(
        shape(300.0, "[plan.nodes.'ra3.xlplus']\nhourly = 1"),
        json!(["ra3.xlplus", 2, 1465, 8])
    );
    assert_eq!(shape(1e6, ""), json!([null, null, null, null]));
}

#[test]
fn a_quota_rules_a_node_type_out_and_a_wrong_setting_is_refused() {
    let files = [
        ("few.toml", "[plan.nodes.'ra3.large']\ntables = 1"),
        ("typo.toml", "[plan.rates]\nrpu = 1"),
    ];
    let scratch = estate(1.0, &[], &files);
    assert_eq!(figures(&plan(&scratch, ""), "capacity", "Quotas")["passed"], json!([]));
    let limited = plan(&scratch, "--config few.toml");
    let passed = json!([{"quota": "tables on ra3.large", "count": 2, "limit": 1}]);
    assert_eq!(figures(&limited, "capacity", "Quotas")["passed"], passed);
    assert_eq!(figures(&limited, "capacity", "RA3 cluster")["node_type"], "ra3.xlplus");
    scratch.run("plan out --config typo.toml").exits(2).says("rates.rpu");
}

#[test]
fn storage_is_measured_on_samples() {
    let stored = |note: fn(u32) -> String| {
        let rows: String = (0..500).map(|id| format!("{id},{}\n", note(id))).collect();
        let scratch = estate(300.0, &[], &[("data/dw.sale.csv", &format!("id,note\n{rows}"))]);
        let storage = figures(&plan(&scratch, "--data data"), "capacity", "Storage");
        assert_eq!(storage["sampled_tables"], 1);
        storage["bytes"].as_f64().unwrap()
    };
    let (repeated, random) = (
        stored(|_| "same".repeat(40)),
        stored(|id| {
            [id, !id].map(|seed| format!("{:032x}", xxh3_128(&seed.to_le_bytes()))).concat()
        }),
    );
    // Of 3 billion rows: under 9 bytes each, and 32 bytes of hash at least. The other table takes 100 GB.
    assert!(repeated < 127e9 && random > 196e9, "{repeated} {random}");
}

#[test]
fn queues_follow_the_log_and_the_query_bands() {
    let queues = |log: &[(&str, u64)], files: &[(&str, &str)]| {
        let plan = plan(&estate(300.0, log, files), "");
        figures(&plan, "workload_management", "Automatic WLM")["wlm_json_configuration"].clone()
    };
    let scans = queues(&[(SCAN, 100)], &[]);
    assert_eq!(
        (&scans[0]["name"], &scans[1]),
        (&json!("Default queue"), &json!({"short_query_queue": false}))
    );
    let limit = scans[0]["rules"][2]["predicate"][0]["value"].as_f64().unwrap();
    assert!((6e9..12e9).contains(&limit), "{limit}");

    let jobs = [
        ("src/load.bteq", "SET QUERY_BAND = 'job=load;' FOR SESSION;\nDELETE FROM dw.sale;"),
        ("src/report.bteq", "SET QUERY_BAND = 'job=report;' FOR SESSION;\nSEL id FROM dw.sale;"),
    ];
    let lookups = queues(&[(SCAN, 100), (LOOKUP, 900)], &jobs);
    let routing = |at: usize| {
        json!([lookups[at]["name"], lookups[at]["priority"], lookups[at]["query_group"]])
    };
    assert_eq!(routing(0), json!(["loads", "high", ["job=load;"]]));
    assert_eq!(routing(1), json!(["reports", "high", ["job=report;"]]));
    assert_eq!(lookups[3], json!({"short_query_queue": true}));
    assert_eq!(queues(&[(SCAN, 1), ("DELETE FROM dw.sale", 9)], &[])[0]["priority"], "normal");
}

#[test]
fn a_table_is_cold_only_if_it_is_large_and_seldom_read() {
    let key = |gb, reads, files: &[(&str, &str)]| {
        let plan = plan(&estate(gb, &[(LOOKUP, 5000), (OLD_SCAN, reads)], files), "");
        figures(&plan, "cold_data", "dw.old_sale")["partition_column"].clone()
    };
    assert_eq!(key(300.0, 1, &[]), "sold");
    assert_eq!(key(300.0, 500, &[]), Value::Null);
    assert_eq!(key(3.0, 1, &[]), Value::Null);
    let index =
        "CREATE JOIN INDEX dw.by_day AS SELECT sold, COUNT(*) AS n FROM dw.old_sale GROUP BY sold;";
    assert_eq!(key(300.0, 1, &[("src/index.sql", index)]), Value::Null);
}

#[test]
fn a_cold_table_gets_a_cut_off_and_its_saving() {
    let cold = |settings| {
        let scratch = estate(300.0, &[(LOOKUP, 5000)], &[("src/terashift.toml", settings)]);
        let own = figures(&plan(&scratch, ""), "cold_data", "dw.old_sale");
        let cut_off = own["cold_before"].as_str().unwrap();
        assert!(scratch.read("out/plan/cold/dw.old_sale.sql").contains(cut_off));
        json!([cut_off, own["freed_bytes_at_most"], own["monthly_saving_usd_at_most"]])
    };
    // 100 GB encoded, at $0.024 in managed storage.
    assert_eq!(cold("plan.as_of = '2030-06'"), json!(["2028-01-01", 100_000_000_000_u64, 0.1]));
    let own = "[plan]\ncold_before = '2019-04-01'\nrates.s3_gb_month = 0.004";
    assert_eq!(cold(own), json!(["2019-04-01", 100_000_000_000_u64, 2.0]));
}

#[test]
fn a_database_is_shared_to_only_while_it_only_reads() {
    let sources = |more: &str| {
        let plan = plan(&estate(1.0, &[], &[("src/more.sql", more)]), "");
        figures(&plan, "sharing", "bi")["reads_from"].clone()
    };
    assert_eq!(sources(""), json!(["dw"]));
    assert_eq!(sources("REPLACE MACRO bi.wipe AS (DELETE FROM dw.sale;);"), Value::Null);
    assert_eq!(sources("REPLACE VIEW dw.back AS SELECT id FROM bi.sales;"), Value::Null);
    assert_eq!(sources("INSERT INTO dw.old_sale (id) SELECT id FROM bi.sales;"), Value::Null);
}

/// Runs a cold table's script between two readings of it, and then `filtered` with its metrics.
fn unloaded(scratch: &Scratch, table: &str, rows: &str, filtered: &str) -> String {
    plan(scratch, "");
    scratch.write("rows.sql", format!("INSERT INTO {table} VALUES {rows};"));
    scratch.write("all.sql", format!("SELECT * FROM {table} ORDER BY 1;"));
    scratch.write("filtered.sql", format!("SELECT COUNT(*) FROM {table} WHERE {filtered};"));
    let scripts =
        format!("out/deploy.sql rows.sql all.sql out/plan/cold/{table}.sql all.sql filtered.sql");
    let ran = scratch.run(&format!("run --format json --bucket bucket {scripts}")).exits(0);
    let results: Vec<Value> =
        ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [before, _, after, count] = &results[..] else { panic!("{ran:?}") };
    assert_eq!(before, after);
    assert_eq!(count["rows"], json!([["2"]]));

    // The files are there now, so a second run stops before it changes anything.
    scratch.run(&format!("run --bucket bucket {scripts}")).says("is not empty");
    let ran = scratch.run(&format!("run --metrics --bucket other {scripts}")).exits(0);
    let output = ran.stdout + &ran.stderr;
    output.lines().rfind(|line| line.contains("partitions")).unwrap().to_owned()
}

#[test]
fn the_examples_cold_table_keeps_its_rows_and_skips_partitions() {
    let rows = "(1, 7, '2011-05-01', 1.25), (2, 7, '2012-03-04', -2), (3, 8, '2012-03-04', 3), \
                (4, 8, '2013-01-01', 4), (5, 9, '2024-01-01', 5)";
    let filtered = "txn_dt BETWEEN '2012-01-01' AND '2012-12-31'";
    let metrics = unloaded(&Scratch::with_example("bank"), "bank_dw.txn_archive", rows, filtered);
    assert!(metrics.contains("partitions read 1, partitions skipped 2"), "{metrics}");
}

#[test]
fn cold_text_keeps_its_case_rule_and_a_row_with_no_date_stays() {
    let settings = "[plan]\ncold_before = '2020-01-01'\ns3_prefix = \"s3://b/o'hara\"\niam_role = 'arn:aws:iam::1:role/r'";
    let scratch = estate(300.0, &[(LOOKUP, 5000)], &[("src/terashift.toml", settings)]);
    let rows =
        "(1, '2011-05-01', 'North', 'a'), (2, NULL, 'NORTH', NULL), (3, '2012-01-01', NULL, 'abc')";
    let metrics = unloaded(&scratch, "dw.old_sale", rows, "shop = 'north'");
    assert!(metrics.contains("partitions read 2, partitions skipped 0"), "{metrics}");
}
