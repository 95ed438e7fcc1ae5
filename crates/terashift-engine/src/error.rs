//! The engine's one error: what Redshift would raise, or what the engine cannot tell.

use std::error::Error;
use std::fmt::Display;

use datafusion::arrow::error::ArrowError;
use datafusion::common::SchemaError;
use datafusion::error::DataFusionError;
use datafusion::sql::sqlparser::parser::ParserError;

pub type Result<T, E = EngineError> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ErrorKind {
    /// Redshift would raise this too, while planning or at run time.
    Rejected,
    /// May be valid Redshift, but the engine cannot run it.
    Unsupported,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct EngineError {
    pub kind: ErrorKind,
    pub sqlstate: &'static str,
    pub message: String,
}

impl EngineError {
    pub fn rejected(sqlstate: &'static str, message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Rejected, sqlstate, message: message.into() }
    }

    /// `message` is a whole sentence.
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::Unsupported,
            sqlstate: sqlstate::FEATURE_NOT_SUPPORTED,
            message: message.into(),
        }
    }

    /// `unsupported`, for a thing that is named by a phrase.
    pub fn not_modelled(thing: impl Display) -> Self {
        Self::unsupported(format!("the engine does not model {thing}"))
    }

    /// `unsupported`, for a fault in the engine or in a library under it.
    pub fn failure(cause: impl Display) -> Self {
        Self::unsupported(format!("the engine failed on this statement: {cause}"))
    }

    pub fn syntax(message: impl Into<String>) -> Self {
        Self::rejected(sqlstate::SYNTAX_ERROR, message)
    }

    /// Redshift's refusal of a feature that it lacks.
    pub fn not_in_redshift(message: impl Into<String>) -> Self {
        Self::rejected(sqlstate::FEATURE_NOT_SUPPORTED, message)
    }

    pub fn division_by_zero() -> Self {
        Self::rejected(sqlstate::DIVISION_BY_ZERO, "division by zero")
    }
}

/// Returns Redshift's refusal, given the name of its SQLSTATE and a message to format.
macro_rules! reject {
    ($code:ident, $($message:tt)+) => {
        return Err($crate::error::EngineError::rejected($crate::error::sqlstate::$code, format!($($message)+)))
    };
}
pub(crate) use reject;

impl From<EngineError> for DataFusionError {
    fn from(error: EngineError) -> Self {
        Self::External(Box::new(error))
    }
}

/// Recovers our own error from any depth. DataFusion's own are rejections only where Redshift must agree.
impl From<DataFusionError> for EngineError {
    fn from(error: DataFusionError) -> Self {
        let mut causes =
            std::iter::successors(Some(&error as &(dyn Error + 'static)), |&cause| cause.source());
        if let Some(ours) = causes.find_map(|cause| cause.downcast_ref::<Self>()) {
            return ours.clone();
        }
        match error.find_root() {
            DataFusionError::ArrowError(arrow, _) => from_arrow(arrow),
            DataFusionError::SQL(parser, _) => parser.as_ref().clone().into(),
            DataFusionError::SchemaError(schema, _) => from_schema(schema),
            DataFusionError::ResourcesExhausted(message) => {
                Self::rejected(sqlstate::OUT_OF_MEMORY, message)
            }
            other => Self::failure(other.strip_backtrace()),
        }
    }
}

impl From<ArrowError> for EngineError {
    fn from(error: ArrowError) -> Self {
        DataFusionError::from(error).into()
    }
}

impl From<ParserError> for EngineError {
    fn from(error: ParserError) -> Self {
        match error {
            ParserError::TokenizerError(message) | ParserError::ParserError(message) => {
                Self::syntax(message)
            }
            ParserError::RecursionLimitExceeded => {
                Self::unsupported("the statement is nested too deeply")
            }
        }
    }
}

fn from_arrow(error: &ArrowError) -> EngineError {
    match error {
        ArrowError::DivideByZero => EngineError::division_by_zero(),
        ArrowError::ArithmeticOverflow(message) => {
            EngineError::rejected(sqlstate::NUMERIC_OUT_OF_RANGE, message)
        }
        other => EngineError::failure(other),
    }
}

fn from_schema(error: &SchemaError) -> EngineError {
    match error {
        SchemaError::FieldNotFound { field, .. } => EngineError::rejected(
            sqlstate::UNDEFINED_COLUMN,
            format!("column \"{field}\" does not exist"),
        ),
        SchemaError::AmbiguousReference { field } => EngineError::rejected(
            sqlstate::AMBIGUOUS_COLUMN,
            format!("column reference \"{field}\" is ambiguous"),
        ),
        other => EngineError::failure(other),
    }
}

/// The SQLSTATE codes in use, named as in PostgreSQL's appendix of error codes.
pub mod sqlstate {
    pub const SUCCESS: &str = "00000";
    pub const FEATURE_NOT_SUPPORTED: &str = "0A000";
    pub const INVALID_GRANT_OPERATION: &str = "0LP01";
    pub const CASE_NOT_FOUND: &str = "20000";
    pub const CARDINALITY_VIOLATION: &str = "21000";
    pub const STRING_TOO_LONG: &str = "22001";
    pub const NUMERIC_OUT_OF_RANGE: &str = "22003";
    pub const NULL_VALUE_NOT_ALLOWED: &str = "22004";
    pub const ERROR_IN_ASSIGNMENT: &str = "22005";
    pub const INVALID_DATETIME_FORMAT: &str = "22007";
    pub const DATETIME_OVERFLOW: &str = "22008";
    pub const SUBSTRING_ERROR: &str = "22011";
    pub const DIVISION_BY_ZERO: &str = "22012";
    pub const INVALID_REGULAR_EXPRESSION: &str = "2201B";
    pub const CHARACTER_NOT_IN_REPERTOIRE: &str = "22021";
    pub const INVALID_PARAMETER_VALUE: &str = "22023";
    pub const INVALID_ESCAPE_SEQUENCE: &str = "22025";
    pub const INVALID_TEXT_REPRESENTATION: &str = "22P02";
    pub const NOT_NULL_VIOLATION: &str = "23502";
    pub const ACTIVE_TRANSACTION: &str = "25001";
    pub const READ_ONLY_TRANSACTION: &str = "25006";
    pub const NO_ACTIVE_TRANSACTION: &str = "25P01";
    pub const IN_FAILED_TRANSACTION: &str = "25P02";
    pub const INVALID_STATEMENT_NAME: &str = "26000";
    pub const DEPENDENT_OBJECTS_EXIST: &str = "2BP01";
    pub const INVALID_TRANSACTION_TERMINATION: &str = "2D000";
    pub const INVALID_CURSOR_NAME: &str = "34000";
    pub const INVALID_SCHEMA_NAME: &str = "3F000";
    pub const DEADLOCK_DETECTED: &str = "40P01";
    pub const SYNTAX_ERROR: &str = "42601";
    pub const DUPLICATE_COLUMN: &str = "42701";
    pub const AMBIGUOUS_COLUMN: &str = "42702";
    pub const AMBIGUOUS_FUNCTION: &str = "42725";
    pub const UNDEFINED_COLUMN: &str = "42703";
    pub const UNDEFINED_OBJECT: &str = "42704";
    pub const DUPLICATE_OBJECT: &str = "42710";
    pub const DUPLICATE_ALIAS: &str = "42712";
    pub const DUPLICATE_FUNCTION: &str = "42723";
    pub const GROUPING_ERROR: &str = "42803";
    pub const DATATYPE_MISMATCH: &str = "42804";
    pub const WRONG_OBJECT_TYPE: &str = "42809";
    pub const INVALID_FOREIGN_KEY: &str = "42830";
    pub const CANNOT_COERCE: &str = "42846";
    pub const UNDEFINED_FUNCTION: &str = "42883";
    pub const UNDEFINED_TABLE: &str = "42P01";
    pub const UNDEFINED_PARAMETER: &str = "42P02";
    pub const DUPLICATE_PREPARED_STATEMENT: &str = "42P05";
    pub const DUPLICATE_CURSOR: &str = "42P03";
    pub const DUPLICATE_SCHEMA: &str = "42P06";
    pub const DUPLICATE_TABLE: &str = "42P07";
    pub const AMBIGUOUS_ALIAS: &str = "42P09";
    pub const INVALID_COLUMN_REFERENCE: &str = "42P10";
    pub const INVALID_FUNCTION_DEFINITION: &str = "42P13";
    pub const INVALID_TABLE_DEFINITION: &str = "42P16";
    pub const INVALID_RECURSION: &str = "42P19";
    pub const WINDOWING_ERROR: &str = "42P20";
    pub const COLLATION_MISMATCH: &str = "42P21";
    pub const OUT_OF_MEMORY: &str = "53200";
    pub const PROGRAM_LIMIT_EXCEEDED: &str = "54000";
    pub const RAISE_EXCEPTION: &str = "P0001";
    pub const NO_DATA_FOUND: &str = "P0002";
    pub const TOO_MANY_ROWS: &str = "P0003";
    pub const INTERNAL_ERROR: &str = "XX000";
}
