//! Faults planted in the correct output of `tests/faults`, each of which validation must catch.

use rayon::prelude::*;

use crate::support::{Scratch, checkout};

/// The file, the correct text, the faulty text, and a part of what validation must then say.
const FAULTS: [(&str, &str, &str, &str); 45] = [
    ("sql/load.bteq", "WHERE NOT (amount >= 0)", "WHERE FALSE", "breaks a check"),
    ("sql/tables.sql", "(30) COLLATE CASE_INSENSITIVE", "(30)", "must be collate"),
    ("deploy.sql", "HAVING COUNT(*) > 1) THEN", "HAVING COUNT(*) < 1) THEN", "duplicates"),
    ("sql/tables.sql", "price DECIMAL(9,2)", "price DECIMAL(9,0)", "would be cut"),
    ("sql/tables.sql", "    title VARCHAR(30) COLLATE CASE_INSENSITIVE,\n", "", "has no column"),
    ("sql/load.bteq", "shop.latest');\nCOMMIT;", "shop.latest');", "never committed"),
    ("deploy.sql", "SET stock = 0", "SET stok = 0", "stok"),
    ("support.sql", "LANGUAGE plpgsql", "LANGUAGE", "support.sql"),
    (
        "sql/load.bteq",
        "EXCEPT\nSELECT\n    item_id,\n    \"tag\"\nFROM shop.tagged",
        "",
        "duplicates",
    ),
    ("sql/tables.sql", "title VARCHAR(30)", "title VARCHAR(10)", "does not fit"),
    ("sql/tables.sql", "grade VARCHAR(6)", "grade CHAR(6)", "does not fit"),
    ("sql/tables.sql", "stock BIGINT", "stock INTEGER", "does not fit"),
    ("sql/tables.sql", "price DECIMAL(9,2)", "price DECIMAL(8,2)", "does not fit"),
    ("sql/tables.sql", "added DATE", "added DATE NOT NULL", "does not fit"),
    ("sql/tables.sql", "sku VARCHAR(24)", "sku VARCHAR(24) ENCODE az64", "az64"),
    ("sql/tables.sql", "stock BIGINT", "stock BYTEINT", "byteint"),
    ("sql/tables.sql", "title VARCHAR(30)", "title VARCHAR(70000)", "65535"),
    ("sql/tables.sql", "price DECIMAL(9,2)", "price DECIMAL(39,2)", "38"),
    ("sql/tables.sql", "\"tag\" VARCHAR(36)", "tag VARCHAR(36)", "42601"),
    ("sql/tables.sql", "DISTKEY(item_id)", "DISTKEY(itemid)", "itemid"),
    ("sql/tables.sql", "DISTKEY(item_id)", "DISTSTYLE ALL DISTKEY(item_id)", "dist"),
    ("sql/tables.sql", "stock BIGINT", "stock BIGINT CHECK (stock > 0)", "check"),
    ("sql/tables.sql", "seen DATE", "seen DATE COLLATE CASE_INSENSITIVE", "collat"),
    ("sql/tables.sql", "seen DATE", "seen DATE,\n    seen DATE", "seen"),
    ("sql/views.sql", "added + 7", "NOW()", "now"),
    ("sql/views.sql", "added + 7", "SUBSTR(title, 1, 2)", "substr"),
    ("sql/views.sql", "added + 7", "ZEROIFNULL(stock)", "zeroifnull"),
    ("sql/views.sql", "added + 7", "added + added", "date"),
    ("sql/views.sql", "added + 7", "addded + 7", "addded"),
    ("sql/views.sql", " ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW", "", "frame"),
    ("sql/views.sql", "COLLATE(f.\"tag\", 'case_sensitive')", "f.\"tag\"", "collat"),
    ("sql/views.sql", "GROUP BY i.item_id", "GROUP BY i.sku", "group by"),
    ("sql/views.sql", "FROM shop.item\n", "FROM item\n", "views.sql"),
    ("sql/views.sql", "    i.item_id,", "    item_id,", "ambiguous"),
    ("sql/load.bteq", "EXCEPT", "UNION ALL", "duplicates"),
    ("sql/load.bteq", "HAVING COUNT(*) > 1", "HAVING COUNT(*) < 1", "duplicates"),
    ("sql/load.bteq", "LEFT(MAX(\"tag\"), 3)", "MAX(\"tag\")", "too long"),
    ("sql/load.bteq", "WHERE seen IS NULL", "WHERE seen_on IS NULL", "seen_on"),
    ("sql/load.bteq", "\\label failed", "\\label failure", "failed"),
    ("sql/load.bteq", "\\endif\n\nBEGIN", "\nBEGIN", "endif"),
    ("sql/reprice.sql", "SET stock = 0", "SET stok = 0", "stok"),
    ("sql/reprice.sql", "END IF;", "", "42601"),
    (
        "deploy.sql",
        "CREATE TABLE shop.feed",
        "CREATE MATERIALIZED VIEW shop.early AS SELECT seen FROM shop.feed;\nCREATE TABLE shop.feed",
        "shop.feed",
    ),
    ("deploy.sql", "CREATE SCHEMA IF NOT EXISTS shop;", "", "schema"),
    ("deploy.sql", "PROCEDURE terashift.refuse_if", "PROCEDURE terashift.refuse", "refuse_if"),
];

#[test]
fn each_planted_fault_is_caught_and_the_unchanged_output_passes() {
    let correct = Scratch::with(&[]);
    correct
        .run(&format!("convert {} -o out --validate", checkout("tests/faults").display()))
        .exits(0);
    let files = correct.files("out");
    let miss = |(path, right, wrong, expected): &(&str, &str, &str, &str)| {
        let scratch = Scratch::with(&[]);
        files.iter().for_each(|(path, bytes)| scratch.write(path, bytes));
        scratch.edit(path, right, wrong);
        let ran = scratch.run("validate .");
        let said = ran.stderr.to_lowercase();
        let is_caught = ran.code == 1 && said.contains(": rejected") && said.contains(expected);
        (!is_caught).then(|| format!("`{wrong}` for `{right}` exits {}:\n{}", ran.code, ran.stderr))
    };
    let missed: Vec<_> = FAULTS.par_iter().filter_map(miss).collect();
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}
