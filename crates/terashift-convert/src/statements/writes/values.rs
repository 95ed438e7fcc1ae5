//! Values as their columns store them.

use terashift_ir::{Assignment, ColumnDefinition, DataType, Expr, ExprKind, Table, Type};

use crate::statements::tables;

/// Whether storing a value of type `from` leaves it as it is.
pub(super) fn is_kept(from: &Type, column: &ColumnDefinition) -> bool {
    let fits = match (from.data, column.ty.data) {
        (DataType::Null, _) | (_, DataType::Unknown | DataType::Period(_)) => return true,
        (DataType::VarChar(from), DataType::VarChar(to))
        | (DataType::Char(from) | DataType::VarChar(from), DataType::Char(to)) => from <= to,
        (from, to) if from.is_integer() && to.is_integer() => from.digits() <= to.digits(),
        (from, to) => from == to,
    };
    fits && !column.declared.uppercase
}

/// Whether a value of type `from` also compares as the column's own do.
pub(super) fn is_alike(from: &Type, column: &ColumnDefinition) -> bool {
    let to = &column.ty;
    let has_type = from.data == to.data && (!to.data.is_text() || from.case == to.case);
    to.data == DataType::Unknown || has_type && !column.declared.uppercase
}

pub(in crate::statements) fn stored(value: Expr, column: &ColumnDefinition) -> Expr {
    match value.kind {
        ExprKind::Default => omitted(column),
        _ if is_kept(&value.ty, column) => value,
        _ => cast(value, column),
    }
}

pub(super) fn cast(value: Expr, column: &ColumnDefinition) -> Expr {
    let mut value = value.assigned_to(&column.ty);
    if let ExprKind::Cast(cast) = &mut value.kind {
        cast.to.uppercase = column.declared.uppercase;
    }
    value
}

/// A stored value, for comparing with the column under the column's case rule.
pub(super) fn comparable(value: Expr, column: &ColumnDefinition) -> Expr {
    let differs = value.ty.data.is_text() && value.ty.case != column.ty.case;
    if differs { cast(value, column) } else { value }
}

/// What a column holds when a write leaves it out.
pub(super) fn omitted(column: &ColumnDefinition) -> Expr {
    tables::default_value(column).unwrap_or_else(|| Expr::default().typed(DataType::Null))
}

pub(super) fn store_assignments(assignments: &mut [Assignment], table: Option<&Table>) {
    for Assignment { column, value } in assignments {
        if let Some(column) = table.and_then(|table| table.column(column)) {
            *value = stored(value.take(), column);
        }
    }
}

/// Whether a guard that works it out again gets the same value, and can hold it in a string.
pub(super) fn is_repeatable(value: &Expr) -> bool {
    !value.any(|part| match &part.kind {
        ExprKind::Call(call) => {
            let reads_clock = call.args.is_empty() || call.name.name.text.starts_with("CURRENT_");
            reads_clock || call.is("RANDOM") || call.routine.is_some()
        }
        ExprKind::In { values, .. } => matches!(values, terashift_ir::ValueSet::Query(_)),
        ExprKind::Placeholder(_)
        | ExprKind::Subquery(_)
        | ExprKind::Exists(_)
        | ExprKind::Like(_)
        | ExprKind::Quantified { .. } => true,
        _ => false,
    })
}
