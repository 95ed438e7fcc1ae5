//! Redshift's operators and built-in functions, as builders of typed DataFusion expressions.

use chrono::{DateTime, Utc};
use datafusion::logical_expr::{Expr, SortExpr, WindowFrame};

use crate::error::{EngineError, Result};
use crate::types::Typed;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Scalar,
    /// A scalar function that Redshift refuses in a query that reads a user table.
    LeaderOnly,
    /// An aggregate; most may also take OVER.
    Aggregate,
    /// Needs OVER.
    Window,
    /// Redshift has it and the engine does not.
    Unsupported,
}

/// The kind of the built-in function with this lower-case name, if Redshift has one.
pub fn lookup(_name: &str) -> Option<FunctionKind> {
    Some(FunctionKind::Unsupported)
}

/// Calls a scalar function by its lower-case name. Special syntax comes here too, with date parts as quoted literals:
/// `extract(part, x)`, `position(needle, haystack)`, `substring(x, from[, count])`, `btrim|ltrim|rtrim(x[, chars])`,
/// `timezone(zone, x)` for AT TIME ZONE, `collate(x, name)`, `coalesce`, `nullif`, and `sysdate`, `current_date`,
/// `current_user` and the like without arguments.
pub fn scalar(name: &str, _args: Vec<Typed>, _environment: &Environment) -> Result<Typed> {
    Err(EngineError::unsupported(name))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Concat,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

pub fn binary(operator: Operator, _left: Typed, _right: Typed) -> Result<Typed> {
    Err(EngineError::unsupported(format!("{operator:?}")))
}

/// Unary minus.
pub fn negate(value: Typed) -> Result<Typed> {
    Ok(Typed::new(-value.expr, value.ty))
}

/// A numeric literal: INTEGER, BIGINT or DECIMAL by its digits, and DOUBLE PRECISION with an exponent.
pub fn number(digits: &str) -> Result<Typed> {
    Err(EngineError::unsupported(digits))
}

/// What a value is compared, grouped and sorted by: for a VARCHAR no trailing blanks, and lower case where its
/// collation ignores case. Other values are their own key.
pub fn comparison_key(value: Typed) -> Expr {
    value.expr
}

/// A call of an aggregate or window function. `COUNT(*)` has no arguments.
#[derive(Clone, Debug, Default)]
pub struct AggregateCall {
    pub args: Vec<Typed>,
    pub distinct: bool,
    pub ignore_nulls: bool,
    pub within_group: Vec<SortKey>,
}

#[derive(Clone, Debug)]
pub struct SortKey {
    pub value: Typed,
    pub ascending: bool,
    pub nulls_first: bool,
}

/// An OVER clause, whose expressions are already comparison keys.
#[derive(Clone, Debug, Default)]
pub struct Over {
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<SortExpr>,
    pub frame: Option<WindowFrame>,
}

/// The result is a scalar expression around one or more `Expr::AggregateFunction`s.
pub fn aggregate(name: &str, _call: AggregateCall) -> Result<Typed> {
    Err(EngineError::unsupported(name))
}

/// The result is a scalar expression around one or more `Expr::WindowFunction`s. Checks each function's own rules
/// on DISTINCT, ORDER BY and frames.
pub fn window(name: &str, _call: AggregateCall, _over: Over) -> Result<Typed> {
    Err(EngineError::unsupported(name))
}
