//! CONNECT BY, as a recursive query that joins each level's rows to their children.

use datafusion::common::JoinType;
use datafusion::logical_expr::{Expr, LogicalPlanBuilder, lit};
use datafusion::sql::sqlparser::ast::{self, ConnectByKind};

use super::binder::{Binder, foreign};
use super::decorrelate::Subqueries;
use super::grouping::refuse_aggregates;
use super::lifted::substitute;
use super::names::{Frame, Named};
use super::rows::{columns_of, contains, project};
use crate::error::{EngineError, Result};
use crate::types::{SqlType, Typed};

fn level(value: Expr) -> Vec<Named> {
    vec![Named::new("level", Typed::new(value, SqlType::Integer))]
}

impl Binder<'_> {
    /// The frame over every row that the hierarchy reaches, with LEVEL in sight.
    pub fn connect_by(&mut self, clauses: &[ConnectByKind], frame: Frame) -> Result<Frame> {
        let (mut start, mut link) = (None, None);
        for clause in clauses {
            match clause {
                ConnectByKind::StartWith { condition, .. } => start = Some(condition.as_ref()),
                ConnectByKind::ConnectBy { nocycle: false, relationships, .. }
                    if relationships.len() == 1 =>
                {
                    link = relationships.first();
                }
                other => return Err(foreign(format_args!("clause such as {other}"))),
            }
        }
        let link = link.ok_or_else(|| foreign("START WITH without CONNECT BY"))?;
        let (input, rows) = (frame.input.clone(), frame.input.plan.clone());
        let names: Vec<_> =
            (0..=rows.schema().fields().len()).map(|_| self.fresh.like("node")).collect();
        let numbered = |level| {
            columns_of(&rows)
                .into_iter()
                .chain([level])
                .zip(&names)
                .map(|(value, name)| value.alias(name))
        };

        let roots = match start {
            Some(start) => {
                let frame =
                    Frame { input: input.clone(), aliases: level(lit(1)), ..Frame::default() };
                let (start, _) =
                    self.in_frame(frame, |binder| binder.condition(start, "START WITH"))?;
                refuse_aggregates(&start, "START WITH")?;
                Subqueries::new(&self.fresh).filter(rows.clone(), start)?
            }
            None => rows.clone(),
        };
        let seed = project(roots, numbered(lit(1)))?;

        let table = self.fresh.like("hierarchy");
        let parents = self.work_table(&table, &seed)?;
        let mut parent = columns_of(&parents);
        let depth = parent.pop().unwrap_or_default() + lit(1);
        let linking = Frame {
            input,
            aliases: level(depth.clone()),
            parent: parent.clone(),
            ..Frame::default()
        };
        let (link, _) = self.in_frame(linking, |binder| binder.condition(link, "CONNECT BY"))?;
        refuse_aggregates(&link, "CONNECT BY")?;
        if !contains(&link, |node| parent.contains(node)) {
            return Err(EngineError::syntax("CONNECT BY needs a condition with PRIOR"));
        }
        let children =
            Subqueries::new(&self.fresh).join(rows.clone(), parents, JoinType::Inner, link)?;
        let step = project(children, numbered(depth))?;

        let reached =
            LogicalPlanBuilder::from(seed).to_recursive_query(table, step, false)?.build()?;
        let mut values = columns_of(&reached);
        let depth = values.pop().unwrap_or_default();
        let restored = values.into_iter().zip(rows.schema().iter());
        let restored = restored.map(|(value, (qualifier, field))| {
            value.alias_qualified(qualifier.cloned(), field.name())
        });
        let mut frame = Frame { aliases: level(depth.clone()), ..frame };
        frame.input.plan = project(reached, restored.chain([depth]))?;
        Ok(frame)
    }

    /// An expression's value in the parent row.
    pub fn prior(&mut self, expr: &ast::Expr) -> Result<Typed> {
        let Typed { expr, ty } = self.expr(expr)?;
        let frame = self.frame();
        if frame.parent.is_empty() {
            return Err(foreign("PRIOR outside CONNECT BY"));
        }
        Ok(Typed::new(substitute(expr, &frame.input.plan, &frame.parent)?, ty))
    }
}
