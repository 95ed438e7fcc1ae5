//! Binds and runs the queries inside statements.

use datafusion::arrow::array::{ArrayRef, RecordBatch};
use datafusion::common::ScalarValue;
use datafusion::sql::sqlparser::ast::Query;

use super::{Mode, Session};
use crate::catalog::{Usage, Viewpoint};
use crate::error::{EngineError, Result, sqlstate};
use crate::query::{self, Context, Output, Planned, Variables};
use crate::types::{SqlType, Typed, render};
use crate::{Outcome, QueryMetrics, ResultColumn, ResultSet};

/// The whole result of a query.
pub struct Fetched {
    pub columns: Vec<Output>,
    pub batches: Vec<RecordBatch>,
    pub metrics: Option<QueryMetrics>,
}

/// The values of `$1` and so on.
pub struct Parameters(pub Vec<Typed>);

impl Variables for Parameters {
    fn value(&self, name: &[&str]) -> Option<Typed> {
        let [name] = name else { return None };
        self.0.get(name.strip_prefix('$')?.parse::<usize>().ok()?.checked_sub(1)?).cloned()
    }
}

impl Fetched {
    pub fn rows(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    pub fn into_outcome(self, tag: &'static str) -> Result<Outcome> {
        let mut rows = Vec::with_capacity(self.rows());
        for batch in &self.batches {
            let first = rows.len();
            rows.resize_with(first + batch.num_rows(), || Vec::with_capacity(self.columns.len()));
            for (values, column) in batch.columns().iter().zip(&self.columns) {
                rows[first..]
                    .iter_mut()
                    .zip(render(values, column.ty)?)
                    .for_each(|(row, cell)| row.push(cell));
            }
        }
        let columns =
            self.columns.into_iter().map(|Output { name, ty }| ResultColumn { name, ty }).collect();
        Ok(Outcome { metrics: self.metrics, ..Outcome::rows(tag, ResultSet { columns, rows }) })
    }
}

impl Session {
    /// Lets `bind` look names up.
    pub(crate) fn with_context<T>(
        &self,
        variables: Option<&dyn Variables>,
        bind: impl FnOnce(Context) -> Result<T>,
    ) -> Result<T> {
        Ok(self.bound(Viewpoint::Statement, variables, bind)?.0)
    }

    /// The same, with what was looked up.
    pub(crate) fn bound<T>(
        &self,
        viewpoint: Viewpoint,
        variables: Option<&dyn Variables>,
        bind: impl FnOnce(Context) -> Result<T>,
    ) -> Result<(T, Usage)> {
        let scope = self.scope().seen_from(viewpoint);
        let settings = self.settings.for_queries();
        let bound =
            bind(Context { scope: &scope, environment: &self.environment, settings, variables });
        let usage = std::mem::take(&mut *scope.usage());
        match (bound, usage.catalog_views.last()) {
            (Err(error), Some(view)) if error.sqlstate == sqlstate::UNDEFINED_COLUMN => {
                Err(EngineError::unsupported(format!(
                    "{error}; the engine models only some columns of {view}"
                )))
            }
            (bound, _) => Ok((bound?, usage)),
        }
    }

    /// Runs a query whose leading columns are converted to `targets`, as INSERT converts them.
    pub(crate) fn fetch(
        &mut self,
        query: &Query,
        targets: &[SqlType],
        variables: Option<&dyn Variables>,
    ) -> Result<Fetched> {
        let (planned, _) = self.plan(query, targets, Viewpoint::Statement, variables)?;
        if let Some(fault) = planned.fault_on_leader {
            return Err(fault);
        }
        self.fetch_planned(planned)
    }

    pub(crate) fn plan(
        &mut self,
        query: &Query,
        targets: &[SqlType],
        viewpoint: Viewpoint,
        variables: Option<&dyn Variables>,
    ) -> Result<(Planned, Usage)> {
        loop {
            let plan = |context: Context| query::plan_into(query, targets, context);
            let (planned, usage) = self.bound(viewpoint.clone(), variables, plan)?;
            if !usage.tables.is_empty() {
                usage.refuse_leader_catalog()?;
            }
            if self.transaction.read(usage.tables.clone())? {
                return Ok((planned, usage));
            }
        }
    }

    pub(crate) fn fetch_planned(
        &mut self,
        Planned { plan, columns, .. }: Planned,
    ) -> Result<Fetched> {
        let mut fetched = Fetched { columns, batches: Vec::new(), metrics: None };
        match &mut self.mode {
            Mode::Run => (fetched.batches, fetched.metrics) = self.executor.run(plan)?,
            Mode::Check => self.executor.check(plan)?,
            Mode::Explain(lines) => lines.extend(self.executor.explain(plan)?),
        }
        Ok(fetched)
    }

    /// Computes an expression that reads no table.
    pub(crate) fn evaluate(&self, value: Typed) -> Result<ScalarValue> {
        Ok(ScalarValue::try_from_array(&self.evaluate_for(value, 1)?, 0)?)
    }

    /// The same, once for each of `rows`.
    pub(crate) fn evaluate_for(&self, value: Typed, rows: usize) -> Result<ArrayRef> {
        self.executor.evaluate(value.expr, rows)
    }
}
