//! Where the rows of an operator's output lie.

use datafusion::arrow::datatypes::{DataType, Schema};
use datafusion::physical_expr::ScalarFunctionExpr;
use datafusion::physical_expr::expressions::{CastExpr, Column};

use super::Expression;
use crate::storage::is_comparison_key;

#[derive(Clone, Debug, PartialEq)]
pub enum Placement {
    /// One stream, on the leader node or a single slice.
    Single,
    /// One stream, of which every node has a copy.
    Everywhere,
    /// A stream for each slice. Unless the key is empty, a row is on the slice that the key hashes to. Each part of the
    /// key lists columns that hash alike.
    Sliced(Vec<Vec<usize>>),
}

impl Placement {
    pub const SCATTERED: Self = Self::Sliced(Vec::new());

    pub fn is_sliced(&self) -> bool {
        matches!(self, Self::Sliced(_))
    }

    /// Hashed on expressions, of which only those that are columns can be followed.
    pub fn hashed(columns: impl Iterator<Item = Option<usize>>) -> Self {
        Self::keyed(columns.map(Vec::from_iter).collect())
    }

    /// A key that has lost a part no longer says where a row is.
    pub fn keyed(key: Vec<Vec<usize>>) -> Self {
        if key.iter().any(Vec::is_empty) { Self::SCATTERED } else { Self::Sliced(key) }
    }

    pub fn key(&self) -> &[Vec<usize>] {
        match self {
            Self::Sliced(key) => key,
            Self::Single | Self::Everywhere => &[],
        }
    }

    /// The placement of output columns that come from these input columns.
    pub fn through(&self, sources: &[Option<usize>]) -> Self {
        let Self::Sliced(key) = self else { return self.clone() };
        let outputs = |part: &Vec<usize>| {
            (0..sources.len())
                .filter(|&output| sources[output].is_some_and(|input| part.contains(&input)))
                .collect()
        };
        Self::keyed(key.iter().map(outputs).collect())
    }

    /// For each part of the key, which of `columns` stands for it. If all do, rows that agree on `columns` share a slice.
    pub fn aligned_on(&self, columns: &[Option<usize>]) -> Option<Vec<usize>> {
        let position = |part: &Vec<usize>| {
            columns.iter().position(|column| column.is_some_and(|c| part.contains(&c)))
        };
        self.key()
            .iter()
            .map(position)
            .collect::<Option<Vec<_>>>()
            .filter(|positions| !positions.is_empty())
    }

    /// The same, for columns numbered from `offset`.
    pub fn shifted(&self, offset: usize) -> Self {
        match self {
            Self::Sliced(key) => Self::Sliced(
                key.iter().map(|part| part.iter().map(|c| c + offset).collect()).collect(),
            ),
            _ => self.clone(),
        }
    }
}

/// The column whose hash `expr` always shares.
pub fn hashed_column(expr: &Expression, input: &Schema) -> Option<usize> {
    if let Some(column) = expr.downcast_ref::<Column>() {
        Some(column.index())
    } else if let Some(cast) = expr.downcast_ref::<CastExpr>() {
        let from = cast.expr().data_type(input).ok()?;
        let keeps_hash = from == *cast.cast_type()
            || scale(&from).is_some_and(|s| Some(s) == scale(cast.cast_type()));
        hashed_column(cast.expr(), input).filter(|_| keeps_hash)
    } else {
        let call = expr.downcast_ref::<ScalarFunctionExpr>()?;
        is_comparison_key(call.name())?;
        hashed_column(call.args().first()?, input)
    }
}

pub fn hashed_columns<'a>(
    exprs: impl IntoIterator<Item = &'a Expression>,
    input: &Schema,
) -> Vec<Option<usize>> {
    exprs.into_iter().map(|expr| hashed_column(expr, input)).collect()
}

/// Exact numbers hash by their digits, so alike at the same scale.
fn scale(data_type: &DataType) -> Option<i8> {
    match data_type {
        DataType::Int16 | DataType::Int32 | DataType::Int64 => Some(0),
        DataType::Decimal128(_, scale) => Some(*scale),
        _ => None,
    }
}
