//! The clock and the session. Each is a constant within a statement.

use chrono::{DateTime, SubsecRound, Utc};
use datafusion::common::ScalarValue;

use super::signature::{ANY, BOOLEAN, INT, TEXT};
use super::table::{Call, Function, built};
use crate::error::{EngineError, Result};
use crate::session::Settings;
use crate::types::{CastMode, SqlType, Typed, cast};

/// What functions may ask of the session.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub user: String,
    pub database: String,
    /// The first schema of the search path.
    pub schema: String,
    pub transaction_start: DateTime<Utc>,
    pub statement_start: DateTime<Utc>,
    pub last_copy_count: i64,
    pub last_unload_count: i64,
    /// As they were when the statement started.
    pub(crate) settings: Settings,
}

/// Redshift gives this id to the first user that is not its own.
pub const FIRST_USER_ID: i32 = 100;

pub(super) const FUNCTIONS: &[Function] = &[
    built("getdate", &[], |call| {
        clock(call.environment.statement_start.trunc_subsecs(0), SqlType::Timestamp)
    }),
    built("sysdate", &[], |call| clock(call.environment.transaction_start, SqlType::Timestamp)),
    built("current_date", &[], |call| clock(call.environment.transaction_start, SqlType::Date)),
    built("now", &[], |call| clock(call.environment.transaction_start, SqlType::TimestampTz)),
    built("current_timestamp", &[INT], |call| {
        clock(transaction_start(&call), SqlType::TimestampTz)
    })
    .optional(1),
    built("localtimestamp", &[INT], |call| clock(transaction_start(&call), SqlType::Timestamp))
        .optional(1),
    built("current_time", &[INT], |call| clock(transaction_start(&call), SqlType::TimeTz))
        .optional(1),
    built("localtime", &[INT], |call| clock(transaction_start(&call), SqlType::Time)).optional(1),
    built("timeofday", &[], |call| {
        text(call.environment.statement_start.format("%a %b %d %T%.6f %Y UTC").to_string())
    }),
    built("current_user user session_user", &[], |call| text(&call.environment.user)),
    built("current_user_id", &[], |_| Ok(Typed::integer(FIRST_USER_ID))),
    built("current_database", &[], |call| text(&call.environment.database)),
    built("current_schema", &[], |call| text(&call.environment.schema)),
    built("current_setting", &[TEXT, BOOLEAN], current_setting).optional(1),
    // The catalog holds each default as its text already.
    built("pg_get_expr", &[TEXT, ANY], |mut call| Ok(call.args.remove(0))),
    built("db_collation", &[], |_| text("case_sensitive")),
    built("version", &[], |_| {
        text(concat!(
            "PostgreSQL 8.0.2, Redshift as modelled by terashift ",
            env!("CARGO_PKG_VERSION")
        ))
    }),
    built("pg_backend_pid", &[], |_| Ok(Typed::integer(std::process::id().cast_signed()))),
    built("pg_last_copy_count", &[], |call| {
        Ok(Typed::literal(call.environment.last_copy_count.into(), SqlType::BigInt))
    }),
    built("pg_last_unload_count", &[], |call| {
        Ok(Typed::literal(call.environment.last_unload_count.into(), SqlType::BigInt))
    }),
];

/// A second argument of false gives an empty string for a name that is not set.
fn current_setting(call: Call) -> Result<Typed> {
    let name = call.args[0].as_text().map(str::to_lowercase);
    let name =
        name.ok_or_else(|| EngineError::not_modelled("a setting's name that is not a constant"))?;
    let may_be_unset = call.args.get(1).and_then(Typed::as_literal) == Some(&false.into());
    let value = call.environment.settings.get(&name);
    Typed::quoted(if may_be_unset { value.unwrap_or_default() } else { value? })
        .coerce(SqlType::TEXT)
}

/// With as many digits of a second as the argument asks for.
fn transaction_start(call: &Call) -> DateTime<Utc> {
    call.environment
        .transaction_start
        .trunc_subsecs(call.constant(0).and_then(|digits| digits.try_into().ok()).unwrap_or(6))
}

fn clock(moment: DateTime<Utc>, ty: SqlType) -> Result<Typed> {
    let timestamp = ScalarValue::TimestampMicrosecond(Some(moment.timestamp_micros()), None);
    cast(Typed::literal(timestamp, SqlType::Timestamp), ty, CastMode::Explicit)
}

fn text(value: impl Into<String>) -> Result<Typed> {
    Typed::quoted(value).coerce(SqlType::varchar(128))
}
