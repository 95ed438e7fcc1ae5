//! Window functions, and each one's rules on ordering and frames.

use std::sync::Arc;

use datafusion::functions_window::{cume_dist, nth_value, ntile, rank, row_number};
use datafusion::logical_expr::expr::{NullTreatment, WindowFunction};
use datafusion::logical_expr::{
    Cast, Expr, SortExpr, WindowFrame, WindowFunctionDefinition, WindowUDF,
};

use super::AggregateCall;
use super::aggregates::Rows;
use super::signature::{BIGINT, FLOAT};
use super::table::{invalid_argument, is_listed, no_such_function};
use crate::error::{EngineError, Result, reject};
use crate::types::{SqlType, Typed, Value, kernel};

pub(super) const NAMES: &str = "cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank ratio_to_report row_number";

const FRAMELESS: &str = "cume_dist dense_rank lag lead ntile percent_rank rank row_number";
const UNORDERED: &str = "listagg median percentile_cont percentile_disc ratio_to_report";
const NOT_WINDOWS: &str = "any_value bit_and bit_or";
const SKIP_NULLS: &str = "first_value lag last_value lead nth_value";

/// An OVER clause, whose expressions are already comparison keys.
#[derive(Clone, Debug, Default)]
pub struct Over {
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<SortExpr>,
    pub frame: Option<WindowFrame>,
}

/// The result is a scalar expression around one or more `Expr::WindowFunction`s. Checks each function's own rules
/// on DISTINCT, ORDER BY and frames.
pub fn window(name: &str, call: AggregateCall, over: Over) -> Result<Typed> {
    if let Some(fault) = over.fault(name, &call) {
        reject!(WINDOWING_ERROR, "window function {name} {fault}");
    }
    let apply =
        |function: Arc<WindowUDF>, args| over.apply(function.into(), args, call.ignore_nulls);
    let ranking = |function, args, ty: SqlType| {
        Ok(Typed::new(Expr::Cast(Cast::new(Box::new(apply(function, args)), ty.arrow_type())), ty))
    };
    let picking = |function, value: &Typed, offset: Option<Expr>| {
        let value = value.clone().resolved();
        Ok(Typed::labelled(
            apply(function, std::iter::once(value.expr).chain(offset).collect()),
            value.ty,
        ))
    };
    match (name, call.args.as_slice()) {
        ("row_number", []) => ranking(row_number::row_number_udwf(), Vec::new(), SqlType::BigInt),
        ("rank", []) => ranking(rank::rank_udwf(), Vec::new(), SqlType::BigInt),
        ("dense_rank", []) => ranking(rank::dense_rank_udwf(), Vec::new(), SqlType::BigInt),
        ("percent_rank", []) => ranking(rank::percent_rank_udwf(), Vec::new(), SqlType::Double),
        ("cume_dist", []) => ranking(cume_dist::cume_dist_udwf(), Vec::new(), SqlType::Double),
        ("ntile", [groups]) => ranking(ntile::ntile_udwf(), vec![count(groups)?], SqlType::BigInt),
        ("first_value", [value]) => picking(nth_value::first_value_udwf(), value, None),
        ("last_value", [value]) => picking(nth_value::last_value_udwf(), value, None),
        ("nth_value", [value, place]) => {
            picking(nth_value::nth_value_udwf(), value, Some(count(place)?))
        }
        ("lag" | "lead", [value, offset @ ..])
            if offset.len() < 2 && offset.iter().all(|offset| BIGINT.accepts(offset.ty)) =>
        {
            let offset = BIGINT.convert(offset.first().cloned().unwrap_or(Typed::integer(1)))?;
            picking(super::shift::udwf(name == "lead"), value, Some(offset.expr))
        }
        ("ratio_to_report", [value]) if value.ty.is_numeric() => {
            let args = vec![
                FLOAT.convert(value.clone())?,
                FLOAT.convert(Rows::Window(&over).sum(value.clone())?)?,
            ];
            Ok(kernel::values(name, args, SqlType::Double, |row| {
                Ok(Value::from((row.float(1) != 0.0).then(|| row.float(0) / row.float(1))))
            }))
        }
        _ if is_listed(NAMES, name) => Err(no_such_function(name, &call.args)),
        _ => Rows::Window(&over).aggregate(name, call),
    }
}

/// A constant argument of at least 1.
fn count(value: &Typed) -> Result<Expr> {
    let value = BIGINT.convert(value.clone())?;
    match value.as_literal() {
        Some(datafusion::common::ScalarValue::Int64(Some(count))) if *count >= 1 => Ok(value.expr),
        Some(_) => Err(invalid_argument("the argument must be at least 1")),
        None => Err(EngineError::not_modelled("a window function's offset that is not a constant")),
    }
}

impl Over {
    fn fault(&self, name: &str, call: &AggregateCall) -> Option<&'static str> {
        let (is_ordered, is_framed) = (!self.order_by.is_empty(), self.frame.is_some());
        if is_listed(NOT_WINDOWS, name) {
            Some("does not exist")
        } else if call.distinct && name != "listagg" {
            Some("does not take DISTINCT")
        } else if call.ignore_nulls && !is_listed(SKIP_NULLS, name) {
            Some("does not take IGNORE NULLS")
        } else if is_listed(UNORDERED, name) {
            (is_ordered || is_framed).then_some("takes only PARTITION BY")
        } else if matches!(name, "lag" | "lead") && !is_ordered {
            Some("requires ORDER BY")
        } else if is_listed(FRAMELESS, name) {
            is_framed.then_some("does not take a frame clause")
        } else {
            (is_ordered && !is_framed).then_some("with an ORDER BY clause requires a frame clause")
        }
    }

    pub(super) fn apply(
        &self,
        function: WindowFunctionDefinition,
        args: Vec<Expr>,
        ignore_nulls: bool,
    ) -> Expr {
        let mut call = WindowFunction::new(function, args);
        call.params.partition_by.clone_from(&self.partition_by);
        call.params.order_by.clone_from(&self.order_by);
        let default_frame = || WindowFrame::new((!self.order_by.is_empty()).then_some(true));
        call.params.window_frame = self.frame.clone().unwrap_or_else(default_frame);
        call.params.null_treatment = ignore_nulls.then_some(NullTreatment::IgnoreNulls);
        call.into()
    }
}
