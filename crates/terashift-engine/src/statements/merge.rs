//! MERGE, as one query for the rows that match and one for those that do not.

use datafusion::sql::sqlparser::ast::{
    BinaryOperator, Expr, Query, SelectItem, SetExpr, TableWithJoins, Value,
};

use super::Statement;
use super::insert::given;
use super::select::query_of;
use super::update::{Assignments, Found, Search, from_item};
use crate::catalog::Viewpoint;
use crate::error::{Result, reject};
use crate::session::Writer;
use crate::syntax::Tokens;
use crate::{Outcome, query};

impl Statement<'_> {
    pub fn merge(&mut self) -> Result<Outcome> {
        let mut writer = self.session.writer(&self.tokens.object_name()?)?;
        self.tokens.expect("using")?;
        let source = TableWithJoins {
            relation: self.tokens.parse(|parser| parser.parse_table_factor())?,
            joins: Vec::new(),
        };
        self.tokens.expect("on")?;
        let condition = self.tokens.expr()?;
        if !has_equality(&condition) {
            reject!(
                FEATURE_NOT_SUPPORTED,
                "MERGE must match its source and its target by equality"
            );
        }
        let whole_source = all_rows(source.clone())?;
        // Alone the source might count as a leader node query, so its faults are left to the queries that follow.
        let describe = |context: query::Context| Ok(query::describe(&whole_source, context).ok());
        let (described, usage) =
            self.session.bound(Viewpoint::Statement, self.variables, describe)?;
        if usage.named.values().any(|binding| binding.relation == writer.relation().id) {
            reject!(FEATURE_NOT_SUPPORTED, "the source of a MERGE cannot read its target");
        }
        let search =
            Search { others: vec![source], condition: Some(condition), ..Search::default() };
        let outcome = if self.tokens.eat("remove duplicates") {
            if described
                .is_some_and(|source| source.columns.len() != writer.relation().columns.len())
            {
                reject!(
                    DATATYPE_MISMATCH,
                    "with REMOVE DUPLICATES the source must have the columns of the target"
                );
            }
            let found = self.matches(&writer, search, &Assignments::default())?;
            writer.delete(&found.ids)?;
            self.insert_query(&mut writer, &[], &whole_source)?
        } else {
            self.merge_branches(&mut writer, search)?
        };
        writer.finish(self.session).map(|()| Outcome { tag: "MERGE", ..outcome })
    }

    fn merge_branches(&mut self, writer: &mut Writer, search: Search) -> Result<Outcome> {
        self.tokens.expect("when matched then")?;
        let deletes = self.tokens.expect_any(&["update", "delete"])? == "delete";
        let assignments =
            if deletes { Assignments::default() } else { self.assignments(writer.relation())? };
        self.tokens.expect("when not matched then insert")?;
        let names = self.tokens.column_names()?;
        self.tokens.expect("values")?;
        let (names, items) =
            given(writer.relation(), &names, self.tokens.enclosed(Tokens::value)?)?;

        let found = self.matches(writer, search.clone(), &assignments)?;
        let one = Expr::value(Value::Number("1".to_owned(), false));
        let subquery =
            query_of(None, vec![one], vec![from_item(writer.relation(), None)?], search.condition)?;
        let unmatched =
            query_of(None, items, search.others, Some(Expr::Exists { subquery, negated: true }))?;
        let inserted = self.insert_query(writer, &names, &unmatched)?;
        match deletes {
            true => writer.delete(&found.ids)?,
            false => writer.update(&found.ids, &assignments.positions, &found.values)?,
        }
        let row_count = inserted.row_count.map(|rows| rows + found.ids.len() as u64);
        Ok(Outcome { row_count, metrics: found.metrics, ..inserted })
    }

    fn matches(
        &mut self,
        writer: &Writer,
        search: Search,
        assignments: &Assignments,
    ) -> Result<Found> {
        let found = self.find(writer, search, assignments)?;
        if found.repeated {
            reject!(INTERNAL_ERROR, "found multiple matches to update the same tuple");
        }
        Ok(found)
    }
}

fn all_rows(source: TableWithJoins) -> Result<Box<Query>> {
    let mut query = query_of(None, Vec::new(), vec![source], None)?;
    if let SetExpr::Select(select) = query.body.as_mut() {
        select.projection.push(SelectItem::Wildcard(Default::default()));
    }
    Ok(query)
}

fn has_equality(condition: &Expr) -> bool {
    match condition {
        Expr::Nested(inner) => has_equality(inner),
        Expr::BinaryOp { left, op: BinaryOperator::And | BinaryOperator::Or, right } => {
            has_equality(right) || has_equality(left)
        }
        Expr::BinaryOp { op, .. } => *op == BinaryOperator::Eq,
        _ => false,
    }
}
