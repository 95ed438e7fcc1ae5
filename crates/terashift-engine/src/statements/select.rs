//! SELECT, and the queries that other statements are run as.

use datafusion::sql::sqlparser::ast::{
    Expr, Query, Select, SelectItem, SetExpr, TableWithJoins, With,
};
use itertools::Itertools;

use super::Statement;
use super::layout::Layout;
use crate::error::Result;
use crate::syntax::{self, Tokens};
use crate::{Outcome, ResultColumn, ResultSet, SqlType};

/// The least that a cell takes as text, and a row beside its cells.
const CELL_BYTES: usize = 32;

impl Statement<'_> {
    pub fn select(&mut self) -> Result<Outcome> {
        let mut after_with = self.tokens;
        let with = after_with.until(&["select", "update", "delete"]);
        if let Some(word) = after_with.eat_any(&["update", "delete"]).filter(|_| with.at("with")) {
            let with = Tokens(&[with.0, &syntax::tokens("SELECT 1")?].concat()).query()?.with;
            self.tokens = after_with;
            return if word == "update" { self.update(with) } else { self.delete(with) };
        }
        let mut rest = self.tokens;
        let before_into = rest.until(&["into", "from"]);
        if !rest.eat("into") {
            let query = self.tokens.rest_as_query()?;
            let fetched = self.session.fetch(&query, &[], self.variables)?;
            self.session.options().check_memory(
                "result",
                fetched.rows() * (fetched.columns.len() + 1) * CELL_BYTES,
            )?;
            return fetched.into_outcome("SELECT");
        }
        let temporary = rest.eat_any(&["temp", "temporary"]).is_some();
        rest.eat("table");
        let name = self.session.new_name(&rest.object_name()?, temporary)?;
        self.tokens.0 = &[];
        let query = Tokens(&[before_into.0, rest.0].concat()).query()?;
        self.create_table_as(name, &[], Layout::default(), &query)
    }

    pub fn explain(&mut self) -> Result<Outcome> {
        self.tokens.eat("verbose");
        let explained = Tokens(std::mem::take(&mut self.tokens.0));
        { explained }.expect_any(&[
            "select", "with", "(", "insert", "update", "delete", "merge", "create", "execute",
        ])?;
        let lines = self.session.explain(explained, self.variables)?;
        Ok(text_rows("EXPLAIN", &["QUERY PLAN"], lines.into_iter().map(|line| vec![line])))
    }
}

pub fn text_rows(
    tag: &'static str,
    headings: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
) -> Outcome {
    let columns = headings
        .iter()
        .map(|&name| ResultColumn { name: name.to_owned(), ty: SqlType::TEXT })
        .collect();
    Outcome::rows(
        tag,
        ResultSet { columns, rows: rows.map(|row| row.into_iter().map(Some).collect()).collect() },
    )
}

/// `WITH with SELECT items FROM from WHERE selection`.
pub fn query_of(
    with: Option<With>,
    items: Vec<Expr>,
    from: Vec<TableWithJoins>,
    selection: Option<Expr>,
) -> Result<Box<Query>> {
    let mut query = syntax::parse_query("SELECT 1")?;
    query.with = with;
    if let SetExpr::Select(select) = query.body.as_mut() {
        let projection = items.into_iter().map(SelectItem::UnnamedExpr).collect_vec();
        **select = Select { projection, from, selection, ..Select::clone(select) };
    }
    Ok(query)
}
