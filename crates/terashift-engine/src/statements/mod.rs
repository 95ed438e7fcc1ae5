//! Statements. Each reads its own clauses from the tokens, so only Redshift's grammar is accepted; sqlparser reads the
//! queries, expressions and types inside them.

mod alter_column;
mod alter_table;
mod columns;
mod comment;
mod constraints;
mod create_table;
mod external;
mod functions;
mod grants;
mod insert;
mod layout;
mod maintenance;
mod merge;
mod prepared;
mod principals;
mod procedures;
mod reading;
mod routines;
mod schemas;
mod select;
mod settings;
mod show;
mod transactions;
mod update;
mod views;

pub use self::columns::default_encoding;
pub use self::prepared::Prepared;

use datafusion::sql::sqlparser::tokenizer::Token;

use crate::catalog::{PrincipalKind, RelationKind};
use crate::error::{EngineError, Result, reject};
use crate::query::Variables;
use crate::syntax::Tokens;
use crate::{Outcome, Session};

/// A statement being run. `tokens` are those yet to be read.
struct Statement<'a> {
    session: &'a mut Session,
    tokens: Tokens<'a>,
    variables: Option<&'a dyn Variables>,
}

type Handler = fn(&mut Statement) -> Result<Outcome>;

/// The words that start each statement, and what reads the rest. The first match counts.
const STATEMENTS: &[(&[&str], Handler)] = &[
    (&["insert into"], |s| s.insert()),
    (&["update"], |s| s.update(None)),
    (&["delete"], |s| s.delete(None)),
    (&["merge into"], |s| s.merge()),
    (&["truncate table", "truncate"], |s| s.truncate()),
    (&["create table"], |s| s.create_table(false)),
    (
        &[
            "create temp table",
            "create temporary table",
            "create local temp table",
            "create local temporary table",
        ],
        |s| s.create_table(true),
    ),
    (&["alter table"], |s| s.alter_table()),
    (&["drop table"], |s| s.drop_relations(RelationKind::Table, "DROP TABLE")),
    (&["create view"], |s| s.create_view(false)),
    (&["create or replace view"], |s| s.create_view(true)),
    (&["drop view"], |s| s.drop_relations(RelationKind::View, "DROP VIEW")),
    (&["create materialized view"], |s| s.create_materialized_view()),
    (&["refresh materialized view"], |s| s.refresh_materialized_view()),
    (&["drop materialized view"], |s| {
        s.drop_relations(RelationKind::MaterializedView, "DROP MATERIALIZED VIEW")
    }),
    (&["create schema"], |s| s.create_schema()),
    (&["create external schema"], |s| s.create_external_schema()),
    (&["create external table"], |s| s.create_external_table()),
    (&["alter schema"], |s| s.alter_schema()),
    (&["drop schema"], |s| s.drop_schemas()),
    (&["create function"], |s| s.create_function(false)),
    (&["create or replace function"], |s| s.create_function(true)),
    (&["drop function"], |s| s.drop_function()),
    (&["create procedure"], |s| s.create_procedure(false)),
    (&["create or replace procedure"], |s| s.create_procedure(true)),
    (&["alter procedure"], |s| s.alter_procedure()),
    (&["drop procedure"], |s| s.drop_procedure()),
    (&["create user"], |s| s.create_principal(PrincipalKind::User, "CREATE USER")),
    (&["create group"], |s| s.create_principal(PrincipalKind::Group, "CREATE GROUP")),
    (&["create role"], |s| s.create_principal(PrincipalKind::Role, "CREATE ROLE")),
    (&["alter user"], |s| s.alter_principal(PrincipalKind::User, "ALTER USER")),
    (&["alter group"], |s| s.alter_principal(PrincipalKind::Group, "ALTER GROUP")),
    (&["alter role"], |s| s.alter_principal(PrincipalKind::Role, "ALTER ROLE")),
    (&["drop user"], |s| s.drop_principals(PrincipalKind::User, "DROP USER")),
    (&["drop group"], |s| s.drop_principals(PrincipalKind::Group, "DROP GROUP")),
    (&["drop role"], |s| s.drop_principals(PrincipalKind::Role, "DROP ROLE")),
    (&["grant"], |s| s.grant()),
    (&["revoke"], |s| s.revoke()),
    (&["alter default privileges"], |s| s.alter_default_privileges()),
    (&["comment on"], |s| s.comment()),
    (&["begin", "start transaction"], |s| s.begin()),
    (&["lock table", "lock"], |s| s.lock()),
    (&["set"], |s| s.set()),
    (&["reset"], |s| s.reset()),
    (&["show table"], |s| s.show_table()),
    (&["show view"], |s| s.show_view()),
    (&["show procedure"], |s| s.show_procedure()),
    (&["show"], |s| s.show()),
    (&["vacuum"], |s| s.vacuum()),
    (&["analyze", "analyse"], |s| s.analyze()),
    (&["explain"], |s| s.explain()),
    (&["prepare"], |s| s.prepare()),
    (&["execute"], |s| s.execute_prepared()),
    (&["deallocate prepare", "deallocate"], |s| s.deallocate()),
    (&["call"], |s| s.hand_to(Session::call)),
    (&["declare"], |s| s.hand_to(Session::declare)),
    (&["fetch"], |s| s.hand_to(Session::fetch_from_cursor)),
    (&["close"], |s| s.hand_to(Session::close)),
    (&["copy"], |s| s.hand_to(Session::copy)),
    (&["unload"], |s| s.hand_to(Session::unload)),
];

/// Redshift's other statements.
const NOT_MODELLED: &[&str] = &[
    "alter database",
    "alter datashare",
    "alter external",
    "alter function",
    "alter identity",
    "alter masking",
    "alter materialized view",
    "alter rls",
    "alter system",
    "attach",
    "cancel",
    "create database",
    "create datashare",
    "create external",
    "create identity",
    "create library",
    "create masking",
    "create model",
    "create or replace external",
    "create or replace library",
    "create rls",
    "desc",
    "detach",
    "drop database",
    "drop datashare",
    "drop external",
    "drop identity",
    "drop library",
    "drop masking",
    "drop model",
    "drop rls",
    "use",
];

/// PostgreSQL's statements for features that Redshift lacks.
const NOT_IN_REDSHIFT: &[&str] = &[
    "alter sequence",
    "create domain",
    "create index",
    "create rule",
    "create sequence",
    "create tablespace",
    "create trigger",
    "create type",
    "create unique index",
    "drop index",
    "drop sequence",
    "drop trigger",
    "release",
    "rollback to",
    "savepoint",
];

pub fn run(
    session: &mut Session,
    mut tokens: Tokens,
    variables: Option<&dyn Variables>,
) -> Result<Outcome> {
    while let [rest @ .., last] = tokens.0
        && last.token == Token::SemiColon
    {
        tokens.0 = rest;
    }
    if tokens.is_empty() {
        return Ok(Outcome::default());
    } else if let Some(phrase) = tokens.eat_any(NOT_IN_REDSHIFT) {
        return Err(EngineError::not_in_redshift(format!(
            "SQL command \"{phrase}\" is not supported on Redshift"
        )));
    }
    let mut statement = Statement { session, tokens, variables };
    if let Some(word) = statement.tokens.eat_any(&["commit", "end", "rollback", "abort"]) {
        return statement.end_block(matches!(word, "commit" | "end"));
    }
    statement.session.refuse_in_failed_block()?;
    let outcome = statement.dispatch()?;
    statement.tokens.expect_end().map(|()| outcome)
}

impl Statement<'_> {
    fn dispatch(&mut self) -> Result<Outcome> {
        if ["select", "with", "("].iter().any(|word| self.tokens.at(word)) {
            return self.select();
        }
        match STATEMENTS.iter().find(|(phrases, _)| self.tokens.eat_any(phrases).is_some()) {
            Some((_, handler)) => handler(self),
            None => Err(self.not_modelled(NOT_MODELLED, "")),
        }
    }

    /// Lets a part of the session read and run the rest of the statement.
    fn hand_to(&mut self, run: fn(&mut Session, Tokens) -> Result<Outcome>) -> Result<Outcome> {
        run(self.session, std::mem::replace(&mut self.tokens, Tokens(&[])))
    }

    /// The error for what comes next: valid if it is one of `phrases`, and otherwise a mistake.
    fn not_modelled(&mut self, phrases: &[&'static str], context: &str) -> EngineError {
        match self.tokens.eat_any(phrases) {
            Some(phrase) => {
                EngineError::not_modelled(format!("{context}{}", phrase.to_uppercase()))
            }
            None => self.tokens.unexpected(),
        }
    }

    /// Redshift's refusal of a statement that cannot be rolled back.
    fn refuse_in_block(&self, statement: &str) -> Result<()> {
        if self.session.in_block() || self.session.procedures.is_in_atomic_call() {
            reject!(ACTIVE_TRANSACTION, "{statement} cannot run inside a transaction block");
        }
        Ok(())
    }
}
