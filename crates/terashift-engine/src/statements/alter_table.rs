//! ALTER TABLE.

use std::sync::Arc;

use datafusion::arrow::array::AsArray;
use datafusion::arrow::compute::kernels::length;
use datafusion::arrow::datatypes::Int32Type;
use itertools::Itertools;

use super::Statement;
use super::columns::{ColumnDefinition, check_names, check_stored, encoding};
use super::constraints::Declared;
use super::layout::{KeyColumn, Layout};
use crate::catalog::View;
use crate::catalog::{
    Column, Definition, Distribution, Key, PrincipalKind, QualifiedName, Relation, RelationKind,
    SortStyle, Table, Viewpoint,
};
use crate::error::{Result, reject};
use crate::session::{LockMode, Writer};
use crate::syntax::Tokens;
use crate::types::SqlType;
use crate::{Outcome, query};

const NOT_MODELLED: &[&str] = &[
    "add partition",
    "add if",
    "drop partition",
    "partition",
    "row level",
    "masking",
    "set location",
    "set file",
    "set table",
];

impl Statement<'_> {
    pub fn alter_table(&mut self) -> Result<Outcome> {
        let old = self.session.locked(&self.tokens.object_name()?, LockMode::Exclusive)?;
        if let Definition::External(external) = &old.definition {
            return self.alter_external(&old, external);
        }
        let mut relation = Relation::clone(&old);
        if NOT_MODELLED.iter().any(|phrase| self.tokens.at(phrase)) {
            return Err(self.not_modelled(NOT_MODELLED, "ALTER TABLE "));
        }
        let action = self.tokens.expect_any(&[
            "owner to",
            "rename to",
            "rename",
            "append from",
            "add",
            "drop",
            "alter",
        ])?;
        if !matches!(action, "owner to" | "rename to" | "rename") {
            relation.expect_kind(RelationKind::Table)?;
        }
        match action {
            "owner to" => _ = self.principal(PrincipalKind::User)?,
            "rename to" => {
                relation.name = QualifiedName::new(&old.name.schema, self.tokens.identifier()?)
            }
            "rename" => self.rename_column(&mut relation)?,
            "append from" => return self.append_table(&old),
            "add" if Declared::is_next(self.tokens) => self.add_constraint(&mut relation)?,
            "add" => self.add_column(&mut relation)?,
            "drop" if self.tokens.eat("constraint") => self.drop_constraint(&mut relation)?,
            "drop" => self.drop_column(&mut relation)?,
            _ => self.alter_attributes(&mut relation)?,
        }
        if relation.name.name.starts_with('#') && !relation.name.is_temporary() {
            reject!(
                INVALID_TABLE_DEFINITION,
                "only the name of a temporary table may start with #"
            );
        }
        self.session.replace(&old, relation)?;
        Ok(Outcome::done("ALTER TABLE"))
    }

    fn rename_column(&mut self, relation: &mut Relation) -> Result<()> {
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

    fn add_constraint(&mut self, relation: &mut Relation) -> Result<()> {
        let constraint = Declared::read_for_table(&mut self.tokens)?;
        for name in constraint.columns.iter().filter(|_| constraint.primary) {
            if !relation.columns[relation.position(name)?].not_null {
                reject!(
                    FEATURE_NOT_SUPPORTED,
                    "cannot make the nullable column \"{name}\" a primary key"
                );
            }
        }
        constraint.add_to(relation, self.session)
    }

    fn drop_constraint(&mut self, relation: &mut Relation) -> Result<()> {
        let name = self.tokens.identifier()?;
        let cascade = self.tokens.cascades();
        let id = relation.id;
        let mut was_last_key = false;
        relation.change_table(|table, _| {
            let Some(dropped) =
                table.constraints.extract_if(.., |constraint| constraint.name == name).next()
            else {
                reject!(UNDEFINED_OBJECT, "constraint \"{name}\" does not exist");
            };
            was_last_key = dropped.references.is_none()
                && table.constraints.iter().all(|key| key.references.is_some());
            Ok(())
        })?;
        let key = Key::Id(id);
        let dependents = self.session.transaction.catalog().dependents(&key);
        for referrer in
            dependents.iter().filter(|dependent| was_last_key && dependent.view().is_none())
        {
            self.session.drop_dependent(referrer, &key, &format!("constraint {name}"), cascade)?;
        }
        Ok(())
    }

    fn add_column(&mut self, relation: &mut Relation) -> Result<()> {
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

    fn drop_column(&mut self, relation: &mut Relation) -> Result<()> {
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

    /// The forms that start with ALTER, several of which may follow one another.
    fn alter_attributes(&mut self, relation: &mut Relation) -> Result<()> {
        let mut layout = Layout::default();
        loop {
            let forms = [
                "diststyle key distkey",
                "distkey",
                "diststyle",
                "compound sortkey",
                "sortkey",
                "encode auto",
            ];
            match self.tokens.eat_any(&forms) {
                Some("diststyle") => {
                    layout.style = Some(self.tokens.expect_any(&["all", "even", "auto"])?)
                }
                Some("distkey" | "diststyle key distkey") => {
                    let enclosed = self.tokens.eat("(");
                    layout.set_distkey(KeyColumn::Named(self.tokens.identifier()?))?;
                    enclosed.then(|| self.tokens.expect(")")).transpose()?;
                }
                Some("encode auto") => {
                    relation.columns.iter_mut().for_each(|column| column.encoding = None)
                }
                Some("sortkey") if self.tokens.eat("auto") => {}
                Some(_) => {
                    let is_listed = !self.tokens.eat("none");
                    let names = if is_listed {
                        self.tokens.enclosed(Tokens::identifier)?
                    } else {
                        Vec::new()
                    };
                    layout.set_sort_key(
                        SortStyle::Compound,
                        names.into_iter().map(KeyColumn::Named).collect(),
                    )?;
                }
                None => self.alter_column(relation)?,
            }
            if !self.tokens.eat(", alter") {
                break;
            }
        }
        if layout.is_empty() {
            return Ok(());
        } else if relation.name.is_temporary() {
            reject!(FEATURE_NOT_SUPPORTED, "the keys of a temporary table cannot be altered");
        }
        relation.change_table(|table, columns| {
            if table.sort_key.style == SortStyle::Interleaved && layout.sort_key.is_none() {
                reject!(
                    FEATURE_NOT_SUPPORTED,
                    "the distribution of a table with an interleaved sort key cannot be altered"
                );
            }
            layout.apply(table, columns)
        })?;
        relation.change_rows(self.session.options(), |rows, design| rows.rewrite(design))
    }

    fn alter_column(&mut self, relation: &mut Relation) -> Result<()> {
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

    /// Moves every row of another table into this one.
    fn append_table(&mut self, target: &Relation) -> Result<Outcome> {
        let source = self.session.locked(&self.tokens.object_name()?, LockMode::Exclusive)?;
        source.expect_kind(RelationKind::Table)?;
        let option = self.tokens.eat_any(&["ignoreextra", "filltarget"]);
        self.refuse_in_block("ALTER TABLE APPEND")?;
        if source.id == target.id || source.name.is_temporary() || target.name.is_temporary() {
            reject!(FEATURE_NOT_SUPPORTED, "ALTER TABLE APPEND needs two permanent tables");
        }
        let shared =
            |(from, column): (usize, &Column)| Some((from, target.position(&column.name).ok()?));
        let (from, to): (Vec<usize>, Vec<usize>) =
            source.columns.iter().enumerate().filter_map(shared).unzip();
        let differs = |(&from, &to): (&usize, &usize)| {
            let (ours, theirs) = (&source.columns[from], &target.columns[to]);
            (ours.ty, ours.not_null) != (theirs.ty, theirs.not_null)
        };
        if from.iter().zip(&to).any(differs)
            || from.len() < source.columns.len() && option != Some("ignoreextra")
            || to.len() < target.columns.len() && option != Some("filltarget")
        {
            reject!(
                DATATYPE_MISMATCH,
                "the columns of the source table and the target table do not match"
            );
        }
        let mut emptied = Relation::clone(&source);
        let mut writer = Writer::over(target.clone(), self.session);
        emptied.change_table(|table, _| {
            let batches = std::mem::take(&mut table.rows).batches()?;
            writer.append(&to, batches.iter().map(|batch| batch.project(&from)).try_collect()?)
        })?;
        writer.finish(self.session)?;
        self.session.store(emptied).map(|()| Outcome::done("ALTER TABLE APPEND"))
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
