//! The forms of ALTER TABLE that add, drop or change a column.

use std::sync::Arc;

use datafusion::arrow::array::AsArray;
use datafusion::arrow::compute::kernels::length;
use datafusion::arrow::datatypes::Int32Type;

use super::Statement;
use super::columns::{ColumnDefinition, check_names, check_stored, encoding};
use crate::catalog::{Column, Distribution, Key, Relation, Table, View, Viewpoint};
use crate::error::{Result, reject};
use crate::query;
use crate::types::SqlType;

impl Statement<'_> {
    pub fn rename_column(&mut self, relation: &mut Relation) -> Result<()> {
        self.tokens.eat("column");
        let position = relation.position(&self.tokens.identifier()?)?;
        self.tokens.expect("to")?;
        relation.columns[position].name = self.tokens.identifier()?;
        if relation.table().is_some() {
            check_stored(&relation.columns)
        } else {
            check_names(&relation.columns)
        }
    }

    pub fn add_column(&mut self, relation: &mut Relation) -> Result<()> {
        self.tokens.eat("column");
        let id = relation.columns.last().map_or(0, |last| last.id + 1);
        let ColumnDefinition { column, distkey, sortkey, constraints } =
            ColumnDefinition::read(&mut self.tokens, id, self.session)?;
        if distkey || sortkey || !constraints.is_empty() || column.identity.is_some() {
            reject!(
                FEATURE_NOT_SUPPORTED,
                "ALTER TABLE ADD COLUMN cannot add a key or an identity column"
            );
        } else if column.not_null && column.default.is_none() {
            reject!(
                FEATURE_NOT_SUPPORTED,
                "ALTER TABLE ADD COLUMN defined as NOT NULL must have a non-null default"
            );
        }
        relation.columns.push(column.clone());
        check_stored(&relation.columns)?;
        relation.change_table(|table, _| {
            table.rows.change_columns(|columns, rows| {
                let values = self.session.default_values(&column, rows)?;
                if column.not_null && values.logical_null_count() > 0 {
                    reject!(NOT_NULL_VIOLATION, "column \"{}\" contains null values", column.name);
                }
                columns.push(values);
                Ok(())
            })
        })
    }

    pub fn drop_column(&mut self, relation: &mut Relation) -> Result<()> {
        self.tokens.eat("column");
        let name = self.tokens.identifier()?;
        let position = relation.position(&name)?;
        let cascade = self.tokens.cascades();
        for view in self.views_using(relation, position)? {
            self.session.drop_dependent(
                &view,
                &Key::Id(relation.id),
                &format!("column {name}"),
                cascade,
            )?;
        }
        relation.columns.remove(position);
        relation.change_table(|table, columns| {
            if columns.is_empty() {
                reject!(FEATURE_NOT_SUPPORTED, "cannot drop the only column of a table");
            } else if table.distribution == Distribution::Key(position)
                || table.sort_key.columns.contains(&position)
            {
                reject!(
                    FEATURE_NOT_SUPPORTED,
                    "cannot drop column \"{name}\", which is a distkey or sortkey"
                );
            }
            table.constraints.retain(|constraint| !constraint.columns.contains(&position));
            key_positions(table).filter(|key| **key > position).for_each(|key| *key -= 1);
            table.rows.change_columns(|columns, _| {
                columns.remove(position);
                Ok(())
            })
        })
    }

    pub fn alter_column(&mut self, relation: &mut Relation) -> Result<()> {
        self.tokens.eat("column");
        let position = relation.position(&self.tokens.identifier()?)?;
        if self.tokens.expect_any(&["encode", "type"])? == "encode" {
            let column = &mut relation.columns[position];
            column.encoding = Some(encoding(&mut self.tokens, column.ty)?);
            return Ok(());
        }
        let ty = self.tokens.data_type()?;
        self.tokens.expect_end()?;
        self.refuse_in_block("ALTER TABLE ALTER COLUMN")?;
        check_resize(relation, position, ty)?;
        if !self.views_using(relation, position)?.is_empty() {
            reject!(FEATURE_NOT_SUPPORTED, "cannot alter type of a column used by a view or rule");
        }
        let column = &mut relation.columns[position];
        column.ty = ty.with_collation(column.ty.collation());
        Ok(())
    }

    /// The bound views that no longer have the same columns when a table lacks one of its own.
    fn views_using(&self, relation: &Relation, position: usize) -> Result<Vec<Relation>> {
        let dropped = relation.columns[position].id;
        let uses = |dependent: &Relation| {
            let Some(view) = dependent.view() else { return false };
            let mut view = View::clone(view);
            let bindings =
                view.bindings.values_mut().filter(|binding| binding.relation == relation.id);
            bindings.for_each(|binding| binding.columns.retain(|(id, _)| *id != dropped));
            let view = Arc::new(view);
            let described = self.session.bound(Viewpoint::View(view.clone()), None, |context| {
                query::describe(&view.query, context)
            });
            !described.is_ok_and(|(planned, _)| planned.columns.len() == dependent.columns.len())
        };
        let dependents = self.session.transaction.catalog().dependents(&Key::Id(relation.id));
        Ok(dependents
            .iter()
            .filter(|dependent| uses(dependent))
            .map(|view| Relation::clone(view))
            .collect())
    }
}

fn key_positions(table: &mut Table) -> impl Iterator<Item = &mut usize> {
    let distkey =
        if let Distribution::Key(column) = &mut table.distribution { Some(column) } else { None };
    let constrained = table.constraints.iter_mut().flat_map(|constraint| &mut constraint.columns);
    distkey.into_iter().chain(&mut table.sort_key.columns).chain(constrained)
}

/// Only the length of a VARCHAR or VARBYTE can change, and not below that of a stored value.
fn check_resize(relation: &Relation, position: usize, ty: SqlType) -> Result<()> {
    let Column { name, default, encoding, ty: old, .. } = &relation.columns[position];
    let ((SqlType::Varchar { .. }, SqlType::Varchar { length, .. })
    | (SqlType::Varbyte { .. }, SqlType::Varbyte { length })) = (*old, ty)
    else {
        reject!(
            FEATURE_NOT_SUPPORTED,
            "cannot alter column \"{name}\" from {old} to {ty}: only a length can change"
        );
    };
    let table = relation.table().cloned().unwrap_or_default();
    if default.is_some()
        || matches!(encoding, Some("bytedict" | "runlength" | "text255" | "text32k"))
        || table.constraints.iter().any(|constraint| constraint.columns.contains(&position))
    {
        reject!(
            FEATURE_NOT_SUPPORTED,
            "cannot alter column \"{name}\", because of its default, key or encoding"
        );
    }
    for batch in table.rows.batches()? {
        let lengths = length::length(batch.column(position))?;
        let mut lengths = lengths.as_primitive::<Int32Type>().iter().flatten();
        if lengths.any(|bytes| bytes.cast_unsigned() > length) {
            reject!(
                FEATURE_NOT_SUPPORTED,
                "cannot alter column \"{name}\": it holds a value longer than {length} bytes"
            );
        }
    }
    Ok(())
}
