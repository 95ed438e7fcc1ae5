//! Primary, unique and foreign keys, which are checked as they are declared and never enforced.

use itertools::Itertools;

use crate::Session;
use crate::catalog::{Constraint, Relation, RelationKind};
use crate::error::{EngineError, Result, reject};
use crate::syntax::Tokens;

/// A constraint as written.
pub struct Declared {
    name: Option<String>,
    pub columns: Vec<String>,
    pub primary: bool,
    /// The table, and its columns if they are named.
    references: Option<(Vec<String>, Vec<String>)>,
}

impl Declared {
    pub fn is_next(tokens: Tokens) -> bool {
        ["constraint", "primary key", "unique", "foreign key", "check"]
            .iter()
            .any(|word| tokens.at(word))
    }

    pub fn read_for_table(tokens: &mut Tokens) -> Result<Self> {
        let name = if tokens.eat("constraint") { Some(tokens.identifier()?) } else { None };
        Self::read(tokens, name, None)
    }

    /// `column` is the one in whose definition it stands.
    pub fn read(tokens: &mut Tokens, name: Option<String>, column: Option<&str>) -> Result<Self> {
        if tokens.at("check") {
            return Err(EngineError::not_in_redshift("CHECK constraints are not supported"));
        }
        let foreign = if column.is_some() { "references" } else { "foreign key" };
        let kind = tokens.expect_any(&["primary key", "unique", foreign])?;
        let columns = column.map_or_else(
            || tokens.enclosed(Tokens::identifier),
            |name| Ok(vec![name.to_owned()]),
        )?;
        if kind == "foreign key" {
            tokens.expect("references")?;
        }
        let references = if kind == foreign {
            Some((tokens.object_name()?, tokens.column_names()?))
        } else {
            None
        };
        Ok(Self { name, columns, primary: kind == "primary key", references })
    }

    pub fn is_foreign(&self) -> bool {
        self.references.is_some()
    }

    /// A primary key makes its columns NOT NULL.
    pub fn add_to(self, relation: &mut Relation, session: &Session) -> Result<()> {
        let columns: Vec<usize> =
            self.columns.iter().map(|name| relation.position(name)).try_collect()?;
        if let Some(name) = self.columns.iter().duplicates().next() {
            reject!(DUPLICATE_COLUMN, "column \"{name}\" appears twice in a constraint");
        }
        let mut references = None;
        if let Some((table, names)) = &self.references {
            let is_own = session
                .new_name(table, relation.name.is_temporary())
                .is_ok_and(|name| name == relation.name);
            let other = if is_own { None } else { Some(session.scope().relation(table)?) };
            let referenced = other.as_deref().unwrap_or(relation);
            check_reference(relation, &columns, referenced, names)?;
            references = Some(referenced.id);
        }
        let table_name = relation.name.name.clone();
        let generated = match (self.primary, references) {
            (true, _) => format!("{table_name}_pkey"),
            (_, None) => format!("{table_name}_{}_key", self.columns[0]),
            (_, Some(_)) => format!("{table_name}_{}_fkey", self.columns[0]),
        };
        columns.iter().for_each(|&position| relation.columns[position].not_null |= self.primary);
        relation.change_table(|table, _| {
            if self.primary && table.constraints.iter().any(|other| other.primary) {
                reject!(
                    INVALID_TABLE_DEFINITION,
                    "multiple primary keys for table \"{table_name}\" are not allowed"
                );
            }
            if let Some(name) = self
                .name
                .as_ref()
                .filter(|&name| table.constraints.iter().any(|other| other.name == *name))
            {
                reject!(
                    DUPLICATE_OBJECT,
                    "constraint \"{name}\" for relation \"{table_name}\" already exists"
                );
            }
            table.constraints.push(Constraint {
                name: self.name.unwrap_or(generated),
                columns,
                primary: self.primary,
                references,
            });
            Ok(())
        })
    }
}

/// A foreign key must point at a declared key, of comparable types.
fn check_reference(
    relation: &Relation,
    columns: &[usize],
    referenced: &Relation,
    names: &[String],
) -> Result<()> {
    referenced.expect_kind(RelationKind::Table)?;
    let table_name = &referenced.name.name;
    if relation.name.is_temporary() != referenced.name.is_temporary() {
        reject!(
            INVALID_TABLE_DEFINITION,
            "a foreign key cannot join a temporary table and a permanent one"
        );
    }
    let named: Vec<usize> = names.iter().map(|name| referenced.position(name)).try_collect()?;
    let keys = referenced.table().into_iter().flat_map(|table| &table.constraints);
    let key = keys.filter(|key| key.references.is_none()).find(|key| match named.is_empty() {
        true => key.primary,
        false => key.columns.iter().sorted().eq(named.iter().sorted()),
    });
    let Some(key) = key else {
        reject!(
            INVALID_FOREIGN_KEY,
            "there is no unique constraint matching given keys for referenced table \"{table_name}\""
        );
    };
    let targets = if named.is_empty() { &key.columns } else { &named };
    if targets.len() != columns.len() {
        reject!(
            INVALID_FOREIGN_KEY,
            "number of referencing and referenced columns for foreign key disagree"
        );
    }
    for (&ours, &theirs) in columns.iter().zip(targets) {
        let (ours, theirs) = (relation.columns[ours].ty, referenced.columns[theirs].ty);
        if !ours.is_string() && !theirs.is_string() && ours.common(theirs).is_err() {
            reject!(
                DATATYPE_MISMATCH,
                "a foreign key of type {ours} cannot reference a key of type {theirs}"
            );
        }
    }
    Ok(())
}
