//! WITH clauses, recursive ones included.

use std::sync::Arc;

use datafusion::arrow::datatypes::Schema;
use datafusion::catalog::cte_worktable::CteWorkTable;
use datafusion::common::TableReference;
use datafusion::datasource::provider_as_source;
use datafusion::logical_expr::{LogicalPlan, LogicalPlanBuilder};
use datafusion::sql::sqlparser::ast::{self, SetExpr, SetOperator, SetQuantifier, With};

use super::binder::{Binder, Placement, refuse_if};
use super::kernels::{fully_typed, within_recursion_limits};
use super::rows::{Rows, columns_of, filter, project};
use super::set_ops::check_width;
use crate::error::{EngineError, Result, reject, sqlstate};
use crate::syntax;
use crate::types::{CastMode, SqlType, Typed, cast};

pub struct Cte {
    name: String,
    /// Absent where the name may not be read: in a recursive one's own first member.
    rows: Option<Rows>,
    reads: usize,
    /// Counts only once the expression is read.
    placement: Placement,
}

impl Binder<'_> {
    /// Brings a WITH clause into sight. The caller takes it out again.
    pub fn with(&mut self, with: &With) -> Result<()> {
        let first = self.lexical.ctes.len();
        for cte in &with.cte_tables {
            refuse_if(cte.materialized.is_some(), "MATERIALIZED in WITH")?;
            refuse_if(cte.from.is_some(), "FROM after a WITH query")?;
            let name = syntax::name(&cte.alias.name)?.to_owned();
            if self.lexical.ctes[first..].iter().any(|earlier| earlier.name == name) {
                reject!(DUPLICATE_ALIAS, "WITH query name \"{name}\" specified more than once");
            }
            let outer = std::mem::take(&mut self.placement);
            let rows = if with.recursive && names_table(&cte.query, &name) {
                self.recursive(&name, cte)?
            } else {
                self.query(&cte.query)?.resolved(&self.fresh)?.renamed(&cte.alias.columns)?
            };
            let placement = std::mem::replace(&mut self.placement, outer);
            self.lexical.ctes.push(Cte { name, rows: Some(rows), reads: 0, placement });
        }
        Ok(())
    }

    pub fn cte(&mut self, name: &str) -> Result<Option<Rows>> {
        let Some(cte) = self.lexical.ctes.iter_mut().rfind(|cte| cte.name == name) else {
            return Ok(None);
        };
        cte.reads += 1;
        self.placement.include(&cte.placement);
        let rows = cte.rows.clone();
        rows.map(Some)
            .ok_or_else(|| invalid_recursion(name, "must not be read by its first member"))
    }

    fn recursive(&mut self, name: &str, cte: &ast::Cte) -> Result<Rows> {
        let (seed, step) = self.members(name, cte)?;
        let (seed, _) = self.reading(name, None, seed)?;
        let seed =
            seed.renamed(&cte.alias.columns)?.converted(&self.fresh, |_, value| {
                match value.ty {
                    SqlType::Unknown | SqlType::Null => value.coerce(SqlType::TEXT),
                    _ => Ok(fully_typed(value)),
                }
            })?;

        let table = self.fresh.like(name);
        let previous =
            Rows { plan: self.work_table(&table, &seed.plan)?, columns: seed.columns.clone() };
        let (step, reads) = self.reading(name, Some(previous), step)?;
        if reads > 1 {
            return Err(invalid_recursion(
                name,
                "must not be read more than once by its second member",
            ));
        }
        check_width(&seed, &step, SetOperator::Union)?;
        let mut values = Vec::new();
        for ((item, column), field) in
            step.with_literals().into_iter().zip(&seed.columns).zip(seed.plan.schema().fields())
        {
            column.ty.common(item.value.ty)?;
            values.push(
                fully_typed(Typed {
                    ty: column.ty,
                    ..cast(item.value, column.ty, CastMode::Assignment)?
                })
                .expr
                .alias(field.name()),
            );
        }
        let step = project(step.plan, values)?;
        let plan =
            LogicalPlanBuilder::from(seed.plan).to_recursive_query(table, step, false)?.build()?;
        // Redshift runs every recursion on the compute nodes.
        self.placement.reads_user_table = true;
        Ok(Rows { plan, columns: seed.columns })
    }

    /// The two sides of the UNION ALL.
    fn members<'q>(&self, name: &str, cte: &'q ast::Cte) -> Result<(&'q SetExpr, &'q SetExpr)> {
        let query = &cte.query;
        let fault = match query.body.as_ref() {
            _ if self.lexical.query_depth > 1 => "is not supported in a subquery",
            _ if self.lexical.late_binding => "is not supported in a late-binding view",
            _ if cte.alias.columns.is_empty() => "must have a column list",
            _ if query.order_by.is_some()
                || query.limit_clause.is_some()
                || query.with.is_some() =>
            {
                "must not have WITH, ORDER BY, LIMIT or OFFSET"
            }
            SetExpr::SetOperation {
                left,
                op: SetOperator::Union,
                set_quantifier: SetQuantifier::All,
                right,
            } => {
                return Ok((left, right));
            }
            _ => "must be two queries joined by UNION ALL",
        };
        Err(invalid_recursion(name, fault))
    }

    /// Binds a member in which `name` stands for `rows`, and counts how often it is read.
    fn reading(
        &mut self,
        name: &str,
        rows: Option<Rows>,
        member: &SetExpr,
    ) -> Result<(Rows, usize)> {
        self.lexical.ctes.push(Cte {
            name: name.to_owned(),
            rows,
            reads: 0,
            placement: Placement::default(),
        });
        let bound = self.branch(member)?;
        Ok((bound, self.lexical.ctes.pop().map_or(0, |cte| cte.reads)))
    }

    /// The rows of the previous step.
    pub fn work_table(&self, name: &str, seed: &LogicalPlan) -> Result<LogicalPlan> {
        let fields =
            seed.schema().fields().iter().map(|field| field.as_ref().clone().with_nullable(true));
        let table = CteWorkTable::new(name, Arc::new(Schema::new(fields.collect::<Vec<_>>())));
        let scan = LogicalPlanBuilder::scan(
            TableReference::bare(name),
            provider_as_source(Arc::new(table)),
            None,
        )?;
        let scan = scan.build()?;
        let guard = within_recursion_limits(
            columns_of(&scan).swap_remove(0),
            self.context.settings.max_recursion_rows,
        );
        filter(scan, vec![guard])
    }
}

fn names_table(query: &ast::Query, name: &str) -> bool {
    let is_name =
        |table: &ast::ObjectName| syntax::name_parts(table).is_ok_and(|parts| parts == [name]);
    ast::visit_relations(query, |table| {
        if is_name(table) {
            std::ops::ControlFlow::Break(())
        } else {
            std::ops::ControlFlow::Continue(())
        }
    })
    .is_break()
}

fn invalid_recursion(name: &str, fault: &str) -> EngineError {
    EngineError::rejected(sqlstate::INVALID_RECURSION, format!("recursive CTE \"{name}\" {fault}"))
}
