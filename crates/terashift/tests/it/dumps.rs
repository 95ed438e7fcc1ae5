//! `terashift discover` on dumps as people export them.

use serde_json::{Value, json};

use crate::support::Scratch;

fn inventory(dumps: &[(&str, &str)]) -> Value {
    let scratch = Scratch::with(dumps);
    scratch.run("discover . -o out").exits(0);
    serde_json::from_str(&scratch.read("out/inventory.json")).unwrap()
}

#[test]
fn sizes_are_the_same_however_they_were_exported() {
    let exports = [
        "DatabaseName|TableName|CurrentPerm\n\"dw\"|\"sales\"|1234000\n\"dw\"|\"tiny\"|\n",
        "Sizes, 4 March\n\nTableName;DataBaseName;Sum(CurrentPerm)\nsales;dw;1.234.000,00\n;;\ntiny;dw;?\n",
        "DATABASENAME,TABLENAME,CURRENTPERM,Owner\ndw,sales,\"1,234,000\",me\ndw,tiny,NULL,me\nTotal,,\"1,234,000\",\n",
        "DatabaseName\tTableName\tCurrentPerm\ndw   \tsales \t1.23400000000000E 006\ndw\ttiny\t?\n *** 2 rows found.\n",
        "Vproc|DatabaseName|TableName|CurrentPerm\n0|dw|sales|1,000,000.\n1|dw|sales|234,000.\n0|dw|tiny|?\n",
        "DatabaseName|TableName|CurrentPerm\ndw|sales|1234000\nDatabaseName|TableName|CurrentPerm\ndw|tiny|\n",
        "DatabaseName  TableName  CurrentPerm\n------------  ---------  -----------\ndw            sales        1,234,000\ndw            tiny                 ?\n",
    ];
    let expected = json!({"tables": [
        {"database": "dw", "table": "sales", "current_perm_bytes": 1_234_000},
        {"database": "dw", "table": "tiny"},
    ]});
    exports
        .iter()
        .for_each(|export| assert_eq!(inventory(&[("a.csv", export)]), expected, "{export}"));
}

#[test]
fn a_doubtful_dump_is_refused_with_its_line_and_cause() {
    let faults = [
        ("TableName,CurrentPerm\nsales,1,234\n", "a.csv:2: this row has 3 cells"),
        ("TableName|RowCount\nsales|25.000\n", "a.csv:2: `25.000` in RowCount could have decimals"),
        ("TableName|RowCount\nsales|-1\n", "a.csv:2: `-1` in RowCount is not a count"),
        ("TableName|CurrentPerm\nsales|12 GB\n", "a.csv:2: `12 GB` in CurrentPerm is not a number"),
        ("TableName|CurrentPerm\nsales|5\nsales|5\n", "a.csv:3: sales has a second size"),
        (
            "QueryID|SqlRowNo|SqlTextInfo\n3.07E+17|1|SEL\n3.07E+17|2| 1\n",
            "a.csv:3: this piece of a request has no exact QueryID",
        ),
        ("name,size\nsales,5\n", "nothing to read"),
    ];
    for (dump, message) in faults {
        Scratch::with(&[("a.csv", dump)]).run("discover a.csv -o out").exits(2).says(message);
    }
}

#[test]
fn a_missing_privilege_costs_only_its_own_evidence() {
    let statistics =
        "DatabaseName|TableName|ColumnName|RowCount|UniqueValueCount|NullCount|HighModeFreq
        dw|sales|?|900|?|?|?
        dw|sales|store_id|800|40|0|50
        dw|sales|store_id,sale_dt|800|700|0|2";
    let refused = " *** Failure 3523 The user does not have SELECT access to DBC.TableSizeV.\n";
    let columns = json!([{"name": "store_id", "distinct": 40, "nulls": 0, "top_frequency": 50}]);
    assert_eq!(
        inventory(&[("statistics.csv", statistics), ("sizes.csv", refused), ("log.csv", "")]),
        json!({"tables": [{"database": "dw", "table": "sales", "row_count": 900, "columns": columns}]})
    );
}

#[test]
fn a_requests_pieces_are_joined_and_equal_requests_counted() {
    let log = "QueryID|SqlRowNo|DefaultDatabase|SqlTextInfo\n7|2|DW|\"M t;\"\n7|1|DW|\"SEL \"\"a\"\"\nFRO\"\n\
        8|1|dw|\"SEL \"\"a\"\"\nFROM t\"\n9|1|dw|HELP SESSION\n";
    let query = json!({"sql": "SEL \"a\"\nFROM t;", "default_database": "dw", "count": 2});
    assert_eq!(inventory(&[("log.csv", log)]), json!({"workload": {"queries": [query]}}));
}
