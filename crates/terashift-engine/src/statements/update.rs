//! UPDATE and DELETE. Each runs as a query for the ids of the rows to change, and their new values.

use std::ops::ControlFlow;

use datafusion::arrow::array::{ArrayRef, AsArray, UInt32Array};
use datafusion::arrow::compute::{concat_batches, take_arrays};
use datafusion::arrow::datatypes::Int64Type;
use datafusion::sql::sqlparser::ast::{
    Expr, JoinOperator, Query, TableFactor, TableWithJoins, Value, Visit, Visitor, With,
};
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};
use itertools::Itertools;

use super::Statement;
use super::insert::{refuse_identity, types_at};
use super::reading::quoted;
use super::select::query_of;
use crate::catalog::{Relation, Viewpoint};
use crate::error::{Result, reject};
use crate::session::Writer;
use crate::storage::ROW_ID;
use crate::syntax::{self, Tokens};
use crate::{Outcome, QueryMetrics};

/// The clauses that choose a table's rows.
#[derive(Clone, Default)]
pub struct Search {
    pub with: Option<With>,
    pub alias: Option<String>,
    pub others: Vec<TableWithJoins>,
    pub condition: Option<Expr>,
}

/// Each row that a search found, once.
pub struct Found {
    pub ids: Vec<i64>,
    /// A column for each assignment.
    pub values: Vec<ArrayRef>,
    /// Whether a row was found more than once.
    pub repeated: bool,
    pub metrics: Option<QueryMetrics>,
}

/// The positions of the columns in a SET clause, and their new values.
#[derive(Default)]
pub struct Assignments {
    pub positions: Vec<usize>,
    values: Vec<Expr>,
}

impl Statement<'_> {
    pub fn update(&mut self, with: Option<With>) -> Result<Outcome> {
        let mut writer = self.session.writer(&self.tokens.object_name()?)?;
        let has_alias = self.tokens.eat("as") || !self.tokens.at("set");
        let alias = has_alias.then(|| self.tokens.identifier()).transpose()?;
        let assignments = self.assignments(writer.relation())?;
        let search = Search { with, alias, ..self.search("from")? };
        if search.others.iter().any(has_outer_join) {
            reject!(
                INTERNAL_ERROR,
                "target table must be part of an equijoin predicate: FROM cannot hold an outer join"
            );
        }
        let found = self.find(&writer, search, &assignments)?;
        if found.repeated && self.session.settings.is_on("error_on_nondeterministic_update") {
            reject!(INTERNAL_ERROR, "found multiple matches to update the same tuple");
        }
        writer.update(&found.ids, &assignments.positions, &found.values)?;
        writer.finish(self.session).map(|()| found.outcome("UPDATE"))
    }

    pub fn delete(&mut self, with: Option<With>) -> Result<Outcome> {
        let has_from = self.tokens.eat("from");
        let mut writer = self.session.writer(&self.tokens.object_name()?)?;
        if !has_from && self.tokens.at("using") {
            return Err(self.tokens.unexpected());
        }
        let search = Search { with, ..self.search("using")? };
        let found = self.find(&writer, search, &Assignments::default())?;
        writer.delete(&found.ids)?;
        writer.finish(self.session).map(|()| found.outcome("DELETE"))
    }

    pub fn assignments(&mut self, relation: &Relation) -> Result<Assignments> {
        self.tokens.expect("set")?;
        let assignment = |tokens: &mut Tokens| {
            let position = relation.position(&tokens.identifier()?)?;
            refuse_identity(relation, position)?;
            tokens.expect("=")?;
            let default = || {
                relation.columns[position]
                    .default
                    .as_deref()
                    .cloned()
                    .unwrap_or(Expr::value(Value::Null))
            };
            Ok((position, tokens.value()?.unwrap_or_else(default)))
        };
        let (positions, values): (Vec<usize>, Vec<Expr>) =
            self.tokens.list(",", assignment)?.into_iter().unzip();
        if let Some(&position) = positions.iter().duplicates().next() {
            reject!(
                SYNTAX_ERROR,
                "multiple assignments to same column \"{}\"",
                relation.columns[position].name
            );
        } else if values.visit(&mut OwnWindow::default()).is_break() {
            reject!(WINDOWING_ERROR, "cannot use window function in UPDATE");
        }
        Ok(Assignments { positions, values })
    }

    pub fn find(
        &mut self,
        writer: &Writer,
        search: Search,
        assignments: &Assignments,
    ) -> Result<Found> {
        let target = writer.relation();
        let path = search
            .alias
            .as_ref()
            .map_or_else(|| vec![&target.name.schema, &target.name.name], |alias| vec![alias]);
        let id = Expr::CompoundIdentifier(
            path.into_iter().map(|part| quoted(part)).chain([quoted(ROW_ID)]).collect(),
        );
        let from = [vec![from_item(target, search.alias.as_deref())?], search.others].concat();
        let query = query_of(
            search.with,
            [&assignments.values[..], &[id]].concat(),
            from,
            search.condition,
        )?;
        let types = types_at(target, &assignments.positions);
        let (planned, _) =
            self.session.plan(&query, &types, Viewpoint::Changing(target.id), self.variables)?;
        if planned.leader_only {
            reject!(
                FEATURE_NOT_SUPPORTED,
                "leader node functions are not supported on Redshift tables"
            );
        }
        let fetched = self.session.fetch_planned(planned)?;
        let mut found = Found {
            ids: Vec::new(),
            values: Vec::new(),
            repeated: false,
            metrics: fetched.metrics,
        };
        if let Some(first) = fetched.batches.first() {
            let all = concat_batches(first.schema_ref(), &fetched.batches)?;
            let (values, ids) = all.columns().split_at(types.len());
            let numbered = ids[0].as_primitive::<Int64Type>().values().iter().copied().zip(0_u32..);
            let (ids, rows): (Vec<i64>, Vec<u32>) =
                numbered.sorted_unstable().dedup_by(|a, b| a.0 == b.0).unzip();
            found.repeated = ids.len() < all.num_rows();
            (found.ids, found.values) = (ids, take_arrays(values, &UInt32Array::from(rows), None)?);
        }
        Ok(found)
    }

    /// Reads the other tables, after `keyword`, and WHERE.
    fn search(&mut self, keyword: &str) -> Result<Search> {
        let others = if self.tokens.eat(keyword) { self.tokens.tables()? } else { Vec::new() };
        let condition = self.tokens.eat("where").then(|| self.tokens.expr()).transpose()?;
        self.tokens.expect_end()?;
        Ok(Search { others, condition, ..Search::default() })
    }
}

impl Found {
    fn outcome(&self, tag: &'static str) -> Outcome {
        Outcome { metrics: self.metrics, ..Outcome::counted(tag, self.ids.len()) }
    }
}

/// Names the table in full, so that no common table expression can hide it.
pub fn from_item(target: &Relation, alias: Option<&str>) -> Result<TableWithJoins> {
    let name = [
        Token::make_word(&target.name.schema, Some('"')),
        Token::Period,
        Token::make_word(&target.name.name, Some('"')),
    ];
    let tokens = name.into_iter().chain(alias.map(|alias| Token::make_word(alias, Some('"'))));
    Ok(syntax::parser_over(tokens.map(TokenWithSpan::wrap).collect()).parse_table_and_joins()?)
}

fn has_outer_join(item: &TableWithJoins) -> bool {
    let is_outer = |operator: &JoinOperator| {
        !matches!(
            operator,
            JoinOperator::Join(_) | JoinOperator::Inner(_) | JoinOperator::CrossJoin(_)
        )
    };
    let mut factors =
        std::iter::once(&item.relation).chain(item.joins.iter().map(|join| &join.relation));
    item.joins.iter().any(|join| is_outer(&join.join_operator))
        || factors.any(|factor| matches!(factor, TableFactor::NestedJoin { table_with_joins, .. } if has_outer_join(table_with_joins)))
}

/// Finds a window function outside any subquery.
#[derive(Default)]
struct OwnWindow {
    depth: usize,
}

impl Visitor for OwnWindow {
    type Break = ();

    fn pre_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        match expr {
            Expr::Function(call) if call.over.is_some() && self.depth == 0 => {
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        }
    }
}
