//! RSQL, Redshift's client: variables, branches, jumps and exit codes around the statements of a script.

mod check;
mod commands;
mod condition;
mod flow;
mod report;
mod scanner;
mod variables;

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use self::flow::Flow;
use self::report::Report;
use self::scanner::{End, Item};
use self::variables::Variables;
use crate::error::{EngineError, Result, sqlstate};
use crate::{Outcome, ScriptEvent, Session};

/// psql's exit code for a script that ON_ERROR_STOP ends.
const STOPPED_BY_ERROR: i32 = 3;
/// The severity of an error that `\rset errorlevel` has not graded.
const DEFAULT_SEVERITY: i32 = 8;

/// Breaks with an exit code.
type Exit = ControlFlow<i32>;
type Execute<'a> = &'a mut dyn FnMut(&mut Session, usize, &str) -> Result<Outcome>;

impl Session {
    /// Runs SQL or RSQL, going on after errors, and returns the script's exit code.
    pub fn run_script(&mut self, text: &str, on_event: impl FnMut(ScriptEvent<'_>)) -> i32 {
        Rsql::default().run(self, text, on_event).unwrap_or(0)
    }

    /// Binds every statement of every branch of a script, in order and whether or not it would be reached.
    ///
    /// Definitions and settings take effect, so that later statements see them: check on a fork of the engine.
    /// No row is read or written, and no file is touched.
    pub fn check_script(&mut self, text: &str, on_event: impl FnMut(ScriptEvent<'_>)) {
        self.walk_script(text, |session, _, sql| session.rehearse(sql), on_event);
    }

    /// What [`Self::check_script`] does with each statement: it runs a definition or setting, and
    /// only binds anything else.
    pub fn rehearse(&mut self, sql: &str) -> Result<Outcome> {
        check::statement(self, sql)
    }

    /// Like [`Self::check_script`], but hands each statement, with its line, to `execute`.
    pub fn walk_script(
        &mut self,
        text: &str,
        mut execute: impl FnMut(&mut Session, usize, &str) -> Result<Outcome>,
        mut on_event: impl FnMut(ScriptEvent<'_>),
    ) {
        Rsql { is_checking: true, ..Rsql::default() }.drive(
            self,
            text,
            &mut execute,
            &mut on_event,
        );
    }
}

/// A client, whose variables and settings last from one script to the next.
#[derive(Default)]
pub struct Rsql {
    variables: Variables,
    report: Report,
    /// By SQLSTATE.
    severities: FxHashMap<String, i32>,
    ignores_severities: bool,
    max_error: Option<i32>,
    is_checking: bool,
}

impl Rsql {
    /// Runs a script. Returns an exit code if the script ends the client.
    pub fn run(
        &mut self,
        session: &mut Session,
        text: &str,
        mut on_event: impl FnMut(ScriptEvent<'_>),
    ) -> Option<i32> {
        self.drive(session, text, &mut |session, _, sql| session.execute(sql), &mut on_event)
    }

    fn drive(
        &mut self,
        session: &mut Session,
        text: &str,
        execute: Execute,
        on_event: &mut dyn FnMut(ScriptEvent<'_>),
    ) -> Option<i32> {
        Run { client: self, session, execute, on_event, request: Vec::new(), depth: 0 }
            .script(text)
            .break_value()
    }

    /// Whether text that was typed ends in a whole statement or command, so that a prompt need not wait for more.
    pub fn is_complete(text: &str) -> bool {
        let last = scanner::items(text).pop();
        !matches!(last, Some((_, Item::Sql { end: End::Open | End::Statement, .. })))
    }
}

/// One statement of a request.
struct Pending {
    line: usize,
    sql: String,
    is_open: bool,
}

struct Run<'a> {
    client: &'a mut Rsql,
    session: &'a mut Session,
    execute: Execute<'a>,
    on_event: &'a mut dyn FnMut(ScriptEvent<'_>),
    /// What has been read and not yet sent.
    request: Vec<Pending>,
    /// How many scripts include this one.
    depth: usize,
}

impl Run<'_> {
    fn script(&mut self, text: &str) -> Exit {
        let items = scanner::items(text.strip_prefix('\u{feff}').unwrap_or(text));
        let mut flow = Flow::new(self.client.is_checking, &items);
        for (position, (line, item)) in items.iter().copied().enumerate() {
            match item {
                Item::Sql { text, end } if flow.is_active() => {
                    self.add(line, text, end);
                    if end == End::Request {
                        self.send(None)?;
                    }
                }
                Item::Sql { .. } => {}
                Item::Command { text, name, arguments } => {
                    let name = name.to_ascii_lowercase();
                    let done = match flow.steer(position, &name, arguments, &self.client.variables)
                    {
                        Some(steered) => steered.map(Exit::Continue),
                        None if flow.is_active() => self.command(&name, arguments),
                        None => continue,
                    };
                    match done {
                        Ok(exit) => exit?,
                        Err(error) => self.refuse(line, text, error)?,
                    }
                }
            }
        }
        self.send(None)?;
        flow.finish()
            .map_or_else(|error| self.refuse(text.lines().count(), "", error), Exit::Continue)
    }

    fn add(&mut self, line: usize, text: &str, end: End) {
        let (sql, is_open) = (self.client.variables.interpolate(text), end == End::Open);
        match self.request.last_mut() {
            Some(last) if last.is_open => {
                last.sql.extend(["\n", &sql]);
                last.is_open = is_open;
            }
            _ if sql.is_empty() => {}
            _ => self.request.push(Pending { line, sql: sql.into_owned(), is_open }),
        }
    }

    /// Sends the request, which is one transaction and stops at its first error. With a prefix, its last result goes into variables.
    fn send(&mut self, prefix: Option<&str>) -> Exit {
        let request = std::mem::take(&mut self.request);
        let mut is_implicit =
            request.len() > 1 && !self.client.is_checking && !self.session.in_block();
        for (position, Pending { line, sql, .. }) in request.iter().enumerate() {
            let is_last = position + 1 == request.len();
            if is_implicit {
                self.session.begin_block();
            }
            let mut result = (self.execute)(self.session, *line, sql);
            is_implicit &= !result.as_ref().is_ok_and(|outcome| outcome.tag == "BEGIN");
            if is_implicit && (is_last || result.is_err()) {
                let ended = self.session.execute("COMMIT");
                result = result.and_then(|outcome| ended.map(|_| outcome));
            }
            let result =
                result.and_then(|outcome| self.deliver(outcome, prefix.filter(|_| is_last)));
            let (exit, has_failed) = (self.record(&result), result.is_err());
            (self.on_event)(ScriptEvent::Statement { line: *line, sql, result });
            if has_failed && !self.client.is_checking {
                return exit;
            }
        }
        Exit::Continue(())
    }

    /// Takes the rows out of an outcome where they are meant for variables or a file.
    fn deliver(&mut self, mut outcome: Outcome, prefix: Option<&str>) -> Result<Outcome> {
        if let Some(prefix) = prefix
            && let Some(mut rows) = outcome.result.take()
        {
            if self.client.is_checking {
                rows.rows = vec![check::stand_ins(&rows)];
            }
            self.client.variables.capture(prefix, rows)?;
        } else if let Some(rows) = &outcome.result
            && self.client.report.export(rows)?
        {
            outcome.result = None;
        }
        Ok(outcome)
    }

    /// Sets the status variables, and decides whether an error ends the script.
    fn record(&mut self, result: &Result<Outcome>) -> Exit {
        let client = &mut *self.client;
        let error = match result {
            Ok(outcome) => {
                client.variables.set_status(sqlstate::SUCCESS, outcome.row_count.unwrap_or(0));
                return Exit::Continue(());
            }
            Err(error) => error,
        };
        client.variables.set_status(error.sqlstate, 0);
        client.variables.set("LAST_ERROR_SQLSTATE", error.sqlstate);
        client.variables.set("LAST_ERROR_MESSAGE", &error.message);
        if !client.ignores_severities {
            let severity =
                client.severities.get(error.sqlstate).copied().unwrap_or(DEFAULT_SEVERITY);
            let highest = client.variables.get("ERRORLEVEL").and_then(|level| level.parse().ok());
            client.variables.set("ERRORLEVEL", severity.max(highest.unwrap_or(0)));
            if client.max_error.is_some_and(|limit| severity > limit) {
                return self.exit(severity);
            }
        }
        self.stop_if_asked()
    }

    /// Reports a meta-command that failed. The status variables tell only of SQL.
    fn refuse(&mut self, line: usize, command: &str, error: EngineError) -> Exit {
        // The arguments are left out, since they may hold a password.
        let sql = command.split_whitespace().next().unwrap_or_default();
        (self.on_event)(ScriptEvent::Statement { line, sql, result: Err(error) });
        self.stop_if_asked()
    }

    fn stop_if_asked(&self) -> Exit {
        let switch = self.client.variables.get("ON_ERROR_STOP");
        match switch.is_some_and(|value| condition::boolean(value).unwrap_or(true)) {
            true => self.exit(STOPPED_BY_ERROR),
            false => Exit::Continue(()),
        }
    }

    fn exit(&self, code: i32) -> Exit {
        if self.client.is_checking { Exit::Continue(()) } else { Exit::Break(code) }
    }
}
