//! How many rows an operator is expected to give, and how wide they are.

use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::datatypes::{Field, Schema};
use datafusion::physical_expr::utils::{collect_columns, split_conjunction};
use datafusion::physical_plan::ExecutionPlan;
use itertools::Itertools;

use super::Expression;
use crate::storage::ScanExec;

/// The share of rows that pass a condition about which nothing is known.
pub const UNKNOWN_SELECTIVITY: f64 = 0.25;
const UNKNOWN_BYTES: f64 = 24.0;

#[derive(Clone, Debug)]
pub struct Estimate {
    pub rows: f64,
    pub columns: Vec<ColumnEstimate>,
}

#[derive(Clone, Copy, Debug)]
pub struct ColumnEstimate {
    /// In the table that it came from. Filters leave it be: they make matches rarer, not values fewer to choose from.
    pub distinct: f64,
    pub table_rows: f64,
    pub bytes: f64,
}

impl Estimate {
    /// Takes every value to be different.
    pub fn unknown(rows: f64, schema: &Schema) -> Self {
        Self {
            rows,
            columns: schema
                .fields()
                .iter()
                .map(|field| ColumnEstimate::unknown(rows, field))
                .collect(),
        }
    }

    pub fn of_scan(scan: &ScanExec, use_statistics: bool) -> Self {
        let rows = scan.source.rows();
        let mut estimate = Self::unknown(rows.count() as f64, &scan.schema());
        for (column, stored) in
            estimate.columns.iter_mut().zip(scan.columns.iter()).filter(|_| use_statistics)
        {
            if let Some(known) = stored.and_then(|stored| rows.statistics(stored)) {
                (column.distinct, column.bytes) = (known.distinct, known.average_bytes);
            }
        }
        estimate
    }

    pub fn width(&self) -> f64 {
        self.columns.iter().map(|column| column.bytes).sum()
    }

    /// A function of one column has no more values than that column.
    pub fn of_expr(&self, expr: &Expression, field: &Field) -> ColumnEstimate {
        let unknown = ColumnEstimate::unknown(self.rows, field);
        match collect_columns(expr).iter().at_most_one() {
            Ok(Some(column)) if field.data_type().is_primitive() => {
                ColumnEstimate { bytes: unknown.bytes, ..self.columns[column.index()] }
            }
            Ok(Some(column)) => self.columns[column.index()],
            Ok(None) => ColumnEstimate { distinct: 1.0, ..unknown },
            Err(_) => unknown,
        }
    }

    /// The same for an expression whose width does not matter.
    pub fn of_key(&self, expr: &Expression) -> ColumnEstimate {
        self.of_expr(expr, &Field::new("", datafusion::arrow::datatypes::DataType::Null, true))
    }
}

impl ColumnEstimate {
    pub fn unknown(rows: f64, field: &Field) -> Self {
        let bytes = field.data_type().primitive_width().map_or(UNKNOWN_BYTES, |width| width as f64);
        Self { distinct: rows.max(1.0), table_rows: rows.max(1.0), bytes }
    }
}

/// The share of all pairs of rows that satisfy these equalities.
pub fn join_selectivity(equalities: &[(ColumnEstimate, ColumnEstimate)]) -> f64 {
    let values = equalities.iter().map(|(left, right)| left.distinct.max(right.distinct));
    let (left, right) =
        equalities.iter().fold((1.0_f64, 1.0_f64), |(left, right), (ours, theirs)| {
            (left.max(ours.table_rows), right.max(theirs.table_rows))
        });
    // The columns of a composite key are not independent: together they have no more values than their table has rows.
    let most = values.clone().fold(left.min(right), f64::max);
    1.0 / values.product::<f64>().min(most)
}

/// The share of a scan's rows that pass, found by trying each condition on the table's sample.
pub fn sampled_selectivity(scan: &ScanExec, predicate: &Expression) -> Option<f64> {
    let columns = scan
        .columns
        .iter()
        .map(|&stored| Some(scan.source.rows().statistics(stored?)?.sample.clone()));
    let sample = RecordBatch::try_new(scan.schema(), columns.collect::<Option<_>>()?).ok()?;
    let passed = predicate.evaluate(&sample).ok()?.into_array(sample.num_rows()).ok()?;
    Some((passed.as_boolean_opt()?.true_count() as f64).max(0.5) / sample.num_rows() as f64)
}

pub fn guessed_selectivity(predicate: &Expression) -> f64 {
    UNKNOWN_SELECTIVITY.powf((split_conjunction(predicate).len() as f64).sqrt())
}
