//! The one cursor that a session may have open, and DECLARE, FETCH and CLOSE.

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::compute::concat_batches;
use datafusion::common::ScalarValue;

use crate::error::{EngineError, Result, reject, sqlstate};
use crate::query::Output;
use crate::session::Fetched;
use crate::syntax::Tokens;
use crate::types::{Collation, Typed};
use crate::{Outcome, Session};

/// A query's whole result.
#[derive(Clone)]
pub struct Materialized {
    columns: Vec<Output>,
    rows: Option<RecordBatch>,
}

impl Materialized {
    pub fn new(Fetched { columns, batches, .. }: Fetched) -> Result<Self> {
        let rows = batches.first().map(|first| concat_batches(&first.schema(), &batches));
        Ok(Self { columns, rows: rows.transpose()? })
    }

    pub fn count(&self) -> usize {
        self.rows.as_ref().map_or(0, RecordBatch::num_rows)
    }

    /// Past the end, a row of NULLs. A variable has no collation of its own.
    pub fn row(&self, index: usize) -> Result<Vec<(String, Typed)>> {
        let cell = |(position, column): (usize, &Output)| {
            let ty = column.ty.with_collation(Collation::Default);
            let value = match self.rows.as_ref().filter(|_| index < self.count()) {
                Some(rows) => {
                    Typed::literal(ScalarValue::try_from_array(rows.column(position), index)?, ty)
                }
                None => Typed::null(ty),
            };
            Ok((column.name.clone(), value))
        };
        self.columns.iter().enumerate().map(cell).collect()
    }
}

pub struct Cursor {
    name: String,
    /// It closes when this ends.
    transaction: u64,
    pub result: Materialized,
    /// How many rows have been fetched, and one more after running off the end.
    position: usize,
}

impl Cursor {
    /// The index of the next row, which may be past the end.
    pub fn advance(&mut self) -> usize {
        self.position += 1;
        self.position - 1
    }

    fn fetch(&mut self, count: usize) -> Fetched {
        let total = self.result.count();
        let first =
            if count == 0 { self.position.saturating_sub(1) } else { self.position }.min(total);
        self.position = self.position.saturating_add(count).min(total + 1);
        let rows =
            self.result.rows.iter().map(|rows| rows.slice(first, self.position.min(total) - first));
        Fetched { columns: self.result.columns.clone(), batches: rows.collect(), metrics: None }
    }
}

impl Session {
    pub(super) fn open_cursor(&mut self, name: &str, result: Materialized) -> Result<()> {
        if let Some(open) = self.live_cursor().map(|open| open.name.clone())
            && !self.is_checking()
        {
            return Err(match open == name {
                true => EngineError::rejected(
                    sqlstate::DUPLICATE_CURSOR,
                    format!("cursor \"{name}\" already in use"),
                ),
                false => multiple_cursors(),
            });
        }
        let transaction = self.transaction_id();
        self.procedures.cursor =
            Some(Cursor { name: name.to_owned(), transaction, result, position: 0 });
        Ok(())
    }

    fn live_cursor(&mut self) -> Option<&mut Cursor> {
        let (transaction, is_checking) = (self.transaction_id(), self.is_checking());
        self.procedures
            .cursor
            .as_mut()
            .filter(|cursor| is_checking || cursor.transaction == transaction)
    }

    pub(super) fn cursor(&mut self, name: &str) -> Result<&mut Cursor> {
        self.live_cursor().filter(|cursor| cursor.name == name).ok_or_else(|| {
            EngineError::rejected(
                sqlstate::INVALID_CURSOR_NAME,
                format!("cursor \"{name}\" does not exist"),
            )
        })
    }

    pub(super) fn close_cursor(&mut self, name: &str) -> Result<()> {
        if !self.is_checking() {
            self.cursor(name)?;
            self.procedures.cursor = None;
        }
        Ok(())
    }

    pub(crate) fn declare(&mut self, mut tokens: Tokens) -> Result<Outcome> {
        let name = tokens.word()?;
        tokens.expect("cursor")?;
        tokens.eat("without hold");
        tokens.expect("for")?;
        let query = tokens.query()?;
        if !self.in_block() && !self.is_checking() {
            reject!(NO_ACTIVE_TRANSACTION, "DECLARE CURSOR may only be used in transaction blocks");
        }
        let result = Materialized::new(self.fetch(&query, &[], None)?)?;
        self.open_cursor(&name, result).map(|()| Outcome::done("DECLARE CURSOR"))
    }

    pub(crate) fn fetch_from_cursor(&mut self, mut tokens: Tokens) -> Result<Outcome> {
        tokens.eat_any(&["next", "forward"]);
        let count = if tokens.eat("all") { usize::MAX } else { tokens.count().unwrap_or(1) };
        tokens.eat_any(&["from", "in"]);
        let name = tokens.word()?;
        tokens.expect_end()?;
        if self.is_checking() {
            return Ok(Outcome::done("FETCH"));
        }
        self.cursor(&name)?.fetch(count).into_outcome("FETCH")
    }

    pub(crate) fn close(&mut self, mut tokens: Tokens) -> Result<Outcome> {
        let name = tokens.word()?;
        tokens.expect_end()?;
        self.close_cursor(&name).map(|()| Outcome::done("CLOSE CURSOR"))
    }
}

pub fn multiple_cursors() -> EngineError {
    EngineError::not_in_redshift(
        "opening multiple cursors from within the same client connection is not allowed",
    )
}
