use terashift_ir::{Command, StatementKind};
use terashift_optimize::discovery::{Dumps, Sheet, collector};
use terashift_teradata::parse_script;

#[test]
fn the_collector_only_reads() {
    for databases in [vec![], vec!["dw".to_owned(), "o'brien".to_owned()]] {
        for statement in parse_script(&collector(&databases, 30), &Default::default()) {
            let reads = match &statement.kind {
                StatementKind::Command(command) => {
                    !matches!(**command, Command::Os(_) | Command::Load(_))
                }
                kind => matches!(kind, StatementKind::Query(_) | StatementKind::Empty),
            };
            assert!(reads, "{statement:?}");
        }
    }
}

#[test]
fn every_header_that_the_collector_writes_is_read() {
    let script = collector(&[], 30);
    let headers = script.split("(TITLE '").skip(1).filter_map(|rest| rest.split('\'').next());
    let headers: Vec<_> = headers.filter(|header| !header.is_empty()).collect();
    assert_eq!(headers.len(), 5);
    assert!(
        headers.iter().all(|header| Sheet::is_in(header) && header.split('|').all(Sheet::knows))
    );
}

#[test]
fn each_object_gets_a_file_inside_its_databases_folder() {
    let marked = "\n-- object: DW.Sales\n\nCREATE SET TABLE DW.Sales (a INTEGER) PRIMARY INDEX (a);\n\n-- object: DW.../v\nREPLACE VIEW \"../v\" AS SEL a FROM Sales\n-- object: DW.no_access\n";
    let plain = " *** Text of DDL statement returned.\nDATABASE stg;\nCREATE TABLE a_b (a INT);\nCREATE TABLE \"a b\" (a INT);\n";
    let mut dumps = Dumps::default();
    assert!(dumps.add_definitions(marked) && dumps.add_definitions(plain));
    let files: Vec<_> =
        dumps.finish(true).definitions.into_iter().map(|file| (file.path, file.sql)).collect();
    let expected = [
        ("dw/___v.sql", "DATABASE DW;\n\nREPLACE VIEW \"../v\" AS SEL a FROM Sales;\n"),
        ("dw/sales.sql", "CREATE SET TABLE DW.Sales (a INTEGER) PRIMARY INDEX (a);\n"),
        ("stg/a_b.sql", "DATABASE stg;\n\nCREATE TABLE \"a b\" (a INT);\n"),
        ("stg/a_b_2.sql", "DATABASE stg;\n\nCREATE TABLE a_b (a INT);\n"),
    ];
    assert_eq!(files, expected.map(|(path, sql)| (path.to_owned(), sql.to_owned())));
}
