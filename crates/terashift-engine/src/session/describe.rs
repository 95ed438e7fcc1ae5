//! Tables and views as callers outside SQL see them.

use super::Session;
use crate::catalog::{Distribution, Relation};
use crate::error::Result;
use crate::{TableDescription, syntax};

impl Session {
    /// `name` is written as in SQL.
    pub fn describe(&self, name: &str) -> Result<TableDescription> {
        let relation = self.next_scope().relation(&syntax::parse_name(name)?)?;
        Ok(self.description(&relation))
    }

    /// Every table and view that the session can see, by schema and name, with temporary ones last.
    pub fn tables(&self) -> Vec<TableDescription> {
        let scope = self.next_scope();
        let relations = scope.schemas().flat_map(|schema| scope.catalog.relations_in(schema));
        relations.map(|relation| self.description(relation)).collect()
    }

    fn description(&self, relation: &Relation) -> TableDescription {
        let table = relation.table().cloned().unwrap_or_default();
        let is_replicated = table.rows.placement(table.distribution) == Distribution::All;
        TableDescription {
            name: relation.name.clone(),
            kind: relation.kind(),
            columns: relation.columns.clone(),
            distribution: table.distribution,
            sort_key: table.sort_key.clone(),
            constraints: table.constraints.clone(),
            rows: table.rows.count(),
            stored_bytes: table.rows.bytes()
                * if is_replicated { self.options().cluster.nodes() } else { 1 },
        }
    }
}
