//! Keeps a fault in terashift to the one file that met it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use terashift_ir::{Finding, Span, Statement, StatementKind};

/// `None` if `work` panics. What it was changing must then be replaced.
pub(super) fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Stands in for a statement of that file.
pub(super) fn failed_statement(span: Span) -> Statement {
    let consequence = "terashift failed on a statement of this file";
    Statement {
        findings: vec![Finding::error("internal-error", span, consequence)],
        may_write: true,
        ..Statement::new(StatementKind::Unparsed, span)
    }
}
