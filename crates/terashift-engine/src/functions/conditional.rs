//! Conditional expressions. Those that skip arguments are built on CASE, which evaluates only the branch taken.

use std::cmp::Ordering;

use datafusion::common::tree_node::TreeNode;
use datafusion::logical_expr::{BinaryExpr, Case, Expr, Operator, binary_expr};
use itertools::Itertools;

use super::signature::{ANY, TEXT};
use super::strings::{comparison_key, fold_case};
use super::table::{Call, Function, built};
use crate::error::Result;
use crate::types::kernel::{self, Nulls, Row};
use crate::types::{SqlType, Typed, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    built("coalesce nvl isnull", &[ANY], |call| {
        let (mut values, ty) = Typed::unify(call.args)?;
        if values.iter().rev().skip(1).any(is_large) {
            return Ok(eagerly("coalesce", values, ty, |row| {
                (0..row.arity())
                    .map(|arg| row.value(arg))
                    .find(|value| *value != Value::Null)
                    .into()
            }));
        }
        let last = values.pop();
        Ok(folded_case(
            values.into_iter().map(|value| (value.clone().is_not_null(), value)),
            last,
            ty,
        ))
    })
    .variadic()
    .unconverted(),
    built("nvl2", &[ANY, ANY, ANY], |mut call| {
        let test = call.args.remove(0).expr.is_not_null();
        let (mut results, ty) = Typed::unify(call.args)?;
        let otherwise = results.pop();
        Ok(folded_case([test].into_iter().zip(results), otherwise, ty))
    })
    .unconverted(),
    built("nullif", &[ANY, ANY], |call| {
        let [value, excluded] = call.into_args()?;
        if is_large(&value.expr)
            && let Ok((values, ty)) = Typed::unify(vec![value.clone(), excluded.clone()])
            && ty.arrow_type() == value.ty.arrow_type()
        {
            return Ok(eagerly("nullif", values, ty, |row| match (row.value(0), row.value(1)) {
                (value, excluded)
                    if excluded == Value::Null || order(row, &value, &excluded).is_ne() =>
                {
                    value
                }
                _ => Value::Null,
            }));
        }
        let matches = compare(value.clone(), Operator::Eq, excluded.clone())?;
        let value = match value.ty {
            ty if ty.is_untyped() && !excluded.ty.is_string() => {
                value.coerce(excluded.ty)?.resolved()
            }
            _ => value.resolved(),
        };
        Ok(folded_case([(matches, Typed::null(value.ty).expr)], Some(value.expr), value.ty))
    })
    .unconverted(),
    built("decode", &[ANY, ANY, ANY], decode).variadic().unconverted(),
    built("greatest", &[ANY], |call| extreme(call, Ordering::Greater)).variadic().unconverted(),
    built("least", &[ANY], |call| extreme(call, Ordering::Less)).variadic().unconverted(),
];

/// CASE names a value twice, which would double an expression at each level of nesting.
pub fn is_large(value: &Expr) -> bool {
    const MAX_REPEATED_NODES: usize = 60;
    let mut count = 0;
    value
        .exists(|_| {
            count += 1;
            Ok(count > MAX_REPEATED_NODES)
        })
        .unwrap_or(true)
}

/// Where every test compares one large value, it is computed once.
pub fn case(branches: Vec<(Expr, Expr)>, otherwise: Option<Expr>) -> Expr {
    fn sides(test: &Expr) -> Option<(&Expr, &Expr)> {
        let Expr::BinaryExpr(BinaryExpr { left, op, right }) = test else { return None };
        let is_present = right.as_literal().is_some_and(|value| !value.is_null());
        (*op == Operator::Eq || (*op == Operator::IsNotDistinctFrom && is_present))
            .then_some((left, right))
    }
    let operand =
        branches.iter().map(|(test, _)| Some(sides(test)?.0)).all_equal_value().ok().flatten();
    let operand = operand.filter(|operand| is_large(operand)).cloned().map(Box::new);
    let branch = |(test, result): (Expr, Expr)| {
        let value = sides(&test).filter(|_| operand.is_some()).map(|(_, value)| value.clone());
        (Box::new(value.unwrap_or(test)), Box::new(result))
    };
    let branches = branches.into_iter().map(branch).collect();
    Expr::Case(Case::new(operand, branches, otherwise.map(Box::new)))
}

/// Computes every argument, and then picks among them.
fn eagerly(
    name: &str,
    values: Vec<Expr>,
    ty: SqlType,
    pick: impl for<'a> Fn(&Row<'a>) -> Value<'a> + Send + Sync + 'static,
) -> Typed {
    let args = values.into_iter().map(|value| Typed::new(value, ty)).collect();
    kernel::columns(name, args, ty, move |batch| batch.map(Nulls::Visit, &|row| Ok(pick(row))))
}

/// Branches whose test is a constant are settled here, which keeps a result of constants a constant.
fn folded_case(
    branches: impl IntoIterator<Item = (Expr, Expr)>,
    mut otherwise: Option<Expr>,
    ty: SqlType,
) -> Typed {
    let mut open = Vec::new();
    for (test, result) in branches {
        let known = if let Expr::IsNotNull(tested) = &test {
            tested.as_literal().map(|value| !value.is_null())
        } else {
            None
        };
        match known {
            Some(true) => {
                otherwise = Some(result);
                break;
            }
            Some(false) => {}
            None => open.push((test, result)),
        }
    }
    let otherwise = otherwise.unwrap_or_else(|| Typed::null(ty).expr);
    Typed::labelled(if open.is_empty() { otherwise } else { case(open, Some(otherwise)) }, ty)
}

fn compare(left: Typed, operator: Operator, right: Typed) -> Result<Expr> {
    let operands = if left.ty.is_string() || right.ty.is_string() {
        vec![TEXT.convert(left)?, TEXT.convert(right)?]
    } else {
        vec![left, right]
    };
    let (operands, ty) = Typed::unify(operands)?;
    let keys = operands.into_iter().map(|operand| comparison_key(Typed::new(operand, ty)));
    Ok(keys.reduce(|left, right| binary_expr(left, operator, right)).unwrap_or_default())
}

/// Unlike CASE, DECODE matches NULL to NULL.
fn decode(mut call: Call) -> Result<Typed> {
    let value = call.args.remove(0);
    let default = if call.args.len() % 2 == 1 { call.args.pop() } else { None };
    let (searches, mut results): (Vec<_>, Vec<_>) = call.args.into_iter().tuples().unzip();
    results.push(default.unwrap_or_else(|| Typed::null(SqlType::Null)));
    let (mut results, ty) = Typed::unify(results)?;
    let otherwise = results.pop();
    let tests: Vec<_> = searches
        .into_iter()
        .map(|search| compare(value.clone(), Operator::IsNotDistinctFrom, search))
        .try_collect()?;
    Ok(folded_case(tests.into_iter().zip(results), otherwise, ty))
}

/// GREATEST and LEAST, which skip NULLs.
fn extreme(call: Call, wanted: Ordering) -> Result<Typed> {
    let (values, ty) = Typed::unify(call.args)?;
    Ok(eagerly(call.name, values, ty, move |row| {
        let present =
            (0..row.arity()).map(|arg| row.value(arg)).filter(|value| *value != Value::Null);
        present
            .reduce(|best, next| if order(row, &next, &best) == wanted { next } else { best })
            .into()
    }))
}

fn order(row: &Row, left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => {
            let (left, right) = (left.trim_end_matches(' '), right.trim_end_matches(' '));
            if row.ignores_case() {
                fold_case(left).cmp(&fold_case(right))
            } else {
                left.cmp(right)
            }
        }
        (Value::Float(left), Value::Float(right)) => left.total_cmp(right),
        (Value::Boolean(left), Value::Boolean(right)) => left.cmp(right),
        (Value::Bytes(left), Value::Bytes(right)) => left.cmp(right),
        (Value::Interval(left), Value::Interval(right)) => left.span().cmp(&right.span()),
        _ => left.digits().cmp(&right.digits()),
    }
}
