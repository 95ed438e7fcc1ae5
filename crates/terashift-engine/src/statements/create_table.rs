//! CREATE TABLE in its three forms, and DROP.

use std::sync::Arc;

use datafusion::sql::sqlparser::ast::Query;
use itertools::Itertools;

use super::Statement;
use super::columns::{ColumnDefinition, check_stored};
use super::constraints::Declared;
use super::layout::{KeyColumn, Layout, inherited_keys};
use crate::Outcome;
use crate::catalog::{
    Column, Definition, Distribution, Identity, QualifiedName, Relation, RelationKind, SortStyle,
    Table, Viewpoint,
};
use crate::error::{Result, reject, sqlstate};
use crate::query::Output;
use crate::session::{Fetched, LockMode, Writer};
use crate::syntax::Tokens;

/// What stands between the parentheses.
#[derive(Default)]
struct Elements {
    columns: Vec<Column>,
    constraints: Vec<Declared>,
    layout: Layout,
    /// The keys that LIKE brings.
    inherited: Option<Table>,
}

impl Statement<'_> {
    pub fn create_table(&mut self, temporary: bool) -> Result<Outcome> {
        let if_absent = self.tokens.eat("if not exists");
        let name = self.session.new_name(&self.tokens.object_name()?, temporary)?;
        let mut ahead = self.tokens;
        ahead.until(&["as"]);
        if ahead.at("as") && !if_absent {
            let names = self.tokens.column_names()?;
            let mut layout = Layout::default();
            layout.read(&mut self.tokens, true)?;
            self.tokens.expect("as")?;
            let query = self.tokens.rest_as_query()?;
            return self.create_table_as(name, &names, layout, &query);
        } else if ahead.at("as") {
            return Err(ahead.unexpected());
        }
        let mut elements = Elements::default();
        for mut element in self.tokens.enclosed(Tokens::item)? {
            self.read_element(&mut element, &mut elements)?;
            element.expect_end()?;
        }
        elements.layout.read(&mut self.tokens, false)?;
        if if_absent && self.session.occupant(&name)?.is_some() {
            let notice = format!("relation \"{}\" already exists, skipping", name.name);
            return Ok(Outcome { notices: vec![notice], ..Outcome::done("CREATE TABLE") });
        }
        let Elements { columns, mut constraints, layout, inherited } = elements;
        if inherited.is_some() && !layout.is_empty() {
            reject!(
                INVALID_TABLE_DEFINITION,
                "a table made with LIKE cannot set its own distribution or sort key"
            );
        }
        let mut table = inherited.unwrap_or_default();
        check_stored(&columns)?;
        layout.apply(&mut table, &columns)?;
        let mut relation = Relation::new(name, columns, Definition::Table(Arc::new(table)));
        // A foreign key may point at a key of its own table.
        constraints.sort_by_key(Declared::is_foreign);
        constraints
            .into_iter()
            .try_for_each(|constraint| constraint.add_to(&mut relation, self.session))?;
        self.session.add(relation)?;
        Ok(Outcome::done("CREATE TABLE"))
    }

    pub fn create_table_as(
        &mut self,
        name: QualifiedName,
        names: &[String],
        layout: Layout,
        query: &Query,
    ) -> Result<Outcome> {
        self.session.occupant(&name)?;
        let (planned, usage) =
            self.session.plan(query, &[], Viewpoint::Statement, self.variables)?;
        if planned.leader_only {
            reject!(FEATURE_NOT_SUPPORTED, "a leader node function cannot fill a table");
        }
        let columns = columns_from(&planned.columns, names)?;
        let table = stored(&columns, &layout, inherited_keys(&planned.plan))?;
        let relation = Relation::new(name, columns, Definition::Table(table));
        usage.refuse_leader_catalog()?;
        self.session.add(relation.clone())?;
        let fetched = self.session.fetch_planned(planned)?;
        self.fill(relation, fetched, "SELECT")
    }

    /// Adds a query's rows to a table of the same columns.
    pub fn fill(
        &mut self,
        relation: Relation,
        fetched: Fetched,
        tag: &'static str,
    ) -> Result<Outcome> {
        let outcome = Outcome { metrics: fetched.metrics, ..Outcome::counted(tag, fetched.rows()) };
        let all = (0..relation.columns.len()).collect_vec();
        let mut writer = Writer::over(relation, self.session);
        writer.append(&all, fetched.batches)?;
        writer.finish(self.session).map(|()| outcome)
    }

    pub fn drop_relations(&mut self, kind: RelationKind, tag: &'static str) -> Result<Outcome> {
        let if_present = self.tokens.eat("if exists");
        let mut outcome = Outcome::done(tag);
        let mut relations = Vec::new();
        for name in self.tokens.list(",", Tokens::object_name)? {
            match self.session.locked(&name, LockMode::Exclusive) {
                Ok(relation) => relation.expect_kind(kind).map(|()| relations.push(relation))?,
                Err(error)
                    if if_present
                        && [sqlstate::UNDEFINED_TABLE, sqlstate::INVALID_SCHEMA_NAME]
                            .contains(&error.sqlstate) =>
                {
                    outcome.notices.push(format!(
                        "{kind} \"{}\" does not exist and will be skipped",
                        name.join(".")
                    ));
                }
                Err(error) => return Err(error),
            }
        }
        self.session.drop_relations(&relations, self.tokens.cascades()).map(|()| outcome)
    }

    fn read_element(&self, tokens: &mut Tokens, elements: &mut Elements) -> Result<()> {
        if Declared::is_next(*tokens) {
            elements.constraints.push(Declared::read_for_table(tokens)?);
            return Ok(());
        } else if tokens.eat("like") {
            return self.read_like(tokens, elements);
        }
        let ColumnDefinition { column, distkey, sortkey, constraints } =
            ColumnDefinition::read(tokens, elements.columns.len() as u32, self.session)?;
        if distkey {
            elements.layout.set_distkey(KeyColumn::Named(column.name.clone()))?;
        }
        if sortkey {
            elements
                .layout
                .set_sort_key(SortStyle::Compound, vec![KeyColumn::Named(column.name.clone())])?;
        }
        elements.constraints.extend(constraints);
        elements.columns.push(column);
        Ok(())
    }

    fn read_like(&self, tokens: &mut Tokens, elements: &mut Elements) -> Result<()> {
        let parent = self.session.scope().relation(&tokens.object_name()?)?;
        parent.expect_kind(RelationKind::Table)?;
        let with_defaults = tokens.eat_any(&["including defaults", "excluding defaults"])
            == Some("including defaults");
        let offset = elements.columns.len();
        if let Some(table) = parent.table() {
            let inherited = elements.inherited.get_or_insert_default();
            inherited.distribution = match table.distribution {
                Distribution::Key(column) => Distribution::Key(column + offset),
                style => style,
            };
            inherited.sort_key = table.sort_key.clone();
            inherited.sort_key.columns.iter_mut().for_each(|column| *column += offset);
        }
        elements.columns.extend(parent.columns.iter().zip(offset as u32..).map(|(column, id)| {
            Column {
                id,
                default: column.default.clone().filter(|_| with_defaults),
                identity: column
                    .identity
                    .filter(|_| with_defaults)
                    .map(|identity| Identity { used: 0, ..identity }),
                comment: None,
                ..column.clone()
            }
        }));
        Ok(())
    }
}

/// The columns of a table or view made from a query. `names` replace the leading ones.
pub fn columns_from(outputs: &[Output], names: &[String]) -> Result<Vec<Column>> {
    if names.len() > outputs.len() {
        reject!(SYNTAX_ERROR, "more column names are specified than the query has columns");
    }
    let column = |(position, output): (usize, &Output)| {
        Column::new(position as u32, names.get(position).unwrap_or(&output.name).clone(), output.ty)
    };
    Ok(outputs.iter().enumerate().map(column).collect())
}

/// Empty storage for the columns of a query, with the keys of `table` where `layout` names none.
pub fn stored(columns: &[Column], layout: &Layout, mut table: Table) -> Result<Arc<Table>> {
    check_stored(columns)?;
    layout.apply(&mut table, columns).map(|()| Arc::new(table))
}
