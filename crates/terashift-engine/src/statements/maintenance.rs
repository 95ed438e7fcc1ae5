//! TRUNCATE, VACUUM and ANALYZE.

use itertools::Itertools;

use super::Statement;
use crate::Outcome;
use crate::catalog::Relation;
use crate::error::{Result, reject};
use crate::session::LockMode;

impl Statement<'_> {
    /// Commits the transaction that it runs in; a block goes on in a new one.
    pub fn truncate(&mut self) -> Result<Outcome> {
        let name = self.tokens.object_name()?;
        self.tokens.expect_end()?;
        let mut relation = Relation::clone(&*self.session.locked(&name, LockMode::Exclusive)?);
        relation.empty()?;
        self.session.store(relation)?;
        let in_block = self.session.in_block();
        self.session.commit()?;
        if in_block {
            self.session.begin_block();
        }
        Ok(Outcome::done("TRUNCATE TABLE"))
    }

    /// Sorts in full whatever threshold is given.
    pub fn vacuum(&mut self) -> Result<Outcome> {
        let mode =
            self.tokens.eat_any(&["full", "sort only", "delete only", "reindex", "recluster"]);
        let names = self.maintained_tables()?;
        if self.tokens.eat("to") {
            if self.tokens.count()? > 100 {
                reject!(
                    INVALID_PARAMETER_VALUE,
                    "a VACUUM threshold must be between 0 and 100 percent"
                );
            }
            self.tokens.expect("percent")?;
        }
        self.tokens.eat("boost");
        self.refuse_in_block("VACUUM")?;
        for name in names {
            let mut relation = Relation::clone(&*self.session.locked(&name, LockMode::Write)?);
            relation.change_rows(self.session.options(), |rows, design| match mode {
                Some("delete only") => rows.reclaim(design.options.block_rows),
                _ => rows.rewrite(design),
            })?;
            self.session.store(relation)?;
        }
        Ok(Outcome::done("VACUUM"))
    }

    pub fn analyze(&mut self) -> Result<Outcome> {
        if self.tokens.at("compression") {
            return Err(self.not_modelled(&["compression"], "ANALYZE "));
        }
        self.tokens.eat("verbose");
        let names = self.maintained_tables()?;
        let columns = self.tokens.column_names()?;
        self.tokens.eat_any(&["predicate columns", "all columns"]);
        for name in names {
            let mut relation = Relation::clone(&*self.session.locked(&name, LockMode::Write)?);
            let positions: Vec<usize> = match columns.is_empty() {
                true => (0..relation.columns.len()).collect(),
                false => columns.iter().map(|name| relation.position(name)).try_collect()?,
            };
            relation.change_table(|table, _| {
                table.rows.analyze(positions.into_iter());
                Ok(())
            })?;
            self.session.store(relation)?;
        }
        Ok(Outcome::done("ANALYZE"))
    }

    /// The table named next, or else every table.
    fn maintained_tables(&mut self) -> Result<Vec<Vec<String>>> {
        if !self.tokens.is_empty()
            && !["to", "predicate columns", "all columns"].iter().any(|word| self.tokens.at(word))
        {
            return Ok(vec![self.tokens.object_name()?]);
        }
        let scope = self.session.scope();
        let tables = scope
            .schemas()
            .flat_map(|schema| scope.catalog.relations_in(schema))
            .filter(|found| found.table().is_some());
        Ok(tables.map(|table| vec![table.name.schema.clone(), table.name.name.clone()]).collect())
    }
}
