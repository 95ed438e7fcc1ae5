//! INSERT.

use datafusion::arrow::array::ArrayRef;
use datafusion::arrow::compute::concat;
use datafusion::sql::sqlparser::ast::{Expr, Query};
use itertools::Itertools;

use super::Statement;
use super::select::query_of;
use crate::catalog::{Relation, Viewpoint};
use crate::error::{Result, reject};
use crate::session::{Writer, batch_of};
use crate::syntax::{self, Tokens};
use crate::types::{CastMode, SqlType, cast};
use crate::{Outcome, query};

/// One row of VALUES. `None` stands for DEFAULT.
pub type Values = Vec<Option<Expr>>;

impl Statement<'_> {
    pub fn insert(&mut self) -> Result<Outcome> {
        let mut writer = self.session.writer(&self.tokens.object_name()?)?;
        let names = self.tokens.column_names()?;
        let outcome = if names.is_empty() && self.tokens.eat("default values") {
            self.insert_values(&mut writer, &[], vec![vec![None]])?
        } else if self.tokens.eat("values") {
            let has_subquery = self.tokens.0.iter().any(|token| syntax::is(token, "select"));
            let mut rows = self.tokens.list(",", |tokens| tokens.enclosed(Tokens::value))?;
            if !has_subquery {
                self.insert_values(&mut writer, &names, rows)?
            } else if rows.len() == 1 {
                let (names, items) = given(writer.relation(), &names, rows.remove(0))?;
                self.insert_query(&mut writer, &names, &*query_of(None, items, Vec::new(), None)?)?
            } else {
                reject!(
                    FEATURE_NOT_SUPPORTED,
                    "a subquery is not supported in a multi-row VALUES list"
                );
            }
        } else {
            let query = self.tokens.rest_as_query()?;
            self.insert_query(&mut writer, &names, &query)?
        };
        writer.finish(self.session).map(|()| outcome)
    }

    /// Adds the rows of a query, which fills the columns named, or else the leading ones.
    pub fn insert_query(
        &mut self,
        writer: &mut Writer,
        names: &[String],
        query: &Query,
    ) -> Result<Outcome> {
        let relation = writer.relation();
        let widest = if names.is_empty() { relation.columns.len() } else { names.len() };
        let targets = types_at(relation, &leading(relation, names, widest)?);
        let (planned, usage) =
            self.session.plan(query, &targets, Viewpoint::Statement, self.variables)?;
        usage.refuse_leader_catalog()?;
        let positions = leading(relation, names, planned.columns.len())?;
        positions.iter().try_for_each(|&position| refuse_identity(relation, position))?;
        let fetched = self.session.fetch_planned(planned)?;
        let outcome =
            Outcome { metrics: fetched.metrics, ..Outcome::counted("INSERT", fetched.rows()) };
        writer.append(&positions, fetched.batches).map(|()| outcome)
    }

    /// Constants need no plan, which makes long lists quick.
    fn insert_values(
        &mut self,
        writer: &mut Writer,
        names: &[String],
        rows: Vec<Values>,
    ) -> Result<Outcome> {
        let Ok(width) = rows.iter().map(Vec::len).all_equal_value() else {
            reject!(SYNTAX_ERROR, "VALUES lists must all be the same length");
        };
        let positions = leading(writer.relation(), names, width)?;
        let session = &*self.session;
        let column = |(index, &position): (usize, &usize)| -> Result<ArrayRef> {
            let ty = writer.relation().columns[position].ty;
            let cell = |row: &Values| {
                let Some(expr) = &row[index] else { return writer.defaults(session, position, 1) };
                refuse_identity(writer.relation(), position)?;
                let value = session
                    .with_context(self.variables, |context| query::constant(expr, context))?;
                session.evaluate_for(
                    cast(value, ty, CastMode::Assignment)?,
                    usize::from(!session.is_checking()),
                )
            };
            let cells: Vec<ArrayRef> = rows.iter().map(cell).try_collect()?;
            Ok(concat(&cells.iter().map(AsRef::as_ref).collect_vec())?)
        };
        let columns = positions.iter().enumerate().map(column).try_collect()?;
        writer.append(
            &positions,
            if session.is_checking() { Vec::new() } else { vec![batch_of(columns)?] },
        )?;
        Ok(Outcome::counted("INSERT", rows.len()))
    }
}

/// The columns that one row of VALUES gives other than by DEFAULT, with their expressions.
pub fn given(
    relation: &Relation,
    names: &[String],
    row: Values,
) -> Result<(Vec<String>, Vec<Expr>)> {
    let positions = leading(relation, names, row.len())?;
    let named = |(position, expr): (usize, Option<Expr>)| {
        Some((relation.columns[position].name.clone(), expr?))
    };
    Ok(positions.into_iter().zip(row).filter_map(named).unzip())
}

pub fn types_at(relation: &Relation, positions: &[usize]) -> Vec<SqlType> {
    positions.iter().map(|&position| relation.columns[position].ty).collect()
}

pub fn refuse_identity(relation: &Relation, position: usize) -> Result<()> {
    if relation.columns[position].identity.is_some_and(|identity| !identity.accepts_values) {
        reject!(FEATURE_NOT_SUPPORTED, "cannot set an identity column to a value");
    }
    Ok(())
}

/// The columns named, or else the first `width`.
fn leading(relation: &Relation, names: &[String], width: usize) -> Result<Vec<usize>> {
    let available = if names.is_empty() { relation.columns.len() } else { names.len() };
    if width > available {
        reject!(SYNTAX_ERROR, "INSERT has more expressions than target columns");
    } else if width < names.len() {
        reject!(SYNTAX_ERROR, "INSERT has more target columns than expressions");
    }
    if names.is_empty() {
        Ok((0..width).collect())
    } else {
        names.iter().map(|name| relation.position(name)).collect()
    }
}
