//! Macros, procedures and functions.

use std::sync::Arc;

use crate::{ColumnDefinition, Expr, Name, ObjectKind, ObjectName, Span, Statement};

/// What a caller needs to know of a routine.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub kind: ObjectKind,
    pub name: ObjectName,
    pub parameters: Vec<Parameter>,
    /// A function's result, as a column with no name.
    pub returns: Option<ColumnDefinition>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub mode: ParameterMode,
    pub definition: ColumnDefinition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterMode {
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateRoutine {
    pub signature: Signature,
    pub replace: bool,
    pub body: Vec<Statement>,
}

/// CALL, or EXEC of a macro.
#[derive(Clone, Debug, PartialEq)]
pub struct CallRoutine {
    pub name: ObjectName,
    pub args: Vec<Argument>,
    pub span: Span,
    /// *Bound.*
    pub routine: Option<Arc<Signature>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<Name>,
    /// Absent for an empty slot.
    pub value: Option<Expr>,
}

walk!(CreateRoutine { body });
walk!(CallRoutine { args });
walk!(Argument { value });
