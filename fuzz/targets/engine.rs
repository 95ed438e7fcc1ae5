//! The engine reads any text as one statement, and runs none.

#![no_main]

use std::sync::LazyLock;

use terashift_engine::syntax::{self, Outline};
use terashift_engine::{Engine, Options, Rsql};

/// Checking a statement with one of these words might look at files.
const REACH_OUTSIDE: [&str; 3] = ["copy", "unload", "external"];

/// A statement's clauses are read as it is bound, so there is a table for it to name.
static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let engine = Engine::new(Options::default());
    let table = "CREATE TABLE t (id INT, a INT, n DECIMAL(9,2), s VARCHAR(9), d DATE, j SUPER)";
    engine.session().execute(table).expect("the table is valid");
    engine
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    Rsql::is_complete(&text);
    Outline::of(&text);
    syntax::comparisons(&text);
    let _ = syntax::parse_expr(&text);
    let lower_case = text.to_lowercase();
    if !REACH_OUTSIDE.iter().any(|word| lower_case.contains(word))
        && let Err(error) = ENGINE.session().check(&text)
    {
        assert!(!error.message.starts_with("the engine failed"), "{error}");
    }
});
