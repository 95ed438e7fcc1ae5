//! Each of these would not end if some step were exponential or cubic.

use itertools::Itertools;

use crate::{session, transcript};

fn answer(query: &str) -> Vec<String> {
    transcript(
        &mut session(),
        &format!("CREATE TABLE t (a BIGINT); INSERT INTO t VALUES (1); {query}"),
    )
}

/// `pattern` within itself 60 times, at each `@`.
fn nested(pattern: &str, core: &str) -> String {
    (0..60).fold(core.to_owned(), |inner, _| pattern.replace('@', &inner))
}

#[test]
fn forms_that_test_a_value_more_than_once_nest() {
    for pattern in [
        "COALESCE(@, 0)",
        "NULLIF(@, 0)",
        "CASE @ WHEN 1 THEN 2 WHEN 2 THEN 1 END",
        "DECODE(@, 1, 2, 2, 1)",
        "CASE WHEN @ BETWEEN 1 AND 2 THEN 1 ELSE 0 END",
    ] {
        assert_eq!(answer(&format!("SELECT {} FROM t", nested(pattern, "a"))), ["1"], "{pattern}");
    }
}

#[test]
fn a_deep_key_is_found_inside_a_deeper_item() {
    let key = nested("(@ + 1)", "a");
    assert_eq!(
        answer(&format!("SELECT {} + SUM({key}) FROM t GROUP BY {key}", nested("(@ + 1)", &key))),
        ["182"]
    );
}

#[test]
fn long_lists_and_chains() {
    let (sum, list) = (["a"; 1600].join(" + "), (0..20_000).join(", "));
    let choices = (0..2500).map(|value| format!("(a = {value} AND a < 9)")).join(" OR ");
    assert_eq!(
        answer(&format!("SELECT {sum} FROM t WHERE a IN ({list}) AND ({choices})")),
        ["1600"]
    );
}

#[test]
fn values_that_each_use_the_last_twice() {
    let aliases = (0..40).map(|last| format!("x{last} + x{last} AS x{}", last + 1)).join(", ");
    assert_eq!(
        answer(&format!("SELECT x40 FROM (SELECT a AS x0, {aliases} FROM t WHERE x40 > 0)")),
        [(1_u64 << 40).to_string()]
    );
    let doubled = nested("(SELECT a + a AS a FROM @)", "t");
    assert_eq!(
        answer(&format!("SELECT a FROM {doubled} WHERE a > 0")),
        [(1_u64 << 60).to_string()]
    );
}

#[test]
fn a_plan_that_doubles_at_each_step_is_refused() {
    let steps = (0..40)
        .map(|last| format!("c{} AS (SELECT x.a FROM c{last} x, c{last} y)", last + 1))
        .join(", ");
    assert_eq!(
        answer(&format!("WITH c0 AS (SELECT a FROM t), {steps} SELECT * FROM c40")),
        ["unsupported 0A000"]
    );
}
