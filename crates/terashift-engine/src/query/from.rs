//! The items of a FROM clause: tables, views, common table expressions and derived tables.

use std::sync::Arc;

use datafusion::arrow::datatypes::Schema;
use datafusion::common::{DFSchema, ScalarValue, TableReference};
use datafusion::datasource::provider_as_source;
use datafusion::logical_expr::{EmptyRelation, LogicalPlan, LogicalPlanBuilder, lit};
use datafusion::sql::sqlparser::ast::{self, ObjectName, TableAlias, TableFactor};

use super::Output;
use super::binder::{Binder, Lexical, Views, foreign, refuse_if};
use super::calls::argument;
use super::names::{Input, Range};
use super::rows::Rows;
use crate::catalog::{Relation, Scope, Source, TableSource, View};
use crate::error::{EngineError, Result, sqlstate};
use crate::syntax;
use crate::types::{SqlType, Typed};

const MAX_SERIES_ROWS: usize = 100_000;

impl Binder<'_> {
    pub fn table_factor(&mut self, factor: &TableFactor) -> Result<Input> {
        match factor {
            TableFactor::Table {
                name,
                alias,
                args,
                sample,
                with_hints,
                with_ordinality,
                json_path,
                ..
            } => {
                refuse_if(sample.is_some(), "TABLESAMPLE")?;
                refuse_if(!with_hints.is_empty(), "table hints")?;
                refuse_if(*with_ordinality, "WITH ORDINALITY")?;
                refuse_if(json_path.is_some(), "subscript on a table")?;
                let (rows, path) = match args {
                    Some(args) => (self.table_function(name, &args.args)?, vec![name.to_string()]),
                    None => self.table(name)?,
                };
                self.range(rows, path, alias.as_ref())
            }
            TableFactor::Derived { lateral, subquery, alias, sample } => {
                refuse_if(*lateral, "LATERAL")?;
                refuse_if(sample.is_some(), "TABLESAMPLE")?;
                let rows = self.query(subquery)?.resolved(&self.fresh)?;
                self.range(rows, Vec::new(), alias.as_ref())
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                let joined = self.joined(None, table_with_joins)?;
                if alias.is_none() {
                    return Ok(joined);
                }
                let rows = Rows::project(joined.plan, joined.columns, &self.fresh)?;
                self.range(rows, Vec::new(), alias.as_ref())
            }
            TableFactor::Pivot { alias, .. } | TableFactor::Unpivot { alias, .. } => {
                let rows = self.rotated(factor)?;
                self.range(rows, Vec::new(), alias.as_ref())
            }
            TableFactor::UNNEST { .. } | TableFactor::UnpivotExpr { .. } => {
                Err(EngineError::unsupported(format!("{factor} in FROM")))
            }
            _ => Err(foreign(format_args!("FROM item such as {factor}"))),
        }
    }

    /// Makes rows an item of FROM, under a qualifier that nothing else in the statement has.
    fn range(&self, rows: Rows, path: Vec<String>, alias: Option<&TableAlias>) -> Result<Input> {
        let (rows, path) = match alias {
            Some(alias) => {
                refuse_if(alias.at.is_some(), "AT on anything but a SUPER array")?;
                (rows.renamed(&alias.columns)?, vec![syntax::name(&alias.name)?.to_owned()])
            }
            None => (rows, path),
        };
        let qualifier = self.fresh.like(path.last().map_or("derived", String::as_str));
        let plan =
            LogicalPlanBuilder::from(rows.plan).alias(TableReference::bare(qualifier))?.build()?;
        let rows = Rows { plan, columns: rows.columns };
        let columns = rows.named();
        Ok(Input {
            plan: rows.plan,
            ranges: vec![Range { path, columns: columns.clone() }],
            columns,
        })
    }

    /// The rows of a name, and the path by which columns may be qualified.
    fn table(&mut self, name: &ObjectName) -> Result<(Rows, Vec<String>)> {
        let parts: Vec<String> = syntax::name_parts(name)?.into_iter().map(str::to_owned).collect();
        if let [name] = parts.as_slice()
            && let Some(rows) = self.cte(name)?
        {
            return Ok((rows, parts));
        }
        let (name, rows) = match self.lexical.scope.source(&parts)? {
            Source::Table(table) => (table.name.clone(), self.scan(table)?),
            Source::View { relation, view, scope } => {
                (relation.name.clone(), self.view(&relation, &view, scope)?)
            }
        };
        // A bound view still calls a renamed table by its old name.
        let written = parts.last().cloned().unwrap_or(name.name);
        Ok((rows, vec![self.context.environment.database.clone(), name.schema, written]))
    }

    fn scan(&mut self, table: TableSource) -> Result<Rows> {
        self.placement.reads_user_table |= !table.system;
        let schema = table.provider.schema();
        let columns = schema
            .fields()
            .iter()
            .map(|field| Ok(Output { name: field.name().clone(), ty: SqlType::from_field(field)? }))
            .collect::<Result<_>>()?;
        let name = TableReference::partial(table.name.schema, table.name.name);
        let plan =
            LogicalPlanBuilder::scan(name, provider_as_source(table.provider), None)?.build()?;
        Ok(Rows { plan, columns })
    }

    fn view(&mut self, relation: &Relation, view: &View, scope: Scope) -> Result<Rows> {
        if self.views == Views::Described && !view.late_binding {
            self.placement.reads_user_table |= !view.bindings.is_empty();
            let columns = relation
                .columns
                .iter()
                .map(|column| Output { name: column.name.clone(), ty: column.ty });
            return no_rows(columns.collect());
        }
        let lexical = Lexical { late_binding: view.late_binding, ..Lexical::new(scope) };
        let mut rows = self
            .in_definition(lexical, |binder| binder.query(&view.query))?
            .resolved(&self.fresh)?;
        let bound_names = relation.columns.iter().map(|column| &column.name);
        let names = bound_names.chain(view.column_names.iter().filter(|_| view.late_binding));
        for (column, name) in rows.columns.iter_mut().zip(names) {
            column.name.clone_from(name);
        }
        Ok(rows)
    }

    /// GENERATE_SERIES, which works only in a query that stays on the leader node.
    pub fn table_function(&mut self, name: &ObjectName, args: &[ast::FunctionArg]) -> Result<Rows> {
        let name = syntax::name_parts(name)?.pop().unwrap_or_default();
        match name {
            "generate_series" => self.placement.leader_function = Some(name.to_owned()),
            _ if name.starts_with("pg_") => {
                return Err(EngineError::unsupported(format!("function {name} in FROM")));
            }
            _ => {
                let message = format!("function {name} does not exist, or returns no rows");
                return Err(EngineError::rejected(sqlstate::UNDEFINED_FUNCTION, message));
            }
        }
        let bounds =
            args.iter().map(|arg| self.constant(argument(arg)?)).collect::<Result<Vec<_>>>()?;
        let integer = |bound: &Typed| match bound.as_literal() {
            Some(ScalarValue::Int32(value)) => *value,
            _ => None,
        };
        let (first, last, step) =
            match bounds.iter().map(integer).collect::<Option<Vec<_>>>().as_deref() {
                Some(&[first, last]) => (first, last, 1),
                Some(&[first, last, step]) if step != 0 => (first, last, step),
                _ => {
                    return Err(EngineError::unsupported(
                        "generate_series of anything but integer literals",
                    ));
                }
            };
        let values: Vec<_> = std::iter::successors(Some(first), |value| value.checked_add(step))
            .take_while(|&value| if step > 0 { value <= last } else { value >= last })
            .take(MAX_SERIES_ROWS + 1)
            .map(|value| vec![lit(value)])
            .collect();
        let columns = vec![Output { name: name.to_owned(), ty: SqlType::Integer }];
        match values.len() {
            0 => no_rows(columns),
            1..=MAX_SERIES_ROWS => {
                Ok(Rows { plan: LogicalPlanBuilder::values(values)?.build()?, columns })
            }
            _ => Err(EngineError::unsupported(format!("a series of over {MAX_SERIES_ROWS} rows"))),
        }
    }
}

fn no_rows(columns: Vec<Output>) -> Result<Rows> {
    let fields: Vec<_> =
        columns.iter().map(|column| column.ty.to_field(&column.name, true)).collect();
    let schema = Arc::new(DFSchema::try_from(Schema::new(fields))?);
    Ok(Rows {
        plan: LogicalPlan::EmptyRelation(EmptyRelation { produce_one_row: false, schema }),
        columns,
    })
}
