//! SQL functions and stored procedures.

use datafusion::sql::sqlparser::ast::Expr;

use super::QualifiedName;
use crate::types::SqlType;

#[derive(Debug)]
pub struct SqlFunction {
    pub name: QualifiedName,
    pub parameters: Vec<SqlType>,
    pub returns: SqlType,
    /// The one expression that it selects, with `$1` and so on for the arguments.
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Procedure {
    pub name: QualifiedName,
    pub parameters: Vec<Parameter>,
    pub nonatomic: bool,
    /// Whether it has a SET option.
    pub sets_config: bool,
    /// The PL/pgSQL text.
    pub body: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: Option<String>,
    pub mode: ParameterMode,
    pub ty: ParameterType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterMode {
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterType {
    Value(SqlType),
    RefCursor,
}
