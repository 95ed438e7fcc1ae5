//! The catalog's own views, computed from it each time they are read. Each has the columns that the engine can fill.

mod design;
mod information;
mod postgres;

use std::fmt::Display;
use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::array::{ArrayRef, RecordBatch, StringArray};
use datafusion::arrow::datatypes::{Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::logical_expr::{
    BinaryExpr, Expr, Operator, TableProviderFilterPushDown, TableType,
};
use datafusion::physical_plan::ExecutionPlan;
use itertools::Itertools;

use super::{QualifiedName, Relation, Scope, TableSource};
use crate::error::{EngineError, Result};
use crate::storage::is_comparison_key;
use crate::types::{CastMode, SqlType, cast_array};

pub const CATALOG: &str = "pg_catalog";
const INFORMATION: &str = "information_schema";
pub const TABLE_INFO: &str = "svv_table_info";
/// How the names of Redshift's own tables and views start.
const PREFIXES: [&str; 7] = ["pg_", "stl_", "stv_", "svcs_", "svl_", "svv_", "sys_"];

const NAME: SqlType = SqlType::varchar(128);
const TEXT: SqlType = SqlType::TEXT;
const SMALLINT: SqlType = SqlType::SmallInt;
const INT: SqlType = SqlType::Integer;
const BOOL: SqlType = SqlType::Boolean;

/// Each cell as text.
type Row = Vec<Option<String>>;

macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$(super::Cell::text(&$cell)),*] };
}
use row;

trait Cell {
    fn text(&self) -> Option<String>;
}

struct Nullable<T>(Option<T>);

impl<T: Display> Cell for T {
    fn text(&self) -> Option<String> {
        Some(self.to_string())
    }
}

impl<T: Display> Cell for Nullable<T> {
    fn text(&self) -> Option<String> {
        self.0.as_ref().map(T::to_string)
    }
}

#[derive(Debug)]
struct SystemView {
    schema: &'static str,
    name: &'static str,
    columns: &'static [(&'static str, SqlType)],
    rows: Rows,
}

#[derive(Debug)]
enum Rows {
    /// Rows about each table or view, whose name is in this column if in any.
    PerRelation(&'static str, fn(&Scope, &Relation) -> Vec<Row>),
    Other(fn(&Scope) -> Vec<Row>),
}

pub fn is_schema(schema: &str) -> bool {
    [CATALOG, INFORMATION].contains(&schema)
}

/// `None` for a name that is not one of Redshift's own.
pub fn source(scope: &Scope, name: &[String]) -> Result<Option<TableSource>> {
    let (schema, name) = match name {
        [name] => (CATALOG, name),
        [.., schema, name] => (schema.as_str(), name),
        [] => return Ok(None),
    };
    let mut views = [information::VIEWS, postgres::VIEWS, design::VIEWS].into_iter().flatten();
    let Some(view) = views.find(|view| (view.schema, view.name) == (schema, name)) else {
        let is_redshifts = schema == INFORMATION
            || schema == CATALOG && PREFIXES.iter().any(|start| name.starts_with(start));
        let unsupported = || EngineError::not_modelled(format!("{schema}.{name}"));
        return if is_redshifts { Err(unsupported()) } else { Ok(None) };
    };
    scope.usage().catalog_views.push(view.name);
    let fields = view.columns.iter().map(|(name, ty)| ty.to_field(*name, true)).collect_vec();
    let provider =
        Arc::new(Provider { view, scope: scope.clone(), schema: Arc::new(Schema::new(fields)) });
    Ok(Some(TableSource { name: QualifiedName::new(schema, name), provider, system: true }))
}

#[derive(Debug)]
struct Provider {
    view: &'static SystemView,
    scope: Scope,
    schema: SchemaRef,
}

impl Provider {
    /// A test for one table's existence looks at that table alone, however many there are.
    fn rows(&self, filters: &[Expr]) -> Vec<Row> {
        let (scope, catalog) = (&self.scope, &self.scope.catalog);
        let (column, describe) = match self.view.rows {
            Rows::PerRelation(column, describe) => (column, describe),
            Rows::Other(all) => return all(scope),
        };
        let relations = match filters
            .iter()
            .find_map(|filter| required_name(filter, column))
            .filter(|_| !catalog.has_capitals)
        {
            Some(name) => scope
                .schemas()
                .filter_map(|schema| catalog.relation(&QualifiedName::new(schema, &name)))
                .collect_vec(),
            None => scope.schemas().flat_map(|schema| catalog.relations_in(schema)).collect(),
        };
        relations.into_iter().flat_map(|relation| describe(scope, relation)).collect()
    }
}

/// The name that `column` must be for `filter` to pass, if it has no capitals.
fn required_name(filter: &Expr, column: &str) -> Option<String> {
    let Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) = filter else {
        return None;
    };
    let mut tested = left.as_ref();
    loop {
        tested = match tested {
            Expr::Column(found) if found.name == column => break,
            Expr::Cast(cast) => &cast.expr,
            Expr::ScalarFunction(call)
                if is_comparison_key(call.name()).is_some()
                    || ["lower", "upper"].contains(&call.name()) =>
            {
                call.args.first()?
            }
            _ => return None,
        };
    }
    right.as_literal()?.try_as_str()?.filter(|name| name.is_ascii()).map(str::to_ascii_lowercase)
}

#[async_trait]
impl TableProvider for Provider {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::View
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> datafusion::error::Result<Vec<TableProviderFilterPushDown>> {
        Ok(vec![TableProviderFilterPushDown::Inexact; filters.len()])
    }

    async fn scan(
        &self,
        _: &dyn Session,
        projection: Option<&[usize]>,
        filters: &[Expr],
        _: Option<usize>,
    ) -> datafusion::error::Result<Arc<dyn ExecutionPlan>> {
        let rows = self.rows(filters);
        let column = |(position, &(_, ty)): (usize, &(&str, SqlType))| {
            let text: ArrayRef =
                Arc::new(rows.iter().map(|row| row[position].as_deref()).collect::<StringArray>());
            cast_array(&text, SqlType::Unknown, ty, CastMode::Explicit)
        };
        let batch = RecordBatch::try_new(
            self.schema(),
            self.view.columns.iter().enumerate().map(column).try_collect()?,
        )?;
        Ok(MemorySourceConfig::try_new_exec(
            &[vec![batch]],
            self.schema(),
            projection.map(<[usize]>::to_vec),
        )?)
    }
}
