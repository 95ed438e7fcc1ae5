//! Runs the bank's converted nightly load on the engine, from its flat files.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::jobs::Warehouse;
use crate::support::Scratch;

/// Keeps what each job would send, since the engine lives in this process.
const RECORDING_RSQL: &str = "#!/bin/sh\ncat $4 > \"$JOBS/$(ls \"$JOBS\" | wc -l | tr -d ' ')\"\n";

const YESTERDAY: &str = "
    INSERT INTO bank_dw.customer VALUES (101, 'Customer 101', '1980-02-14', 'RET', 'DE', NULL, '2020-01-01');
    INSERT INTO bank_dw.customer_history VALUES (101, '2020-01-01', '9999-12-31', 'Customer 101', 'RET', 'DE', 'Y');
    INSERT INTO bank_dw.account VALUES (11, 'DE11', 101, 1, 7, 'EUR', 'A', '2020-01-01', NULL);
    INSERT INTO bank_dw.account VALUES (12, 'DE12', 101, 1, 3, 'EUR', 'A', '2020-01-01', NULL);";

struct Bank {
    warehouse: Warehouse,
    /// What the shell script gives RSQL, job by job.
    jobs: Vec<String>,
}

impl Bank {
    fn deployed() -> Bank {
        let scratch = Scratch::with_example("bank");
        scratch.run("convert src -o out").exits(0);
        scratch.write("bin/rsql", RECORDING_RSQL);
        fs::set_permissions(scratch.path("bin/rsql"), fs::Permissions::from_mode(0o755)).unwrap();
        fs::create_dir(scratch.path("jobs")).unwrap();
        let path = format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("bash");
        shell.arg(scratch.path("out/sql/jobs/nightly_load.sh")).arg("2024-03-29");
        assert!(
            shell.env("PATH", path).env("JOBS", scratch.path("jobs")).status().unwrap().success()
        );

        let mut warehouse = Warehouse::new();
        for (name, bytes) in scratch.files("src/feeds") {
            warehouse.bucket.write(&format!("landing/{name}"), bytes);
        }
        assert_eq!(warehouse.run(&(scratch.read("out/deploy.sql") + YESTERDAY)), 0);
        let jobs = scratch.files("jobs").into_values().map(|job| String::from_utf8(job).unwrap());
        Bank { warehouse, jobs: jobs.collect() }
    }

    /// Each job's exit code, up to the first that makes the shell script end.
    fn night(&mut self) -> Vec<i32> {
        let mut codes = Vec::new();
        for job in &self.jobs {
            if codes.iter().all(|code| *code == 0) {
                codes.push(self.warehouse.run(job));
            }
        }
        codes
    }
}

#[test]
fn a_second_run_changes_nothing_and_says_so() {
    let mut bank = Bank::deployed();
    for codes in [&[0, 0, 0, 0][..], &[0, 0, 4]] {
        assert_eq!(bank.night(), codes);
        let mut rows = |query| bank.warehouse.rows(query);
        assert_eq!(
            rows(
                "customer_id, full_nm, birth_dt, segment_cd, joined_dt FROM bank_dw.customer ORDER BY 1"
            ),
            [
                "101|Customer 101|1980-02-14|PRV|2020-01-01",
                "102|Customer 102, Zürich|NULL|NULL|2024-03-29",
                "104|Customer 104|1990-07-01|SME|2024-03-29",
            ]
        );
        assert_eq!(
            rows(
                "customer_id, valid_from, valid_to, is_current FROM bank_dw.customer_history ORDER BY 1, 2"
            ),
            [
                "101|2020-01-01|2024-03-28|N",
                "101|2024-03-29|9999-12-31|Y",
                "102|2024-03-29|9999-12-31|Y",
                "104|2024-03-29|9999-12-31|Y",
            ]
        );
        assert_eq!(rows("customer_id FROM bank_stg.customer_in_e1 ORDER BY 1"), ["103", "105"]);
        assert_eq!(
            rows("txn_id, amount, narrative FROM bank_dw.account_txn ORDER BY 1"),
            ["9001|1200.50|Salary", "9002|-45.12|Books, maps", "9003|-300.00|(none)"]
        );
        assert_eq!(
            rows("* FROM bank_mart.branch_month ORDER BY 1"),
            ["3|2024-03-01|1|-300.00", "7|2024-03-01|2|1155.38"]
        );
    }
    assert_eq!(
        bank.warehouse.rows("outcome FROM bank_stg.load_log ORDER BY 1"),
        ["loaded", "nothing new"]
    );
    assert_eq!(
        bank.warehouse.bucket.read("landing/branch_month.txt000"),
        "3     2024-03-01-300.00     \n7     2024-03-011155.38     \n"
    );
}

#[test]
fn a_bad_posting_stops_the_night_at_its_feed() {
    let mut bank = Bank::deployed();
    bank.warehouse.bucket.edit("landing/postings.csv", "1200.50", "12OO.50");
    assert_eq!(bank.night(), [0, 12]);
    assert_eq!(bank.warehouse.rows("txn_id FROM bank_stg.posting_in_e1"), ["9001"]);
    assert_eq!(bank.warehouse.rows("COUNT(*) FROM bank_stg.posting_in"), ["0"]);
}

#[test]
fn a_failure_undoes_the_postings_and_is_logged() {
    let mut bank = Bank::deployed();
    bank.warehouse.run("DROP TABLE bank_mart.branch_month;");
    assert_eq!(bank.night(), [0, 0, 8]);
    assert_eq!(bank.warehouse.rows("COUNT(*) FROM bank_dw.account_txn"), ["0"]);
    assert_eq!(bank.warehouse.rows("outcome FROM bank_stg.load_log"), ["failed"]);
}
