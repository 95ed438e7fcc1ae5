//! Calls of aggregate and window functions, and the rules on their clauses.

use datafusion::common::ScalarValue;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::functions_aggregate::grouping::grouping_udaf;
use datafusion::logical_expr::{Expr, SortExpr, WindowFrame, WindowFrameBound, WindowFrameUnits};
use datafusion::sql::sqlparser::ast::{
    self, DuplicateTreatment, Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause,
    FunctionArguments, NullTreatment, OrderByExpr, WindowSpec, WindowType,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::binder::{Binder, foreign};
use super::calls::argument;
use super::grouping::{refuse_aggregates, refuse_windows};
use super::order::{Ordering, sort_expr};
use crate::error::{EngineError, Result, reject};
use crate::functions::{self, AggregateCall, Over, SortKey, comparison_key};
use crate::types::{SqlType, Typed};

const SORTING: [&str; 3] = ["listagg", "median", "percentile_cont"];

/// Each order is one more sort, of rows that hold the results of all those before it.
const MAX_WINDOW_ORDERS: usize = 400;

/// The aggregates and window functions of one block so far.
#[derive(Default)]
pub struct AggregateUse {
    /// The one order that the sorting aggregates must share.
    order: Option<Vec<(Expr, bool)>>,
    sorts: bool,
    has_distinct: bool,
    by_name: FxHashMap<String, Vec<Expr>>,
    window_orders: FxHashSet<(Vec<Expr>, Vec<SortExpr>)>,
}

impl AggregateUse {
    fn record(&mut self, name: &str, call: &AggregateCall) -> Result<()> {
        let sorts = SORTING.contains(&name);
        self.sorts |= sorts;
        self.has_distinct |= call.distinct && !sorts;
        if self.sorts && self.has_distinct {
            return Err(EngineError::not_in_redshift(
                "LISTAGG, PERCENTILE_CONT and MEDIAN cannot be used with other DISTINCT aggregates",
            ));
        }
        let order: Vec<_> = match name {
            "median" => call.args.iter().map(|arg| (arg.expr.clone(), true)).collect(),
            _ => call
                .within_group
                .iter()
                .map(|key| (key.value.expr.clone(), key.ascending))
                .collect(),
        };
        if sorts && !order.is_empty() && *self.order.get_or_insert_with(|| order.clone()) != order {
            return Err(EngineError::not_in_redshift(
                "WITHIN GROUP ORDER BY clauses of aggregates must be the same",
            ));
        }
        Ok(())
    }

    /// DataFusion finds a call's result by its printed form, which leaves casts out. Calls that differ only in those
    /// are told apart by an alias on an argument.
    fn distinguished(&mut self, value: Typed, is_own: fn(&Expr) -> bool) -> Result<Typed> {
        let expr = value.expr.transform_up(|node| {
            if !is_own(&node) {
                return Ok(Transformed::no(node));
            }
            let namesakes = self.by_name.entry(node.schema_name().to_string()).or_default();
            let position = namesakes.iter().position(|other| *other == node).unwrap_or_else(|| {
                namesakes.push(node.clone());
                namesakes.len() - 1
            });
            let mut pending = position > 0;
            node.map_children(|child| {
                if !std::mem::take(&mut pending) {
                    return Ok(Transformed::no(child));
                }
                let name = format!("{} V{position}", child.schema_name());
                Ok(Transformed::yes(child.alias(name)))
            })
        })?;
        Ok(Typed::new(expr.data, value.ty))
    }
}

impl Binder<'_> {
    pub fn aggregate(&mut self, name: &str, written: &Function) -> Result<Typed> {
        let call = self.aggregate_call(name, written)?;
        let operands = || {
            call.args
                .iter()
                .chain(call.within_group.iter().map(|key| &key.value))
                .map(|value| &value.expr)
        };
        operands()
            .try_for_each(|operand| refuse_aggregates(operand, "the argument of an aggregate"))?;
        if operands().any(Expr::contains_outer) && !operands().any(Expr::any_column_refs) {
            return Err(EngineError::not_modelled(
                "an aggregate of an outer query's columns alone",
            ));
        }
        if matches!(name, "grouping" | "grouping_id") {
            let keys = call.args.into_iter().map(|arg| arg.expr).collect();
            return Ok(Typed::new(grouping_udaf().call(keys), SqlType::Integer));
        }
        let aggregates = &mut self.frame().aggregates;
        if written.name.0.len() == 1 {
            if name == "percentile_disc" {
                return Err(EngineError::not_in_redshift(
                    "aggregate function percentile_disc is not supported: use APPROXIMATE PERCENTILE_DISC or PERCENTILE_CONT",
                ));
            }
            aggregates.record(name, &call)?;
        }
        aggregates.distinguished(functions::aggregate(name, call)?, |node| {
            matches!(node, Expr::AggregateFunction(_))
        })
    }

    pub fn window(&mut self, name: &str, written: &Function) -> Result<Typed> {
        let spec = match &written.over {
            Some(WindowType::WindowSpec(spec)) if spec.window_name.is_none() => spec,
            _ => return Err(foreign("named windows")),
        };
        let (call, over) = (self.aggregate_call(name, written)?, self.over(spec)?);
        let keys = over.partition_by.iter().chain(over.order_by.iter().map(|key| &key.expr));
        let values = call
            .args
            .iter()
            .chain(call.within_group.iter().map(|key| &key.value))
            .map(|value| &value.expr);
        values
            .chain(keys)
            .try_for_each(|operand| refuse_windows(operand, "another window function"))?;
        let used = &mut self.frame().aggregates;
        used.window_orders.insert((over.partition_by.clone(), over.order_by.clone()));
        if used.window_orders.len() > MAX_WINDOW_ORDERS {
            return Err(EngineError::not_modelled(format!(
                "a SELECT whose windows are partitioned or ordered in over {MAX_WINDOW_ORDERS} ways"
            )));
        }
        let value = functions::window(name, call, over)?;
        used.distinguished(value, |node| matches!(node, Expr::WindowFunction(_)))
    }

    fn aggregate_call(&mut self, name: &str, written: &Function) -> Result<AggregateCall> {
        if SORTING.contains(&name) || name == "percentile_disc" {
            self.placement.compute_function = Some(name.to_owned());
        }
        let FunctionArguments::List(list) = &written.args else {
            return Err(foreign(format_args!("call such as {written}")));
        };
        let nulls = match list.clauses.as_slice() {
            [] => written.null_treatment,
            [FunctionArgumentClause::IgnoreOrRespectNulls(nulls)] if name.ends_with("_value") => {
                Some(*nulls)
            }
            [clause, ..] => {
                return Err(foreign(format_args!("{clause} among the arguments of {name}")));
            }
        };
        let distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
        let args = match list.args.as_slice() {
            [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)] if name == "count" && !distinct => {
                Vec::new()
            }
            [] if name == "count" => return Err(foreign("COUNT without an argument")),
            args => args.iter().map(|arg| self.expr(argument(arg)?)).collect::<Result<_>>()?,
        };
        let within_group = self.sort_keys(&written.within_group)?;
        Ok(AggregateCall {
            args,
            distinct,
            ignore_nulls: nulls == Some(NullTreatment::IgnoreNulls),
            within_group,
        })
    }

    fn sort_keys(&mut self, written: &[OrderByExpr]) -> Result<Vec<SortKey>> {
        written.iter().map(|key| Ok(Ordering::new(0, key)?.of(self.expr(&key.expr)?))).collect()
    }

    fn over(&mut self, spec: &WindowSpec) -> Result<Over> {
        if spec.order_by.iter().any(|key| matches!(key.expr, ast::Expr::Value(_))) {
            return Err(EngineError::not_in_redshift(
                "constants are not supported in a window's ORDER BY",
            ));
        }
        let partitions =
            self.exprs(&spec.partition_by)?.into_iter().filter(|key| key.as_literal().is_none());
        Ok(Over {
            partition_by: partitions.map(comparison_key).collect(),
            order_by: self.sort_keys(&spec.order_by)?.into_iter().map(sort_expr).collect(),
            frame: spec.window_frame.as_ref().map(frame).transpose()?,
        })
    }
}

fn frame(written: &ast::WindowFrame) -> Result<WindowFrame> {
    if written.units != ast::WindowFrameUnits::Rows {
        return Err(EngineError::not_in_redshift(format!(
            "{} clause of window functions is not supported",
            written.units
        )));
    }
    let (start, start_side) = bound(&written.start_bound)?;
    let (end, end_side) =
        bound(written.end_bound.as_ref().unwrap_or(&ast::WindowFrameBound::CurrentRow))?;
    if start_side > end_side || start_side == Side::Last || end_side == Side::First {
        reject!(WINDOWING_ERROR, "a window frame cannot end before it starts");
    }
    Ok(WindowFrame::new_bounds(WindowFrameUnits::Rows, start, end))
}

#[derive(PartialEq, PartialOrd)]
enum Side {
    First,
    Before,
    Current,
    After,
    Last,
}

fn bound(written: &ast::WindowFrameBound) -> Result<(WindowFrameBound, Side)> {
    let rows = |offset: &ast::Expr| {
        let count = offset
            .to_string()
            .parse()
            .map_err(|_| foreign(format_args!("frame offset such as {offset}")))?;
        Ok::<_, EngineError>(ScalarValue::UInt64(Some(count)))
    };
    let unbounded = ScalarValue::UInt64(None);
    Ok(match written {
        ast::WindowFrameBound::Preceding(None) => {
            (WindowFrameBound::Preceding(unbounded), Side::First)
        }
        ast::WindowFrameBound::Preceding(Some(offset)) => {
            (WindowFrameBound::Preceding(rows(offset)?), Side::Before)
        }
        ast::WindowFrameBound::CurrentRow => (WindowFrameBound::CurrentRow, Side::Current),
        ast::WindowFrameBound::Following(Some(offset)) => {
            (WindowFrameBound::Following(rows(offset)?), Side::After)
        }
        ast::WindowFrameBound::Following(None) => {
            (WindowFrameBound::Following(unbounded), Side::Last)
        }
    })
}
