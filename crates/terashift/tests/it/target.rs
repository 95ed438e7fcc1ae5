//! `validate --target` against a real PostgreSQL server on loopback. Redshift itself was not tried.

#![cfg(unix)]

use std::path::PathBuf;
use std::process::Command;

use crate::support::{Scratch, skip};

const PASSWORD: &str = "hunter-2-secret";

/// Stops when it is dropped.
struct Server {
    folder: tempfile::TempDir,
    programs: PathBuf,
    port: u16,
}

impl Server {
    /// From Debian's package, with a certificate that no system trusts.
    fn start() -> Option<Server> {
        let programs = std::fs::read_dir("/usr/lib/postgresql")
            .ok()?
            .flatten()
            .map(|version| version.path().join("bin"))
            .find(|bin| bin.join("initdb").exists())?;
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Server { folder: tempfile::tempdir().unwrap(), programs, port };
        std::fs::set_permissions(
            server.folder.path(),
            std::os::unix::fs::PermissionsExt::from_mode(0o777),
        )
        .unwrap();
        let is_started = server.shell(&format!(
            "echo {PASSWORD} > password && initdb -D data -U owner -A scram-sha-256 --pwfile password --no-sync &&
             openssl req -x509 -newkey rsa:2048 -nodes -keyout data/server.key -out server.crt -subj /CN=localhost \
               -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE &&
             cp server.crt data && chmod 600 data/server.key &&
             pg_ctl -D data -l log -w -o '-h 127.0.0.1 -p {port} -k \"\" -c ssl=on' start"
        ));
        assert!(is_started, "PostgreSQL did not start");
        Some(server)
    }

    fn shell(&self, script: &str) -> bool {
        // PostgreSQL refuses to run as root.
        let as_owner = "if [ \"$(id -u)\" = 0 ]; then exec runuser -u postgres -- sh -c \"$0\"; else exec sh -c \"$0\"; fi";
        let script = format!("PATH={}:$PATH; {script}", self.programs.display());
        Command::new("sh")
            .args(["-c", as_owner, &script])
            .current_dir(self.folder.path())
            .output()
            .unwrap()
            .status
            .success()
    }

    fn url(&self, password: &str, settings: &str) -> String {
        format!("postgres://owner:{password}@127.0.0.1:{}/postgres?{settings}", self.port)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shell("pg_ctl -D data -m immediate stop");
    }
}

#[test]
fn the_target_is_verified_confined_and_left_as_it_was() {
    let Some(server) = Server::start() else {
        return skip("`validate --target`", "PostgreSQL");
    };
    let mut client = postgres::Client::connect(&server.url(PASSWORD, ""), postgres::NoTls).unwrap();
    client.batch_execute("CREATE SCHEMA dw; CREATE TABLE dw.t AS SELECT 1 AS id; CREATE TABLE public.t AS SELECT 2 AS id; CREATE SCHEMA hr; CREATE TABLE hr.pay AS SELECT 3 AS id").unwrap();
    let mut state = || -> String {
        let query = "SELECT (SELECT string_agg(nspname, ',' ORDER BY 1) FROM pg_namespace WHERE nspname !~ '^pg_') || (SELECT count(*) FROM pg_class)
            || (SELECT string_agg(id::text, ',') FROM (TABLE dw.t UNION ALL TABLE public.t UNION ALL TABLE hr.pay) AS everything)";
        client.query_one(query, &[]).unwrap().get(0)
    };
    let before = state();

    let job = "INSERT INTO dw.t VALUES (5);\nDELETE FROM t;\nDELETE FROM hr.pay;\nSELECT TOP 1 id FROM dw.t QUALIFY RANK() OVER (ORDER BY id) = 1;\nDROP TABLE dw.t;";
    let scratch = Scratch::with(&[
        (
            "src/dw.sql",
            "CREATE MULTISET TABLE dw.t (id INTEGER);\nCREATE MULTISET TABLE t (id INTEGER);",
        ),
        ("src/job.sql", job),
    ]);
    scratch.run("convert src -o out").exits(0);
    // PostgreSQL has no distribution styles.
    for path in ["out/deploy.sql", "out/sql/dw.sql"] {
        scratch.write(path, scratch.read(path).replace("DISTSTYLE AUTO", ""));
    }
    let validate = |password: &str, settings: &str| {
        let ran = scratch.run(&format!(
            "validate out --format json --target {}",
            server.url(password, settings)
        ));
        assert!(!format!("{ran:?}").contains(password));
        ran
    };
    let trusted = format!("sslrootcert={}", server.folder.path().join("server.crt").display());
    validate(PASSWORD, "").exits(2).says("certificate");
    validate(PASSWORD, "sslmode=prefer").exits(2).says("certificate");
    validate("wrong-guess", &trusted).exits(2).says("authentication failed");
    for settings in [&trusted, "sslmode=disable"] {
        let json = validate(PASSWORD, settings).exits(1).says("the target says").json();
        let counts = &json["statements"];
        assert_eq!(
            [
                &counts["passed"],
                &counts["rejected"],
                &counts["blocked"],
                &json["target"]["withheld"]
            ],
            [5, 1, 1, 1],
            "{json}"
        );
        assert_eq!(state(), before);
    }
    assert!(!scratch.read("out/report/validation.json").contains(PASSWORD));
}
