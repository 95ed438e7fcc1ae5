//! COMMENT. Those on tables, views and columns are kept.

use super::Statement;
use crate::Outcome;
use crate::catalog::{Relation, RelationKind};
use crate::error::{Result, reject};
use crate::session::LockMode;

impl Statement<'_> {
    pub fn comment(&mut self) -> Result<Outcome> {
        let kind = self.tokens.expect_any(&[
            "table",
            "view",
            "column",
            "constraint",
            "schema",
            "database",
            "procedure",
            "function",
        ])?;
        match kind {
            "table" | "view" | "column" => return self.comment_on_relation(kind),
            "constraint" => {
                let name = self.tokens.identifier()?;
                self.tokens.expect("on")?;
                let relation = self.session.scope().relation(&self.tokens.object_name()?)?;
                if !relation
                    .table()
                    .is_some_and(|table| table.constraints.iter().any(|key| key.name == name))
                {
                    reject!(
                        UNDEFINED_OBJECT,
                        "constraint \"{name}\" for table \"{}\" does not exist",
                        relation.name.name
                    );
                }
            }
            _ => self.securable(kind)?,
        }
        self.comment_text().map(|_| Outcome::done("COMMENT"))
    }

    fn comment_on_relation(&mut self, kind: &str) -> Result<Outcome> {
        let mut name = self.tokens.object_name()?;
        let column = if kind == "column" { name.pop() } else { None };
        if name.is_empty() {
            reject!(SYNTAX_ERROR, "a column must be named with its table");
        }
        let text = self.comment_text()?;
        let mut relation = Relation::clone(&*self.session.locked(&name, LockMode::Write)?);
        match column {
            Some(_) if relation.columns.is_empty() => {
                reject!(
                    FEATURE_NOT_SUPPORTED,
                    "the columns of a late-binding view cannot have comments"
                )
            }
            Some(column) => {
                let position = relation.position(&column)?;
                relation.columns[position].comment = text;
            }
            None => {
                if relation.kind() != RelationKind::MaterializedView {
                    relation.expect_kind(if kind == "view" {
                        RelationKind::View
                    } else {
                        RelationKind::Table
                    })?;
                }
                relation.comment = text;
            }
        }
        self.session.store(relation).map(|()| Outcome::done("COMMENT"))
    }

    fn comment_text(&mut self) -> Result<Option<String>> {
        self.tokens.expect("is")?;
        if self.tokens.eat("null") { Ok(None) } else { self.tokens.string().map(Some) }
    }
}
