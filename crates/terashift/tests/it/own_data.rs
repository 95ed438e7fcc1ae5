//! Validation on the team's own samples, against the team's own exports.

use crate::support::{Ran, Scratch};

#[test]
fn the_banks_views_return_their_expected_rows() {
    let scratch = Scratch::with_example("bank");
    scratch.run("convert src -o out").exits(0);
    let json = scratch
        .run("validate out --data src/samples --expect src/expected --format json")
        .exits(0)
        .json();
    let views =
        json["levels"].as_object().unwrap().iter().filter(|(name, _)| name.starts_with("bank_vw."));
    for (name, verdict) in views {
        assert!(json["matched"].as_array().unwrap().contains(&name.as_str().into()), "{name}");
        assert_eq!(verdict["level"], "executed-with-rows");
    }
}

fn converted() -> Scratch {
    let ddl = "CREATE MULTISET TABLE dw.sale (id INTEGER, label VARCHAR(9), amount DECIMAL(9,2), sold DATE);
        REPLACE VIEW dw.third AS SELECT id, label, amount, sold, CAST(id AS FLOAT) / 3 AS part FROM dw.sale;";
    let sample = "id,label,amount,sold\n1,é,1234.50,2024-03-13\n2,,0.5,2024-03-04\n";
    let scratch = Scratch::with(&[("src/dw.sql", ddl), ("data/sale.csv", sample)]);
    scratch.run("convert src -o out").exits(0);
    scratch
}

fn expecting(scratch: &Scratch, export: &str) -> Ran {
    scratch.write("expect/DW.THIRD.txt", export);
    scratch.run("validate out --data data --expect expect")
}

#[test]
fn exports_are_read_as_each_tool_saves_them_and_in_any_order() {
    let scratch = converted();
    for export in [
        "id\tlabel\tamount\tsold\tpart\r\n2\t?\t0.50\t3/4/2024\t0.666666666666667\r\n1\té\t1,234.50\t3/13/2024\t0.333333333333333\r\n",
        "\u{feff}id;label;amount;sold;part\n1;é;1.234,5;13.03.2024;0,333333333333333\n2;;0,5;04.03.2024;0,666666666666667\n",
        "id  label    amount        sold                    part\n--  -----  --------  ----------  ----------------------\n \
         1  é       1234.50  2024/03/13   3.33333333333333E-001\n 2  ?           .50  2024/03/04   6.66666666666667E-001\n",
    ] {
        expecting(&scratch, export).exits(0);
    }
}

#[test]
fn a_difference_shows_its_row_and_column() {
    let ran = expecting(&converted(), "id,amount\n1,1234.51\n2,0.5\n2,0.5\n").exits(1);
    ran.says("expected id='1', amount='1234.51'; got amount='1234.5'").says("missing id='2'");
}

#[test]
fn what_could_be_misread_is_refused_with_the_cause() {
    let scratch = converted();
    expecting(&scratch, "id,sold\n1,03/04/2024\n")
        .exits(2)
        .says("DW.THIRD.txt:2")
        .says("day or its month first");
    expecting(&scratch, "id,colour\n1,red\n").exits(2).says("colour");
    scratch.write("data/sales.csv", "id\n1\n");
    scratch.run("validate out --data data").exits(2).says("sales.csv is named after no table");
}

#[test]
fn parquet_samples_load_by_column_name() {
    let scratch = converted();
    let unload = "UNLOAD ('SELECT 7.25 AS amount, 5 AS id') TO 's3://b/rows' IAM_ROLE DEFAULT PARQUET PARALLEL OFF;";
    scratch.pipe("run - --bucket bucket", unload).exits(0);
    std::fs::remove_file(scratch.path("data/sale.csv")).unwrap();
    scratch.write("data/dw/sale.parquet", scratch.files("bucket").into_values().next().unwrap());
    expecting(&scratch, "id,label,amount\n5,?,7.25\n").exits(0);
}
