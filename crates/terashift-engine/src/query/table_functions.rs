//! Functions that give rows. Each runs only in a query that stays on the leader node.

use std::sync::Arc;

use datafusion::arrow::datatypes::Schema;
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::logical_expr::{EmptyRelation, Expr, LogicalPlan, LogicalPlanBuilder, lit};
use datafusion::sql::sqlparser::ast::{self, ObjectName, TableAlias};

use super::Output;
use super::binder::Binder;
use super::calls::argument;
use super::rows::Rows;
use crate::catalog::Viewpoint;
use crate::error::{EngineError, Result, reject};
use crate::syntax;
use crate::types::{SqlType, Typed};

const MAX_SERIES_ROWS: usize = 100_000;
const VIEW_COLUMNS: &str = "pg_get_late_binding_view_cols";

impl Binder<'_> {
    /// Takes the types out of `alias` where the function needs them there.
    pub fn table_function(
        &mut self,
        name: &ObjectName,
        args: &[ast::FunctionArg],
        alias: Option<&mut TableAlias>,
    ) -> Result<Rows> {
        let name = syntax::name_parts(name)?.pop().unwrap_or_default();
        let args: Vec<_> =
            args.iter().map(|arg| self.constant(argument(arg)?)).collect::<Result<_>>()?;
        self.placement.leader_function = Some(name.to_owned());
        match (name, alias) {
            ("generate_series", _) => listed(&[(name, SqlType::Integer)], series(&args)?),
            ("current_database", _) => {
                let value = self.scalar(name, args)?;
                listed(&[(name, value.ty)], vec![vec![value.expr]])
            }
            (VIEW_COLUMNS, Some(alias)) if args.is_empty() && alias.columns.len() == 5 => {
                alias.columns.iter_mut().for_each(|column| column.data_type = None);
                self.late_binding_columns()
            }
            _ if name.starts_with("pg_") => {
                Err(EngineError::not_modelled(format!("the function {name} in FROM")))
            }
            _ => reject!(UNDEFINED_FUNCTION, "function {name} does not exist, or returns no rows"),
        }
    }

    /// A view that cannot be read at present has no rows here.
    fn late_binding_columns(&self) -> Result<Rows> {
        let scope = &self.lexical.scope;
        let mut rows = Vec::new();
        for relation in scope.schemas().flat_map(|schema| scope.catalog.relations_in(schema)) {
            let Some(view) = relation.view().filter(|view| view.late_binding) else { continue };
            let mut binder = self.apart();
            let scope = scope.unrecorded().seen_from(Viewpoint::View(view.clone()));
            let columns =
                binder.view(relation, view, scope).map_or(Vec::new(), |rows| rows.columns);
            rows.extend(columns.into_iter().zip(1..).map(|(Output { name, ty }, number)| {
                let (schema, view) = (&relation.name.schema, &relation.name.name);
                vec![lit(schema), lit(view), lit(name), lit(ty.to_string()), lit(number)]
            }));
        }
        let text =
            ["view_schema", "view_name", "col_name", "col_type"].map(|name| (name, SqlType::TEXT));
        listed(&[text.as_slice(), &[("col_num", SqlType::Integer)]].concat(), rows)
    }
}

fn series(bounds: &[Typed]) -> Result<Vec<Vec<Expr>>> {
    let integer = |bound: &Typed| match bound.as_literal() {
        Some(ScalarValue::Int32(value)) => *value,
        _ => None,
    };
    let (first, last, step) =
        match bounds.iter().map(integer).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[first, last]) => (first, last, 1),
            Some(&[first, last, step]) if step != 0 => (first, last, step),
            _ => {
                return Err(EngineError::not_modelled("a series of anything but integer literals"));
            }
        };
    let rows: Vec<_> = std::iter::successors(Some(first), |value| value.checked_add(step))
        .take_while(|&value| if step > 0 { value <= last } else { value >= last })
        .take(MAX_SERIES_ROWS + 1)
        .map(|value| vec![lit(value)])
        .collect();
    if rows.len() > MAX_SERIES_ROWS {
        return Err(EngineError::not_modelled(format!("a series of over {MAX_SERIES_ROWS} rows")));
    }
    Ok(rows)
}

/// Rows that are known already, as literals.
pub fn listed(columns: &[(&str, SqlType)], rows: Vec<Vec<Expr>>) -> Result<Rows> {
    let plan = if rows.is_empty() {
        let fields: Vec<_> = columns.iter().map(|(name, ty)| ty.to_field(*name, true)).collect();
        let schema = Arc::new(DFSchema::try_from(Schema::new(fields))?);
        LogicalPlan::EmptyRelation(EmptyRelation { produce_one_row: false, schema })
    } else {
        LogicalPlanBuilder::values(rows)?.build()?
    };
    let columns = columns.iter().map(|&(name, ty)| Output { name: name.to_owned(), ty });
    Ok(Rows { plan, columns: columns.collect() })
}
