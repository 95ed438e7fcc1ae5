//! A stored table as DataFusion sees it, and the scan that reads its blocks.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::array::{
    ArrayRef, BooleanArray, Int64Array, RecordBatch, RecordBatchOptions,
};
use datafusion::arrow::compute::filter_record_batch;
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown, TableType};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, PhysicalExpr, PlanProperties,
};
use itertools::Itertools;

use super::zone::Restriction;
use super::{Pruning, Rows};
use crate::catalog::{Distribution, Relation, Table};
use crate::mpp::{Meter, unordered};
use crate::types::SqlType;

/// The extra column by which UPDATE, DELETE and MERGE name rows. No name in SQL text starts with a NUL.
pub const ROW_ID: &str = "\0Row";

fn row_id(segment: usize, row: usize) -> i64 {
    (segment << 32 | row) as i64
}

/// The segment and row that an id stands for.
pub(super) fn place_of(id: i64) -> (usize, usize) {
    ((id >> 32) as usize, id as u32 as usize)
}

#[derive(Clone, Debug)]
pub struct StoredTable {
    pub name: String,
    pub table: Arc<Table>,
    schema: SchemaRef,
    /// Where each field is stored. The row id is not.
    pub positions: Arc<[usize]>,
    /// Set where these are the rows that a query read from an external table.
    pub pruning: Pruning,
}

impl StoredTable {
    /// Shows the columns at the given positions under the given names.
    pub fn new<'a>(
        relation: &Relation,
        table: Arc<Table>,
        shown: impl Iterator<Item = (usize, &'a str)>,
        with_row_ids: bool,
    ) -> Self {
        let field = |position: usize, name| {
            let column = &relation.columns[position];
            column.ty.to_field(name, !column.not_null)
        };
        let (positions, mut fields): (Vec<_>, Vec<_>) =
            shown.map(|(at, name)| (at, field(at, name))).unzip();
        fields.extend(with_row_ids.then(|| Field::new(ROW_ID, DataType::Int64, false)));
        let schema = Arc::new(Schema::new(fields));
        Self {
            name: relation.name.name.clone(),
            table,
            schema,
            positions: positions.into(),
            pruning: Pruning::default(),
        }
    }

    pub fn rows(&self) -> &Rows {
        &self.table.rows
    }

    /// The position and type of the stored column that is shown under this name.
    pub(super) fn stored_column(&self, name: &str) -> Option<(usize, SqlType)> {
        let (index, field) = self.schema.column_with_name(name)?;
        Some((*self.positions.get(index)?, SqlType::from_field(field).ok()?))
    }

    pub fn placement(&self) -> Distribution {
        self.rows().placement(self.table.distribution)
    }
}

#[async_trait]
impl TableProvider for StoredTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> Result<Vec<TableProviderFilterPushDown>> {
        Ok(vec![TableProviderFilterPushDown::Inexact; filters.len()])
    }

    async fn scan(
        &self,
        _: &dyn Session,
        projection: Option<&[usize]>,
        filters: &[Expr],
        _: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let fields =
            projection.map_or_else(|| (0..self.schema.fields().len()).collect(), <[usize]>::to_vec);
        let restriction = filters.iter().map(|filter| Restriction::of(filter, self));
        Ok(Arc::new(ScanExec {
            source: self.clone(),
            columns: fields.iter().map(|&field| self.positions.get(field).copied()).collect(),
            restriction: Arc::new(Restriction::All(restriction.collect())),
            meter: None,
            properties: unordered(Arc::new(self.schema.project(&fields)?), 1),
        }))
    }
}

/// Reads the blocks that its filters cannot rule out: all as one stream, or each slice's as its own.
#[derive(Clone, Debug)]
pub struct ScanExec {
    pub source: StoredTable,
    /// The stored column behind each output column, or `None` for the row id.
    pub columns: Arc<[Option<usize>]>,
    restriction: Arc<Restriction>,
    meter: Option<Arc<Meter>>,
    properties: Arc<PlanProperties>,
}

impl ScanExec {
    pub fn in_streams(&self, streams: usize, meter: Arc<Meter>) -> Self {
        Self { meter: Some(meter), properties: unordered(self.schema(), streams), ..self.clone() }
    }

    /// The runs of rows to read, by segment.
    fn runs(&self, stream: usize) -> Vec<(usize, Range<usize>)> {
        let reads_all = self.properties.partitioning.partition_count() == 1;
        let columns = self.columns.iter().flatten().count().max(1);
        let is_replicated = self.source.placement() == Distribution::All;
        let mut runs: Vec<(usize, Range<usize>)> = Vec::new();
        for (index, segment) in self.source.rows().segments.iter().enumerate() {
            let blocks = segment
                .blocks()
                .iter()
                .enumerate()
                .filter(|(_, block)| reads_all || block.slice == stream);
            for (number, block) in blocks {
                // One stream is for few rows, which are quicker read than judged.
                let Some(meter) = &self.meter else {
                    runs.push((index, 0..segment.rows()));
                    break;
                };
                // One copy of a replicated table is kept here, but every node reads its own.
                let blocks = columns * if is_replicated { meter.cluster.nodes() } else { 1 };
                if !self.restriction.admits(segment, number) {
                    meter.skipped(blocks);
                    continue;
                }
                meter.read(block.slice, blocks, block.rows.len());
                match runs.last_mut() {
                    Some((last, rows)) if *last == index && rows.end == block.rows.start => {
                        rows.end = block.rows.end
                    }
                    _ => runs.push((index, block.rows.clone())),
                }
            }
        }
        runs
    }

    fn read(&self, index: usize, rows: Range<usize>) -> Result<RecordBatch> {
        let segment = &self.source.rows().segments[index];
        let column = |stored: &Option<usize>| -> ArrayRef {
            match stored {
                Some(column) => segment.columns()[*column].slice(rows.start, rows.len()),
                None => Arc::new(Int64Array::from_iter_values(
                    rows.clone().map(|row| row_id(index, row)),
                )),
            }
        };
        let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        let columns = self.columns.iter().map(column).collect_vec();
        let batch = RecordBatch::try_new_with_options(self.schema(), columns, &options)?;
        Ok(match &segment.visible {
            Some(visible) => filter_record_batch(
                &batch,
                &BooleanArray::from(visible.slice(rows.start, rows.len())),
            )?,
            None => batch,
        })
    }
}

impl DisplayAs for ScanExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ScanExec: {}", self.source.name)
    }
}

impl ExecutionPlan for ScanExec {
    fn name(&self) -> &str {
        "ScanExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        Vec::new()
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(
        self: Arc<Self>,
        _: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(self)
    }

    fn execute(&self, stream: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let scan = self.clone();
        let batches =
            self.runs(stream).into_iter().map(move |(segment, rows)| scan.read(segment, rows));
        let batches = batches.filter_ok(|batch| batch.num_rows() > 0);
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), futures::stream::iter(batches))))
    }
}
