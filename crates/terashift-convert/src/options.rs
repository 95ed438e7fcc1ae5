//! The project's settings, as far as they shape the mechanical pass.

use terashift_ir::TransactionMode;

/// The defaults are the safe choices.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub mode: TransactionMode,
    pub functions: crate::Functions,
}
