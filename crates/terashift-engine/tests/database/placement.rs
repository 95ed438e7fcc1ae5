//! Each of EXPLAIN's labels, with the bytes that its join moves.

use terashift_engine::{Engine, Options, Session};

use super::{fill, run, text};

const FACTS: usize = 8000;
/// The size of the one column, an INTEGER, that each side carries to the join.
const ROW_BYTES: u64 = 4;

/// `facts (id, dim_id)` and `dims (id, other)` on four nodes of four slices.
fn star(fact_keys: &str, dim_keys: &str, dims: usize) -> Session {
    let mut session = Engine::new(Options { measure: true, ..Options::default() }).session();
    run(
        &mut session,
        &format!(
            "CREATE TABLE facts (id INT, dim_id INT) {fact_keys}; CREATE TABLE dims (id INT, other INT) {dim_keys}"
        ),
    );
    fill(&mut session, "facts", FACTS, |id| [id, id * 7 % dims].map(|number| number.to_string()));
    fill(&mut session, "dims", dims, |id| [id, id + 1].map(|number| number.to_string()));
    session
}

/// The bytes that a join of this label moves.
fn moved(session: &mut Session, from: &str, label: &str) -> u64 {
    let query = format!("SELECT COUNT(*) FROM {from} ON facts.dim_id = dims.id");
    let plan = text(session, &format!("EXPLAIN {query}"));
    assert!(plan.contains(label), "{plan}");
    assert_eq!(text(session, &query), FACTS.to_string());
    run(session, &query).metrics.unwrap().bytes_moved
}

/// Three in four redistributed rows leave their node.
fn assert_redistributes(bytes: u64, rows: usize) {
    let share = bytes as f64 / (rows as u64 * ROW_BYTES) as f64;
    assert!((0.7..0.8).contains(&share), "{bytes} bytes for {rows} rows");
}

const JOIN: &str = "facts JOIN dims";

#[test]
fn collocated_keys_move_nothing() {
    assert_eq!(
        moved(&mut star("DISTKEY (dim_id)", "DISTKEY (id)", 4000), JOIN, "Hash Join DS_DIST_NONE"),
        0
    );
}

#[test]
fn collocated_and_sorted_keys_merge() {
    let mut session = star("DISTKEY (dim_id) SORTKEY (dim_id)", "DISTKEY (id) SORTKEY (id)", 4000);
    assert_eq!(moved(&mut session, JOIN, "Merge Join DS_DIST_NONE"), 0);
}

#[test]
fn a_replicated_inner_side_moves_nothing() {
    assert_eq!(
        moved(
            &mut star("DISTSTYLE EVEN", "DISTSTYLE ALL", 4000),
            JOIN,
            "Hash Join DS_DIST_ALL_NONE"
        ),
        0
    );
}

#[test]
fn a_small_inner_side_is_copied_to_the_three_other_nodes() {
    let bytes =
        moved(&mut star("DISTSTYLE EVEN", "DISTSTYLE EVEN", 100), JOIN, "Hash Join DS_BCAST_INNER");
    assert_eq!(bytes, 100 * ROW_BYTES * 3);
}

#[test]
fn the_inner_side_follows_the_outer_key() {
    assert_redistributes(
        moved(
            &mut star("DISTKEY (dim_id)", "DISTKEY (other)", 4000),
            JOIN,
            "Hash Join DS_DIST_INNER",
        ),
        4000,
    );
}

#[test]
fn the_outer_side_follows_the_inner_key() {
    assert_redistributes(
        moved(&mut star("DISTKEY (id)", "DISTKEY (id)", 4000), JOIN, "Hash Join DS_DIST_OUTER"),
        FACTS,
    );
}

#[test]
fn two_large_sides_without_keys_both_move() {
    let bytes =
        moved(&mut star("DISTSTYLE EVEN", "DISTSTYLE EVEN", 4000), JOIN, "Hash Join DS_DIST_BOTH");
    assert_redistributes(bytes, FACTS + 4000);
}

#[test]
fn a_replicated_outer_side_draws_the_inner_to_one_slice() {
    let mut session = star("DISTSTYLE EVEN", "DISTSTYLE ALL", 4000);
    assert_redistributes(
        moved(&mut session, "dims LEFT JOIN facts", "Hash Left Join DS_DIST_ALL_INNER"),
        FACTS,
    );
}

#[test]
fn a_join_without_an_equality_is_a_nested_loop() {
    let plan = text(
        &mut star("DISTSTYLE EVEN", "DISTSTYLE EVEN", 10),
        "EXPLAIN SELECT 1 FROM facts JOIN dims ON dim_id < other",
    );
    assert!(plan.contains("Nested Loop DS_BCAST_INNER"), "{plan}");
}

#[test]
fn grouping_by_the_distribution_key_moves_nothing() {
    let mut session = star("DISTKEY (dim_id)", "", 4000);
    let mut moved_by = |key| {
        run(&mut session, &format!("SELECT {key}, COUNT(*) FROM facts GROUP BY 1"))
            .metrics
            .unwrap()
            .bytes_moved
    };
    assert_eq!(moved_by("dim_id"), 0);
    assert_redistributes(moved_by("id"), FACTS);
}

#[test]
fn a_key_with_one_value_puts_all_the_work_on_one_slice() {
    let share = |keys| {
        run(&mut star(keys, "", 1), "SELECT SUM(id) FROM facts")
            .metrics
            .unwrap()
            .busiest_slice_share
    };
    assert_eq!(share("DISTKEY (dim_id)"), 1.0);
    assert_eq!(share("DISTSTYLE EVEN"), 1.0 / 16.0);
}
