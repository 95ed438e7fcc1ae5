//! Functions that only plans call, to hold an optimizer back or to enforce a limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use datafusion::arrow::array::AsArray;
use datafusion::arrow::datatypes::{DataType, Int64Type};
use datafusion::logical_expr::{ColumnarValue, Expr, Volatility, create_udf};

use crate::error::{EngineError, Result, reject, sqlstate};
use crate::types::{SqlType, Typed, kernel};

/// Stands in for Redshift's working buffers, which an endless recursion of few rows exhausts.
const MAX_RECURSION_STEPS: u64 = 50_000;

/// The value itself, which the optimizer will not write out again in the filters that read it.
pub fn pinned(value: Typed) -> Expr {
    let ty = value.ty.arrow_type();
    let identity = |args: &[ColumnarValue]| Ok(args[0].clone());
    create_udf("pinned", vec![ty.clone()], ty, Volatility::Volatile, Arc::new(identity))
        .call(vec![value.expr])
}

/// The value itself, in a field that says all of its type. The two members of a recursion must agree even in that.
pub fn fully_typed(value: Typed) -> Typed {
    let ty = value.ty;
    kernel::columns("typed", vec![value], ty, |batch| batch.args[0].repeated(batch.rows))
}

/// The value of a scalar subquery that returned `count` rows.
pub fn only_row(count: Expr, value: Typed) -> Expr {
    let ty = value.ty;
    let checked =
        kernel::columns("only_row", vec![Typed::new(count, SqlType::BigInt), value], ty, |batch| {
            if batch.args[0]
                .values
                .as_primitive::<Int64Type>()
                .iter()
                .flatten()
                .any(|count| count > 1)
            {
                reject!(
                    CARDINALITY_VIOLATION,
                    "more than one row returned by a subquery used as an expression"
                );
            }
            batch.args[1].repeated(batch.rows)
        });
    checked.expr
}

/// A condition on a recursion's working rows that holds until they are too many, and then fails.
pub fn within_recursion_limits(any_column: Expr, max_rows: u64) -> Expr {
    let (rows, steps) = (AtomicU64::new(0), AtomicU64::new(0));
    let count = move |batch: u64| -> Result<()> {
        let message = if rows.fetch_add(batch, Ordering::Relaxed) + batch > max_rows {
            "exceeded recursive CTE max rows limit: add a condition that ends it, or raise max_recursion_rows".to_owned()
        } else if steps.fetch_add(1, Ordering::Relaxed) >= MAX_RECURSION_STEPS {
            format!("recursive CTE out of working buffers after {MAX_RECURSION_STEPS} steps")
        } else {
            return Ok(());
        };
        Err(EngineError::rejected(sqlstate::PROGRAM_LIMIT_EXCEEDED, message))
    };
    let guard = move |args: &[ColumnarValue]| {
        count(if let ColumnarValue::Array(batch) = &args[0] { batch.len() as u64 } else { 1 })?;
        Ok(ColumnarValue::Scalar(true.into()))
    };
    create_udf(
        "recursion_limit",
        vec![DataType::Boolean],
        DataType::Boolean,
        Volatility::Volatile,
        Arc::new(guard),
    )
    .call(vec![any_column.is_null()])
}
