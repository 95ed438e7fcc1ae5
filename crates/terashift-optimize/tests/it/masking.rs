use terashift_optimize::discovery::{Dumps, Sheet};

fn masked_with(definitions: &[&str], requests: &[&str]) -> Vec<String> {
    let mut dumps = Dumps::default();
    definitions.iter().for_each(|sql| assert!(dumps.add_definitions(sql)));
    let rows = requests.iter().map(|sql| (1, vec![Some(sql.to_string())])).collect();
    dumps.add_sheet(&Sheet::new(vec!["QueryText".to_owned()], rows)).unwrap();
    let discovery = dumps.finish(true);
    discovery.inventory.queries().iter().map(|query| query.sql.clone()).collect()
}

#[track_caller]
fn assert_conditions(pairs: &[(&str, &str)]) {
    let query = |condition| format!("SEL a FROM t WHERE {condition};");
    for (written, masked) in pairs {
        assert_eq!(masked_with(&[], &[&query(written)]), [query(masked)]);
    }
}

#[test]
fn values_become_stand_ins_of_the_same_type_and_shape() {
    assert_conditions(&[
        (
            "n = 'O''Hara' OR m = 'o''hara ' OR k = 'Åse'",
            "n = 'X''Xxxa' OR m = 'x''xxxa ' OR k = 'Xxb'",
        ),
        ("e LIKE 'ann.lee@%' AND s = '123-45-6789'", "e LIKE 'xxx.xxa@%' AND s = '000-00-0002'"),
        (
            "id IN (4711, 4712, 9876543210) AND pay = 52345.67",
            "id IN (1001, 1002, 1000000003) AND pay = 10000.04",
        ),
        ("born = DATE '1975-03-14'", "born = DATE '1975-07-01'"),
        (
            "born = '14/03/1975' (DATE, FORMAT 'DD/MM/YYYY')",
            "born = '01/07/1975' (DATE, FORMAT 'DD/MM/YYYY')",
        ),
        ("seen = TIMESTAMP '2024-03-14 09:26:53'", "seen = TIMESTAMP '2024-07-01 00:00:00'"),
        ("b = 'CAFE'XB /* for Ann Lee */", "b = '0000'XB"),
        ("REGEXP_SIMILAR(n, 'ann.*', 'i') = 1", "REGEXP_SIMILAR(n, '.*', 'i') = 1"),
    ]);
}

#[test]
fn ranges_keep_their_span() {
    assert_conditions(&[
        (
            "d BETWEEN DATE '2024-03-14' AND DATE '2024-04-20'",
            "d BETWEEN DATE '2024-03-01' AND DATE '2024-04-07'",
        ),
        (
            "d >= '2024-03-14' AND d < '2024-03-15' AND e > '1975-05-09'",
            "d >= '2024-03-01' AND d < '2024-03-02' AND e > '1975-05-01'",
        ),
        (
            "k BETWEEN 20240314 AND 20240320 AND d > 1240314",
            "k BETWEEN 20240301 AND 20240307 AND d > 1240301",
        ),
        ("id BETWEEN 48713 AND 48813", "id BETWEEN 48000 AND 48100"),
    ]);
}

#[test]
fn the_form_of_a_query_stays() {
    let query = "SEL TOP 500 TO_CHAR(d, 'YYYY-MM'), CAST(a AS VARCHAR(4000)), SUBSTR(n, 1, 120), SUM(x) / 1000 \
        FROM t WHERE y = 2024 AND f = 'Y' AND q < 24 AND d > DATE - 365 - INTERVAL '120' DAY AND e = DATE '9999-12-31' GROUP BY 1, 2, 3;";
    assert_eq!(masked_with(&[], &[query]), [query]);
}

#[test]
fn lookups_of_different_people_become_one_query() {
    let requests = ["EXEC find('Ann', 4711)", "EXEC find('Bob', 9022)"];
    assert_eq!(masked_with(&[], &requests), ["EXEC find('Xxa', 1002);"]);
}

#[test]
fn strings_that_the_definitions_hold_stay_so_that_views_still_match() {
    let view = "REPLACE VIEW dw.v AS SEL CASE WHEN a > 1 THEN 'Gold' END tier, n FROM t;";
    let masked = masked_with(&[view], &["SEL n FROM v WHERE tier = 'GOLD' AND n = 'Ann'"]);
    assert_eq!(masked, ["SEL n FROM v WHERE tier = 'GOLD' AND n = 'Xxa';"]);
}

#[test]
fn what_cannot_be_masked_is_left_out() {
    let requests = [
        "SEL a FROM t WHERE n = 'Ann Le",
        "CREATE USER ann AS PERM = 0 PASSWORD = secret;",
        "SET QUERY_BAND = 'user=ann;' FOR SESSION;",
    ];
    assert_eq!(masked_with(&[], &requests), [""; 0]);
}
