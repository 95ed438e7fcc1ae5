//! Zone maps, the unsorted region, and the memory limit.

use terashift_engine::{Engine, Options, Session};

use super::{fill, run, text};

const ROWS: usize = 16_000;
const ONE_MONTH: &str =
    "SELECT COUNT(*) FROM sales WHERE sold BETWEEN '2023-03-01' AND '2023-03-31'";

/// Four years of sales in 97 stores, in no order of either.
fn sales(keys: &str) -> Session {
    let mut session =
        Engine::new(Options { measure: true, block_rows: 16, ..Options::default() }).session();
    run(&mut session, &format!("CREATE TABLE sales (id INT, store INT, sold DATE) {keys}"));
    fill(&mut session, "sales", ROWS, |id| {
        let month = id * 31 % 47;
        [
            id.to_string(),
            (id * 13 % 97).to_string(),
            format!("{}-{}-{}", 2021 + month / 12, month % 12 + 1, id % 28 + 1),
        ]
    });
    session
}

fn skipped_share(session: &mut Session, query: &str) -> f64 {
    let metrics = run(session, query).metrics.unwrap();
    metrics.blocks_skipped as f64 / (metrics.blocks_read + metrics.blocks_skipped) as f64
}

#[test]
fn every_node_reads_its_own_copy_of_a_replicated_table() {
    let read =
        |keys| run(&mut sales(keys), "SELECT SUM(id) FROM sales").metrics.unwrap().blocks_read;
    let (one_copy, nodes) = (ROWS as u64 / 16, 4);
    assert_eq!(read("DISTSTYLE ALL"), nodes * one_copy);
    assert!(read("DISTSTYLE EVEN") < 2 * one_copy);
}

#[test]
fn a_date_filter_skips_most_blocks_only_when_the_date_leads_the_sort_key() {
    let expected = (0..ROWS).filter(|id| id * 31 % 47 == 26).count().to_string();
    for (key, range) in
        [("SORTKEY (sold, store)", 0.9..1.0), ("SORTKEY (store, sold)", 0.0..0.2), ("", 0.0..0.2)]
    {
        let mut session = sales(&format!("DISTKEY (id) {key}"));
        let share = skipped_share(&mut session, ONE_MONTH);
        assert!(range.contains(&share), "{key} skips {share}");
        assert_eq!(text(&mut session, ONE_MONTH), expected);
    }
}

#[test]
fn an_interleaved_key_helps_a_filter_on_either_column() {
    let mut session = sales("DISTKEY (id) INTERLEAVED SORTKEY (store, sold)");
    for query in [ONE_MONTH, "SELECT COUNT(*) FROM sales WHERE store = 20"] {
        let share = skipped_share(&mut session, query);
        assert!((0.6..0.9).contains(&share), "{query} skips {share}");
    }
}

#[test]
fn new_rows_are_unsorted_and_deleted_rows_take_space_until_vacuum() {
    let info = "SELECT diststyle, sortkey1, tbl_rows, estimated_visible_rows, unsorted FROM svv_table_info WHERE \"table\" = 'sales'";
    let mut session = sales("DISTKEY (id) SORTKEY (sold)");
    assert_eq!(text(&mut session, info), "KEY(id)|sold|16000|16000|0.00");
    run(
        &mut session,
        "UPDATE sales SET store = 0 WHERE id < 4000; DELETE FROM sales WHERE id >= 15000",
    );
    assert_eq!(text(&mut session, info), "KEY(id)|sold|20000|15000|20.00");
    run(&mut session, "VACUUM DELETE ONLY sales");
    assert_eq!(text(&mut session, info), "KEY(id)|sold|15000|15000|26.67");
    run(&mut session, "VACUUM sales");
    assert_eq!(text(&mut session, info), "KEY(id)|sold|15000|15000|0.00");
}

#[test]
fn an_automatic_table_is_replicated_until_it_grows() {
    let style = "SELECT diststyle FROM svv_table_info WHERE \"table\" = 'few'";
    let mut session = sales("");
    run(&mut session, "CREATE TABLE few AS SELECT id FROM sales WHERE id < 10");
    assert_eq!(text(&mut session, style), "AUTO(ALL)");
    run(&mut session, "INSERT INTO few SELECT id FROM sales");
    assert_eq!(text(&mut session, style), "AUTO(EVEN)");
    assert_eq!(text(&mut session, "SELECT COUNT(*) FROM few"), "16010");
}

#[test]
fn a_query_past_the_memory_limit_fails_and_changes_nothing() {
    let mut session =
        Engine::new(Options { memory_limit: 4 << 20, ..Options::default() }).session();
    run(&mut session, "CREATE TABLE numbers (n INT)");
    fill(&mut session, "numbers", 3000, |n| [n.to_string()]);
    for hungry in [
        "SELECT a.n FROM numbers a, numbers b",
        "SELECT COUNT(DISTINCT a.n * 3000 + b.n) FROM numbers a, numbers b",
    ] {
        let error = session.execute(&format!("INSERT INTO numbers {hungry}")).unwrap_err();
        assert_eq!(
            (error.sqlstate, error.message.as_str()),
            ("53200", "the query needs more than the memory limit of 4.0 MB")
        );
    }
    assert_eq!(text(&mut session, "SELECT COUNT(*) FROM numbers"), "3000");
}

#[test]
fn what_show_gives_makes_the_same_object_again() {
    let mut session = Engine::new(Options::default()).session();
    let objects = [
        (
            "TABLE bins",
            r#"CREATE TABLE public.bins (
    id integer IDENTITY(5, 2) NOT NULL,
    "order" character varying(8) DEFAULT 'it''s' ENCODE zstd COLLATE case_insensitive,
    PRIMARY KEY (id)
)
DISTSTYLE KEY DISTKEY (id)
SORTKEY ("order", id);"#,
        ),
        (
            "PROCEDURE tidy(INT)",
            "CREATE OR REPLACE PROCEDURE public.tidy(n IN integer, total OUT bigint) NONATOMIC\n\
            LANGUAGE plpgsql\nAS $_$BEGIN total := n; END$_$",
        ),
    ];
    for (object, definition) in objects {
        session.execute(definition).unwrap();
        assert_eq!(text(&mut session, &format!("SHOW {object}")), definition);
    }
    let view =
        "CREATE VIEW ids AS SELECT id FROM public.bins WITH NO SCHEMA BINDING; SHOW VIEW ids";
    assert_eq!(text(&mut session, view), "SELECT id FROM public.bins WITH NO SCHEMA BINDING;");
}
