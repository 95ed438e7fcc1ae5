//! What the binder must be told about the project.

use terashift_ir::TransactionMode;

use crate::types::FunctionTypes;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub mode: TransactionMode,
    pub functions: &'a dyn FunctionTypes,
}
