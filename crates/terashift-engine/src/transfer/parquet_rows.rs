//! Reads a Parquet file for callers outside SQL.

use std::path::Path;

use datafusion::arrow::array::RecordBatchReader;
use datafusion::error::DataFusionError;
use datafusion::parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use itertools::Itertools;

use super::files::failure;
use crate::error::{EngineError, Result};
use crate::types::{CastMode, SqlType, cast_array, render};
use crate::{ResultColumn, ResultSet};

/// Its columns and rows, as a query over it would return them.
pub fn read_parquet(path: &Path) -> Result<ResultSet> {
    let file = std::fs::File::open(path).map_err(|error| failure(path, &error))?;
    let read = || {
        let reader = ParquetRecordBatchReaderBuilder::try_new(file)
            .and_then(|builder| builder.build())
            .map_err(DataFusionError::from)?;
        let mut result = ResultSet::default();
        for field in reader.schema().fields() {
            result.columns.push(ResultColumn {
                name: field.name().clone(),
                ty: SqlType::from_arrow(field.data_type())?,
            });
        }
        for batch in reader {
            let batch = batch?;
            let as_text = |(values, ResultColumn { ty, .. }): (_, &ResultColumn)| {
                render(&cast_array(values, *ty, *ty, CastMode::Assignment)?, *ty)
            };
            let mut columns: Vec<_> =
                batch.columns().iter().zip(&result.columns).map(as_text).try_collect()?;
            result.rows.extend(
                (0..batch.num_rows())
                    .map(|row| columns.iter_mut().map(|cells| cells[row].take()).collect()),
            );
        }
        Ok(result)
    };
    read().map_err(|error: EngineError| EngineError {
        message: format!("{}: {error}", path.display()),
        ..error
    })
}
