//! What no single script shows: where rows lie, what a query moves, and how sessions meet.

mod equivalence;
mod placement;
mod sessions;
mod storage;

use terashift_engine::{Outcome, Session};

/// Runs statements that must all succeed, and gives the last one's outcome.
fn run(session: &mut Session, statements: &str) -> Outcome {
    let execute =
        |sql: &str| session.execute(sql).unwrap_or_else(|error| panic!("{error} in {sql}"));
    statements.split(';').map(execute).fold(Outcome::default(), |_, last| last)
}

/// The result with a line for each row, and `|` between cells.
fn text(session: &mut Session, statements: &str) -> String {
    let line = |row: Vec<Option<String>>| {
        row.into_iter().map(|cell| cell.unwrap_or("NULL".into())).collect::<Vec<_>>().join("|")
    };
    run(session, statements)
        .result
        .unwrap()
        .rows
        .into_iter()
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Fills a table with a row for each number below `count`.
fn fill<const WIDTH: usize>(
    session: &mut Session,
    table: &str,
    count: usize,
    row: impl Fn(usize) -> [String; WIDTH],
) {
    let rows: Vec<_> = (0..count).map(|number| row(number).map(Some).to_vec()).collect();
    session.load_rows(table, &rows).unwrap();
}
