//! `terashift serve`, through real clients.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};

use itertools::Itertools;
use postgres::error::SqlState;
use postgres::{Client, NoTls, SimpleQueryMessage};

use crate::support::{Scratch, checkout, skip};

const PASSWORD: &str = "hunter-2-secret";

/// Stops when it is dropped.
struct Served {
    child: Child,
    port: String,
    password: String,
}

impl Served {
    fn start(scratch: &Scratch, arguments: &str) -> Served {
        let mut command = scratch.command(&format!("serve --port 0 {arguments}"));
        let served = Served::by(command.env("TERASHIFT_PASSWORD", PASSWORD));
        assert!(!served.password.contains(PASSWORD), "a given password is not printed");
        served
    }

    fn by(command: &mut Command) -> Served {
        let mut child = command.spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let (url, password) = lines.take(2).collect_tuple().unwrap();
        let (_, port) = url.trim_end_matches("/dev").split_once("@127.0.0.1:").unwrap();
        Served { child, port: port.into(), password: password.replace("Password: ", "") }
    }

    fn url(&self, password: &str) -> String {
        format!("postgres://awsuser:{password}@127.0.0.1:{}/dev?sslmode=disable", self.port)
    }

    fn client(&self) -> Client {
        Client::connect(&self.url(PASSWORD), NoTls).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The rows of a simple query, one a line.
fn rows(client: &mut Client, sql: &str) -> String {
    let messages = client.simple_query(sql).unwrap();
    let rows = messages.iter().filter_map(|message| match message {
        SimpleQueryMessage::Row(row) => {
            Some((0..row.len()).map(|at| row.get(at).unwrap_or("NULL")).join("|"))
        }
        _ => None,
    });
    rows.collect_vec().join("\n")
}

fn state(client: &mut Client, sql: &str) -> SqlState {
    client.batch_execute(sql).unwrap_err().code().unwrap().clone()
}

/// What a program printed. It must succeed and say nothing on standard error.
fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !errors.contains("ERROR"), "{command:?}: {errors}");
    String::from_utf8(output.stdout).unwrap()
}

fn converted_bank() -> Scratch {
    let scratch = Scratch::with_example("bank");
    assert!(scratch.run("convert src -o out").code < 2);
    scratch
}

#[test]
fn psql_deploys_the_example_and_describes_it() {
    if Command::new("psql").arg("--version").output().is_err() {
        return skip("`serve`", "psql");
    }
    let scratch = converted_bank();
    let served = Served::start(&scratch, "");
    let psql = |flag: &str, text: &str| {
        let mut command = Command::new("psql");
        command.current_dir(scratch.path("")).args(["-XA", &served.url(PASSWORD), flag, text]);
        printed(&mut command)
    };
    psql("-f", "out/deploy.sql");
    assert!(psql("-c", "SELECT * FROM bank_vw.top_customers").ends_with("(0 rows)\n"));
    psql("-c", "CREATE TABLE notes (id INTEGER NOT NULL, body VARCHAR(9) DEFAULT 'none')");
    for (command, line) in [
        (r"\dt", "public|notes|table|awsuser\n(1 row)"),
        (r"\d", "public|notes|table|awsuser\n(1 row)"),
        (r"\dt bank_dw.txn*", "bank_dw|txn_archive|table|awsuser\n(1 row)"),
        (r"\dv bank_vw.*", "bank_vw|open_alerts|view|awsuser"),
        (r"\dn", "bank_ref|awsuser"),
        (r"\d notes", "id|integer||not null|\nbody|character varying(9)|||'none'"),
        (r"\d+ bank_dw.txn_archive", "amount|numeric(15,2)||not null|"),
        (r"\d+ bank_vw.account_statement", "net_amt|numeric(16,2)"),
    ] {
        let shown = psql("-c", command);
        assert!(shown.contains(line), "{command}:\n{shown}");
    }
}

#[test]
fn amazons_connector_runs_a_parameterised_query_and_a_call() {
    let found = Command::new("python3").args(["-c", "import redshift_connector"]).output();
    if !found.is_ok_and(|output| output.status.success()) {
        return skip("`serve`", "redshift_connector");
    }
    let served = Served::start(&Scratch::with(&[]), "");
    let mut python = Command::new("python3");
    python.arg(checkout("tests/connector.py")).arg(&served.port);
    assert_eq!(printed(python.env("PGPASSWORD", PASSWORD)), "ok\n");
}

#[test]
fn validation_against_the_server_agrees_with_local_validation() {
    let scratch = converted_bank();
    let served = Served::start(&scratch, "");
    let local = scratch.run("validate out --format json").json();
    let target = format!("validate out --format json --target {}", served.url(PASSWORD));
    let remote = scratch.run(&target).json();
    for part in ["failures", "statements", "objects", "levels"] {
        assert_eq!(remote[part], local[part], "{part}");
    }
    // Without the views it would be far fewer.
    assert!(remote["target"]["sent"].as_u64() > Some(170), "{}", remote["target"]);
    assert_eq!(
        rows(&mut served.client(), "SELECT schema_name FROM information_schema.schemata"),
        "public"
    );
}

#[test]
fn a_conversion_is_served_with_its_samples() {
    let scratch = converted_bank();
    let served = Served::start(&scratch, "out --data src/samples");
    let expected = scratch.read("src/expected/bank_vw.active_account.csv").lines().count() - 1;
    let count = rows(&mut served.client(), "SELECT COUNT(*) FROM bank_vw.active_account");
    assert_eq!(count, expected.to_string());
}

#[test]
fn twenty_writers_lose_no_committed_row() {
    let served = Served::start(&Scratch::with(&[]), "");
    let tables =
        "CREATE TABLE log (writer INTEGER, turn INTEGER); CREATE TABLE total AS SELECT 0 AS n";
    served.client().batch_execute(tables).unwrap();
    let write = |writer: i32| {
        let mut client = served.client();
        client.batch_execute("CREATE TEMP TABLE mine (turn INTEGER)").unwrap();
        for turn in 0..5_i32 {
            let values = [
                (&writer as _, postgres::types::Type::INT4),
                (&turn as _, postgres::types::Type::INT4),
            ];
            client.query_typed("INSERT INTO log VALUES ($1, $2)", &values).unwrap();
            client.batch_execute("UPDATE total SET n = n + 1").unwrap();
            client.batch_execute("BEGIN; INSERT INTO log VALUES (-1, -1); ROLLBACK").unwrap();
            client.batch_execute("INSERT INTO mine VALUES (1)").unwrap();
            let own = format!("SELECT COUNT(*) FROM log WHERE writer = {writer}");
            assert_eq!(rows(&mut client, &own), (turn + 1).to_string());
        }
        assert_eq!(rows(&mut client, "SELECT COUNT(*) FROM mine"), "5");
    };
    std::thread::scope(|scope| (0..20).for_each(|writer| drop(scope.spawn(move || write(writer)))));
    let totals = "SELECT COUNT(*), COUNT(DISTINCT writer * 5 + turn), MAX(n) FROM log, total";
    assert_eq!(rows(&mut served.client(), totals), "100|100|100");
}

#[test]
fn a_dropped_connection_leaves_nothing() {
    let served = Served::start(&Scratch::with(&[]), "");
    let (mut leaver, mut stayer) = (served.client(), served.client());
    leaver
        .batch_execute("CREATE TABLE t (id INTEGER); CREATE TEMP TABLE mine (id INTEGER)")
        .unwrap();
    leaver
        .batch_execute("BEGIN; INSERT INTO t VALUES (1); CREATE TABLE made (id INTEGER)")
        .unwrap();
    assert_eq!(state(&mut stayer, "SELECT * FROM mine"), SqlState::UNDEFINED_TABLE);
    drop(leaver);
    // This waits for the lock that the other held.
    stayer.batch_execute("INSERT INTO t VALUES (2)").unwrap();
    assert_eq!(rows(&mut stayer, "SELECT id FROM t"), "2");
    assert_eq!(rows(&mut stayer, "SELECT table_name FROM information_schema.tables"), "t");
}

#[test]
fn only_the_password_gets_in() {
    let scratch = Scratch::with(&[]);
    let start = || Served::by(scratch.command("serve --port 0").env_remove("TERASHIFT_PASSWORD"));
    let (served, other) = (start(), start());
    let mut client = Client::connect(&served.url(&served.password), NoTls).unwrap();
    client.batch_execute("CREATE USER ann PASSWORD 'Another1'").unwrap();
    let as_ann = served.url("Another1").replace("awsuser", "ann");
    for url in [served.url(&other.password), served.url(""), as_ann] {
        let refusal = Client::connect(&url, NoTls).err().unwrap();
        assert_eq!(refusal.code(), Some(&SqlState::INVALID_PASSWORD), "{refusal}");
    }
    let empty = scratch.command("serve --port 0").env("TERASHIFT_PASSWORD", "").output().unwrap();
    assert_eq!(empty.status.code(), Some(2));
}

#[test]
fn statements_sent_together_are_one_transaction_and_errors_fail_it() {
    let served = Served::start(&Scratch::with(&[]), "");
    let mut client = served.client();
    client.batch_execute("CREATE TABLE t (name VARCHAR(40))").unwrap();
    assert_eq!(
        state(&mut client, "INSERT INTO t VALUES ('a'); SELECT 1 / 0"),
        SqlState::DIVISION_BY_ZERO
    );
    client.batch_execute("BEGIN; INSERT INTO t VALUES ('b')").unwrap();
    assert!(client.prepare("SELECT nothing FROM t").is_err());
    assert_eq!(state(&mut client, "SELECT 1"), SqlState::IN_FAILED_SQL_TRANSACTION);
    client.batch_execute("COMMIT").unwrap();

    let awkward = r"it's \'; $2 --";
    assert_eq!(client.execute("INSERT INTO t VALUES ($1), ('z')", &[&awkward]).unwrap(), 2);
    let mut transaction = client.transaction().unwrap();
    let portal = transaction.bind("SELECT name FROM t ORDER BY 1", &[]).unwrap();
    for expected in [&[awkward][..], &["z"], &[]] {
        let page = transaction.query_portal(&portal, 1).unwrap();
        assert_eq!(page.iter().map(|row| row.get::<_, &str>(0)).collect_vec(), expected);
    }
}

#[test]
fn files_are_only_under_the_named_folder() {
    let scratch = Scratch::with(&[("bucket/in/a.txt", "1\n"), ("private.txt", "2\n")]);
    let served = Served::start(&scratch, "--bucket bucket");
    let mut client = served.client();
    client
        .batch_execute("CREATE TABLE t (id INTEGER); COPY t FROM 's3://b/in/' IAM_ROLE default")
        .unwrap();
    client.batch_execute("UNLOAD ('SELECT * FROM t') TO 's3://b/out/' IAM_ROLE default").unwrap();
    let before = scratch.files("");
    let private = scratch.path("private.txt").display().to_string();
    for place in ["s3://b/../private.txt", "private.txt", &private] {
        for statement in ["COPY t FROM", "UNLOAD ('SELECT * FROM t') TO"] {
            state(&mut client, &format!("{statement} '{place}' IAM_ROLE default"));
        }
    }
    assert_eq!((rows(&mut client, "SELECT id FROM t"), scratch.files("")), ("1".into(), before));
}
