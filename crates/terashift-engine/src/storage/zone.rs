//! Zone maps: the least and greatest value of a block, and the filters that they can rule out.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, StringArray};
use datafusion::arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::functions_aggregate::min_max::{MaxAccumulator, MinAccumulator};
use datafusion::logical_expr::{Accumulator, BinaryExpr, Expr, Operator};

use super::StoredTable;
use super::is_comparison_key;
use super::segment::Segment;
use crate::types::SqlType;

/// The bounds of a string column are those of its comparison keys.
#[derive(Clone, Debug)]
pub struct Zone {
    /// NULL where the block holds nothing else.
    bounds: Option<(ScalarValue, ScalarValue)>,
    has_nulls: bool,
}

impl Zone {
    pub fn of(values: &ArrayRef, ignores_case: bool) -> Self {
        let keys = [comparable(values.clone(), ignores_case)];
        let bounds = || {
            let mut least = MinAccumulator::try_new(values.data_type()).ok()?;
            let mut greatest = MaxAccumulator::try_new(values.data_type()).ok()?;
            least.update_batch(&keys).and(greatest.update_batch(&keys)).ok()?;
            Some((least.evaluate().ok()?, greatest.evaluate().ok()?))
        };
        Self { bounds: bounds(), has_nulls: values.null_count() > 0 }
    }

    fn admits(&self, operator: Operator, value: &ScalarValue) -> bool {
        let Some((least, greatest)) = &self.bounds else { return true };
        if least.is_null() {
            return false;
        }
        // The filter may compare a widening cast of the column, which keeps its order.
        let order = |bound: &ScalarValue| match bound.data_type() == value.data_type() {
            true => bound.partial_cmp(value),
            false => bound.cast_to(&value.data_type()).ok()?.partial_cmp(value),
        };
        let (Some(low), Some(high)) = (order(least), order(greatest)) else { return true };
        match operator {
            Operator::Eq => low != Ordering::Greater && high != Ordering::Less,
            Operator::Lt => low == Ordering::Less,
            Operator::LtEq => low != Ordering::Greater,
            Operator::Gt => high == Ordering::Greater,
            Operator::GtEq => high != Ordering::Less,
            _ => true,
        }
    }
}

/// What a block must satisfy to be worth reading.
#[derive(Clone, Debug)]
pub enum Restriction {
    All(Vec<Restriction>),
    Any(Vec<Restriction>),
    Compare(Subject, Operator, ScalarValue),
    IsNull(Subject),
}

#[derive(Clone, Copy, Debug)]
pub struct Subject {
    column: usize,
    ignores_case: bool,
}

impl Restriction {
    /// As much of `filter` as zone maps can judge.
    pub fn of(filter: &Expr, table: &StoredTable) -> Self {
        Self::understood(filter, table).unwrap_or(Self::All(Vec::new()))
    }

    pub fn admits(&self, segment: &Segment, block: usize) -> bool {
        let zone = |subject: &Subject| segment.zone(subject.column, block, subject.ignores_case);
        match self {
            Self::All(parts) => parts.iter().all(|part| part.admits(segment, block)),
            Self::Any(parts) => parts.iter().any(|part| part.admits(segment, block)),
            Self::Compare(subject, operator, value) => zone(subject).admits(*operator, value),
            Self::IsNull(subject) => zone(subject).has_nulls,
        }
    }

    fn understood(filter: &Expr, table: &StoredTable) -> Option<Self> {
        let compare = |tested: &Expr, operator, value: &Expr| {
            Some(Self::Compare(Subject::of(tested, table)?, operator, value.as_literal()?.clone()))
        };
        match filter {
            Expr::BinaryExpr(BinaryExpr { left, op, right }) => match op {
                Operator::And => {
                    Some(Self::All(vec![Self::of(left, table), Self::of(right, table)]))
                }
                Operator::Or => {
                    Some(Self::Any(vec![Self::of(left, table), Self::of(right, table)]))
                }
                Operator::Eq | Operator::Lt | Operator::LtEq | Operator::Gt | Operator::GtEq => {
                    compare(left, *op, right).or_else(|| compare(right, op.swap()?, left))
                }
                _ => None,
            },
            Expr::Between(range) if !range.negated => Some(Self::All(vec![
                compare(&range.expr, Operator::GtEq, &range.low)?,
                compare(&range.expr, Operator::LtEq, &range.high)?,
            ])),
            Expr::InList(set) if !set.negated => set
                .list
                .iter()
                .map(|value| compare(&set.expr, Operator::Eq, value))
                .collect::<Option<_>>()
                .map(Self::Any),
            Expr::IsNull(tested) => Subject::of(tested, table).map(Self::IsNull),
            _ => None,
        }
    }
}

impl Subject {
    /// The column whose zone map bounds `tested`.
    fn of(tested: &Expr, table: &StoredTable) -> Option<Self> {
        let mut key = None;
        let mut inner = tested;
        let name = loop {
            inner = match inner {
                Expr::Column(column) => break &column.name,
                Expr::Cast(cast) => &cast.expr,
                Expr::ScalarFunction(call) if key.is_none() => {
                    key = Some(is_comparison_key(call.name())?);
                    call.args.first()?
                }
                _ => return None,
            };
        };
        let (column, ty) = table.stored_column(name)?;
        let ignores_case = ty.is_case_insensitive();
        let ordered_alike = match ty {
            // CHAR is stored without its padding, so it is its own key.
            SqlType::Char { .. } => key.unwrap_or(false) == ignores_case,
            SqlType::Varchar { .. } => key == Some(ignores_case),
            _ => key.is_none() && (ty.exact_digits().is_some() || ty.is_datetime() || ty.is_time()),
        };
        ordered_alike.then_some(Self { column, ignores_case })
    }
}

/// A string as it is compared.
pub fn string_key(text: &str, ignores_case: bool) -> Cow<'_, str> {
    let text = text.trim_end_matches(' ');
    if ignores_case { Cow::Owned(text.to_lowercase()) } else { Cow::Borrowed(text) }
}

/// A column as it is compared.
pub fn comparable(values: ArrayRef, ignores_case: bool) -> ArrayRef {
    if *values.data_type() != DataType::Utf8 {
        return values;
    }
    let keys = values
        .as_string::<i32>()
        .iter()
        .map(|text| text.map(|text| string_key(text, ignores_case)));
    Arc::new(keys.collect::<StringArray>())
}
