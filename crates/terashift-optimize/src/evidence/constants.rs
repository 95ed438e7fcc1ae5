//! Tells columns from constants, and places constants on a line so that the length of a range can be measured.

use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use terashift_ir::{BinaryOp, Binding, ColumnOrigin, DataType, DateField, Expr, ExprKind, Literal};

const DAYS_A_MONTH: f64 = 30.4375;

/// A number, or a date as days from the start of the era.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    pub value: f64,
    /// It counts days from the day on which the query runs.
    pub is_from_today: bool,
}

/// Whether the value is the same for every row.
pub(crate) fn is_constant(expr: &Expr) -> bool {
    !expr.any(|part| matches!(part.kind, ExprKind::Column(_) | ExprKind::Subquery(_)))
}

/// The base column that `expr` is, under any name.
pub(crate) fn origin(expr: &Expr) -> Option<ColumnOrigin> {
    match expr.as_column()?.binding {
        Binding::Source { origin, .. } => origin,
        Binding::Alias { .. } | Binding::Unresolved => None,
    }
}

/// The timestamp whose date `expr` is.
pub(crate) fn timestamp_of(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Cast(cast) = &expr.kind else { return None };
    let is_timestamp = matches!(cast.operand.ty.data, DataType::Timestamp { .. });
    (is_timestamp && expr.ty.data == DataType::Date).then_some(&cast.operand)
}

/// Where `expr` lies among values of the type `ty`.
pub(crate) fn point(expr: &Expr, ty: DataType) -> Option<Point> {
    let fixed = |value| Some(Point { value, is_from_today: false });
    let shifted = |base, by: f64| point(base, ty).map(|at| Point { value: at.value + by, ..at });
    match &expr.kind {
        ExprKind::Literal(
            Literal::Date(text) | Literal::Timestamp(text) | Literal::String(text),
        ) if ty.is_datetime() => {
            let parts = text.trim().get(..10)?.split(['-', '/']).map(|part| part.parse().ok());
            let (year, month, day) = parts.collect_tuple()?;
            let day = NaiveDate::from_ymd_opt(year? as i32, month?, day?)?;
            fixed(day.num_days_from_ce().into())
        }
        ExprKind::Literal(Literal::Number(_)) | ExprKind::Negate(_) if ty.is_numeric() => {
            fixed(length(expr)?)
        }
        ExprKind::Cast(cast) => point(&cast.operand, ty),
        ExprKind::Binary { op: BinaryOp::Add, left, right } => shifted(left, length(right)?),
        ExprKind::Binary { op: BinaryOp::Subtract, left, right } => shifted(left, -length(right)?),
        ExprKind::Call(call) => match &call.args[..] {
            [base, months] if call.is("ADD_MONTHS") => {
                shifted(base, length(months)? * DAYS_A_MONTH)
            }
            _ => (["CURRENT_DATE", "DATE", "CURRENT_TIMESTAMP"].iter().any(|name| call.is(name)))
                .then_some(Point { value: 0.0, is_from_today: true }),
        },
        _ => None,
    }
}

/// A number, or an interval in days.
fn length(expr: &Expr) -> Option<f64> {
    match &expr.kind {
        ExprKind::Literal(Literal::Number(digits)) => {
            digits.parse().ok().filter(|value: &f64| value.is_finite())
        }
        ExprKind::Literal(Literal::Interval { value, interval }) => {
            let days = match interval.leading {
                DateField::Year => 12.0 * DAYS_A_MONTH,
                DateField::Month => DAYS_A_MONTH,
                DateField::Day => 1.0,
                _ => return None,
            };
            Some(f64::from(value.parse::<i32>().ok()?) * days)
        }
        ExprKind::Negate(operand) => Some(-length(operand)?),
        _ => None,
    }
}
