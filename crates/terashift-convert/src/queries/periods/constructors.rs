//! The bounds of a period that is written out: as PERIOD(…), as a string, or as one instant.

use terashift_ir::{
    DataType, DateField, Expr, ExprKind, Finding, IntervalType, Literal, PeriodElement, format_text,
};

use super::{Bounds, unconverted};
use crate::queries::Shaped;

pub(super) fn is_constructor(expr: &Expr) -> bool {
    expr.as_call().is_some_and(|call| call.is("PERIOD"))
}

pub(super) fn constructed(arguments: &[Expr], period: &Expr) -> Shaped<Bounds> {
    let fit = |bound: &Expr| match period.ty.data {
        DataType::Period(element) if bound.ty.data != element.data_type() => {
            bound.clone().assigned_to(&element.data_type().into())
        }
        _ => bound.clone(),
    };
    match arguments {
        [begin] => instant(begin),
        [begin, end] if is_open_end(end) => {
            Ok(Bounds { begin: begin.clone(), end: forever(begin)? })
        }
        [begin, end] => Ok(Bounds { begin: fit(begin), end: fit(end) }),
        _ => Err(unconverted(period.span, "this constructor")),
    }
}

/// UNTIL_CHANGED or UNTIL_CLOSED.
pub(super) fn is_open_end(expr: &Expr) -> bool {
    let word = match &expr.kind {
        ExprKind::Keyword(word) => word.as_str(),
        ExprKind::Call(call) => call.name.name.as_str(),
        _ => return false,
    };
    ["UNTIL_CHANGED", "UNTIL_CLOSED"].iter().any(|open| word.eq_ignore_ascii_case(open))
}

/// The last value of the type of `bound`.
pub(super) fn forever(bound: &Expr) -> Shaped<Expr> {
    let literal = match bound.ty.data {
        DataType::Date => Literal::Date("9999-12-31".into()),
        DataType::Timestamp { precision, zoned } => {
            let point = if precision == 0 { "" } else { "." };
            let (nines, zone) = ("9".repeat(precision.into()), if zoned { "+00:00" } else { "" });
            Literal::Timestamp(format_text!("9999-12-31 23:59:59{point}{nines}{zone}"))
        }
        _ => return Err(unknown_element(bound)),
    };
    let mut last = Expr::from(literal).typed(bound.ty.data);
    last.ty.not_null = true;
    Ok(last)
}

/// `'(2024-01-01, 2024-02-01)'`, with or without quotes around the bounds.
pub(super) fn written(text: &str) -> Option<Bounds> {
    let (begin, end) = text.trim().strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    let bound = |text: &str| Expr::string(text.trim().trim_matches('\''));
    let (begin, end) = (bound(begin), bound(end));
    let is_digits =
        |bound: &Expr| bound.as_string().is_some_and(|text| text.starts_with(char::is_numeric));
    (is_digits(&begin) && is_digits(&end)).then_some(Bounds { begin, end })
}

pub(super) fn as_text(Bounds { begin, end }: Bounds) -> Expr {
    template!("'(''' || :first || ''', ''' || :after || ''')'", first = begin, after = end)
}

/// The period that holds one value.
pub(super) fn instant(value: &Expr) -> Shaped<Bounds> {
    Ok(Bounds { begin: value.clone(), end: one_granule(value.clone(), Direction::Forward)? })
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Back,
    Forward,
}

/// The nearest other value of the same type.
pub(super) fn one_granule(value: Expr, direction: Direction) -> Shaped<Expr> {
    let granule = match PeriodElement::of(value.ty.data).ok_or_else(|| unknown_element(&value))? {
        PeriodElement::Date => Expr::integer(1),
        PeriodElement::Time { precision, .. } | PeriodElement::Timestamp { precision, .. } => {
            let seconds = IntervalType::new(DateField::Second, DateField::Second);
            let interval = IntervalType { fraction: precision, ..seconds };
            let value = match usize::from(precision) {
                0 => "1".into(),
                digits => format_text!("0.{:0>digits$}", 1),
            };
            Literal::Interval { value, interval }.into()
        }
    };
    let ty = value.ty.clone();
    let moved = match direction {
        Direction::Back => template!(":value - :granule", value, granule),
        Direction::Forward => template!(":value + :granule", value, granule),
    };
    Ok(moved.typed(ty))
}

pub(super) fn unknown_element(value: &Expr) -> Finding {
    let why = "the result depends on whether this holds dates or timestamps, which the repository \
               does not say";
    Finding::manual("period-operators", value.span, why)
}
