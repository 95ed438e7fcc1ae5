use terashift_engine::{Engine, Options, Rsql};

use crate::{session, transcript};

fn run(script: &str) -> Vec<String> {
    transcript(&mut session(), script)
}

#[test]
fn semicolons_in_quotes_and_comments_do_not_split() {
    assert_eq!(run("SELECT 'a;b' /* ; */, $x$;$x$ -- ;\n; SELECT 'it\\'s;'"), ["a;b|;", "it's;"]);
}

#[test]
fn an_error_sets_the_status_and_the_script_goes_on() {
    let script = r"
        SELECT * FROM missing;
        \echo :ERRORCODE :ERROR :ACTIVITYCOUNT
        SELECT 1 UNION ALL SELECT 1;
        \echo :ERRORCODE :ERROR :ACTIVITYCOUNT :LAST_ERROR_SQLSTATE";
    assert_eq!(run(script), ["rejected 42P01", "42P01 true 0", "1", "1", "00000 false 2 42P01"]);
}

#[test]
fn one_branch_runs() {
    let script = r"
        \set n 2
        \if :n = 1
          \if true
            \echo nested
          \else
            \echo nested else
          \endif
        \elseif :n > 1 AND NOT (:'ERRORCODE' <> '00000')
          \remark 'second//line'
        \elif true
          \echo third
        \else
          SELECT 4;
        \endif";
    assert_eq!(run(script), ["second\nline"]);
}

#[test]
fn a_jump_leaves_its_branch_and_skips_to_the_label() {
    let script = r"
        \if 1 = 1
          \GOTO Done
        \else
          \echo no
        \endif
        \label other
        SELECT 1;
        \LABEL DONE
        \exit 12
        SELECT 2;";
    assert_eq!(run(script), ["exit 12"]);
}

#[test]
fn a_jump_cannot_go_back() {
    assert_eq!(
        run("\\label top\n\\echo once\n\\goto top\n\\echo never"),
        ["once", "rejected 42601"]
    );
}

#[test]
fn on_error_stop_exits_with_3() {
    assert_eq!(
        run("\\set ON_ERROR_STOP on\nSELECT 1 / 0;\nSELECT 2;"),
        ["rejected 22012", "exit 3"]
    );
}

#[test]
fn maxerror_exits_above_its_severity() {
    let script = "\\rset errorlevel 42P01 severity 0\n\\rset maxerror 7\nDROP TABLE missing;\nSELECT 1 / 0;\nSELECT 2;";
    assert_eq!(run(script), ["rejected 42P01", "rejected 22012", "exit 8"]);
}

#[test]
fn gset_fills_variables_that_stay_text_when_quoted() {
    assert_eq!(
        run("SELECT 'o''k' AS word, 3 AS n \\gset\nSELECT :'word', :n + 1, '1'::INT, ':n';"),
        ["o'k|4|1|:n"]
    );
}

#[test]
fn a_request_of_several_statements_is_one_transaction() {
    let script = r"CREATE TABLE t (n INT); INSERT INTO t VALUES (1)\; SELECT 1 / 0\; SELECT 5; SELECT COUNT(*) FROM t;";
    assert_eq!(run(script), ["rejected 22012", "0"]);
}

#[test]
fn no_shell_command_runs() {
    let folder = tempfile::tempdir().unwrap();
    let touch = format!("touch {}", folder.path().join("made").display());
    let script = format!("\\os {touch}\n\\! {touch}\n\\echo `{touch}`\n\\o '|{touch}'");
    assert_eq!(run(&script), ["unsupported 0A000"; 4]);
    assert!(!folder.path().join("made").exists());
}

#[test]
fn exports_and_includes_stay_under_the_named_folders() {
    let (inside, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(inside.path().join("part.sql"), "not sql\nSELECT 1 AS a, NULL AS b;").unwrap();
    let folders = vec![inside.path().to_owned()];
    let engine =
        Engine::new(Options { readable: folders.clone(), writable: folders, ..Options::default() });
    let (named, other) = (inside.path().display(), outside.path().display());
    let script = format!(
        "\\pset null '?'\n\\export report file='{named}/out.txt'\n\\run file='{named}/part.sql' skip=1\n\\export reset
         SELECT 2;\n\\export report file='{other}/out.txt'"
    );
    assert_eq!(transcript(&mut engine.session(), &script), ["2", "unsupported 0A000"]);
    assert_eq!(std::fs::read_to_string(inside.path().join("out.txt")).unwrap(), "a|b\n1|?\n");
    assert!(!outside.path().join("out.txt").exists());
}

#[test]
fn a_prompt_waits_for_the_end_of_a_statement() {
    assert_eq!(
        ["SELECT ';", "SELECT 1", "SELECT 1;", "\\q"].map(Rsql::is_complete),
        [false, false, true, true]
    );
}
