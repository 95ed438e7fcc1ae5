use std::fs;

use tempfile::TempDir;
use terashift_engine::{Engine, Options, Session};

use crate::transcript;

struct Bucket {
    folder: TempDir,
    session: Session,
}

impl Bucket {
    fn holding(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let session =
            Engine::new(Options { bucket: Some(folder.path().to_owned()), ..Options::default() })
                .session();
        Self { folder, session }
    }

    fn run(&mut self, script: &str) -> Vec<String> {
        transcript(&mut self.session, script)
    }

    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }
}

fn load(columns: &str, text: &str, parameters: &str) -> Vec<String> {
    Bucket::holding(&[("in", text)]).run(&format!(
        "CREATE TABLE t ({columns}); COPY t FROM 's3://b/in' IAM_ROLE DEFAULT {parameters}; SELECT * FROM t ORDER BY 1;"
    ))
}

#[test]
fn copy_keeps_empty_strings_and_truncates_decimals_unless_told() {
    let (columns, text) = ("d DECIMAL(4,1), s VARCHAR(3), n INT", "1.29||\n2|\\N|7\n");
    assert_eq!(load(columns, text, ""), ["1.2||NULL", "2.0|NULL|7"]);
    assert_eq!(load(columns, text, "ROUNDEC EMPTYASNULL"), ["1.3|NULL|NULL", "2.0|NULL|7"]);
}

#[test]
fn copy_reads_csv_fixed_width_and_date_pictures() {
    assert_eq!(
        load("n INT, s VARCHAR(9)", "n,s\r\n1,\"a,\"\"b\"\"\"\r\n", "CSV IGNOREHEADER 1"),
        ["1|a,\"b\""]
    );
    assert_eq!(
        load("s VARCHAR(4), n INT", "é   12\n", "FIXEDWIDTH 's:3,n:3' TRIMBLANKS"),
        ["é|12"]
    );
    assert_eq!(load("d DATE", "31/01/2030\n", "DATEFORMAT 'DD/MM/YYYY'"), ["2030-01-31"]);
}

#[test]
fn copy_loads_nothing_once_bad_rows_reach_maxerror() {
    let text = "1|a\nx|b\n3\n4|d\n";
    assert_eq!(load("n INT, s CHAR", text, "MAXERROR 2"), ["rejected XX000"]);
    assert_eq!(load("n INT, s CHAR", text, "MAXERROR 3"), ["1|a", "4|d"]);
}

#[test]
fn copy_skips_identity_columns_without_explicit_ids() {
    assert_eq!(load("id INT IDENTITY(5, 1), n INT", "9\n", ""), ["5|9"]);
    assert_eq!(load("id INT IDENTITY(5, 1), n INT", "8|9\n", "EXPLICIT_IDS"), ["8|9"]);
}

#[test]
fn every_format_survives_a_round_trip() {
    for (unload, copy) in [
        ("ESCAPE NULL AS '~'", "ESCAPE NULL AS '~'"),
        ("ADDQUOTES ESCAPE GZIP NULL AS '~'", "REMOVEQUOTES ESCAPE GZIP NULL AS '~'"),
        ("CSV HEADER NULL AS '~'", "CSV IGNOREHEADER 1 NULL AS '~'"),
        ("FORMAT AS PARQUET", "FORMAT AS PARQUET"),
    ] {
        let script = format!(
            r#"CREATE TABLE t (s VARCHAR(20), d DECIMAL(6,2), ts TIMESTAMP, b BOOLEAN); CREATE TABLE u (LIKE t);
            INSERT INTO t VALUES ('a|b,"c"\n\\', -1.5, '2030-01-31 01:02:03.5', TRUE), (NULL, NULL, NULL, NULL);
            UNLOAD ('SELECT * FROM t') TO 's3://b/out/t_' IAM_ROLE DEFAULT MANIFEST {unload};
            COPY u FROM 's3://b/out/t_manifest' IAM_ROLE DEFAULT MANIFEST {copy};
            SELECT COUNT(*) FROM (SELECT * FROM t INTERSECT SELECT * FROM u);"#
        );
        assert_eq!(Bucket::holding(&[]).run(&script), ["2"], "{unload}");
    }
}

#[test]
fn unload_keeps_order_partitions_and_does_not_overwrite() {
    let mut bucket = Bucket::holding(&[]);
    let script = "CREATE TABLE t (n INT, k VARCHAR(5)); INSERT INTO t VALUES (2, '../x'), (1, NULL), (3, '../x');
        UNLOAD ('SELECT * FROM t ORDER BY n DESC') TO 's3://b/all' IAM_ROLE DEFAULT PARALLEL OFF FIXEDWIDTH '0:2,1:4';
        UNLOAD ('SELECT 1') TO 's3://b/all' IAM_ROLE DEFAULT;
        UNLOAD ('SELECT * FROM t ORDER BY n') TO 's3://b/by' IAM_ROLE DEFAULT PARALLEL OFF PARTITION BY (k);
        UNLOAD ('SELECT * FROM t LIMIT 1') TO 's3://b/few' IAM_ROLE DEFAULT;";
    assert_eq!(bucket.run(script), ["rejected XX000", "rejected 0A000"]);
    assert_eq!(bucket.file("all000"), "3 ../x\n2 ../x\n1     \n");
    assert_eq!(bucket.file("by/k=..%2Fx/000"), "2\n3\n");
    assert_eq!(bucket.file("by/k=__HIVE_DEFAULT_PARTITION__/000"), "1\n");
}

#[test]
#[cfg(unix)]
fn no_path_leads_out_of_the_bucket() {
    let (mut bucket, other) = (Bucket::holding(&[]), Bucket::holding(&[("private", "1\n")]));
    std::os::unix::fs::symlink(other.folder.path(), bucket.folder.path().join("link")).unwrap();
    let (path, name) =
        (other.folder.path().display(), other.folder.path().file_name().unwrap().display());
    let script = format!(
        "CREATE TABLE t (n INT);
        COPY t FROM '{path}/private';
        COPY t FROM 's3://b/../{name}/private' IAM_ROLE DEFAULT;
        COPY t FROM 's3://b/link/private' IAM_ROLE DEFAULT;
        UNLOAD ('SELECT 1') TO 's3://b/link/new' IAM_ROLE DEFAULT ALLOWOVERWRITE;"
    );
    assert_eq!(bucket.run(&script), ["unsupported 0A000"; 4]);
    assert_eq!(fs::read_dir(other.folder.path()).unwrap().count(), 1);
}
