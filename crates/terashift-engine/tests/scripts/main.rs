//! RSQL scripts, procedure checks, COPY, UNLOAD and very large queries, as a client sees them.

mod checks;
mod large;
mod rsql;
mod transfer;

use terashift_engine::{Engine, Options, ScriptEvent, Session};

fn session() -> Session {
    Engine::new(Options::default()).session()
}

/// Each printed line, each row as `a|b`, and each error as its kind and SQLSTATE.
fn lines(event: ScriptEvent) -> Vec<String> {
    match event {
        ScriptEvent::Output(text) => vec![text.to_owned()],
        ScriptEvent::Statement { result: Err(error), .. } => {
            vec![format!("{} {}", error.kind, error.sqlstate)]
        }
        ScriptEvent::Statement { result: Ok(outcome), .. } => {
            let cells = |row: Vec<Option<String>>| {
                row.into_iter().map(|cell| cell.unwrap_or("NULL".into())).collect::<Vec<_>>()
            };
            outcome
                .result
                .into_iter()
                .flat_map(|result| result.rows)
                .map(|row| cells(row).join("|"))
                .collect()
        }
    }
}

/// What a script shows, and then its exit code unless that is 0.
fn transcript(session: &mut Session, script: &str) -> Vec<String> {
    let mut shown = Vec::new();
    let code = session.run_script(script, |event| shown.extend(lines(event)));
    shown.extend((code != 0).then(|| format!("exit {code}")));
    shown
}
