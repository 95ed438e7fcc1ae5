//! A statement of a script that is checked rather than run.

use crate::error::Result;
use crate::syntax::{self, Tokens};
use crate::{Outcome, ResultSet, Session, SqlType};

/// Runs a definition or setting, and only binds anything else.
pub fn statement(session: &mut Session, sql: &str) -> Result<Outcome> {
    let tokens = syntax::tokens(sql)?;
    let tokens = Tokens(&tokens);
    if !tokens.is_definition() {
        return session.check(sql);
    }
    session
        .execute(sql)
        .or_else(|error| tokens.excuse_order(Err(error)).map(|()| Outcome::default()))
}

/// A row of values of the right kinds, for a `\gset` whose query does not run.
pub fn stand_ins(result: &ResultSet) -> Vec<Option<String>> {
    let value = |ty: SqlType| match ty {
        SqlType::Boolean => "true",
        _ if ty.is_datetime() => "2000-01-01",
        _ if ty.is_time() => "00:00:00",
        _ => "1",
    };
    result.columns.iter().map(|column| Some(value(column.ty).to_owned())).collect()
}
