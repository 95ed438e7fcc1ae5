//! A Spectrum table: Parquet files under the bucket's folder, read afresh by each query.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::array::{
    ArrayRef, AsArray, RecordBatch, StringArray, UInt32Array, new_null_array,
};
use datafusion::arrow::compute::take;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::DFSchema;
use datafusion::error::DataFusionError;
use datafusion::logical_expr::expr_rewriter::unnormalize_col;
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown, TableType};
use datafusion::parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use datafusion::physical_plan::ExecutionPlan;
use itertools::Itertools;

use super::{Design, StoredTable};
use crate::Options;
use crate::catalog::{Column, Distribution, Relation, SortKey, Table};
use crate::error::{EngineError, Result, reject};
use crate::session::batch_of;
use crate::transfer::Files;
use crate::types::{CastMode, SqlType, cast_array};

#[derive(Clone, Debug)]
pub struct External {
    pub is_parquet: bool,
    /// How many of the last columns are partition keys.
    pub keys: usize,
    /// Each location, by its keys' values as text. A table without keys has one.
    pub partitions: BTreeMap<Vec<Option<String>>, String>,
}

/// How many partitions a scan read, and how many its filters ruled out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pruning {
    pub read: usize,
    pub skipped: usize,
}

#[derive(Debug)]
pub struct ExternalTable {
    pub relation: Arc<Relation>,
    pub external: Arc<External>,
    pub options: Arc<Options>,
}

impl ExternalTable {
    fn holding(&self, table: Table) -> StoredTable {
        let shown = self.relation.columns.iter().map(|column| column.name.as_str()).enumerate();
        StoredTable::new(&self.relation, Arc::new(table), shown, false)
    }

    /// The columns that the files hold, and the partition keys.
    fn columns(&self) -> (&[Column], &[Column]) {
        self.relation.columns.split_at(self.relation.columns.len() - self.external.keys)
    }

    /// A column for each key, with a row for each partition.
    fn key_values(&self) -> Result<Vec<ArrayRef>> {
        let values = |(at, key): (usize, &Column)| {
            let text = self.external.partitions.keys().map(|values| values[at].as_deref());
            let text: ArrayRef = Arc::new(text.collect::<StringArray>());
            cast_array(&text, SqlType::Unknown, key.ty, CastMode::Assignment)
        };
        self.columns().1.iter().enumerate().map(values).collect()
    }

    /// Whether each partition passes the filters that test only its keys.
    fn admitted(
        &self,
        keys: &[ArrayRef],
        filters: &[Expr],
        state: &dyn Session,
    ) -> Result<Vec<bool>> {
        let mut admitted = vec![true; self.external.partitions.len()];
        if keys.is_empty() || admitted.is_empty() {
            return Ok(admitted);
        }
        let positions = (self.columns().0.len()..self.relation.columns.len()).collect_vec();
        let fields = Arc::new(self.schema().project(&positions)?);
        let batch = RecordBatch::try_new(fields.clone(), keys.to_vec())?;
        let schema = DFSchema::try_from(fields.clone())?;
        let tests_keys = |filter: &&Expr| {
            !filter.is_volatile()
                && filter.column_refs().iter().all(|own| fields.index_of(&own.name).is_ok())
        };
        for filter in filters.iter().filter(tests_keys) {
            let test = state.create_physical_expr(unnormalize_col(filter.clone()), &schema)?;
            // One that fails here might not on the rows that reach it.
            let Ok(passes) = test.evaluate(&batch) else { continue };
            let passes = passes.into_array(admitted.len())?;
            for (kept, passes) in
                admitted.iter_mut().zip(passes.as_boolean_opt().into_iter().flatten())
            {
                *kept &= passes == Some(true);
            }
        }
        Ok(admitted)
    }

    /// Columns match by name, and one that the file lacks is NULL.
    fn read(&self, path: &Path, keys: &[ArrayRef], partition: u32) -> Result<Vec<RecordBatch>> {
        let reader = ParquetRecordBatchReaderBuilder::try_new(Files(&self.options).open(path)?)
            .and_then(|builder| builder.build())
            .map_err(DataFusionError::from)?;
        let complete = |batch: RecordBatch| {
            let stored = self.columns().0.iter().map(|column| {
                let mut fields = batch.schema_ref().fields().iter();
                let Some(at) = fields.position(|own| own.name().eq_ignore_ascii_case(&column.name))
                else {
                    return Ok(new_null_array(&column.ty.arrow_type(), batch.num_rows()));
                };
                let from = SqlType::from_arrow(batch.column(at).data_type())?;
                if from.family_name() != column.ty.family_name()
                    && !(from.is_string() && column.ty.is_string())
                    && !(from.is_integer() && column.ty.is_integer())
                {
                    let (file, name) = (path.display(), &column.name);
                    reject!(
                        INTERNAL_ERROR,
                        "{file} has an incompatible Parquet schema for column {name}"
                    );
                }
                cast_array(batch.column(at), from, column.ty, CastMode::Explicit)
            });
            let repeated = UInt32Array::from_value(partition, batch.num_rows());
            let keys = keys.iter().map(|values| Ok(take(values, &repeated, None)?));
            batch_of(stored.chain(keys).collect::<Result<_>>()?)
        };
        reader.map(|batch| complete(batch?)).collect()
    }

    fn load(&self, filters: &[Expr], state: &dyn Session) -> Result<StoredTable> {
        if !self.external.is_parquet {
            return Err(EngineError::unsupported(
                "the engine reads external tables only as Parquet",
            ));
        }
        let keys = self.key_values()?;
        let admitted = self.admitted(&keys, filters, state)?;
        let (mut batches, mut bytes) = (Vec::new(), 0);
        for (location, partition) in self.external.partitions.values().zip(0..) {
            if !admitted[partition as usize] {
                continue;
            }
            let files =
                Files(&self.options).list(&format!("{}/", location.trim_end_matches('/')))?;
            for path in files.iter().filter(|path| !is_hidden(path)) {
                let read = self.read(path, &keys, partition)?;
                bytes += read.iter().map(RecordBatch::get_array_memory_size).sum::<usize>();
                self.options.check_memory("external table", bytes)?;
                batches.extend(read);
            }
        }
        let mut table = Table { distribution: Distribution::Even, ..Table::default() };
        let design = Design {
            distribution: table.distribution,
            sort_key: &SortKey::default(),
            columns: &self.relation.columns,
            options: &self.options,
        };
        table.rows.append(batches, design)?;
        let mut stored = self.holding(table);
        if !keys.is_empty() {
            let read = admitted.iter().filter(|&&is_read| is_read).count();
            stored.pruning = Pruning { read, skipped: admitted.len() - read };
        }
        Ok(stored)
    }
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(['.', '_', '#']) || name.ends_with('~')
}

#[async_trait]
impl TableProvider for ExternalTable {
    fn schema(&self) -> SchemaRef {
        self.holding(Table::default()).schema()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> Result<Vec<TableProviderFilterPushDown>, DataFusionError> {
        Ok(vec![TableProviderFilterPushDown::Inexact; filters.len()])
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&[usize]>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>, DataFusionError> {
        self.load(filters, state)?.scan(state, projection, filters, limit).await
    }
}
