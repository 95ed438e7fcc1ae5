//! Changes the rows of one table: fills in defaults and identities, and enforces NOT NULL.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray, new_null_array};
use datafusion::arrow::compute;
use itertools::Itertools;

use super::{LockMode, Session};
use crate::Options;
use crate::catalog::{Column, Relation, RelationKind};
use crate::error::{EngineError, Result, reject, sqlstate};
use crate::query;
use crate::types::{CastMode, SqlType, cast, cast_array};

/// Nothing that it does is kept until it finishes.
pub struct Writer {
    /// The version to commit.
    relation: Relation,
    /// The older version in the transaction's snapshot, if others have changed the table since.
    seen: Option<Relation>,
    options: Arc<Options>,
    /// Rows to add, with the positions of the columns that they give.
    added: Vec<(Vec<usize>, Vec<RecordBatch>)>,
    deleted: Vec<i64>,
}

impl Session {
    /// Takes the table's write lock.
    pub(crate) fn writer(&mut self, table: &[String]) -> Result<Writer> {
        let relation = self.locked(table, LockMode::Write)?;
        relation.expect_kind(RelationKind::Table)?;
        if relation.is_external() {
            return Err(EngineError::unsupported("the engine does not write to an external table"));
        }
        let (relation, seen) = match self.transaction.newer_version(&relation)? {
            Some(newer) => (newer, Some(Relation::clone(&relation))),
            None => (relation, None),
        };
        Ok(Writer { seen, ..Writer::over(Relation::clone(&relation), self) })
    }

    /// A column's DEFAULT, or NULL, for each of `rows`.
    pub(crate) fn default_values(&self, column: &Column, rows: usize) -> Result<ArrayRef> {
        let Some(default) = &column.default else {
            return Ok(new_null_array(&column.ty.arrow_type(), rows));
        };
        let value = self.with_context(None, |context| query::constant(default, context))?;
        self.evaluate_for(cast(value, column.ty, CastMode::Assignment)?, rows)
    }
}

impl Writer {
    /// For a relation that is already locked.
    pub fn over(relation: Relation, session: &Session) -> Self {
        let options = session.executor.options.clone();
        Self { relation, seen: None, options, added: Vec::new(), deleted: Vec::new() }
    }

    pub fn relation(&self) -> &Relation {
        &self.relation
    }

    /// Adds rows whose columns, already of the right types, belong at `positions`.
    pub fn append(&mut self, positions: &[usize], batches: Vec<RecordBatch>) -> Result<()> {
        if let Some(&position) = positions.iter().duplicates().next() {
            reject!(
                DUPLICATE_COLUMN,
                "column \"{}\" specified more than once",
                self.relation.columns[position].name
            );
        }
        self.added.push((positions.to_vec(), batches));
        Ok(())
    }

    pub(super) fn append_text(&mut self, rows: &[Vec<Option<String>>]) -> Result<()> {
        let width = self.relation.columns.len();
        if let Some((number, row)) = rows.iter().find_position(|row| row.len() != width) {
            let table = &self.relation.name;
            reject!(
                SYNTAX_ERROR,
                "row {} has {} values, but {table} has {width} columns",
                number + 1,
                row.len()
            );
        }
        let batch = |rows: &[Vec<Option<String>>]| {
            let column = |(position, column): (usize, &Column)| {
                let text: ArrayRef = Arc::new(
                    rows.iter().map(|row| row[position].as_deref()).collect::<StringArray>(),
                );
                cast_array(&text, SqlType::Unknown, column.ty, CastMode::Assignment)
            };
            batch_of(self.relation.columns.iter().enumerate().map(column).try_collect()?)
        };
        let batches = rows.chunks(crate::storage::BATCH_ROWS).map(batch).try_collect()?;
        self.append(&(0..width).collect_vec(), batches)
    }

    /// Removes rows by the ids that a query gave, each of which must come once.
    pub fn delete(&mut self, ids: &[i64]) -> Result<()> {
        if self.seen.is_some() && !ids.is_empty() {
            return Err(super::database::isolation_violation(&self.relation.key()));
        }
        self.deleted.extend(ids);
        Ok(())
    }

    /// Replaces rows by copies that have new values at `positions`.
    pub fn update(&mut self, ids: &[i64], positions: &[usize], values: &[ArrayRef]) -> Result<()> {
        self.delete(ids)?;
        let Some(table) = self.relation.table().filter(|_| !ids.is_empty()) else { return Ok(()) };
        let column = |position| match positions.iter().position(|&changed| changed == position) {
            Some(index) => Ok(values[index].clone()),
            None => table.rows.values(position, ids),
        };
        let all = (0..self.relation.columns.len()).collect_vec();
        let batch = batch_of(all.iter().copied().map(column).try_collect()?)?;
        self.append(&all, vec![batch])
    }

    /// What the column at `position` gets where a statement gives it nothing.
    pub fn defaults(
        &mut self,
        session: &Session,
        position: usize,
        rows: usize,
    ) -> Result<ArrayRef> {
        let column = &mut self.relation.columns[position];
        let Some(identity) = &mut column.identity else {
            return session.default_values(column, rows);
        };
        let numbers = (identity.used..)
            .take(rows)
            .map(|n| n.checked_mul(identity.step)?.checked_add(identity.seed));
        let overflow =
            || EngineError::rejected(sqlstate::NUMERIC_OUT_OF_RANGE, "identity column overflow");
        let values: ArrayRef =
            Arc::new(Int64Array::from(numbers.collect::<Option<Vec<_>>>().ok_or_else(overflow)?));
        identity.used += rows as i64;
        cast_array(&values, SqlType::BigInt, column.ty, CastMode::Assignment)
    }

    pub fn finish(mut self, session: &mut Session) -> Result<()> {
        let mut complete = Vec::new();
        for (positions, batches) in std::mem::take(&mut self.added) {
            for batch in batches.iter().filter(|batch| batch.num_rows() > 0) {
                complete.push(self.completed(session, &positions, batch)?);
            }
        }
        if complete.is_empty() && self.deleted.is_empty() {
            return Ok(());
        }
        if let Some(seen) = &mut self.seen {
            seen.change_rows(&self.options, |rows, design| rows.append(complete.clone(), design))?;
        }
        self.relation.change_rows(&self.options, |rows, design| {
            rows.delete(&self.deleted);
            rows.append(complete, design)
        })?;
        match self.seen {
            Some(seen) => session.transaction.set_both(seen, self.relation),
            None => session.store(self.relation)?,
        }
        Ok(())
    }

    fn completed(
        &mut self,
        session: &Session,
        positions: &[usize],
        batch: &RecordBatch,
    ) -> Result<RecordBatch> {
        let mut given = vec![None; self.relation.columns.len()];
        positions
            .iter()
            .zip(batch.columns())
            .for_each(|(&position, values)| given[position] = Some(values));
        let column = |(position, given): (usize, Option<&ArrayRef>)| {
            let values = given
                .cloned()
                .map_or_else(|| self.defaults(session, position, batch.num_rows()), Ok)?;
            let column = &self.relation.columns[position];
            if column.not_null && values.logical_null_count() > 0 {
                reject!(
                    NOT_NULL_VIOLATION,
                    "cannot insert a NULL value into column {}",
                    column.name
                );
            }
            Ok(compute::cast(&values, &column.ty.arrow_type())?)
        };
        batch_of(given.into_iter().enumerate().map(column).try_collect()?)
    }
}

pub fn batch_of(columns: Vec<ArrayRef>) -> Result<RecordBatch> {
    Ok(RecordBatch::try_from_iter(columns.into_iter().map(|values| ("", values)))?)
}
