//! The catalog of a whole repository, as `deploy.sql` shows it.

use crate::support::{Scratch, run};

fn deploy_script(files: &[(&str, &str)], exit: i32) -> (String, String) {
    let scratch = Scratch::with(files);
    let ran = scratch.run("convert src -o out --verbose").exits(exit);
    let deploy = scratch.read("out/deploy.sql");
    assert_eq!(run(&deploy).1, [], "{deploy}");
    (deploy, ran.stderr)
}

#[test]
fn objects_follow_what_they_need_whatever_the_order_of_files() {
    let files = [
        ("src/a.sql", "REPLACE VIEW dw.a AS SELECT * FROM dw.b;"),
        ("src/b.sql", "DATABASE dw; REPLACE VIEW b AS SELECT * FROM c;"),
        ("src/c.sql", "CREATE TABLE dw.c (id INTEGER, label CHAR(2));"),
    ];
    let (deploy, _) = deploy_script(&files, 0);
    assert!(
        ["TABLE dw.c", "VIEW dw.b", "VIEW dw.a"].map(|head| deploy.find(head).unwrap()).is_sorted()
    );
    assert!(!deploy.contains('*'));
}

#[test]
fn a_view_follows_a_table_that_it_names_outside_from() {
    let files = [
        ("src/a.sql", "REPLACE VIEW dw.a AS SELECT dw.z.*;"),
        ("src/b.sql", "REPLACE VIEW dw.b AS SELECT label FROM dw.a WHERE label = 'x';"),
        ("src/z.sql", "CREATE TABLE dw.z (id INTEGER, label CHAR(2));"),
    ];
    let (deploy, _) = deploy_script(&files, 0);
    let places = ["TABLE dw.z", "VIEW dw.a", "VIEW dw.b"].map(|head| deploy.find(head).unwrap());
    assert!(places.is_sorted() && !deploy.contains('*'), "{deploy}");
}

#[test]
fn a_view_sees_a_table_as_its_own_script_has_it_so_far() {
    let script = "CREATE TABLE dw.t (id INTEGER);\nREPLACE VIEW dw.v AS SELECT * FROM dw.t;";
    let scratch =
        Scratch::with(&[("src/a.sql", &format!("{script}\nALTER TABLE dw.t ADD later DATE;"))]);
    scratch.run("convert src -o out").exits(0);
    let converted = scratch.read("out/sql/a.sql");
    assert_eq!(converted.matches("later").count(), 1, "{converted}");
}

#[test]
fn only_final_definitions_are_deployed_and_never_a_job() {
    let job = "DROP TABLE dw.t; CREATE MULTISET TABLE dw.t (id INTEGER, gone INTEGER); ALTER TABLE dw.t DROP gone;
        CREATE VOLATILE TABLE scratch (id INTEGER) ON COMMIT PRESERVE ROWS;
        CREATE MULTISET TABLE dw.work AS (SELECT id FROM dw.t) WITH DATA; DELETE FROM dw.t; DROP TABLE dw.work;
        CREATE MULTISET TABLE dw.kept AS (SELECT id FROM dw.t) WITH DATA;";
    let (deploy, _) = deploy_script(
        &[("src/job.sql", job), ("src/patch.sql", "ALTER TABLE dw.t ADD born DATE;")],
        0,
    );
    assert!(deploy.contains("born DATE") && deploy.contains("TABLE dw.kept"), "{deploy}");
    for absent in ["DROP", "DELETE", "INSERT", "ALTER", "gone", "scratch", "dw.work"] {
        assert!(!deploy.contains(absent), "{absent} in {deploy}");
    }
}

#[test]
fn no_conflicting_definition_wins() {
    let files = [
        ("src/old.sql", "CREATE TABLE dw.t (id INTEGER);"),
        ("src/new.sql", "CREATE TABLE dw.t (id BIGINT);"),
        ("src/v.sql", "REPLACE VIEW dw.v AS SELECT id FROM dw.t;"),
    ];
    let (deploy, findings) = deploy_script(&files, 1);
    assert!(
        !deploy.contains("CREATE TABLE")
            && deploy.contains("view dw.v needs dw.t, which is left out"),
        "{deploy}"
    );
    assert!(findings.contains("v.sql:1:37: review [conflicting-definitions]"), "{findings}");
}

#[test]
fn a_repeated_definition_is_deployed_once() {
    let (deploy, findings) = deploy_script(
        &[("src/a.sql", "CREATE TABLE dw.t (id INTEGER);"), ("src/b.sql", "ct DW.T (ID int);")],
        0,
    );
    assert_eq!(deploy.matches("CREATE TABLE").count(), 1);
    assert!(findings.contains("duplicate-definition"));
}

#[test]
fn a_missing_table_is_reported_once_and_views_over_it_deploy() {
    let files = [
        ("src/a.sql", "REPLACE VIEW dw.a AS SELECT id FROM other.t;"),
        ("src/b.sql", "SELECT id FROM other.t;"),
    ];
    let (deploy, findings) = deploy_script(&files, 0);
    assert_eq!(findings.matches("[missing-object]").count(), 1);
    assert!(deploy.contains("VIEW dw.a"));
}

#[test]
fn a_script_may_read_a_column_that_the_final_definition_lacks() {
    let table = "CREATE TABLE dw.t (a INTEGER, b INTEGER, c INTEGER);";
    let query = "SELECT c FROM dw.t WHERE c = 1;";
    let dropping = format!("{query} ALTER TABLE dw.t DROP c;");
    let (deploy, _) = deploy_script(&[("src/a.sql", table), ("src/b.sql", &dropping)], 0);
    assert!(deploy.contains("b INTEGER") && !deploy.contains("c INTEGER"), "{deploy}");

    let copying = format!("{table} {query} DROP TABLE dw.t; CREATE TABLE dw.t AS gone WITH DATA;");
    let scratch = Scratch::with(&[("src/a.sql", &copying)]);
    assert_eq!(scratch.run("convert src -o out --format json").json()["statements"]["total"], 4);
}
