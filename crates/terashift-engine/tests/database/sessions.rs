//! Isolation, locks and forks.

use std::thread;

use terashift_engine::{Block, Engine, Options, Session};

use super::{run, text};

/// Two tables, `a` and `b`, of one row each.
fn database() -> Engine {
    let engine = Engine::new(Options::default());
    run(&mut engine.session(), "CREATE TABLE a AS SELECT 0 AS n; CREATE TABLE b AS SELECT 0 AS n");
    engine
}

fn in_20_sessions(engine: &Engine, work: impl Fn(&mut Session) + Sync) {
    thread::scope(|scope| (0..20).for_each(|_| _ = scope.spawn(|| work(&mut engine.session()))));
}

fn assert_isolation_violation(session: &mut Session, sql: &str) {
    assert!(session.execute(sql).unwrap_err().message.contains("Serializable isolation violation"));
}

#[test]
fn concurrent_inserts_all_arrive_with_their_own_identities() {
    let engine = database();
    run(&mut engine.session(), "CREATE TABLE log (id INT IDENTITY(1, 1), n INT)");
    in_20_sessions(&engine, |session| {
        run(
            session,
            "INSERT INTO log (n) VALUES (1); BEGIN; SELECT n FROM a; INSERT INTO log (n) VALUES (2); COMMIT",
        );
    });
    assert_eq!(text(&mut engine.session(), "SELECT COUNT(DISTINCT id), SUM(n) FROM log"), "40|60");
}

#[test]
fn concurrent_updates_wait_for_one_another() {
    let engine = database();
    in_20_sessions(&engine, |session| drop(run(session, "UPDATE a SET n = n + 1")));
    assert_eq!(text(&mut engine.session(), "SELECT n FROM a"), "20");
}

#[test]
fn lock_makes_reading_then_writing_safe() {
    let engine = database();
    in_20_sessions(&engine, |session| {
        let next = text(session, "BEGIN; LOCK a; SELECT MAX(n) + 1 FROM a");
        run(session, &format!("INSERT INTO a VALUES ({next}); COMMIT"));
    });
    assert_eq!(text(&mut engine.session(), "SELECT COUNT(DISTINCT n), MAX(n) FROM a"), "21|20");
}

#[test]
fn a_transaction_sees_its_snapshot_and_its_own_rows_and_commits_beside_others() {
    let engine = database();
    let (mut first, mut second) = (engine.session(), engine.session());
    run(&mut first, "BEGIN; SELECT n FROM a");
    run(&mut second, "INSERT INTO a VALUES (1)");
    assert_eq!(text(&mut first, "INSERT INTO a VALUES (10); SELECT SUM(n) FROM a"), "10");
    assert_eq!(text(&mut second, "SELECT SUM(n) FROM b"), "0");
    assert_eq!(text(&mut first, "COMMIT; SELECT SUM(n) FROM a"), "11");
}

#[test]
fn an_update_from_a_stale_snapshot_is_refused() {
    let engine = database();
    let (mut first, mut second) = (engine.session(), engine.session());
    run(&mut first, "BEGIN; SELECT n FROM a");
    run(&mut second, "UPDATE a SET n = 5");
    assert_isolation_violation(&mut first, "UPDATE a SET n = n + 1");
    assert_eq!(first.block(), Block::Failed);
    assert_eq!(text(&mut first, "COMMIT; SELECT n FROM a"), "5");
}

#[test]
fn of_two_transactions_that_miss_each_others_writes_the_later_is_refused() {
    let engine = database();
    let (mut first, mut second) = (engine.session(), engine.session());
    run(&mut first, "BEGIN; INSERT INTO b SELECT COUNT(*) FROM a");
    run(&mut second, "BEGIN; INSERT INTO a SELECT COUNT(*) FROM b");
    run(&mut first, "COMMIT");
    assert_isolation_violation(&mut second, "COMMIT");
    assert_eq!(
        text(&mut second, "SELECT (SELECT COUNT(*) FROM a), (SELECT COUNT(*) FROM b)"),
        "1|2"
    );
}

#[test]
fn a_deadlock_fails_one_side_and_frees_the_other() {
    let engine = database();
    let (mut first, mut second) = (engine.session(), engine.session());
    run(&mut first, "BEGIN; LOCK a");
    run(&mut second, "BEGIN; LOCK b");
    let other = thread::spawn(move || second.execute("LOCK a"));
    let results = [first.execute("LOCK b"), other.join().unwrap()];
    let codes: Vec<_> =
        results.into_iter().filter_map(Result::err).map(|error| error.sqlstate).collect();
    assert_eq!(codes, ["40P01"]);
}

#[test]
fn a_closed_session_leaves_no_lock_row_or_temporary_table() {
    let engine = database();
    let (mut first, mut second) = (engine.session(), engine.session());
    run(
        &mut first,
        "CREATE TEMP TABLE mine (n INT); CREATE VIEW #over_a AS SELECT n FROM a; BEGIN; LOCK a; DELETE FROM b",
    );
    assert_eq!(second.execute("SELECT n FROM mine").unwrap_err().sqlstate, "42P01");
    drop(first);
    assert_eq!(text(&mut second, "DROP TABLE a; SELECT COUNT(*) FROM b"), "1");
}

#[test]
fn after_an_error_a_block_refuses_everything_and_keeps_nothing() {
    let mut session = database().session();
    run(&mut session, "BEGIN; DELETE FROM a; DROP TABLE b");
    assert_eq!(session.execute("SELECT 1 / 0").unwrap_err().sqlstate, "22012");
    assert_eq!(session.execute("SELECT 1").unwrap_err().sqlstate, "25P02");
    assert_eq!(run(&mut session, "COMMIT").tag, "ROLLBACK");
    assert_eq!(text(&mut session, "SELECT COUNT(*) FROM a, b"), "1");
}

#[test]
fn a_statement_that_fails_on_its_last_row_changes_nothing() {
    let mut session = database().session();
    run(&mut session, "CREATE TABLE strict (n INT NOT NULL); INSERT INTO strict VALUES (1), (2)");
    for sql in [
        "INSERT INTO strict VALUES (3), (NULL)",
        "UPDATE strict SET n = NULLIF(n + 1, 3)",
        "DROP TABLE strict, missing",
    ] {
        session.execute(sql).unwrap_err();
        assert_eq!(text(&mut session, "SELECT SUM(n) FROM strict"), "3", "{sql}");
    }
}

#[test]
fn a_fork_and_its_origin_go_their_own_ways() {
    let engine = database();
    let fork = engine.fork();
    run(&mut fork.session(), "UPDATE a SET n = 1");
    run(&mut engine.session(), "UPDATE b SET n = 2");
    let both = |engine: &Engine| text(&mut engine.session(), "SELECT a.n, b.n FROM a, b");
    assert_eq!([both(&engine), both(&fork)], ["0|2", "1|0"]);
}

#[test]
fn checking_finds_faults_and_changes_nothing() {
    let mut session = database().session();
    for sql in
        ["DELETE FROM a", "TRUNCATE a", "DROP TABLE a", "INSERT INTO a VALUES (1 / 0)", "BEGIN"]
    {
        session.check(sql).unwrap();
    }
    assert_eq!(session.check("UPDATE a SET m = 1").unwrap_err().sqlstate, "42703");
    assert_eq!(session.block(), Block::None);
    assert_eq!(text(&mut session, "SELECT COUNT(*) FROM a"), "1");
}

#[test]
fn parameters_are_values_and_never_sql() {
    let outcome = database()
        .session()
        .execute_with("SELECT n + $1, $2 FROM a", &[Some("4".into()), Some("'; --".into())]);
    assert_eq!(
        outcome.unwrap().result.unwrap().rows,
        [[Some("4".to_owned()), Some("'; --".to_owned())]]
    );
}
