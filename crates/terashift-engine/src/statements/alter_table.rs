//! ALTER TABLE.

use itertools::Itertools;

use super::Statement;
use super::constraints::Declared;
use super::layout::{KeyColumn, Layout};
use crate::Outcome;
use crate::catalog::{
    Column, Definition, Key, PrincipalKind, QualifiedName, Relation, RelationKind, SortStyle,
};
use crate::error::{Result, reject};
use crate::session::{LockMode, Writer};
use crate::syntax::Tokens;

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
