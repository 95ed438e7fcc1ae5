//! Every case in `tests/cases/redshift`, on clusters of several sizes and under every distribution style.
//!
//! `CASE=text` runs only those whose name contains the text.

#[path = "../../../tests/cases/reader.rs"]
mod reader;

use reader::{Case, Expected};
use terashift_engine::catalog::{Distribution, RelationKind};
use terashift_engine::{
    Cluster, Engine, EngineError, ErrorKind, Options, Outcome, ScriptEvent, Session,
};

/// A statement with what came of it.
type Step = (String, Result<Outcome, EngineError>);

/// Nodes, slices on each, and what becomes of the tables whose case leaves their distribution open.
const LAYOUTS: [(usize, usize, &str); 5] =
    [(1, 1, "EVEN"), (2, 1, "KEY"), (4, 4, "EVEN"), (4, 4, "KEY"), (4, 4, "ALL")];

#[test]
fn cases_give_their_results_however_rows_are_placed() {
    let cases = reader::cases("redshift");
    let engines = LAYOUTS.map(|(nodes, slices, _)| {
        Engine::new(Options {
            cluster: Cluster::new(nodes, slices).unwrap(),
            measure: true,
            ..Options::default()
        })
    });
    let plain = Engine::new(Options::default());
    let failure = |case: &Case| {
        let steps = run(&mut plain.fork().session(), case);
        let placed = |(engine, layout): (&Engine, &(usize, usize, &str))| {
            let fault = fault(case, &replay(&mut engine.fork().session(), &steps, layout.2))?;
            Some(format!("on {layout:?}: {fault}"))
        };
        let has_tables = steps
            .iter()
            .any(|(_, result)| result.as_ref().is_ok_and(|outcome| outcome.tag == "INSERT"));
        let fault = fault(case, &steps)
            .or_else(|| engines.iter().zip(&LAYOUTS).filter(|_| has_tables).find_map(placed))?;
        Some(format!("{}: {fault}", case.name))
    };
    let share = cases.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from));
    let failures: Vec<String> = std::thread::scope(|scope| {
        let spawn = |cases| {
            scope.spawn(move || <[Case]>::iter(cases).filter_map(failure).collect::<Vec<_>>())
        };
        let threads: Vec<_> = cases.chunks(share).map(spawn).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(
        failures.is_empty(),
        "{} of {} cases fail:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

fn run(session: &mut Session, case: &Case) -> Vec<Step> {
    let mut steps = Vec::new();
    session.run_script(&case.sql, |event| {
        if let ScriptEvent::Statement { sql, result, .. } = event {
            steps.push((sql.to_owned(), result));
        }
    });
    steps
}

/// Runs the same statements again, and gives each new table the style.
fn replay(session: &mut Session, steps: &[Step], style: &str) -> Vec<Step> {
    let step = |(sql, _): &Step| {
        let result = session.execute(sql);
        if result.as_ref().is_ok_and(|outcome| outcome.tag == "CREATE TABLE") {
            distribute(session, style);
        }
        (sql.clone(), result)
    };
    steps.iter().map(step).collect()
}

fn distribute(session: &mut Session, style: &str) {
    for table in session.tables() {
        let key = if style == "KEY" {
            format!("DISTKEY \"{}\"", table.columns.first().map_or("", |first| &first.name))
        } else {
            String::new()
        };
        let alter = format!(
            "ALTER TABLE \"{}\".\"{}\" ALTER DISTSTYLE {style} {key}",
            table.name.schema, table.name.name
        );
        // Some tables cannot be altered, and some types cannot be a key.
        if table.kind == RelationKind::Table
            && table.distribution == Distribution::Auto
            && session.check(&alter).is_ok()
        {
            session.execute(&alter).unwrap();
        }
    }
}

fn fault(case: &Case, steps: &[Step]) -> Option<String> {
    let failed = steps
        .iter()
        .enumerate()
        .find_map(|(at, (sql, result))| Some((at, sql, result.as_ref().err()?)));
    match (&case.expected, failed) {
        (Expected::Error, None) => Some("nothing was refused".to_owned()),
        (Expected::Error, Some((at, _, error)))
            if at + 1 == steps.len() && error.kind == ErrorKind::Rejected =>
        {
            None
        }
        (_, Some((_, sql, error))) => {
            Some(format!("{}: {error}\n    in {}", error.kind, sql.trim()))
        }
        (expected, None) => {
            let last =
                steps.iter().rev().find_map(|(_, result)| result.as_ref().ok()?.result.as_ref());
            let rows = last.map(|result| &result.rows);
            (!rows.is_some_and(|rows| expected.matches(rows)))
                .then(|| format!("expected {expected:?}\n    but got {rows:?}"))
        }
    }
}
